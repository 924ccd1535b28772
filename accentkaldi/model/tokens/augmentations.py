"""Degraded copies of some of the recordings. They show what changes when the accent does not."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import soundfile

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, by_speaker, wav_file
from accentkaldi.files import atomic
from accentkaldi.model.tokens.degradation import Degradation
from accentkaldi.model.tokens.table import BOUNDS

if TYPE_CHECKING:
    from accentkaldi.kaldi.final_alignment import FinalAligner

SHARE = 0.18  # of a large corpus is copied
FEWEST_SECONDS, MOST_SECONDS = 700, 2400  # of all the copies together
MOST_ROUNDS = 3  # of copying every speaker of a small corpus
EXCERPT_SECONDS = 35  # of one speaker under one degradation
SHARD_SIZE = 8


@dataclass(frozen=True)
class Augmentation:
    """Some of one speaker's utterances, of which the last may be cut short."""

    name: str
    degradation: Degradation
    originals: tuple[Utterance, ...]
    shard: int

    def key(self, original: Utterance) -> str:
        return f"{self.name}-{original.id}"

    def write(self, source: Path, target: Path) -> None:
        """From one folder of prepared audio to another."""
        for original in self.originals:
            samples, rate = soundfile.read(wav_file(source, original.id), dtype="float32")
            degraded = self.degradation(samples[: round(original.duration * rate)], rate)
            with atomic(wav_file(target, self.key(original))) as partial:
                soundfile.write(partial, degraded, rate)

    def utterances(self, folder: Path) -> list[Utterance]:
        """Those that were written to the folder, as the utterances of a speaker of their own."""
        return [
            replace(
                original,
                id=self.key(original),
                speaker_id=self.name,
                speaker=self.name,
                digest=hashlib.sha1(wav_file(folder, self.key(original)).read_bytes()).hexdigest(),
                shard=self.shard,
            )
            for original in self.originals
        ]


def plan_augmentations(utterances: Sequence[Utterance], seed: int) -> list[Augmentation]:
    """A speaker's turn and degradation follow from their name, so a new speaker changes few."""
    speakers = by_speaker(utterances)
    left = np.clip(SHARE * sum(u.duration for u in utterances), FEWEST_SECONDS, MOST_SECONDS)
    plan: list[Augmentation] = []
    for turn in range(MOST_ROUNDS):
        draws = sorted((_draw(f"{seed} {turn} {name}"), name) for name in speakers)
        for draw, name in draws:
            if left <= 0:
                return plan
            originals, number = _excerpt(speakers[name], draw), len(plan)
            shard = 1 + number // SHARD_SIZE
            plan.append(Augmentation(f"copy{number:04}", Degradation.draw(draw), originals, shard))
            left -= sum(u.duration for u in originals)
    return plan


def augmented_tokens(table: pd.DataFrame, plan: Sequence[Augmentation]) -> pd.DataFrame:
    """Rows like those of `table`, each with the number of its `original` there."""
    pieces = pd.DataFrame(
        [
            (u.id, one.key(u), one.name, one.degradation.speed, u.duration / FRAME_SECONDS)
            for one in plan
            for u in one.originals
        ],
        columns=["utterance", "key", "copy", "speed", "frames"],
    )
    rows = pieces.merge(table.reset_index(names="original"), on="utterance")
    rows = rows[rows["end"] <= rows["frames"]].reset_index(drop=True)
    bounds = (rows[BOUNDS].div(rows["speed"], axis=0) // 1).astype(int)
    rows = rows.assign(utterance=rows["key"], speaker=rows["copy"], **bounds)
    return rows[[*table.columns, "original"]]


def realigned(
    table: pd.DataFrame,
    plan: Sequence[Augmentation],
    aligner: "FinalAligner",
    features: Iterable[tuple[str, np.ndarray]],
) -> pd.DataFrame:
    """Copied tokens where the aligner finds them, since a poor recording moves boundaries too.

    Their `duration` is in frames of the original's speed.
    """
    rows, bounds = table.groupby("utterance").indices, table[BOUNDS].to_numpy(copy=True)
    for key, frames in ((key, frames) for key, frames in features if key in rows):
        words = table.iloc[rows[key]].groupby("position", sort=False)["phone"].agg(tuple)
        if (found := aligner.bounds(list(words), frames)) is not None:
            bounds[rows[key]] = found
    speed = table["speaker"].map({one.name: one.degradation.speed for one in plan})
    duration = (bounds[:, -1] - bounds[:, 0]) * speed
    return table.assign(**dict(zip(BOUNDS, bounds.T, strict=True)), duration=duration)


def _draw(text: str) -> int:
    return int.from_bytes(hashlib.sha1(text.encode()).digest()[:4])


def _excerpt(utterances: list[Utterance], draw: int) -> tuple[Utterance, ...]:
    """EXCERPT_SECONDS at most, from a random utterance on."""
    first, left, excerpt = draw % len(utterances), float(EXCERPT_SECONDS), []
    for utterance in utterances[first:] + utterances[:first]:
        if left >= 1:
            excerpt.append(replace(utterance, duration=min(utterance.duration, left)))
            left -= utterance.duration
    return tuple(excerpt)
