"""The nearest speakers of very many, without a matrix of them all."""

from collections.abc import Iterator

import numpy as np

from accentkaldi.analysis import projection
from accentkaldi.analysis.profiles import Profiles, squared_distances

PIVOTS, AXES = 600, 100
BLOCK, CANDIDATES = 128, 5000  # so many speakers are compared exactly with so many


def search(
    profiles: Profiles, eligible: np.ndarray, candidates: int = CANDIDATES
) -> tuple[np.ndarray, np.ndarray]:
    """(speakers, NEIGHBOURS): each one's nearest others among the `eligible`, and the distances.

    Distances to a few pivots give everyone a rough position. Speakers who lie close together then
    share one list of likely neighbours, with whom they are compared exactly. A distance is
    infinite where there is no further neighbour.
    """
    points, rest = _positions(profiles)
    others = np.flatnonzero(eligible)
    count = min(projection.NEIGHBOURS, len(others))
    nearest, distances = np.zeros((len(points), count), int), np.zeros((len(points), count))
    for block in _blocks(points, np.arange(len(points))):
        guessed = squared_distances(points[block], points[others]) + rest[others]
        guessed -= np.partition(guessed, count - 1, axis=1)[:, count - 1, None]
        pool = others[np.argsort(guessed.min(0), kind="stable")[:candidates]]
        ours, theirs = profiles[block], profiles[pool]
        known = (ours.shared(theirs) > 0) & (block[:, None] != pool)
        exact = np.where(known, ours.distances(theirs), np.inf)
        best = np.argsort(exact, axis=1)[:, :count]
        nearest[block], distances[block] = pool[best], np.take_along_axis(exact, best, 1)
    return nearest, distances


def _positions(profiles: Profiles) -> tuple[np.ndarray, np.ndarray]:
    """Points on a few axes, and the squared length of what each speaker has off them."""
    size = len(profiles)
    rows = np.unique(np.linspace(0, size - 1, PIVOTS).astype(int))
    pivots, starts = profiles[rows], range(0, size, CANDIDATES)
    to_pivots = np.vstack([profiles[i : i + CANDIDATES].distances(pivots) for i in starts])
    among = to_pivots[rows]
    # A pivot's distance of 0 to itself would throw it far out.
    to_pivots[rows, np.arange(len(rows))] = np.sort(among, axis=1)[:, min(1, len(rows) - 1)]
    axes = projection.project(among, min(AXES, len(rows) // 2 + 1))
    points = projection.place(axes, among, to_pivots).astype(np.float32)
    return points, (to_pivots**2).mean(1) - (points**2).sum(1)


def _blocks(points: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Halve the rows along their longest axis, until the parts are small."""
    if len(rows) <= BLOCK:
        yield rows
        return
    along = points[rows, points[rows].var(0).argmax()]
    for half in np.array_split(rows[np.argsort(along, kind="stable")], 2):
        yield from _blocks(points, half)
