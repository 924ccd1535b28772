"""How many recordings `identify` takes for another language, by how much of each it is given.

    python benchmarks/language_check.py SECONDS RECORDING_OR_FOLDER...

A folder's recordings are put end to end, as one speaker's. Each line has the phone confidence, by
which clear speech is spared the check, and the answer.
"""

import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import soundfile

from accentkaldi import Identifier
from accentkaldi.accent_id.language import phone_confidence
from accentkaldi.accent_id.work import Work
from accentkaldi.corpus.audio.decoding import Audio, is_audio
from accentkaldi.corpus.listing import Clip, Source

identifier, paths, refused = Identifier(one_speaker=True), list(map(Path, sys.argv[2:])), 0
for path in paths:
    files = filter(is_audio, sorted(path.iterdir())) if path.is_dir() else [path]
    parts, rates = zip(*(soundfile.read(file, dtype="float32") for file in files), strict=True)
    audio = Audio.of(np.concatenate(parts)[: round(float(sys.argv[1]) * rates[0])], rates[0])
    work = Work(identifier.models, 30, lambda *_, audio=audio: nullcontext(audio))
    hearing = identifier.hear([Clip(Source(""), "", "", None)], work)
    refused += bool(hearing.skipped)
    confidence = phone_confidence(hearing.posteriors.values()) if hearing.posteriors else np.nan
    print(f"{path.stem}: {confidence:.2f}", *hearing.skipped.values())
print(f"{refused} of {len(paths)} got no accent.")
