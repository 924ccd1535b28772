"""The files of `accentkaldi identify`. docs/kaldi-recipe.md gives their columns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi import __version__
from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.utterances import as_key, as_keys
from accentkaldi.files import FORMAT, read_table, write_json, write_matrix, write_table
from accentkaldi.model.reference.sample import MOST_IN_A_SQUARE
from accentkaldi.store.embeddings import read_embeddings, write_embeddings, write_online_ivectors
from accentkaldi.store.paths import IDENTIFIED

PROBABILITIES, ERRORS = "accent_probabilities.csv", "errors"
FILES = (
    IDENTIFIED, "skipped.csv", "speaker_distances.csv", "accents.csv", PROBABILITIES, ERRORS,
    "spk2accent", "utt2accent", "utt2spk",
    "ivector_online.ark", "ivector_online.scp", "ivector_period",
    *(f"{stem}.{kind}" for stem in ("speakers", "utterances") for kind in ("csv", "ark", "scp")),
)  # fmt: skip
NO_ACCENT = "unknown"  # Kaldi's maps have no empty value


@dataclass(frozen=True, repr=False)
class Identified:
    speakers: pd.DataFrame  # indexed by name
    utterances: pd.DataFrame  # indexed by key
    embeddings: pd.DataFrame  # an accent vector of length 1 for each speaker
    utterance_embeddings: pd.DataFrame
    probabilities: pd.DataFrame  # speakers by accents
    skipped: pd.DataFrame

    @property
    def distances(self) -> pd.DataFrame:
        """Between the speakers' embeddings: 0 for the same direction, and 1.41 at right angles."""
        vectors = self.embeddings.astype(float)
        distances = np.sqrt((2 - 2 * vectors @ vectors.T).clip(lower=0))
        return distances.mask(np.eye(len(vectors), dtype=bool), 0)

    @property
    def accents(self) -> pd.DataFrame:
        """The speakers of each accent, and their utterances and hours of audio. Most come first."""
        accent = self.utterances["speaker"].map(self.speakers["accent"]).astype(object)
        table = self.utterances.groupby(accent.fillna(NO_ACCENT).rename("accent")).agg(
            speakers=("speaker", "nunique"),
            utterances=("speaker", "size"),
            hours=("duration", "sum"),
        )
        return table.assign(hours=table["hours"] / 3600).sort_values("hours", ascending=False)

    def write(self, out: Path, listed: pd.DataFrame) -> None:
        """`listed` has the `speaker` and any `duration` of each id that Kaldi's files must hold."""
        for stem, table, vectors in (
            ("speakers", self.speakers, self.embeddings),
            ("utterances", self.utterances, self.utterance_embeddings),
        ):
            write_table(out / f"{stem}.csv", table.reset_index(), "%.7g")
            write_embeddings(out / stem, vectors)
        if len(self.speakers) <= MOST_IN_A_SQUARE:
            write_matrix(out / "speaker_distances.csv", self.distances)
        write_table(out / "accents.csv", self.accents.reset_index())
        chances = self.probabilities.reset_index(names="speaker", allow_duplicates=True)
        write_table(out / PROBABILITIES, chances)
        write_table(out / "skipped.csv", self.skipped)
        self._write_for_kaldi(out, listed)
        write_json(out / IDENTIFIED, {"accentkaldi": __version__, "format": FORMAT})

    def _write_for_kaldi(self, out: Path, listed: pd.DataFrame) -> None:
        """Kaldi's scripts fail on an id that a map lacks, and nnet3 drops one with no ivector."""
        speaker = listed["speaker"]
        keys = as_keys([*speaker, *self.speakers.index])
        write_map(out / "utt2spk", speaker.map(keys).to_dict())
        for name, accents in (
            ("spk2accent", self.speakers["accent"].reindex(speaker.unique()).rename(keys)),
            ("utt2accent", self.utterances["accent"].reindex(listed.index)),
        ):
            write_map(out / name, accents.astype(object).fillna(NO_ACCENT).map(as_key).to_dict())
        theirs = self.embeddings.reindex(speaker).set_axis(listed.index)
        vectors = self.utterance_embeddings.reindex(listed.index).fillna(theirs).fillna(0)
        write_online_ivectors(out, vectors[listed["duration"].notna()], listed["duration"])

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / IDENTIFIED).is_file()

    @classmethod
    def read(cls, out: Path) -> Self:
        def both(stem: str) -> tuple[pd.DataFrame, pd.DataFrame]:
            table = read_table(out / f"{stem}.csv", ("accent", "flags", "sex", "recording"))
            table, vectors = table.set_index(stem[:-1]), read_embeddings(out / stem)
            keys = as_keys(table.index)
            table = table[table.index.map(keys).isin(vectors.index)]  # the user may add rows
            return table, vectors.loc[table.index.map(keys)].set_axis(table.index)

        (speakers, vectors), (utterances, of_utterances) = map(both, ("speakers", "utterances"))
        probabilities = pd.DataFrame(index=speakers.index)
        if (out / PROBABILITIES).exists():  # 0.3.0 wrote none
            probabilities = read_table(out / PROBABILITIES).set_index("speaker")
        skipped = read_table(out / "skipped.csv")
        return cls(speakers, utterances, vectors, of_utterances, probabilities, skipped)

    def __repr__(self) -> str:
        return f"<accentkaldi accents of {len(self.speakers)} speakers>"


def read_utt2spk(out: Path, found: Identified) -> pd.Series:
    """The speaker of every id of the corpus, skipped or not."""
    if not (out / "utt2spk").exists():  # 0.3.0 wrote none
        return found.utterances["speaker"]
    return pd.Series(dict(map(str.split, (out / "utt2spk").read_text("utf-8").splitlines())))
