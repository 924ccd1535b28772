"""Trees from distances, how well the data support them, and clusters cut from them."""

from collections.abc import Iterable

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform


def average_linkage(distances: np.ndarray) -> np.ndarray:
    return _linkage(distances, "average")


def ward_linkage(distances: np.ndarray) -> np.ndarray:
    """Average linkage would peel off the strongest accents one by one; Ward's finds groups."""
    return _linkage(distances, "ward")


def _linkage(distances: np.ndarray, method: str) -> np.ndarray:
    """The tree of a square matrix, as scipy has it: (n - 1, 4), so empty for one item."""
    if len(distances) < 2:
        return np.empty((0, 4))
    return hierarchy.linkage(squareform(np.asarray(distances, float), checks=False), method)


def clades(linkage: np.ndarray) -> list[int]:
    """The leaves under each row of a linkage, as the bits of an integer."""
    members = [1 << leaf for leaf in range(len(linkage) + 1)]
    for left, right in linkage[:, :2].astype(int):
        members.append(members[left] | members[right])
    return members[len(linkage) + 1 :]


def clade_support(linkage: np.ndarray, replicates: Iterable[np.ndarray]) -> np.ndarray:
    """For each row of a linkage, the share of the replicate linkages that have the same clade."""
    wanted = clades(linkage)
    found = [set(clades(replicate)) for replicate in replicates]
    return np.array([np.mean([clade in tree for tree in found]) for clade in wanted])
