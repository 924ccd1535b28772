"""Equation 5 of Ghorshi, Vaseghi and Yan: inter-accent minus intra-accent cross entropy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.group_difference import Contrast, holm
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.errors import UserError
from accentkaldi.metrics.cross_entropy import cross_entropy_table
from accentkaldi.metrics.reestimation import StateStatistics

DRAWS = 100
PERMUTATIONS, PERMUTATIONS_PER_PAIR = 10_000, 200  # a corrected p can always fall to 0.005

Phones = Mapping[str, Sequence[StateStatistics]]


@dataclass(frozen=True)
class Comparison:
    """Cross entropies between speaker sets. Each table's last axes are (groups, groups).

    Off the diagonal is inter-accent distance, and on it is intra-accent distance.
    """

    design: Design
    by_draw: np.ndarray  # equation 4
    by_dimension: np.ndarray  # its terms, averaged over draws
    by_phone: np.ndarray  # equation 2, averaged over draws
    products: np.ndarray  # (speakers, speakers), for `Contrast`

    @classmethod
    def measure(
        cls, phones: Phones, probabilities: pd.Series, design: Design, random: np.random.Generator
    ) -> Self:
        """Compare the groups on the phones that have a probability."""
        sets = design.draw_sets(DRAWS, random).astype(np.float32)
        by_draw = by_dimension = products = np.zeros(())
        by_phone = []
        for phone, probability in probabilities.items():
            tables = np.sum([_between_sets(state, sets) for state in phones[phone]], 0, float)
            by_draw = by_draw + probability * tables.sum(1)
            by_dimension = by_dimension + probability * tables.mean(0)
            by_phone.append(tables.mean(0).sum(0))
            for state in phones[phone]:
                products = products + probability * state.similarities(design.set_size)
        # The second-order expansion follows the integrals closely, but about a tenth too low.
        expanded = _between_means(products, sets / design.set_size)
        exact, approximate = (adjusted(table).var(0).sum() for table in (by_draw, expanded))
        products = products * np.sqrt(exact / approximate) if approximate else products
        return cls(design, by_draw, by_dimension, np.array(by_phone), products)

    def table(self, random: np.random.Generator) -> pd.DataFrame:
        """A row for each pair of groups, with a 95% interval and a permutation test."""
        pairs = list(combinations(range(len(self.design.groups)), 2))
        permutations = max(PERMUTATIONS, PERMUTATIONS_PER_PAIR * len(pairs))
        rows = []
        for a, b in pairs:
            contrast = Contrast.of(self.products, self.design, a, b)
            draws, inter = adjusted(self.by_draw)[:, a, b], self.by_draw[:, a, b].mean()
            below, above = contrast.margins(draws.var(ddof=1) / len(draws))
            rows.append(
                {
                    "group_a": self.design.groups[a],
                    "group_b": self.design.groups[b],
                    "inter": inter,
                    "intra": inter - draws.mean(),
                    "adjusted": draws.mean(),
                    "ci_low": draws.mean() - below,
                    "ci_high": draws.mean() + above,
                    "p_value": contrast.p_value(permutations, random),
                }
            )
        table = pd.DataFrame(rows)
        return table.assign(p_corrected=holm(table["p_value"].to_numpy()))

    def distances(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """Adjusted distances (groups, groups); to second order, those of the chosen speakers."""
        distances = adjusted(self.by_draw.mean(0))
        if chosen is not None:
            for a, b in combinations(range(len(distances)), 2):
                part, everyone = (
                    Contrast.of(self.products, self.design, a, b, mask) for mask in (chosen, True)
                )
                distances[b, a] = distances[a, b] = (
                    distances[a, b] + part.estimate() - everyone.estimate()
                )
        return np.maximum(distances, 0)


def adjusted(tables: np.ndarray) -> np.ndarray:
    """Equation 5, on tables (..., groups, groups)."""
    intra = np.diagonal(tables, axis1=-2, axis2=-1)
    return tables - (intra[..., None] + intra[..., None, :]) / 2


def _between_sets(state: StateStatistics, sets: np.ndarray) -> np.ndarray:
    """(draws, dimensions, groups, groups), from sets (draws, groups, 2, speakers)."""
    draws, groups = sets.shape[:2]
    mixtures = state.estimate(sets.reshape(draws, 2 * groups, -1))
    marginals = np.array([mixtures[draw].log_marginals(state.grid) for draw in range(draws)])
    return _by_group(cross_entropy_table(marginals.swapaxes(1, 2)))


def _between_means(products: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The same to second order, summed over dimensions: (draws, groups, groups)."""
    weights = weights.reshape(len(weights), -1, len(products))
    inner = weights @ products @ weights.swapaxes(1, 2)
    return _by_group(-2 * adjusted(inner))  # squared distances


def _by_group(tables: np.ndarray) -> np.ndarray:
    """Average tables (..., sets, sets) over each group's two sets."""
    rows = tables[..., ::2, :] + tables[..., 1::2, :]
    # Two groups have four pairs of sets. One group has two, as a set is at 0 from itself.
    return (rows[..., ::2] + rows[..., 1::2]) / (4 - 2 * np.eye(rows.shape[-2], dtype=np.float32))


def shared_phones(counts: pd.DataFrame, design: Design) -> tuple[pd.Series, pd.DataFrame]:
    """The probabilities of phones that two speakers of every group say, and who lacks the rest.

    `counts` holds how often each speaker (row) says each phone (column).
    """
    lacking = (counts > 0).groupby(np.array(design.groups)[design.group]).sum() < 2
    if lacking.any().all():
        raise UserError("The groups have no phone in common. Give their lexicons one phone set.")
    frequencies = counts.div(counts.sum(axis=1), axis=0).sum()[~lacking.any()]
    pairs = lacking.rename_axis("group").T.stack()
    return frequencies / frequencies.sum(), pairs[pairs].index.to_frame(index=False)
