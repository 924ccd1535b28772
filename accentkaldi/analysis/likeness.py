"""Whether a speaker is like any group at all. A classifier only says which group is likeliest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from accentkaldi.metrics.profiles import TINY

PRIOR_MEMBERS = 20  # of all groups' spread, in each group's own


@dataclass(frozen=True)
class Likeness:
    """A speaker is like a group if its nearest members are about as near as its own find them.

    That must hold in two ways: by distance, and by similarity, which is the direction in which
    they depart from the average. A mild foreign accent is near to natives, but points elsewhere.
    """

    labels: np.ndarray  # of the members
    nearest: int  # how many members count
    usual: np.ndarray  # (2, 1, groups): how near its own members find them, in each way
    spread: np.ndarray  # (2, 1, groups)
    limit: float  # how many spreads further they may be

    @classmethod
    def fit(
        cls,
        distances: np.ndarray,
        similarities: np.ndarray,
        labels: np.ndarray,
        nearest: int,
        turned_away: float,
    ) -> Self:
        """From the members' square matrices. About that share of new members are refused."""
        size, sizes = len(labels), np.bincount(labels)
        reach = _reach(distances, similarities, np.arange(size), labels, nearest)
        own = [reach[:, labels == group, group] for group in range(len(sizes))]
        usual = np.stack([np.median(values, 1) for values in own], 1)[:, None]
        squares = np.stack([values.var(1) for values in own], 1)[:, None] * sizes
        pooled = squares.sum(2, keepdims=True) / (size - len(sizes))
        spread = np.sqrt((squares + PRIOR_MEMBERS * pooled) / (sizes - 1 + PRIOR_MEMBERS)) + TINY
        excess = ((reach - usual) / spread).max(0).min(1)
        # A few members cannot show a rare value, so a normal distribution's limit is the least.
        normal = stats.t.isf(turned_away, size - len(sizes)) * np.sqrt(1 + len(sizes) / size)
        least = excess.mean() + normal * excess.std(ddof=len(sizes))
        limit = max(least, np.quantile(excess, 1 - turned_away))
        return cls(labels, nearest, usual, spread, float(limit))

    def accepts(
        self, distances: np.ndarray, similarities: np.ndarray, members: np.ndarray | None = None
    ) -> np.ndarray:
        """From (speakers, members). `members` holds their own rows, if they are among these."""
        reach = _reach(distances, similarities, members, self.labels, self.nearest)
        return np.asarray(((reach - self.usual) / self.spread).max(0).min(1) <= self.limit)


def _reach(
    distances: np.ndarray,
    similarities: np.ndarray,
    members: np.ndarray | None,
    labels: np.ndarray,
    nearest: int,
) -> np.ndarray:
    """(2, speakers, groups): how far each group's nearest members are, other than oneself."""
    apart = np.array([np.log(distances + TINY), -similarities])
    if members is not None:
        apart[:, members, np.arange(len(members))] = np.inf
    reach = [
        np.sort(apart[..., labels == group])[..., : min(nearest, size // 2)].mean(-1)
        for group, size in enumerate(np.bincount(labels))
    ]
    return np.stack(reach, -1)
