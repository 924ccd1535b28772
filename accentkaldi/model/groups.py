"""The training speakers' groups: which one a speaker is like, if any, and how surely."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import log_softmax, logsumexp

from accentkaldi.analysis.evaluation import Evaluation, Score
from accentkaldi.analysis.group_prediction import GroupClassifier, calibration_error, out_of_fold
from accentkaldi.errors import first_few
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.back_end import (
    FEWEST_SPEAKERS,
    BackEnd,
    enrol,
    held_out_log_odds,
)
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers

CHANCE = 0.02  # groups are told apart if guessing would do as well less often than this


@dataclass(frozen=True, repr=False)
class Groups:
    """The back end says whether a speaker is in a group. The items that were said refine which."""

    back_end: BackEnd  # in which the groups are enrolled
    by_items: GroupClassifier
    weight: float  # of the items, for a speaker who says as much as the members
    members: np.ndarray  # the rows of the training speakers who are in a group
    out_of_fold: np.ndarray  # (members, groups): log odds, from fits without their own labels
    distinct: bool  # whether the groups can be told apart

    @classmethod
    def fit(
        cls,
        start: BackEnd | AccentModel,
        speakers: Speakers,
        column: pd.Series,
        share: float,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self | None:
        """`start` is what gave the speakers' points, and `share` is the accent vector's.

        `column` has each speaker's group, or a missing value.
        """
        sizes = column.value_counts().sort_index()
        names = sizes.index[sizes >= FEWEST_SPEAKERS].rename(None)
        if len(names) < 2:
            evaluation.notes.append(
                f"No group is predicted: that needs two groups of {FEWEST_SPEAKERS} speakers or "
                "more."
            )
            return None
        if len(small := sizes.index.difference(names)):
            evaluation.notes.append(
                f"Groups of under {FEWEST_SPEAKERS} speakers are never predicted: "
                f"{first_few(small)}."
            )
        members = np.flatnonzero(column.isin(names))
        labels, labelled = names.get_indexer(column.iloc[members]), speakers.select(members)
        examples = pd.DataFrame({"speaker": members, "accent": names[labels], "corpus": ""})
        back_end = enrol(start, labelled.points, examples, parameters)
        log_odds = held_out_log_odds(start, labelled.points, examples, parameters)

        kernel = labelled.with_phone_means.similarities(labelled.with_phone_means)
        unseen = out_of_fold(kernel, labels, len(names), parameters.seed, parameters.group_penalty)
        log_odds = _refined(log_odds, unseen, 1 - share)
        distinct = _evaluate(log_odds, labels, names, str(column.name), evaluation)
        by_items = GroupClassifier.fit(kernel, labels, len(names), parameters.group_penalty)
        return cls(back_end, by_items, 1 - share, members, log_odds, distinct)

    def predict(self, everyone: Speakers) -> pd.DataFrame:
        """The probability of each group, and of any other. The training speakers come first."""
        kernel = everyone.with_phone_means.similarities(everyone.with_phone_means[self.members])
        precision = self.back_end.precision(everyone.points) / self.back_end.calibration.precision
        weight = self.weight * np.minimum(precision, 1)
        log_odds = self.back_end.log_odds(everyone.points)
        log_odds = _refined(log_odds, self.by_items.probabilities(kernel), weight[:, None])
        log_odds[self.members] = self.out_of_fold
        log_odds = log_odds if self.distinct else np.full_like(log_odds, -np.inf)
        return self.back_end.probabilities(log_odds).set_axis(everyone.names)


def _refined(log_odds: np.ndarray, by_items: np.ndarray, weight: Any) -> np.ndarray:
    """The odds between the groups move towards the items'. The probability of a stranger stays."""
    mixed = (1 - weight) * log_odds + weight * np.log(by_items + 1e-30)
    return log_softmax(mixed, 1) + logsumexp(log_odds, 1, keepdims=True)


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
