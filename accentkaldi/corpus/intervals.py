"""When each word of an utterance was spoken."""

from dataclasses import dataclass

FRAME_SECONDS = 0.01  # the step of features and alignments


@dataclass(frozen=True)
class SpokenWord:
    """Times are seconds from the start of the utterance."""

    word: str  # as in Utterance.words
    start: float
    end: float
    # (phone, start, end), without position or stress marks; empty if they are not known
    phones: tuple[tuple[str, float, float], ...] = ()
