"""The files of `accentkaldi identify`. docs/kaldi-recipe.md gives their columns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi import __version__
from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.utterances import as_key
from accentkaldi.files import FORMAT, read_table, write_json, write_matrix, write_table
from accentkaldi.model.reference.sample import MOST_IN_A_SQUARE
from accentkaldi.store.embeddings import read_embeddings, write_embeddings
from accentkaldi.store.paths import IDENTIFIED

FILES = (
    IDENTIFIED, "skipped.csv", "speaker_distances.csv", "spk2accent", "utt2accent",
    *(f"{stem}.{kind}" for stem in ("speakers", "utterances") for kind in ("csv", "ark", "scp")),
)  # fmt: skip
NO_ACCENT = "unknown"  # Kaldi's maps have no empty value


@dataclass(frozen=True, repr=False)
class Identified:
    speakers: pd.DataFrame  # indexed by name
    utterances: pd.DataFrame  # indexed by key
    embeddings: pd.DataFrame  # an accent vector of length 1 for each speaker
    utterance_embeddings: pd.DataFrame
    skipped: pd.DataFrame

    @property
    def distances(self) -> pd.DataFrame:
        """Between the speakers' embeddings: 0 for the same direction, and 1.41 at right angles."""
        vectors = self.embeddings.astype(float)
        distances = np.sqrt((2 - 2 * vectors @ vectors.T).clip(lower=0))
        return distances.mask(np.eye(len(vectors), dtype=bool), 0)

    def write(self, out: Path) -> None:
        for kind, stem, table, vectors in (
            ("spk", "speakers", self.speakers, self.embeddings),
            ("utt", "utterances", self.utterances, self.utterance_embeddings),
        ):
            write_table(out / f"{stem}.csv", table.reset_index())
            write_embeddings(out / stem, vectors)
            accents = table["accent"].astype(object).fillna(NO_ACCENT).map(as_key)
            write_map(out / f"{kind}2accent", accents.rename(as_key).to_dict())
        if len(self.speakers) <= MOST_IN_A_SQUARE:
            write_matrix(out / "speaker_distances.csv", self.distances)
        write_table(out / "skipped.csv", self.skipped)
        write_json(out / IDENTIFIED, {"accentkaldi": __version__, "format": FORMAT})

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / IDENTIFIED).is_file()

    @classmethod
    def read(cls, out: Path) -> Self:
        def both(stem: str) -> tuple[pd.DataFrame, pd.DataFrame]:
            table = read_table(out / f"{stem}.csv", ("accent", "flags", "sex", "recording"))
            table, vectors = table.set_index(stem[:-1]), read_embeddings(out / stem)
            table = table[table.index.map(as_key).isin(vectors.index)]  # the user may add rows
            return table, vectors.loc[table.index.map(as_key)].set_axis(table.index)

        (speakers, vectors), (utterances, of_utterances) = map(both, ("speakers", "utterances"))
        return cls(speakers, utterances, vectors, of_utterances, read_table(out / "skipped.csv"))

    def __repr__(self) -> str:
        return f"<accentkaldi accents of {len(self.speakers)} speakers>"
