"""The map of transcript distances."""

from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.report.figures.common import MOST_NAMES, dot_area, frame
from accentkaldi.report.style import figure, shorten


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
        # Name each speaker who is clear of those already named, from the outside in.
        points = speakers[["x", "y"]].to_numpy()
        clearance = np.ptp(points) * np.array([0.18, 0.035])
        named: list[int] = []
        for i in np.argsort(-np.hypot(*points.T), kind="stable"):
            if (
                len(named) < MOST_NAMES
                and (abs(points[named] - points[i]) > clearance).any(1).all()
            ):
                named.append(i)
                label = shorten(speakers.index[i])
                axes.annotate(label, points[i], (4, 2), textcoords="offset points", size=6.5)
