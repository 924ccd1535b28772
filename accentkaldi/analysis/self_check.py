"""How much of a distance matrix a property of the speakers explains.

The measure is the R squared of Anderson's permutational analysis of variance (PERMANOVA).
"""

from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.projection import gram, nearest

PERMUTATIONS = 199
MOST_SPEAKERS = 1000  # a random sample of this size settles the share well enough


def check_column(distances: np.ndarray, column: pd.Series, seed: int) -> dict[str, Any] | None:
    """None if the column can explain nothing: it is constant, or nearly as varied as names are."""
    random = np.random.default_rng(seed)
    known = np.flatnonzero(column.notna())
    values, distances = column.iloc[known], distances[np.ix_(known, known)]
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
    numeric = bool(np.isfinite(numbers).all())
    codes = pd.factorize(values)[0]

    sample = random.permutation(len(known))[:MOST_SPEAKERS]
    design = pd.DataFrame(numbers[sample]) if numeric else pd.get_dummies(codes[sample])
    if len(sample) < max(4, 1.5 * design.shape[1]) or len(set(codes[sample])) < 2:
        return None
    inner = gram(distances[np.ix_(sample, sample)])
    if not np.trace(inner) > 0:
        return None
    basis = _centred_basis(design.to_numpy(float))

    def explained(directions: np.ndarray) -> float:
        return float(((inner @ directions) * directions).sum() / np.trace(inner))

    share = explained(basis)
    as_large = sum(
        explained(random.permutation(basis)) >= share - 1e-12 for _ in range(PERMUTATIONS)
    )
    result = {
        "column": column.name,
        "kind": "number" if numeric else "category",
        "speakers": len(known),
        "explained": share,
        "chance": basis.shape[1] / (len(sample) - 1),
        "p_value": (as_large + 1) / (PERMUTATIONS + 1),
    }
    return result if numeric else result | _neighbours(distances, codes)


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
