"""Neural features against plain transformers in float32 through the whole model, on one core.

python benchmarks/neural.py [RECORDING ...]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
import torch
import transformers

from accentkaldi import demo
from accentkaldi.neural.checkpoint import find_checkpoint
from accentkaldi.neural.encoder import Encoder
from accentkaldi.pipeline.settings import Settings


def timed(work: Callable[..., Any], recordings: list[tuple[np.ndarray, int]]) -> tuple[float, list]:
    samples, rate = recordings[0]
    work(samples[:rate], rate)  # the first call also reads the weights from disk
    began = time.process_time()
    results = [work(*recording) for recording in recordings]
    return time.process_time() - began, results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "recordings", type=Path, nargs="*", default=sorted(demo.AUDIO.iterdir())[:2]
    )
    parser.add_argument("--model", default=Settings.neural_model)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    checkpoint = find_checkpoint(arguments.model)
    model = transformers.AutoModel.from_pretrained(checkpoint.folder, dtype=torch.float32)

    @torch.inference_mode()
    def plain(samples: np.ndarray, rate: int) -> Any:
        wide = soxr.resample(samples, rate, 16000)
        return model(torch.from_numpy((wide - wide.mean()) / wide.std())[None])

    read = (soundfile.read(path, dtype="float32", always_2d=True) for path in arguments.recordings)
    recordings = [(samples.mean(1), rate) for samples, rate in read]
    audio = sum(len(samples) / rate for samples, rate in recordings)
    baseline, _ = timed(plain, recordings)
    print(f"{audio:.0f} s of audio; plain transformers: {audio / baseline:.1f} times real time")
    frames = []
    for name, eight_bits in ("float32", False), ("8 bits", True):
        seconds, results = timed(Encoder(replace(checkpoint, eight_bits=eight_bits)), recordings)
        frames.append(np.concatenate([result.vectors for result in results], dtype=float))
        print(
            f"layer {checkpoint.layer}, {name}: {audio / seconds:.1f} times real time, "
            f"{baseline / seconds:.2f} times the baseline"
        )
    exact, quick = frames
    error = np.linalg.norm(quick - exact) / np.linalg.norm(exact - exact.mean(0))
    print(f"error of 8 bits: {error:.1%} of the frames' spread")


if __name__ == "__main__":
    main()
