"""Bandwidth is judged by recording set-up."""

import shutil

import pytest

from accentkaldi.corpus.audio.bandwidth import choose_band
from accentkaldi.corpus.audio.convert import NARROW, WIDE, Converted
from accentkaldi.corpus.listing import Clip, Findings, Source


def judge(*rows):
    """Rows are a speaker, a file, seconds and a cliff. Returns the rate, and the rows left out."""
    clips = {str(n): Clip(Source(row[1]), row[1], row[0], "") for n, row in enumerate(rows)}
    audio = {str(n): Converted("", WIDE, WIDE, row[2], "", row[3]) for n, row in enumerate(rows)}
    rate, kept = choose_band(clips, audio, None, Findings())
    return rate, sorted(int(key) for key in clips.keys() - set(kept))


OTHERS = [(f"other{n}", f"other{n}.wav", 60, 10) for n in range(5)]


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [
        ([("ann", "heed.wav", 0.5, 37)], []),
        ([("ann", "heed.wav", 0.5, 55), ("ann", "hid.wav", 0.6, 12)], [0]),
        ([("ann", "a.wav", 4, 35), ("ann", "b.wav", 4, 36), ("ann", "c.wav", 4, 25)], [0, 1, 2]),
        ([("ann", "phone.wav", 20, 35), ("ann", "studio.wav", 40, 10)], [0]),
    ],
    ids=["one steep vowel", "one narrow word", "a narrow word list", "two set-ups"],
)
def test_what_is_narrowband(rows, left_out):
    assert judge(*rows, *OTHERS) == (WIDE, left_out)


def test_short_turns_do_not_decide_the_band():
    talk = [("ann", "talk.wav", 30, 10)] * 3
    assert judge(*[("ann", "talk.wav", 0.4, 35)] * 2, *talk) == (WIDE, [])
    assert judge(*[("caller", "talk.wav", 0.4, 60)] * 2, *talk) == (WIDE, [0, 1])
    assert judge(*[("caller", "talk.wav", 20, 60)] * 2, *talk) == (NARROW, [])


def test_the_narrow_band_on_request(corpus):
    for number in range(12):
        corpus.add(f"wide{number}.wav")
    corpus.add("phone.wav", rate=8000)
    assert "phone" not in corpus.prepare()
    assert len(corpus.prepare(band="narrow")) == 13
    assert corpus.audio["sample_rate"] == 8000


def test_no_hillenbrand_word_is_narrowband(shared, corpus):
    for name in ("b15", "g09", "g17"):
        shutil.copytree(shared / "data/hillenbrand/audio" / name, corpus.folder / name)
    assert len(corpus.prepare(text=None)) == 36
    assert corpus.audio["sample_rate"] == 16000
