"""The training speakers' flat map, tree and clusters, on which new speakers are placed."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from accentkaldi.analysis import contrasts, projection, speaker_tree
from accentkaldi.analysis.clustering import ward_linkage
from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers

LISTED = 5  # words, and phones, for each speaker or cluster
MOST_FOR_SUPPORT = 2000  # speakers: resampling holds every word's distances in memory


@dataclass(frozen=True, repr=False)
class SpeakerMap:
    positions: np.ndarray  # (speakers, 2)
    clusters: np.ndarray  # (speakers,), numbered from 1
    linkage: np.ndarray
    support: np.ndarray  # of each row of the linkage
    descriptions: list[dict[str, Any]]  # of each cluster

    @classmethod
    def fit(
        cls,
        speakers: Speakers,
        profiles: Profiles,
        distances: np.ndarray,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self:
        """`profiles` are those that the `distances` were measured on."""
        linkage = ward_linkage(distances)
        # The map's distances are not linear in the vectors, so one Gaussian could seem many.
        between_vectors = cdist(speakers.vectors, speakers.vectors)
        real = speaker_tree.real_splits(linkage, between_vectors, parameters.seed)
        clusters = speaker_tree.cut(linkage, real, parameters.clusters)
        claimed = speaker_tree.real_branches(linkage, real)
        if not claimed.any():
            support = np.zeros(len(linkage))
        elif len(profiles.vectors) == 1:  # there is nothing to resample
            support = np.full(len(linkage), np.nan)
        elif len(distances) > MOST_FOR_SUPPORT:
            note = f"The tree's support is left out above {MOST_FOR_SUPPORT} speakers."
            evaluation.notes.append(note)
            support = np.full(len(linkage), np.nan)
        else:
            replicates = speaker_tree.resampled_trees(profiles, distances, parameters.seed)
            support = speaker_tree.transfer_support(linkage, replicates)
        support = np.where(claimed, support, 0)
        descriptions = _describe(speakers, distances, clusters, linkage, support)
        return cls(projection.project(distances), clusters, linkage, support, descriptions)

    def place(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Everyone's position and cluster. The training speakers come first in the square."""
        size = len(self.positions)
        known = distances[:size, :size], distances[size:, :size]
        return (
            np.concatenate([self.positions, projection.place(self.positions, *known)]),
            np.concatenate([self.clusters, speaker_tree.nearest_cluster(self.clusters, *known)]),
        )


def _describe(
    speakers: Speakers,
    distances: np.ndarray,
    clusters: np.ndarray,
    linkage: np.ndarray,
    support: np.ndarray,
) -> list[dict[str, Any]]:
    def defining(effects: np.ndarray, items: pd.DataFrame) -> list[dict[str, Any]]:
        top = contrasts.largest(effects, LISTED)
        return items.assign(effect=effects).iloc[top].to_dict("records")

    of_items, of_phones = (
        contrasts.cluster_effects(p, clusters) for p in (speakers.by_item, speakers.by_phone)
    )
    descriptions = []
    for index in range(clusters.max()):
        members = clusters == index + 1
        branch = speaker_tree.branch_of(linkage, members)
        # A cluster that --clusters forced out of noise has words that differ, and means nothing.
        is_real = branch is not None and support[branch] != 0
        central = distances[np.ix_(members, members)].sum(1).argmin()
        words = defining(of_items[index], speakers.items)
        phones = defining(of_phones[index], pd.DataFrame({"label": speakers.phones}))
        descriptions.append(
            {
                "cluster": index + 1,
                "size": members.sum(),
                "typical": speakers.names[members][central],
                "support": None if branch is None else support[branch],
                "words": words if is_real and speakers.one_passage else [],
                "phones": phones if is_real else [],
            }
        )
    return descriptions
