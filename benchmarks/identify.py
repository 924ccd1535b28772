"""`identify` beside the architectures of other accent classifiers, in CPU time on one core.

    pip install speechbrain torch transformers    # in an environment of its own
    python benchmarks/identify.py FOLDER_OF_SHORT_CLIPS LONG_RECORDING

A loaded `Identifier` and the loaded models of peers.py take turns on the same arrays. Then the
command is timed from the start of Python, beside a program that runs ECAPA-TDNN on the same files.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
import peers
from measure import RATE, accentkaldi, measure, read

from accentkaldi import Identifier

OURS = "Identifier"
XLSR_CLIPS = 3


def cpu_seconds(function: Callable, samples: np.ndarray) -> float:
    began = process_time()
    function(samples)
    return process_time() - began


def in_turn(rivals: dict[str, Callable], recordings: list[np.ndarray]) -> dict[str, float]:
    """CPU seconds for a second of audio."""
    rows = [{name: cpu_seconds(f, samples) for name, f in rivals.items()} for samples in recordings]
    return dict(pd.DataFrame(rows).sum() / (sum(map(len, recordings)) / RATE))


def loaded(clips: list[np.ndarray], long: np.ndarray) -> pd.DataFrame:
    identifier = Identifier(threads=1, device="cpu")
    unchecked = Identifier(threads=1, device="cpu", one_speaker=True, all_english=True)
    rivals = {
        OURS: lambda samples: identifier.identify(samples, RATE),
        "Identifier, with no checks": lambda samples: unchecked.identify(samples, RATE),
        "ECAPA-TDNN": peers.ecapa(),
    }
    # A first call loads the models. Speech that is played backwards has its language checked.
    in_turn(rivals, [long[10 * RATE :: -1].copy()])
    table = pd.DataFrame({"clips": in_turn(rivals, clips), "long": in_turn(rivals, [long])})

    # The large ones are too slow for all of the audio, and one window costs as much as the next.
    windows, xlsr = peers.windows(long), {"wav2vec2 XLSR large": peers.xlsr()}
    in_turn(xlsr, [long[:RATE]])
    some = {"clips": in_turn(xlsr, clips[:XLSR_CLIPS]), "long": in_turn(xlsr, windows[:1])}
    window = cpu_seconds(peers.whisper_large(), windows[0]) * RATE  # a clip is padded to a window
    table.loc["Whisper large"] = window / np.mean([*map(len, clips)]), window / len(windows[0])
    return pd.concat([table, pd.DataFrame(some)])


def programs(corpus: Path, files: list[Path]) -> None:
    ours = accentkaldi("identify", corpus, "--layout", "{speaker}", "--nj", 1, "--device", "cpu")
    theirs = measure(sys.executable, peers.__file__, *files)
    print(f"{corpus}: identify takes {ours.cpu:.1f} CPU s, and ECAPA-TDNN {theirs.cpu:.1f}")
    print(f"  identify is {theirs.cpu / ours.cpu:.2f} times as fast")


def main(folder: Path, recording: Path) -> None:
    files = sorted(folder.iterdir())
    seconds = loaded(list(map(read, files)), read(recording))
    print("Loaded, in times real time:", (1 / seconds).round(2), sep="\n")
    print(f"{OURS} is so many times as fast:", (seconds / seconds.loc[OURS]).round(2), sep="\n")
    programs(folder, files)
    programs(recording, [recording])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
