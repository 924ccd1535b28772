"""The training speakers' groups: which one a speaker is like, if any, and how surely."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy

from accentkaldi.analysis.evaluation import Evaluation, Score
from accentkaldi.analysis.group_prediction import GroupClassifier, calibration_error, out_of_fold
from accentkaldi.errors import first_few
from accentkaldi.model.classifier import AccentClassifier
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers

FEWEST_IN_GROUP = 3
CHANCE = 0.02  # groups are told apart if guessing would do as well less often than this


@dataclass(frozen=True, repr=False)
class Groups:
    """The accent vector says which group is likeliest, and the items that were said refine that."""

    by_vector: AccentClassifier
    by_items: GroupClassifier
    weight: float  # of the items, for a speaker who is heard as clearly as the members
    members: np.ndarray  # the rows of the training speakers who are in a group
    out_of_fold: np.ndarray  # (2, members, groups): logits and cosines without their own labels
    distinct: bool  # whether the groups can be told apart

    @classmethod
    def fit(
        cls,
        speakers: Speakers,
        column: pd.Series,
        share: float,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self | None:
        """`column` has each speaker's group, or a missing value. `share` is the accent vector's."""
        sizes = column.value_counts().sort_index()
        names = sizes.index[sizes >= FEWEST_IN_GROUP].rename(None)
        if len(names) < 2:
            evaluation.notes.append(
                f"No group is predicted: that needs two groups of {FEWEST_IN_GROUP} speakers or "
                "more."
            )
            return None
        if len(small := sizes.index.difference(names)):
            evaluation.notes.append(
                f"Groups of under {FEWEST_IN_GROUP} speakers are never predicted: "
                f"{first_few(small)}."
            )
        members = np.flatnonzero(column.isin(names))
        labels, labelled = names.get_indexer(column.iloc[members]), speakers.select(members)
        by_vector, logits, cosines = AccentClassifier.fit(names, labels, labelled, parameters)
        kernel = labelled.with_habits.similarities(labelled.with_habits)
        tuning = {"penalty": parameters.group_penalty, "size_power": parameters.group_size_power}
        weight = 1 - share
        unseen = out_of_fold(kernel, labels, len(names), parameters.seed, **tuning)
        logits += weight * (_logs(unseen) - logits)
        distinct = _evaluate(logits, labels, names, str(column.name), evaluation)
        by_items = GroupClassifier.fit(kernel, labels, len(names), **tuning)
        return cls(by_vector, by_items, weight, members, np.array([logits, cosines]), distinct)

    def predict(self, everyone: Speakers) -> pd.DataFrame:
        """The probability of each group, and of any other. The training speakers come first."""
        clarity = self.by_vector.clarity(everyone.variance, everyone.novelty)
        logits, cosines = self.by_vector.compare(everyone.vectors, clarity)
        kernel = everyone.with_habits.similarities(everyone.with_habits[self.members])
        weight = self.weight * clarity[:, None]
        logits += weight * (_logs(self.by_items.probabilities(kernel)) - logits)
        logits[self.members], cosines[self.members] = self.out_of_fold
        probabilities, listed, is_like = self.by_vector.decide(logits, cosines, clarity)
        probabilities *= (listed * is_like * self.distinct)[:, None]
        named = pd.DataFrame(probabilities, everyone.names, self.by_vector.names)
        named = named.drop(columns="other", errors="ignore")
        return named.assign(other=1 - named.sum(axis="columns"))


def _logs(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + 1e-30)


def _evaluate(
    logits: np.ndarray, labels: np.ndarray, names: pd.Index, column: str, evaluation: Evaluation
) -> bool:
    """Whether the groups are told apart better than by chance."""
    counts = np.zeros((len(names),) * 2, int)
    np.add.at(counts, (labels, logits.argmax(1)), 1)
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
        calibration_error(scipy.special.softmax(logits, 1), labels),
        protocol,
        measure="calibration error",
    )
    evaluation.add("group_balanced_accuracy", accuracy)
    evaluation.add("group_calibration_error", calibration)
    # A balanced accuracy is as sure as that of equal groups of the sizes' harmonic mean.
    trials = round(len(names) * scipy.stats.hmean(counts.sum(1)))
    right = round(accuracy.value * trials)
    distinct = scipy.stats.binom.sf(right - 1, trials, 1 / len(names)) < CHANCE
    if not distinct:
        evaluation.notes.append(
            f"Nobody is given a group, since their {column} is told no better than by chance."
        )
    return bool(distinct)
