"""The tree of the speakers: which splits beat chance, their support, and the clusters."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from accentkaldi.analysis.clustering import ward_linkage
from accentkaldi.analysis.inference import SMALLEST_GROUP, Estimate
from accentkaldi.analysis.profiles import TINY, Profiles
from accentkaldi.analysis.projection import project

REPLICATES = 100
FALSE_ALARMS = 0.02  # under the usual 5%, since real speakers are not quite Gaussian
MOST_TESTED = 150  # speakers of a branch, drawn at random
MOST_CLUSTERS = 12


def real_splits(linkage: np.ndarray, distances: np.ndarray, seed: int = 0) -> np.ndarray:
    """For each row of a linkage, whether its speakers are more than one continuous population.

    A row is tested only if all above it passed, at a level in proportion to its speakers. That
    bounds the false alarms of the whole tree (Kimes et al., "Statistical significance for
    hierarchical clustering").
    """
    size, random = len(distances), np.random.default_rng(seed)
    real = np.zeros(len(linkage), bool)
    waiting = [hierarchy.to_tree(linkage)] if len(linkage) else []
    while waiting and real.sum() + 1 < MOST_CLUSTERS:
        node = waiting.pop(np.argmax([branch.dist for branch in waiting]))
        if node.count < SMALLEST_GROUP:
            continue
        members = random.permutation(node.pre_order())[:MOST_TESTED]
        p = _continuum_p(distances[np.ix_(members, members)], random)
        if p < FALSE_ALARMS * node.count / size:
            real[node.id - size] = True
            waiting += [node.left, node.right]
    return real


def _continuum_p(distances: np.ndarray, random: np.random.Generator) -> float:
    """How often one Gaussian divides in two as cleanly, as in SigClust (Liu et al., "Statistical
    significance of clustering for high-dimension, low-sample size data").

    SigClust must estimate the Gaussian's covariance. Rotating the speakers into each other keeps
    the sample's own, and any Gaussian is as likely to give one rotation as another.
    """
    points = project(distances, len(distances) - 1)
    lengths = np.linalg.norm(points, axis=0)
    draws = random.standard_normal((REPLICATES, *points.shape))
    rotations = np.linalg.qr(draws - draws.mean(1, keepdims=True)).Q
    null = np.array([_separation(axes * lengths) for axes in rotations])
    excess = Estimate(_separation(points) - null.mean(), null.std(ddof=1) + TINY, REPLICATES - 1)
    return float(excess.p_value() / 2) if excess.value > 0 else 1.0


def _separation(points: np.ndarray) -> float:
    """The log of the variance between Ward's two clusters over that within them.

    Points far from the centre are drawn in first: a few strong accents are a tail, not a cluster.
    """
    radii = np.linalg.norm(points, axis=1, keepdims=True) + TINY
    gains = hierarchy.ward(points * np.minimum(np.median(radii) / radii, 1))[:, 2] ** 2 + TINY
    return float(np.log(gains[-1] / gains[:-1].sum()))


def real_branches(linkage: np.ndarray, real: np.ndarray) -> np.ndarray:
    """For each row of a linkage, whether a real split parts its speakers from the rest."""
    children = linkage[real, :2].astype(int).ravel() - (len(linkage) + 1)
    return np.isin(np.arange(len(linkage)), children)


def resampled_trees(profiles: Profiles, distances: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Trees from items drawn with replacement. A pair left with none keeps its distance."""
    items = len(profiles.vectors)
    each = np.empty((items, len(profiles) * (len(profiles) - 1) // 2), np.float32)
    for item in range(items):
        each[item] = squareform(profiles.item_distances(profiles, item), checks=False)
    draws = np.random.default_rng(seed).multinomial(items, np.full(items, 1 / items), REPLICATES)
    spoken = profiles.spoken.astype(np.float32)
    for counts in draws.astype(np.float32):
        shared, total = (spoken * counts) @ spoken.T, squareform(counts @ each)
        yield ward_linkage(np.where(shared > 0, total / np.maximum(shared, 1), distances))


def claimed_support(support: np.ndarray) -> np.ndarray:
    """NaN for a branch that is not claimed. A reference keeps 0, which reads as a figure."""
    return np.where(support > 0, support, np.nan)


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

    Unless the `count` is given, the cut passes through the `real` splits.
    """
    if not len(linkage):
        return np.ones(1, int)
    if count:
        labels = hierarchy.fcluster(linkage, count, "maxclust") - 1
    else:
        labels = hierarchy.fcluster(linkage, 0.5, "monocrit", monocrit=real.astype(float)) - 1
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
