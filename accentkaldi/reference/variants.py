"""Which sound was really said: the lexicon's phone, another one, or none.

A token's log odds of a change follow from how far it lies along that change's cue, and how far the
speaker's other tokens do. No label is used, unless there are transcripts: then `Lessons` correct
those odds. The changes that could happen to a token then compete. The likeliest is named if their
probability passes a threshold, which is set for each phone so that about as many of its tokens get
a variant as are expected to have one. A fixed threshold of 1/2 would make every rate too low.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.corpus.lexicon import Lexicon, phones_of
from accentkaldi.phonetics import sound_changes
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import Change
from accentkaldi.reference.cues import CueFinder, evidence_of
from accentkaldi.reference.lessons import Evidence, Lessons, transcribed_changes
from accentkaldi.reference.parameters import Parameters
from accentkaldi.reference.space import PhoneTypes
from accentkaldi.tokens.sites import Sites
from accentkaldi.tokens.table import Tokens

FEWEST_SPEAKERS = 5  # who have a site of a change; with fewer, habit cannot be told from voice
UNFORESEEN, UNFORESEEN_IF_TAUGHT = 0.05, 0.015  # the chance of a sound that no change describes
THRESHOLDS = (0.25, 0.5)  # the lowest and the highest
HIGHEST_ODDS = 30  # in logs


@dataclass(frozen=True)
class Variants:
    types: PhoneTypes
    changes: list[Change]
    weights: np.ndarray  # (changes, 2, dimensions): of each one's `Cue`
    odds: np.ndarray  # (changes,): likewise
    lessons: Lessons | None = None
    thresholds: dict[str, float] = field(default_factory=dict)  # by phone

    @classmethod
    def fit(
        cls, tokens: Tokens, lexicon: Lexicon, said: pd.Series | None, parameters: Parameters
    ) -> Self | None:
        """`said` is what transcripts have for each token, or NaN. None if speakers are too few."""
        if len(tokens.speakers) < FEWEST_SPEAKERS:
            return None
        # Noise blurs a phone into its neighbours, so a space that has learnt from the degraded
        # copies to ignore it would be deaf to these changes too.
        types = PhoneTypes.fit(replace(tokens, copies=None), parameters)
        phones = types.phones
        inventory, sites = Inventory.of([*phones, *phones_of(lexicon)]), Sites.of(tokens.table)
        changes = list(sound_changes.usual_changes(phones, inventory))
        if tokens.one_passage:  # else the aligner has chosen among them, token by token
            changes += sound_changes.listed_changes(sites.distinct, lexicon, changes[:], inventory)
        finder = CueFinder.of(types.typed(tokens), sites, types.space)
        found = [
            (change, finder.find(change, rows, change.heard.keys() <= inventory.vowels))
            for change, rows in zip(changes, _rows(changes, sites, inventory), strict=True)
            if len(np.unique(tokens.speaker[rows])) >= FEWEST_SPEAKERS
        ]
        if said is not None:
            more = transcribed_changes(said, sites, [change for change, _ in found], inventory)
            found += [(change, finder.blank) for change in more]
        if not found:
            return None
        kept, cues = zip(*found, strict=True)
        weights, odds = map(np.array, zip(*cues, strict=True))
        variants = cls(types, list(kept), weights, odds)
        evidence = list(variants._evidence(tokens, finder.points, sites))
        if said is not None:
            lessons = Lessons.fit(evidence, tokens, said, parameters.seed)
            variants = replace(variants, lessons=lessons)
        best = _contest(variants._chances(tokens, evidence))
        by_phone = best["changed"].groupby(tokens.table["phone"].to_numpy()[best.index])
        thresholds = by_phone.agg(lambda own: own.quantile(1 - own.mean())).clip(*THRESHOLDS)
        return replace(variants, thresholds=thresholds.to_dict())

    def hear(self, tokens: Tokens) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two tables. The first has `heard` and `heard_probability` for each token.

        The second has a row for each token and each change that could happen to it: its `row` in
        the first, the `variant`, whether it was `used`, and if so with what `probability`.
        """
        points = self.types.space.locate(self.types.typed(tokens))
        evidence = list(self._evidence(tokens, points, Sites.of(tokens.table)))
        chances, phone = self._chances(tokens, evidence), tokens.table["phone"]
        best = _contest(chances).reindex(phone.index)
        named = best["changed"] >= phone.map(self.thresholds).astype(float).fillna(THRESHOLDS[1])
        probability = best["probability"].where(named, 1 - best["changed"].fillna(0))
        probability *= 1 - (UNFORESEEN_IF_TAUGHT if self.lessons else UNFORESEEN)
        labels = pd.DataFrame(
            {"heard": best["heard"].where(named, phone), "heard_probability": probability.round(3)}
        )
        at = labels.iloc[chances["row"]]
        used = at["heard"].to_numpy() == chances["heard"].to_numpy()
        uses = chances[["row", "variant"]].assign(
            used=used, probability=at["heard_probability"].where(used).to_numpy()
        )
        return labels, uses

    def _evidence(self, tokens: Tokens, points: np.ndarray, sites: Sites) -> Iterator[Evidence]:
        all_rows = _rows(self.changes, sites, Inventory.of(self.types.phones))
        for change, rows, weights, odds in zip(
            self.changes, all_rows, self.weights, self.odds, strict=True
        ):
            own = odds + evidence_of(weights, points[rows], tokens.speaker[rows])
            heard = tokens.table["phone"].iloc[rows].map(change.heard).to_numpy(object)
            yield Evidence(change, rows, heard, own, odds, points)

    def _chances(self, tokens: Tokens, evidence: list[Evidence]) -> pd.DataFrame:
        """A token's `row`, a `variant` that it could have, what is then `heard`, and its `odds`."""
        log_odds = (
            self.lessons.correct(evidence, tokens) if self.lessons else [e.odds for e in evidence]
        )
        return pd.concat(
            pd.DataFrame({"row": own.rows, "variant": own.change.name, "heard": own.heard}).assign(
                odds=np.exp(odds.clip(max=HIGHEST_ODDS))
            )
            for own, odds in zip(evidence, log_odds, strict=True)
        )


def _contest(chances: pd.DataFrame) -> pd.DataFrame:
    """By row: the likeliest variant's `heard` and `probability`, and that of any, `changed`."""
    # Where two changes give the same phone, they are two opinions of one thing.
    rivals = chances.groupby(["row", "heard"])["odds"].max().sort_values(kind="stable")
    best, total = rivals.reset_index().groupby("row").last(), rivals.groupby("row").sum()
    return best.assign(probability=best["odds"] / (1 + total), changed=total / (1 + total))


def _rows(changes: list[Change], sites: Sites, inventory: Inventory) -> Iterator[np.ndarray]:
    """The tokens to which each change could happen."""
    for change in changes:
        applies = [change.applies(site, inventory.vowels) for site in sites.distinct]
        yield np.flatnonzero(np.array(applies)[sites.of_token])
