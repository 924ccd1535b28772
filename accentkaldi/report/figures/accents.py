"""Figures of accent groups, after Ghorshi, Vaseghi and Yan."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from accentkaldi.report.colours import main_categories
from accentkaldi.report.figures.common import name_points, saved
from accentkaldi.report.figures.style import COLOURS, GREY, INK, MISSING, shorten
from accentkaldi.report.naming import PhoneLabels, accent_trees
from accentkaldi.report.pairs import Pair
from accentkaldi.report.trees import plot_dendrogram, tree_arrays, tree_height
from accentkaldi.store.results import Results

MOST_PAIRS = 10  # that get figures of their own; every pair gets its Newick tree
MOST_INTERVALS = 45
MOST_GROUPS = 12
RANKED_PHONES = 15


def draw_accents(results: Results, pairs: list[Pair], phones: PhoneLabels) -> None:
    if not pairs:
        return
    trees, categories = accent_trees(results), main_categories(results)
    _draw_intervals(results, pairs[:MOST_INTERVALS])
    if len(trees["accents"]["names"]) > 2:
        _draw_tree(results, "accent_tree", trees["accents"], trees["accents"]["names"])
    for stem in [stem for stem, tree in trees.items() if "group" in tree][:MOST_GROUPS]:
        labels = [phones.label(phone) for phone in trees[stem]["names"]]
        _draw_tree(results, stem, trees[stem], labels, trees[stem]["group"])
    for pair in pairs[:MOST_PAIRS]:
        _draw_pair(results, pair, phones)
        if tree := trees.get(stem := f"{pair.stem}-vowels"):
            leaves = zip(tree["phones"], tree["groups"], strict=True)
            labels = [f"{phones.label(phone)} {shorten(group, 16)}" for phone, group in leaves]
            looks = [categories.look_of(group) for group in tree["groups"]]
            _draw_tree(results, stem, tree, labels, _pair_name(pair), looks)


def _pair_name(pair: Pair) -> str:
    return f"{shorten(pair.group, 18)} – {shorten(pair.base, 18)}"


def _draw_intervals(results: Results, pairs: list[Pair]) -> None:
    """A pair is blue if it may be called two accents. A confound is named beside it."""
    pairs = sorted(pairs, key=lambda pair: -pair.distance["adjusted"])
    table, rows = pd.DataFrame(pair.distance for pair in pairs), range(len(pairs))
    colours = [COLOURS[0] if pair.apart else GREY for pair in pairs]
    labels = [_pair_name(p) + (f" (may be {p.confound})" if p.confound else "") for p in pairs]
    with saved(results, "accent_distances", 0.8 + 0.17 * max(len(pairs), 4), 5) as canvas:
        axes = canvas.add_subplot(xlabel="distance (bits), with 95% interval")
        axes.axvline(0, color=MISSING, linewidth=0.8)
        axes.hlines(rows, table["ci_low"], table["ci_high"], colours, linewidth=1.2)
        axes.scatter(table["adjusted"], rows, 18, colours, zorder=3)
        axes.set_yticks(rows, labels=labels)
        axes.set_ylim(len(pairs) - 0.4, -0.6)


def _draw_tree(
    results: Results,
    stem: str,
    tree: dict[str, Any],
    labels: list[str],
    title: str = "",
    looks: list[tuple[str, str]] | None = None,
) -> None:
    linkage, support = tree_arrays(tree)
    colours, markers = zip(*looks, strict=True) if looks else (None, None)
    with saved(results, stem, tree_height(len(labels)), 2.7 if "group" in tree else 4.2) as canvas:
        axis = "cross entropy of cepstra (bits)" if title else "distance (bits)"
        axes = canvas.add_subplot(title=shorten(title, 40), xlabel=axis)
        plot_dendrogram(axes, linkage, labels, colours, support, markers)


def _draw_pair(results: Results, pair: Pair, phones: PhoneLabels) -> None:
    table: pd.DataFrame = pair.phones
    top = table.head(RANKED_PHONES)
    labels = [phones.label(p, shorten(pair.words.get(("phone", p), ""), 16)) for p in top["phone"]]
    with saved(results, f"{pair.stem}-phones", 3.2) as canvas:
        bars, cloud = canvas.subplots(1, 2)
        bars.barh(range(len(top)), top["contribution"], color=COLOURS[0], height=0.7)
        bars.set_yticks(range(len(top)), labels=labels)
        bars.tick_params(axis="y", length=0)
        bars.locator_params(axis="x", nbins=5)
        bars.set(ylim=(len(top) - 0.4, -0.6), xlabel="contribution (bits)", title=_pair_name(pair))
        _plot_inter_against_intra(cloud, table, phones)


def _plot_inter_against_intra(axes: Axes, table: pd.DataFrame, phones: PhoneLabels) -> None:
    """The paper's figure 5. A phone above the diagonal differs more between groups than within."""
    intra, inter = (table["intra_a"] + table["intra_b"]).to_numpy() / 2, table["inter"].to_numpy()
    points = np.c_[intra, inter]
    axes.scatter(intra, inter, 10, COLOURS[0], linewidths=0, zorder=3)
    axes.axline((intra.min(), intra.min()), slope=1, color=MISSING, linewidth=0.8)
    axes.margins(0.09)
    axes.set(xlabel="within the groups (bits)", ylabel="between the groups (bits)")
    axes.locator_params(nbins=5)
    order = np.argsort(intra - inter, kind="stable")  # those that differ most are named first
    names = [(phones.ipa(table["phone"].iloc[row]), points[row], INK) for row in order]
    name_points(axes, (2.3, 2.6), names, points, optional=True)
