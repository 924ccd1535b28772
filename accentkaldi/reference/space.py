"""From phone tokens to points that differ by accent, rather than by phone, voice or room.

Nothing here sees a label. A token's point is how it departs from the average token of its unit.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from accentkaldi.metrics.profiles import TINY, directions
from accentkaldi.reference.parameters import Parameters
from accentkaldi.tokens.table import Tokens, group_means

SAMPLE = 30_000  # tokens, to estimate a covariance
FEWEST_FOR_CONTEXT = 3  # speakers; with fewer, its effect would be their accent


@dataclass(frozen=True)
class AccentSpace:
    means: np.ndarray  # (units, width)
    log_durations: np.ndarray  # (units,)
    axes: np.ndarray  # (width, dimensions - 1); the last dimension is log duration
    contexts: np.ndarray  # (contexts,) of text, sorted
    context_effects: np.ndarray  # (contexts, dimensions)
    voice: np.ndarray  # (units, dimensions): how the unit moves with pitch; see `without_voice`
    # (units, dimensions, dimensions): plays down the ways in which a poor recording moves a unit
    room: np.ndarray | None = None
    wear_weights: np.ndarray | None = None  # (width,): see `wear`

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        """Only fitting uses the speakers' pitch. Later speakers are located without theirs."""
        units = len(tokens.units)
        means = _unit_means(tokens)
        axes = _axes(tokens, means, parameters)
        nothing = np.zeros((units, axes.shape[1] + 1), np.float32)
        log_durations = group_means(np.log(tokens.durations), tokens.unit, units)
        space = cls(means, log_durations, axes, np.array([], str), nothing[:0], nothing)
        if tokens.copies:
            room = _room(space, tokens, tokens.by_unit(space.locate(tokens)), parameters)
            space = replace(space, room=room, wear_weights=_wear_weights(space, tokens, parameters))
        points = space.locate(tokens)
        if not tokens.one_passage:  # in a passage, a unit has only one context
            contexts, effects = _context_effects(tokens, points, parameters.context_prior)
            space = replace(space, contexts=contexts, context_effects=effects)
            points = space.locate(tokens)
        pitch = tokens.speakers["pitch"].to_numpy()
        return replace(space, voice=_voice(tokens.by_unit(points), tokens.spoken(), pitch))

    def locate(self, tokens: Tokens) -> np.ndarray:
        """(tokens, dimensions). No speaker's points depend on who else is located."""
        points = np.zeros((len(tokens.table), self.voice.shape[1]), np.float32)
        contexts = _contexts(tokens.table) if len(self.contexts) else np.empty((0, len(points)))
        unsaid = ~self.means.any(1)
        for rows in tokens.by_speaker():
            units = tokens.unit[rows]
            longer = np.log(tokens.durations[rows]) - self.log_durations[units]
            sound = _departures(tokens, rows, self.means) @ self.axes
            if tokens.cepstra:  # the mean of a few MFCC frames is mostly noise
                sound *= np.exp(longer / 4)[:, None]
            own = np.column_stack([sound, longer])
            for keys in contexts[:, rows]:
                found = np.searchsorted(self.contexts, keys) % len(self.contexts)
                own -= self.context_effects[found] * (self.contexts[found] == keys)[:, None]
            own[unsaid[units]] = 0  # no landmark said it, so nothing is unusual
            # What colours all of a speaker's sounds alike is voice and microphone.
            own[:, :-1] -= own[:, :-1].mean(0)
            points[rows] = own
        return points if self.room is None else _filtered(points, tokens.unit, self.room)

    def locate_copies(self, tokens: Tokens, parameters: Parameters) -> list[np.ndarray]:
        """The points of `tokens.before_and_after()`, as if each copy were new.

        Each half of the copies is located in a space that learnt the room from the other half.
        """
        assert tokens.copies
        bare, copies = replace(self, room=None), tokens.copies
        coordinates, both = tokens.by_unit(bare.locate(tokens)), tokens.before_and_after()
        points, odd = [bare.locate(own) for own in both], both[0].speaker % 2 == 1
        for new in (odd, ~odd) if odd.any() else ():
            others = replace(tokens, copies=copies.where(~new))
            room = _room(bare, others, coordinates, parameters)
            for own in points:
                own[new] = _filtered(own[new], both[0].unit[new], room)
        return points

    def wear(self, tokens: Tokens) -> np.ndarray:
        """How far a poor recording has moved each token, beside the landmarks' usual recording.

        What is left of such a move has no one direction, so it cannot be taken out of the point.
        But the token's whole vector still tells how large it was.
        """
        wear = np.zeros(len(tokens.table), np.float32)
        if self.wear_weights is not None:
            for rows in tokens.by_speaker():
                wear[rows] = _departures(tokens, rows, self.means) @ self.wear_weights
        return wear * self.means.any(1)[tokens.unit]

    def project(self, tokens: Tokens) -> np.ndarray:
        """(tokens, dimensions - 1): the vectors on the axes, with no unit's mean taken away."""
        sounds = np.zeros((len(tokens.table), self.axes.shape[1]), np.float32)
        for rows in tokens.by_speaker():
            sounds[rows] = _vectors(tokens, rows) @ self.axes
        return sounds


@dataclass(frozen=True)
class PhoneTypes:
    """An accent space whose units are phone types, so that it can locate any words."""

    phones: list[str]  # commonest first
    space: AccentSpace

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        phones = tokens.table["phone"].value_counts().index.to_list()
        return cls(phones, AccentSpace.fit(_typed(tokens, phones), parameters))

    def typed(self, tokens: Tokens) -> Tokens:
        return _typed(tokens, self.phones)


def _typed(tokens: Tokens, phones: list[str]) -> Tokens:
    """The same tokens with phone types for units. The last unit stands for any other phone."""
    units = pd.DataFrame({"slot": -1, "word": "", "phone": [*phones, ""]})
    unit = pd.Index(phones).get_indexer(tokens.table["phone"]) % len(units)
    return replace(tokens, table=tokens.table.assign(unit=unit), units=units)


def _vectors(tokens: Tokens, rows: np.ndarray) -> np.ndarray:
    vectors = tokens.vectors[rows].astype(np.float32)
    return vectors if tokens.cepstra else directions(vectors)


def _unit_means(tokens: Tokens) -> np.ndarray:
    means = np.zeros((len(tokens.units), tokens.vectors.shape[1]), np.float32)
    for unit in np.unique(tokens.unit):
        means[unit] = _vectors(tokens, np.flatnonzero(tokens.unit == unit)).mean(0)
    return means


def _departures(tokens: Tokens, rows: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Of one speaker's tokens from their units' means."""
    usual = means[tokens.unit[rows]]
    departures = _vectors(tokens, rows) - usual
    if not tokens.cepstra:
        return departures
    # A longer vocal tract is one linear map of all the cepstra, so take away the best such map.
    source, target = (part.reshape(-1, tokens.cepstra) for part in (usual, departures))
    warp = np.linalg.solve(source.T @ source + np.eye(tokens.cepstra), source.T @ target)
    return departures - (source @ warp).reshape(departures.shape)


def _axes(tokens: Tokens, means: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Principal axes of neural vectors; for MFCCs, the axes that tell units apart (LDA).

    A direction counts for less the further the degraded copies moved along it.
    """
    speakers = tokens.by_speaker()[:: max(len(tokens.table) // SAMPLE, 1)]
    within = _covariance([_departures(tokens, rows, means) for rows in speakers])
    moved = np.zeros_like(within)
    if tokens.copies:
        before, after = tokens.before_and_after()
        moved = _covariance(
            [
                _departures(after, r, means) - _departures(before, r, means)
                for r in after.by_speaker()
            ]
        )
    if tokens.cepstra:
        nuisance = within + parameters.cepstral_damping * moved
        values, axes = eigh(np.cov(means.T, bias=True), _steadied(nuisance, 0.01))
        axes *= np.maximum(values, 0) ** 0.25
    else:
        axes = np.diag((within.diagonal() + TINY) ** -0.5)
        values, vectors = eigh(_steadied(axes @ moved @ axes, parameters.damping_floor))
        axes = axes @ vectors * (values / values.mean()) ** -parameters.damping
        values, vectors = eigh(_steadied(axes.T @ within @ axes, 0.01))
        axes = axes @ vectors / values**0.25
    axes = axes[:, -parameters.axes :]
    return (axes / np.sqrt((axes * (within @ axes)).sum() + TINY)).astype(np.float32)


def _covariance(by_speaker: list[np.ndarray]) -> np.ndarray:
    """About each speaker's own mean, which `locate` takes away."""
    sample = np.concatenate([own - own.mean(0) for own in by_speaker], dtype=np.float32)
    return (sample.T @ sample).astype(float) / len(sample)


def _steadied(covariance: np.ndarray, share: float) -> np.ndarray:
    """With a share of its mean variance added in every direction."""
    return covariance + (share * covariance.diagonal().mean() + 1e-8) * np.eye(len(covariance))


def _room(
    space: AccentSpace, tokens: Tokens, coordinates: np.ndarray, parameters: Parameters
) -> np.ndarray:
    """For each unit, the Wiener filter whose signal is the speakers and whose noise is the copies.

    So a direction is played down as far as the copies moved along it more than speakers differ.
    """
    before, after = (own.by_unit(space.locate(own)) for own in tokens.before_and_after())
    moves = after - before
    # Noise also hides some of the accent itself, and that direction must not be lost.
    moves -= before * ((moves * before).sum((0, 2)) / ((before**2).sum((0, 2)) + TINY))[:, None]
    speakers, copies = (
        own.transpose(1, 2, 0) @ own.swapaxes(0, 1) / len(own) for own in (coordinates, moves)
    )
    signal = np.array([_steadied(own, parameters.room_prior) for own in speakers])
    return np.linalg.solve(signal + parameters.room_weight * copies, signal).astype(np.float32)


def _filtered(points: np.ndarray, units: np.ndarray, room: np.ndarray) -> np.ndarray:
    """In place."""
    for unit, rows in pd.Series(units).groupby(units).indices.items():
        points[rows] = points[rows] @ room[unit]
    return points


def _wear_weights(space: AccentSpace, tokens: Tokens, parameters: Parameters) -> np.ndarray:
    """Ridge regression of the copies' moves on the changes of their vectors.

    Its penalty is the variance that the weights would find among the landmarks' own tokens.
    """
    before, after = tokens.before_and_after()
    sizes = np.linalg.norm(space.locate(after) - space.locate(before), axis=1)
    old, new = np.zeros((2, *after.vectors.shape), np.float32)
    for rows in after.by_speaker():
        old[rows], new[rows] = (_departures(t, rows, space.means) for t in (before, after))
    changes = new - old
    products = changes.T @ changes + parameters.wear_penalty * old.T @ old
    weights = np.linalg.solve(_steadied(products.astype(float), 0.001), changes.T @ sizes)
    # Noise in single tokens shrinks a regression, so the copies' means set its scale.
    found, true = group_means(np.c_[changes @ weights, sizes], after.speaker, len(after.speakers)).T
    return (weights * (found @ true) / (found @ found + TINY)).astype(np.float32)


def _contexts(table: pd.DataFrame) -> np.ndarray:
    """A phone with the one before it, with the one after it, and with both in their word."""
    phones = table.groupby("utterance")["phone"]
    before, phone, after = phones.shift(1).fillna(""), table["phone"], phones.shift(-1).fillna("")
    left, right = before + " < " + phone, phone + " > " + after
    return np.array([left, right, table["word"] + " " + left + " > " + after], str)


def _context_effects(
    tokens: Tokens, points: np.ndarray, prior: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each kind of context explains what the earlier kinds left."""
    names, effects, speakers = [], [], len(tokens.speakers)
    for keys in _contexts(tokens.table):
        distinct, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
        said = np.unique(codes * speakers + tokens.speaker) // speakers
        common = np.bincount(said) >= FEWEST_FOR_CONTEXT
        trust = (common * counts / (counts + prior)).astype(np.float32)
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
