"""Distances between phones: from a table, or from isolated phones as in Minematsu et al."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accentkaldi.metrics.articulation import LETTERS, articulatory_costs
from accentkaldi.metrics.gaussians import Gaussians
from accentkaldi.metrics.structure import unit_distance

STATES = 3
ITERATIONS = 8
VARIANCE_FLOOR = 0.02  # of the variance over all phones
QUIET_C0 = 27.0  # under the loudest frame: about 25 dB
PAUSE_FRAMES = 20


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


def split_at_pauses(mfcc: np.ndarray) -> list[np.ndarray]:
    """Each time that a recording says its phone, without the silence around it."""
    loud = np.flatnonzero(mfcc[:, 0] > mfcc[:, 0].max() - QUIET_C0)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > PAUSE_FRAMES) + 1)
    return [mfcc[run[0] : run[-1] + 1] for run in runs if run[-1] - run[0] >= STATES - 1]


def hmm_distances(tokens: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """From each phone's tokens (frames, dimensions), mean Bhattacharyya distances over states."""
    floor = VARIANCE_FLOOR * np.concatenate([t for phone in tokens for t in phone]).var(0)
    hmms = [train_hmm(phone, floor) for phone in tokens]
    stacked = Gaussians(np.array([h.mean for h in hmms]), np.array([h.variance for h in hmms]))
    return unit_distance(stacked[:, None], stacked[None])


def train_hmm(tokens: Sequence[np.ndarray], floor: np.ndarray) -> Gaussians:
    """Viterbi training of three states from left to right, starting from equal thirds."""
    parts = [np.array_split(token, STATES) for token in tokens]
    for _ in range(ITERATIONS):
        frames = [np.concatenate(state) for state in zip(*parts, strict=True)]
        variance = np.maximum([state.var(0) for state in frames], floor)
        hmm = Gaussians(np.array([state.mean(0) for state in frames]), variance)
        parts = [np.split(token, _best_cuts(token, hmm)) for token in tokens]
    return hmm


def _best_cuts(token: np.ndarray, hmm: Gaussians) -> tuple[int, int]:
    """The frames at which the second and third states begin."""
    misfit = ((token[:, None] - hmm.mean) ** 2 / hmm.variance + np.log(hmm.variance)).sum(-1)
    first, second, third = misfit.cumsum(0).T
    enter, leave = (first - second)[:-2], (second - third)[1:-1]
    last = int((np.minimum.accumulate(enter) + leave).argmin())
    return int(enter[: last + 1].argmin()) + 1, last + 2
