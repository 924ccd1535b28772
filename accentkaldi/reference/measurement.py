"""What is found out about speakers who are measured against a reference, as tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import contrasts, pooling, projection
from accentkaldi.corpus.utterances import FRAME_SECONDS, Corpus, utterance_keys
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.chart import LISTED
from accentkaldi.reference.metric import ACOUSTIC, BEST, Distances
from accentkaldi.reference.strength import word_scores
from accentkaldi.tokens import flags
from accentkaldi.tokens.table import Tokens

if TYPE_CHECKING:
    from accentkaldi.reference.model import Reference


@dataclass(frozen=True, repr=False)
class Compared:
    """The landmarks and then the new speakers, as arrays."""

    everyone: Accents
    distances: Distances
    scores: np.ndarray  # of each token that was given: its part in its speaker's strength, or NaN
    errors: pd.DataFrame  # by speaker: the ERRORS of their words' scores, for `pooling`
    groups: tuple[np.ndarray, np.ndarray] | None  # probabilities, and who is like any group
    other_text: np.ndarray  # a mask of those who were compared phone by phone


@dataclass(frozen=True, repr=False)
class Measurement:
    """The landmarks and then the new speakers. docs/results.md gives the columns."""

    speakers: pd.DataFrame  # indexed by name
    distances: pd.DataFrame  # square: the best that the reference allows
    distances_by: dict[str, pd.DataFrame]  # from audio alone, and the transcripts' as predicted
    neighbours: pd.DataFrame
    group_probabilities: pd.DataFrame | None
    parts: dict[str, np.ndarray]  # how each speaker says each word and each phone
    map: dict[str, Any]  # the tree, the clusters and the self-check
    accents: Accents  # what the distances were measured on
    # These hold only the speakers whose tokens were given.
    sessions: pd.DataFrame
    session_changes: pd.DataFrame
    utterances: pd.DataFrame
    tokens: pd.DataFrame
    embeddings: pd.DataFrame  # by speaker
    utterance_embeddings: pd.DataFrame  # by the `utterance` of `utterances`


def tabulate(
    reference: Reference, corpus: Corpus, tokens: Tokens, compared: Compared
) -> Measurement:
    everyone, known = compared.everyone, len(reference.landmarks.names)
    names, best = everyone.names, compared.distances[BEST]
    placed, by_unit = np.arange(len(names)) >= known, ~compared.other_text
    guessed = (everyone.by_part.shared(everyone.by_part) == 0) & np.outer(by_unit, by_unit)
    square = {k: pd.DataFrame(m, names, names).mask(guessed) for k, m in compared.distances.items()}
    distances = square.pop(BEST)

    faults = flags.flag_speakers(corpus.utterances, tokens, reference.fewest_words)
    faults = faults.reindex(names, fill_value=False)
    faults[flags.OTHER_TEXT], faults[flags.UNKNOWN_DISTANCES] = ~by_unit, guessed.any(1)
    says_enough = ~(faults[flags.LITTLE_SPEECH].to_numpy() & placed)
    words = word_scores(tokens, compared.scores).join(compared.errors, on="speaker")
    new = strengths(words, ["speaker"]).assign(flags=flags.as_text(faults)).reindex(names[placed])
    strength = pd.concat([reference.strengths, new])

    neighbours = list_neighbours(distances, says_enough)
    # A landmark keeps the nearest speaker that they had when the reference was fitted.
    own = list_neighbours(distances.iloc[:known, :known], says_enough[:known])
    nearest = pd.concat([own, neighbours]).groupby("speaker")["neighbour"].first()
    positions, clusters = reference.chart.place(best)
    standard = names.isin(reference.reference_speakers or reference.landmarks.names)
    parts, marked = describe_parts(everyone, standard, known)
    speakers = pd.DataFrame(index=names.rename("speaker")).assign(
        **{"cluster": clusters, "x": positions[:, 0], "y": positions[:, 1]},
        **{"strength": strength.pop("strength"), "nearest": nearest, "placed": placed, **marked},
    )
    probabilities = None
    if reference.groups and compared.groups:
        probabilities = pd.DataFrame(compared.groups[0], names, reference.groups.names)
        is_like = compared.groups[1] & says_enough
        speakers["predicted_group"] = probabilities.idxmax(axis="columns").where(is_like)
        speakers["group_probability"] = probabilities.max(axis="columns").where(is_like)

    utterances, keys = list_utterances(corpus, tokens, words), utterance_keys(corpus.utterances)
    of_speakers, of_utterances = reference.embedder.embed(tokens)
    return Measurement(
        speakers.join(strength),
        distances,
        {reference.front_end.features: square.pop(ACOUSTIC), **square},
        *(neighbours, probabilities, parts, describe_map(reference, positions, best), everyone),
        *list_sessions(corpus, words, utterances),
        utterances.rename(keys).reset_index(),
        list_tokens(corpus, tokens, compared.scores),
        *(of_speakers, of_utterances.rename(keys)),
    )


def strengths(words: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Of each speaker, session or utterance, with its interval and the speech that it rests on."""
    pooled = pooling.pool(words, by)
    return pd.DataFrame(
        {
            "strength": pooled["mean"],
            "strength_low": pooled["low"],
            "strength_high": pooled["high"],
            "seconds": words.groupby(by)["seconds"].sum().round(2),
        }
    )


def list_utterances(corpus: Corpus, tokens: Tokens, words: pd.DataFrame) -> pd.DataFrame:
    found = words["utterance"].value_counts()
    table = pd.DataFrame(
        [
            (u.id, u.speaker, u.session, u.name, u.start, u.start + u.duration, len(u.words))
            for u in corpus.utterances
            if u.id in found.index
        ],
        columns=["utterance", "speaker", "session", "recording", "start", "end", "words_in_text"],
    ).set_index("utterance")
    table = table.assign(words_found=found).join(strengths(words, ["utterance"]))
    table["flags"] = flags.as_text(flags.flag_utterances(corpus.utterances, tokens))
    return table.sort_values(["speaker", "recording", "start"]).rename_axis("utterance")


def list_sessions(
    corpus: Corpus, words: pd.DataFrame, utterances: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each session that the corpus names, and how strength changes between a speaker's."""
    keys, session = ["speaker", "session"], {u.id: u.session for u in corpus.utterances}
    words = words.assign(session=words["utterance"].map(session).astype(str))
    words = words[words["session"] != ""]
    table = (
        utterances.groupby(keys)[["words_in_text", "words_found"]]
        .sum()
        .join(strengths(words, keys), how="inner")
    )
    raised = utterances["flags"].str.get_dummies("; ").groupby([utterances[k] for k in keys]).any()
    table["flags"] = flags.as_text(raised.reindex(table.index))
    return table.reset_index(), pooling.changes(pooling.pool(words, keys))


def list_tokens(corpus: Corpus, tokens: Tokens, scores: np.ndarray) -> pd.DataFrame:
    """Each token's time in the user's recording, and its distance from the reference speakers."""
    table = tokens.table
    offset = table["utterance"].map({u.id: u.start for u in corpus.utterances})
    columns = {
        "speaker": table["speaker"],
        "recording": table["utterance"].map({u.id: u.name for u in corpus.utterances}),
        **{name: table[name] for name in ("position", "word", "phone")},
        **{edge: (offset + table[edge] * FRAME_SECONDS).round(3) for edge in ("start", "end")},
    }
    return pd.DataFrame(columns).assign(distance=scores.round(3))


def list_neighbours(distances: pd.DataFrame, eligible: np.ndarray) -> pd.DataFrame:
    """Each speaker's nearest among the `eligible`, by the distances that are known."""
    known = np.where(eligible & distances.notna(), distances, np.inf)
    nearest, names = projection.nearest(known), distances.index.to_numpy()
    own, rank = np.indices(nearest.shape).reshape(2, -1)
    table = {"speaker": names[own], "rank": rank + 1, "neighbour": names[nearest.ravel()]}
    pairs = pd.DataFrame(table).assign(distance=known[own, nearest.ravel()])
    return pairs[np.isfinite(pairs["distance"]) & (pairs["speaker"] != pairs["neighbour"])]


def describe_parts(
    everyone: Accents, reference: np.ndarray, landmarks: int
) -> tuple[dict[str, np.ndarray], dict[str, list[str]]]:
    """The arrays of parts.npz, and each speaker's marked `words` and `phones`, furthest first.

    `reference` is a mask of the speakers whom the others are compared with.
    """

    def furthest(deviations: np.ndarray, labels: list[str]) -> list[str]:
        marked = np.where(contrasts.marked(deviations, reference, landmarks), deviations, 0)
        ranked = ([labels[part] for part in contrasts.largest(row, len(row))] for row in marked)
        return [" ".join(list(dict.fromkeys(row))[:LISTED]) for row in ranked]

    profiles = everyone.by_part, everyone.by_phone
    parts, phones = (contrasts.deviations(own, reference, landmarks) for own in profiles)
    codes, steps = contrasts.sketch(everyone.by_part, landmarks)
    words = furthest(parts, list(everyone.parts["label"]))
    return (
        {"deviation": parts, "phone_deviation": phones, "sketch": codes, "step": steps},
        {
            "words": words if everyone.one_passage else [""] * len(words),
            "phones": furthest(phones, everyone.phones),
        },
    )


def describe_map(
    reference: Reference, positions: np.ndarray, distances: np.ndarray
) -> dict[str, Any]:
    landmarks, chart = reference.landmarks, reference.chart
    first_new = len(landmarks.names) % len(distances)  # or 0, if there is nobody new
    return {
        "reference": list(reference.reference_speakers),
        "parts": {
            "kind": "word" if landmarks.one_passage else "phone",
            "labels": list(landmarks.parts["label"]),
            "slots": list(landmarks.parts["slot"]),
        },
        "phones": landmarks.phones,
        "projection": {
            "faithfulness": projection.faithfulness(positions, distances, first_new),
            "neighbours_kept": projection.neighbours_kept(positions, distances),
        },
        "tree": {"linkage": chart.linkage, "support": chart.support},
        "clusters": chart.descriptions,
        "self_check": reference.self_check,
        "method": reference.front_end.features,
        "learned": reference.metric.learned,
    }
