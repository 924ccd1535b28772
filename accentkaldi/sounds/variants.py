"""Which sound was really said: the lexicon's phone, another one, or none.

A token's log odds of a change follow from how far it lies along that change's detector, and how far
the speaker's other tokens do. No label is used, unless there are transcripts, which calibrate
those odds. The changes that could happen to a token then compete. The likeliest is named if their
probability passes a threshold, which is set for each phone so that about as many of its tokens get
a variant as are expected to have one. A fixed threshold of 1/2 would make every rate too low.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.corpus.text.lexicon import Lexicon, phones_of
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.phonetics import arpabet, sound_changes
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import Change
from accentkaldi.sounds.calibration import Calibration, Evidence, transcribed_changes
from accentkaldi.sounds.detectors import Detector, DetectorFinder, evidence_of, points_of
from accentkaldi.sounds.sites import Sites

FEWEST_SPEAKERS = 5  # who have a site of a change; with fewer, accent cannot be told from voice
UNFORESEEN, UNFORESEEN_IF_TAUGHT = 0.05, 0.015  # the chance of a sound that no change describes
THRESHOLDS = (0.25, 0.5)  # the lowest and the highest
HIGHEST_ODDS = 30  # in logs


@dataclass(frozen=True)
class Variants:
    phones: PhoneModel  # as it was when the first detectors were found
    changes: list[Change]
    weights: np.ndarray  # (changes, 2, dimensions): of each one's `Detector`
    odds: np.ndarray  # (changes,): likewise
    calibrations: list[Calibration]  # each corrects what the earlier ones give
    thresholds: dict[str, float]  # by phone

    @classmethod
    def fit(
        cls,
        model: PhoneModel,
        tokens: Tokens,
        lexicon: Lexicon,
        said: pd.Series | None,
        earlier: Self | None,
        seed: int,
    ) -> Self | None:
        """`said` is what transcripts have for each token, or NaN. None if speakers are too few.

        An extractor's `earlier` detectors are kept, so their rates do not depend on the corpus.
        """
        phones, sites = tokens.table["phone"].value_counts().index.to_list(), Sites.of(tokens.table)
        inventory, found = Inventory.of([*phones, *phones_of(lexicon)]), []
        if earlier and model.spelling:
            earlier = earlier.respelt(model.spelling, phones, inventory)
        if earlier:
            model = earlier.phones
            rows = _rows(earlier.changes, sites, inventory)
            found = [
                (change, Detector(earlier.weights[n], earlier.odds[n]))
                for n, (change, at) in enumerate(zip(earlier.changes, rows, strict=True))
                if not change.only or (tokens.one_passage and len(at))
            ]
        known, finder = (
            {change.name for change, _ in found},
            DetectorFinder.of(model, tokens, sites),
        )
        changes = list(sound_changes.usual_changes(phones, inventory))
        if tokens.one_passage:  # else the aligner has chosen among them, token by token
            changes += sound_changes.listed_changes(sites.distinct, lexicon, changes[:], inventory)
        changes = [change for change in changes if change.name not in known]
        found += [
            (change, finder.find(change, rows, change.heard.keys() <= inventory.vowels))
            for change, rows in zip(changes, _rows(changes, sites, inventory), strict=True)
            if len(np.unique(tokens.speaker[rows])) >= FEWEST_SPEAKERS
        ]
        if not found:
            return None
        if said is not None:
            more = transcribed_changes(said, sites, [change for change, _ in found], inventory)
            found += [(change, finder.blank) for change in more]
        kept, detectors = zip(*found, strict=True)
        weights, odds = map(np.array, zip(*detectors, strict=True))
        calibrations = [c.for_strangers(known) for c in earlier.calibrations] if earlier else []
        variants = cls(model, list(kept), weights, odds, calibrations, {})
        evidence = variants._evidence(tokens, finder.points, sites)
        if said is not None:
            calibrations.append(Calibration.fit(evidence, tokens, said, seed))
            evidence = calibrations[-1].correct(evidence, tokens)
        best = _contest(_chances(evidence))
        by_phone = best["changed"].groupby(tokens.table["phone"].to_numpy()[best.index])
        thresholds = by_phone.agg(lambda p: p.quantile(1 - p.mean())).clip(*THRESHOLDS)
        settled = earlier.thresholds if earlier and said is None else {}
        return replace(variants, thresholds=thresholds.to_dict() | settled)

    def respelt(self, spelling: dict[str, str], phones: list[str], inventory: Inventory) -> Self:
        """The same detectors for `phones`, commonest first, whose names here `spelling` gives."""
        ours = {phone: spelling.get(phone, phone) for phone in phones}
        theirs = arpabet.IPA | {"": ""} | {name: phone for phone, name in reversed(ours.items())}
        changes: dict[int, Change] = {}
        for number, change in enumerate(self.changes):
            heard = {
                phone: " ".join(theirs.get(part, part) for part in change.heard[name].split())
                for phone, name in ours.items()
                if name in change.heard
            }
            if heard and not change.only:
                own = sound_changes.change_name(*next(iter(heard.items())), inventory)
                name = change.name if change.name in sound_changes.FAMILIES else own
                changes[number] = replace(change, name=name, heard=heard)
        names = {self.changes[number].name: change.name for number, change in changes.items()}
        return replace(
            self,
            phones=replace(self.phones, spelling=spelling),
            changes=list(changes.values()),
            weights=self.weights[list(changes)],
            odds=self.odds[list(changes)],
            calibrations=[calibration.renamed(names) for calibration in self.calibrations],
            thresholds={p: self.thresholds[n] for p, n in ours.items() if n in self.thresholds},
        )

    def for_strangers(self) -> Self:
        names = [change.name for change in self.changes]
        return replace(self, calibrations=[c.for_strangers(names) for c in self.calibrations])

    def hear(self, tokens: Tokens) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two tables. The first has `heard` and `heard_probability` for each token.

        The second has a row for each token and each change that could happen to it: its `row` in
        the first, the `variant`, whether it was `used`, and if so with what `probability`.
        """
        evidence = self._evidence(tokens, points_of(self.phones, tokens), Sites.of(tokens.table))
        chances, phone = _chances(evidence), tokens.table["phone"]
        best = _contest(chances).reindex(phone.index)
        named = best["changed"] >= phone.map(self.thresholds).astype(float).fillna(THRESHOLDS[1])
        probability = best["probability"].where(named, 1 - best["changed"].fillna(0))
        probability *= 1 - (UNFORESEEN_IF_TAUGHT if self.calibrations else UNFORESEEN)
        labels = pd.DataFrame(
            {"heard": best["heard"].where(named, phone), "heard_probability": probability.round(3)}
        )
        at = labels.iloc[chances["row"]]
        used = at["heard"].to_numpy() == chances["heard"].to_numpy()
        uses = chances[["row", "variant"]].assign(
            used=used, probability=at["heard_probability"].where(used).to_numpy()
        )
        return labels, uses

    def _evidence(self, tokens: Tokens, points: np.ndarray, sites: Sites) -> list[Evidence]:
        phone, evidence = tokens.table["phone"], []
        all_rows = _rows(self.changes, sites, Inventory.of([*self.phones.phones, *phone.unique()]))
        for change, rows, weights, odds in zip(
            self.changes, all_rows, self.weights, self.odds, strict=True
        ):
            log_odds = odds + evidence_of(weights, points[rows], tokens.speaker[rows])
            heard = phone.iloc[rows].map(change.heard).to_numpy(object)
            evidence.append(Evidence(change, rows, heard, log_odds, odds, points))
        for calibration in self.calibrations:
            evidence = calibration.correct(evidence, tokens)
        return evidence


def _chances(evidence: list[Evidence]) -> pd.DataFrame:
    """A token's `row`, a `variant` that it could have, what is then `heard`, and its `odds`."""
    return pd.concat(
        pd.DataFrame({"row": e.rows, "variant": e.change.name, "heard": e.heard}).assign(
            odds=np.exp(e.odds.clip(max=HIGHEST_ODDS))
        )
        for e in evidence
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
