"""The tree of the speakers, its support from resampling words, and the clusters cut from it."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from accentkaldi.analysis.clustering import ward_linkage
from accentkaldi.metrics.profiles import TINY, Profiles

REPLICATES = 100
MOST_CLUSTERS = 12
CLEAR_GAP = 1.15  # a ratio of two successive heights


def resampled_trees(profiles: Profiles, distances: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Trees from parts drawn with replacement. A pair left with none keeps its distance."""
    parts = len(profiles.vectors)
    each = np.empty((parts, len(profiles) * (len(profiles) - 1) // 2), np.float32)
    for part in range(parts):
        each[part] = squareform(profiles.part_distances(profiles, part), checks=False)
    draws = np.random.default_rng(seed).multinomial(parts, np.full(parts, 1 / parts), REPLICATES)
    spoken = profiles.spoken.astype(np.float32)
    for counts in draws.astype(np.float32):
        shared, total = (spoken * counts) @ spoken.T, squareform(counts @ each)
        yield ward_linkage(np.where(shared > 0, total / np.maximum(shared, 1), distances))


def transfer_support(linkage: np.ndarray, replicates: Iterator[np.ndarray]) -> np.ndarray:
    """The transfer bootstrap of Lemoine et al., for each row of a linkage.

    It is 1 less the share of a branch's speakers who must move to make it a branch of the
    replicate. Exact matches, the classical measure, never occur for large branches.
    """
    leaves = len(linkage) + 1
    if leaves < 3:
        return np.ones(len(linkage))
    members = _sum_up(linkage, np.eye(leaves, dtype=np.int16))[leaves:]
    sizes = linkage[:, 3].astype(np.int16)
    # The root counts as one more leaf, outside every branch.
    most = np.maximum(np.minimum(sizes, leaves + 1 - sizes) - 1, 1)
    moved = []
    for replicate in replicates:
        common = _sum_up(replicate, members.T)
        others = np.append(np.ones(leaves), replicate[:, 3]).astype(np.int16)
        differing = others[:, None] + sizes - 2 * common
        moved.append(np.minimum(differing.min(0), leaves + 1 - differing.max(0)))
    return 1 - np.minimum(np.mean(moved, axis=0) / most, 1)


def cut(linkage: np.ndarray, count: int | None = None) -> np.ndarray:
    """Each speaker's cluster, numbered from 1 in order of size."""
    if not len(linkage):
        return np.ones(1, int)
    labels = hierarchy.fcluster(linkage, count or _natural_count(linkage), "maxclust") - 1
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels] + 1


def nearest_cluster(clusters: np.ndarray, distances: np.ndarray, to_old: np.ndarray) -> np.ndarray:
    """For new speakers, the cluster with the nearest centre."""
    shares = (clusters == np.unique(clusters)[:, None]) / np.bincount(clusters)[1:, None]
    spread = ((shares @ distances**2) * shares).sum(1) / 2
    return (to_old**2 @ shares.T - spread).argmin(1) + 1


def branch_of(linkage: np.ndarray, members: np.ndarray) -> int | None:
    """The row of the linkage that joins exactly these speakers; None for a single one."""
    inside = _sum_up(linkage, members.astype(int))[len(members) :]
    rows = np.flatnonzero((inside == members.sum()) & (linkage[:, 3] == members.sum()))
    return int(rows[0]) if len(rows) else None


def _natural_count(linkage: np.ndarray) -> int:
    """The finest cut that passes through a clear gap in the heights, or else the widest gap."""
    heights = linkage[::-1, 2][: min(MOST_CLUSTERS, (len(linkage) + 1) // 2)]
    gaps = heights[:-1] / (heights[1:] + TINY)
    if not len(gaps):
        return 1
    clear = np.flatnonzero(gaps >= CLEAR_GAP)
    return int(clear[-1] if len(clear) else gaps.argmax()) + 2


def _sum_up(linkage: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """The leaves' values, then for each row of the linkage the sum of those under it."""
    nodes = np.zeros((2 * len(leaves) - 1, *leaves.shape[1:]), leaves.dtype)
    nodes[: len(leaves)] = leaves
    for node, (left, right) in enumerate(linkage[:, :2].astype(int), len(leaves)):
        nodes[node] = nodes[left] + nodes[right]
    return nodes
