"""Which speech is not English. The rule is that of a run, but little is listened to."""

from collections.abc import Iterable

import numpy as np

from accentkaldi.accent_id import steps
from accentkaldi.accent_id.excerpts import Speech, by_speaker, duration, excerpts, stretches
from accentkaldi.accent_id.work import Arrays, Work
from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.transcripts.automatic_text import (
    LANGUAGE_SECONDS,
    HeardPiece,
    other_language,
    seems_english,
)

FIRST_SECONDS, MOST_SECONDS = 4, 30  # more than the first is heard only where they leave a doubt
# By benchmarks/language_check.py, other languages have a phone confidence of 0.64 to 0.75, and
# strongly accented English has 0.79 to 0.95. Speech that has more than this is not checked. The
# limit is lower for a few seconds, to whose cost the check would add half.
CLEAR, BRIEF_CLEAR = 0.85, 0.8

Posteriors = dict[Clip, np.ndarray]  # as `steps.ACCENTS` gives them, summed over a clip's pieces


def phone_confidence(posteriors: Iterable[np.ndarray]) -> float:
    """The mean posterior of the likeliest phone. Another language lowers it."""
    total, frames = np.sum(list(posteriors), 0)
    return float(total / frames)


def other_languages(speech: Speech, posteriors: Posteriors, work: Work) -> dict[Clip, str]:
    """Whisper's code for each utterance that is surely not in English."""
    found: dict[Clip, str] = {}
    waiting = [part for theirs in by_speaker(speech) for part in _to_check(theirs, posteriors)]
    for is_first in (True, False):
        samples = [stretches(excerpts(part, _seconds(part, is_first))) for part in waiting]
        results, doubtful = work(steps.LANGUAGES, [c for sample in samples for c in sample]), []
        for part, sample in zip(waiting, samples, strict=True):
            heard = [_as_piece(piece) for clip in sample for piece in results.get(clip, ())]
            if seems_english(heard):
                continue
            if _seconds(part, is_first) < MOST_SECONDS:
                doubtful.append(part)
            elif code := other_language(heard):
                found |= dict.fromkeys(part, code)
        waiting = doubtful
    return found


def _seconds(speech: Speech, is_first: bool) -> float:
    """What is short is heard whole at once."""
    is_long = duration(stretches(speech)) > LANGUAGE_SECONDS
    return FIRST_SECONDS if is_first and is_long else MOST_SECONDS


def _to_check(speech: Speech, posteriors: Posteriors) -> list[Speech]:
    """A speaker's speech as a whole, and each utterance of it, where the phones are unclear."""

    def is_unclear(clips: list[Clip]) -> bool:
        confidence = phone_confidence(posteriors[clip] for clip in clips)
        return confidence < (BRIEF_CLEAR if duration(clips) < LANGUAGE_SECONDS else CLEAR)

    parts = [speech] if is_unclear(stretches(speech)) else []
    return parts + [
        {utterance: clips}
        for utterance, clips in speech.items()
        if len(speech) > 1 and duration(clips) >= steps.WORD_SECONDS and is_unclear(clips)
    ]


def _as_piece(found: Arrays) -> HeardPiece:
    languages = dict(zip(found["codes"].tolist(), found["chances"].tolist(), strict=True))
    return HeardPiece(0, 0, float(found["seconds"]), (), languages)
