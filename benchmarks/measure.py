"""Time a command with all its child processes, and read the audio for one."""

import os
import subprocess
import sys
import time
from typing import Any, NamedTuple

import numpy as np
import soundfile
import soxr

RATE = 16000

# Users' Python keeps its bytecode, and compiling it anew would be a tenth of a short command.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Cost(NamedTuple):
    cpu: float  # seconds
    wall: float
    gigabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.cpu:.1f} CPU s, {self.wall:.1f} s on the clock, {self.gigabytes:.1f} GB"


def measure(*command: Any, **options: Any) -> Cost:
    began = time.monotonic()
    process = subprocess.Popen(list(map(str, command)), stdout=sys.stderr, **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss / 2**20)


def accentkaldi(*arguments: Any) -> Cost:
    return measure(sys.executable, "-m", "accentkaldi", *arguments)


def read(file: Any) -> np.ndarray:
    """Mono samples at RATE."""
    samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(1), rate, RATE)
