"""Speakers on the ground, from the latitude and longitude in the speaker table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

LATITUDE = ("latitude", "lat")
LONGITUDE = ("longitude", "lon", "long", "lng")
OUTLINES = Path(__file__).with_name("outlines.txt")
STEPS_PER_DEGREE = 50
SHAPE = 1.7  # of the map: width over height
LEAST_DEGREES = 3.0  # the outlines are too coarse for a closer view
MOST_NUDGED = 5000  # more speakers could not all be given room
ANGLE = re.compile(
    r"([-+nsew]?)\s*(\d+(?:\.\d*)?)[°º]?"
    r"(?:\s*(\d+(?:\.\d+)?)['′’])?(?:\s*(\d+(?:\.\d+)?)(?:[\"″”]|''))?\s*([nsew]?)"
)


@dataclass(frozen=True)
class Geography:
    """An equirectangular map, true to shape at the middle latitude, in degrees of latitude."""

    points: np.ndarray  # (speakers, 2); NaN for a speaker with no place
    nudges: np.ndarray  # (speakers, 2), in marks: they part speakers who would hide each other
    marks: float  # how many marks fit across the view
    view: np.ndarray  # the lower left and upper right corners
    land: list[np.ndarray]
    unreadable: list[str]  # speakers whose cells are not coordinates

    @property
    def located(self) -> int:
        return int(np.isfinite(self.points[:, 0]).sum())


def locate(table: pd.DataFrame) -> Geography | None:
    """None if the table has no such columns."""
    names = [next((n for n in known if n in table), None) for known in (LONGITUDE, LATITUDE)]
    if None in names:
        return None
    cells = table[names]
    degrees = cells.map(parse_angle, na_action="ignore").to_numpy(float, copy=True)
    located = (np.abs(degrees) <= [360, 90]).all(axis=1)
    unreadable = list(table.index[~located & cells.notna().any(axis="columns")])
    degrees[~located] = np.nan
    degrees[:, 0] = (degrees[:, 0] + 180) % 360 - 180
    latitudes = degrees[located, 1] if located.any() else np.zeros(1)
    scale = np.array([np.cos(np.radians(min(abs(latitudes.min() + latitudes.max()) / 2, 75))), 1])
    points = degrees * scale
    view = _view(points[located] if located.any() else np.zeros((1, 2)))
    marks = float(np.clip(6.5 * np.sqrt(located.sum()), 80, 200))
    in_marks = points * marks / np.ptp(view[:, 0])
    nudges = _nudges(in_marks) if located.sum() <= MOST_NUDGED else np.zeros_like(points)
    return Geography(points, nudges, marks, view, _land(view, scale), unreadable)


def parse_angle(text: str) -> float:
    """Degrees from 52.37, -4,9, 4.9 W or 52°22′12″N; NaN from anything else."""
    match = ANGLE.fullmatch(text.strip().lower().replace(",", ".").replace("−", "-"))
    if not match:
        return np.nan
    before, degrees, minutes, seconds, after = match.groups("0")
    size = float(degrees) + float(minutes) / 60 + float(seconds) / 3600
    return -size if {before, after} & {"-", "s", "w"} else size


def _view(points: np.ndarray) -> np.ndarray:
    width, height = 1.25 * np.ptp(points, axis=0)
    half = max(height, width / SHAPE, LEAST_DEGREES) / 2 * np.array([SHAPE, 1])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return np.array([middle - half, middle + half])


def _nudges(points: np.ndarray) -> np.ndarray:
    """Each crowded point takes the nearest free cell of a grid. A cell is one mark wide."""
    nudges, located = np.zeros_like(points), np.flatnonzero(np.isfinite(points[:, 0]))
    tree = scipy.spatial.KDTree(points[located])
    crowded = tree.query_ball_point(points[located], 1, return_length=True) > 1
    reach = range(-isqrt(len(located)), isqrt(len(located)) + 1)
    steps = sorted((complex(x, y) for x in reach for y in reach), key=abs)
    taken: set[complex] = set()
    untried: dict[complex, Iterator[complex]] = defaultdict(lambda: iter(steps))
    for row in np.r_[located[~crowded], located[crowded]]:
        home = complex(*points[row].round())
        cell = next(home + step for step in untried[home] if home + step not in taken)
        taken.add(cell)
        nudges[row] = [cell.real, cell.imag] - points[row]
    nudges[located[~crowded]] = 0
    return nudges


def _land(view: np.ndarray, scale: np.ndarray) -> list[np.ndarray]:
    lines = (line for line in OUTLINES.read_text().splitlines() if not line.startswith("#"))
    steps = (np.array(line.split(), int).reshape(-1, 2) for line in lines)
    rings = (ring.cumsum(axis=0) / STEPS_PER_DEGREE * scale for ring in steps)
    return [r for r in rings if (r.max(axis=0) > view[0]).all() and (r.min(axis=0) < view[1]).all()]
