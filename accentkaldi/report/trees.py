"""Trees as Newick and as pictures. A linkage is scipy's: rows of (left, right, height, size)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from accentkaldi.report.style import INK, figure

LEAF_INCHES = 0.15


def quoted(name: str) -> str:
    """A name as one word of Newick or NEXUS, where a bare underscore would be read as a space."""
    plain = name.isascii() and name.isalnum() and name[0].isalpha()
    return name if plain else "'" + name.replace("'", "''") + "'"


def newick(linkage: np.ndarray, names: Sequence[str], support: np.ndarray | None = None) -> str:
    """The path between two leaves is as long as the height at which they join.

    `support` holds a share for each row of the linkage, and is written as a percentage.
    """
    texts = dict(enumerate(map(quoted, names)))
    heights = node_heights(linkage)
    for row, children in enumerate(linkage[:, :2].astype(int)):
        node = len(names) + row
        branches = (f"{texts.pop(c)}:{(heights[node] - heights[c]) / 2:.6g}" for c in children)
        label = "" if support is None or np.isnan(support[row]) else f"{100 * support[row]:.0f}"
        texts[node] = f"({','.join(branches)}){label}"
    return texts.popitem()[1] + ";\n"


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
    waiting, placed = [2 * leaves - 2], 0
    while waiting:
        node = waiting.pop()
        if node < leaves:
            places[node], placed = placed, placed + 1
        else:
            waiting.extend(children[node - leaves, ::-1])
    for row, pair in enumerate(children):
        places[leaves + row] = places[pair].mean()
    return places


def plot_dendrogram(
    axes: Axes,
    linkage: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    support: np.ndarray | None = None,
) -> None:
    """Draw with the root on the left. `colours` gives each name a dot."""
    leaves = len(names)
    heights, places = node_heights(linkage), node_places(linkage)
    forks = [
        [(heights[a], places[a]), (top, places[a]), (top, places[b]), (heights[b], places[b])]
        for (a, b), top in zip(linkage[:, :2].astype(int), heights[leaves:], strict=True)
    ]
    axes.add_collection(LineCollection(forks, colors=INK, linewidths=0.7))
    if colours is not None:
        axes.scatter(heights[:leaves], places[:leaves], s=16, c=colours, zorder=3, clip_on=False)
    for node, share in enumerate([] if support is None else support[:-1], start=leaves):
        if share >= 0.5:
            axes.annotate(
                f"{100 * share:.0f}",
                (heights[node], places[node]),
                xytext=(-1.5, 1),
                textcoords="offset points",
                ha="right",
                va="bottom",
                fontsize=5.5,
            )
    axes.set(xlim=(1.04 * heights.max() or 1, 0), ylim=(leaves - 0.3, -0.9))
    axes.set_yticks(places[:leaves], labels=names)
    axes.tick_params(axis="y", length=0, pad=5, labelleft=False, labelright=True)
    axes.spines["left"].set_visible(False)


def draw_dendrogram(
    linkage: np.ndarray,
    names: Sequence[str],
    *paths: Path,
    title: str = "",
    axis: str = "distance",
    colours: Sequence[str] | None = None,
    support: np.ndarray | None = None,
) -> None:
    """Save a dendrogram, tall enough for every name, as each .svg, .pdf or .png path."""
    with figure(*paths, size=(5, 0.9 + LEAF_INCHES * max(len(names), 6))) as canvas:
        axes = canvas.add_subplot(title=title, xlabel=axis)
        plot_dendrogram(axes, linkage, names, colours, support)
