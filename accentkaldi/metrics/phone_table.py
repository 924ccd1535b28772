"""Costs from a table of phone distances, which cannot list every phone that is transcribed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accentkaldi.metrics.articulation import LETTERS, articulatory_costs


@dataclass(frozen=True)
class PhoneTable:
    phones: list[str]
    distances: np.ndarray  # (phones, phones)

    def stand_in(self, phone: str) -> str | None:
        """The phone without the marks that the table lacks; failing that, the nearest one."""
        plainer = [p for p in self.phones if p[0] == phone[0] and set(p) <= set(phone)]
        if plainer:
            return max(plainer, key=len)
        if phone[0] not in LETTERS:
            return None
        return self.phones[articulatory_costs([phone, *self.phones])[0, 1:].argmin()]

    def costs(self, phones: Sequence[str]) -> np.ndarray:
        """An unknown symbol is as far from every other phone as any two are."""
        row = {phone: number for number, phone in enumerate([*self.phones, None])}
        rows = [row[self.stand_in(phone)] for phone in phones]
        padded = np.pad(self.distances, (0, 1), constant_values=self.distances.max())
        return padded[np.ix_(rows, rows)] * (1 - np.eye(len(phones)))
