"""One conversation, as many tools export it. Each must give the same speakers, times and words."""

import json
from itertools import accumulate

import pytest

from accentkaldi.corpus.text.words import split_words

TURNS = [
    (0.2, 1.5, "Tom", "Please call Stella."),
    (1.7, 4.4, "Tom", "Ask her to bring these things from the store: six spoons"),
    (4.6, 6.5, "Ann", "of fresh snow peas,"),
    (6.8, 9.0, "Ann", "five thick slabs of blue cheese,"),
    (9.0, 11.25, "Tom", "and maybe a snack"),
    (12.0, 14.0, "Ann", "For Her Brother Bob"),
]
NUMBERED = {"Tom": "SPEAKER_00", "Ann": "SPEAKER_01"}


def clock(time):
    return f"00:00:{time:06.3f}"


def lines(row, head="", names=None, turns=TURNS):
    """`row` is a template for each turn."""
    rows = [
        row.format(
            **{"n": n, "a": a, "b": b, "d": round(b - a, 3), "text": text, "A": clock(a)},
            **{"B": clock(b), "D": clock(b - a), "ams": round(a * 1000), "bms": round(b * 1000)},
            **{"who": (names or {}).get(who, who), "i": int(who == "Ann")},
            **{"tom": text * (who == "Tom"), "ann": text * (who == "Ann")},
        )
        for n, (a, b, who, text) in enumerate(turns, 1)
    ]
    return "\n".join([head, *rows]).lstrip("\n") + "\n"


def srt(cue, **options):
    return lines("{n}\n{A} --> {B}\n" + cue + "\n", **options).replace(".", ",", 1)


def vtt(cue, name="{n}", **options):
    return lines(name + "\n{A} --> {B} align:start\n" + cue + "\n", "WEBVTT\n", **options)


def objects(row, **options):
    return [json.loads(f"{{{line}}}") for line in lines(row, **options).splitlines()]


def heard(corpus, **options):
    """Speakers are numbered in the order in which they first speak."""
    clips = sorted(corpus.list(**options), key=lambda clip: clip.start)
    order = list(dict.fromkeys(clip.speaker for clip in clips))
    return [(c.start, c.end, order.index(c.speaker), c.text and split_words(c.text)) for c in clips]


def expected(speakers=True, text=True):
    return [
        (a, b, int(speakers and who == "Ann"), split_words(said) if text else None)
        for a, b, who, said in TURNS
    ]


@pytest.fixture
def talk(corpus):
    corpus.add("talk.wav", corpus.speech(1))
    return corpus


SEGMENT = '"id": {n}, "start": {a}, "end": {b}, "text": " {text}"'
RTTM = lines("SPEAKER talk 1 {a} {d} <NA> <NA> {who} <NA> <NA>", names=NUMBERED)
ELAN_TIMES = "Begin Time - msec\tEnd Time - msec\tDuration - msec"
TWO_SPEAKERS = {
    "speaker after times.txt": lines("{a}\t{b}\t{who}\t{text}", "start\tend\tspeaker\ttext"),
    "no header.txt": lines("{a}\t{b}\t{who}\t{text}"),
    "text first.tsv": lines("{text}\t{who}\t{A}\t{B}", "text\tspeaker\tstart\tend"),
    "numbered speakers.txt": lines("{n}\t{i}\t{a}\t{b}\t{text}"),
    "german.csv": lines("{who};{a};{b};{text}", "Sprecher;Anfang;Ende;Inhalt").replace(".", ","),
    "title.csv": lines('{who},{a},{d},"{text}"', "My study\n\nName,Onset (s),Duration (s),Words"),
    "spaces.txt": lines("{a} {b} {who} {text}", "start end speaker text"),
    "coraal.txt": lines("{n}\t{who}\t{a}\t{text}\t{b}", "Line\tSpkr\tStTime\tContent\tEnTime"),
    "praat.txt": lines("{a}\t{who}\t{text}\t{b}", "tmin\ttier\ttext\ttmax"),
    "elan.txt": lines("{who}\t\t{A}\t{a}\t{ams}\t{B}\t{b}\t{bms}\t{D}\t{d}\t{text}\ttalk.eaf"),
    "elan ms.txt": lines("{who}\t{who}\t{ams}\t{bms}\t{text}", '"#file:///talk.eaf -- Monday"\n'),
    "elan columns.txt": lines("{ams}\t{bms}\t1\t{tom}\t{ann}", f"{ELAN_TIMES}\tTom\tAnn"),
    "audacity.txt": lines("{a:.6f}\t{b:.6f}\t{who}: {text}"),
    "titled fave.txt": lines("{i}\t{who}\t{a}\t{b}\t{text}", "My study\t\t\t\t"),
    "credits.srt": srt("{who}: {text}") + "7\n00:00:15,000 --> 00:00:16,000\nSubtitles by a friend",
    "whisper cpp.csv": lines('{ams},{bms},{i},"{text}"', "start,end,speaker,text"),
    "nist.stm": lines("talk 1 {who} {a} {b} <o,f0,male> {text}", ";; a comment"),
    "printed.txt": lines("[{A} --> {B}]  (speaker {i}) {text}"),
    "name then span.txt": lines("{who} ({A} - {B})\n{text}\n"),
    "whisperx.json": json.dumps(
        {
            "segments": objects(SEGMENT + ', "speaker": "{who}"', names=NUMBERED),
            "word_segments": [{"word": "x", "start": 0, "end": 1, "speaker": "SPEAKER_00"}] * 9,
        },
        indent=1,
    ),
    "assembly.json": json.dumps(
        {
            "utterances": objects(
                '"speaker": "{who}", "start": {ams}, "end": {bms}, "text": "{text}"'
            )
        }
    ),
    "deepgram.json": json.dumps(
        {
            "metadata": {"duration": 14},
            "results": {
                "utterances": objects(
                    '"start": {a}, "end": {b}, "channel": 0, "transcript": "{text}", "speaker": {i}'
                )
            },
        }
    ),
    "speakers apart.json": json.dumps(
        {
            "segments": objects(SEGMENT),
            "labels": objects('"start_time": "{a}", "end_time": "{b}", "speaker_label": "spk_{i}"'),
        }
    ),
    **{
        f"zoom {name}.vtt": vtt("{who}: {text}", names={"Ann": name})
        for name in ("Ann Marsh (she/her)", "Marsh, Ann", "ann's iPad 2", "李明", "محمد علي", "ann")
    },
    "praat.Table": lines("{a}\t{who}\t{text}\t{b}", "tmin\ttier\ttext\ttmax"),
    "no-break space.vtt": vtt("{who} Lee: {text}").replace("Tom Lee: Ask", "Tom\u00a0Lee: Ask"),
    "full stop.csv": lines('{who},{a},{b},"{text}"').replace("Tom,9", "Tom.,9"),
    "guillemets.srt": srt("«{who}» {text}"),
    "capitals.srt": srt("{who} {text}", names={"Tom": "TOM", "Ann": "ANN"}),
    "wide colon.srt": srt("{who}：{text}", names={"Tom": "王芳", "Ann": "李明"}),
    "whisperx.srt": srt("[{who}]: {text}", names=NUMBERED),
    "round.srt": srt("(speaker {i}) {text}"),
    "square.srt": srt("[{who}] {text}"),
    "angle.srt": srt("<{who}> {text}", names={"Tom": "tom", "Ann": "ann"}),
    "meet.srt": srt("({who} Lee)\n{text}"),
    "own line.srt": srt("{who} Lee\n{text}"),
    "dash.srt": srt("{who} - {text}"),
    "bare.srt": srt("{who} {text}", names=NUMBERED),
    "broadcast.srt": srt(">> {who}: {text}", names={"Tom": "TOM", "Ann": "DR. ANN"}),
    "cue ids.vtt": vtt("{text}", "{who}", names=NUMBERED),
    "teams.vtt": vtt("<v Lee, {who} (Guest)>{text}</v>", "5f1c-aa/{n}-0"),
    "on change.srt": srt("{who}: {text}").replace("Tom: Ask", "Ask").replace("Ann: five", "five"),
}
ONE_SPEAKER = {
    "whisper.json": json.dumps({"text": "", "segments": objects(SEGMENT + ', "tokens": [1, 2]')}),
    "whisper.tsv": lines("{ams}\t{bms}\t{text}", "start\tend\ttext"),
    "whisper.txt": lines("[{a}s -> {b}s] {text}"),
    "transformers.json": json.dumps(
        {"chunks": objects('"timestamp": [{a}, {b}], "text": "{text}"')}
    ),
    "whisper cpp.json": json.dumps(
        {"transcription": objects('"offsets": {{"from": {ams}, "to": {bms}}}, "text": "{text}"')}
    ),
    "youtube.json": json.dumps(objects('"text": "{text}", "start": {a}, "duration": {d}')),
    "youtube.sbv": lines("{A},{B}\n{text}\n"),
    "audacity.txt": lines("{a:.6f}\t{b:.6f}\t{text}"),
    "plain.srt": srt("{text}").replace("bring these", "bring\nthese"),
    "ids.vtt": vtt("{text}", "NOTE a remark\n\ncue-{n}"),
}
NO_TEXT = {
    "pyannote.rttm": RTTM,
    "two recordings.rttm": RTTM + RTTM.replace("talk", "other").replace("00", "07"),
    "pyannote.lab": lines("{a} {b} {who}", names=NUMBERED),
    "audacity.txt": lines("{a:.6f}\t{b:.6f}\t{who}"),
    "turns.csv": lines("{who},{a},{b}", "speaker,start,end"),
    "turns.json": json.dumps(objects('"speaker": "{who}", "start": {a}, "end": {b}')),
}


@pytest.mark.parametrize(
    ("kind", "name"),
    [(k, name) for k, own in enumerate((TWO_SPEAKERS, ONE_SPEAKER, NO_TEXT)) for name in own],
)
def test_each_export_gives_the_conversation(talk, kind, name):
    talk.write(f"talk.{name.rpartition('.')[2]}", (TWO_SPEAKERS, ONE_SPEAKER, NO_TEXT)[kind][name])
    assert heard(talk) == expected(speakers=kind != 1, text=kind != 2), talk.said


@pytest.mark.parametrize("tier", ["speaker", "turns", "Mary"])
def test_a_tier_of_names_gives_turns_with_no_text(talk, tier):
    talk.add_grid("talk.TextGrid", (tier, *(turn[:3] for turn in TURNS)))
    assert heard(talk) == expected(text=False) and talk.speakers() == ["Ann", "Tom"]


def test_found_voices_come_back_and_some_turns_may_have_been_typed(talk):
    first = ("voice1", (0, 2, "speech"), (4, 6, "Good morning"))
    talk.add_grid("talk.TextGrid", first, ("voice2", (2, 4, "speech")))
    assert talk.turns() == [
        ("talk_voice1", 0, 2, None),
        ("talk_voice1", 4, 6, "Good morning"),
        ("talk_voice2", 2, 4, None),
    ]


@pytest.mark.parametrize("words", ["Heed Hid Had Heed Hid Had", "bath trap bath trap bath trap"])
def test_a_word_list_is_no_tier_of_names(talk, words):
    talk.add_grid(
        "talk.TextGrid", ("text", *((n, n + 0.8, w) for n, w in enumerate(words.split())))
    )
    assert [clip.text for clip in talk.list()] == words.split()


@pytest.mark.parametrize("name", ["whisper.json", "plain.srt"])
def test_one_file_may_say_who_speaks_in_another(talk, name):
    talk.write("talk.rttm", RTTM)
    talk.write(f"talk.{name.rpartition('.')[2]}", ONE_SPEAKER[name])
    assert heard(talk) == expected() and "not used" not in talk.said


def test_turns_are_not_transcribed_in_place_of_a_text_with_no_times(talk):
    talk.write("talk.rttm", RTTM)
    talk.write("talk.txt", "Please call Stella.")
    assert talk.list() == [] and "talk.rttm has turns with no text, and talk.txt" in talk.said


def test_whisperx_words_of_another_speaker_are_theirs_and_nobodys_are_named(talk):
    said = zip(["Well", "no", "Yes"], ["Tom", "Tom", "Ann"], strict=True)
    words = [{"word": w, "start": n, "end": n + 1, "speaker": s} for n, (w, s) in enumerate(said)]
    mixed = {"start": 0, "end": 3, "text": "Well no Yes", "speaker": "Tom", "words": words}
    talk.write("talk.json", json.dumps({"segments": [mixed, {"start": 5, "end": 6, "text": "Hm"}]}))
    assert talk.turns() == [("Ann", 2, 3, "Yes"), ("Tom", 0, 2, "Well no")]
    assert "turns that have no speaker" in talk.said


LINES = ["please call stella", "ask her to bring", "these things with her", "her from the store"]


@pytest.mark.parametrize("style", ["youtube", "roll-up", "highlighted", "growing"])
def test_words_that_cues_repeat_are_read_once(talk, style):
    cues = []
    for n, (above, line) in enumerate(zip([" ", *LINES], LINES, strict=False)):
        words = line.split()
        if style == "youtube":
            timed = f"<{clock(2 * n + 0.5)}><c> ".join(words)
            cues += [(1.99, f"{above}\n{timed}"), (0.01, f"{line}\n ")]
        elif style == "roll-up":
            cues += [(2, f"{above}\n{line}")]
        elif style == "highlighted":
            cues += [(0.3, line.replace(word, f"<u>{word}</u>")) for word in words]
        else:
            cues += [(0.3, " ".join(words[: k + 1])) for k in range(len(words))]
    ends = accumulate(length for length, _ in cues)
    turns = [(end - length, end, "", text) for end, (length, text) in zip(ends, cues, strict=True)]
    talk.write("talk.en.vtt", vtt("{text}", "", turns=turns))
    found = heard(talk)
    assert " ".join(word for *_, words in found for word in words) == " ".join(LINES)


def test_a_sentence_that_is_said_again_is_kept(talk):
    turns = [(2 * n, 2 * n + 2, "", "Say bath again") for n in range(4)]
    talk.write("talk.srt", srt("{text}", turns=turns))
    assert len(talk.list()) == 4


def test_remarks_at_the_start_of_cues_are_no_speakers(talk):
    talk.write("talk.srt", srt("(laughs) {text}").replace("(laughs) five", "[Music] five"))
    assert talk.speakers() == ["talk"]


@pytest.mark.parametrize(
    "row",
    [
        "[{who} Reed] 14:30:0{n}\n{text}\n",
        "{who} Reed (she/her)   0:0{n}\n{text}\n",
        "00:00:0{n} Speaker {i}\n{text}",
        "{who} Reed\n{text}\n",
        "**{who}:** {text}",
        "({who}) {text}",
        "{who}\t{text}",
        "0:0{n}\t{who}\t{text}",
        "[{A}] {who} von der Au: {text}",
    ],
)
@pytest.mark.parametrize("turns", [TURNS, TURNS[1:3]])
def test_several_speakers_without_times_are_refused_by_name(talk, row, turns):
    talk.write("talk.txt", lines(row, turns=turns))
    assert talk.list() == [] and "several speakers" in talk.said
    assert "Speaker 1" in talk.said or "Ann" in talk.said


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("talk.txt", lines("{a} {b} {who} {text}"), "no tabs"),
        ("talk.txt", lines("{a}\t{text}"), "has times"),
        ("talk.txt", lines("{who},{a},{b},{text} or, so").replace(" or, so", "", 4), "no header"),
        ("talk.txt", lines("{ams}0\t{bms}00\t{text}"), "neither seconds nor milliseconds"),
        ("talk.csv", lines("{who};00:00:0{n}:10;{text}", "Speaker;Start;Text"), "starts and ends"),
        ("talk.tsv", lines("{a}\t{b}\t{text}\t{text} or so"), "several columns"),
        ("talk.json", '{"text": "Hi.", "parts": [{"by": "Ann"}]}', "no list of turns"),
        ("talk.txt", lines("00:59:0{n}:10 - 00:59:0{n}:29\n{who}\n{text}\n"), "in frames"),
        ("talk.tsv", lines("{text}\t{who}\t{A}\t{B}"), "no header"),
        ("talk.tsv", lines("{i}\t{a}\t{b}\t{text}"), "starts and ends"),
        ("talk.tsv", lines("{a}\t{b}h\t{text}", "start\tend\ttext"), "'0.2' and '1.5h'"),
        ("talk.tsv", lines("{a}\t{b}\t{text}", "start\tend\ttext", turns=TURNS * 2), "go back"),
        ("talk.stm", lines("talk 1 {who} {a} {text}"), "on line 1"),
        ("talk.txt", lines("{who}"), "only names"),
        ("talk.txt", lines("{who}. {text}", names={"Tom": "Q", "Ann": "A"}), "(Q, A)"),
        ("talk.txt", lines('<u who="{who}">{text}</u>'), "several speakers"),
        ("talk.notes", "Please call Stella.", "cannot be read"),
    ],
    ids=range(17),
)
def test_what_is_not_understood_stops_the_recording(talk, name, text, cause):
    talk.write(name, text)
    assert talk.list() == [] and name in talk.said and cause in talk.said


def test_a_file_with_no_words_is_no_transcript(talk):
    talk.write("talk.f0", lines("{a}\t{b}"))
    talk.write("talk.wav.md5", "d41d8cd98f00b204e9800998ecf8427e  talk.wav\n")
    assert [clip.text for clip in talk.list()] == [None]


def test_one_rttm_may_have_the_turns_of_all_recordings(talk):
    talk.add("other.wav", talk.speech(1))
    talk.write("diarisation/all.rttm", NO_TEXT["two recordings.rttm"])
    names = ["other_SPEAKER_01", "other_SPEAKER_07", "talk_SPEAKER_00", "talk_SPEAKER_01"]
    assert talk.speakers() == names and not talk.said


def test_a_manifest_may_have_any_extension_and_its_texts_must_be_words(talk):
    rows = ["0\t1\thello", "1\t2\ttalk_words.txt", "2\t3\tTom: Hi. Ann: Hi. Tom: Yes? Ann: No."]
    manifest = talk.write("m.txt", "\ntalk.wav\t".join(["path\tstart\tend\ttext", *rows]))
    assert [clip.text for clip in talk.list(manifest)] == ["hello"]
    assert "name of a file" in talk.said and "several speakers (Tom, Ann)" in talk.said


def test_what_is_not_used_is_named(talk):
    talk.write(
        "talk.tsv", lines("{who}\t{a}\t{b}\t{text}\tloud", "speaker\tstart\tend\ttext\tmood")
    )
    talk.write("talk.info.json", '{"title": "A talk"}')
    talk.write("readme.txt", "Recorded in May.")
    assert heard(talk) == expected()
    assert all(name in talk.said for name in ("mood", "talk.info.json", "readme.txt"))


@pytest.mark.parametrize(
    ("audio", "text"),
    [
        ("{0}/wav/{1}.wav", "{0}/transcript/{1}.txt"),
        ("wav48/{0}/{1}.wav", "txt/{0}/{1}.txt"),
        ("wav48/{0}/{0}_{1}_mic1.wav", "txt/{0}/{0}_{1}.txt"),
    ],
)
def test_transcripts_in_a_tree_of_their_own(corpus, audio, text):
    items = [(who, item) for who in ("ann", "bob") for item in ("01", "02")]
    for item in items:
        corpus.add(audio.format(*item), corpus.speech(0.1))
        corpus.write(text.format(*item), " ".join(item))
    assert [clip.text for clip in corpus.list()] == list(map(" ".join, items))


def test_a_prompt_may_be_shared_but_one_speakers_text_is_not_anothers(corpus):
    for name in ("ann/01.wav", "ann/03.wav", "bob/01.wav", "bob/02.wav"):
        corpus.add(name, corpus.speech(0.1))
    corpus.write("prompts/01.txt", "hello")
    corpus.write("ann/02.txt", "bye")
    assert [clip.text for clip in corpus.list()] == ["hello", None, "hello"]
    assert "bob/02.wav: 02.txt may hold its text" in corpus.said


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Ann_01.txt", "hello"),
        ("text/ann-1 transcript.txt", "hello"),
        ("all.txt", '( ann_01 "Please call Stella now." )'),
        ("metadata.csv", "ann_01|Please call Stella now.|Ann"),
    ],
)
def test_a_recording_whose_text_lies_unused_is_not_transcribed(corpus, name, text):
    corpus.add("ann_01.wav")
    corpus.add("bob.wav")
    corpus.write(name, text)
    assert corpus.speakers() == ["bob"] and "may hold its text" in corpus.said


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("etc/txt.done.data", '( {} "Call 2 people." )'),
        ("metadata.csv", "{}|Call II people.|Call 2 people."),
        ("transcripts.txt", "{}\tCall 2 people."),
    ],
)
def test_the_lists_of_published_corpora_give_the_texts(corpus, name, line):
    for stem in "abc":
        corpus.add(f"wav/{stem}.wav", corpus.speech(0.1))
    corpus.write(name, "\n".join(map(line.format, "ab")))
    assert [clip.text for clip in corpus.list()] == ["Call 2 people."] * 2
    assert "c.wav: it has no line in" in corpus.said and "not used" not in corpus.said


def test_libritts_has_two_texts_and_the_spelt_out_one_is_used(talk):
    talk.write("talk.original.txt", "Dr. No")
    talk.write("talk.normalized.txt", "Doctor No")
    assert talk.list()[0].text == "Doctor No" and "talk.original.txt" in talk.said


@pytest.mark.parametrize(
    "text",
    [
        "Audio file\ntalk 2.wav\n\nTranscript\n00:00:00 Speaker 1\n{}\n00:00:01 Speaker 1\n{}",
        "Audio file \r\ntalk.m4a \r\n\r\nTranscript \r\n{}\r\n{}",
        "Audiodatei\ntalk.mp3\nTranskript\n00:00:02\n{}\n00:00:04\n{}",
        "Ann's talk\nTue, May 14, 2024 10:30AM\nSPEAKERS\nAnn\n\nAnn  00:03\n{}\n{}\n\n"
        "Transcribed by https://otter.ai",
        "Title: A talk.\nDate: 3 May\n\nAnn: {}\nAnn: {}\n[End of transcript]",
        "Second interview\n\nAnn: {}\nAnn: {}",
        "Audiodatei\ntalk.mp3\nTranskript\nSpeaker 1\n{}\n{}",
        "# A talk\n\n{}\n{}",
        "talk.mp3\n{}\nPage 1 of 2\n{}",
        "(Transcribed by a program. Pay to remove this message.)\n{} {}",
    ],
)
def test_an_exports_heading_is_named_and_is_not_speech(talk, text):
    talk.write("talk.txt", text.format("Please call Stella.", "Ask her."))
    assert split_words(talk.list()[0].text) == ("please", "call", "stella", "ask", "her")
    assert "taken for headings" in talk.said


@pytest.mark.parametrize(
    "text",
    [
        "bath\ntranscript\ntrap",
        "Transcript",
        "",
        "Please call Stella.\n[00:00:30] Ask her.\n[00:01:00] Bring these.",
        "The North Wind\n\nThe wind and the sun were disputing.",
    ],
)
def test_speech_at_the_top_is_no_heading(talk, text):
    talk.write("talk.txt", text)
    assert talk.list()[0].text.startswith(text.partition("\n")[0]) and not talk.said


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("talk.csv", '"Speaker Name","Start Time","End Time","Text"\n\n"{}","{}","{}","{}"'),
        ("talk.txt", "{1} - {2}\nSpeaker 1\n{3}\n"),
    ],
)
@pytest.mark.parametrize(
    ("start", "end", "span"),
    [
        ("00:00:00:05", "00:00:04:20", (0.2, 4.8)),
        ("00;10;00;15", "00;10;04;27", (600.5, 604.9)),
        ("00:00:01:25", "00:00:02:45", (1.5, 2.9)),
    ],
)
def test_times_in_frames(talk, name, form, start, end, span):
    talk.write(name, form.format("Speaker 1", start, end, "Please call Stella."))
    assert heard(talk) == [(*span, 0, ("please", "call", "stella"))]


def test_a_chunk_with_no_end_lasts_until_the_next_or_the_recordings_end(corpus):
    corpus.add("talk.wav", corpus.speech(6))
    spans = [[None, 1.0], [1.0, 0.0], [2.5, 3.0], [3.5, None]]
    chunks = [{"timestamp": span, "text": "good morning"} for span in spans]
    corpus.write("talk.json", json.dumps({"text": "", "chunks": chunks}))
    assert [turn[1:3] for turn in corpus.turns()] == [(0, 1), (1, 2.5), (2.5, 3), (3.5, 6)]


@pytest.mark.parametrize("untimed", [{}, {"start": float("nan"), "end": None}])
def test_whisperx_numerals_stay_with_their_sentence_and_its_audio(talk, untimed):
    said = [("In", 0, "Tom"), ("1984.",), ("20",), ("years", 4, "Ann"), ("or", 5, "Ann"), ("30",)]
    words = [
        {"word": word} | ({"start": at[0], "end": at[0] + 1, "speaker": at[1]} if at else untimed)
        for word, *at in said
    ]
    segment = {"start": 0, "end": 7, "text": "", "speaker": "Ann", "words": words}
    talk.write("talk.json", json.dumps({"segments": [segment], "word_segments": words}))
    assert talk.turns() == [("Ann", 2.5, 7, "20 years or 30"), ("Tom", 0, 2.5, "In 1984.")]


@pytest.mark.parametrize(("last", "end"), [(29.98, 6), (90, 90)])
def test_whispers_last_segment_may_run_past_the_recording(corpus, last, end):
    corpus.add("talk.wav", corpus.speech(6))
    segments = [{"start": a, "end": b, "text": "good day"} for a, b in [(-0.02, 2), (2, last)]]
    corpus.write("talk.json", json.dumps({"segments": segments}))
    assert [turn[1:3] for turn in corpus.turns()] == [(0, 2), (2, end)]


def test_json_with_no_times_is_a_plain_text(talk):
    talk.write("talk.json", '{"text": " Please call Stella.", "language": "en"}')
    assert talk.turns() == [("talk", 0, None, "Please call Stella.")]
