"""Which sound was really said: the lexicon's phone, another one, or none.

Each change, such as θ as s, is a direction in an accent space of phone types. It starts as the
direction from the one phone to the other, and co-training sharpens it. A token's log odds of the
change follow from how far it lies that way, and how far the speaker's other tokens do. No label is
used, unless there are transcripts: then `Lessons` correct those odds.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from accentkaldi.analysis.co_training import co_train, mean_of_others
from accentkaldi.corpus.lexicon import Lexicon
from accentkaldi.phonetics import sound_changes
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import R_DROPPED, Change
from accentkaldi.reference.lessons import Evidence, Lessons, transcribed_changes
from accentkaldi.reference.parameters import Parameters
from accentkaldi.reference.space import AccentSpace
from accentkaldi.tokens.rhoticity import share_without_r
from accentkaldi.tokens.sites import Sites
from accentkaldi.tokens.table import Tokens

FEWEST_SPEAKERS = 5  # who have a site of a change; with fewer, habit cannot be told from voice
CONTEXT_WEIGHT = (
    4  # a direction in which contexts differ is a worse cue than one in which tokens do
)
RIDGE = 0.3  # in variances of an average dimension
OTHERS_WEIGHT = 0.6  # of the speaker's other tokens, beside 1 for the token itself
SHORTNESS = 0.7  # the weight of log duration where a sound may be dropped
# The log odds of a change where speakers do not differ, and how fast they rise with a cue.
ODDS = {
    "common": (-2.6, 12.0),
    "occasional": (-3.3, 12.0),
    "rare": (-6.5, 25.0),
    "vowel": (-2.4, 8.0),  # vowels shade into each other, so a cue says less
    "rare vowel": (-5.0, 12.0),
    "listed": (-2.2, 9.0),
}
CLEAREST_HABIT = 0.2
AVERAGE_ABOVE_LOWEST = 0.5  # standard deviations from speakers who lack a change to the average
UNTAUGHT_ODDS = -3.0  # of a change that only transcripts show
UNFORESEEN, UNFORESEEN_IF_TAUGHT = 0.05, 0.015  # the chance of a sound that no change describes
LEAST_PROBABILITY = 0.3  # of any change, to name one; at 1/2, rates would come out too low


@dataclass(frozen=True)
class Variants:
    phones: list[str]  # the units of the space
    space: AccentSpace
    changes: list[Change]
    cues: np.ndarray  # (changes, 2, dimensions): weights of a token, and of the speaker's others
    odds: np.ndarray  # (changes,): the log odds of an average token
    lessons: Lessons | None = None

    @classmethod
    def fit(
        cls, tokens: Tokens, lexicon: Lexicon, said: pd.Series | None, parameters: Parameters
    ) -> Self | None:
        """`said` is what transcripts have for each token, or NaN. None if speakers are too few."""
        if len(tokens.speakers) < FEWEST_SPEAKERS:
            return None
        phones = tokens.table["phone"].value_counts().index.to_list()
        inventory, sites, typed = (
            Inventory.of(phones),
            Sites.of(tokens.table),
            _typed(tokens, phones),
        )
        changes = list(sound_changes.usual_changes(phones, inventory))
        if tokens.one_passage:  # else the aligner has chosen among them, token by token
            changes += sound_changes.listed_changes(sites.distinct, lexicon, changes[:], inventory)
        space = AccentSpace.fit(typed, parameters)
        ear = _Ear(typed, space, sites)
        found = [
            (change, *ear.teach(change, rows))
            for change, rows in zip(changes, _rows(changes, sites, inventory), strict=True)
            if len(np.unique(tokens.speaker[rows])) >= FEWEST_SPEAKERS
        ]
        if said is not None:
            blank = np.zeros((2, ear.points.shape[1])), UNTAUGHT_ODDS
            known = [change for change, _, _ in found]
            found += [(new, *blank) for new in transcribed_changes(said, sites, known, inventory)]
        if not found:
            return None
        kept, cues, odds = zip(*found, strict=True)
        variants = cls(phones, space, list(kept), np.array(cues), np.array(odds))
        if said is None:
            return variants
        evidence = variants._evidence(tokens, ear.points, sites)
        return replace(variants, lessons=Lessons.fit(list(evidence), tokens, said, parameters.seed))

    def hear(self, tokens: Tokens) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two tables. The first has `heard` and `heard_probability` for each token.

        The second has a row for each token and each change that could happen to it: its `row` in
        the first, the `variant`, and what is `heard` if it does.
        """
        points = self.space.locate(_typed(tokens, self.phones))
        evidence = list(self._evidence(tokens, points, Sites.of(tokens.table)))
        log_odds = (
            self.lessons.correct(evidence, tokens) if self.lessons else [e.odds for e in evidence]
        )
        chances = pd.concat(
            pd.DataFrame({"row": own.rows, "variant": own.change.name, "heard": own.heard}).assign(
                odds=np.exp(odds.clip(max=30))
            )
            for own, odds in zip(evidence, log_odds, strict=True)
        )
        # Where two changes give the same phone, they are two opinions of one thing.
        rivals = chances.groupby(["row", "heard"])["odds"].max().sort_values(kind="stable")
        total = 1 + rivals.groupby("row").sum().reindex(range(len(points)), fill_value=0)
        best = rivals.reset_index().groupby("row").last()
        best = best[1 - 1 / total[best.index] >= LEAST_PROBABILITY]
        heard = best["heard"].reindex(total.index).fillna(tokens.table["phone"])
        probability = best["odds"].reindex(total.index, fill_value=1) / total
        probability *= 1 - (UNFORESEEN_IF_TAUGHT if self.lessons else UNFORESEEN)
        labels = pd.DataFrame({"heard": heard, "heard_probability": probability.round(3)})
        return labels.rename_axis(None), chances.drop(columns="odds").reset_index(drop=True)

    def _evidence(self, tokens: Tokens, points: np.ndarray, sites: Sites) -> Iterator[Evidence]:
        inventory = Inventory.of(self.phones)
        all_rows = _rows(self.changes, sites, inventory)
        for change, rows, cue, odds in zip(
            self.changes, all_rows, self.cues, self.odds, strict=True
        ):
            own, speaker = points[rows], tokens.speaker[rows]
            score = own @ cue[0] + (mean_of_others(own @ cue[1], speaker) if len(rows) else 0)
            heard = tokens.table["phone"].iloc[rows].map(change.heard).to_numpy(object)
            yield Evidence(change, rows, heard, odds + score, odds, points)


class _Ear:
    """Teaches itself each change from the tokens alone."""

    def __init__(self, typed: Tokens, space: AccentSpace, sites: Sites):
        self.tokens, self.sites = typed, sites
        self.points = space.locate(typed)
        self.centres = dict(zip(typed.units["phone"], space.means @ space.axes, strict=True))
        sounds, effects = self.points[:, :-1], space.context_effects[:, :-1]
        noise = sounds.T @ sounds / len(sounds)
        contexts = effects.T @ effects / max(len(effects), 1)
        ridge = (RIDGE * np.trace(noise) / len(noise) + 1e-12) * np.eye(len(noise))
        self.precision = np.linalg.inv(noise + CONTEXT_WEIGHT * contexts + ridge)

    def teach(self, change: Change, rows: np.ndarray) -> tuple[np.ndarray, float]:
        """Its row of `Variants.cues`, and its log odds."""
        points, speaker = self.points[rows], self.tokens.speaker[rows]
        step, dropped = self._step(change, rows)
        first = self.precision @ step
        first /= max(first @ step, 1e-12)  # so that the other phone lies at 1
        cue = co_train(points[:, :-1].astype(float), speaker, first)
        weights = np.outer([1, OTHERS_WEIGHT], np.append(cue.weights, 0))
        weights[0, -1] = -SHORTNESS * dropped  # the last dimension is log duration
        score = points @ weights[0] + mean_of_others(points @ weights[1], speaker)
        # The more speakers differ along the cue, the more of them have the change.
        base, clarity = ODDS[change.kind]
        slope = clarity * min(cue.habit, CLEAREST_HABIT)
        weights *= slope / (score.std() + 1e-12)
        score = (score - score.mean()) * slope / (score.std() + 1e-12)
        odds = base + AVERAGE_ABOVE_LOWEST * slope
        if change.name == R_DROPPED:  # if all drop it, no speaker stands out, but F3 tells
            share = np.clip(share_without_r(self.tokens, rows), 0.01, 0.95)
            odds = max(odds, brentq(lambda x: expit(x + score).mean() - share, -50, 50))
        centre = points.mean(0) @ weights.sum(0)
        return weights, float(odds - centre)

    def _step(self, change: Change, rows: np.ndarray) -> tuple[np.ndarray, bool]:
        """The mean way from a site's phone to what is heard, and whether a sound is lost.

        A phone that is dropped leaves its frames to the phone before it, or else the one after.
        """
        steps, dropped = [], False
        for number, count in Counter(self.sites.of_token[rows].tolist()).items():
            site = self.sites.distinct[number]
            heard = change.heard[site.phone].split()
            dropped |= not heard
            beside = site.phones[site.place - 1 if site.place else 1 % len(site.phones)]
            rivals = [phone for phone in heard if phone != site.phone] or [beside]
            own = self.centres[site.phone]
            steps.append(
                count * (np.mean([self.centres.get(p, own) for p in rivals], axis=0) - own)
            )
        return np.sum(steps, axis=0) / len(rows), dropped


def _typed(tokens: Tokens, phones: list[str]) -> Tokens:
    """The same tokens with phone types for units. The last unit stands for any other phone."""
    units = pd.DataFrame({"slot": -1, "word": "", "phone": [*phones, ""]})
    unit = pd.Index(phones).get_indexer(tokens.table["phone"]) % len(units)
    return replace(tokens, table=tokens.table.assign(unit=unit), units=units)


def _rows(changes: list[Change], sites: Sites, inventory: Inventory) -> Iterator[np.ndarray]:
    """The tokens to which each change could happen."""
    for change in changes:
        applies = [change.applies(site, inventory.vowels) for site in sites.distinct]
        yield np.flatnonzero(np.array(applies)[sites.of_token])
