"""How many single speakers are split into voices, and how many are taken for another language.

    python recipes/voices/speakers.py voices|language RECORDING_OR_FOLDER...

Each argument is one person. The recordings in a folder are joined into one.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
import soxr

from accentkaldi.corpus import signal
from accentkaldi.corpus.automatic_text import Piece, other_language
from accentkaldi.corpus.cutting import LONGEST, RATE
from accentkaldi.corpus.listing import AUDIO_SUFFIXES
from accentkaldi.neural.recogniser import Recogniser
from accentkaldi.neural.recogniser_files import DEFAULT_RECOGNISER, find_recogniser
from accentkaldi.neural.voice_files import find_voice_models
from accentkaldi.neural.voices import Diariser


def joined(path: Path) -> np.ndarray:
    files = [f for f in sorted(path.glob("*")) if f.suffix.lower() in AUDIO_SUFFIXES] or [path]
    sounds = (soundfile.read(file, dtype="float32", always_2d=True) for file in files)
    samples = np.concatenate([soxr.resample(signal.to_mono(x), rate, RATE) for x, rate in sounds])
    return samples * (signal.SPEECH_LEVEL / signal.speech_level(samples, RATE))


def voices(people: list[Path]) -> None:
    diariser = Diariser(*find_voice_models())
    found = [diariser(joined(path)) for path in people]
    kept = sum(end - start for own, _ in found for turns in own for start, end in turns)
    print("Speakers by their number of voices:", dict(Counter(len(own) for own, _ in found)))
    print(f"Seconds in turns: {kept:.0f}. Left out: {sum(lost for _, lost in found):.0f}.")


def language(people: list[Path]) -> None:
    """From the first half minute."""
    recogniser, found = Recogniser(*find_recogniser(DEFAULT_RECOGNISER, "en")), Counter()
    for path in people:
        samples = joined(path)[: LONGEST * RATE]
        [heard] = recogniser([samples])
        found[other_language([Piece(0, 0, len(samples) / RATE, [], heard.languages)]) or "en"] += 1
    print("Speakers by their language:", dict(found.most_common()))


if __name__ == "__main__":
    {"voices": voices, "language": language}[sys.argv[1]](list(map(Path, sys.argv[2:])))
