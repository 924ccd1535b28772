"""The map of transcript distances."""

from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.report.figures.common import MOST_NAMES, dot_area, frame, name_points
from accentkaldi.report.style import INK, figure, shorten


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
