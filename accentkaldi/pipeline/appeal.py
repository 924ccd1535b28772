"""A second hearing for sentences that seem to be of another text.

A very strong accent can fit its own text no better than another. Whisper errs on other speech
than the aligner does, so a sentence is kept after all if Whisper writes down much the same.
"""

import logging
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.errors import UserError
from accentkaldi.kaldi.final_alignment import ANOTHER_TEXT, SENTENCE
from accentkaldi.neural.recogniser_files import find_recogniser
from accentkaldi.store.settings import Settings

log = logging.getLogger(__name__)

MOST_APPEALS = 1000  # each takes about a second
LONGEST = 30  # seconds, which is Whisper's window
LEAST_LIKENESS = 0.6  # in letters; under one in a hundred other sentences is so alike


def doubted(results: dict[Utterance, dict[str, Any]]) -> list[Utterance]:
    rejected = (u for u, result in results.items() if result.get("fault") == ANOTHER_TEXT)
    return [u for u in rejected if len(u.words) <= SENTENCE and u.duration <= LONGEST][
        :MOST_APPEALS
    ]


def find_judge(settings: Settings) -> tuple[str, str] | None:
    """The recogniser's folder and language. A run on MFCCs promises to download nothing."""
    if not settings.uses_model:
        return None
    try:
        folder, language = find_recogniser(str(settings.recogniser), settings.language)
    except UserError:
        log.warning("  %s cannot be had, so no doubted text is heard again.", settings.recogniser)
        return None
    return str(folder), language


def written_down(wav: Path, judge: tuple[str, str]) -> str:
    import soundfile  # most alignment jobs need none of these
    import soxr

    from accentkaldi.corpus.cutting import RATE
    from accentkaldi.pipeline.transcription import recogniser

    samples, rate = soundfile.read(wav, dtype="float32")
    return " ".join(word for word, _ in recogniser(*judge)(soxr.resample(samples, rate, RATE)))


def is_alike(heard: str, text: tuple[str, ...]) -> bool:
    letters = "".join(c for c in heard.casefold() if c.isalnum() or c in " '")
    return SequenceMatcher(None, letters, " ".join(text), autojunk=False).ratio() >= LEAST_LIKENESS
