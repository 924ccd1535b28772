"""Equation 5 of Ghorshi, Vaseghi and Yan: inter-accent minus intra-accent cross entropy."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.group_difference import Contrast
from accentkaldi.analysis.inference import holm
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.errors import UserError
from accentkaldi.metrics.cross_entropy import PhoneStates

DRAWS = 100
PERMUTATIONS, PERMUTATIONS_PER_PAIR = 10_000, 200  # a corrected p can always fall to 0.005
FEWEST_WHO_SAY = 2  # speakers of a group; with fewer, the group lacks the phone


@dataclass(frozen=True)
class Comparison:
    """Cross entropies between speaker sets. Each table's last axes are (groups, groups).

    Off the diagonal is inter-accent distance, and on it is intra-accent distance.
    """

    design: Design
    probabilities: pd.Series  # of the phones
    said: np.ndarray  # (phones, groups). A pair of groups is compared on the phones that both say
    by_draw: np.ndarray  # (phones, draws, groups, groups): equation 2
    by_dimension: np.ndarray  # (phones, dimensions, groups, groups): its terms, over all draws
    products: dict[tuple[bool, ...], np.ndarray]  # for `Contrast`, summed by the rows of `said`

    @classmethod
    def measure(
        cls, phones: PhoneStates, counts: pd.DataFrame, design: Design, random: np.random.Generator
    ) -> Self:
        """`counts` holds how often each speaker (row) says each phone (column)."""
        said = (counts > 0).groupby(design.group).sum().to_numpy().T >= FEWEST_WHO_SAY
        if not (said.T @ said).all():
            raise UserError(
                "Two groups have no phone in common. Give their lexicons one phone set."
            )
        frequencies = counts.div(counts.sum(axis=1), axis=0).mean()
        sets = design.draw_sets(DRAWS, random).astype(np.float32)
        sets = sets.reshape(DRAWS, -1, len(design.speakers))
        by_draw, by_dimension = [], []
        products: dict[tuple[bool, ...], np.ndarray] = {}
        for (phone, frequency), who in zip(frequencies.items(), map(tuple, said), strict=True):
            tables = np.sum([_by_group(s.cross_entropies(sets)) for s in phones[phone]], 0, float)
            by_draw.append(tables.sum(1))
            by_dimension.append(tables.mean(0))
            inner = frequency * np.sum([s.similarities(design.set_size) for s in phones[phone]], 0)
            products[who] = products.get(who, 0) + inner
        # For mixtures, the expansion follows the integrals closely, but about a tenth too low.
        expanded = _between_means(np.sum(list(products.values()), 0), sets / design.set_size)
        exact = np.tensordot(frequencies.to_numpy(), by_draw, 1)
        spread, approximate = (adjusted(table).var(0).sum() for table in (exact, expanded))
        scale = np.sqrt(spread / approximate) if approximate else 1
        products = {who: scale * inner for who, inner in products.items()}
        return cls(design, frequencies, said, np.array(by_draw), np.array(by_dimension), products)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.design.groups)), 2))

    def weights(self, a: int, b: int) -> np.ndarray:
        """The phones' probabilities, among those that both groups say."""
        weights = self.probabilities.to_numpy() * self.said[:, a] * self.said[:, b]
        return weights / weights.sum()

    def mean(self, tables: np.ndarray, a: int, b: int) -> np.ndarray:
        """Equation 4, on tables by phone: between the groups, within a, and within b."""
        return np.tensordot(self.weights(a, b), tables[..., [a, a, b], [b, a, b]], 1).T

    def unshared(self) -> pd.DataFrame:
        """A row for each phone and each group that lacks it."""
        phones, groups = np.nonzero(~self.said)
        names = np.array(self.design.groups)[groups]
        return pd.DataFrame({"phone": self.probabilities.index[phones], "group": names})

    def table(self, random: np.random.Generator) -> pd.DataFrame:
        """A row for each pair of groups, with a 95% interval and a permutation test."""
        permutations = max(PERMUTATIONS, PERMUTATIONS_PER_PAIR * len(self.pairs))
        rows = []
        for a, b in self.pairs:
            contrast, (inter, *intra) = self._contrast(a, b), self.mean(self.by_draw, a, b)
            draws = inter - np.mean(intra, 0)
            below, above = contrast.margins(draws.var(ddof=1) / len(draws))
            rows.append(
                {
                    "group_a": self.design.groups[a],
                    "group_b": self.design.groups[b],
                    "inter": inter.mean(),
                    "intra": np.mean(intra),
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
        distances = np.zeros((len(self.design.groups),) * 2)
        for a, b in self.pairs:
            inter, *intra = self.mean(self.by_draw, a, b).mean(1)
            distance = inter - np.mean(intra)
            if chosen is not None:
                distance += self._contrast(a, b, chosen).estimate()
                distance -= self._contrast(a, b).estimate()
            distances[a, b] = distances[b, a] = max(distance, 0)
        return distances

    def _contrast(self, a: int, b: int, chosen: np.ndarray | bool = True) -> Contrast:
        shared = (inner for who, inner in self.products.items() if who[a] and who[b])
        parts = [Contrast.of(inner, self.design, a, b, chosen) for inner in shared]
        share = self.probabilities[self.said[:, a] & self.said[:, b]].sum()
        return replace(parts[0], products=sum(part.products for part in parts) / share)


def adjusted(tables: np.ndarray) -> np.ndarray:
    """Equation 5, on tables (..., groups, groups)."""
    intra = np.diagonal(tables, axis1=-2, axis2=-1)
    return tables - (intra[..., None] + intra[..., None, :]) / 2


def _between_means(products: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cross entropies to second order (draws, groups, groups), from (draws, sets, speakers)."""
    inner = weights @ products @ weights.swapaxes(1, 2)
    return _by_group(-2 * adjusted(inner))  # squared distances


def _by_group(tables: np.ndarray) -> np.ndarray:
    """Average tables (..., sets, sets) over each group's two sets."""
    rows = tables[..., ::2, :] + tables[..., 1::2, :]
    # Two groups have four pairs of sets. One group has two, as a set is at 0 from itself.
    return (rows[..., ::2] + rows[..., 1::2]) / (4 - 2 * np.eye(rows.shape[-2], dtype=np.float32))
