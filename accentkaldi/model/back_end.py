"""The back end: the only part of the model that learns from labels of accents.

It names an accent, rejects a stranger, scores a pair and gives the embedding. The first three are
likelihood ratios of one PLDA.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from accentkaldi.analysis.group_prediction import dealt_folds
from accentkaldi.analysis.profiles import directions
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.factors import FactorModel
from accentkaldi.model.odds import Odds, Trials, best_sharpness
from accentkaldi.model.parameters import DEFAULTS, Parameters
from accentkaldi.model.plda import Plda, weighted_means
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import Tokens

OTHER = "other"  # an accent that is none of those named
FEWEST_SPEAKERS = 3  # of an accent
SPEAKERS_TO_REFIT = 200  # with fewer, accents are enrolled in a PLDA that stays as it is
BLOCK = 2000  # vectors that are scored at once


@dataclass(frozen=True, repr=False)
class BackEnd:
    """It takes *points*: rows of an accent vector, its posterior variance, and its `unseen`.

    *Examples* are a table with each point's `speaker`, `accent` and `corpus`.
    """

    phones: PhoneModel  # these two give the points, and are never adapted to a corpus
    factors: FactorModel
    plda: Plda
    names: pd.Index  # of the accents
    means: np.ndarray  # (accents, factors): their z
    errors: np.ndarray  # (accents,): the variance of those means
    calibration: Odds
    parameters: Parameters

    @classmethod
    def fit(
        cls,
        phones: PhoneModel,
        factors: FactorModel,
        points: np.ndarray,
        examples: pd.DataFrame,
        parameters: Parameters = DEFAULTS,
    ) -> "BackEnd":
        """From nothing. Held-out corpora, or else speakers, show how sure it may be."""
        within = _within(points, parameters)

        def fitted(rows: np.ndarray) -> BackEnd:
            some = points[rows], within[rows], examples.iloc[rows]
            plda = _fit_plda(*some, parameters)
            accents = _accents(plda, *some)
            return cls(phones, factors, plda, *accents, Odds(), parameters)

        folds = _trials(fitted, points, examples, parameters.seed)
        sharpness = best_sharpness(folds, examples["speaker"].nunique())
        calibration = Odds.fit(folds, sharpness, parameters)
        return replace(fitted(np.arange(len(points))), calibration=calibration)

    def enrolled(
        self, points: np.ndarray, examples: pd.DataFrame, parameters: Parameters = DEFAULTS
    ) -> "BackEnd":
        """With these accents in place of its own. Hundreds of speakers also refit the PLDA."""
        plda, within, speakers = self.plda, self._within(points), examples["speaker"].nunique()
        if speakers >= SPEAKERS_TO_REFIT and examples["accent"].nunique() > 1:
            share = parameters.relevance / (parameters.relevance + speakers)
            plda = _fit_plda(points, within, examples, parameters, plda, share)

        def fitted(rows: np.ndarray) -> BackEnd:
            names, means, errors = _accents(plda, points[rows], within[rows], examples.iloc[rows])
            return replace(self, plda=plda, names=names, means=means, errors=errors)

        folds = _trials(fitted, points, examples, parameters.seed)
        calibration = Odds.fit(folds, self.calibration.sharpness, parameters)
        return replace(fitted(np.arange(len(points))), calibration=calibration)

    def points(self, tokens: Tokens, owner: np.ndarray) -> np.ndarray:
        """`owner` numbers each token's speaker, or its utterance."""
        residuals = self.phones.spelt_for(tokens).residuals(tokens)
        return self.factors.points(residuals, owner)

    def precision(self, points: np.ndarray) -> np.ndarray:
        """1 / w, the inverse of the variance within an accent. It nears 1 with more speech."""
        return 1 / self._within(points)

    def log_ratios(self, points: np.ndarray) -> np.ndarray:
        """(points, accents): of each accent against a stranger's.

        What the accents' means share is their corpus, from which a stranger may come as well.
        """
        trusted = self.means * self.plda.between / (self.plda.between + self.errors[:, None])
        corpus, found = trusted.mean(0) * (1 - 1 / len(trusted)), []
        for z, within in map(self._standardised, np.array_split(points, len(points) // BLOCK + 1)):
            ratios = self.plda.log_ratios(z[:, None], within[:, None], self.means, self.errors)
            stranger = np.logaddexp(0, self.plda.log_ratio_near(z, within, corpus)) - np.log(2)
            found.append(ratios - stranger[:, None])
        return np.vstack(found)

    def log_odds(self, points: np.ndarray) -> np.ndarray:
        """The same, calibrated."""
        return self.calibration(self.log_ratios(points), self.precision(points))

    def probabilities(self, log_odds: np.ndarray) -> pd.DataFrame:
        """Of each accent, and last of any other. That includes a class which is named so."""
        table = pd.DataFrame(_posteriors(log_odds), columns=self.names)
        named = table.drop(columns=OTHER, errors="ignore")
        return named.assign(**{OTHER: (1 - named.sum(axis="columns")).clip(0)})

    def same_accent(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For each two rows: the probability of one accent, where that is as likely as two."""
        first, second = self._standardised(a), self._standardised(b)
        both_ways = self.plda.log_ratios(*first, *second) + self.plda.log_ratios(*second, *first)
        sharpness = self.calibration.sharpness * (first[1] * second[1]) ** -0.25
        return expit(sharpness * both_ways / 2)

    def embed(self, points: np.ndarray) -> np.ndarray:
        """The accent as a stranger's would be estimated, plus the means of the likely accents.

        The second part takes out more of the corpus, and the first keeps their speakers apart.
        """
        own = self.plda(points[:, :-2]) * self.plda.between / (self.plda.between + 1)
        return own + _posteriors(self.log_odds(points)) @ self.means

    def _standardised(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.plda(points[:, :-2]), self._within(points)

    def _within(self, points: np.ndarray) -> np.ndarray:
        return _within(points, self.parameters)


def enrol(
    start: BackEnd | AccentModel, points: np.ndarray, examples: pd.DataFrame, parameters: Parameters
) -> BackEnd:
    """A back end that names the examples' accents. `start` is what gave their points."""
    if isinstance(start, BackEnd):
        return start.enrolled(points, examples, parameters)
    return BackEnd.fit(start.phones, start.factors, points, examples, parameters)


def held_out_log_odds(
    start: BackEnd | AccentModel, points: np.ndarray, examples: pd.DataFrame, parameters: Parameters
) -> np.ndarray:
    """(examples, accents), each from an enrolment that has not heard its speaker."""
    log_odds = np.zeros((len(points), examples["accent"].nunique()))
    for train, test in _speaker_folds(examples, parameters.seed):
        back_end = enrol(start, points[train], examples.iloc[train], parameters)
        log_odds[test] = back_end.log_odds(points[test])
    return log_odds


def embeddings(back_end: BackEnd | None, points: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """At length 1. With no back end they are the accent vectors. Missing factors are zero."""
    vectors = back_end.embed(points) if back_end else points[:, :-2]
    missing = max(DEFAULTS.factors - vectors.shape[1], 0)
    return pd.DataFrame(np.pad(directions(vectors), ((0, 0), (0, missing))), names, dtype="float32")


def _within(points: np.ndarray, parameters: Parameters) -> np.ndarray:
    """The variance within an accent. It is 1 for long speech."""
    return 1 + parameters.variance_slope * points[:, -2]


def _fit_plda(
    points: np.ndarray,
    within: np.ndarray,
    examples: pd.DataFrame,
    parameters: Parameters,
    prior: Plda | None = None,
    share: float = 0,
) -> Plda:
    labels = pd.factorize(examples["accent"])[0]
    return Plda.fit(points[:, :-2], within, labels, _weights(examples), parameters, prior, share)


def _accents(
    plda: Plda, points: np.ndarray, within: np.ndarray, examples: pd.DataFrame
) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """Their names, means and errors. Only little speech averages out over a speaker's examples."""
    labels, names = pd.factorize(examples["accent"], sort=True)
    excess = pd.Series(within - 1).groupby([labels, examples["speaker"].to_numpy()])
    precisions = (1 / (1 + excess.mean() / excess.size())).groupby(level=0).sum()
    means = weighted_means(plda(points[:, :-2]), labels, _weights(examples))
    return names.rename(None), means, 1 / precisions.to_numpy()


def _posteriors(log_odds: np.ndarray) -> np.ndarray:
    return softmax(np.pad(log_odds, ((0, 0), (0, 1))), 1)[:, :-1]


def _trials(
    fitted: Callable[[np.ndarray], BackEnd], points: np.ndarray, examples: pd.DataFrame, seed: int
) -> list[Trials]:
    folds, weights = [], _weights(examples)
    for train, test in _calibration_folds(examples, seed):
        model = fitted(train)
        labels = model.names.get_indexer(examples["accent"].iloc[test])
        rows, labels = test[labels >= 0], labels[labels >= 0]
        scores = model.log_ratios(points[rows]), model.precision(points[rows])
        folds.append(Trials(*scores, labels, weights[rows]))
    return folds


def _speaker_folds(examples: pd.DataFrame, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows, with each accent's speakers dealt evenly."""
    speaker = pd.factorize(examples["speaker"])[0]
    labels = pd.factorize(examples["accent"])[0][np.unique(speaker, return_index=True)[1]]
    for _, test in dealt_folds(labels, seed):
        held_out = np.isin(speaker, test)
        yield np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _calibration_folds(examples: pd.DataFrame, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Only an unheard corpus shows what another microphone and other words will do.

    An accent that mostly comes from that corpus is left out with it.
    """
    corpora = examples["corpus"].unique()
    if len(corpora) < 3:
        return list(_speaker_folds(examples, seed))
    folds = []
    for corpus in corpora:
        held_out = examples["corpus"] == corpus
        voices = examples["speaker"].mask(held_out).groupby(examples["accent"]).transform("nunique")
        is_known = voices >= 2 * FEWEST_SPEAKERS
        folds.append((np.flatnonzero(~held_out & is_known), np.flatnonzero(held_out)))
    return folds


def _weights(examples: pd.DataFrame) -> np.ndarray:
    """A speaker counts by the root of their examples, and a corpus by the root of their sum."""
    weights = examples.groupby("speaker")["accent"].transform("size") ** -0.5
    totals = weights.groupby([examples["corpus"], examples["accent"]]).transform("sum")
    return (weights / totals**0.5).to_numpy(copy=True)
