import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

from accentkaldi import demo
from accentkaldi.cli.main import main
from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.text.passage import matches
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.errors import UserError
from accentkaldi.kaldi.archives import read_matrices
from accentkaldi.kaldi.lab.aligner import LabAligner
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline.alignment.given_alignments import given_alignments
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.paths import WAVS
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings

SYSTEMS = ("mono", "tri", "lda", "sat")


@pytest.fixture(scope="module")
def utterance(recipe):
    return read_utterances(recipe)[0]


@pytest.fixture(scope="module")
def samples(recipe, utterance):
    return soundfile.read(wav_file(recipe / WAVS, utterance.id), dtype="int16")[0].astype(
        np.float32
    )


@pytest.fixture(scope="module")
def lexicon(utterance):
    english = read_lexicon(None)
    return {word: english[word] for word in utterance.words}


def agreement(words, recipe, system, utterance, delay=0):
    """The share of the text's words that start within 30 ms of where Kaldi's aligner has them."""
    symbols = np.array(["", *Lang.read(recipe / "data/lang").phones])
    ctm = pd.read_csv(recipe / "exp" / system / "phones.ctm", sep=" ", header=None)
    first = pd.Series(symbols[ctm[4]]).str.contains("_[BS]") & (ctm[0] == utterance.id)
    onsets = ctm[2][first].to_numpy() + 0.0075 + delay  # Kaldi counts from a window's start
    pairs = matches([word.word for word in words], utterance.words).items()
    return sum(abs(words[i].start - onsets[j]) < 0.031 for i, j in pairs) / len(onsets)


@pytest.mark.parametrize("system", SYSTEMS)
def test_features_are_those_of_kaldis_programs(recipe, lexicon, utterance, system):
    pipeline = LabAligner(recipe / "exp" / system, lexicon).pipeline
    ours = pipeline.features([read_matrices(recipe / "mfcc.ark")[utterance.id]])[0]
    expected = read_matrices(recipe / "exp" / system / "feats.ark")[utterance.id]
    np.testing.assert_allclose(ours, expected, atol=1e-3)


@pytest.mark.parametrize("system", SYSTEMS)
def test_words_lie_where_kaldi_puts_them(recipe, lexicon, utterance, samples, system):
    [words] = LabAligner(recipe / "exp" / system, lexicon).align([utterance.words], [samples], 8000)
    assert agreement(words, recipe, system, utterance) > 0.9
    for word in words:
        phones, starts, ends = zip(*word.phones, strict=True)
        assert phones in lexicon[word.word]
        assert (starts[0], ends[-1]) == (word.start, word.end) and np.less(starts, ends).all()


def test_another_rate_and_a_long_wait_change_little(recipe, lexicon, utterance, samples):
    wide = np.pad(soxr.resample(samples, 8000, 16000), (30 * 16000, 0))
    [words] = LabAligner(recipe / "exp/lda", lexicon).align([utterance.words], [wide], 16000)
    assert agreement(words, recipe, "lda", utterance, delay=30) > 0.9


def test_skipped_and_unknown_words(recipe, lexicon, utterance, samples):
    text = (*utterance.words[:28], *utterance.words[2:5], *utterance.words[28:])
    unknown = utterance.words[40]
    known = {word: forms for word, forms in lexicon.items() if word != unknown}
    [words] = LabAligner(recipe / "exp/tri", known).align([text], [samples], 8000)
    assert tuple(word.word for word in words[:35]) == utterance.words[:35]
    assert all(not word.phones for word in words if word.word == unknown)
    assert agreement(words, recipe, "tri", utterance) > 0.85


def test_jobs_give_what_the_aligner_gives(recipe, lexicon, utterance, samples, tmp_path):
    shutil.copytree(recipe / "data", tmp_path / "data")
    run = Run(Settings(tmp_path, tmp_path, align_model=recipe / "exp/sat", nj=1))
    [words] = LabAligner(recipe / "exp/sat", lexicon).align([utterance.words], [samples], 8000)
    assert given_alignments(run, [utterance], lexicon) == {utterance.id: words}

    other_phones = {word: [("ʔ", "a")] for word in lexicon}
    with pytest.raises(UserError, match=r"lacks these phones.*--lexicon"):
        given_alignments(run, [utterance], other_phones)
    with pytest.raises(UserError, match=r"Give one of .*exp/mono"):
        given_alignments(Run(replace(run.settings, align_model=recipe)), [utterance], lexicon)


def test_audio_too_short_for_its_text_has_no_words(recipe, lexicon, utterance, samples):
    aligner = LabAligner(recipe / "exp/mono", lexicon)
    assert aligner.align([utterance.words] * 2, [samples[:100], samples[:800]], 8000) == [[], []]


def test_text_models_and_lower_case_phones_are_read(copy_system, recipe, lexicon):
    system = copy_system("lda")
    for program, name in (
        ("gmm-copy", "final.mdl"),
        ("copy-tree", "tree"),
        ("copy-matrix", "final.mat"),
    ):
        command = [program, "--binary=false", recipe / "exp/lda" / name, system / name]
        subprocess.run(command, check=True, capture_output=True)
    (system / "phones.txt").write_text(
        "".join(
            name.lower() + mark + rest
            for line in (system / "phones.txt").read_text().splitlines(True)
            for name, mark, rest in [line.partition("_")]
        )
    )
    ours, original = LabAligner(system, lexicon), LabAligner(recipe / "exp/lda", lexicon)
    assert (ours.ids, ours.pause, ours.noise) == (original.ids, 1, 2)


@pytest.mark.parametrize(
    "file, change, message",
    [
        ("final.mdl", None, "has no final.mdl"),
        ("final.mdl", lambda b: b[: len(b) // 2], "not a whole Kaldi GMM model"),
        ("final.mdl", lambda b: b.replace(b"<DIMENSION>", b"<Nnet3>"), "a neural network"),
        ("tree", None, "tree is missing"),
        ("final.mat", None, "Is final.mat"),
        ("splice_opts", None, "splice_opts or delta_opts"),
        ("splice_opts", lambda _: b"--skip=3", "--skip=3 cannot be used"),
        ("mfcc.conf", None, "has no mfcc.conf"),
        ("mfcc.conf", lambda b: b + b"--num-caps=3", "--num-caps=3 is not a valid"),
        ("phones.txt", None, "has no phones.txt"),
        ("phones.txt", lambda b: b[:200], "does not list the phones"),
    ],
)
def test_what_is_missing_or_unreadable_is_named(copy_system, lexicon, file, change, message):
    path = copy_system("lda") / file
    if change:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(UserError, match=message):
        LabAligner(path.parent, lexicon)


def test_a_plp_system_is_refused_before_any_work(copy_system, tmp_path, capsys):
    system = copy_system("mono")
    (system / "mfcc.conf").rename(system / "plp.conf")
    options = ["--out", str(tmp_path / "run"), "--align-model", str(system)]
    assert main(["run", str(demo.AUDIO), *options]) == 1
    assert "trained on PLP" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
