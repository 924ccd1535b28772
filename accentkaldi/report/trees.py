"""Trees as Newick and as pictures. A linkage is scipy's: rows of (left, right, height, size)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform
from scipy.cluster.hierarchy import leaves_list

from accentkaldi.report.figures.style import INK, figure, shorten

LEAF_INCHES = 0.125
FEW_JOINS = 40
LEAST_SUPPORT = 0.5  # weaker branches carry no number
SUPPORT_TEXT: dict[str, Any] = {
    "ha": "right",
    "size": 5.5,
    "in_layout": False,
    "bbox": {"color": "white", "alpha": 0.8, "pad": 0, "linewidth": 0},
}


def quoted(name: str) -> str:
    """A name as one word of Newick or NEXUS, where a bare underscore would be read as a space."""
    plain = name.isascii() and name.isalnum() and name[0].isalpha()
    return name if plain else "'" + name.replace("'", "''") + "'"


def newick(linkage: np.ndarray, names: Sequence[str], support: np.ndarray | None = None) -> str:
    """The path between two leaves is as long as the height at which they join.

    `support` holds a share for each row of the linkage, and is written as a percentage.
    """
    return nested(linkage, [quoted(name) for name in names], support) + "\n"


def nested(linkage: np.ndarray, names: Sequence[str], support: np.ndarray | None) -> str:
    """Newick from names that need no quotes."""
    texts = dict(enumerate(names))
    heights = node_heights(linkage)
    for row, children in enumerate(linkage[:, :2].astype(int)):
        node = len(names) + row
        branches = (f"{texts.pop(c)}:{(heights[node] - heights[c]) / 2:.6g}" for c in children)
        label = "" if support is None or np.isnan(support[row]) else f"{100 * support[row]:.0f}"
        texts[node] = f"({','.join(branches)}){label}"
    return texts.popitem()[1] + ";"


def node_heights(linkage: np.ndarray) -> np.ndarray:
    """Of the leaves, then the joins. A join is never put below its children, or below zero."""
    leaves = len(linkage) + 1
    heights = np.zeros(2 * leaves - 1)
    for row, (left, right, height, _) in enumerate(linkage):
        heights[leaves + row] = max(height, heights[int(left)], heights[int(right)])
    return heights


def node_places(linkage: np.ndarray) -> np.ndarray:
    """Leaves stand at 0, 1, 2, ... in tree order, and a join midway between its children."""
    leaves = len(linkage) + 1
    children = linkage[:, :2].astype(int)
    places = np.zeros(2 * leaves - 1)
    if len(linkage):
        places[leaves_list(linkage)] = range(leaves)
    for row, pair in enumerate(children):
        places[leaves + row] = places[pair].mean()
    return places


def stretched(linkage: np.ndarray) -> tuple[np.ndarray, dict[float, str]]:
    """The linkage with heights from 0 to 1, and the true heights at some ticks of that axis.

    Most joins of a large tree lie close together, so the axis gives more room where they do.
    """
    heights = node_heights(linkage)[len(linkage) + 1 :]
    known = np.unique([0, *heights])
    crowding = 0.7 if len(linkage) > FEW_JOINS else 0
    ranks = np.linspace(0, 1, len(known))
    levels = (1 - crowding) * known / (known[-1] or 1) + crowding * ranks
    ticks = {float(f"{value:.2g}") for value in np.interp([0.2, 0.45, 0.7, 0.95], levels, known)}
    if not crowding:
        ticks = {tick for tick in MaxNLocator(5).tick_values(0, known[-1]) if 0 < tick <= known[-1]}
    redrawn = linkage.copy()
    redrawn[:, 2] = np.interp(heights, known, levels)
    return redrawn, {float(np.interp(tick, known, levels)): f"{tick:g}" for tick in sorted(ticks)}


def forks(linkage: np.ndarray) -> np.ndarray:
    """For each join, the (height, place) corners of the line from one child to the other."""
    heights, places = node_heights(linkage), node_places(linkage)
    left, right = linkage[:, :2].astype(int).T
    joins = np.arange(len(linkage)) + len(linkage) + 1
    return np.dstack(
        [heights[np.c_[left, joins, joins, right]], places[np.c_[left, left, right, right]]]
    )


def plot_dendrogram(
    axes: Axes,
    linkage: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    support: np.ndarray | None = None,
    markers: Sequence[str] | None = None,
    rows: range | None = None,
) -> None:
    """Draw with the root on the left. `colours` gives each name a dot; `rows` shows only a part."""
    leaves = len(names)
    rows = rows or range(leaves)
    heights, places = node_heights(linkage), node_places(linkage)
    shown = (places > rows.start - 0.5) & (places < rows.stop - 0.5)
    axes.add_collection(LineCollection(list(forks(linkage)), colors=INK, linewidths=0.7))
    axes.set(xlim=(1.08 * heights.max() or 1, 0), ylim=(rows.stop - 0.4, rows.start - 0.8))
    axes.set_yticks([])
    axes.locator_params(axis="x", nbins=4)
    axes.spines["left"].set_visible(False)

    def beside(points: float, raised: float = 0) -> Transform:
        shift = ScaledTranslation(points / 72, raised / 72, axes.figure.dpi_scale_trans)
        return axes.transData + shift

    visible = np.flatnonzero(shown[:leaves])
    for leaf in visible.tolist():
        name = shorten(names[leaf])
        axes.text(0, places[leaf], name, transform=beside(5), va="center_baseline", size=7.5)
    if colours is not None:
        shapes = np.array(markers or ["o"] * leaves)
        for shape in sorted(set(shapes[visible])):
            alike = visible[shapes[visible] == shape]
            dots = [colours[leaf] for leaf in alike]
            axes.scatter(0 * alike, places[alike], 16, dots, marker=shape, zorder=3, clip_on=False)
    for node, share in enumerate([] if support is None else support[:-1], start=leaves):
        if share >= LEAST_SUPPORT and shown[node]:
            at = heights[node], places[node]
            axes.text(*at, f"{100 * share:.0f}", transform=beside(-1, 2), **SUPPORT_TEXT)


def draw_dendrogram(linkage: np.ndarray, names: Sequence[str], *paths: Path, axis: str) -> None:
    """Save a dendrogram, tall enough for every name, as each .svg, .pdf or .png path."""
    with figure(*paths, size=(5, tree_height(len(names)))) as canvas:
        plot_dendrogram(canvas.add_subplot(xlabel=axis), linkage, names)


def tree_height(leaves: int) -> float:
    """In inches, with room for a title and an axis."""
    return 0.9 + LEAF_INCHES * max(leaves, 5)


def tree_arrays(tree: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """The linkage and support of a tree that a stage stored as JSON."""
    return np.array(tree["linkage"], float).reshape(-1, 4), np.array(tree["support"], float)
