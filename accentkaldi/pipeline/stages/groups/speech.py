"""The grouped speakers' frames, labelled with the states of the common alignments."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import read_utterances
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.lang import STATES

BOUNDS = ["start", "second", "third", "end"]
MOST_TOKENS = 500_000  # about 12 hours; past that, every speaker gives an equal part


@dataclass(frozen=True)
class Speech:
    """Only the phones of known words: pauses, fillers and unknown words are cut out."""

    speakers: pd.Index
    phones: pd.Index
    tokens: pd.DataFrame  # rows of Aligned.tokens, in the order of the frames
    features: np.ndarray  # (frames, 39), after CMVN and with no other adaptation

    @classmethod
    def read(cls, out: Path, tokens: pd.DataFrame, speakers: pd.Index) -> Self:
        tokens = tokens[tokens["speaker"].isin(speakers)]
        if len(tokens) > MOST_TOKENS:
            tokens = tokens.groupby("speaker").head(MOST_TOKENS // len(speakers))
        shard = tokens["utterance"].map({u.id: u.shard for u in read_utterances(out)})
        ordered, parts = [], []
        for number, in_shard in tokens.groupby(shard):
            features = read_features(out, number, set(in_shard["utterance"]))
            for utterance, rows in in_shard.groupby("utterance"):
                spans = zip(rows["start"], rows["end"], strict=True)
                parts.append(np.concatenate([features[utterance][a:b] for a, b in spans]))
                ordered.append(rows)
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
    def token_counts(self) -> pd.DataFrame:
        """Speakers by phones."""
        return pd.crosstab(self.tokens["speaker"], self.tokens["phone"]).loc[self.speakers]

    @cached_property
    def equal_say(self) -> np.ndarray:
        """Weights that give all speakers the same number of frames: the median's."""
        frames = np.bincount(self.speaker)
        return np.median(frames) / frames
