"""With --group-by: each speaker's likeliest group, and how far that can be trusted."""

import numpy as np
import pandas as pd

from accentkaldi.analysis import group_prediction
from accentkaldi.analysis.group_prediction import GroupClassifier
from accentkaldi.corpus.listing import some
from accentkaldi.corpus.tables import column_name
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.pipeline.stages.speaker_map.speakers import Speakers

CLASSIFIER = "exp/speaker_map/classifier.npz"
FEWEST_IN_GROUP = 3


def predict_groups(speakers: Speakers) -> dict[str, np.ndarray]:
    """The new speakers' columns for speakers.csv."""
    run = speakers.run
    if not run.settings.group_by:
        return {}
    column = speakers.table[column_name(run.settings.group_by)]
    sizes = column.value_counts().sort_index()
    groups, small = sizes.index[sizes >= FEWEST_IN_GROUP], sizes.index[sizes < FEWEST_IN_GROUP]
    if len(groups) < 2:
        speakers.notes.append(
            f"No group is predicted: that needs two groups of {FEWEST_IN_GROUP} speakers or more."
        )
        return {}
    if len(small):
        speakers.notes.append(
            f"Groups of under {FEWEST_IN_GROUP} speakers are never predicted: {some(small)}."
        )
    rows = np.flatnonzero(column.isin(groups))
    labels = groups.get_indexer(column.iloc[rows])
    kernel = speakers.steadied[speakers.new].similarities(speakers.steadied[rows])

    if not run.base:
        fitted = GroupClassifier.fit(kernel[rows], labels, len(groups))
        write_arrays(run.out / CLASSIFIER, **vars(fitted))
    probabilities = GroupClassifier(**read_arrays(run.trained / CLASSIFIER)).probabilities(kernel)
    if not run.base:
        unseen = group_prediction.out_of_fold(kernel[rows], labels, len(groups), run.settings.seed)
        probabilities[rows] = unseen
        _evaluate(speakers, unseen, labels, groups)

    table = pd.DataFrame(probabilities, columns=groups)
    table.insert(0, "speaker", speakers.names[speakers.new], allow_duplicates=True)
    speakers.write_rows("map/group_probabilities.csv", table)
    return {
        "predicted_group": groups[probabilities.argmax(1)].to_numpy(),
        "group_probability": probabilities.max(1),
    }


def _evaluate(
    speakers: Speakers, probabilities: np.ndarray, labels: np.ndarray, groups: pd.Index
) -> None:
    counts = group_prediction.confusion(probabilities, labels)
    protocol = f"{len(labels)} labelled speakers, each predicted without their fold's labels"
    speakers.add_figure(
        "group_balanced_accuracy",
        (counts.diagonal() / counts.sum(1)).mean(),
        label=f"Predicting the {speakers.run.settings.group_by} of an unseen speaker",
        measure="balanced accuracy",
        protocol=protocol,
        baseline={"name": "chance", "value": 1 / len(groups)},
        groups=list(groups),
        confusion=counts,
    )
    speakers.add_figure(
        "group_calibration_error",
        group_prediction.calibration_error(probabilities, labels),
        label="Gap between the predicted group's probability and how often it is right",
        measure="calibration error",
        protocol=protocol,
    )
