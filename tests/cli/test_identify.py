"""`identify`, `select` and the built-in extractor, with the real speech model."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import accentkaldi
from accentkaldi import UserError, demo
from accentkaldi.asr.subsets import balanced_order
from accentkaldi.cli.main import main
from accentkaldi.files import read_arrays
from accentkaldi.model.extractors.extractor import BUILTIN
from accentkaldi.model.storage import schema
from accentkaldi.pipeline.clips.tasks import from_task
from accentkaldi.pipeline.extractors import checkpoint_for
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.identified import Identified

SPEAKERS = ("american_f1", "american_m3", "scottish_f2", "scottish_m1")
# With no checkout of Kaldi, this does what the page needs of subset_data_dir.sh.
STAND_IN = '#!/bin/sh\nmkdir "$4" && grep -wFf "$2" "$3/utt2spk" >"$4/utt2spk"\n'


@pytest.fixture(scope="module")
def model():
    try:
        return checkpoint_for(schema.load_extractor(BUILTIN).front_end.speech_model, None)
    except UserError:
        pytest.skip("the default speech model could not be downloaded")


@pytest.fixture(scope="module")
def lab(model, checkout, tmp_path_factory):
    """A Kaldi recipe's folder, in which the lines of the manual have been run."""
    folder = tmp_path_factory.mktemp("s5")
    (train := folder / "data/train").mkdir(parents=True)
    keys = [(f"{name}-{n}", name, 4 * n) for name in SPEAKERS for n in (0, 1)]
    (train / "wav.scp").write_text("".join(f"{s} {demo.AUDIO / s}.ogg\n" for s in SPEAKERS))
    (train / "segments").write_text("".join(f"{k} {s} {t} {t + 4}\n" for k, s, t in keys))
    (train / "utt2spk").write_text("".join(f"{k} {s}\n" for k, s, _ in keys))
    (train / "spk2utt").write_text("".join(f"{s} {s}-0 {s}-1\n" for s in SPEAKERS))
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


def test_the_manuals_lines_give_a_subset_under_the_labs_ids(lab):
    train, chosen = (lab / f"data/{name}/utt2spk" for name in ("train", "test_accents"))
    assert chosen.read_text() == train.read_text()  # there is less than was asked for
    for name, keys in (("spk2accent", "spk2utt"), ("utt2accent", "utt2spk")):
        ours, theirs = (
            pd.read_csv(file, sep=" ", header=None, index_col=0)
            for file in (lab / "exp/accents" / name, lab / "data/train" / keys)
        )
        assert list(ours.index) == list(theirs.index)
        assert set(ours[1]) <= {"american", "british", "australian", "other"}


def test_everyone_gets_a_vector_and_a_strength_within_its_interval(lab):
    found = Identified.read(lab / "exp/accents")
    assert np.linalg.norm(found.utterance_embeddings, axis=1) == pytest.approx(np.ones(8), abs=1e-4)
    for table in (found.speakers, found.utterances):
        assert table["strength"].between(table["strength_low"], table["strength_high"]).all()
    by_speaker = found.utterances.groupby("speaker")["seconds"].sum()
    assert by_speaker.to_dict() == pytest.approx(found.speakers["seconds"].to_dict(), abs=0.02)


def test_select_like_starts_with_that_speaker(lab, capsys):
    command = ["select", str(lab / "exp/accents"), "--hours", str(7 / 3600), "--like"]
    assert main([*command, "scottish_m1"]) == 0
    assert capsys.readouterr().out.split() == ["scottish_m1-0", "scottish_m1-1"]
    assert main([*command, "welsh"]) != 0


def test_a_run_refuses_the_folder_and_select_takes_an_edited_table(lab, tmp_path, capsys):
    out = shutil.copytree(lab / "exp/accents", tmp_path / "out")
    assert main(["demo", "--out", str(out)]) == 1
    assert "holds the results of `identify`" in capsys.readouterr().err
    with (out / "speakers.csv").open("a") as table:
        table.write("# a note\n")
    assert main(["select", str(out), "--hours", "1", "--balanced"]) == 0
    assert len(capsys.readouterr().out.split()) == 8


def test_a_repeated_command_computes_only_what_is_new(model, tmp_path, monkeypatch, capsys):
    (corpus := tmp_path / "corpus").mkdir()
    samples, rate = soundfile.read(demo.AUDIO / "american_f1.ogg")
    soundfile.write(corpus / "ann.wav", samples[: 5 * rate], rate)
    soundfile.write(corpus / "brief.wav", samples[: rate // 2], rate)
    soundfile.write(corpus / "silent.wav", 0 * samples[:rate], rate)
    command = ["identify", str(corpus), "--out", str(tmp_path / "out"), "--nj", "1"]
    assert main(command) == 0
    first = Identified.read(tmp_path / "out")
    assert first.speakers["flags"]["brief"] == "little speech"
    assert first.speakers.loc["brief", ["accent", "strength"]].isna().all()
    assert list(first.skipped["file"].map(lambda file: Path(file).name)) == ["silent.wav"]

    heard, spread = [], Run.spread

    def spy(run, log, function, tasks, **arguments):
        recordings = (recording for task, _ in tasks for recording in from_task(task))
        heard.extend(clip.speaker for recording in recordings for clip, _ in recording)
        spread(run, log, function, tasks, **arguments)

    monkeypatch.setattr(Run, "spread", spy)
    shutil.copy(corpus / "ann.wav", corpus / "twin.wav")
    assert main(command) == 0
    assert heard == ["twin"]
    assert "ann and twin seem to have the same accent." in capsys.readouterr().out
    second = Identified.read(tmp_path / "out").speakers
    assert second["strength"]["twin"] == pytest.approx(first.speakers["strength"]["ann"])


def test_a_sound_that_only_repeats_itself_has_no_accent(model, tmp_path):
    samples, rate = soundfile.read(demo.AUDIO / "american_f1.ogg")
    loudest = np.abs(samples).argmax()
    beat = np.pad(samples[loudest - rate // 20 : loudest + rate // 20], rate // 10)
    soundfile.write(tmp_path / "beats.wav", np.tile(beat, 30), rate)
    with pytest.raises(UserError, match="no speech was heard"):
        accentkaldi.identify(tmp_path / "beats.wav")


def test_one_recording_gets_a_strength_and_variants_from_the_extractor(model, tmp_path):
    recording = demo.AUDIO / "scottish_f2.ogg"
    results = accentkaldi.run(recording, tmp_path, text=demo.FOLDER / "passage.txt")
    assert results.speakers["strength"].notna().all()
    assert results.variants["probability"].notna().any()
    assert "CC BY-NC-SA" in results.report.read_text("utf-8")


def test_a_learner_of_another_corpus_is_not_called_native(model, shared):
    test = shared / "data/speechocean762/test"
    found = accentkaldi.identify(test).speakers
    assert (found["accent"] == "other").mean() > 0.9
    assert found["strength_low"].min() > 1.2


def test_the_builtin_extractor_is_small_and_holds_nobody():
    assert sum(file.stat().st_size for file in BUILTIN.iterdir()) < 10_000_000
    assert not re.search(
        r"(english|arabic|mandarin|spanish)\d", (BUILTIN / "reference.json").read_text("utf-8")
    )
    speakers = schema.load_extractor(BUILTIN).model.factors.speakers
    for name, array in read_arrays(BUILTIN / "arrays.npz").items():
        assert speakers not in array.shape, name


def test_a_balanced_subset_gives_equal_time_at_each_level():
    rows = [
        (accent, f"{accent}{speaker}", 1.0)
        for accent, speakers in (("common", 20), ("rare", 2))
        for speaker in range(speakers)
        for _ in range(30)
    ]
    table = pd.DataFrame(rows, columns=["accent", "speaker", "duration"])
    chosen = table.loc[balanced_order(table, ["accent", "speaker"], seed=0)[:80]]
    assert chosen["accent"].value_counts().to_list() == [40, 40]
    assert sorted(set(chosen["speaker"].value_counts())) == [2, 20]
