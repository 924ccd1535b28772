"""In which direction, and by how much, groups and speakers differ on many measures at once.

Speakers are the observations, never tokens. Intervals and p-values are corrected for all the
tests together, so an interval leaves out zero exactly where the corrected p-value is under 0.05.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array

from accentkaldi.analysis.inference import ALPHA, SMALLEST_GROUP, Estimate, welch


class Differences(NamedTuple):
    """Arrays of one shape, which are NaN where there is no test."""

    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_corrected: np.ndarray
    size: np.ndarray  # the difference in standard deviations of speakers


def compare_groups(
    values: np.ndarray,
    group: np.ndarray,
    stratum: np.ndarray,
    pairs: Sequence[tuple[int, int]],
    least_variance: np.ndarray | float = 0,
) -> Differences:
    """(pairs, measures): the first group minus the second, by Welch's test within strata.

    `values` is (speakers, measures), with NaN for what a speaker lacks. `group` and `stratum`
    number the speakers' groups and, say, their sexes, from zero.

    A rate has a `least_variance`, which stands in only if nobody in either group varies. It must
    pass Student's test too: a few speakers who all lack a variant have no variance, by luck.
    """
    speakers = np.arange(len(stratum))
    in_stratum = csc_array((np.ones(len(stratum)), (stratum, speakers)))
    cells = {g: _Cells.of(values[group == g], in_stratum[:, group == g]) for g in np.unique(pairs)}
    with np.errstate(divide="ignore", invalid="ignore"):
        value, error, freedom, pooled_error, pooled_freedom, spread = np.stack(
            [_contrast(cells[a], cells[b], least_variance) for a, b in pairs], axis=1
        )
        tests = max(np.isfinite(value).sum(), 1)
        welchs = _tested(Estimate(value, error, freedom), spread, tests)
        students = _tested(Estimate(value, pooled_error, pooled_freedom), spread, tests)
    is_rate = np.greater(least_variance, 0)
    low = np.where(is_rate, np.fmin(welchs.low, students.low), welchs.low)
    p = np.where(is_rate, np.fmax(welchs.p_corrected, students.p_corrected), welchs.p_corrected)
    return Differences(value, low, 2 * value - low, p, welchs.size)


class _Cells(NamedTuple):
    """One group's speakers by stratum."""

    counts: np.ndarray  # (strata, measures)
    means: np.ndarray  # (strata, measures)
    squares: np.ndarray  # (measures,) about those means
    freedom: np.ndarray  # (measures,)

    @classmethod
    def of(cls, values: np.ndarray, in_stratum: csc_array) -> Self:
        counts = in_stratum @ np.isfinite(values).astype(float)
        means = in_stratum @ np.nan_to_num(values) / np.maximum(counts, 1)
        squares = np.nansum((values - in_stratum.T @ means) ** 2, axis=0)
        return cls(counts, means, squares, np.maximum(counts - 1, 0).sum(0))


def _contrast(a: _Cells, b: _Cells, least_variance: np.ndarray | float) -> np.ndarray:
    """The difference; Welch's error and degrees of freedom; Student's; and the speakers' spread."""
    weights = np.nan_to_num(a.counts * b.counts / (a.counts + b.counts))
    matched = np.minimum(*((cells.counts * (weights > 0)).sum(0) for cells in (a, b)))
    weights /= weights.sum(0)
    shares = [np.nansum(weights**2 / cells.counts, axis=0) for cells in (a, b)]
    means = (
        Estimate(
            (weights * cells.means).sum(0),
            np.sqrt(cells.squares / cells.freedom * share),
            cells.freedom,
        )
        for cells, share in zip((a, b), shares, strict=True)
    )
    freedom = a.freedom + b.freedom
    pooled = (a.squares + b.squares) / freedom
    pooled = np.where(pooled > 1e-12, pooled, least_variance)
    found = [*welch(*means), np.sqrt(pooled * sum(shares)), freedom, np.sqrt(pooled)]
    return np.where((matched >= SMALLEST_GROUP) & (pooled > 0), found, np.nan)


class Means(NamedTuple):
    """Each speaker's mean on each measure. All are (speakers, measures)."""

    means: np.ndarray  # NaN for what a speaker lacks
    counts: np.ndarray  # of tokens
    variances: np.ndarray  # of those tokens


@dataclass(frozen=True)
class Norms:
    """How the reference speakers spread on each measure. Arrays are (measures,)."""

    mean: np.ndarray
    variance: np.ndarray  # of the speakers' means
    speakers: np.ndarray
    token_variance: np.ndarray  # within a speaker
    noise_share: np.ndarray  # the mean of 1 / tokens: how much of that `variance` already holds
    inflation: float  # of every interval, because the measures' tails are heavier than normal

    @classmethod
    def fit(cls, reference: Means, least_variance: np.ndarray) -> Self:
        """`least_variance` is for a rate, whose tokens all agree if the reference lacks a variant.

        Intervals are widened until at most one in twenty of the reference speakers, each left out
        in turn, differs from the rest on any measure.
        """
        values, counts, variances = reference
        with np.errstate(divide="ignore", invalid="ignore"):
            speakers = np.isfinite(values).sum(0)
            speakers = np.where(speakers >= SMALLEST_GROUP, speakers, np.nan)
            mean = np.nansum(values, 0) / speakers
            squares = np.nansum((values - mean) ** 2, 0)
            freedom = np.maximum(counts - 1, 0)
            within = np.nansum(variances * freedom, 0) / np.maximum(freedom.sum(0), 1)
            share = np.where(counts > 0, 1 / counts, 0).sum(0) / speakers
            within = np.maximum(within, least_variance)

            rest = speakers - 1
            rest_squares = squares - (values - mean) ** 2 * speakers / rest
            rest_mean = mean - (values - mean) / rest
            left_out = cls(rest_mean, rest_squares / (rest - 1), rest, within, share, 1)
            found = left_out.compare(reference)
            excess = np.nan_to_num(np.abs(found.difference) / (found.high - found.difference))
        worst = excess.max(1, initial=0)
        inflation = max(float(np.quantile(worst, 1 - ALPHA)), 1)
        return cls(mean, squares / rest, speakers, within, share, inflation)

    def compare(self, speakers: Means) -> Differences:
        """(speakers, measures): each speaker minus the reference, corrected within the speaker.

        The interval leaves out zero if another reference speaker would hardly lie so far away.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            between = np.maximum(self.variance - self.token_variance * self.noise_share, 0)
            variance = np.maximum(between + self.token_variance / speakers.counts, self.variance)
            error = self.inflation * np.sqrt(variance * (1 + 1 / self.speakers))
            difference = np.where(error > 0, speakers.means - self.mean, np.nan)
            tests = np.maximum(np.isfinite(difference).sum(1, keepdims=True), 1)
            return _tested(Estimate(difference, error, self.speakers - 1), np.sqrt(variance), tests)


def _tested(found: Estimate, spread: np.ndarray, tests: np.ndarray | int) -> Differences:
    value, margin = found.value, found.margin(tests)
    return Differences(value, value - margin, value + margin, found.p_value(tests), value / spread)
