"""Figures that put the methods to the test."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from accentkaldi.analysis.evaluation import known_pairs, pearson
from accentkaldi.report.colours import Categories
from accentkaldi.report.figures.common import (
    MOST_DOTS,
    dot_area,
    frame,
    legend_entries,
    plot_speakers,
    saved,
)
from accentkaldi.report.figures.style import COLOURS, INK, shorten
from accentkaldi.report.methods import Method, compared_columns
from accentkaldi.report.naming import METHODS, PREDICTORS, number
from accentkaldi.store.results import Results


def draw_methods(results: Results, methods: list[Method]) -> None:
    """A map by each method, in a row for each way of colouring it."""
    if not methods:
        return
    columns = compared_columns(results) or [results.speakers["cluster"]]
    shown = results.speakers.index.get_indexer(methods[0].positions.index)
    with saved(results, "methods", 0.3 + 1.45 * len(columns), 7.2) as canvas:
        grid = canvas.subplots(len(columns), len(methods), squeeze=False)
        for row, column in zip(grid, columns, strict=True):
            everyone = Categories.of(column)
            categories = replace(everyone, codes=everyone.codes[shown])
            for axes, method in zip(row, methods, strict=True):
                xy = method.positions.to_numpy()
                plot_speakers(axes, xy, categories, dot_area(len(xy)) / 3)
                frame(axes)
            entries = legend_entries(categories)
            row[-1].legend(
                handles=entries,
                loc="center left",
                bbox_to_anchor=(1, 0.5),
                ncols=1 + len(entries) // 11,
                fontsize=6.5,
                labelspacing=0.25,
                handletextpad=0,
            )
            row[0].set_ylabel(f"by {shorten(categories.name, 18)}")
        for axes, method in zip(grid[0], methods, strict=True):
            axes.set_title(METHODS[method.name], size=8)


def draw_predictions(results: Results) -> None:
    """Predicted against reference distance, under both protocols."""
    if "ipa" not in results.methods:
        return
    reference, panels = results.distances_by("ipa"), {}
    for name in results.predictors:
        predicted = results.speaker_open(name).reindex_like(reference).to_numpy()
        i, j = known_pairs(predicted, reference.to_numpy()).T
        panels[PREDICTORS.get(name, name)] = reference.to_numpy()[i, j], predicted[i, j]
    _draw_panels(results, "speaker_open", "Speaker-open", panels)
    pairs = results.table("transcripts/pair_open")
    if len(pairs):
        titles = {"svr": PREDICTORS["svr"], "no_audio": "Baseline with no audio"}
        truth = pairs["reference"].to_numpy()
        panels = {title: (truth, pairs[name].to_numpy()) for name, title in titles.items()}
        _draw_panels(results, "speaker_pair_open", "Speaker-pair-open", panels)


def _draw_panels(
    results: Results, stem: str, protocol: str, panels: dict[str, tuple[np.ndarray, np.ndarray]]
) -> None:
    panels = {title: sides for title, sides in panels.items() if len(sides[0]) > 2}
    if not panels:
        return
    with saved(results, stem, 3.3, 0.5 + 3.1 * len(panels)) as canvas:
        row = canvas.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (title, (reference, predicted)) in zip(row, panels.items(), strict=True):
            score = f"r = {number(pearson(reference, predicted), 2)}, {len(reference):,} pairs"
            axes.set(title=f"{title}\n{protocol}: {score}", xlabel="transcript distance")
            _plot_cloud(axes, reference, predicted)
        ends = [*row[0].get_xlim(), *row[0].get_ylim()]
        limits = min(ends), max(ends)
        row[0].set(ylabel="predicted distance", xlim=limits, ylim=limits)


def _plot_cloud(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    shown = np.random.default_rng(0).permutation(len(x))[:MOST_DOTS]
    alpha = float(np.clip(15 / np.sqrt(len(shown)), 0.1, 0.8))
    area = dot_area(4 * len(shown))
    axes.scatter(x[shown], y[shown], area, COLOURS[0], alpha=alpha, lw=0, rasterized=len(x) > 500)
    axes.axline((x.mean(), x.mean()), slope=1, color=INK, linewidth=0.6, linestyle="--")
