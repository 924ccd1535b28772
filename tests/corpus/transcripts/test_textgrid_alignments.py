import pytest
from praatio import textgrid

from accentkaldi.corpus.transcripts.textgrid_alignments import read_alignments
from accentkaldi.corpus.utterances import SpokenWord, Utterance
from accentkaldi.errors import UserError
from accentkaldi.phonetics.arpabet import lexicon_phones

PHONES = {"AY", "S", "IY", "AH"}
WORD_TIMES = [SpokenWord("i", 0.5, 1), SpokenWord("see", 1, 2)]


def utterance(name="a", speaker="anna", start=0, words=("i", "see")):
    return Utterance(
        f"{name}{start}", speaker, speaker, name, f"{name}.wav", start, 3, words, "", 1
    )


def words(at=0):
    return [(at, at + 0.5, "sil"), (at + 0.5, at + 1, "I"), (at + 1, at + 2, "See.")]


def phones(at=0, labels=("AY1", "S", "IY1")):
    return [(at + i / 2, at + (i + 1) / 2, label) for i, label in enumerate(labels, 1)]


def save(path, tiers, form="long_textgrid"):
    grid = textgrid.Textgrid(0, 20)
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, 20))
    path.parent.mkdir(exist_ok=True)
    grid.save(str(path), form, True)


@pytest.mark.parametrize("labels", [("AY1", "S", "IY1"), ("AY_S", "S_B", "IY2_E")])
@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_and_phones_are_read(tmp_path, labels, form, encoding):
    path = tmp_path / "anna/a.TextGrid"
    save(path, {"words": words(), "phones": phones(0, labels)}, form)
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert read_alignments(tmp_path, [utterance()], PHONES)["a0"] == [
        SpokenWord("i", 0.5, 1, (("AY", 0.5, 1),)),
        SpokenWord("see", 1, 2, (("S", 1, 1.5), ("IY", 1.5, 2))),
    ]


@pytest.mark.parametrize(
    "tiers",
    [
        {"Wörter": words(), "notes": [(0, 1, "door")]},
        {"sentence": [(0, 3, "I see")], "word": words()},
        {"words": words(), "phones": phones(0, ("aɪ", "s", "i"))},
    ],
)
def test_word_times_are_enough(tmp_path, tiers):
    save(tmp_path / "a.textgrid", tiers)
    assert read_alignments(tmp_path, [utterance()], PHONES) == {"a0": WORD_TIMES}


def test_each_segment_gets_its_own_speakers_tier_and_clock(tmp_path):
    tiers = {"ben - words": words(10.5), "ben - phones": phones(10.5, ("AH", "S", "IY"))}
    save(tmp_path / "a.TextGrid", tiers | {"anna - words": words() + words(10)})
    found = read_alignments(tmp_path, [utterance(start=10), utterance("a", "ben", 10.5)], PHONES)
    assert found["a10"] == WORD_TIMES
    assert found["a10.5"][0] == SpokenWord("i", 0.5, 1, (("AH", 0.5, 1),))


def test_a_hyphenated_label_is_shared_among_its_words(tmp_path):
    save(tmp_path / "a.TextGrid", {"words": [(0, 2, "I-see")]})
    assert read_alignments(tmp_path, [utterance()], PHONES)["a0"] == [
        SpokenWord("i", 0, 0.5),
        SpokenWord("see", 0.5, 2),
    ]


def test_a_recording_never_gets_the_times_of_another(tmp_path, caplog):
    save(tmp_path / "x/01.TextGrid", {"words": words()})
    save(tmp_path / "other.TextGrid", {"words": [(0, 1, "good"), (1, 2, "night")]})
    (tmp_path / "broken.TextGrid").write_text("ooBinaryFile")
    names = ("x/01", "y/01", "other", "broken")
    assert list(read_alignments(tmp_path, [utterance(name) for name in names], PHONES)) == ["x/010"]
    assert all(name in caplog.text for name in names[1:])
    with pytest.raises(UserError, match="no TextGrid has the recording's name"):
        read_alignments(tmp_path, [utterance("b")], PHONES)


def test_case_tells_phones_apart_except_in_arpabet():
    assert lexicon_phones(["ay1_B", "s_E", "iy", "ah"], PHONES)["s_E"] == "S"
    assert lexicon_phones(["s_B", "S_B", "a1_E", "a2_E"], {"S", "a1"}) == {"S_B": "S", "a1_E": "a1"}
