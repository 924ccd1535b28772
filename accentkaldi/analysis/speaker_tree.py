"""The tree of the speakers: which splits beat chance, their support, and the clusters."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import gammaln

from accentkaldi.analysis.clustering import ward_linkage
from accentkaldi.metrics.profiles import TINY, Profiles, directions

REPLICATES = 100
FALSE_ALARMS = 0.05  # the share of trees of noise that may have a real split
MOST_CLUSTERS = 12
CLEAR_GAP = 1.15  # a ratio of two successive heights


def real_splits(linkage: np.ndarray, profiles: Profiles) -> np.ndarray:
    """For each row of a linkage, whether its two sides differ by more than chance.

    Chance is that each word falls as it will, whatever the speaker's other words are. The share
    of variance between two sides then follows a beta distribution. A tree can choose any of the
    ways to split the speakers, so the test is corrected for all of them. That also covers whatever
    weighting chose the tree. A split counts only if all those above it do.
    """
    size, real = len(profiles), np.zeros(len(linkage), bool)
    inner, squares = np.zeros((size, size)), 0.0
    for part in map(directions, profiles.vectors):
        cosines = part @ part.T
        inner += cosines
        squares += float(np.square(cosines).sum() - np.square(cosines.diagonal()).sum())
    if size < 3 or not squares:
        return real
    dimensions = inner.diagonal().mean() ** 2 * size * (size - 1) / squares
    waiting = [hierarchy.to_tree(linkage)]
    while waiting:
        node = waiting.pop()
        if node.count < 3:
            continue
        members, left = node.pre_order(), node.left.count
        own = inner[np.ix_(members, members)]
        contrast = np.where(np.arange(node.count) < left, 1 / left, -1 / (node.count - left))
        between = contrast @ own @ contrast / (contrast @ contrast)
        share = between / (own.trace() - own.sum() / node.count + TINY)
        ways = gammaln(node.count + 1) - gammaln(left + 1) - gammaln(node.count - left + 1)
        if _log_tail(share, node.count, dimensions) + ways + np.log(size) < np.log(FALSE_ALARMS):
            real[node.id - size] = True
            waiting += [node.left, node.right]
    return real


def real_branches(linkage: np.ndarray, real: np.ndarray) -> np.ndarray:
    """For each row of a linkage, whether a real split parts its speakers from the rest."""
    children = linkage[real, :2].astype(int).ravel() - (len(linkage) + 1)
    return np.isin(np.arange(len(linkage)), children)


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


def cut(linkage: np.ndarray, real: np.ndarray, count: int | None = None) -> np.ndarray:
    """Each speaker's cluster, numbered from 1 in order of size.

    Unless the `count` is given, the cut passes through `real` splits alone.
    """
    if not len(linkage):
        return np.ones(1, int)
    labels = hierarchy.fcluster(linkage, count or _natural_count(linkage, real), "maxclust") - 1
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


def _log_tail(share: float, speakers: int, dimensions: float) -> float:
    """Chernoff's bound on the beta distribution's tail, which is far too small to compute."""
    expected = 1 / (speakers - 1)
    if share <= expected:
        return 0.0
    rest = (1 - expected) * np.log((1 - expected) / max(1 - share, TINY))
    return float(-dimensions * (speakers - 1) / 2 * (expected * np.log(expected / share) + rest))


def _natural_count(linkage: np.ndarray, real: np.ndarray) -> int:
    """The finest cut that passes through a clear gap in the heights, or else the widest gap."""
    allowed = 1 + np.cumprod(real[::-1]).sum()
    heights = linkage[::-1, 2][: min(MOST_CLUSTERS, (len(linkage) + 1) // 2, allowed)]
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
