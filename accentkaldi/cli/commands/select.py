"""`accentkaldi select`: the ids of some utterances, balanced or near to one accent."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.asr.subsets import balanced_order, nearest_order
from accentkaldi.errors import UserError, first_few
from accentkaldi.store.identified import Identified
from accentkaldi.store.results import Results

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidates:
    utterances: pd.DataFrame  # by id: speaker, duration, and the speaker's accent and sex
    speaker_vectors: pd.DataFrame
    utterance_vectors: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> Self:
        found: Identified | Results
        if Identified.is_in(folder):
            found = Identified.read(folder)
            speakers, utterances = found.speakers, found.utterances
        else:
            found = Results.of(folder)
            speakers = found.speaker_table.assign(accent=_accents(found))
            utterances = found.utterances.set_index("utterance").eval("duration = end - start")
        table = utterances[["speaker", "duration"]].join(
            speakers.reindex(columns=["accent", "sex"]), on="speaker"
        )
        vectors = found.utterance_embeddings
        return cls(table.loc[vectors.index], found.embeddings, vectors)

    def like(self, name: str) -> pd.Index:
        """The utterances, from the nearest to an accent or a speaker."""
        vectors = self.speaker_vectors, self.utterance_vectors
        return nearest_order(self._target(name), *vectors, self.utterances["speaker"])

    def _target(self, name: str) -> np.ndarray:
        """The mean vector of an accent's speakers, or one speaker's."""
        accents = self.utterances.groupby("speaker")["accent"].first().dropna()
        for members in (
            accents.index[accents.astype(str).str.lower() == name.lower()],
            self.speaker_vectors.index.intersection([name]),
        ):
            if len(members):
                return self.speaker_vectors.loc[members].mean().to_numpy()
        raise UserError(
            f"--like {name}: no speaker here has that name or was given that accent. Theirs are "
            f"{first_few(sorted(set(accents))) or 'unknown'}, and the speakers are "
            f"{first_few(self.speaker_vectors.index)}."
        )


def main(folder: Path, hours: float, like: str | None, balanced: bool, seed: int = 0) -> None:
    if not hours > 0:
        raise UserError("--hours must be more than 0.")
    found = Candidates.read(folder)
    table = found.utterances
    if balanced:
        known = table.dropna(subset="accent")
        order = balanced_order(known, ["accent", "sex", "speaker"], seed)
    else:
        order = found.like(like or "")
    if order.empty:
        raise UserError(f"Nobody in {folder} says enough to have an accent.")
    seconds = table["duration"][order]
    chosen = table.loc[order[seconds.cumsum() - seconds < 3600 * hours]]
    print("\n".join(sorted(chosen.index)))
    for accent, rows in chosen.groupby(chosen["accent"].fillna("no accent")):
        amount, speakers = rows["duration"].sum() / 60, rows["speaker"].nunique()
        left = "" if len(rows) < (table["accent"] == accent).sum() else ", which is all there is"
        log.info("%s: %.1f minutes%s. Speakers: %d.", accent, amount, left, speakers)
    if seconds.sum() < 3600 * hours:
        log.warning("There are only %.3g hours to choose from.", seconds.sum() / 3600)


def _accents(results: Results) -> pd.Series:
    """The user's group, or else the predicted one. With no groups, clusters stand in."""
    speakers, column = results.speakers, results.settings.group_column
    if not column:
        return "cluster" + speakers["cluster"].astype(str)
    given = results.speaker_table.reindex(columns=[column])[column].astype(object)
    return given.fillna(speakers.get("predicted_group", given)).fillna("other")
