"""The norms that an extractor holds: how far native speakers lie from what is expected of them.

They stand in for reference speakers. A speaker's mean on a measure is taken to follow Student's t,
and their count of a variant the beta-binomial distribution.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import betaln, stdtr, stdtrit

from accentkaldi.analysis.inference import ALPHA
from accentkaldi.sounds.expectations import CELL, FEWEST_SPEAKERS, Expectations
from accentkaldi.sounds.measures import KEY, SCALED, can_be_tested

FREEDOM = 8  # of the t distribution; slips of the aligner and the tracker make its tails heavy
LEAST_RATE = 0.01  # that is ever expected of a variant
PRIOR_SPEAKERS = 10  # of a measure's spread over all its sounds, in that of each one
# Of a token's variance, what may be its speaker's. Some always is, if only for their microphone.
SHARES = np.geomspace(0.05, 0.8, 20)
USUAL_TESTS = 40  # a native who has fewer says too little to show how often a test errs
FAMILIES = 2  # of tests, which share ALPHA equally: those of variants, and those of means
FOLDS = 4


def accent_for(language: str) -> str | None:
    """Whose norms serve for a --language."""
    if language.startswith("en-gb"):
        return "british"
    return "american" if language.partition("-")[0] == "en" else None


@dataclass(frozen=True, repr=False)
class NativeNorms:
    accent: str
    expectations: Expectations
    # KEY, the `speakers` who have it, the `variance` of a token, and the speaker's `share` of that
    spreads: pd.DataFrame
    strictness: dict[str, float]  # by family of tests: the factor on Bonferroni's correction

    @classmethod
    def fit(cls, accent: str, observed: pd.DataFrame) -> Self | None:
        """`observed` is as `Expectations.fit` takes it. None if its voices are too few.

        The spreads come from voices that the expectations were not fitted to. The tests are then
        made so strict that one in twenty of those voices differs on anything.
        """
        fold = pd.factorize(observed["voice"], sort=True)[0] % FOLDS
        if observed["voice"].nunique() < FEWEST_SPEAKERS:
            return None
        splits = ((observed[fold != k], observed[fold == k]) for k in range(FOLDS))
        unseen = pd.concat([_cells(Expectations.fit(a), b) for a, b in splits], ignore_index=True)
        voices = observed.groupby("speaker")["voice"].first()
        unseen = unseen.assign(voice=unseen["speaker"].map(voices))
        unseen = unseen[unseen.groupby(KEY)["voice"].transform("nunique") >= FEWEST_SPEAKERS]
        if unseen.empty:
            return None
        spreads = pd.concat(_spreads(cells) for _, cells in unseen.groupby("measure"))
        norms = cls(accent, Expectations.fit(observed), spreads.reset_index(), {})
        found = norms._test(unseen).dropna(subset="p_corrected")
        found = found[found.groupby("speaker")["speaker"].transform("size") >= USUAL_TESTS]
        least = (found["p"] * found["tests"]).groupby([_family(found), found["speaker"]]).min()
        by_family = least.groupby(level=0)
        strictness = ALPHA / by_family.quantile(ALPHA / FAMILIES)
        # Too few natives cannot show that a laxer test would err so seldom.
        strictness = strictness.clip(lower=1.0 * (by_family.size() < FAMILIES / ALPHA))
        return replace(norms, strictness=strictness.to_dict())

    def without_variants(self) -> Self:
        return replace(self, spreads=self.spreads[self.spreads["measure"] != "variant"])

    def compare(self, observed: pd.DataFrame) -> pd.DataFrame:
        """A row for each CELL that has a norm: what is `expected`, the natives' `sd`, and the test.

        The interval leaves out zero if a native would hardly lie so far away on any measure.
        """
        columns = ["expected", "sd", "difference", "ci_low", "ci_high", "p_corrected", "size"]
        return self._test(_cells(self.expectations, observed))[[*CELL, *columns]]

    def _test(self, cells: pd.DataFrame) -> pd.DataFrame:
        cells = cells.drop(columns="variance").merge(self.spreads, on=KEY)
        tested, family = can_be_tested(cells), _family(cells)
        tests = tested.groupby([cells["speaker"], family]).transform("sum")
        strictness = family.map(self.strictness).astype(float).fillna(1)
        cells["tests"] = FAMILIES * (tests * strictness).clip(lower=1)
        is_rate = family == "variant"
        cells = cells.join(pd.concat([_of_rates(cells[is_rate]), _of_means(cells[~is_rate])]))
        difference = cells["value"] - cells["expected"]
        found = {
            "difference": difference,
            "ci_low": cells["value"] - cells["highest"],
            "ci_high": cells["value"] - cells["lowest"],
            "p_corrected": (cells["p"] * cells["tests"]).clip(upper=1),
            "size": difference / cells["error"],
        }
        return cells.join(pd.DataFrame(found).where(tested, axis="index"))


def _cells(expectations: Expectations, observed: pd.DataFrame) -> pd.DataFrame:
    means = observed.groupby(CELL)["value"].mean()
    return expectations.residuals(observed).join(means).reset_index()


def _family(cells: pd.DataFrame) -> pd.Series:
    return cells["measure"].where(cells["measure"] == "variant", "mean")


def _noise(cells: pd.DataFrame, share: pd.Series | float) -> pd.Series:
    """The variance of a speaker's mean, in variances of a token."""
    return share + (1 - share) / cells["tokens"] + cells["uncertainty"]


def _of_means(cells: pd.DataFrame) -> pd.DataFrame:
    """What is `expected`, the natives' range from `lowest` to `highest`, and the plain `p`."""
    error = np.sqrt(cells["variance"] * _noise(cells, cells["share"]))
    in_logs, residual = cells["measure"].isin(SCALED), cells["residual"]

    def at(offset: pd.Series | float) -> pd.Series:
        step = offset - residual
        return (cells["value"] + step).mask(in_logs, cells["value"] * np.exp(step.where(in_logs)))

    margin = -stdtrit(FREEDOM, ALPHA / 2 / cells["tests"]) * error
    unit = at(0).where(in_logs, 1) * np.sqrt(FREEDOM / (FREEDOM - 2))
    return pd.DataFrame(
        {"expected": at(0), "lowest": at(-margin), "highest": at(margin), "error": unit * error}
        | {"sd": unit * np.sqrt(cells["variance"] * cells["share"])}
        | {"p": 2 * stdtr(FREEDOM, -(residual / error).abs())}
    )


def _of_rates(cells: pd.DataFrame) -> pd.DataFrame:
    """The same for variants."""
    rate, tokens, count = _rate(cells), cells["tokens"].to_numpy(), _count(cells)
    a, b = _shapes(cells, rate, cells["share"])
    # All the counts that each cell could have had, end to end
    cell = np.repeat(np.arange(len(cells)), tokens + 1)
    first = np.cumsum(tokens + 1) - (tokens + 1)
    counts = np.arange(len(cell)) - first[cell]
    mass = pd.Series(np.exp(_beta_binomial(counts, tokens[cell], a[cell], b[cell])))
    p = 2 * np.minimum(mass.groupby(cell).cumsum(), mass[::-1].groupby(cell[::-1]).cumsum()[::-1])
    usual = p * cells["tests"].to_numpy()[cell] >= ALPHA
    rates = pd.Series(counts / tokens[cell])[usual].groupby(cell[usual])
    return pd.DataFrame(
        {"expected": rate, "lowest": rates.min().to_numpy(), "highest": rates.max().to_numpy()}
        | {"error": np.sqrt(rate * (1 - rate) * _noise(cells, cells["share"]))}
        | {"sd": np.sqrt(rate * (1 - rate) * cells["share"]), "p": p.to_numpy()[first + count]}
    )


def _rate(cells: pd.DataFrame, least: pd.Series | float = LEAST_RATE) -> pd.Series:
    return (cells["value"] - cells["residual"]).clip(least, 1 - LEAST_RATE)


def _count(cells: pd.DataFrame) -> np.ndarray:
    return (cells["value"] * cells["tokens"]).round().to_numpy(int)


def _shapes(
    cells: pd.DataFrame, rate: pd.Series, share: pd.Series | float
) -> tuple[np.ndarray, np.ndarray]:
    """Of the beta distribution of the natives' rates."""
    size = 1 / (share + (1 - share) * cells["uncertainty"] / (1 + cells["uncertainty"])) - 1
    return (size * rate).to_numpy(), (size * (1 - rate)).to_numpy()


def _beta_binomial(k: np.ndarray, n: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The log probability of k in n, without the half second to import scipy.stats."""
    logs = betaln(k + a, n - k + b) - betaln(a, b) - betaln(k + 1, n - k + 1)
    return np.asarray(logs - np.log(n + 1))


def _spreads(cells: pd.DataFrame) -> pd.DataFrame:
    """For the sounds of one measure, by maximum likelihood over SHARES."""
    fit = _fit_rates if cells["measure"].iloc[0] == "variant" else _fit_means
    found = {share: fit(cells, share) for share in SHARES}
    own = pd.DataFrame({share: logs for share, (_, logs) in found.items()})
    own = own.groupby(cells["sound"]).sum()
    best = (own + PRIOR_SPEAKERS * own.sum() / len(cells)).idxmax(axis="columns")
    return pd.DataFrame({"speakers": cells.groupby(KEY)["voice"].nunique()}).assign(
        variance=[found[share][0][name] for name, share in best.items()], share=best.to_numpy()
    )


def _fit_rates(cells: pd.DataFrame, share: float) -> tuple[pd.Series, pd.Series]:
    """As `_fit_means`. A rate's variance follows from the rate, so none is kept."""
    # At LEAST_RATE, a variant that no native has would seem to be used by a very few.
    least = cells.groupby("sound")["value"].transform("mean").clip(LEAST_RATE**2, LEAST_RATE)
    shapes = _shapes(cells, _rate(cells, least), share)
    logs = _beta_binomial(_count(cells), cells["tokens"].to_numpy(), *shapes)
    return pd.Series(np.nan, cells["sound"].unique()), pd.Series(logs, cells.index)


def _fit_means(cells: pd.DataFrame, share: float) -> tuple[pd.Series, pd.Series]:
    """The variance of each sound's tokens, and each cell's log likelihood."""
    noise, tokens = _noise(cells, share), cells["tokens"]
    within = (cells["variance"] * (tokens - 1)).fillna(0) / (1 - share)
    squares = cells["residual"] ** 2 / noise + within
    sums, counts = (column.groupby(cells["sound"]).sum() for column in (squares, tokens))
    variances = (sums + PRIOR_SPEAKERS * sums.sum() / counts.sum()) / (counts + PRIOR_SPEAKERS)
    variance = cells["sound"].map(variances)
    logs = tokens * np.log(variance) + np.log(noise) + (tokens - 1) * np.log(1 - share)
    return variances, -(logs + squares / variance) / 2
