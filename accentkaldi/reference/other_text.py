"""Measure speech whose words the landmarks never said, on the landmarks' own scale.

Such speech can be compared only phone by phone. Ridge regression learns from the landmarks how
their phones foretell their strength, their place among the others and their group. It is then
rehearsed: fitted to half of the words and tried on the rest, each speaker without their own help.
The rehearsal sets the scale, and shows how large the errors are.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from accentkaldi.analysis import projection
from accentkaldi.analysis.group_prediction import GroupClassifier
from accentkaldi.analysis.kernel_ridge import KernelRidge
from accentkaldi.analysis.likeness import Likeness
from accentkaldi.analysis.pooling import usual_errors
from accentkaldi.metrics.profiles import TINY, Profiles, directions, squared_distances
from accentkaldi.reference.excess import Excess
from accentkaldi.reference.groups import Groups
from accentkaldi.reference.measurement import Compared
from accentkaldi.reference.metric import ACOUSTIC, BEST, Distances
from accentkaldi.reference.parameters import Parameters
from accentkaldi.reference.space import AccentSpace
from accentkaldi.reference.strength import word_scores
from accentkaldi.tokens.table import Tokens, group_means

FEWEST_LANDMARKS = 3
POSITION_AXES = 20
LEAST_SLOPE = 0.1  # of foretold on true strength; a flatter one would only magnify noise


@dataclass(frozen=True)
class Heard:
    """Some tokens, as the phones of a `PhoneSpace`."""

    points: np.ndarray  # (tokens, dimensions); zero for a phone that the space lacks
    known: np.ndarray  # (tokens,): whether it has their phone
    means: np.ndarray  # (speakers, dimensions)
    profiles: Profiles  # with a part for each phone


@dataclass(frozen=True)
class PhoneSpace:
    """It plays down the ways in which a phone changes from word to word, or from room to room."""

    phones: pd.Index
    means: np.ndarray  # (phones, dimensions)
    whitening: np.ndarray
    shared_weight: float

    @classmethod
    def fit(
        cls, tokens: Tokens, sounds: np.ndarray, rooms: np.ndarray, parameters: Parameters
    ) -> tuple[Self, Heard]:
        """Also returns the tokens themselves, each as it departs from its own unit."""
        phone, phones = pd.factorize(tokens.table["phone"])
        means = group_means(sounds, phone, len(phones))
        spread = sounds - means[phone]
        nuisance = spread.T @ spread / len(spread) + parameters.shift_weight * rooms
        values, axes = eigh(nuisance.astype(float))
        floor = parameters.phone_whitening_floor * values.mean() + TINY
        whitening = (axes / np.sqrt(np.maximum(values, 0) + floor)).astype(np.float32)
        space = cls(phones, means, whitening, parameters.shared_weight)
        usual = group_means(sounds, tokens.unit, len(tokens.units))[tokens.unit]
        return space, space._pooled(tokens, sounds - usual)

    def hear(self, tokens: Tokens, sounds: np.ndarray) -> Heard:
        usual = self.means[self.phones.get_indexer(tokens.table["phone"])]
        return self._pooled(tokens, sounds - usual)

    def clarity(self, tokens: Tokens, sounds: np.ndarray) -> np.ndarray:
        """Each token's cosine with its phone, about the middle of all phones, or NaN."""
        phone, middle = self.phones.get_indexer(tokens.table["phone"]), self.means.mean(0)
        own, usual = (directions((x - middle) @ self.whitening) for x in (sounds, self.means))
        return np.where(phone >= 0, (own * usual[phone]).sum(1), np.nan)

    def _pooled(self, tokens: Tokens, departures: np.ndarray) -> Heard:
        phone, shape = self.phones.get_indexer(tokens.table["phone"]), len(tokens.speakers)
        known = phone >= 0
        points = departures @ self.whitening * known[:, None]
        speaker, cells = tokens.speaker[known], shape * len(self.phones)
        means = group_means(points[known], speaker, shape)
        cell = speaker * len(self.phones) + phone[known]
        by_phone = group_means(points[known] + self.shared_weight * means[speaker], cell, cells)
        spoken = np.bincount(cell, minlength=cells).reshape(shape, -1) > 0
        parts = np.arange(len(self.phones))
        profiles = Profiles.of_units(by_phone.reshape(*spoken.shape, -1), spoken, parts)
        return Heard(points, known, means, profiles)


@dataclass(frozen=True)
class Positions:
    """One kind of distance, as points on a few axes and a remainder that is each speaker's own."""

    landmarks: np.ndarray  # (landmarks, axes)
    coefficients: np.ndarray  # (landmarks, axes): from similarities to a point
    offsets: np.ndarray  # (axes,)
    radius: np.ndarray  # the line from strength to distance from the centre

    def complete(
        self, distances: np.ndarray, rows: np.ndarray, kernel: np.ndarray, strength: np.ndarray
    ) -> np.ndarray:
        """The square matrix, in which landmarks come first, with a mask of `rows` foretold."""
        known = len(self.landmarks)
        among, to_landmarks = distances[:known, :known], distances[:, :known]
        points = projection.place(self.landmarks, among, to_landmarks)
        squares = (to_landmarks**2).mean(1) - (among**2).mean() / 2
        points[rows] = kernel @ self.coefficients + self.offsets
        squares[rows] = np.polyval(self.radius, strength) ** 2
        foretold = _apart(points, squares, known, points[rows], squares[rows])
        completed = distances.copy()
        completed[rows], completed[:, rows] = foretold, foretold.T
        np.fill_diagonal(completed, 0)
        return completed


@dataclass(frozen=True, repr=False)
class OtherText:
    space: PhoneSpace
    landmarks: Profiles
    to_strength: np.ndarray  # (dimensions,): a token's score is its point times this,
    mean_strength: float  # plus this
    excess: Excess  # and this
    errors: dict[str, float]  # its `doubt` is how far the rehearsal's strengths were from the truth
    positions: dict[str, Positions]  # by kind of distance
    groups: Groups | None  # as they are told apart by phones

    @classmethod
    def fit(
        cls,
        accent_space: AccentSpace,
        tokens: Tokens,
        strength: np.ndarray,
        distances: Distances,
        groups: Groups | None,
        parameters: Parameters,
    ) -> Self | None:
        """From the landmarks' tokens."""
        # In order of appearance, so that the two halves of a passage are different sentences.
        size, word = len(strength), pd.factorize(tokens.table["word"])[0]
        first = word <= word.max() // 2
        if size < FEWEST_LANDMARKS or first.all():
            return None
        sounds, rooms = accent_space.project(tokens), _shifts(accent_space, tokens)
        space, whole = PhoneSpace.fit(tokens, sounds, rooms, parameters)
        half_space, learnt = PhoneSpace.fit(tokens.within(first), sounds[first], rooms, parameters)
        tried = half_space.hear(tokens.within(~first), sounds[~first])
        everyone, themselves = np.ones(size, bool), np.arange(size)

        def for_strength(heard: Heard) -> KernelRidge:
            variance = np.square(heard.means).mean() + TINY
            penalty = parameters.strength_penalty * variance * size
            return KernelRidge.fit(heard.means @ heard.means.T, penalty, everyone)

        def for_position(heard: Heard) -> KernelRidge:
            kernel = heard.profiles.similarities(heard.profiles)
            return KernelRidge.fit(kernel, parameters.position_penalty, everyone)

        centred = strength - strength.mean()
        guessed = for_strength(learnt).weights(tried.means @ learnt.means.T, themselves) @ centred
        slope = max(float(_slope(centred, guessed)), LEAST_SLOPE)
        to_strength = whole.means.T @ (for_strength(whole).inverse[:-1, :-1] @ centred)
        to_strength /= (1 + slope) / 2  # with twice the words to learn from, half as much is lost
        guessed = guessed / slope + strength.mean()

        kernel = tried.profiles.similarities(learnt.profiles)
        weights, ridge = for_position(learnt).weights(kernel, themselves), for_position(whole)
        positions, rehearsed = {}, {}
        for kind in (ACOUSTIC, BEST):
            points = projection.project(distances[kind], min(POSITION_AXES, size - 1))
            squares = np.maximum(projection.gram(distances[kind]).diagonal(), 0)
            found = weights @ points
            scale = np.maximum(_slope(found, points), 0)
            solution = ridge.inverse[:, :-1] @ points * scale
            radius = np.linalg.lstsq(np.vander(strength, 2), np.sqrt(squares))[0]
            positions[kind] = Positions(points, solution[:-1], solution[-1], radius)
            own = np.polyval(radius, guessed) ** 2
            rehearsed[kind] = _apart(points, squares, size, found * scale, own)

        if groups:
            members, labels = whole.profiles[groups.members], groups.likeness.labels
            tuning = parameters.group_penalty, parameters.group_size_power
            alike, among = members.similarities(members), np.ix_(groups.members, groups.members)
            classifier = GroupClassifier.fit(alike, labels, len(groups.names), *tuning)
            limits = parameters.nearest_members, parameters.members_turned_away
            likeness = Likeness.fit(rehearsed[BEST][among], kernel[among], labels, *limits)
            groups = replace(groups, classifier=classifier, likeness=likeness)
        errors = usual_errors(word_scores(tokens, whole.points @ to_strength))
        errors["doubt"] = float(np.sqrt(np.mean((guessed - strength) ** 2)))
        mean = float(strength.mean())
        clarity = half_space.clarity(tokens.within(~first), sounds[~first])
        excess = Excess.fit(clarity, tokens.speaker[~first], strength, parameters.excess_weight)
        return cls(space, whole.profiles, to_strength, mean, excess, errors, positions, groups)

    def complete(
        self, compared: Compared, rows: np.ndarray, tokens: Tokens, sounds: np.ndarray
    ) -> Compared:
        """Fill in the speakers of these tokens, which are the `rows` of all that were given."""
        heard, theirs = (
            self.space.hear(tokens, sounds),
            compared.everyone.names.isin(tokens.speakers.index),
        )
        kernel = heard.profiles.similarities(self.landmarks)
        excess = self.excess.of(self.space.clarity(tokens, sounds), tokens.speaker)
        own = heard.points @ self.to_strength + self.mean_strength + excess
        strength = group_means(own[heard.known], tokens.speaker[heard.known], len(kernel))
        scores, errors, groups = compared.scores.copy(), compared.errors.copy(), compared.groups
        scores[rows] = np.where(heard.known, own, np.nan)
        errors.loc[theirs, list(self.errors)] = list(self.errors.values())

        unknown = (theirs[:, None] | theirs) & ~np.eye(len(theirs), dtype=bool)
        distances = {
            kind: self.positions[kind].complete(matrix, theirs, kernel, strength)
            if kind in self.positions
            else np.where(unknown, np.nan, matrix)
            for kind, matrix in compared.distances.items()
        }
        if groups and self.groups:
            members, groups = self.groups.members, (groups[0].copy(), groups[1].copy())
            groups[0][theirs] = self.groups.classifier.probabilities(kernel[:, members])
            near = distances[BEST][np.ix_(theirs, members)], kernel[:, members]
            groups[1][theirs] = self.groups.likeness.accepts(*near)
        return Compared(compared.everyone, distances, scores, errors, groups, other_text=theirs)


def _shifts(space: AccentSpace, tokens: Tokens) -> np.ndarray:
    """The covariance of how far all of a copy's sounds moved together."""
    if not tokens.copies:
        return np.zeros((space.axes.shape[1],) * 2)
    before, after = tokens.before_and_after()
    moves = space.project(after) - space.project(before)
    shifts = group_means(moves, after.speaker, len(after.speakers))
    return shifts.T @ shifts / len(shifts)


def _slope(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of y on x, column by column."""
    x = x - x.mean(0)
    return np.asarray((x * y).sum(0) / (np.square(x).sum(0) + TINY))


def _apart(
    points: np.ndarray, squares: np.ndarray, known: int, new: np.ndarray, new_squares: np.ndarray
) -> np.ndarray:
    """(new, points), from squared distances to the centre. What is off the axes is unrelated.

    Nobody is given less of that than the least that one of the first `known` points has.
    """
    rest, new_rest = squares - (points**2).sum(1), new_squares - (new**2).sum(1)
    least = max(rest[:known].min(), 0)
    unrelated = np.maximum(new_rest, least)[:, None] + np.maximum(rest, least)
    return np.sqrt(squared_distances(new, points) + unrelated)
