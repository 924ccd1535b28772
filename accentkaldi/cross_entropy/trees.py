"""Minimum cross entropy trees (equations 6 and 7: average linkage), and how stable they are."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import cophenet

from accentkaldi.analysis.clustering import average_linkage, clade_support, clades
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.cross_entropy.distances import Comparison
from accentkaldi.metrics.cross_entropy import Mixtures, cross_entropy_table, grid_for
from accentkaldi.metrics.reestimation import StateStatistics
from accentkaldi.phonetics.inventory import Inventory

SPLITS = 10  # of every group into two halves
GRID_POINTS, GRID_REACH = 96, 5.0

Tree = dict[str, Any]


def accent_tree(comparison: Comparison, random: np.random.Generator) -> Tree:
    design = comparison.design
    halves = [
        comparison.distances(half) for _ in range(SPLITS) for half in design.draw_halves(random, 2)
    ]
    return _tree(design.groups, np.array([comparison.distances(), *halves]))


def phone_trees(
    models: Sequence[Mapping[str, Mixtures]],
    phones: Mapping[str, Sequence[StateStatistics]],
    design: Design,
    random: np.random.Generator,
) -> tuple[list[Tree], list[Tree]]:
    """A tree of each group's phones, and one of the vowels of each pair of groups.

    `models` are the groups' own. The models of half a group are re-estimated from `phones`.
    """
    leaves = [(group, phone) for group, model in enumerate(models) for phone in model]
    versions = [[models[group][phone] for group, phone in leaves]]
    halves = [design.weights(half) for _ in range(SPLITS) for half in design.draw_halves(random)]
    weights = np.array(halves) * np.bincount(design.group)[:, None] / 2
    estimates = {
        phone: Mixtures.stack([state.estimate(weights) for state in states], axis=2)
        for phone, states in phones.items()
    }
    versions += [[estimates[p][half, group] for group, p in leaves] for half in range(len(halves))]

    group = np.array([group for group, _ in leaves])
    names = np.array([phone for _, phone in leaves])
    vowel = np.isin(names, list(Inventory.of(names.tolist()).vowels))
    pairs = list(combinations(range(len(models)), 2))
    within = [np.flatnonzero(group == number) for number in range(len(models))]
    crossed = [np.flatnonzero(np.isin(group, pair) & (vowel | ~vowel.any())) for pair in pairs]
    tables = np.array([_between_phones(version) for version in versions])

    phonetic = []
    for name, rows in zip(design.groups, within, strict=True):
        tree = _tree(names[rows].tolist(), tables[:, rows][:, :, rows])
        wrong = misplaced(tree["linkage"], vowel[rows])
        phonetic.append({"group": name, **tree, "misplaced": names[rows][wrong].tolist()})
    cross_accent = []
    for (a, b), rows in zip(pairs, crossed, strict=True):
        groups = [design.groups[number] for number in group[rows]]
        labels = [f"{name} {phone}" for name, phone in zip(groups, names[rows], strict=True)]
        tree = _tree(labels, tables[:, rows][:, :, rows])
        pair = {"group_a": design.groups[a], "group_b": design.groups[b]}
        cross_accent.append({**pair, **tree, "groups": groups, "phones": names[rows].tolist()})
    return phonetic, cross_accent


def misplaced(linkage: np.ndarray, vowel: np.ndarray) -> np.ndarray:
    """The leaves on the wrong side of the branch that best parts vowels from consonants."""
    inside = [np.zeros(len(vowel), bool), *np.eye(len(vowel), dtype=bool)]
    for clade in clades(linkage):
        inside.append(np.array([clade >> leaf & 1 for leaf in range(len(vowel))], bool))
    return min((side != vowel for branch in inside for side in (branch, ~branch)), key=np.sum)


def _between_phones(models: Sequence[Mixtures]) -> np.ndarray:
    """Equation 2 between all these phone models."""
    grid = grid_for(Mixtures.stack(models), GRID_POINTS, GRID_REACH).astype(np.float32)
    marginals = np.array([model.log_marginals(grid).ravel() for model in models])
    return cross_entropy_table(marginals)


def _tree(names: list[str], distances: np.ndarray) -> Tree:
    """From the distances of all the speakers, and then those of each half of each split."""
    linkage, *halves = map(average_linkage, distances)
    stability = None
    if len(names) > 2:
        heights = [cophenet(half) for half in halves]
        agreement = [
            np.corrcoef(one, other)[0, 1] if np.ptp(one) and np.ptp(other) else 0
            for one, other in zip(heights[::2], heights[1::2], strict=True)
        ]
        stability = float(np.mean(agreement))
    support = clade_support(linkage, halves)
    return {"names": names, "linkage": linkage, "support": support, "stability": stability}
