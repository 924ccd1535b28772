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
from accentkaldi.neural.frames import Frames
from accentkaldi.store.settings import Settings


def timed(work: Callable[..., Any], recordings: list[tuple[np.ndarray, int]]) -> tuple[float, list]:
    samples, rate = recordings[0]
    work(samples[:rate], rate)  # the first call also reads the weights from disk
    began = time.process_time()
    results = [work(*recording) for recording in recordings]
    return time.process_time() - began, results


def change(changed: list[Frames], exact: list[Frames]) -> float:
    """Relative to the spread of the exact means."""
    starts = [own.times[:-4:4] - 0.01 for own in exact]
    a, b = (
        np.concatenate([own.pool(t, t + 0.08) for own, t in zip(frames, starts, strict=True)])
        for frames in (changed, exact)
    )
    return float(np.linalg.norm(a - b) / np.linalg.norm(b - b.mean(0)))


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
    encoders = {
        name: Encoder(replace(checkpoint, eight_bits=eight_bits))
        for name, eight_bits in (("float32", False), ("8 bits", True))
    }
    frames = {}
    for name, encoder in encoders.items():
        seconds, frames[name] = timed(encoder, recordings)
        print(
            f"layer {checkpoint.layer}, {name}: {audio / seconds:.1f} times real time, "
            f"{baseline / seconds:.2f} times the baseline"
        )

    exact = frames["float32"]
    late = [encoders["float32"](samples[rate // 200 :], rate) for samples, rate in recordings]
    late = [replace(own, times=own.times + 1 / 200) for own in late]
    print(f"change in phone-length means from 8 bits: {change(frames['8 bits'], exact):.1%}")
    print(f"and from starting the recording 5 ms later: {change(late, exact):.1%}")


if __name__ == "__main__":
    main()
