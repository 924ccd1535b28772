"""The oracle baseline: the transcripts, as a perfect recogniser of phonemes would give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.metrics.gaussians import Statistics
from accentkaldi.metrics.phonemes import PHONEME_OF, phonemiser
from accentkaldi.metrics.structure import unit_distance
from accentkaldi.metrics.transcript_distance import Word, word_distances
from accentkaldi.pipeline.aligned import Aligned
from accentkaldi.pipeline.stages.structure import BACK_OFF, read_statistics
from accentkaldi.pipeline.stages.transcripts.reference import phones_of

NOT_ENGLISH = "The phonemic baselines are left out: they need a lexicon in CMUdict's phones."


@dataclass(frozen=True)
class Phonemes:
    """The run's phonemes, with the distances between their HMMs over all speakers."""

    distances: pd.DataFrame

    @classmethod
    def read(cls, out: Path, aligned: Aligned) -> Self | None:
        units = aligned.units.groupby("phone").indices
        if not set(units) <= set(PHONEME_OF.values()):
            return None
        everyone = read_statistics(out).pooled()
        pooled = [vars(everyone[own].pooled()).values() for own in units.values()]
        statistics = Statistics(*map(np.array, zip(*pooled, strict=True)))
        hmms = statistics.adapt(everyone.pooled((0, 1)).estimate(), BACK_OFF)
        return cls(pd.DataFrame(unit_distance(hmms[:, None], hmms[None]), list(units), list(units)))

    def transcripts(self, table: pd.DataFrame, speakers: Sequence[str]) -> list[list[Word]]:
        """These speakers' rows of data/ipa.csv, in phonemes."""
        convert = phonemiser(set(self.distances.index))
        rows = dict(zip(table["speaker"], phones_of(table), strict=True))
        return [[convert(word) for word in rows[speaker]] for speaker in speakers]

    def compare(self, transcripts: Sequence[Sequence[Word]]) -> np.ndarray:
        def costs(phonemes: Sequence[str]) -> np.ndarray:
            return self.distances.loc[phonemes, phonemes].to_numpy()

        return word_distances([""] * len(transcripts), transcripts, costs).mean()
