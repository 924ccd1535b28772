"""Readers who stray from the text, and corpora that are hard to start from."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.cli.main import main
from accentkaldi.corpus.text.passage import find_passage
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_table
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.english import FOLDERS
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.respelling import nearest_english
from accentkaldi.store.inputs import read_alignments

SPEAKERS = ("american_f2", "american_m1", "english_f2", "english_m3", "scottish_f3")
RATE = 16000


def read_ctm(out):
    columns = ["name", "channel", "start", "length", "word"]
    return pd.read_csv(out / "results/words.ctm", sep=" ", names=columns)


def align(corpus, out, *options):
    arguments = ["run", corpus, "--out", out, "--text", demo.OPTIONS["text"], "--stop-stage", 5]
    return main([*map(str, [*arguments, "--features", "mfcc", "--nj", 1, *options])])


def copy_speakers(folder, names=SPEAKERS):
    folder.mkdir()
    for name in names:
        shutil.copy(demo.AUDIO / f"{name}.ogg", folder)
    return folder


def share_close(a, b):
    both = a.merge(b, on=["name", "word"])
    gaps = (both["start_x"] - both["start_y"]).abs().groupby([both["name"], both["start_x"]]).min()
    return (gaps < 0.051).mean()


@pytest.fixture(scope="module")
def strayed(demo_run, tmp_path_factory):
    """A small corpus with edited copies of one recording; returns each one's words."""
    root = tmp_path_factory.mktemp("strayed")
    corpus = copy_speakers(root / "corpus")
    audio = soundfile.read(demo.AUDIO / "american_f2.ogg")[0]
    starts = read_ctm(demo_run).query("name == 'american_f2'").set_index("word")["start"]

    def at(word):
        return round(starts[word] * RATE)

    edits = {
        "skips": [audio[: at("huge")], audio[at("oranges") :]],
        "repeats": [audio[: at("drove")], audio[at("father") :]],
        "padded": [
            np.zeros(8 * RATE),
            audio[: at("nothing")],
            np.zeros(3 * RATE),
            audio[at("nothing") :],
            np.zeros(9 * RATE),
        ],
        "backwards": [audio[::-1]],
    }
    for name, parts in edits.items():
        soundfile.write(corpus / f"{name}.wav", np.concatenate(parts), RATE)
    assert align(corpus, root / "out") == 0
    return root / "out"


def words_of(out, name):
    return read_ctm(out).query("name == @name").reset_index()


def test_a_skipped_word_is_left_out(strayed):
    whole = words_of(strayed, "american_f2")["word"].to_list()
    assert words_of(strayed, "skips")["word"].to_list() == [w for w in whole if w != "huge"]
    assert "huge" not in set(read_alignments(strayed).table.query("speaker == 'skips'")["word"])


def test_a_repeated_word_counts_once(strayed):
    whole, repeats = words_of(strayed, "american_f2"), words_of(strayed, "repeats")
    assert repeats["word"].equals(whole["word"])
    assert (repeats["length"] - whole["length"])[6:].abs().max() < 0.05


def test_digital_silence_moves_words_and_no_more(strayed):
    whole, padded = words_of(strayed, "american_f2"), words_of(strayed, "padded")
    shift = np.where(whole["start"] < whole.set_index("word")["start"]["nothing"], 8, 11)
    assert (padded["start"] - whole["start"] - shift).abs().max() < 0.1


def test_a_recording_of_something_else_is_skipped(strayed):
    skipped = read_table(strayed / "results/skipped.csv")
    assert [file.rpartition("/")[2] for file in skipped["file"]] == ["backwards.wav"]
    assert "does not match the text" in skipped["reason"][0]


def test_a_small_corpus_aligns_like_a_large_one(strayed, demo_run):
    assert share_close(read_ctm(strayed), read_ctm(demo_run)) > 0.9


def test_the_wrong_passage_stops_the_run(tmp_path, capsys):
    (tmp_path / "text").write_text("Seven tall sheep ate green apples beside my window. " * 5)
    corpus = copy_speakers(tmp_path / "corpus", SPEAKERS[:2])
    assert align(corpus, tmp_path / "out", "--text", tmp_path / "text") == 1
    assert "does not match the text" in capsys.readouterr().err


def write_lexicon(demo_run, path, rename):
    lexicon = Lang.read(demo_run / "data/lang").lexicon
    lines = (" ".join([w, *map(rename, form)]) for w, forms in lexicon.items() for form in forms)
    path.write_text("\n".join(lines))
    return path


def test_a_lexicon_in_ipa_needs_no_large_corpus(demo_run, tmp_path):
    lexicon = write_lexicon(demo_run, tmp_path / "lexicon", arpabet.IPA.get)
    corpus = copy_speakers(tmp_path / "corpus", SPEAKERS[:3])
    assert align(corpus, tmp_path / "out", "--lexicon", lexicon) == 0
    assert "θ" in set(read_alignments(tmp_path / "out").units["phone"])
    assert share_close(read_ctm(tmp_path / "out"), read_ctm(demo_run)) > 0.85


def test_a_flat_start_on_a_small_corpus_is_refused(demo_run, tmp_path, capsys):
    lexicon = write_lexicon(demo_run, tmp_path / "lexicon", "PH_{}".format)
    corpus = copy_speakers(tmp_path / "corpus", SPEAKERS[:2])
    assert align(corpus, tmp_path / "out", "--lexicon", lexicon) == 1
    assert "--align-model" in capsys.readouterr().err


def test_a_flat_start_on_enough_audio(demo_run, tmp_path, monkeypatch):
    monkeypatch.setattr("accentkaldi.pipeline.alignment.seed_alignments.FLAT_START_MINUTES", 8)
    lexicon = write_lexicon(demo_run, tmp_path / "lexicon", "PH_{}".format)
    assert align(demo.AUDIO, tmp_path / "out", "--lexicon", lexicon) == 0
    assert share_close(read_ctm(tmp_path / "out"), read_ctm(demo_run)) > 0.75


def test_an_earlier_run_aligns_one_recording(demo_run, tmp_path):
    corpus = copy_speakers(tmp_path / "corpus", SPEAKERS[:1])
    assert align(corpus, tmp_path / "out", "--align-model", demo_run) == 0
    assert share_close(read_ctm(tmp_path / "out"), read_ctm(demo_run)) > 0.9


def test_one_recording_trains_nothing(tmp_path):
    assert align(copy_speakers(tmp_path / "corpus", SPEAKERS[:1]), tmp_path / "out") == 0
    ours = Aligner.read(tmp_path / "out/exp/mono")
    assert set(ours.lang.phones) >= set(arpabet.IPA)
    assert (ours.model.means == AcousticModel.read(FOLDERS[RATE] / "final.mdl").means).all()


def test_other_mfccs_are_seeded_by_the_english_model(demo_run, checkout, tmp_path):
    config = (checkout / "conf/mfcc.conf").read_text() + "--num-ceps=12\n"
    (tmp_path / "mfcc.conf").write_text(config)
    corpus = copy_speakers(tmp_path / "corpus", SPEAKERS[:3])
    assert align(corpus, tmp_path / "out", "--mfcc-config", tmp_path / "mfcc.conf") == 0
    assert share_close(read_ctm(tmp_path / "out"), read_ctm(demo_run)) > 0.85


def test_real_readers_align_on_the_synthetic_demo(demo_run, shared, tmp_path):
    (tmp_path / "corpus").mkdir()
    for path in sorted((shared / "data/saa-as-recorded").glob("*.wav"))[:2]:
        shutil.copy(path, tmp_path / "corpus")
    text = ["--text", shared / "data/saa/passage.txt", "--nj", 1]
    place = ["place", demo_run, tmp_path / "corpus", "--out", tmp_path / "out", *text]
    assert main(list(map(str, place))) == 0
    assert len(read_ctm(tmp_path / "out")) > 0.95 * 2 * 69


def test_foreign_phones_borrow_the_nearest_english_ones():
    phones = ["pʰ", "ɲ", "aː", "t͡ʃ", "ɛ̃"]
    english = nearest_english(phones)
    assert [english[p] for p in ("pʰ", "aː", "t͡ʃ", "ɛ̃")] == ["P", "AA", "CH", "EH"]
    assert english["ɲ"] in ("N", "NG")


def utterances(*texts_by_speaker):
    return [
        Utterance(f"{s}-{n}", str(s), str(s), "", "", 0, 1, tuple(text), "", 1)
        for s, texts in enumerate(texts_by_speaker)
        for n, text in enumerate(texts)
    ]


def test_a_passage_may_be_several_sentences_or_slightly_edited():
    passage = find_passage(utterances(["abcdef", "ghi"], ["abcdef", "ghi"], ["abxcdef"]))
    assert passage.words == list("abcdefghi")
    assert passage.slots(tuple("abxcdef")) == {0: 0, 1: 1, 3: 2, 4: 3, 5: 4, 6: 5}
    assert find_passage(utterances(["abc"], ["def"], ["ghi"])) is None


def test_eight_real_recordings_align_as_well_as_the_archive(shared, tmp_path):
    archive = shared / "data/saa"
    reference = pd.read_csv(archive / "mfa_word_onsets.csv", index_col=0)
    (tmp_path / "corpus").mkdir()
    for name in [name for name in reference.index if name.startswith("english")][:8]:
        shutil.copy(archive / f"audio/{name}.flac", tmp_path / "corpus")
    assert align(tmp_path / "corpus", tmp_path / "out", "--text", archive / "passage.txt") == 0
    onsets = read_alignments(tmp_path / "out").table.groupby(["speaker", "position"])["start"].min()
    errors = onsets / 100 - [reference.loc[name].iloc[position] for name, position in onsets.index]
    assert len(errors) > 0.98 * 8 * 69
    assert ((errors - errors.median()).abs() > 0.2).mean() <= 0.06
