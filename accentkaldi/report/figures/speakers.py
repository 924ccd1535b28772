"""Figures of speakers: the map, the tree, the heat map and the geographic map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Rectangle

from accentkaldi.report.colours import main_categories, plane_colours
from accentkaldi.report.figures.common import (
    MOST_LEAVES,
    MOST_NAMES,
    MOST_SHAPES,
    add_legend,
    dot_area,
    frame,
    plot_speakers,
    saved,
)
from accentkaldi.report.figures.style import INK, PAGE_WIDTH, shorten
from accentkaldi.report.geography import locate
from accentkaldi.report.naming import number
from accentkaldi.report.people import training_speakers
from accentkaldi.report.privacy import shared_columns
from accentkaldi.report.trees import (
    FEW_JOINS,
    forks,
    node_places,
    plot_dendrogram,
    stretched,
    tree_arrays,
    tree_height,
)
from accentkaldi.store.results import Results

FEW_NAMES = 13  # that fit on a map
COLUMN_LEAVES = 105
COLUMN_INCHES = 2.8
MOST_CELLS = 600  # along a side of the heat map


def draw_map(results: Results) -> None:
    speakers, categories = results.speakers, main_categories(results)
    xy, area = speakers[["x", "y"]].to_numpy(float), dot_area(len(speakers))
    faithfulness = results.map["projection"]["faithfulness"]
    title = f"Map distances against true ones: r = {number(faithfulness, 2)}"
    with saved(results, "speaker_map", 4.6) as canvas:
        axes = canvas.add_subplot(xlabel="first dimension", ylabel="second dimension")
        axes.set_title("" if faithfulness is None else title)
        plot_speakers(axes, xy, categories, area)
        add_legend(canvas, categories)
        for name, point in zip(speakers.index, xy if len(xy) <= FEW_NAMES else [], strict=False):
            axes.annotate(shorten(name), point, (6, 3), textcoords="offset points", size=7)


def draw_tree(results: Results) -> None:
    """A tall tree is cut into columns, so that every name can be read."""
    names = list(training_speakers(results).index)
    categories = main_categories(results, len(names))
    if len(names) > MOST_LEAVES:
        return
    linkage, support = tree_arrays(results.map["tree"])
    linkage, ticks = stretched(linkage)
    axis = "Ward distance (uneven scale)" if len(linkage) > FEW_JOINS else "Ward distance"
    columns = -(-len(names) // COLUMN_LEAVES)
    rows = -(-len(names) // columns)
    width = max(PAGE_WIDTH, columns * COLUMN_INCHES)
    with saved(results, "speaker_tree", tree_height(rows) + 0.5, width) as canvas:
        for column, axes in enumerate(canvas.subplots(1, columns, squeeze=False)[0]):
            part = range(column * rows, (column + 1) * rows)
            looks = categories.colours, support, categories.markers
            plot_dendrogram(axes, linkage, names, *looks, rows=part)
            axes.set_xticks(list(ticks), labels=list(ticks.values()))
            axes.set(xlabel=axis, title=f"{column + 1} of {columns}" if columns > 1 else "")
        add_legend(canvas, categories, below=True)


def draw_heat_map(results: Results) -> None:
    linkage, _ = tree_arrays(results.map["tree"])
    size, categories = len(linkage) + 1, main_categories(results, len(linkage) + 1)
    order = np.argsort(node_places(linkage)[:size])
    shown = order[np.linspace(0, size - 1, min(size, MOST_CELLS)).round().astype(int)]
    cells = results.distances.to_numpy()[np.ix_(shown, shown)]
    low, high = np.nanpercentile(cells[np.triu_indices(len(shown), 1)], [0.5, 99.5])
    edges = (-0.5, size - 0.5, size - 0.5, -0.5)
    with saved(results, "heat_map", 6) as canvas:
        tree, strip, heat = canvas.subplots(1, 3, sharey=True, width_ratios=(8, 1, 32))
        canvas.get_layout_engine().set(wspace=0, w_pad=0.02)  # type: ignore[union-attr, call-arg]
        weight = float(np.clip(8 / np.sqrt(size), 0.15, 0.8))
        tree.add_collection(LineCollection(list(forks(linkage)), colors=INK, linewidths=weight))
        tree.set(xlim=(1.02 * linkage[:, 2].max() or 1, 0.9 * linkage[:, 2].min()))
        colours = to_rgba_array(categories.colours)[shown, None]
        strip.imshow(colours, aspect="auto", interpolation="none", extent=edges)
        limits = {"vmin": low if low < high else 0, "vmax": high}
        image = heat.imshow(cells, aspect="auto", interpolation="none", extent=edges, **limits)
        _outline_clusters(heat, results.speakers["cluster"].to_numpy()[order])
        for axes in (tree, strip, heat):
            axes.set_axis_off()
        if size <= MOST_NAMES:
            for row, name in enumerate(results.speakers.index[order]):
                heat.text(1.01 * size - 0.5, row, shorten(name), va="center_baseline", size=7)
        label = "distance"
        if len(shown) < size:
            label += f" ({len(shown)} speakers, evenly spaced)"
        canvas.colorbar(image, ax=heat, location="top", label=label, shrink=0.6, aspect=30)
        add_legend(canvas, categories, below=True)


def _outline_clusters(axes: Axes, in_order: np.ndarray) -> None:
    for cluster, first, size in zip(*np.unique(in_order, True, return_counts=True), strict=True):
        corner = (first - 0.5, first - 0.5)
        axes.add_patch(Rectangle(corner, size, size, fill=False, color="white", linewidth=1))
        if size > len(in_order) / 40:
            axes.text(corner[0] + size / 2, -0.5, f"{cluster}", ha="center", va="bottom")


def draw_geography(results: Results) -> None:
    if not (geography := locate(shared_columns(results))) or not geography.located:
        return
    xy = results.speakers[["x", "y"]].to_numpy(float)
    colours, area = plane_colours(xy), (0.72 * PAGE_WIDTH * 72 / geography.marks) ** 2
    (left, bottom), (right, top) = geography.view
    points = geography.points + geography.nudges * (right - left) / geography.marks
    with saved(results, "geography", 3.2) as canvas:
        ground, key = canvas.subplots(1, 2, width_ratios=(3.2, 1))
        land = PolyCollection(geography.land, fc="#eeece6", ec="#b5b2a8", linewidths=0.3)
        ground.add_collection(land)
        ground.scatter(*points.T, area, colours, linewidths=0.3, edgecolors=INK)
        ground.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        key.scatter(*xy.T, dot_area(len(xy)) / 3, colours, linewidths=0.2, edgecolors=INK)
        key.set(title="Key: the speaker map", box_aspect=1)
        key.set_aspect("equal", adjustable="datalim")
        for dots in (ground.collections[-1], key.collections[-1]):
            dots.set_rasterized(len(xy) > MOST_SHAPES)
        frame(ground)
        frame(key)


def draw_strength(results: Results) -> None:
    """Every speaker's strength, in a row for each group, with the group's median."""
    categories, known = main_categories(results), results.speakers["strength"].notna()
    if not known.any():
        return
    strength = results.speakers["strength"][known]
    rows = sorted(strength.groupby(categories.codes[known]), key=lambda row: row[1].median())
    with saved(results, "strength", 0.9 + 0.3 * len(rows)) as canvas:
        axes = canvas.add_subplot(xlabel="accent strength")
        for row, (code, values) in enumerate(rows):
            spread = np.random.default_rng(row).uniform(-0.25, 0.25, len(values))
            colour, marker = categories.look(code)
            dots = axes.scatter(
                values, row + spread, dot_area(3 * len(strength)), colour, marker=marker
            )
            dots.set_rasterized(len(strength) > MOST_SHAPES)
            axes.vlines(values.median(), row - 0.4, row + 0.4, color="black", linewidth=1.2)
        labels = [f"{shorten(categories.label(code))} ({len(members):,})" for code, members in rows]
        axes.set_yticks(range(len(rows)), labels=labels)
        axes.set_title(f"By {shorten(categories.name)}")
