"""What is found out about speakers who are measured against a reference, as tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import contrasts, pooling, projection
from accentkaldi.analysis.sessions import in_session_order
from accentkaldi.analysis.speaker_tree import claimed_support
from accentkaldi.corpus.utterances import FRAME_SECONDS, Corpus, utterance_keys
from accentkaldi.model.distance import ACOUSTIC, BEST, PREDICTED
from accentkaldi.model.reference.checks import self_check
from accentkaldi.model.reference.components import Components
from accentkaldi.model.reference.speaker_map import LISTED
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.strength import StrengthScorer, percentiles, word_scores
from accentkaldi.model.tokens import flags
from accentkaldi.model.tokens.table import NO_UNIT, Tokens


@dataclass(frozen=True, repr=False)
class Measurement:
    """The training speakers and then the new speakers. docs/results.md gives the columns."""

    speakers: pd.DataFrame  # indexed by name
    distances: pd.DataFrame  # square: the best that the reference allows
    distances_by: dict[str, pd.DataFrame]  # from audio alone, and the transcripts' as predicted
    neighbours: pd.DataFrame
    group_probabilities: pd.DataFrame | None
    parts: dict[str, np.ndarray]  # how each speaker says each word and each phone
    map: dict[str, Any]  # the tree, the clusters and the self-check
    everyone: Speakers  # what the distances were measured on
    # These hold only the speakers whose tokens were given.
    sessions: pd.DataFrame
    session_changes: pd.DataFrame
    utterances: pd.DataFrame
    tokens: pd.DataFrame
    embeddings: pd.DataFrame  # by speaker
    utterance_embeddings: pd.DataFrame  # by the `utterance` of `utterances`


def tabulate(
    reference: Components, corpus: Corpus, tokens: Tokens, everyone: Speakers
) -> Measurement:
    """`everyone` is the training speakers, and then those speakers of the tokens who are new."""
    names, known = everyone.names, len(reference.speakers.names)
    placed, matrices = np.arange(len(names)) >= known, reference.distances
    if placed.any():
        matrices = reference.metric.compare(everyone, matrices)[0]
    square = {kind: pd.DataFrame(matrix, names, names) for kind, matrix in matrices.items()}
    distances = square.pop(BEST)

    faults = flags.flag_speakers(corpus.utterances, tokens, reference.fewest_words)
    in_text = pd.Series(tokens.unit != NO_UNIT).groupby(tokens.table["speaker"]).mean()
    faults = faults.assign(**{flags.OTHER_TEXT: in_text < 0.5}).reindex(names, fill_value=False)
    if PREDICTED in square:  # the transcripts are of the passage
        other = faults[flags.OTHER_TEXT].to_numpy()
        square[PREDICTED] = square[PREDICTED].mask(other | other[:, None])
    says_enough = ~(faults[flags.LITTLE_SPEECH].to_numpy() & placed)
    scores, words = score_words(reference.scorer, reference.standard, tokens)
    new = strengths(words, "speaker", names[placed]).assign(flags=flags.as_text(faults)[placed])
    strength = pd.concat([reference.strengths, new])

    audible = strength.index[strength["seconds"] >= flags.LEAST_SECONDS]
    neighbours = list_neighbours(distances, says_enough)
    neighbours = neighbours[neighbours["speaker"].isin(audible)]
    # A training speaker keeps the nearest that they had when the reference was fitted.
    fitted = list_neighbours(distances.iloc[:known, :known], says_enough[:known])
    nearest = pd.concat([fitted, neighbours]).groupby("speaker")["neighbour"].first()
    positions, clusters = reference.speaker_map.place(matrices[BEST])
    standard = names.isin(reference.reference_speakers or reference.speakers.names)
    parts, marked = describe_items(everyone, standard, known)
    speakers = pd.DataFrame({"cluster": clusters}, names.rename("speaker"))
    speakers[["x", "y"]] = positions
    speakers = speakers.assign(strength=strength.pop("strength"), nearest=nearest, placed=placed)
    speakers = speakers.assign(**marked)
    if (probabilities := group_probabilities(reference, everyone)) is not None:
        is_heard = ~faults[flags.LITTLE_SPEECH] | (strength["seconds"] >= flags.GROUP_SECONDS)
        probabilities = probabilities.where(is_heard, axis="index")
        speakers = speakers.join(likeliest_groups(probabilities))

    utterances, keys = list_utterances(corpus, tokens, words), utterance_keys(corpus.utterances)
    sessions, changes = list_sessions(corpus, words, utterances)
    owner, ids = pd.factorize(tokens.table["utterance"], sort=True)
    given = tokens.speakers.index
    return Measurement(
        speakers=speakers.join([strength, percentiles(reference.scorer, speakers["strength"])]),
        distances=distances,
        distances_by={reference.front_end.features: square.pop(ACOUSTIC), **square},
        neighbours=neighbours,
        group_probabilities=probabilities,
        parts=parts,
        map=describe_map(reference, corpus, tokens, positions, matrices[BEST]),
        everyone=everyone,
        sessions=sessions,
        session_changes=changes,
        utterances=utterances.rename(keys).reset_index(),
        tokens=list_tokens(corpus, tokens, scores),
        embeddings=reference.embeddings(everyone.points[names.get_indexer(given)], given),
        utterance_embeddings=reference.embeddings(
            reference.points(tokens, owner), ids.map(keys).rename("utterance")
        ),
    )


def group_probabilities(reference: Components, everyone: Speakers) -> pd.DataFrame | None:
    """Of the user's groups, or with no --group-by of the extractor's accents. `other` is last."""
    if reference.speaker_table.columns.empty:
        return reference.accents(everyone)
    return reference.groups.predict(everyone) if reference.groups else None


def likeliest_groups(probabilities: pd.DataFrame) -> pd.DataFrame:
    """Both columns are empty for a speaker who is likeliest to be in none of the groups."""
    named, other = probabilities.iloc[:, :-1].fillna(0), probabilities.iloc[:, -1]
    group, probability = named.idxmax(axis="columns"), named.max(axis="columns")
    table = pd.DataFrame({"predicted_group": group, "group_probability": probability})
    return table.where(probability > other, axis="index")


def score_words(
    scorer: StrengthScorer | None, standard: pd.Index, tokens: Tokens
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each token's distance, and each word's with its errors. With no scorer they are NaN."""
    if not scorer:
        words = word_scores(tokens, np.zeros(len(tokens.table)))
        unknown = dict.fromkeys(["score", *pooling.ERRORS], np.nan)
        return np.full(len(tokens.table), np.nan), words.assign(**unknown)
    measures = scorer.measures(tokens, standard)
    scores, unseen = scorer.score(measures), measures["unseen"].to_numpy()
    return scores, scorer.with_errors(word_scores(tokens, scores, unseen=unseen))


def strengths(
    words: pd.DataFrame, by: str | list[str], speakers: pd.Index | None = None
) -> pd.DataFrame:
    """Of each session or utterance, or of these speakers, with its interval and its `seconds`."""
    table = pooling.pool(words, [by] if isinstance(by, str) else by)
    table = (
        table[list(pooling.STRENGTH)].where(table["error"].notna()).rename(columns=pooling.STRENGTH)
    )
    seconds = words.groupby(by)["seconds"].sum().round(2)
    if speakers is not None:
        table = table.where(seconds >= flags.LEAST_SECONDS).reindex(speakers)
    return table.assign(seconds=seconds.reindex(table.index))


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
    table = in_session_order(table.reset_index()).reset_index(drop=True)
    return table, pooling.changes(pooling.pool(words.dropna(), keys))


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
    return pd.DataFrame(columns).assign(distance=scores.clip(0).round(3))


def list_neighbours(distances: pd.DataFrame, eligible: np.ndarray) -> pd.DataFrame:
    """Each speaker's nearest among the `eligible`, by the distances that are known."""
    known = np.where(eligible & distances.notna(), distances, np.inf)
    nearest, names = projection.nearest(known), distances.index.to_numpy()
    row, rank = np.indices(nearest.shape).reshape(2, -1)
    table = {"speaker": names[row], "rank": rank + 1, "neighbour": names[nearest.ravel()]}
    pairs = pd.DataFrame(table).assign(distance=known[row, nearest.ravel()])
    return pairs[np.isfinite(pairs["distance"]) & (pairs["speaker"] != pairs["neighbour"])]


def describe_items(
    everyone: Speakers, standard: np.ndarray, known: int
) -> tuple[dict[str, np.ndarray], dict[str, list[str]]]:
    """The arrays of parts.npz, and each speaker's marked `words` and `phones`, furthest first.

    `standard` is a mask of the speakers whom the others are compared with.
    """

    def furthest(deviations: np.ndarray, labels: list[str]) -> list[str]:
        marked = np.where(contrasts.marked(deviations, standard, known), deviations, 0)
        ranked = ([labels[item] for item in contrasts.largest(row, len(row))] for row in marked)
        return [" ".join(list(dict.fromkeys(row))[:LISTED]) for row in ranked]

    profiles = everyone.by_item, everyone.by_phone
    items, phones = (contrasts.deviations(view, standard, known) for view in profiles)
    codes, steps = contrasts.sketch(everyone.by_item, known)
    words = furthest(items, list(everyone.items["label"]))
    return (
        {"deviation": items, "phone_deviation": phones, "sketch": codes, "step": steps},
        {
            "words": words if everyone.one_passage else [""] * len(words),
            "phones": furthest(phones, everyone.phones),
        },
    )


def describe_map(
    reference: Components,
    corpus: Corpus,
    tokens: Tokens,
    positions: np.ndarray,
    distances: np.ndarray,
) -> dict[str, Any]:
    """The self-check reads the user's columns, so only the training speakers' own run has one."""
    speakers, speaker_map, checks = reference.speakers, reference.speaker_map, []
    is_own = not reference.scorer or len(reference.standard)
    known = len(speakers.names)
    first_new = known % len(distances)  # or 0, if there is nobody new
    if speakers.names.isin(tokens.speakers.index).all():
        table, voices = (
            columns.reindex(speakers.names)
            for columns in (pd.DataFrame(corpus.speaker_table), tokens.speakers)
        )
        seed = reference.metric.parameters.seed
        checks = self_check(distances[:known, :known], table, voices, speakers.tempo, seed)
    return {
        "reference": list(reference.reference_speakers),
        "parts": {
            "kind": "word" if speakers.one_passage else "phone",
            "labels": list(speakers.items["label"]),
            "slots": list(speakers.items["slot"]),
        },
        "phones": speakers.phones,
        "projection": {
            "faithfulness": projection.faithfulness(positions, distances, first_new),
            "neighbours_kept": projection.neighbours_kept(positions, distances),
        },
        "tree": {"linkage": speaker_map.linkage, "support": claimed_support(speaker_map.support)},
        "clusters": [c | {"support": c["support"] or None} for c in speaker_map.descriptions],
        "self_check": checks,
        "method": reference.front_end.features,
        "credit": reference.credit,
        "standard": "corpus" if is_own else "extractor",
        "learned": reference.metric.learned,
    }
