"""`accentkaldi select`: the ids of some utterances, balanced or near to one accent."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.asr import subsets
from accentkaldi.corpus.layouts.copies import NOISE, SPEED
from accentkaldi.corpus.utterances import Utterance, as_keys, utterance_keys
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import write_text
from accentkaldi.grouping import grouped
from accentkaldi.store.identified import Identified, read_utt2spk
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.results import Results
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidates:
    utterances: pd.DataFrame  # by id: speaker, duration, and the speaker's accent and sex
    speaker_vectors: pd.DataFrame
    utterance_vectors: pd.DataFrame
    utt2spk: pd.Series  # of the whole corpus, in which some ids cannot be chosen

    @classmethod
    def read(cls, folder: Path) -> Self:
        found: Identified | Results
        if Identified.is_in(folder):
            found = Identified.read(folder)
            speakers, utt2spk = found.speakers, read_utt2spk(folder, found)
            utterances = found.utterances[found.utterances.index.isin(utt2spk.index)]
            vectors = found.utterance_embeddings
        else:
            found = Results.of(folder)
            speakers = found.speaker_table.assign(accent=_accents(found))
            pieces = _pieces(read_utterances(found.directory))
            whole, vectors = pieces.groupby("id"), found.utterance_embeddings
            utt2spk, is_alone = whole["speaker"].first(), whole["speaker"].nunique() == 1
            duration = whole["end"].max() - whole["start"].min()
            utterances = pd.DataFrame({"speaker": utt2spk, "duration": duration})[is_alone]
            vectors = vectors.groupby(pieces["id"]).mean()
        table = utterances.loc[utterances.index.isin(vectors.index), ["speaker", "duration"]]
        table = table.join(speakers.reindex(columns=["accent", "sex"]), on="speaker")
        return cls(table, found.embeddings, vectors.loc[table.index], utt2spk)

    def like(self, name: str) -> pd.Index:
        """The utterances, from the nearest to an accent or a speaker."""
        vectors = self.speaker_vectors, self.utterance_vectors
        return subsets.nearest_order(self._target(name), *vectors, self.utterances["speaker"])

    def rest(self, chosen: pd.Index) -> pd.Index:
        """The utterances of all other speakers. sp0.9-ann is Ann too."""
        person = self.utt2spk.map(lambda name: NOISE.sub("", SPEED.sub("", name)))
        return person.index[~person.isin(person[chosen])]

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


def main(
    folder: Path, hours: float, like: str | None, balanced: bool, rest: Path | None, seed: int = 0
) -> None:
    if not hours > 0:
        raise UserError("--hours must be more than 0.")
    if not 0 <= seed < 2**32:
        raise UserError(f"--seed must be from 0 to {2**32 - 1}.")
    if rest and rest.is_dir():
        raise UserError(f"--rest {rest} is a folder. Name a file.")
    if rest and rest.resolve() in {folder.resolve() / file for file in Stamps(folder).written}:
        raise UserError(f"--rest {rest} is one of the results in {folder}. Name another file.")
    found, seconds = Candidates.read(folder), 3600 * hours
    table = found.utterances.dropna(subset="accent") if balanced else found.utterances
    if table.empty:
        raise UserError(f"In {folder}, no utterance is one speaker's who has an accent.")
    if balanced:
        pool = subsets.held_out(table, seconds, seed) if rest else table
        order = subsets.balanced_order(pool, subsets.LEVELS, seed)
    else:
        order = found.like(like or "")
    chosen = subsets.first_seconds(table, order, seconds)
    if rest:
        others = found.rest(chosen.index)
        write_text(rest, "".join(f"{key}\n" for key in sorted(others)))
        speakers = found.utt2spk[others].nunique()
        log.info("%s has the rest. Utterances: %d. Speakers: %d.", rest, len(others), speakers)
    print("\n".join(sorted(chosen.index)))
    for accent, rows in chosen.groupby(chosen["accent"].fillna("no accent")):
        amount, speakers = rows["duration"].sum() / 60, rows["speaker"].nunique()
        left = "" if len(rows) < (table["accent"] == accent).sum() else ", which is all there is"
        log.info("%s: %.1f minutes%s. Speakers: %d.", accent, amount, left, speakers)
    if (total := chosen["duration"].sum()) < seconds:
        why = ", since an accent gives half of its speakers" if rest and balanced else ""
        log.warning("There are only %.3g hours to choose from%s.", total / 3600, why)


def _pieces(utterances: list[Utterance]) -> pd.DataFrame:
    """A run's utterances by key, each with the lab's `id` of the whole that it is a piece of.

    A run cuts up what it transcribes, and the lab's scripts know nothing of the pieces.
    """
    keys, rows = utterance_keys(utterances), {}
    recordings = grouped(utterances, lambda u: u.name)
    for name, key in as_keys(recordings).items():
        parts = recordings[name]
        was_whole = all(u.automatic and u.speaker == parts[0].speaker for u in parts)
        for u in parts:
            own = u.key or (key if was_whole else keys[u.id])
            rows[keys[u.id]] = own, u.speaker, u.start, u.start + u.duration
    return pd.DataFrame(rows.values(), list(rows), ["id", "speaker", "start", "end"])


def _accents(results: Results) -> pd.Series:
    """The user's group, or else the predicted one. With neither, clusters stand in."""
    speakers, column = results.speakers, results.settings.group_column
    if not column and "predicted_group" not in speakers:
        return "cluster" + speakers["cluster"].astype(str)
    given = results.speaker_table.reindex(columns=[column])[column].astype(object)
    return given.fillna(speakers.get("predicted_group", given)).fillna("other")
