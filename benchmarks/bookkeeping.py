"""The CPU time of the commands that need no Kaldi, on many utterances, without the speech model.

    python benchmarks/bookkeeping.py RECORDING UTTERANCES...

The RECORDING is a minute of English. The corpus is a Kaldi data directory of links to it,
each with ten segments of 4 s. In place of encoding and summarising an utterance, a stand-in gives
the real summary of some piece of that recording. All else is done as for a real corpus, in one job.
"""

import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
import soundfile
from measure import RATE, read

from accentkaldi import Identifier
from accentkaldi.accent_id import steps
from accentkaldi.cli.main import main
from accentkaldi.corpus.kaldi_data import write_map

SECONDS, SEGMENTS, ACCENTS = 4, 10, 3


class StandIn:
    def __init__(self, pieces: list[np.ndarray]) -> None:
        models = Identifier(threads=1, device="cpu").models
        sure = {"posteriors": np.ones(2)}  # so that no language is checked
        self.summaries = cycle([one | sure for one in steps.ACCENTS.compute(models, pieces) if one])
        self.seconds = 0.0

    def summarise(self, _: object, pieces: list[np.ndarray]) -> list[dict]:
        self.seconds += sum(map(len, pieces)) / RATE
        return [next(self.summaries) for _ in pieces]


def data_directory(folder: Path, files: list[Path], of_a_speaker: int, segments: int) -> Path:
    """Each speaker has so many of the files, and each file so many segments."""
    owners = [f"{n // of_a_speaker:05}" for n in range(len(files))]
    names = {f"{owner}-{n:07}": owner for n, owner in enumerate(owners)}
    cuts = {f"{name}-{n}": (name, n * SECONDS) for name in names for n in range(segments)}
    write_map(folder / "wav.scp", dict(zip(names, files, strict=True)))
    write_map(folder / "segments", {k: f"{n} {t} {t + SECONDS}" for k, (n, t) in cuts.items()})
    write_map(folder / "utt2spk", {key: names[name] for key, (name, _) in cuts.items()})
    write_map(folder / "spk2accent", {owner: f"town{int(owner) % ACCENTS}" for owner in owners})
    return folder


def links(samples: np.ndarray, original: Path, count: int) -> list[Path]:
    soundfile.write(original, samples, RATE)
    for file in (files := [original.with_stem(f"{original.stem}{n}") for n in range(count)]):
        file.symlink_to(original)
    return files


def commands(speech: np.ndarray, count: int, folder: Path) -> dict[str, tuple]:
    files = links(speech, folder / "long.wav", count // SEGMENTS)
    clips = links(speech[: SECONDS * RATE], folder / "clip.wav", count // 100)
    lost = [folder / f"lost{n}.wav" for n in range(count // 5)]
    pairs = np.random.default_rng(0).choice(clips, (count, 2))
    pd.DataFrame(pairs, columns=["a", "b"]).to_csv(folder / "pairs.csv", index=False)

    def on(name: str, recordings: list[Path], of_a_speaker: int, segments: int = SEGMENTS) -> tuple:
        data = data_directory(folder / name, recordings, of_a_speaker, segments)
        return data, "--out", folder / f"{name}-out", "--nj", 1

    identify = "identify", *on("all", files, 10)
    missing = "identify", *on("lost", [files[0], *lost], 100, 1)
    select = "select", folder / "all-out", "--hours", 5
    similarity = "similarity", folder / "pairs.csv", "--nj", 1
    enroll = "enroll", *on("labelled", files[: count // 500], 1), "--group-by", "accent"
    return {
        f"identify, {count} utterances": identify,
        "identify again": identify,
        f"identify, {len(lost)} missing files": missing,
        "select --balanced": (*select, "--balanced", "--rest", folder / "rest"),
        "select --like": (*select, "--like", "00000"),
        f"similarity, {count} pairs of {len(clips)} clips": similarity,
        f"enroll, {count // 500} speakers": enroll,
    }


def run(*arguments: object) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        assert main(list(map(str, arguments))) == 0


def report(name: str, function, *arguments: object) -> None:
    began, stand_in.seconds = process_time(), 0
    function(*arguments)
    spent, memory = process_time() - began, getrusage(RUSAGE_SELF).ru_maxrss / 2**20
    cost = f"{spent:.1f} CPU s, and {memory:.1f} GB so far"
    print(f"{name}: {cost}; {stand_in.seconds / 60:.0f} minutes to encode", flush=True)


if __name__ == "__main__":
    speech, size = read(sys.argv[1]), SECONDS * RATE
    clips = list(speech[: len(speech) // size * size].reshape(-1, size))
    stand_in = StandIn(clips)
    steps.ACCENTS = replace(steps.ACCENTS, compute=stand_in.summarise)
    for count in map(int, sys.argv[2:]):
        with TemporaryDirectory() as scratch:
            for name, command in commands(speech, count, Path(scratch)).items():
                report(name, run, *command)
        arrays, identifier = [clips[0]] * (count // 100), Identifier(threads=1, device="cpu")
        report(f"Identifier, {len(arrays)} arrays", identifier.identify, arrays, RATE)
