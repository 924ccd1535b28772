"""Positions, neighbours, clusters, and the words and phones behind them."""

from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import contrasts, projection, speaker_tree
from accentkaldi.analysis.accent_space import without_voice
from accentkaldi.analysis.clustering import ward_linkage
from accentkaldi.corpus.intervals import FRAME_SECONDS
from accentkaldi.corpus.utterances import read_utterances
from accentkaldi.files import read_json, read_table, write_arrays, write_table
from accentkaldi.metrics.profiles import Profiles
from accentkaldi.pipeline.stages.speaker_map.speakers import Speakers

SUMMARY = "results/map/map.json"
LISTED = 5  # words, and phones, for each speaker or cluster
FEWEST_TO_RANK = 3  # speakers; two set each word's scale themselves, so all words would tie
MOST_FOR_SUPPORT = 2000  # speakers: resampling holds every word's distances in memory


def describe(
    speakers: Speakers, profiles: Profiles, distances: np.ndarray, groups: dict[str, np.ndarray]
) -> dict[str, Any]:
    """Write the tables of speakers, neighbours, parts and tokens. Returns the map's summary."""
    run, names, old, new = speakers.run, speakers.names, speakers.old, speakers.new
    heard = speakers.profiles, speakers.phones
    if run.base:
        summary = read_json(run.base / SUMMARY)
        earlier = read_table(run.base / "results/speakers.csv")
        known = distances[old, old], distances[new, old]
        positions = projection.place(earlier[["x", "y"]].to_numpy(), *known)
        everyone = np.concatenate([earlier[["x", "y"]], positions])
        summary["projection"] = _faithfulness(everyone, distances, new.start)
        clusters = speaker_tree.nearest_cluster(earlier["cluster"].to_numpy(), *known)
    else:
        positions = projection.project(distances)
        linkage = ward_linkage(distances)
        clusters = speaker_tree.cut(linkage, run.settings.clusters)
        summary = _summary(speakers, positions, distances)
        summary["tree"] = tree = _tree(speakers, linkage, profiles, distances)
        summary["clusters"] = _clusters(speakers, clusters, tree, distances)

    parts, phones = (contrasts.deviations(p, speakers.reference, old.stop) for p in heard)
    if len(names) < FEWEST_TO_RANK:
        parts[:] = phones[:] = np.nan
    codes, steps = contrasts.sketch(speakers.profiles, old.stop)
    arrays = {"deviation": parts, "phone_deviation": phones, "sketch": codes, "step": steps}
    write_arrays(run.out / "results/map/parts.npz", **arrays)

    nearest = _write_neighbours(speakers, distances)
    words = _farthest(parts[new], summary["parts"]["labels"])
    table = {
        "speaker": names[new],
        "cluster": clusters,
        "x": positions[:, 0],
        "y": positions[:, 1],
        "strength": contrasts.strength(distances, speakers.reference)[new],
        "nearest": nearest[new],
        "placed": bool(run.base),
        "words": words if speakers.aligned.one_passage else "",
        "phones": _farthest(phones[new], summary["phones"]),
    }
    speakers.write_rows("speakers.csv", pd.DataFrame(table | groups))
    speakers.write_rows("tokens.csv", _tokens(speakers))
    return summary


def _summary(speakers: Speakers, positions: np.ndarray, distances: np.ndarray) -> dict[str, Any]:
    return {
        "reference": list(speakers.names[speakers.named_reference]),
        "parts": {
            "kind": "word" if speakers.aligned.one_passage else "phone",
            "labels": list(speakers.parts["label"]),
            "slots": list(speakers.parts["slot"]),
        },
        "phones": list(speakers.aligned.units["phone"].unique()),
        "projection": _faithfulness(positions, distances),
    }


def _faithfulness(positions: np.ndarray, distances: np.ndarray, first: int = 0) -> dict[str, float]:
    return {
        "faithfulness": projection.faithfulness(positions, distances, first),
        "neighbours_kept": projection.neighbours_kept(positions, distances),
    }


def _tree(
    speakers: Speakers, linkage: np.ndarray, profiles: Profiles, distances: np.ndarray
) -> dict[str, Any]:
    if len(distances) > MOST_FOR_SUPPORT:
        speakers.notes.append(f"The tree's support is left out above {MOST_FOR_SUPPORT} speakers.")
        return {"linkage": linkage, "support": np.full(len(linkage), np.nan)}
    replicates = speaker_tree.resampled_trees(profiles, distances, speakers.run.settings.seed)
    return {"linkage": linkage, "support": speaker_tree.transfer_support(linkage, replicates)}


def _clusters(
    speakers: Speakers,
    clusters: np.ndarray,
    tree: dict[str, Any],
    distances: np.ndarray,
) -> list[dict[str, Any]]:
    def defining(effects: np.ndarray, parts: pd.DataFrame) -> list[dict[str, Any]]:
        top = contrasts.largest(effects, LISTED)
        return parts.assign(effect=effects).iloc[top].to_dict("records")

    phones = pd.DataFrame({"label": speakers.aligned.units["phone"].unique()})
    of_parts, of_phones = (
        contrasts.cluster_effects(p, clusters) for p in (speakers.profiles, speakers.phones)
    )
    described = []
    for index in range(clusters.max()):
        members = clusters == index + 1
        branch = speaker_tree.branch_of(tree["linkage"], members)
        words = defining(of_parts[index], speakers.parts) if speakers.aligned.one_passage else []
        central = distances[np.ix_(members, members)].sum(1).argmin()
        described.append(
            {
                "cluster": index + 1,
                "size": members.sum(),
                "typical": speakers.names[members][central],
                "support": None if branch is None else tree["support"][branch],
                "words": words,
                "phones": defining(of_phones[index], phones),
            }
        )
    return described


def _write_neighbours(speakers: Speakers, distances: np.ndarray) -> np.ndarray:
    """Returns the name of each speaker's nearest."""
    nearest, names = projection.nearest(distances), speakers.names.to_numpy()
    own, rank = np.indices(nearest.shape).reshape(2, -1)
    table = {"speaker": names[own], "rank": rank + 1, "neighbour": names[nearest.ravel()]}
    table["distance"] = distances[own, nearest.ravel()]
    write_table(speakers.run.out / "results/map/neighbours.csv", pd.DataFrame(table))
    return names[nearest[:, 0]] if nearest.size else np.full(len(names), "")


def _farthest(deviations: np.ndarray, labels: list[str]) -> list[str]:
    ranked = ([labels[part] for part in contrasts.largest(row, len(row))] for row in deviations)
    return [" ".join(list(dict.fromkeys(row))[:LISTED]) for row in ranked]


def _tokens(speakers: Speakers) -> pd.DataFrame:
    tokens = speakers.aligned.tokens
    own, distance = speakers.names.get_indexer(tokens["speaker"]), np.zeros(len(tokens))
    for unit, rows in tokens.groupby("unit").indices.items():
        models = speakers.reference & speakers.spoken[:, unit]
        centres = contrasts.reference_centres(speakers.accents[:, unit], models)
        points = without_voice(
            speakers.points[rows], speakers.voice[unit], speakers.tempo[own[rows]]
        )
        distance[rows] = np.linalg.norm(points - centres[own[rows]], axis=1)
    utterances = read_utterances(speakers.run.out)
    offset = tokens["utterance"].map({u.id: u.start for u in utterances})
    columns = {
        "speaker": tokens["speaker"],
        "recording": tokens["utterance"].map({u.id: u.name for u in utterances}),
        **{name: tokens[name] for name in ("position", "word", "phone")},
        **{edge: (offset + tokens[edge] * FRAME_SECONDS).round(3) for edge in ("start", "end")},
    }
    return pd.DataFrame(columns).assign(distance=distance.round(3))
