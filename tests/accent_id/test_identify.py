"""The command `identify` and the built-in extractor, with the real speech model."""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import kaldi_io
import numpy as np
import pandas as pd
import pytest
import soundfile

import accentkaldi
from accentkaldi import UserError, demo
from accentkaldi.accent_id import tables
from accentkaldi.cli.main import main
from accentkaldi.files import read_table
from accentkaldi.model.storage import schema
from accentkaldi.store import paths
from accentkaldi.store.identified import Identified

SPEAKERS = ("american_f1", "american_m3", "scottish_f2", "scottish_m1")
# With no checkout of Kaldi, this does what the page needs of subset_data_dir.sh.
STAND_IN = '#!/bin/sh\nmkdir "$4" && grep -wFf "$2" "$3/utt2spk" >"$4/utt2spk"\n'
# It passes the ivector on, as the first layer of a recipe's network takes it.
NETWORK = """
input-node name=input dim=13
input-node name=ivector dim=64
output-node name=output input=Append(input, ReplaceIndex(ivector, t, 0))
"""


def read_map(path):
    return dict(line.split(None, 1) for line in path.read_text().splitlines())


def identify(*arguments):
    assert main(["identify", *map(str, arguments)]) == 0
    return Identified.read(Path(arguments[arguments.index("--out") + 1]))


@pytest.fixture(scope="module")
def lab(identifier, checkout, tmp_path_factory):
    """A Kaldi recipe's folder, in which the lines of the manual have been run.

    Two ids of the first speaker are one segment. Zed has a silent recording, and a lost one.
    """
    folder = tmp_path_factory.mktemp("s5")
    (train := folder / "data/train").mkdir(parents=True)
    soundfile.write(folder / "quiet.wav", np.zeros(48000), 16000)
    files = {s: demo.AUDIO / f"{s}.ogg" for s in SPEAKERS}
    files |= {name: folder / f"{name}.wav" for name in ("lost", "quiet")}
    rows = [(f"{name}-{n}", name, name, 3 * n) for name in SPEAKERS for n in (0, 1)]
    rows += [("american_f1-2", SPEAKERS[0], SPEAKERS[0], 0)]
    rows = sorted([*rows, ("zed-0", "zed", "quiet", 0), ("zed-1", "zed", "lost", 0)])
    (train / "wav.scp").write_text("".join(f"{r} {files[r]}\n" for r in sorted(files)))
    (train / "segments").write_text("".join(f"{k} {r} {t} {t + 3}\n" for k, _, r, t in rows))
    (train / "utt2spk").write_text("".join(f"{k} {s}\n" for k, s, _, _ in rows))
    (train / "text").write_text("".join(f"{k} one two three four\n" for k, *_ in rows))
    theirs = {s: " ".join(k for k, who, *_ in rows if who == s) for _, s, *_ in rows}
    (train / "spk2utt").write_text("".join(f"{s} {keys}\n" for s, keys in theirs.items()))
    if "KALDI_CHECKOUT" in os.environ:
        (folder / "utils").symlink_to(Path(os.environ["KALDI_CHECKOUT"], "egs/wsj/s5/utils"))
    else:
        (folder / "utils").mkdir()
        (folder / "utils/subset_data_dir.sh").write_text(STAND_IN)
        (folder / "utils/subset_data_dir.sh").chmod(0o755)
    page = (checkout / "docs/kaldi-recipe.md").read_text("utf-8")
    lines = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[0]
    subprocess.run(["bash", "-ec", f"train_cmd=local\n{lines}"], cwd=folder, check=True)
    return folder


@pytest.fixture
def out(lab, tmp_path):
    """A copy of the lab's results, with their cache."""
    return shutil.copytree(lab / "exp/accents", tmp_path / "out")


def test_the_manuals_lines_share_out_the_speakers_under_the_labs_ids(lab):
    everyone, test, rest = (
        read_map(lab / f"data/{name}/utt2spk") for name in ("train", "test_accents", "train_rest")
    )
    assert test and set(test.values()).isdisjoint(rest.values())
    assert test | rest == everyone  # there is less than was asked for
    for name, keys in (("spk2accent", "spk2utt"), ("utt2accent", "utt2spk")):
        accents = read_map(lab / "exp/accents" / name)
        assert list(accents) == list(read_map(lab / "data/train" / keys))
        assert all(
            (accent == "unknown") == key.startswith("zed") for key, accent in accents.items()
        )


def test_everyone_gets_a_vector_and_a_strength_within_its_interval(lab):
    found = Identified.read(lab / "exp/accents")
    assert np.linalg.norm(found.utterance_embeddings, axis=1) == pytest.approx(np.ones(9), abs=1e-4)
    for table in (found.speakers, found.utterances):
        assert table["strength"].between(table["strength_low"], table["strength_high"]).all()
    by_speaker = found.utterances.groupby("speaker")["seconds"].sum()
    assert by_speaker.to_dict() == pytest.approx(found.speakers["seconds"].to_dict(), abs=0.02)
    twins = found.utterances.loc[["american_f1-0", "american_f1-2"]]
    assert twins["duration"].to_list() == [3, 3] and twins["seconds"].max() < 3


def test_hours_and_probabilities_agree_with_the_speakers(lab):
    found = Identified.read(lab / "exp/accents")
    accents = read_table(lab / "exp/accents/accents.csv").set_index("accent")
    assert accents["speakers"].to_dict() == found.speakers["accent"].value_counts().to_dict()
    assert accents["utterances"].sum() == 9
    assert accents["hours"].to_list() == pytest.approx(accents["utterances"] * 3 / 3600, rel=1e-4)
    assert found.probabilities.sum(axis=1).to_list() == pytest.approx([1] * 4, abs=1e-4)
    assert found.probabilities.idxmax(axis=1).to_dict() == found.speakers["accent"].to_dict()


def test_nnet3_reads_the_online_ivectors(lab, tmp_path):
    folder, keys = lab / "exp/accents", list(read_map(lab / "data/train/utt2spk"))
    (tmp_path / "config").write_text(NETWORK)
    with (tmp_path / "feats.ark").open("wb") as stream:
        for key in keys:
            kaldi_io.write_mat(stream, np.zeros((298, 13), np.float32), key)
    (tmp_path / "post").write_text("".join(f"{key} {'[ 0 1 ] ' * 298}\n" for key in keys))
    period = (folder / "ivector_period").read_text().strip()
    options = f"--online-ivectors=scp:{folder}/ivector_online.scp --online-ivector-period={period}"
    lines = f"""
        nnet3-init config net.raw
        nnet3-compute --use-gpu=no {options} net.raw ark:feats.ark ark:out.ark
        nnet3-get-egs --num-pdfs=1 --num-frames=100 {options} ark:feats.ark ark:post ark,t:egs
    """
    subprocess.run(["bash", "-ec", lines], cwd=tmp_path, check=True)
    passed = dict(kaldi_io.read_mat_ark(str(tmp_path / "out.ark")))
    vectors = Identified.read(folder).utterance_embeddings.reindex(keys).fillna(0)
    assert list(passed) == keys
    for key in keys:
        assert passed[key][:, 13:] == pytest.approx(np.tile(vectors.loc[key], (298, 1)))
        assert f"{key}-" in (tmp_path / "egs").read_text()


def test_select_like_starts_with_that_speaker(lab, capsys):
    command = ["select", str(lab / "exp/accents"), "--hours", str(5 / 3600), "--like"]
    assert main([*command, "scottish_m1"]) == 0
    assert capsys.readouterr().out.split() == ["scottish_m1-0", "scottish_m1-1"]
    assert main([*command, "welsh"]) != 0


def test_a_run_refuses_the_folder_and_select_takes_an_edited_table(out, capsys):
    assert main(["demo", "--out", str(out)]) == 1
    assert "holds the results of `identify`" in capsys.readouterr().err
    with (out / "speakers.csv").open("a") as table:
        table.write("# a note\n")
    for added_later in ("utt2spk", "accent_probabilities.csv"):
        (out / added_later).unlink()
    assert main(["select", str(out), "--hours", "1", "--balanced"]) == 0
    assert len(capsys.readouterr().out.split()) == 9


def test_errors_are_counted_by_the_accent_that_was_named(lab, out, tmp_path, encoded):
    wrong = {"american_f1": "one two", "scottish_m1": "one two three five"}
    speakers = read_map(lab / "data/train/utt2spk")
    lines = (f"{key} {wrong.get(who, 'one two three four')}\n" for key, who in speakers.items())
    (tmp_path / "heard").write_text("".join(lines))
    found = identify(lab / "data/train", "--out", out, "--hypotheses", tmp_path / "heard")
    assert not encoded
    errors = pd.Series({"american_f1": 6, "american_m3": 0, "scottish_f2": 0, "scottish_m1": 2})
    groups = read_table(out / "errors/groups.csv").set_index("group")
    expected = errors.groupby(found.speakers["accent"]).sum().to_dict() | {"unknown": 0}
    assert groups["errors"].to_dict() == expected and groups["words"].sum() == 44


def test_an_unsure_answer_names_the_next_likeliest(lab, out, monkeypatch, capsys):
    monkeypatch.setattr(tables, "LEAST_PROBABILITY", 2)
    found = identify(lab / "data/train", "--out", out)
    second = found.probabilities.loc["scottish_f2"].nlargest(2).index[1]
    assert re.search(f"scottish_f2 .* unsure; next is {second}, at 0", capsys.readouterr().out)


def test_the_rest_replaces_no_result(lab, capsys):
    out = lab / "exp/accents"
    command = ["select", str(out), "--hours", "1", "--balanced", "--rest"]
    assert main([*command, str(out / "speakers.csv")]) == main([*command, str(out)]) == 1
    assert "one of the results" in capsys.readouterr().err


def test_per_speaker_hears_no_more_and_the_rest_take_after_their_speaker(lab, tmp_path, encoded):
    found = identify(lab / "data/train", "--out", tmp_path, "--per-speaker", 3)
    assert encoded == pytest.approx([3] * 4)
    unheard = found.utterances[found.utterances["flags"] == "not heard"]
    assert len(unheard) == 5 and unheard["strength"].isna().all()
    assert list(unheard["accent"]) == list(found.speakers["accent"][unheard["speaker"]])
    theirs = found.embeddings.loc[unheard["speaker"]].to_numpy()
    assert found.utterance_embeddings.loc[unheard.index].to_numpy() == pytest.approx(theirs)
    assert found.accents["hours"].sum() == pytest.approx(27 / 3600)


def test_a_repeated_command_computes_only_what_is_new(identifier, voice, tmp_path, encoded, capsys):
    (corpus := tmp_path / "corpus").mkdir()
    samples, rate = voice("american_f1", 4)
    soundfile.write(corpus / "Ann Lee.wav", samples, rate)
    soundfile.write(corpus / "brief.wav", samples[: rate // 2], rate)
    soundfile.write(corpus / "silent.wav", 0 * samples[:rate], rate)
    first = identify(corpus, "--out", tmp_path / "out")
    assert first.speakers["flags"]["brief"] == "little speech"
    assert first.speakers.loc["brief", ["accent", "strength"]].isna().all()
    assert list(first.skipped["file"].map(lambda file: Path(file).name)) == ["silent.wav"]

    encoded.clear()
    shutil.copy(corpus / "Ann Lee.wav", corpus / "Ann%20Lee.wav")
    second = identify(corpus, "--out", tmp_path / "out")
    assert encoded == [4]
    assert "Ann Lee and Ann%20Lee seem to have the same accent." in capsys.readouterr().out
    strength = pytest.approx(first.speakers["strength"]["Ann Lee"], abs=1e-4)
    assert second.speakers["strength"]["Ann%20Lee"] == strength
    assert accentkaldi.Identifier().identify(corpus / "Ann Lee.wav").strength == strength
    for name in ("spk2accent", "utt2accent", "ivector_online.scp"):
        assert len(read_map(tmp_path / "out" / name)) == 4


def test_summaries_are_not_kept_for_another_extractor(identifier, voice, tmp_path, encoded):
    """It differs only in how it scores strength, which a summary holds too."""
    soundfile.write(file := tmp_path / "ann.wav", *voice("american_f1", 2))
    schema.save_extractor(replace(identifier.extractor, scorer=None), tmp_path / "other")
    options = file, "--out", tmp_path / "out", "--nj", 1, "--extractor"
    assert identify(*options, tmp_path / "other").speakers["strength"].isna().all()
    assert identify(*options, "builtin").speakers["strength"].notna().all()
    assert encoded == [2, 2]


def test_a_failure_is_not_kept_and_its_message_is_only_shown(identifier, voice, tmp_path, caplog):
    """In a launcher's jobs, which log under --out."""
    (data := tmp_path / "data").mkdir()
    soundfile.write(tmp_path / "a.wav", *voice("american_f1", 2))
    (data / "wav.scp").write_text(f"a {tmp_path}/decode a.wav |\nb {tmp_path}/b.wav\n")
    (tmp_path / "decode").write_text("#!/bin/sh\nexec sh ./mendable\n")
    (tmp_path / "mendable").write_text("echo the-secret >&2; exit 3")
    # JOB=1:1 LOG COMMAND...
    (tmp_path / "run.pl").write_text('#!/bin/bash\nset -- "${@//JOB/1}"; "${@:3}" >"$2" 2>&1\n')
    for program in ("decode", "run.pl"):
        (tmp_path / program).chmod(0o755)
    options = ["--out", tmp_path / "out", "--run-commands", "--nj=1", f"--cmd={tmp_path}/run.pl"]
    assert main(["identify", *map(str, (data, *options))]) == 1
    assert "the-secret" in caplog.text
    files = [file for file in (tmp_path / "out").rglob("*") if file.is_file()]
    assert not any(b"the-secret" in file.read_bytes() for file in files)
    assert not [file for file in files if file.parent == tmp_path / "out" / paths.SUMMARIES]

    (tmp_path / "mendable").write_text("cat a.wav")
    found = identify(data, *options)
    assert list(found.speakers.index) == ["a"] and len(found.skipped) == 1


def test_an_unreadable_file_is_skipped(identifier, voice, tmp_path, monkeypatch):
    for name in ("ann", "bob"):
        soundfile.write(tmp_path / f"{name}.wav", *voice("american_f1", 0.5))
    (tmp_path / "cid.wav").write_text("no audio")
    allowed = Path.open

    def refuse(path, *arguments, **options):  # since permissions do not bind root
        if path.name == "bob.wav":
            raise PermissionError(13, "Permission denied", str(path))
        return allowed(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", refuse)
    found = identify(tmp_path, "--out", tmp_path / "out")
    assert list(found.speakers.index) == ["ann"] and len(found.skipped) == 2


def test_two_people_in_one_recording_are_two_speakers(identifier, voice, tmp_path, capsys):
    (first, rate), (second, _) = voice("american_f1", 7), voice("scottish_m1", 7)
    channels = np.c_[np.r_[first, 0 * second], np.r_[0 * first, second]]
    soundfile.write(tmp_path / "talk.wav", channels, rate)
    (tmp_path / "wav.scp").write_text(f"talk {tmp_path}/talk.wav\n")
    found = identify(tmp_path, "--out", tmp_path / "out", "--all-english", "--per-speaker", 2)
    assert list(found.speakers.index) == ["talk_voice1", "talk_voice2"]
    turns = found.utterances
    assert all(re.fullmatch(r"talk_voice[12]-\d{7}", key) for key in turns.index)
    assert ((turns["start"] > 6.5) == (turns["speaker"] == "talk_voice2")).all()
    assert read_map(tmp_path / "out/utt2accent") == {"talk": "unknown"}
    assert list(read_map(tmp_path / "out/ivector_online.scp")) == ["talk"]

    options = "--all-english", "--per-speaker", 2, "--one-speaker"
    assert list(identify(tmp_path, "--out", tmp_path / "out", *options).speakers.index) == ["talk"]


def test_a_short_recording_of_a_named_speaker_is_not_divided(identifier, voice, tmp_path):
    (first, rate), (second, _) = voice("american_f1", 7), voice("scottish_m1", 7)
    soundfile.write(tmp_path / "a.wav", np.r_[first, second], rate)
    (tmp_path / "list.csv").write_text("path,speaker\na.wav,ann\n")
    options = "--out", tmp_path / "out", "--all-english", "--per-speaker", 2
    assert list(identify(tmp_path / "list.csv", *options).speakers.index) == ["ann"]


def test_dutch_words_get_no_accent(identifier, shared, tmp_path, capsys):
    shutil.copytree(shared / "data/gtrp/audio/Abbekerk", tmp_path / "Abbekerk")
    assert main(["identify", str(tmp_path), "--layout", "{speaker}/*"]) == 1
    assert "it seems to be in" in capsys.readouterr().err


def test_a_sound_that_only_repeats_itself_has_no_accent(identifier, tmp_path):
    samples, rate = soundfile.read(demo.AUDIO / "american_f1.ogg")
    loudest = np.abs(samples).argmax()
    beat = np.pad(samples[loudest - rate // 20 : loudest + rate // 20], rate // 10)
    soundfile.write(tmp_path / "beats.wav", np.tile(beat, 30), rate)
    with pytest.raises(UserError, match="no speech was heard"):
        accentkaldi.identify(tmp_path / "beats.wav")


def test_a_phrase_that_is_said_over_and_over_is_speech(identifier, voice):
    samples, rate = voice("american_f1", 1.2)
    assert identifier.identify(np.tile(np.pad(samples, rate // 8), 9), rate).seconds > 5


def test_one_recording_gets_a_strength_and_variants_from_the_extractor(identifier, tmp_path):
    recording = demo.AUDIO / "scottish_f2.ogg"
    results = accentkaldi.run(recording, tmp_path, text=demo.FOLDER / "passage.txt")
    assert results.speakers["strength"].notna().all()
    assert results.variants["probability"].notna().any()
    assert "CC BY-NC-SA" in results.report.read_text("utf-8")
    for folder in ("reference", paths.EXTRACTOR):
        assert "CC BY-NC-SA" in (tmp_path / folder / "NOTICE").read_text("utf-8")
    ours = results.table("map/group_probabilities").set_index("speaker").iloc[0]
    assert list(read_map(tmp_path / "results/kaldi/spk2accent").values()) == [ours.idxmax()]
    assert list(ours.index) == list(identifier.identify(recording).probabilities)


def test_an_id_with_a_faulty_segment_is_still_in_the_maps(lab, out, tmp_path):
    data = shutil.copytree(lab / "data/train", tmp_path / "data")
    for name, line in (("segments", "zoe-0 quiet 2 1"), ("utt2spk", "zoe-0 zoe")):
        (data / name).write_text(f"{(data / name).read_text()}{line}\n")
    identify(data, "--out", out)
    assert read_map(out / "utt2accent")["zoe-0"] == read_map(out / "spk2accent")["zoe"] == "unknown"
