"""`identify` against the encoder alone, in CPU time with one job.

    python benchmarks/identify.py FOLDER_OR_RECORDING...

The encoder alone starts Python, loads the model, and reads and encodes the same audio.
"""

import sys
from pathlib import Path

from measure import accentkaldi, measure

ENCODER_ALONE = """
import sys, soundfile, soxr
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, find_checkpoint
from accentkaldi.neural.encoder import Encoder

def read(file):
    samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(1), rate, 16000), 16000

encoder = Encoder(find_checkpoint(DEFAULT_MODELS["whisper"], None))
for first in range(1, len(sys.argv), 16):
    list(encoder.together(map(read, sys.argv[first : first + 16])))
"""

for path in map(Path, sys.argv[1:]):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    alone = measure(sys.executable, "-c", ENCODER_ALONE, *files)
    whole = accentkaldi("identify", path, "--layout", "{speaker}", "--nj", 1)
    print(f"{path}: the encoder takes {alone.cpu:.1f} CPU s, and identify {whole.cpu:.1f}")
    print(f"  identify needs {whole.gigabytes:.1f} GB")
