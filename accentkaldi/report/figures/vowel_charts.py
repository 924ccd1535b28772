"""The vowels and variants of groups. The page draws one speaker's, in static/sounds.js."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.metrics.articulation import VOWELS
from accentkaldi.report.colours import main_categories
from accentkaldi.report.figures.common import name_points, saved
from accentkaldi.report.figures.style import COLOURS, GREY, INK, MISSING, shorten
from accentkaldi.report.pairs import Pair
from accentkaldi.report.people import group_column, group_sizes
from accentkaldi.report.sound_summary import FORMANTS, SoundSummary

XY = FORMANTS[::-1]
OWN = COLOURS[5]
LEAST_GLIDE = 0.25  # the length of a diphthong's path, as a share of its formants
WIDTH, HEIGHT = 5.2, 4.4  # inches
CIRCLE = np.array([np.cos(turn := np.linspace(0, 2 * np.pi, 32)), np.sin(turn)])
ARROWS: dict[str, Any] = {
    "angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches", "zorder": 4.5,
    "headwidth": 4.5, "headlength": 6, "headaxislength": 5.5,
}  # fmt: skip

ARROW: Any = ((-1, 0), (1, 0), (0.5, 0.3), (0.5, -0.3), (1, 0))  # markers, for a key
RING: Any = CIRCLE.T * [1, 0.6]
SHIFTS = {"a clear shift": (INK, ARROW), "not a clear shift": (MISSING, ARROW)}
GLIDE = "path of a diphthong"
SPREAD = "1 s.d. of speakers"

Look = tuple[str, Any]  # a colour and a marker


def draw_groups(sounds: SoundSummary, pairs: list[Pair]) -> None:
    if sounds.vowels.empty:
        return
    with saved(sounds.results, "vowel_chart", HEIGHT, WIDTH) as canvas:
        axes = _chart(canvas.add_subplot())
        _plot_points(axes, _centres(sounds.vowels), (COLOURS[0], "o"))
        _plot_spreads(axes, sounds.vowels, COLOURS[0])
        _plot_glides(axes, sounds.vowels, COLOURS[0])
        _label(axes, _centres(sounds.vowels), sounds)
        _legend(axes, {}, {SPREAD: (COLOURS[0], RING), GLIDE: (COLOURS[0], ARROW)})
    if sounds.variants:
        _draw_rates(sounds)
    for pair in (pair for pair in pairs if pair.tested):
        _draw_pair(sounds, pair)


def _draw_pair(sounds: SoundSummary, pair: Pair) -> None:
    membership = sounds.vowels["speaker"].map(group_column(sounds.results))
    tables = {name: sounds.vowels[membership == name] for name in (pair.base, pair.group)}
    looks: dict[str, Look] = {
        name: main_categories(sounds.results).look_of(name) for name in tables
    }
    if any(colour == MISSING for colour, _ in looks.values()):
        looks = {pair.base: (GREY, "o"), pair.group: (OWN, "s")}
    moved = {row["sound"][1] for row in pair.differences if row["measure"] in ("f1", "f2")}
    with saved(sounds.results, f"{pair.stem}-shifts", HEIGHT, WIDTH) as canvas:
        axes = _chart(canvas.add_subplot())
        for name, table in tables.items():
            _plot_points(axes, _centres(table), looks[name])
            _plot_spreads(axes, table[table["vowel"].isin(moved)], looks[name][0])
        start, end = map(_centres, tables.values())
        _plot_shifts(axes, start[start.index.isin(pair.tested)], end, moved)
        _label(axes, end, sounds, moved, start)
        sizes = {name: table["speaker"].nunique() for name, table in tables.items()}
        counted = {f"{shorten(name, 16)} ({sizes[name]:,})": look for name, look in looks.items()}
        _legend(axes, counted, {SPREAD: (GREY, RING), **SHIFTS})


def _draw_rates(sounds: SoundSummary) -> None:
    table, categories = sounds.results.variants, main_categories(sounds.results)
    rates = table.groupby([table["speaker"].map(sounds.groups), "variant"])["rate"]
    means, errors = (
        100 * series.unstack()[sounds.variants] for series in (rates.mean(), rates.sem())
    )
    names = [name for name, _ in group_sizes(sounds.groups.dropna()) if name in means.index]
    looks = {name: categories.look_of(name) if len(names) > 1 else (INK, "o") for name in names}
    with saved(sounds.results, "variant_rates", _rates_height(sounds, len(names)), WIDTH) as canvas:
        axes = _rate_axes(canvas.add_subplot(), sounds)
        for place, (name, (colour, marker)) in enumerate(looks.items()):
            mean, error = means.loc[name], errors.loc[name]
            rows = np.arange(len(mean)) + 0.7 * ((place + 0.5) / len(names) - 0.5)
            axes.hlines(rows, (mean - error).clip(0), (mean + error).clip(0, 100), colour, lw=1)
            axes.scatter(mean, rows, 14, colour, marker=marker, zorder=3)
        _legend(axes, looks, {"standard error": (GREY, "_")})


def _chart(axes: Axes) -> Axes:
    """Front is to the left, and high is at the top."""
    axes.set(xlabel="F2 (Hz, normalised)", ylabel="F1 (Hz, normalised)")
    axes.xaxis.set(inverted=True, ticks_position="top", label_position="top")
    axes.yaxis.set(inverted=True, ticks_position="right", label_position="right")
    for side, spine in axes.spines.items():
        spine.set_visible(side in ("top", "right"))
    axes.margins(0.1, 0.06)
    axes.locator_params(nbins=6)
    return axes


def _centres(vowels: pd.DataFrame) -> pd.DataFrame:
    return vowels.groupby("vowel")[XY].mean()


def _plot_points(axes: Axes, centres: pd.DataFrame, look: Look) -> None:
    x, y = centres.to_numpy().T
    axes.scatter(x, y, 14, look[0], marker=look[1], linewidths=0, zorder=4)


def _plot_spreads(axes: Axes, vowels: pd.DataFrame, colour: str) -> None:
    """One standard deviation of the speakers' means."""
    enough = vowels[vowels.groupby("vowel")["vowel"].transform("size") >= SMALLEST_GROUP]
    covariances = [np.cov(rows.to_numpy().T) for _, rows in enough[XY].groupby(enough["vowel"])]
    _plot_ellipses(axes, _centres(enough), covariances, colour)


def _plot_ellipses(
    axes: Axes, middles: pd.DataFrame, covariances: list[np.ndarray], colour: str
) -> None:
    variances, directions = np.linalg.eigh(np.reshape(covariances, (-1, 2, 2)))
    rings = directions * np.sqrt(variances.clip(0))[:, None] @ CIRCLE
    outlines = list(rings.transpose(0, 2, 1) + middles.to_numpy()[:, None])
    axes.add_collection(PolyCollection(outlines, fc=(colour, 0.07), ec=(colour, 0.35), lw=0.5))


def _plot_glides(axes: Axes, vowels: pd.DataFrame, colour: str) -> None:
    """A diphthong's path, from a fifth of the way through it to four fifths."""
    columns = [f"f{n}{at}_normalised" for at in ("_20", "", "_80") for n in (2, 1)]
    diphthongs = vowels[vowels["ipa"].str.count(f"[{''.join(VOWELS)}]") > 1]
    paths = diphthongs.groupby("vowel")[columns].mean().dropna().to_numpy().reshape(-1, 3, 2)
    paths = paths[np.linalg.norm((paths[:, 2] - paths[:, 0]) / paths[:, 1], axis=1) > LEAST_GLIDE]
    axes.plot(*paths[:, :2].T, color=colour, linewidth=0.7)
    _plot_arrows(axes, paths[:, 1], paths[:, 2], colour, 0.7)


def _plot_shifts(axes: Axes, start: pd.DataFrame, end: pd.DataFrame, clear: set[str]) -> None:
    shared = start.index.intersection(end.index)
    for is_clear, colour, width in ((False, MISSING, 0.6), (True, INK, 1.0)):
        vowels = shared[shared.isin(clear) == is_clear]
        _plot_arrows(axes, start.loc[vowels].to_numpy(), end.loc[vowels].to_numpy(), colour, width)


def _plot_arrows(
    axes: Axes, start: np.ndarray, end: np.ndarray, colour: str, points: float
) -> None:
    if len(start):
        axes.update_datalim(end)
        axes.quiver(*start.T, *(end - start).T, color=colour, width=points / 72, **ARROWS)


def _label(
    axes: Axes,
    centres: pd.DataFrame,
    sounds: SoundSummary,
    clear: Collection[str] = (),
    others: pd.DataFrame | None = None,
) -> None:
    """The vowels that `clear`ly differ go first. Names keep off their arrows from the `others`."""
    points = centres.to_numpy()
    if others is not None:
        shifted = others.index.intersection(centres.index).intersection(list(clear))
        arrows = np.linspace(others.loc[shifted].to_numpy(), centres.loc[shifted].to_numpy(), 20)
        points = np.vstack([points, others, *arrows])
    names = []
    for vowel in sorted(centres.index, key=lambda vowel: vowel not in clear):
        symbol = sounds.symbols[vowel]
        text = symbol if symbol == vowel else f"{symbol} {shorten(vowel, 12)}"
        colour = INK if vowel in clear or others is None else GREY
        names.append((text, centres.loc[vowel].to_numpy(), colour))
    name_points(axes, (WIDTH - 0.7, HEIGHT - 1.0), names, points)


def _rates_height(sounds: SoundSummary, groups: int) -> float:
    return 1.0 + len(sounds.variants) * max(0.2, 0.07 * groups)


def _rate_axes(axes: Axes, sounds: SoundSummary) -> Axes:
    labels = [shorten(sounds.examples.label(("variant", name)), 46) for name in sounds.variants]
    axes.set_yticks(range(len(labels)), labels=labels)
    axes.set(xlim=(-3, 103), ylim=(len(labels) - 0.5, -0.5))
    axes.set_xlabel("how often, where it could occur (%)")
    axes.tick_params(axis="y", length=0)
    axes.hlines(np.arange(len(labels) - 1) + 0.5, -3, 103, "#e8e8e8", linewidth=0.5)
    return axes


def _legend(axes: Axes, looks: dict[str, Look], key: dict[str, Look]) -> None:
    """`looks` are of speakers or groups, and `key` explains the other marks."""
    entries = [
        Line2D([], [], color=colour, marker=marker, ms=4.5, ls="", label=shorten(name, 24))
        for name, (colour, marker) in looks.items()
    ] + [
        Line2D([], [], mec=colour, mfc="none", marker=marker, ms=11, mew=0.8, ls="", label=name)
        for name, (colour, marker) in key.items()
    ]
    axes.figure.legend(handles=entries, loc="outside lower center", ncols=3, handletextpad=0.1)
