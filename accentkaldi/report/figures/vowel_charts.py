"""Vowel charts as phoneticians draw them, and the rates of variants."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse

from accentkaldi.report.colours import Categories
from accentkaldi.report.figures.common import saved
from accentkaldi.report.sound_summary import FORMANTS, MOST_CHARTS, SoundSummary
from accentkaldi.report.style import COLOURS, INK, MISSING, shorten

XY = FORMANTS[::-1]
GREY = "#777777"
PALE = {"facecolor": ("white", 0.6), "linewidth": 0, "pad": 0.5}  # behind a label
FEWEST_FOR_ELLIPSE = 5
MOST_GROUPS = 9
LEAST_GLIDE = 0.25  # the length of a diphthong's path, as a share of its formants
CHART_WIDTH, CHART_HEIGHT = 5.2, 4.2  # inches


def draw_sounds(sounds: SoundSummary) -> None:
    if sounds.vowels.empty:
        return
    if sounds.vowels["speaker"].nunique() > 1 and not sounds.results.base:
        _draw_everyone(sounds)
        if len(sounds.variants):
            _draw_rates(sounds)
    for pair in sounds.pairs[:MOST_CHARTS]:
        _draw_pair(sounds, pair["stem"], pair["base"], pair["group"], pair["differences"])
    for name, stem in sounds.featured.items():
        _draw_speaker(sounds, name, stem)


def _draw_everyone(sounds: SoundSummary) -> None:
    with saved(sounds.results, "vowel_chart", CHART_HEIGHT, CHART_WIDTH) as canvas:
        axes = _chart(canvas.add_subplot())
        _plot_ellipses(axes, sounds.vowels, COLOURS[0])
        _plot_glides(axes, sounds.vowels, COLOURS[0])
        _label(axes, _centres(sounds.vowels), sounds, INK)


def _draw_pair(sounds: SoundSummary, stem: str, base: str, group: str, clear: list[dict]) -> None:
    membership = sounds.vowels["speaker"].map(sounds.groups)
    tables = {name: sounds.vowels[membership == name] for name in (base, group)}
    moved = {row["sound"] for row in clear if row["measure"] in ("f1", "f2")}
    with saved(sounds.results, stem, CHART_HEIGHT, CHART_WIDTH) as canvas:
        axes = _chart(canvas.add_subplot())
        for table, colour in zip(tables.values(), COLOURS, strict=False):
            _plot_ellipses(axes, table, colour)
        _plot_shifts(axes, _centres(tables[base]), _centres(tables[group]), moved, COLOURS[0])
        _label(axes, _centres(tables[group]), sounds, INK)
        _legend(axes, dict(zip(tables, COLOURS, strict=False)))


def _draw_speaker(sounds: SoundSummary, name: str, stem: str) -> None:
    results, own = sounds.results, sounds.vowels[sounds.vowels["speaker"] == name]
    means, keys = sounds.usual["mean"], {name: COLOURS[5]}
    with saved(results, f"{stem}-vowels", CHART_HEIGHT, CHART_WIDTH) as canvas:
        axes, centres = _chart(canvas.add_subplot()), _centres(own)
        if {"f1", "f2"} <= set(means.index.unique("measure")):
            usual = sounds.usual.unstack("measure").reindex(centres.index)
            middles, spreads = (usual[column][["f2", "f1"]].dropna() for column in ("mean", "sd"))
            for middle, spread in zip(middles.to_numpy(), spreads.to_numpy(), strict=True):
                _plot_ellipse(axes, middle, np.diag(spread**2), GREY)
            rows = results.speaker_differences.dropna(subset="direction")
            moved = rows[(rows["speaker"] == name) & rows["measure"].isin(["f1", "f2"])]["sound"]
            _plot_shifts(axes, middles, centres, set(moved), GREY)
            keys["reference speakers"] = GREY
        else:
            _plot_glides(axes, own, COLOURS[5])
        _plot_points(axes, centres, COLOURS[5])
        _label(axes, centres, sounds, INK)
        _legend(axes, keys)
    if sounds.variants.empty:
        return
    rates = results.variants[results.variants["speaker"] == name].set_index("variant")["rate"]
    with saved(results, f"{stem}-variants", _height(sounds, 1), CHART_WIDTH) as canvas:
        axes, names = _rate_axes(canvas.add_subplot(), sounds), sounds.variants.index
        usual = [means.get(("variant", variant), np.nan) for variant in names]
        axes.scatter(100 * np.array(usual), range(len(names)), 22, GREY, marker="s")
        axes.scatter(100 * rates.reindex(names), range(len(names)), 22, COLOURS[5], zorder=3)
        _legend(axes, keys)


def _draw_rates(sounds: SoundSummary) -> None:
    table, speakers = sounds.results.variants, sounds.results.speakers.index
    membership = pd.Series("all speakers", speakers) if sounds.groups is None else sounds.groups
    categories, largest = Categories.of(membership), membership.value_counts().index[:MOST_GROUPS]
    shown = [(code, name) for code, name in enumerate(categories.levels) if name in largest]
    with saved(sounds.results, "variant_rates", _height(sounds, len(shown)), CHART_WIDTH) as canvas:
        axes, names = _rate_axes(canvas.add_subplot(), sounds), sounds.variants.index
        for place, (code, name) in enumerate(shown):
            rates = table[table["speaker"].map(membership) == name].groupby("variant")["rate"]
            mean, error = (100 * own.reindex(names) for own in (rates.mean(), rates.sem()))
            rows = np.arange(len(names)) + 0.7 * ((place + 0.5) / len(shown) - 0.5)
            colour, marker = categories.look(code)
            axes.hlines(rows, (mean - error).clip(0), (mean + error).clip(0, 100), colour, lw=1)
            axes.scatter(mean, rows, 14, colour, marker=marker, zorder=3)
        _legend(axes, {name: categories.look(code)[0] for code, name in shown})


def _chart(axes: Axes) -> Axes:
    """Front is to the left, and high is at the top."""
    axes.set(xlabel="F2 (Hz, normalised)", ylabel="F1 (Hz, normalised)")
    axes.xaxis.set(inverted=True, ticks_position="top", label_position="top")
    axes.yaxis.set(inverted=True, ticks_position="right", label_position="right")
    for side, spine in axes.spines.items():
        spine.set_visible(side in ("top", "right"))
    axes.margins(0.08)
    return axes


def _centres(vowels: pd.DataFrame) -> pd.DataFrame:
    return vowels.groupby("vowel")[XY].mean()


def _plot_points(axes: Axes, centres: pd.DataFrame, colour: str) -> None:
    x, y = centres.to_numpy().T
    axes.scatter(x, y, 12, colour, linewidths=0, zorder=4)


def _plot_ellipses(axes: Axes, vowels: pd.DataFrame, colour: str) -> None:
    _plot_points(axes, _centres(vowels), colour)
    for _, own in vowels.groupby("vowel"):
        if len(own) >= FEWEST_FOR_ELLIPSE:
            _plot_ellipse(axes, own[XY].mean().to_numpy(), own[XY].cov().to_numpy(), colour)


def _plot_ellipse(axes: Axes, middle: np.ndarray, covariance: np.ndarray, colour: str) -> None:
    """One standard deviation of the speakers' means."""
    variances, directions = np.linalg.eigh(covariance)
    width, height = 2 * np.sqrt(np.maximum(variances, 0))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    look = {"facecolor": (colour, 0.1), "edgecolor": (colour, 0.4), "linewidth": 0.5}
    axes.add_patch(Ellipse(tuple(middle), width, height, angle=angle, **look))


def _plot_glides(axes: Axes, vowels: pd.DataFrame, colour: str) -> None:
    """A diphthong's path, from a fifth of the way through it to four fifths."""
    columns = [f"f{n}{at}_normalised" for at in ("_20", "", "_80") for n in (2, 1)]
    for path in vowels.groupby("vowel")[columns].mean().dropna().to_numpy().reshape(-1, 3, 2):
        if np.linalg.norm((path[2] - path[0]) / path[1]) > LEAST_GLIDE:
            axes.plot(*path[:2].T, color=colour, linewidth=0.8)
            _arrow(axes, path[1], path[2], colour, 0.8)


def _plot_shifts(
    axes: Axes, start: pd.DataFrame, end: pd.DataFrame, clear: set[str], colour: str
) -> None:
    _plot_points(axes, start, colour)
    for vowel in start.index.intersection(end.index):
        look = (INK, 1.2) if vowel in clear else (MISSING, 0.7)
        _arrow(axes, start.loc[vowel].to_numpy(), end.loc[vowel].to_numpy(), *look)


def _arrow(axes: Axes, start: np.ndarray, end: np.ndarray, colour: str, width: float) -> None:
    look = {"arrowstyle": "-|>", "color": colour, "lw": width, "shrinkA": 0, "shrinkB": 1.5}
    axes.update_datalim([start, end])
    axes.annotate("", tuple(end), tuple(start), arrowprops=look | {"mutation_scale": 7})


def _label(axes: Axes, centres: pd.DataFrame, sounds: SoundSummary, colour: str) -> None:
    """Each symbol, with its class's name, on the side of its point that has the most room."""
    symbols = sounds.vowels.groupby("vowel")["ipa"].first()
    axes.autoscale_view()
    spans = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1)
    places = -centres.to_numpy() / spans * 72 * np.array([CHART_WIDTH - 0.6, CHART_HEIGHT - 0.7])
    taken = list(places)  # in points
    for (vowel, point), place in zip(centres.iterrows(), places, strict=True):
        text = (
            symbols[vowel] if symbols[vowel] == vowel else f"{symbols[vowel]} {shorten(vowel, 12)}"
        )
        half = np.array([2.6 * len(text) + 3, 7])
        sides = half * np.array([(0, 1), (1, 0), (-1, 0), (0, -1)])
        room = [(np.abs(np.array(taken) - place - side) / half).max(1).min() for side in sides]
        side = sides[np.argmax(np.minimum(room, 1).round(2))]
        taken += [place + side + half * (x, y) for x in (-0.8, 0, 0.8) for y in (-0.5, 0.5)]
        label = axes.annotate(text, tuple(point), tuple(side), textcoords="offset points")
        label.set(ha="center", va="center", color=colour, fontsize=7.5, zorder=5, bbox=PALE)


def _height(sounds: SoundSummary, groups: int) -> float:
    return 1.1 + len(sounds.variants) * max(0.2, 0.07 * groups)


def _rate_axes(axes: Axes, sounds: SoundSummary) -> Axes:
    examples = sounds.variants["example"]
    labels = [f"{shorten(name)} ({shorten(word, 14)})" for name, word in examples.items()]
    axes.set_yticks(range(len(labels)), labels=labels)
    axes.set(xlim=(-3, 103), ylim=(len(labels) - 0.5, -0.5), xlabel="tokens with the variant (%)")
    axes.tick_params(axis="y", length=0)
    axes.hlines(np.arange(len(labels) - 1) + 0.5, -3, 103, "#e8e8e8", linewidth=0.5)
    return axes


def _legend(axes: Axes, colours: dict[str, str]) -> None:
    entries = [
        Line2D([], [], color=c, lw=4, label=shorten(name, 22)) for name, c in colours.items()
    ]
    axes.figure.legend(handles=entries, loc="outside lower center", ncols=3, handlelength=0.8)
