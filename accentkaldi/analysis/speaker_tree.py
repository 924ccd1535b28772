"""The tree of the speakers, its support from resampling words, and the clusters cut from it."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

from accentkaldi.metrics.profiles import Profiles

REPLICATES = 100
MOST_CLUSTERS = 12


def ward_linkage(distances: np.ndarray) -> np.ndarray:
    """Average linkage would peel off the strongest accents one by one; Ward's finds groups."""
    if len(distances) < 2:
        return np.empty((0, 4))
    return hierarchy.linkage(squareform(np.asarray(distances, float), checks=False), "ward")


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


def cut(linkage: np.ndarray, distances: np.ndarray, count: int | None) -> np.ndarray:
    """Each speaker's cluster, from 1 in order of size. By default the best silhouette decides."""
    size = len(distances)
    if size < 2:
        return np.ones(size, int)
    counts = [count] if count else range(2, min(MOST_CLUSTERS, size // 2) + 1)
    cuts = [hierarchy.fcluster(linkage, number, "maxclust") for number in counts]
    if not count:
        cuts = [labels for labels in cuts if labels.max() > 1]
        cuts.sort(key=lambda labels: -silhouette_score(distances, labels, metric="precomputed"))
    labels = cuts[0] - 1 if cuts else np.zeros(size, int)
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


def _sum_up(linkage: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """The leaves' values, then for each row of the linkage the sum of those under it."""
    nodes = np.zeros((2 * len(leaves) - 1, *leaves.shape[1:]), leaves.dtype)
    nodes[: len(leaves)] = leaves
    for node, (left, right) in enumerate(linkage[:, :2].astype(int), len(leaves)):
        nodes[node] = nodes[left] + nodes[right]
    return nodes
