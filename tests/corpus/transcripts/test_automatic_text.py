"""What is kept of a recogniser's words, and where long recordings are cut."""

import numpy as np
import pytest

from accentkaldi.corpus.audio import cutting
from accentkaldi.corpus.audio.decoding import open_audio
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.corpus.transcripts.automatic_text import (
    HeardPiece,
    agreed_passage,
    as_one_clip,
    as_text,
    is_reading_of,
    other_language,
    spoken,
)


def test_remarks_and_songs_are_not_speech():
    words = [(word, 0.9) for word in ["[Door", "slams]", "Well,", "(laughs)", "yes.", "♪", "la"]]
    assert as_text(spoken(words)) == "Well, yes."


@pytest.mark.parametrize(
    ("heard", "kept"),
    [
        ("Well (I think so", "Well [I] think so"),
        ("[Music Yes (laughs) it is", "[Music] Yes it is"),
        ("two * three is six", "two three is six"),
        ("Oh f*** that and sh*t too", "Oh [f] that and [sht] too"),
        ("Yes *door slams* it is", "Yes it is"),
    ],
)
def test_a_stray_sign_costs_one_word_at_most(heard, kept):
    assert as_text(spoken([(word, 0.9) for word in heard.split()])) == kept


def test_an_uncut_clip_has_a_mark_wherever_nothing_was_heard():
    whole = Clip(Source("a.wav"), "a", "ann", None, start=1, segment="a-1", key="a-1")
    heard = (1, 9, "Yes", 0.9), (9, 20, "hm", 0.1), (20, 30, "no", 0.9), (30, 35, "more", 0.9)
    pieces = [HeardPiece(0, start, end, [(word, p)], {}) for start, end, word, p in heard]
    [clip] = as_one_clip(whole, 40, pieces)
    assert clip.text == "Yes [unclear] no more [unclear]" and clip.overlaps == ((9, 20), (35, 40))
    assert (clip.segment, clip.start, clip.end) == ("a-1", 1, 40)
    assert as_one_clip(whole, 40, pieces[1:2]) == []


def test_unsure_words_are_bracketed():
    assert as_text([("Six", 0.9), ("spoons,", 0.3)]) == "Six [spoons]"
    assert as_text([("Thank", 0.4), ("you.", 0.3)]) == ""


def test_another_language_needs_more_evidence_than_an_accent_gives():
    def piece(seconds, english):
        return HeardPiece(0, 0, seconds, [], {"en": english, "de": 0.2, "nl": 0.8 - english})

    assert other_language([piece(10, 0.02)]) == "nl"
    assert other_language([piece(30, 0.1)]) is other_language([piece(3, 0.02)]) is None
    assert other_language([piece(1, 0.02)] * 10) == "nl"
    assert other_language([piece(10, 0.02), piece(10, 0.7)]) is None
    assert other_language([HeardPiece(0, 0, 10, [], {})]) is None


def test_readers_outvote_each_others_errors():
    passage = tuple(f"word{number}" for number in range(30))
    readings = [(*passage[:n], "misheard", *passage[n + 1 :]) for n in (3, 9, 20, 25)]
    assert agreed_passage(readings) == passage
    assert is_reading_of(passage, tuple(w if n % 2 else "?" for n, w in enumerate(passage)))


def test_people_who_talk_freely_have_no_passage():
    random = np.random.default_rng(0)
    texts = [tuple(map(str, random.zipf(1.3, 60))) for _ in range(8)]
    assert agreed_passage(texts) is None
    assert not is_reading_of(texts[0], texts[1])


def test_a_long_recording_is_cut_in_its_pauses(corpus):
    time = np.arange(95 * 8000) / 8000
    samples = np.random.default_rng(0).normal(size=len(time)) * np.where(time % 7 < 0.5, 1e-3, 0.1)
    clip = Clip(Source(str(corpus.add("long.wav", samples, 8000))), "long", "ann", None)
    with open_audio(clip.source, 100) as audio:
        starts, ends, parts = zip(*cutting.pieces(clip, audio), strict=True)
    assert [*starts, 95] == [0, *ends]
    assert all(start % 7 < 0.5 for start in starts)
    assert np.allclose([len(part) / cutting.RATE for part in parts], np.subtract(ends, starts))
    assert max(np.subtract(ends, starts)) <= 30
