"""How sure a difference between two groups is, from inner products between their speakers.

The difference is the squared distance between the groups' means, each in the design's balance of
strata. No speaker is paired with themself, so its estimate is unbiased at any group size: it is
inter minus intra, averaged over all disjoint sets.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from accentkaldi.analysis.inference import Estimate, welch
from accentkaldi.analysis.speaker_sets import Design

BATCH = 1000  # permutations at a time
ENOUGH_AS_LARGE = 100  # once so many permutations reach the observed value, p is known well enough


@dataclass(frozen=True)
class Contrast:
    """Two groups' speakers, ordered by stratum and then by group."""

    products: np.ndarray  # (speakers, speakers), with a zero diagonal
    cell: np.ndarray  # of each speaker: twice the stratum, plus 1 in the second group
    shares: np.ndarray  # of each cell in its group's mean; negative in the second group

    @classmethod
    def of(
        cls, products: np.ndarray, design: Design, a: int, b: int, chosen: np.ndarray | bool = True
    ) -> Self:
        members = np.flatnonzero(np.isin(design.group, (a, b)) & chosen)
        cell = 2 * design.stratum[members] + (design.group[members] == b)
        members, cell = members[np.argsort(cell, kind="stable")], np.sort(cell)
        products = products[np.ix_(members, members)].astype(float)
        np.fill_diagonal(products, 0)
        shares = np.outer(list(design.quota.values()), [1, -1]).ravel() / design.set_size
        return cls(products, cell, shares)

    def estimate(self) -> float:
        return float(self._estimates(self.cell[None])[0])

    def variances(self) -> tuple[float, float]:
        """The estimate's variance if the groups are alike, and what a difference adds to it.

        A bootstrap or jackknife would count the first part two or three times over.
        """
        sizes = np.bincount(self.cell)
        same = np.eye(len(sizes))
        effects, noise = self._decomposed()
        weights = np.outer(self.shares**2 / sizes, self.shares**2) * noise
        alike = 2 * (weights / (sizes - same)).sum()
        along_difference = np.bincount(self.cell, (effects @ self.shares) ** 2) / (sizes - 1)
        by_chance = (weights / np.maximum(sizes - 2 * same, 1)).sum()
        return float(alike), float(
            4 * max(self.shares**2 / sizes @ along_difference - by_chance, 0)
        )

    def margins(self, more_variance: float = 0) -> tuple[float, float]:
        """How far a 95% interval reaches below and above the estimate.

        It reaches further above, because a larger difference would also vary more.
        """
        alike, added = self.variances()
        sizes = np.bincount(self.cell).reshape(-1, 2)
        spreads = (self.shares.reshape(-1, 2) ** 2 / sizes).sum(0)
        means = map(Estimate, (0, 0), np.sqrt(spreads), (sizes - 1).sum(0))
        squared_t = welch(*means)._replace(error=1).margin() ** 2
        below = np.sqrt(squared_t * (alike + added + more_variance))
        growth = added and added / max(self.estimate(), np.sqrt(alike))  # of variance, per bit
        shift = squared_t * growth / 2
        return below, shift + np.hypot(shift, below)

    def p_value(self, most: int, random: np.random.Generator) -> float:
        """Swap speakers between the groups within each stratum, up to `most` times.

        It stops early where p is large (Besag and Clifford, "Sequential Monte Carlo p-values").
        """
        observed = self.estimate()
        tie = 1e-9 * np.abs(self.products).max()
        as_large = tried = 0
        while tried < most and as_large < ENOUGH_AS_LARGE:
            strata = [self.cell[self.cell // 2 == s] for s in range(len(self.shares) // 2)]
            cells = np.hstack([random.permuted(np.tile(c, (BATCH, 1)), axis=1) for c in strata])
            as_large += int((self._estimates(cells) >= observed - tie).sum())
            tried += BATCH
        return (as_large + 1) / (tried + 1)

    def _estimates(self, cells: np.ndarray) -> np.ndarray:
        """The estimate for each row of (regroupings, speakers)."""
        sizes, totals = np.bincount(self.cell), np.zeros(len(cells))
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        for cell, weights in enumerate(np.outer(self.shares, self.shares) / pairs):
            same_stratum = self.cell // 2 == cell // 2
            sums = (cells[:, same_stratum] == cell) @ self.products[same_stratum]
            totals += (sums * weights[cells]).sum(1)
        return totals

    def _decomposed(self) -> tuple[np.ndarray, np.ndarray]:
        """An analysis of variance of each block of products between two cells.

        Returns each speaker's effect in each block (speakers, cells), and the residual variance
        (cells, cells), pooled over the strata.
        """
        member = np.eye(len(self.shares))[self.cell]
        sizes, same = member.sum(0), np.eye(len(self.shares))
        sums = self.products @ member
        blocks = member.T @ sums
        effects = (sums - member @ (blocks / sizes[:, None])) / np.maximum(sizes - 2 * member, 1)
        means = blocks / (np.outer(sizes, sizes) - same * sizes)
        fitted = member @ means @ member.T + effects @ member.T + member @ effects.T
        residuals = self.products - fitted
        np.fill_diagonal(residuals, 0)
        freedom = np.where(same, np.maximum(sizes * (sizes - 3), 0), np.outer(sizes - 1, sizes - 1))
        pool = np.tile(np.eye(2), (len(sizes) // 2,) * 2)
        squares = member.T @ residuals**2 @ member
        return effects, (pool @ squares @ pool) / (pool @ freedom @ pool)
