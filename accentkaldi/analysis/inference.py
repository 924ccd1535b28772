"""What every test of significance shares. Speakers are the observations, never tokens."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit  # scipy.stats is slow to import

ALPHA = 0.05
SMALLEST_GROUP = 6  # speakers; with fewer, there are too few permutations for a test
RESAMPLES = 200

Values = Any  # numbers, arrays or Series, which broadcast


class Estimate(NamedTuple):
    """A value whose error follows Student's t."""

    value: Values
    error: Values  # its standard error
    freedom: Values

    def margin(self, tests: Values = 1) -> Values:
        """Half the width of its 95% interval, with Bonferroni's correction."""
        return -stdtrit(self.freedom, ALPHA / 2 / tests) * self.error

    def p_value(self, tests: Values = 1) -> Values:
        """Two-sided, against zero, with Bonferroni's correction."""
        return np.minimum(2 * tests * stdtr(self.freedom, -np.abs(self.value / self.error)), 1)


def welch(a: Estimate, b: Estimate) -> Estimate:
    """a minus b, whose variances may differ, with the Welch-Satterthwaite degrees of freedom."""
    variance = a.error**2 + b.error**2
    freedom = variance**2 / (a.error**4 / a.freedom + b.error**4 / b.freedom)
    return Estimate(a.value - b.value, np.sqrt(variance), freedom)


def wilson_interval(count: Values, trials: Values) -> tuple[Values, Values]:
    """The 95% interval of a proportion. It keeps a width where the count is none or all."""
    squared = ndtri(1 - ALPHA / 2) ** 2
    middle = (count + squared / 2) / (trials + squared)
    reach = np.sqrt(squared * (count * (trials - count) / trials + squared / 4)) / (
        trials + squared
    )
    return np.maximum(middle - reach, 0), np.minimum(middle + reach, 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Correct for the number of tests, whatever their dependence."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def discoveries(p_values: np.ndarray) -> np.ndarray:
    """Which tests along the last axis pass, at a false discovery rate of ALPHA.

    This is the procedure of Benjamini and Hochberg, without the half second to import scipy's.
    """
    in_order, tests = np.sort(p_values), p_values.shape[-1]
    passing = in_order * tests < ALPHA * np.arange(1, tests + 1)
    return p_values <= in_order.max(-1, initial=-1, where=passing, keepdims=True)


def bootstrap(
    statistic: Callable[[np.ndarray], Any], size: int, seed: int, resamples: int = RESAMPLES
) -> np.ndarray:
    """The statistic of each resample of `size` items. It is given how often each was drawn."""
    draws = np.random.default_rng(seed).integers(size, size=(resamples, size))
    return np.array(
        [statistic(np.bincount(drawn, minlength=size).astype(float)) for drawn in draws]
    )
