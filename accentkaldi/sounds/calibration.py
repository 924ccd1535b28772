"""What IPA transcripts teach about variants: corrections to the odds that were found without them.

A correction is a logistic regression on the token, the speaker's other tokens, the speaker's
mean log odds of every change, and the place in the passage. One is fitted without each fold of the
speakers, and serves for that fold, so nobody's own transcript touches their labels.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit

from accentkaldi.analysis.evaluation import Score, speaker_folds
from accentkaldi.corpus.text.lexicon import Lexicon
from accentkaldi.model.tokens.table import Tokens, group_means
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import Change, change_name, facing
from accentkaldi.phonetics.transcribed import transcribed_phones
from accentkaldi.sounds.co_training import mean_of_others
from accentkaldi.sounds.sites import Sites

FEWEST_EXAMPLES, LEAST_RATE = 10, 0.02  # of a change that only the transcripts show
FEWEST_TRANSCRIBED = 4  # speakers, for two folds
# How large each kind of weight is expected to be
SPREADS = {
    "constant": 3,
    "odds": 0.3,
    "token": 2,
    "duration": 1,
    "others": 1,
    "mean odds": 0.06,
    "place": 0.7,
}


class Evidence(NamedTuple):
    """For one change, at the tokens where it could happen."""

    change: Change
    rows: np.ndarray
    heard: np.ndarray  # if it does happen
    odds: np.ndarray  # log odds
    usual: float  # those of an average token
    points: np.ndarray  # of all the tokens


@dataclass(frozen=True)
class Calibration:
    folds: dict[str, int]  # of the transcribed speakers
    changes: list[str]  # those of which a speaker's mean log odds have a weight
    places: dict[str, list[str]]  # for each change, the places in the passage that have a weight
    weights: dict[str, np.ndarray]  # for each change, (folds, features)

    @classmethod
    def fit(cls, evidence: list[Evidence], tokens: Tokens, said: pd.Series, seed: int) -> Self:
        names = tokens.table["speaker"][said.notna()].unique().tolist()
        folds = dict(zip(names, speaker_folds(len(names), seed).tolist(), strict=True))
        fold, place = tokens.table["speaker"].map(folds).to_numpy(), _places(tokens)
        changes, written = [e.change.name for e in evidence], said.to_numpy(object)
        mean_odds = _mean_odds(evidence, tokens, changes)
        as_listed = written == tokens.table["phone"].to_numpy(object)
        places, weights = {}, {}
        for found in evidence:
            name, changed = found.change.name, written[found.rows] == found.heard
            places[name] = sorted(set(place[found.rows][said.notna().to_numpy()[found.rows]]))
            features, spreads = _features(found, tokens, mean_odds, place, places[name])
            usable = changed | as_listed[found.rows]
            trained = [usable & (fold[found.rows] != k) for k in range(max(folds.values()) + 1)]
            scaled = features * spreads
            fits = [_regress(scaled[rows], found.odds[rows], changed[rows]) for rows in trained]
            weights[name] = np.array(fits, np.float32) * spreads
        return cls(folds, changes, places, weights)

    def correct(self, evidence: list[Evidence], tokens: Tokens) -> list[Evidence]:
        """A speaker without a transcript gets the mean correction."""
        fold = tokens.table["speaker"].map(self.folds).fillna(-1).to_numpy(int)
        mean_odds, place = _mean_odds(evidence, tokens, self.changes), _places(tokens)

        def corrected(e: Evidence) -> Evidence:
            weights, places = self.weights[e.change.name], self.places[e.change.name]
            features, _ = _features(e, tokens, mean_odds, place, places)
            chosen = np.vstack([weights, weights.mean(0)])[fold[e.rows]]
            return e._replace(odds=e.odds + (features * chosen).sum(1))

        return [corrected(e) if e.change.name in self.weights else e for e in evidence]

    def renamed(self, names: dict[str, str]) -> Self:
        """For the changes that have new `names`."""
        kept = [name for name in names if name in self.weights]
        return replace(
            self,
            changes=[names.get(name, "") for name in self.changes],
            places={names[name]: self.places[name] for name in kept},
            weights={names[name]: self.weights[name] for name in kept},
        )

    def for_strangers(self, changes: Collection[str]) -> Self:
        """The mean corrections of these changes, and no speaker's name."""
        means = {c: w.mean(0, keepdims=True) for c, w in self.weights.items() if c in changes}
        return replace(self, folds={}, places={c: self.places[c] for c in means}, weights=means)


def transcribed_tokens(
    tokens: Tokens, ipa: pd.DataFrame | None, lexicon: Lexicon
) -> pd.Series | None:
    """The phone that was written down for each token, or NaN. None if there are too few.

    `ipa` is indexed by speaker, and has a column for each word of the passage.
    Where a cell has several responses, the first counts.
    """
    table = tokens.table
    if ipa is None or not tokens.one_passage:
        return None
    inventory, sites = Inventory.of(table["phone"].unique()), Sites.of(table)
    schwa = next((phone for phone, name in inventory.english.items() if name == "AH"), None)
    cells, slots = ipa.fillna("").to_numpy(), tokens.units["slot"].to_numpy()[tokens.unit]

    @cache
    def written(cell: str, number: int) -> str | None:
        site = sites.distinct[number]
        listed = {part for form in lexicon.get(site.word, ()) for part in facing(site.phones, form)}
        if not (phones := transcribed_phones(cell.split("/")[0], site.phones, inventory, listed)):
            return None
        phone = phones[site.place]
        lost_r = inventory.english.get(site.phone) == "ER" and phone in inventory.vowels
        return schwa or phone if lost_r and phone != site.phone else phone

    cell_of = zip(ipa.index.get_indexer(table["speaker"]), slots, sites.of_token, strict=True)
    said = [written(cells[row, slot], site) if row >= 0 else None for row, slot, site in cell_of]
    known = pd.Series(said, table.index, dtype=object)
    return known if table["speaker"][known.notna()].nunique() >= FEWEST_TRANSCRIBED else None


def confirmation(heard: pd.Series, said: pd.Series, tokens: Tokens) -> Score:
    """How often a transcript has the variant that a token was labelled with."""
    phone, known = tokens.table["phone"], said.notna()
    named = known & (heard != phone)
    shares = pd.crosstab(phone[known], said[known], normalize="index").stack()
    chance = shares.reindex(pd.MultiIndex.from_arrays([phone[named], heard[named]]), fill_value=0)
    return Score(
        "Variants heard, against the IPA transcripts",
        float((heard == said)[named].mean()),
        "Speaker-open: no speaker's own transcript taught the labels of their tokens.",
        measure="share confirmed",
        baseline=("any token of that phone", float(chance.mean())),
    )


def transcribed_changes(
    said: pd.Series, sites: Sites, known: list[Change], inventory: Inventory
) -> Iterator[Change]:
    """The changes that the transcripts often show, and that are not `known`."""
    counts: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    written = Counter(zip(sites.of_token[said.notna()].tolist(), said.dropna(), strict=True))
    for (number, heard), count in written.items():
        site = sites.distinct[number]
        covered = (c.heard[site.phone] for c in known if c.applies(site, inventory.vowels))
        totals[site.phone] += count
        counts[site.phone, heard] += count * (heard not in (site.phone, *covered))
    names = {change.name for change in known}
    for (phone, heard), count in sorted(counts.items()):
        name = change_name(phone, heard, inventory)
        if count >= max(FEWEST_EXAMPLES, LEAST_RATE * totals[phone]) and name not in names:
            yield Change(name, {phone: heard})


def _features(
    found: Evidence,
    tokens: Tokens,
    mean_odds: np.ndarray,
    place: np.ndarray,
    places: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """(rows, features), and the standard deviation that is expected of each one's weight."""
    points, speaker = found.points[found.rows], tokens.speaker[found.rows]
    blocks = {
        "constant": np.ones((len(speaker), 1)),
        "odds": (found.odds - found.usual)[:, None],
        "token": points[:, :-1],
        "duration": points[:, -1:],
        "others": mean_of_others(points, speaker),
        "mean odds": mean_odds[speaker],
        "place": place[found.rows, None] == np.array(places, object),
    }
    spreads = [np.full(block.shape[1], SPREADS[k]) for k, block in blocks.items()]
    return np.hstack(list(blocks.values()), dtype=np.float32), np.hstack(spreads, dtype=np.float32)


def _mean_odds(evidence: list[Evidence], tokens: Tokens, changes: list[str]) -> np.ndarray:
    """(speakers, changes): how far each speaker's tokens raise the odds of each change."""
    size, named = len(tokens.speakers), {e.change.name: e for e in evidence}
    means = np.zeros((size, len(changes)))
    for column, found in enumerate(map(named.get, changes)):
        if found and len(found.rows):
            means[:, column] = group_means(
                found.odds - found.usual, tokens.speaker[found.rows], size
            )
    return means


def _places(tokens: Tokens) -> np.ndarray:
    """A token is known by its word and its neighbours, so that a place can be found in any text."""
    table = tokens.table
    phones = table.groupby("utterance")["phone"]
    before, after = phones.shift(1).fillna(""), phones.shift(-1).fillna("")
    return (table["word"] + " " + before + " " + table["phone"] + " " + after).to_numpy(object)


def _regress(features: np.ndarray, offset: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Logistic regression beside an `offset`, with a standard normal prior on each weight."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + features @ weights.astype(np.float32)
        misfit = (np.logaddexp(0, odds) - changed * odds).sum() + weights @ weights / 2
        return misfit, (expit(odds) - changed).astype(np.float32) @ features + weights

    start = np.zeros(features.shape[1])
    return np.asarray(scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-5).x)
