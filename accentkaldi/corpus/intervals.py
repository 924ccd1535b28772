"""When each word of an utterance was spoken, according to someone else's aligner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SpokenWord:
    """Times are seconds from the start of the utterance."""

    word: str  # as in Utterance.words
    start: float
    end: float
    # (phone, start, end), without position or stress marks; empty if they are not known
    phones: tuple[tuple[str, float, float], ...] = ()
