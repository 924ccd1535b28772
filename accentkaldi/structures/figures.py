"""The map of transcript distances, and figures 13 to 16 of Minematsu et al."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from accentkaldi.report.figures.common import MOST_DOTS, MOST_NAMES, dot_area, frame, name_points
from accentkaldi.report.figures.style import COLOURS, INK, PAGE_WIDTH, figure, shorten

PAIR_OPEN, SPEAKER_OPEN = "pair_open", "speaker_open"
# Each method's label, colour and line.
METHODS = {
    "both": ("SVR, structural and absolute", COLOURS[1], "s-"),
    "structural": ("SVR, structural", COLOURS[0], "o-"),
    "absolute": ("SVR, absolute", COLOURS[2], "--"),
    "oracle": ("oracle phonemes", COLOURS[6], ":"),
    "mixed": ("one oracle, one recognised", COLOURS[4], "-."),
    "recogniser": ("recognised phonemes", COLOURS[3], "-."),
    "no_audio": ("no audio", COLOURS[5], "--"),
}
# Each figure's title, caption, protocol and methods.
FIGURES = {
    13: (
        "Unseen pairs of known speakers",
        "Speaker-pair-open. Both speakers of a test pair occur in training, so a predictor "
        "with no audio can score well too.",
        PAIR_OPEN,
        ("both", "structural", "absolute", "oracle", "no_audio"),
    ),
    14: (
        "Predicted against reference distances",
        "Each dot is a pair of speakers. The SVR has the whole structure.",
        "",
        (),
    ),
    15: (
        "Unseen speakers",
        "Speaker-open. The recogniser learns its pronunciations from the training folds; the "
        "paper's had seen every speaker.",
        SPEAKER_OPEN,
        ("structural", "mixed", "recogniser"),
    ),
    16: (
        "What absolute features add for unseen speakers",
        "Speaker-open, over all folds. Absolute features compare two speakers' phones directly.",
        SPEAKER_OPEN,
        ("both", "structural", "absolute", "recogniser"),
    ),
}
CLOUDS = (
    *((PAIR_OPEN, method) for method in ("oracle", "structural", "no_audio")),
    *((SPEAKER_OPEN, method) for method in ("recogniser", "structural", "both")),
)


def draw_transcript_map(speakers: pd.DataFrame, faithfulness: float, *paths: Path) -> None:
    """`speakers` is indexed by name, with x, y and perhaps strength."""
    with figure(*paths, size=(6.7, 5)) as canvas:
        axes = canvas.add_subplot(xlabel="first dimension", ylabel="second dimension")
        if np.isfinite(faithfulness):
            axes.set_title(f"Map distances against transcript distances: r = {faithfulness:.2f}")
        area, strength = dot_area(len(speakers)), speakers.get("strength")
        dots = axes.scatter(speakers["x"], speakers["y"], area, strength, linewidths=0)
        if strength is not None:
            canvas.colorbar(dots, label="mean distance to the reference speakers", shrink=0.7)
        axes.set_aspect("equal", adjustable="datalim")
        frame(axes)
        axes.apply_aspect()
        points = speakers[["x", "y"]].to_numpy()
        outermost = np.argsort(-np.hypot(*points.T), kind="stable")[:MOST_NAMES]
        names = [(shorten(speakers.index[row]), points[row], INK) for row in outermost]
        name_points(axes, (5.3, 4.4), names, points, optional=True)


def draw_sweep(scores: pd.DataFrame, points: pd.DataFrame, folder: Path) -> list[dict[str, str]]:
    """Save the figures; return the file, title and caption of each."""
    for number, (title, _, protocol, methods) in FIGURES.items():
        paths = (folder / f"figure{number}.{kind}" for kind in ("svg", "pdf"))
        with figure(*paths, size=(PAGE_WIDTH, 3 if methods else 4.4)) as canvas:
            if methods:
                _plot_bands(canvas, scores[scores["protocol"] == protocol], methods, title)
            else:
                _plot_clouds(canvas, points)
    return [
        {"file": f"figure{n}.svg", "title": title, "caption": f"{text} (The paper's figure {n}.)"}
        for n, (title, text, *_) in FIGURES.items()
    ]


def _plot_bands(canvas: Figure, scores: pd.DataFrame, methods: tuple[str, ...], title: str) -> None:
    axes = canvas.add_subplot(xscale="log", xlabel="band width K")
    axes.set(ylabel="r with the reference", title=f"{title}: {scores['test_pairs'].max():,} pairs")
    for method in methods:
        (label, colour, line), rows = METHODS[method], scores[scores["method"] == method]
        if rows["band"].any():
            axes.plot(rows["band"], rows["r"], line, color=colour, label=label, ms=3.5, lw=1.2)
        elif len(rows):
            axes.axhline(rows["r"].item(), ls=line, color=colour, label=label, lw=1.2)
    bands = sorted(set(scores["band"]) - {0})
    axes.set_xticks(bands, labels=map(str, bands))
    axes.minorticks_off()
    canvas.legend(loc="outside right upper", handlelength=3)


def _plot_clouds(canvas: Figure, points: pd.DataFrame) -> None:
    for place, (protocol, method) in enumerate(CLOUDS, 1):
        if (column := f"{protocol}_{method}") in points:
            pairs = points[["reference", column]].dropna()
            label, colour, _ = METHODS[method]
            kind = "pair-open" if protocol == PAIR_OPEN else "speaker-open"
            axes = canvas.add_subplot(2, 3, place, xlabel="reference", ylabel="predicted")
            axes.set_title(f"{label}\n{kind}, r = {pairs.corr().iloc[0, 1]:.2f}", size=8)
            x, y = pairs[:MOST_DOTS].to_numpy().T
            axes.scatter(x, y, 3, colour, alpha=0.4, linewidths=0, rasterized=True)
