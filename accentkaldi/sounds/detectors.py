"""Find, with no labels, how to hear a sound change in tokens, and how common it is.

A change, such as θ as s, is a direction among the accent model's residuals. It starts as the
direction from the one phone to the other, and co-training sharpens it. The tokens' spread along it
then gives the odds: a change is commoner the more speakers differ in it, and rarer the more its
tokens form one long tail. The constants were fitted to transcripts, as recipes/saa/RESULTS says.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit

from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import R_DROPPED, Change, Kind
from accentkaldi.sounds.co_training import TINY, co_train, mean_of_others, speaker_spread
from accentkaldi.sounds.sites import Sites

CONTEXT_WEIGHT = 6  # a direction in which contexts differ is a worse score than one where tokens do
RIDGE = 0.3  # in variances of an average dimension
OTHERS_WEIGHT = 0.6  # of the speaker's other tokens, beside 1 for the token itself
SHORTNESS = 0.5  # the weight of log duration for a consonant, which is shorter when it changes
MOST_SPREAD = 0.2  # of speakers, as a share of the way from the one phone to the other
LEAST_SLOPE = 0.3  # of the log odds on the standardised score, where speakers do not differ
SKEW_PRIOR = 100  # the prior count, in tokens, of a score with no skew
UNTAUGHT_ODDS = -3.0
R_SHARES = (0.01, 0.95)  # the bounds on how often F3 alone can say that r is dropped

LEAST_LOWERING = 0.03  # of log F3; a tap or a trill may lower it less, and then tells nothing


class Prior(NamedTuple):
    odds: float  # the log odds of an average token, where speakers do not differ
    spread: float  # what a spread of speakers of 1 adds to them
    skew: float  # what a skew of 1 adds
    slope: float  # what that spread adds to the slope


PRIORS: dict[Kind, Prior] = {
    "common": Prior(-1.9, 6.7, -2.0, 8.5),
    "occasional": Prior(-2.7, 6.7, -2.0, 8.5),
    "rare": Prior(-3.5, 6.7, -2.0, 8.5),
    "listed": Prior(-1.5, 4.2, -2.0, 8.5),
    # Vowels shade into each other, so a score says less.
    "vowel": Prior(-1.7, 0, -0.3, 3.5),
    "rare vowel": Prior(-3.8, 0, -0.3, 3.5),
}


class Detector(NamedTuple):
    weights: np.ndarray  # (2, dimensions): of a token, and of the mean of the speaker's others
    odds: float  # the log odds of a token at the origin


def points_of(model: PhoneModel, tokens: Tokens) -> np.ndarray:
    """The residuals, without what all of a speaker's sounds share. Log duration stays as it is."""
    residuals = model.residuals(tokens)
    return np.c_[residuals.centred(residuals.points, tokens)[:, :-1], residuals.points[:, -1]]


def evidence_of(weights: np.ndarray, points: np.ndarray, speaker: np.ndarray) -> np.ndarray:
    """What each token adds to a detector's odds."""
    return points @ weights[0] + mean_of_others(points @ weights[1], speaker)


@dataclass(frozen=True)
class DetectorFinder:
    tokens: Tokens
    sites: Sites
    points: np.ndarray  # (tokens, dimensions); the last is log duration
    centres: dict[str, np.ndarray]  # of each phone
    noise: np.ndarray  # the covariance of tokens about their phone in its context
    precision: np.ndarray

    @classmethod
    def of(cls, model: PhoneModel, tokens: Tokens, sites: Sites) -> Self:
        points, is_phone = points_of(model, tokens), model.contexts.isin(model.phones)
        means = dict(zip(model.contexts[is_phone], model.effects[is_phone, :-2], strict=True))
        centres = means | {phone: means[name] for phone, name in model.spelling.items()}
        sounds, effects = points[:, :-1], model.effects[~is_phone, :-2]
        noise = sounds.T @ sounds / len(sounds)
        contexts = effects.T @ effects / max(len(effects), 1)
        ridge = (RIDGE * np.trace(noise) / len(noise) + TINY) * np.eye(len(noise))
        precision = np.linalg.inv(noise + CONTEXT_WEIGHT * contexts + ridge)
        return cls(tokens, sites, points, centres, noise, precision)

    @property
    def blank(self) -> Detector:
        """For a change that only transcripts can teach."""
        return Detector(np.zeros((2, self.points.shape[1])), UNTAUGHT_ODDS)

    def find(self, change: Change, rows: np.ndarray, of_vowel: bool) -> Detector:
        """`rows` are the tokens to which the change could happen."""
        points, speaker = self.points[rows].astype(float), self.tokens.speaker[rows]
        step = self._step(change, rows)
        if not step.any():  # nobody says the other phone, so its sound is not known
            return self.blank
        first = self.precision @ step
        first /= max(first @ step, TINY)  # so that the other phone lies at 1
        sharpened = co_train(points[:, :-1], speaker, first)
        weights = np.outer([1, OTHERS_WEIGHT], np.append(sharpened, 0))
        weights[0, -1] = 0 if of_vowel else -SHORTNESS
        evidence = evidence_of(weights, points, speaker)
        middle, spread = evidence.mean(), evidence.std() + TINY
        standard = (evidence - middle) / spread

        # One token from each speaker cannot tell an accent from a voice, so it takes a listing.
        noise = first @ self.noise @ first if change.kind == "listed" else np.inf
        strength = min(speaker_spread(points[:, :-1] @ first, speaker, noise), MOST_SPREAD)
        skew = (standard**3).sum() / (len(rows) + SKEW_PRIOR)
        prior = PRIORS[change.kind]
        odds = prior.odds + prior.spread * strength + prior.skew * skew
        slope = LEAST_SLOPE + prior.slope * strength
        if change.name == R_DROPPED:  # if all drop it, no speaker stands out, but F3 tells
            share = np.clip(share_without_r(self.tokens, rows), *R_SHARES)
            root = scipy.optimize.brentq
            odds = max(odds, root(lambda x: expit(x + slope * standard).mean() - share, -99, 99))
        return Detector(weights * slope / spread, float(odds - middle * slope / spread))

    def _step(self, change: Change, rows: np.ndarray) -> np.ndarray:
        """The mean way from a site's phone to what is heard.

        A phone that is dropped leaves its frames to the phone before it, or else the one after.
        """
        total = np.zeros(len(self.noise))
        for number, count in Counter(self.sites.of_token[rows].tolist()).items():
            site = self.sites.distinct[number]
            beside = site.phones[site.place - 1 if site.place else 1 % len(site.phones)]
            rivals = [p for p in change.heard[site.phone].split() if p != site.phone] or [beside]
            if (centre := self.centres.get(site.phone)) is None:
                continue
            total += count * (
                np.mean([self.centres.get(p, centre) for p in rivals], axis=0) - centre
            )
        return total / len(rows)


def share_without_r(tokens: Tokens, rows: np.ndarray) -> float:
    """The share of speakers whose r lowers F3 more before a vowel than at the tokens `rows`."""
    table = tokens.table
    if "f3" not in table:
        return 0
    english = table["phone"].map(Inventory.of(table["phone"].unique()).english)
    logs = np.log(table[["f3_20", "f3", "f3_80"]])
    lowering = -logs.sub(logs["f3"].groupby(tokens.speaker).transform("median"), axis="index")
    # An r is too short to measure, so it is judged by the edge of the vowel beside it.
    middle = lowering[["f3", "f3_80"]].max(axis="columns")
    after = middle.where(english == "ER", lowering["f3_80"].shift()).iloc[rows]
    onset = (english.shift() == "R") & (table["position"].diff() == 0)
    before = lowering["f3_20"][onset].groupby(tokens.speaker[onset]).mean()
    both = pd.DataFrame({"before": before, "after": after.groupby(tokens.speaker[rows]).mean()})
    drops = (both["before"] > LEAST_LOWERING) & (both["after"] < both["before"])
    return float(drops[both.notna().all(axis="columns")].mean()) if len(both.dropna()) else 0
