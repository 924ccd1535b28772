"""Kaldi's own programs, and kaldi-io, read a finished run and agree with it."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.cli.main import main
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.errors import UserError
from accentkaldi.kaldi import archives, features
from accentkaldi.kaldi.model import DYNAMIC_RANGE, AcousticModel
from accentkaldi.kaldi.training import Accumulator, update
from accentkaldi.store.embeddings import write_embeddings
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.paths import MFCC_CONFIG, WAVS
from accentkaldi.store.prepared import read_utterances

FEATURES = (
    "ark:apply-cmvn --norm-vars=true --utt2spk=ark:data/all/utt2spk scp:data/all/cmvn.scp "
    "ark:exp/mfcc/raw_mfcc.1.ark ark:- | add-deltas ark:- ark:- |"
)


@pytest.fixture
def kaldi(demo_run):
    def run(*command):
        done = subprocess.run(command, cwd=demo_run, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_mfccs(demo_run, kaldi, tmp_path):
    wav = wav_file(Path(WAVS), read_utterances(demo_run)[0].id)
    (tmp_path / "wav.scp").write_text(f"u {wav}\n")
    kaldi(
        "compute-mfcc-feats",
        f"--config={MFCC_CONFIG}",
        f"scp:{tmp_path}/wav.scp",
        f"ark:{tmp_path}/m",
    )
    samples = soundfile.read(demo_run / wav, dtype="int16")[0].astype(np.float32)
    ours = features.compute_mfcc(
        samples, features.mfcc_options(demo_run / MFCC_CONFIG, 16000, 8000)
    )
    np.testing.assert_allclose(ours, archives.read_matrices(tmp_path / "m")["u"], atol=1e-3)


def test_kaldi_follows_each_scp_file_whatever_the_ids_and_the_path(tmp_path):
    (lab := tmp_path / "lab").mkdir()
    speakers = {"josé-1": "josé", "josé-2": "josé", "zoë-1": "zoë", "王-一": "王"}
    sound = demo.AUDIO / "american_m1.ogg"
    for number, key in enumerate(speakers, 1):
        soundfile.write(lab / f"{key}.wav", soundfile.read(sound, 8000 * number)[0], 16000)
    tables = {"wav.scp": "{0} {0}.wav\n", "utt2spk": "{0} {1}\n", "text": "{0} on\n"}
    for name, line in tables.items():
        (lab / name).write_text("".join(line.format(*row) for row in speakers.items()))
    out = tmp_path / "été 1"
    options = "--features", "mfcc", "--stop-stage", "3", "--nj", "1"
    assert main(["run", str(lab), "--out", str(out), *options]) == 0
    write_embeddings(out / "vectors", pd.DataFrame(np.eye(4), list(speakers)))

    def read(program, table):
        command = program, f"scp:{table}", "ark,t:-"
        lines = subprocess.check_output(command, cwd=out, text=True).splitlines()
        return {line.split()[0]: line.split()[1:] for line in lines if line[0] != " "}

    seconds = read("wav-to-duration", "data/all/wav.scp")
    assert seconds == dict(zip(speakers, (["0.5"], ["1"], ["1.5"], ["2"]), strict=True))
    frames = read("feat-to-len", "data/all/feats.scp")
    assert [round(int(frames[key][0]) / 50) for key in speakers] == [1, 2, 3, 4]
    assert read("feat-to-len", "data/all/cmvn.scp") == {name: ["2"] for name in speakers.values()}
    assert read("copy-vector", "vectors.scp")["王-一"] == ["[", "0", "0", "0", "1", "]"]


def test_cmvn_and_deltas(demo_run, kaldi, tmp_path):
    kaldi("copy-feats", FEATURES, f"ark:{tmp_path}/f")
    theirs = archives.read_matrices(tmp_path / "f")
    for key, ours in features.read_features(demo_run / "exp/mfcc", 1).items():
        assert ours.shape[1] == 39
        np.testing.assert_allclose(ours, theirs[key], atol=1e-3)


def test_likelihoods(demo_run, kaldi, tmp_path):
    frames = next(iter(features.read_features(demo_run / "exp/mfcc", 1).values()))[:400]
    archives.write_matrices(tmp_path / "f", {"u": frames})
    kaldi("gmm-compute-likes", "exp/mono/final.mdl", f"ark:{tmp_path}/f", f"ark:{tmp_path}/l")
    theirs = archives.read_matrices(tmp_path / "l")["u"]
    ours = AcousticModel.read(demo_run / "exp/mono/final.mdl").log_likelihoods(frames)
    in_range = theirs > theirs.max(1, keepdims=True) - DYNAMIC_RANGE + 10
    np.testing.assert_allclose(ours[in_range], theirs[in_range], atol=0.05)


def test_one_training_step(demo_run, kaldi, tmp_path):
    kaldi(
        "gmm-acc-stats-ali",
        "exp/ali/final.mdl",
        FEATURES,
        "ark:exp/ali/ali.1.ark",
        tmp_path / "acc",
    )
    kaldi(
        "gmm-est", "--min-variance=0.002", "exp/ali/final.mdl", tmp_path / "acc", tmp_path / "1.mdl"
    )
    (tmp_path / "tree").symlink_to(demo_run / "exp/ali/tree")
    model, frames = (
        AcousticModel.read(demo_run / "exp/ali/final.mdl"),
        features.read_features(demo_run / "exp/mfcc", 1),
    )
    statistics = Accumulator.empty(model)
    for key, transition_ids in archives.read_alignments(demo_run / "exp/ali/ali.1.ark").items():
        statistics.add(model, frames[key], transition_ids)
    ours, theirs = update(model, statistics, 0, 0), AcousticModel.read(tmp_path / "1.mdl")
    for pdf in range(0, ours.densities.NumPdfs(), 7):
        np.testing.assert_allclose(ours.mixture(pdf)[1], theirs.mixture(pdf)[1], atol=0.01)


def test_ali_to_phones_gives_our_tokens(demo_run, kaldi):
    names = (demo_run / "exp/ali/phones.txt").read_text().split()[::2]
    ctm = kaldi("ali-to-phones", "--ctm-output", "exp/ali/final.mdl", "ark:exp/ali/ali.1.ark", "-")
    rows = [line.split() for line in ctm.splitlines()]
    theirs = {(key, round(100 * float(t)), names[int(p)]) for key, _, t, _, p in rows if int(p) > 2}
    tokens = read_alignments(demo_run).table
    tokens = tokens[tokens["utterance"].isin({row[0] for row in rows})]
    assert theirs == set(zip(tokens["utterance"], tokens["start"], tokens["phone"], strict=True))


def test_kaldi_aligns_with_our_lang_and_model(demo_run, kaldi, tmp_path):
    ids = dict(map(str.split, (demo_run / "data/lang/words.txt").read_text().splitlines()))
    utterance = next(u for u in read_utterances(demo_run) if u.shard == 1)
    (tmp_path / "text").write_text(" ".join([utterance.id, *map(ids.get, utterance.words)]) + "\n")
    model = ("exp/mono/tree", "exp/mono/final.mdl", "data/lang/L.fst")
    kaldi(
        "gmm-align",
        "--beam=40",
        "--acoustic-scale=0.1",
        "--self-loop-scale=0.1",
        *model,
        FEATURES,
        f"ark:{tmp_path}/text",
        f"ark:{tmp_path}/ali",
    )
    phone_of = AcousticModel.read(demo_run / model[1]).phone_of
    theirs, ours = (
        archives.read_alignments(p)[utterance.id]
        for p in (tmp_path / "ali", demo_run / "exp/ali/ali.1.ark")
    )
    assert (phone_of[theirs] == phone_of[ours]).mean() > 0.85


def test_kaldi_io_reads_features_and_alignments(demo_run):
    import kaldi_io

    frames = dict(kaldi_io.read_mat_scp(str(demo_run / "data/all/feats.scp")))
    assert list(frames) == [utterance.id for utterance in read_utterances(demo_run)]
    for key, alignment in kaldi_io.read_vec_int_ark(str(demo_run / "exp/ali/ali.1.ark")):
        assert frames[key].shape == (len(alignment), 13)


def test_the_data_directory_is_valid(demo_run, valid_data_dir):
    assert {"feats.scp", "cmvn.scp", "wav.scp"} <= valid_data_dir(demo_run / "data/all").keys()


def test_the_lang_directory_follows_the_rules_of_validate_lang(demo_run, kaldi):
    def words(name):
        return (demo_run / "data/lang" / name).read_text().split()

    phones, vocabulary = (
        dict(zip(table[::2], table[1::2], strict=True))
        for table in map(words, ("phones.txt", "words.txt"))
    )
    for ids in (phones, vocabulary):
        assert ids["<eps>"] == "0" and sorted(map(int, ids.values())) == list(range(len(ids)))
    kinds = "silence", "nonsilence", "disambig", "optional_silence", "context_indep"
    silence, speech, disambig, optional, independent = sets = [
        words(f"phones/{kind}.txt") for kind in kinds
    ]
    for kind, members in zip(kinds, sets, strict=True):
        numbers = [phones[phone] for phone in members]
        assert words(f"phones/{kind}.int") == numbers == words(f"phones/{kind}.csl")[0].split(":")
    assert sorted(["<eps>", *silence, *speech, *disambig]) == sorted(phones)
    assert len(optional) == 1 and {*optional, *independent} <= set(silence)
    roots = [word for word in words("phones/roots.txt") if word not in ("shared", "split")]
    assert sorted(roots) == sorted(words("phones/sets.txt")) == sorted(silence + speech)
    in_topology = " ".join(re.findall(r"<ForPhones>(.*?)<", " ".join(words("topo")))).split()
    assert sorted(in_topology) == sorted(phones[phone] for phone in silence + speech)
    assert words("oov.int") == [vocabulary[word] for word in words("oov.txt")]
    for name in ("L.fst", "L_disambig.fst"):
        assert re.search(r"output label sorted +y", kaldi("fstinfo", f"data/lang/{name}"))


@pytest.mark.parametrize("line", ["--num-cepstra=13", "--use-energy=maybe", "--num-ceps=a"])
def test_a_bad_mfcc_option_is_named(tmp_path, line):
    (tmp_path / "mfcc.conf").write_text(f"--low-freq=20 # fine\n{line}\n")
    with pytest.raises(UserError, match=line):
        features.mfcc_options(tmp_path / "mfcc.conf", 8000, 4000)
