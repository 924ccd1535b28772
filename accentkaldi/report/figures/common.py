"""What several figures share."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from accentkaldi.report.colours import Categories
from accentkaldi.report.figures import style
from accentkaldi.store.results import Results

MOST_DOTS = 20_000
MOST_SHAPES = 2000  # more dots than this are drawn as one image, to keep the file small
MOST_NAMES = 40  # on a map or beside the heat map
MOST_LEAVES = 1000  # of a dendrogram; the page and the Newick file hold a tree of any size
AROUND = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
GAPS = (2.5, 9, 17, 27)  # in points, between a mark and its name
NAME: dict[str, Any] = {"ha": "center", "va": "center", "size": 7, "in_layout": False, "zorder": 5}


def saved(
    results: Results, stem: str, height: float, width: float = style.PAGE_WIDTH
) -> AbstractContextManager[Figure]:
    """`place` writes no PDF, since loading the code for that takes longer than drawing does."""
    kinds = ["svg"] if results.base else ["svg", "pdf"]
    paths = (results.folder / f"figures/{stem}.{kind}" for kind in kinds)
    return style.figure(*paths, size=(width, height))


def dot_area(speakers: int) -> float:
    """In square points: the more speakers, the smaller."""
    return float(np.clip(320 / np.sqrt(speakers), 4, 40))


def plot_speakers(axes: Axes, xy: np.ndarray, categories: Categories, area: float) -> None:
    for code in np.unique(categories.codes):
        colour, marker = categories.look(code)
        x, y = xy[categories.codes == code].T
        dots = axes.scatter(x, y, area, colour, marker=marker, linewidths=0.25, edgecolors="white")
        dots.set_rasterized(len(xy) > MOST_SHAPES)
    axes.set_aspect("equal", adjustable="datalim")


def legend_entries(categories: Categories) -> list[Line2D]:
    entries = []
    for code in sorted(np.unique(categories.codes), key=lambda code: (code < 0, code)):
        colour, marker = categories.look(code)
        name = style.shorten(categories.label(code), 22)
        label = f"{name} ({np.sum(categories.codes == code):,})"
        entries.append(Line2D([], [], color=colour, marker=marker, ms=4.5, ls="", label=label))
    return entries


def add_legend(canvas: Figure, categories: Categories, below: bool = False) -> None:
    entries = legend_entries(categories)
    canvas.legend(
        handles=entries,
        title=style.shorten(categories.name),
        loc="outside lower center" if below else "outside right upper",
        ncols=min(len(entries), 5) if below else 1,
        alignment="center" if below else "left",
        handletextpad=0.1,
        columnspacing=1,
    )


def name_points(
    axes: Axes,
    inches: tuple[float, float],
    names: Iterable[tuple[str, np.ndarray, str]],
    obstacles: np.ndarray,
    optional: bool = False,
) -> None:
    """Each (text, point, colour) in turn goes to the nearest place with room, in axes of this size.

    If that is not close, the name gets a line to its point, or is left out if it is `optional`.
    """
    axes.autoscale_view()
    corner, far = np.array([axes.get_xlim(), axes.get_ylim()]).T
    size = 72 * np.array(inches)
    scale = size / (far - corner)
    middles, halves = (obstacles - corner) * scale, np.full(obstacles.shape, 2.0)
    for text, point, colour in names:
        half = np.array([2.3 * len(text) + 1, 4.5])
        offsets = np.vstack([AROUND * (half + gap) for gap in GAPS[: 1 if optional else None]])
        places = (point - corner) * scale + offsets
        overlaps = (half + halves - abs(places[:, None] - middles)).clip(0).prod(2).sum(1)
        overlaps += 1e3 * ((places < half) | (places > size - half)).any(1)
        best = np.argmin(overlaps)
        if optional and overlaps[best]:
            continue
        middles, halves = np.vstack([middles, places[best]]), np.vstack([halves, half])
        x, y = point + offsets[best] / scale
        axes.text(x, y, text, color=colour, **NAME)
        if best >= len(AROUND):
            edge = point + (offsets[best] - np.sign(offsets[best]) * half) / scale
            axes.plot(*np.c_[point, edge], color=style.GREY, lw=0.35, scalex=False, scaley=False)


def frame(axes: Axes) -> None:
    """A plain box, for a plot whose axes have no units."""
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=style.MISSING)
