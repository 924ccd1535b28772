"""How much of a distance matrix a property of the speakers explains.

The measure is the R squared of Anderson's permutational analysis of variance (PERMANOVA).
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from accentkaldi.analysis.projection import gram, nearest

PERMUTATIONS = 199
LEAST_NUMBERS = 8  # fewer distinct whole numbers are likely to be codes for categories
MOST_SPEAKERS = 1000  # a random sample of this size settles the share well enough


def check_columns(distances: np.ndarray, table: pd.DataFrame, seed: int) -> list[dict[str, Any]]:
    """A check of each column that could explain anything.

    `p_corrected` is how often the best of all the columns does as well once they are shuffled
    (the method of Westfall and Young), so it allows for how many were tried.
    """
    found = (_check_column(distances, column, seed) for _, column in table.items())
    checks = [check for check in found if check]
    best = np.max([scores for _, scores in checks], axis=0) if checks else np.zeros(0)
    return [
        check | {"p_corrected": float(np.mean(best >= scores[0] - 1e-9))}
        for check, scores in checks
    ]


def as_numbers(column: pd.Series) -> pd.Series | None:
    """The column as numbers, if it is a measurement and not codes for categories."""
    numbers = pd.to_numeric(column, errors="coerce")
    every = np.isfinite(numbers).sum() == column.notna().sum()
    is_coded = numbers.nunique() < LEAST_NUMBERS and not (numbers.dropna() % 1).any()
    return numbers if every and not is_coded else None


def _check_column(
    distances: np.ndarray, column: pd.Series, seed: int
) -> tuple[dict[str, Any], np.ndarray] | None:
    """The check, and how surprising the column is, and then each of its shuffles.

    None if the column can explain nothing: it is constant, or nearly as varied as names are.
    """
    random = np.random.default_rng(seed)
    known = np.flatnonzero(column.notna())
    values, distances = column.iloc[known], distances[np.ix_(known, known)]
    numbers, codes = as_numbers(values), pd.factorize(values)[0]

    sample = random.permutation(len(known))[:MOST_SPEAKERS]
    design = pd.get_dummies(codes[sample]) if numbers is None else numbers.iloc[sample].to_frame()
    if len(sample) < max(4, 1.5 * design.shape[1]) or len(set(codes[sample])) < 2:
        return None
    inner = gram(distances[np.ix_(sample, sample)])
    if not np.trace(inner) > 0:
        return None
    basis = _centred_basis(design.to_numpy(float))

    def explained(directions: np.ndarray) -> float:
        return float(((inner @ directions) * directions).sum() / np.trace(inner))

    shuffled = (random.permutation(basis) for _ in range(PERMUTATIONS))
    shares = np.array([explained(basis), *map(explained, shuffled)])
    check = {
        "column": column.name,
        "kind": "category" if numbers is None else "number",
        "speakers": len(known),
        "explained": shares[0],
        "chance": basis.shape[1] / (len(sample) - 1),
        "p_value": np.mean(shares >= shares[0] - 1e-12),
        **(_neighbours(distances, codes) if numbers is None else {}),
    }
    return check, _surprise(shares)


def _surprise(shares: np.ndarray) -> np.ndarray:
    """Minus log p under a beta distribution like theirs, so that columns of any kind compare."""
    shares = shares.clip(1e-9, 1 - 1e-9)
    size = shares.mean() * (1 - shares.mean()) / (shares.var() + 1e-12) - 1
    p = scipy.stats.beta.sf(shares, shares.mean() * size, (1 - shares.mean()) * size)
    return -np.log(np.nan_to_num(p, nan=1) + 1e-300)


def same_neighbour(distances: np.ndarray, values: np.ndarray) -> float:
    """The share of speakers whose nearest has their value."""
    return float(np.mean(values[nearest(distances, 1)[:, 0]] == values))


def _centred_basis(design: np.ndarray) -> np.ndarray:
    vectors, sizes, _ = np.linalg.svd(design - design.mean(0), full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes[0]]


def _neighbours(distances: np.ndarray, codes: np.ndarray) -> dict[str, float]:
    sizes = np.bincount(codes)
    return {
        "same_neighbour": same_neighbour(distances, codes),
        "same_neighbour_chance": float(sizes @ (sizes - 1) / len(codes) / (len(codes) - 1)),
    }
