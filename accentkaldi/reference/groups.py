"""The landmarks' groups: which one a speaker is like, if any, and how far that can be trusted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from accentkaldi.analysis.evaluation import Evaluation, Score
from accentkaldi.analysis.group_prediction import GroupClassifier, calibration_error, out_of_fold
from accentkaldi.analysis.likeness import Likeness
from accentkaldi.errors import first_few
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.parameters import Parameters

FEWEST_IN_GROUP = 3


@dataclass(frozen=True, repr=False)
class Groups:
    names: pd.Index
    members: np.ndarray  # the rows of the landmarks who are in one of them
    likeness: Likeness
    classifier: GroupClassifier
    out_of_fold: np.ndarray  # (members, groups): probabilities that owe nothing to their own label

    @classmethod
    def fit(
        cls,
        landmarks: Accents,
        distances: np.ndarray,
        column: pd.Series,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self | None:
        """`column` has each landmark's group, or a missing value."""
        sizes = column.value_counts().sort_index()
        names = sizes.index[sizes >= FEWEST_IN_GROUP].rename(None)
        small = sizes.index.difference(names)
        if len(names) < 2:
            evaluation.notes.append(
                f"No group is predicted: that needs two groups of {FEWEST_IN_GROUP} speakers or "
                "more."
            )
            return None
        if len(small):
            evaluation.notes.append(
                f"Groups of under {FEWEST_IN_GROUP} speakers are never predicted: "
                f"{first_few(small)}."
            )
        members = np.flatnonzero(column.isin(names))
        labels, profiles = names.get_indexer(column.iloc[members]), landmarks.with_habits[members]
        kernel = profiles.similarities(profiles)
        tuning = {"penalty": parameters.group_penalty, "size_power": parameters.group_size_power}
        unseen = out_of_fold(kernel, labels, len(names), parameters.seed, **tuning)
        _evaluate(unseen, labels, names, str(column.name), evaluation)
        limits = parameters.nearest_members, parameters.members_turned_away
        likeness = Likeness.fit(distances[np.ix_(members, members)], kernel, labels, *limits)
        classifier = GroupClassifier.fit(kernel, labels, len(names), **tuning)
        return cls(names, members, likeness, classifier, unseen)

    def predict(self, everyone: Accents, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each speaker's probabilities, and whether they are like any group.

        The landmarks come first, in `everyone` and in the square matrix of `distances`.
        """
        kernel = everyone.with_habits.similarities(everyone.with_habits[self.members])
        kernel /= np.sqrt(np.minimum(everyone.amounts, 1))[:, None]  # it shrinks with less speech
        probabilities = self.classifier.probabilities(kernel)
        probabilities[self.members] = self.out_of_fold
        return probabilities, self.likeness.accepts(
            distances[:, self.members], kernel, self.members
        )


def _evaluate(
    unseen: np.ndarray, labels: np.ndarray, names: pd.Index, column: str, evaluation: Evaluation
) -> None:
    counts = confusion_matrix(labels, unseen.argmax(1), labels=range(len(names)))
    protocol = f"{len(labels)} labelled speakers, each predicted without their fold's labels"
    accuracy = Score(
        f"Predicting the {column} of an unseen speaker",
        (counts.diagonal() / counts.sum(1)).mean(),
        protocol,
        measure="balanced accuracy",
        baseline=("chance", 1 / len(names)),
        details={"groups": list(names), "confusion": counts.tolist()},
    )
    calibration = Score(
        "Gap between the predicted group's probability and how often it is right",
        calibration_error(unseen, labels),
        protocol,
        measure="calibration error",
    )
    evaluation.add("group_balanced_accuracy", accuracy)
    evaluation.add("group_calibration_error", calibration)
