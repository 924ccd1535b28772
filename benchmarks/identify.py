"""Identification against the encoder alone, in CPU time with one thread.

    python benchmarks/identify.py FOLDER_OR_RECORDING...

First a loaded `Identifier` is timed on 4 s of each recording. Then the command is timed from the
start of Python, against a program that only loads the model, and reads and encodes the same audio.
"""

import sys
from pathlib import Path
from statistics import median
from time import process_time

import soundfile
from measure import accentkaldi, measure

from accentkaldi import Identifier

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
SECONDS, MOST_CLIPS = 4, 20


def cpu_seconds(function, clip):
    began = process_time()
    function(*clip)
    return process_time() - began


def time_loaded(files):
    identifier, clips = Identifier(threads=1, device="cpu"), []
    for file in files[:MOST_CLIPS]:
        samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
        clips.append((samples[: SECONDS * rate].mean(1), rate))
    identifier.identify(*clips[0])  # loads the models
    both = identifier.models.encoder, identifier.identify
    ratios = [cpu_seconds(both[1], clip) / cpu_seconds(both[0], clip) for clip in clips]
    print(f"  loaded, on {len(clips)} clips of {SECONDS} s: {median(ratios):.2f} times the encoder")
    print(f"  (the median; from {min(ratios):.2f} to {max(ratios):.2f})")


for path in map(Path, sys.argv[1:]):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    print(path)
    time_loaded(files)
    alone = measure(sys.executable, "-c", ENCODER_ALONE, *files)
    whole = accentkaldi("identify", path, "--layout", "{speaker}", "--nj", 1)
    print(f"  the encoder takes {alone.cpu:.1f} CPU s, and identify {whole.cpu:.1f}")
    print(f"  identify needs {whole.gigabytes:.1f} GB")
