"""What is found out about speakers who are measured against a reference."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import contrasts, projection
from accentkaldi.corpus.utterances import FRAME_SECONDS, Corpus
from accentkaldi.reference.accents import Accents, without_voice
from accentkaldi.reference.chart import LISTED
from accentkaldi.tokens.table import Tokens

FEWEST_TO_RANK = 3  # speakers; two set each word's scale themselves, so all words would tie


@dataclass(frozen=True, repr=False)
class Measurement:
    """The landmarks and then the new speakers. docs/results.md gives the columns."""

    speakers: pd.DataFrame  # indexed by name
    distances: pd.DataFrame  # square: the best that the reference allows
    distances_by: dict[str, pd.DataFrame]  # from audio alone, and the transcripts' as predicted
    neighbours: pd.DataFrame
    group_probabilities: pd.DataFrame | None
    tokens: pd.DataFrame  # only of the speakers whose tokens were given
    parts: dict[str, np.ndarray]  # how each speaker says each word and each phone
    map: dict[str, Any]  # the tree, the clusters and the self-check


def describe_parts(
    everyone: Accents, reference: np.ndarray, landmarks: int
) -> dict[str, np.ndarray]:
    """`reference` is a mask of the speakers whom the others are compared with."""
    profiles = everyone.by_part, everyone.by_phone
    parts, phones = (contrasts.deviations(own, reference, landmarks) for own in profiles)
    if len(everyone.names) < FEWEST_TO_RANK:
        parts[:] = phones[:] = np.nan
    codes, steps = contrasts.sketch(everyone.by_part, landmarks)
    return {"deviation": parts, "phone_deviation": phones, "sketch": codes, "step": steps}


def furthest(deviations: np.ndarray, labels: list[str]) -> list[str]:
    """For each speaker, the labels of the parts that are furthest from the reference."""
    ranked = ([labels[part] for part in contrasts.largest(row, len(row))] for row in deviations)
    return [" ".join(list(dict.fromkeys(row))[:LISTED]) for row in ranked]


def list_neighbours(distances: pd.DataFrame) -> pd.DataFrame:
    nearest, names = projection.nearest(distances.to_numpy()), distances.index.to_numpy()
    own, rank = np.indices(nearest.shape).reshape(2, -1)
    table = {"speaker": names[own], "rank": rank + 1, "neighbour": names[nearest.ravel()]}
    return pd.DataFrame(table).assign(distance=distances.to_numpy()[own, nearest.ravel()])


def list_tokens(
    corpus: Corpus, tokens: Tokens, points: np.ndarray, everyone: Accents, reference: np.ndarray
) -> pd.DataFrame:
    """Each token's time in the user's recording, and its distance from the reference speakers."""
    table = tokens.table
    own, distance = everyone.names.get_indexer(table["speaker"]), np.zeros(len(table))
    for unit, rows in table.groupby("unit").indices.items():
        models = reference & everyone.spoken[:, unit]
        centres = contrasts.reference_centres(everyone.by_unit[:, unit], models)
        accents = without_voice(points[rows], everyone.voice[unit], everyone.tempo[own[rows]])
        distance[rows] = np.linalg.norm(accents - centres[own[rows]], axis=1)
    offset = table["utterance"].map({u.id: u.start for u in corpus.utterances})
    columns = {
        "speaker": table["speaker"],
        "recording": table["utterance"].map({u.id: u.name for u in corpus.utterances}),
        **{name: table[name] for name in ("position", "word", "phone")},
        **{edge: (offset + table[edge] * FRAME_SECONDS).round(3) for edge in ("start", "end")},
    }
    return pd.DataFrame(columns).assign(distance=distance.round(3))
