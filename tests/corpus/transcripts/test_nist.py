"""NIST's formats, and the channels that a transcript states."""

import json

import numpy as np
import pytest

STM = "talk {} ann 0.1 1.9 good morning\ntalk {} tom 0.1 1.9 good night\n"
RTTM = "SPEAKER talk {} 0.1 1.8 <NA> <NA> ann <NA> <NA>\nSPEAKER talk {} 0.1 1.8 <NA> <NA> tom <NA>"
TABLE = "speaker,channel,start,end,text\nann,{},0.1,1.9,good morning\ntom,{},0.1,1.9,good night"


@pytest.fixture
def talk(corpus):
    corpus.add("talk.wav", corpus.speech(1))
    return corpus


@pytest.fixture
def call(corpus):
    corpus.add("talk.wav", np.stack([corpus.speech(), corpus.speech(seed=1)], 1))
    return corpus


def channels(corpus):
    return [clip.channel for clip in sorted(corpus.list(), key=lambda clip: clip.speaker)]


@pytest.mark.parametrize(("kind", "form"), [("stm", STM), ("rttm", RTTM), ("csv", TABLE)])
@pytest.mark.parametrize("labels", ["B A", "2 1", "1 0", "ch_1 ch_0", "right L"])
def test_each_is_on_the_stated_channel_though_they_talk_at_once(call, kind, form, labels):
    call.write(f"talk.{kind}", form.format(*labels.split()))
    assert channels(call) == [1, 0]


def test_one_side_of_a_call_may_be_transcribed(call):
    call.write("talk.stm", "talk B ann 0.1 1.9 good morning")
    assert channels(call) == [1] and "ann on 1; as is stated" in call.said


@pytest.mark.parametrize("label", "1A")
def test_one_channel_for_everyone_states_nothing(corpus, label):
    corpus.add("talk.wav", np.stack([corpus.speech()] * 2, 1))
    corpus.write("talk.stm", f"talk {label} ann 0 1 good day\ntalk {label} tom 1 2 good night")
    assert channels(corpus) == [None, None]


def test_channels_that_were_mixed_are_not_asked_for(talk):
    talk.write("talk.stm", "talk A ann 0 0.5 good day\ntalk B tom 0.5 1 good night")
    assert channels(talk) == [None, None]


def test_tiers_may_be_named_for_their_channels(call):
    call.add_grid("talk.TextGrid", ("right", (0, 2, "good day")), ("left", (0, 2, "good night")))
    assert {clip.text: clip.channel for clip in call.list()} == {"good day": 1, "good night": 0}


def test_voices_are_numbered_apart_on_each_channel(call):
    rows = [{"start": 0, "end": 2, "channel": n, "speaker": 0, "text": "oh hello"} for n in (0, 1)]
    call.write("talk.json", json.dumps(rows))
    assert channels(call) == [0, 1] and len(call.speakers()) == 2


def test_the_sides_of_a_ctm_are_speakers(call):
    words = ["B 0.1 0.3 good", "A 0.2 0.3 oh", "B 0.6 0.3 day 0.9", "A 0.7 0.3 hello"]
    call.write("talk.ctm", "".join(f"talk {word}\n" for word in words))
    assert {clip.text: clip.channel for clip in call.list()} == {"good day": 1, "oh hello": 0}
    assert len(call.speakers()) == 2


def test_only_speakers_rows_of_an_rttm_are_turns(talk):
    rows = [
        "SPKR-INFO talk 1 <NA> <NA> <NA> adult_male Tom <NA>",
        "NOSCORE talk 1 0 0.2 <NA> <NA> <NA> <NA>",
        "SPEAKER talk 1 0.2 1.0 <NA> <NA> Tom <NA> <NA>",
        "LEXEME talk 1 0.2 0.4 good lex Tom 0.5",
        "LEXEME talk 1 0.7 0.4 morning lex Tom <NA>",
        "NON-SPEECH talk 1 1.2 0.8 <NA> noise <NA> <NA>",
        "SPEAKER talk 1 2 3 <NA> <NA> Ann Lee <NA> <NA>",
        "LEXEME talk 1 2 0.4 and lex Ann Lee <NA>",
    ]
    talk.write("talk.rttm", "\n".join(rows))
    assert talk.turns() == [("Ann Lee", 2, 5, None), ("Tom", 0.2, 1.2, "good morning")]
    assert "LEXEME rows, NON-SPEECH rows, NOSCORE rows" in talk.said


def test_labels_and_directions_in_an_stm_are_not_speech(talk):
    rows = [
        ';; LABEL "O" "Overall" "All"',
        "talk 1 ann 0 1 <O,en,M,en-M>  GOOD DAY",
        "talk 1 ann 1 2 <O> IGNORE_TIME_SEGMENT_IN_SCORING",
        "talk 1 inter_segment_gap 2 3 <o,,unknown>",
        "talk 1 ann 3 4 <NA> the(2) <sil> end (talk-3.00-4.00-F0_M-S1)",
        "talk 1 ann 4 5 <unk> again",
        "talk 1 ann 5 6",
    ]
    talk.write("talk.stm", "\n".join(rows))
    assert [clip.text for clip in talk.list()] == ["GOOD DAY", "the end", "<unk> again"]
