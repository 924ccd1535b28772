"""Transcripts beside recordings: their forms, their tiers, and what is not a word."""

import parselmouth
import pytest
from parselmouth.praat import call

from accentkaldi.cli.main import main
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.transcripts.timed_files import read_tiers

ANN = ("Ann", (0.5, 2, "Good morning"), (4, 6, "From Leeds"))
TOM = ("Tom", (2, 4, "Where are you from"))
TALK = [("Ann", *ANN[1]), ("Ann", *ANN[2]), ("Tom", *TOM[1])]
SRT = """1
00:00:00,500 --> 00:00:02,000
Ann: Good
<i>morning</i>

2
00:00:02,000 --> 00:00:04,000
Tom: Where are you from

3
00:00:04,000 --> 00:00:06,000
Ann: From Leeds
"""
VTT = """WEBVTT

NOTE made in class

first
00:00.500 --> 00:02.000 align:start
<v Ann>Good&nbsp;morning</v>

00:02.000 --> 00:04.000
<v.loud Tom>Where are you from

00:04.000 --> 00:06.000
<v Ann>From Leeds
"""
FAVE = (
    "AN\tAnn\t0.5\t2\tGood morning\nIV\tTom\t2\t4\tWhere are you from\nAN\tAnn\t4\t6\tFrom Leeds\n"
)


def elan(*tiers):
    """A tier is its attributes, and then its turns, or the ids and texts of references."""
    slots, body = set(), ""
    for attributes, *turns in tiers:
        body += f"<TIER {attributes}>"
        for *where, text in turns:
            kind, link = "REF", f'ANNOTATION_REF="a{where[0]}"'
            if len(where) == 2:
                slots.update(where)
                kind = "ALIGNABLE"
                link = 'ANNOTATION_ID="a{0}" TIME_SLOT_REF1="t{0}" TIME_SLOT_REF2="t{1}"'.format(
                    *where
                )
            value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
            body += (
                f"<ANNOTATION><{kind}_ANNOTATION {link}>{value}</{kind}_ANNOTATION></ANNOTATION>"
            )
        body += "</TIER>"
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{t}" TIME_VALUE="{t * 1000:.0f}"/>' for t in slots)
    return f"<ANNOTATION_DOCUMENT><TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


@pytest.fixture
def talk(corpus):
    corpus.add("talk.wav", corpus.speech(8))
    return corpus


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("talk.srt", SRT),
        ("talk.en.srt", "\ufeff" + SRT.replace("\n", "\r\n")),
        ("talk.txt", SRT),
        ("talk.srt", SRT.replace("\n", "  \n")),
        ("talk.txt", FAVE.replace("0.5", "5E-01").replace("\t6", "\t6.0E+00")),
        ("talk.vtt", VTT),
        ("talk.txt", FAVE),
        ("talk.txt", "Code\tName\tStart\tEnd\tText\n" + FAVE.replace("0.5", "0,5")),
        (
            "talk.txt",
            FAVE.replace("AN", "1").replace("IV", "2").replace("\t6\t", "\t00:00:06.000\t"),
        ),
        ("talk.txt", FAVE.replace("AN\t", "").replace("IV\t", "")),
        (
            "talk.eaf",
            elan(
                ('TIER_ID="Ann"', *ANN[1:]),
                ('TIER_ID="French" PARENT_REF="Ann"', (0.5, "Bon matin")),
                ('TIER_ID="IVR" PARTICIPANT="Tom"', *TOM[1:]),
            ),
        ),
        (
            "talk.eaf",
            elan(
                ('TIER_ID="ref@Ann"', (0.5, 2, "001"), (4, 6, "003")),
                ('TIER_ID="tx@Ann" PARENT_REF="ref@Ann"', (0.5, ANN[1][2]), (4, ANN[2][2])),
                ('TIER_ID="ref@Tom"', (2, 4, "002")),
                ('TIER_ID="tx@Tom" PARENT_REF="ref@Tom"', (2, TOM[1][2])),
            ),
        ),
    ],
    ids=range(12),
)
def test_every_timed_form_gives_the_same_turns(talk, name, text):
    talk.write(name, text)
    assert talk.turns() == TALK


def test_subtitles_with_no_names_are_the_recordings_speaker(talk):
    talk.write("talk.srt", SRT.replace("Ann: ", "").replace("Tom: ", ""))
    assert talk.speakers() == ["talk"]
    talk.write("talk.srt", SRT.replace("Ann: ", "- ").replace("Tom: ", "- "))
    assert talk.list() == [] and "changes of speaker" in talk.said


@pytest.mark.parametrize("form", ["text", "short text", "binary", "chronological text"])
def test_each_form_that_praat_saves(talk, form):
    path = talk.add_grid("talk.TextGrid", ANN, TOM)
    grid = parselmouth.read(str(path))
    call(grid, "Insert point tier", 1, "tones")
    call(grid, "Insert point", 1, 1.0, "H*")
    call(grid, f"Save as {form} file", str(path))
    if form == "text":
        path.write_text(path.read_text().replace("number =", "time ="))
    assert talk.turns() == TALK


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-16"])
def test_praats_values(corpus, encoding):
    turns = [(0.2, 1.7500000000000002, 'a ""café""\nxmin = 3'), (1.75, "4e0", "caf\\e' item [2]:")]
    path = corpus.add_grid("a.TextGrid", ("Zoë", *turns))
    path.write_bytes(path.read_text().replace('"4e0"', "4e0").encode(encoding))
    (tier,) = read_tiers(path)
    assert tier.name == "Zoë"
    assert tier.turns == [(0.2, turns[0][1], 'a "café" xmin = 3'), (1.75, 4, "café item [2]:")]


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("talk.cha", "@Begin\n*PAR:\tgood morning .\n@End", "chat2elan"),
        ("talk.docx", "PK", "plain text"),
        ("talk.eaf", "<ANNOTATION_DOC", "ELAN"),
        ("talk.srt", "Good morning", "SRT"),
        ("talk.srt", SRT.replace("00:00:02,000 -->", "two -->"), "SRT"),
        ("talk.TextGrid", "Good morning", "Praat"),
        ("talk.txt", FAVE + "AN\tAnn\t7\tsoon\tBye", "row 4"),
        ("talk.txt", "Ann: Good morning.\nTom: Where are you from?", "several speakers (Ann, Tom)"),
        ("talk.txt", "Ann  0:01\nGood morning.\n\nSpeaker 2  0:03\nHello.", "(Ann, Speaker 2)"),
        ("talk.txt", "A: Good morning. B: Hello.", "(A, B)"),
        ("talk.txt", FAVE.replace("0.5", ""), "row 1"),
        ("talk.txt", "0.50 2.00 good day\n2.00 2.40 good night", "no tabs"),
        ("talk.lab", "0 3000000 good\n3000000 7100000 morning", "neither seconds"),
    ],
    ids=range(13),
)
def test_a_transcript_that_cannot_be_used_is_named_and_is_not_taken_for_none(
    talk, name, text, remedy
):
    talk.write(name, text)
    assert talk.list() == []
    assert name in talk.said and remedy in talk.said


@pytest.mark.parametrize(
    "text",
    [
        "Ann: Good morning,\nANN: from Leeds",
        "[00:00:01] Good morning [00:03.5] from Leeds",
        "0:01 Good morning\n0:04\nfrom Leeds",
        "00:00:01 interviewee: Good morning from Leeds #00:00:06-2#",
        "Speaker 1 (00:01): Good morning from Leeds",
        "0 46797 Good morning from Leeds.",
    ],
)
def test_labels_and_time_stamps_are_not_words(talk, text):
    talk.write("talk.txt", text)
    assert split_words(talk.list()[0].text) == ("good", "morning", "from", "leeds")


@pytest.mark.parametrize(
    "text", ["1, 2, 3, go\n4, 5, 6, stop", "In 1984, 1,250 came\nor 2 did", "Oh, 0.5, 1.5, go"]
)
def test_numbers_in_prose_are_no_times(talk, text):
    talk.write("talk.txt", text)
    assert talk.list()[0].text == text


def test_a_colon_in_prose_is_no_label(talk):
    talk.write("talk.txt", "Bring these from the\nStore: six spoons")
    assert "store" in split_words(talk.list()[0].text)


@pytest.mark.parametrize(
    "tier",
    [
        ("Deutsch", (0.5, 2, "Guten Morgen"), (4, 6, "Aus Leeds")),
        ("Ann translation", (0, 7, "Guten Morgen, aus Leeds")),
        ("Ann_de", (0.6, 1.9, "Guten Morgen")),
        ("ING", (1.6, 2, "velar")),
        ("Register", (0, 8, "casual speech")),
        ("comments", (7, 8, "a door slams")),
    ],
)
def test_a_tier_that_annotates_another_is_no_speaker(talk, tier):
    talk.add_grid("talk.TextGrid", ANN, TOM, tier)
    assert talk.turns() == TALK
    assert f"not for speakers: {tier[0]}." in talk.said


def test_the_speaker_table_makes_any_tier_a_speaker(talk):
    talk.add_grid("talk.TextGrid", ANN, ("Gloss", *TOM[1:]))
    assert talk.speakers() == ["Ann"]
    assert talk.speakers(speakers=talk.write("s.csv", "speaker,age\nAnn,3\nGloss,4")) == [
        "Ann",
        "Gloss",
    ]


def test_tiers_of_one_name_are_one_speaker(talk):
    talk.add_grid("talk.TextGrid", ANN[:2], TOM, ("ann ", ANN[2]), ANN[:2])
    assert talk.turns() == TALK


def test_a_tier_may_say_who_speaks_on_another(talk):
    turns = sorted(TALK, key=lambda turn: turn[1])
    who, text = [(a, b, name) for name, a, b, _ in turns], [turn[1:] for turn in turns]
    talk.add_grid("talk.TextGrid", ("speaker", *who), ("text", *text))
    assert talk.turns() == TALK


@pytest.mark.parametrize("name", ["Ann", "Ann - words", "Ann-word"])
def test_words_that_touch_are_speech_with_their_times(talk, name):
    words = (0.5, 1, "good"), (1, 1.5, "day"), (1.5, 5, "sil"), (5, 5.5, "bye"), (5.5, 6, "now")
    talk.add_grid(
        "talk.TextGrid", (name, *words), ("Ann - phones", (0.5, 0.7, "G"), (0.7, 1, "UH1")), TOM
    )
    assert talk.turns()[:2] == [("Ann", 0.3, 1.7, "good day"), ("Ann", 4.8, 6.2, "bye now")]
    first = talk.list(exclude=("Tom",))[0].times[0]
    assert (first.start, first.end, first.phones) == (0.5, 1, (("G", 0.5, 0.7), ("UH1", 0.7, 1)))


def test_a_turn_of_marks_is_no_loss(talk, capsys):
    talk.add_grid("talk.TextGrid", ("Ann", (0, 2, "{LS} Good m- morning to you"), (3, 4, "{LG}")))
    assert main(["validate", str(talk.folder)]) == 0
    said = capsys.readouterr().out
    assert "Ann: 2.0 s in 1 utterance" in said and "not be measured: [ls] (1), [m-] (1)" in said


def test_transcripts_may_have_a_folder_of_their_own(corpus):
    corpus.add("wav/ann/ann_1.wav")
    corpus.write("txt/ann/ann_1.txt", "hello")
    corpus.add_grid("grids/lost.TextGrid", ANN)
    assert corpus.turns() == [("ann", 0, None, "hello")]
    assert "no recording's transcript: grids/lost.TextGrid" in corpus.said


@pytest.mark.parametrize("name", ["words-aligned", "tokens", "Tom"])
def test_a_dependent_tier_is_never_another_speaker(talk, name):
    words = (0.5, 1, "Good"), (1, 2, "morning"), (4, 5, "From"), (5, 6, "Leeds")
    tiers = ('TIER_ID="text"', *ANN[1:]), (f'TIER_ID="{name}" PARENT_REF="text"', *words)
    talk.write("talk.eaf", elan(*tiers))
    assert talk.turns() == [("talk", *turn) for turn in ANN[1:]]


@pytest.mark.parametrize("number", ["", "7", "story.012"])
def test_the_text_may_hang_from_a_tier_that_numbers_the_turns(talk, number):
    root = 'TIER_ID="Segmente" PARTICIPANT="Ann"', (0.5, 2, number), (4, 6, number)
    text = 'TIER_ID="Wortlaut" PARENT_REF="Segmente"', (0.5, ANN[1][2]), (4, ANN[2][2])
    talk.write("talk.eaf", elan(root, text))
    assert talk.turns() == TALK[:2]


def test_elans_clock_starts_at_the_time_origin_of_this_recording(talk):
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///talk.{}" TIME_ORIGIN="{}"/>'
    header = f"<HEADER>{media.format('mp4', 300)}{media.format('wav', 1500)}</HEADER><TIME_ORDER>"
    talk.write("talk.eaf", elan(('TIER_ID="Ann"', ANN[1])).replace("<TIME_ORDER>", header))
    assert talk.turns() == [("Ann", 2, 3.5, "Good morning")]
