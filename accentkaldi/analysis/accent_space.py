"""From phone tokens to points that differ by accent, rather than by phone, voice or microphone.

Nothing here sees a label. A token's point is how it departs from the average token of its unit.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh

from accentkaldi.analysis.tokens import Tokens, group_means
from accentkaldi.metrics.profiles import TINY, directions

AXES = 128
SAMPLE = 30_000  # tokens, to estimate a covariance
CONTEXT_PRIOR = 5  # tokens' worth of belief that a context has no effect
FEWEST_FOR_CONTEXT = 3  # speakers; with fewer, its effect would be their accent


@dataclass(frozen=True)
class AccentSpace:
    means: np.ndarray  # (units, width)
    log_durations: np.ndarray  # (units,)
    axes: np.ndarray  # (width, dimensions - 1); the last dimension is log duration
    contexts: np.ndarray  # (contexts,) of text, sorted
    context_effects: np.ndarray  # (contexts, dimensions)
    voice: np.ndarray  # (units, dimensions): how the unit moves with pitch; see `without_voice`

    @classmethod
    def fit(cls, tokens: Tokens, pitch: np.ndarray) -> Self:
        """`pitch` is each speaker's. Later speakers are located without theirs."""
        units = tokens.shape[1]
        means = _unit_means(tokens)
        axes = _axes(tokens, means)
        nothing = np.zeros((units, axes.shape[1] + 1), np.float32)
        log_durations = group_means(np.log(tokens.durations), tokens.units, units)
        space = cls(means, log_durations, axes, np.array([], str), nothing[:0], nothing)
        points = space.locate(tokens)
        if len(tokens.contexts):
            contexts, effects = _context_effects(tokens, points)
            space = replace(space, contexts=contexts, context_effects=effects)
            points = space.locate(tokens)
        return replace(space, voice=_voice(tokens.by_unit(points), tokens.spoken(), pitch))

    def locate(self, tokens: Tokens) -> np.ndarray:
        """(tokens, dimensions). No speaker's points depend on who else is located."""
        points = np.zeros((len(tokens.units), self.voice.shape[1]), np.float32)
        for rows in tokens.by_speaker():
            units = tokens.units[rows]
            longer = np.log(tokens.durations[rows]) - self.log_durations[units]
            sound = _departures(tokens, rows, self.means) @ self.axes
            if tokens.cepstra:  # the mean of a few MFCC frames is mostly noise
                sound *= np.exp(longer / 4)[:, None]
            own = np.column_stack([sound, longer])
            for keys in tokens.contexts[:, rows] if len(self.contexts) else ():
                found = np.searchsorted(self.contexts, keys) % len(self.contexts)
                own -= self.context_effects[found] * (self.contexts[found] == keys)[:, None]
            own[~self.means.any(1)[units]] = 0  # no old speaker said it, so nothing is unusual
            # What colours all of a speaker's sounds alike is their voice and their microphone.
            own[:, :-1] -= own[:, :-1].mean(0)
            points[rows] = own
        return points


def without_voice(points: np.ndarray, voice: np.ndarray, tempo: np.ndarray) -> np.ndarray:
    """Take away the speakers' tempo, and what lies along the `voice` of the points' units.

    Leading axes broadcast.
    """
    accents = points.astype(np.float32)
    accents[..., -1] -= np.log(tempo)
    accents -= np.einsum("...d,...d->...", accents, voice)[..., None] * voice
    return accents


def speaker_tempo(coordinates: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    """How long each speaker's sounds last, as a ratio to the average speaker's."""
    longer = coordinates[..., -1].sum(1, dtype=np.float32) / np.maximum(spoken.sum(1), 1)
    return np.exp(longer)


def _vectors(tokens: Tokens, rows: np.ndarray) -> np.ndarray:
    vectors = tokens.vectors[rows].astype(np.float32)
    return vectors if tokens.cepstra else directions(vectors)


def _unit_means(tokens: Tokens) -> np.ndarray:
    means = np.zeros((tokens.shape[1], tokens.vectors.shape[1]), np.float32)
    for unit in np.unique(tokens.units):
        means[unit] = _vectors(tokens, np.flatnonzero(tokens.units == unit)).mean(0)
    return means


def _departures(tokens: Tokens, rows: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Of one speaker's tokens from their units' means."""
    usual = means[tokens.units[rows]]
    departures = _vectors(tokens, rows) - usual
    if not tokens.cepstra:
        return departures
    # A longer vocal tract is one linear map of all the cepstra, so take away the best such map.
    source, target = (part.reshape(-1, tokens.cepstra) for part in (usual, departures))
    warp = np.linalg.solve(source.T @ source + np.eye(tokens.cepstra), source.T @ target)
    return departures - (source @ warp).reshape(departures.shape)


def _axes(tokens: Tokens, means: np.ndarray) -> np.ndarray:
    """Principal axes of neural vectors; for MFCCs, the axes that tell units apart (LDA)."""
    speakers = tokens.by_speaker()[:: max(len(tokens.units) // SAMPLE, 1)]
    departures = [_departures(tokens, rows, means).astype(np.float32) for rows in speakers]
    sample = np.concatenate(departures)
    within = (sample.T @ sample).astype(float) / len(sample)
    within += (0.01 * within.diagonal().mean() + 1e-8) * np.eye(len(within))
    if tokens.cepstra:
        values, axes = eigh(np.cov(means.T, bias=True), within)
        axes *= np.maximum(values, 0) ** 0.25
    else:
        values, axes = eigh(within)
        axes /= values**0.25
    axes = axes[:, -AXES:]
    return (axes / np.sqrt((axes * (within @ axes)).sum() + TINY)).astype(np.float32)


def _context_effects(tokens: Tokens, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each kind of context explains what the earlier kinds left."""
    names, effects = [], []
    for keys in tokens.contexts:
        distinct, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
        said = np.unique(codes * tokens.shape[0] + tokens.speakers) // tokens.shape[0]
        common = np.bincount(said) >= FEWEST_FOR_CONTEXT
        trust = (common * counts / (counts + CONTEXT_PRIOR)).astype(np.float32)
        effect = group_means(points, codes, len(distinct)) * trust[:, None]
        points = points - effect[codes]
        names.append(distinct[common])
        effects.append(effect[common])
    order = np.argsort(np.concatenate(names))
    return np.concatenate(names)[order], np.concatenate(effects)[order]


def _voice(coordinates: np.ndarray, spoken: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """The slope of each unit on pitch, among speakers whose accents are equally strong.

    `without_voice` takes away only the share of it that exceeds chance. In a small corpus the rest
    is most of it, and to take that away would push like voices apart.
    """
    strength = np.linalg.norm(coordinates, axis=2).sum(1) / np.maximum(spoken.sum(1), 1)
    height = np.log(np.clip(pitch, *np.percentile(pitch, [5, 95])))
    weights = np.linalg.pinv(np.column_stack([height, strength]) - [height.mean(), strength.mean()])
    slopes = np.tensordot(weights[0].astype(np.float32), coordinates, 1)
    variance = np.einsum("sud,sud->u", coordinates, coordinates) / max(len(pitch) - 1, 1)
    chance = variance * (weights[0] ** 2).sum()
    excess = np.maximum(1 - chance / ((slopes**2).sum(1) + TINY), 0)
    return (directions(slopes) * np.sqrt(excess)[:, None]).astype(np.float32)
