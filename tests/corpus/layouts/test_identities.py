"""Who is who."""

import unicodedata

import pytest

from accentkaldi.cli.main import main
from accentkaldi.errors import UserError

PASSAGE = ("good", "morning")
FIRST, SECOND = (0, 2, "good morning"), (2, 4, "good night")
SESSIONS = "ann/home/r ann/lab/r bob/home/r bob/lab/r"
ACCENTS = "british/ann british/bob irish/cy irish/di"
WORDS = "ann_bath ann_trap bob_bath bob_trap"
NFC, NFD = (unicodedata.normalize(form, "José") for form in ("NFC", "NFD"))


def fill(corpus, names, *tiers):
    for name in names.split():
        corpus.add(f"{name}.wav", corpus.speech(4, seed=len(name) + sum(name.encode())))
        if tiers:
            corpus.add_grid(f"{name}.TextGrid", *tiers)


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        (["SPEAKER_00", "SPEAKER_01"], "a_SPEAKER_00 a_SPEAKER_01 b_SPEAKER_00 b_SPEAKER_01"),
        (["phrase"], "a b"),
        (["SPEAKER_00"], "a b"),
        (["Ann"], "Ann"),
        (["Ann", "Participant"], "Ann a_Participant b_Participant"),
    ],
)
def test_tiers_in_two_recordings(corpus, tiers, expected):
    fill(corpus, "a b", *zip(tiers, (FIRST, SECOND), strict=False))
    assert corpus.speakers() == expected.split()


def test_a_speakers_recordings_are_sessions(corpus, capsys):
    fill(corpus, "may june", ("Ann", FIRST))
    assert {u.session for u in corpus.prepare(text=None).values()} == {"may", "june"}
    assert main(["validate", str(corpus.folder)]) == 0
    assert "Ann: 4.0 s in 2 utterances; sessions june, may" in capsys.readouterr().out


def test_a_lone_tier_that_may_be_no_name_is_asked_about(corpus):
    fill(corpus, "a b", ("satz", FIRST))
    with pytest.raises(UserError, match=r"named satz.*\{session\}.*\{speaker\}"):
        corpus.list()
    assert corpus.speakers(layout="**/{session}") == ["satz"]
    assert corpus.speakers(layout="**/{speaker}") == ["a", "b"]
    assert corpus.speakers(speakers=corpus.write("s.csv", "speaker,age\na,3\nb,4")) == ["a", "b"]


@pytest.mark.parametrize(
    ("names", "layout", "speakers"),
    [
        (SESSIONS, "{speaker}/{session}/*", "ann bob"),
        (ACCENTS, "{accent}/{speaker}", "ann bob cy di"),
        (WORDS, "{speaker}_*", "ann bob"),
        ("north/ann/1 north/bob/1 south/cy/1", "{accent}/{speaker}/*", "ann bob cy"),
    ],
)
@pytest.mark.parametrize("passage", [PASSAGE, None])
def test_ambiguous_paths_are_settled_by_the_layout_or_the_table(
    corpus, names, layout, speakers, passage
):
    fill(corpus, names)
    with pytest.raises(UserError) as error:
        corpus.list(passage=passage)
    assert f"--layout '{layout}'  for {len(speakers.split())}: ann, bob" in str(error.value)
    assert corpus.speakers(passage=passage, layout=layout) == speakers.split()
    table = corpus.write("s.csv", "speaker,accent\n" + ",british\n".join([*speakers.split(), ""]))
    assert corpus.speakers(passage=passage, speakers=table) == speakers.split()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("ann/session1/r ann/session2/r bob/session1/r", "ann bob"),
        ("ann/bath ann/trap bob/bath bob/trap", "ann bob"),
        ("ann/01 ann/02 bob/03 bob/04", "ann bob"),
        ("us_f1 us_f2 uk_f1 uk_f2", "uk_f1 uk_f2 us_f1 us_f2"),
        ("ann_lee bob_ray", "ann_lee bob_ray"),
    ],
)
def test_clear_paths_need_no_help(corpus, names, expected):
    fill(corpus, names)
    assert corpus.speakers(passage=PASSAGE) == expected.split()


def test_a_layout_gives_text_sessions_and_columns(corpus):
    fill(corpus, "uk/ann/may_bath uk/ann/june_good_day us/bob/may_trap stray")
    corpus.prepare(text=None, layout="{Accent}/{speaker}/{session}_{text}.wav", group_by="accent")
    assert sorted((u.speaker, u.session, u.words) for u in corpus.utterances) == [
        ("ann", "june", ("good", "day")),
        ("ann", "may", ("bath",)),
        ("bob", "may", ("trap",)),
    ]
    assert (corpus.out / "data/speakers.csv").read_text() == "speaker,accent\nann,uk\nbob,us\n"
    assert "does not fit" in corpus.skipped["stray.wav"]


def test_one_name_in_two_accents_is_two_people(corpus):
    fill(corpus, "uk/01 uk/02 us/01")
    assert corpus.speakers(layout="{accent}/{speaker}") == ["02", "uk/01", "us/01"]


@pytest.mark.parametrize("layout", ["{speaker}/*", "speaker", "{speaker"])
def test_a_wrong_layout_is_refused(corpus, layout):
    fill(corpus, SESSIONS)
    with pytest.raises(UserError, match="--layout"):
        corpus.list(layout=layout)


def test_a_name_is_the_same_in_both_unicode_forms(corpus):
    corpus.add(f"{NFD}.wav")
    corpus.write(f"{NFC}.txt", "hello")
    table = corpus.write("s.csv", f"speaker,town\n{NFC},{NFD}\n")
    assert corpus.prepare(text=None, speakers=table)[NFD].words == ("hello",)
    assert corpus.list(exclude=(NFC,)) == []

    corpus.write("wav.scp", f"{NFC} {NFC}.wav\nb {NFD}.wav\n")
    corpus.write("utt2spk", f"{NFD} {NFD}\nb {NFC}\n")
    corpus.write("spk2age", f"{NFD} 30\n")
    assert len(corpus.prepare()) == 2 and len(corpus.speakers()) == 1
    assert (corpus.out / "data/speakers.csv").read_text().endswith(",30\n")


def test_numbers_are_one_group_however_they_are_written(corpus):
    fill(corpus, "a b c d")
    corpus.prepare(speakers=corpus.write("s.csv", "speaker,site\na,1\nb,1.0\nc,01\nd,10\n"))
    assert (corpus.out / "data/speakers.csv").read_text() == "speaker,site\na,1\nb,1\nc,1\nd,10\n"
