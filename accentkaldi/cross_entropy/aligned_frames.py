"""The grouped speakers' frames, labelled with the states of the common alignments."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.cross_entropy.group_models import FEWEST_FRAMES, TrainingFrames
from accentkaldi.errors import UserError, first_few
from accentkaldi.metrics.cross_entropy import Mixtures
from accentkaldi.metrics.reestimation import StateStatistics
from accentkaldi.model.tokens.states import STATES, Features
from accentkaldi.model.tokens.table import BOUNDS

MOST_FRAMES = 1500  # of one state in training: 75 for each of 20 components
MOST_TOKENS = 500_000  # about 12 hours; past that, every speaker gives an equal part


@dataclass(frozen=True)
class AlignedFrames:
    """Only the phones of known words: pauses, fillers and unknown words are cut out."""

    speakers: pd.Index
    phones: pd.Index
    tokens: pd.DataFrame  # rows of Tokens.table, in the order of the frames
    features: np.ndarray  # (frames, 39), after CMVN and with no other adaptation

    @classmethod
    def of(cls, tokens: pd.DataFrame, speakers: pd.Index, features: Features) -> Self:
        tokens = tokens[tokens["speaker"].isin(speakers)]
        if len(tokens) > MOST_TOKENS:
            tokens = tokens.groupby("speaker").head(MOST_TOKENS // len(speakers))
        rows_of, ordered, parts = tokens.groupby("utterance").indices, [], []
        for key, frames in features:
            if key in rows_of:
                ordered.append(rows := tokens.iloc[rows_of[key]])
                spans = zip(rows["start"], rows["end"], strict=True)
                parts.append(np.concatenate([frames[a:b] for a, b in spans]))
        phones = pd.Index(sorted(tokens["phone"].unique()))
        return cls(speakers, phones, pd.concat(ordered, ignore_index=True), np.concatenate(parts))

    @cached_property
    def durations(self) -> np.ndarray:
        """(tokens, STATES), in frames."""
        return np.diff(self.tokens[BOUNDS].to_numpy(), axis=1)

    @cached_property
    def speaker(self) -> np.ndarray:
        """Of each frame, as an index into `speakers`."""
        return self.speakers.get_indexer(self.tokens["speaker"]).repeat(self.durations.sum(1))

    @cached_property
    def entering(self) -> np.ndarray:
        """Whether each frame is the first of a visit to its state."""
        visit = np.arange(self.durations.size).repeat(self.durations.ravel())
        return np.diff(visit, prepend=-1) > 0

    @cached_property
    def frames_of(self) -> dict[str, list[np.ndarray]]:
        """The frames of each state of each phone."""
        phone = self.phones.get_indexer(self.tokens["phone"])
        state = (STATES * phone[:, None] + np.arange(STATES)).repeat(self.durations.ravel())
        ends = np.bincount(state, minlength=STATES * len(self.phones)).cumsum()
        frames = np.split(np.argsort(state, kind="stable"), ends[:-1])
        return {name: frames[STATES * i :][:STATES] for i, name in enumerate(self.phones)}

    @cached_property
    def equal_say(self) -> np.ndarray:
        """Weights that give all speakers the same number of frames: the median's."""
        frames = np.bincount(self.speaker)
        return np.median(frames) / frames

    def training_frames(self, weights: np.ndarray, set_size: int | None = None) -> TrainingFrames:
        """A sample of each state's frames to train on, in which speakers count by their weights.

        With `set_size`, the model has every phone, and mixtures that so many speakers can
        estimate. Otherwise it has the phones that these speakers say often enough.
        """
        weights = weights * self.equal_say
        phones, samples, support = [], [], []
        for phone, states in self.frames_of.items():
            states = [frames[weights[self.speaker[frames]] > 0] for frames in states]
            sizes = np.array([len(frames) for frames in states])
            if set_size or sizes.min() >= FEWEST_FRAMES:
                phones.append(phone)
                samples += [_sample(frames, weights[self.speaker[frames]]) for frames in states]
                support.append(sizes * set_size // np.count_nonzero(weights) if set_size else sizes)
        if not phones:
            raise UserError(
                f"{first_few(self.speakers[weights > 0])} say too little to train a model of their "
                "group. Add recordings, or empty their cells in the --group-by column."
            )
        chosen = np.concatenate(samples)
        state = np.arange(len(samples)).repeat([len(sample) for sample in samples])
        features, entering = self.features[chosen], self.entering[chosen]
        return TrainingFrames(np.array(phones), features, state, entering, np.array(support))

    def statistics(self, common_model: Mapping[str, Mixtures]) -> dict[str, list[StateStatistics]]:
        """Each speaker's share of each state of a model that was trained on them all."""
        return {
            phone: [
                StateStatistics.gather(
                    mixtures[state].trimmed(),
                    self.features[frames],
                    self.speaker[frames],
                    self.equal_say,
                )
                for state, frames in enumerate(self.frames_of[phone])
            ]
            for phone, mixtures in common_model.items()
        }


def _sample(frames: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Evenly spaced in cumulative weight."""
    size = min(len(frames), MOST_FRAMES)
    return frames[np.searchsorted(weights.cumsum(), (np.arange(size) + 0.5) * weights.sum() / size)]
