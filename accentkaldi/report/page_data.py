"""What the page's scripts are given. It grows with the speakers, never with their pairs."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from accentkaldi.analysis.self_check import as_numbers
from accentkaldi.corpus.utterances import FRAME_SECONDS, wav_file
from accentkaldi.report import style
from accentkaldi.report.colours import Categories, main_categories, plane_colours
from accentkaldi.report.geography import Geography
from accentkaldi.report.naming import ABSOLUTE_PATH, probability
from accentkaldi.report.phones import Phones
from accentkaldi.report.trees import (
    LEAST_SUPPORT,
    node_heights,
    node_places,
    stretched,
    tree_arrays,
)
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.results import Results
from accentkaldi.tokens.table import Tokens

DEVIATION_STEP = 0.02
GROUND_STEPS = 4000  # across the geographic map


def page_data(results: Results, phones: Phones, geography: Geography | None) -> dict[str, Any]:
    table = results.speaker_table.replace(ABSOLUTE_PATH, "", regex=True)
    columns = _columns(results, table)
    return {
        "speakers": _speakers(results, table, phones),
        "columns": columns,
        "firstColumn": [c["name"] for c in columns].index(main_categories(results).name),
        "hasReference": bool(results.map["reference"]),
        "hasGroups": "predicted_group" in results.speakers,
        "parts": _parts(results, phones),
        "playback": _playback(results),
        "tree": None if results.base else _tree(results),
        "geography": _geography(geography) if geography and geography.located else None,
        "style": {
            "colours": style.COLOURS,
            "markers": style.MARKERS,
            "missing": style.MISSING,
            "ramp": [to_hex(colour) for colour in colormaps[style.RAMP](np.linspace(0, 0.95, 32))],
        },
    }


def _speakers(results: Results, table: pd.DataFrame, phones: Phones) -> list[dict[str, Any]]:
    speakers = results.speakers
    nearest: dict[str, list[Any]] = {name: [] for name in speakers.index}
    for row in results.neighbours.itertuples():
        nearest[row.speaker].append([speakers.index.get_loc(row.neighbour), _short(row.distance)])
    colours = plane_colours(speakers[["x", "y"]].to_numpy(float))
    cells = table.fillna("").to_numpy().tolist()
    return [
        {
            "name": row.Index,
            "at": [_short(row.x), _short(row.y)],
            "colour": colour,
            "cells": own,
            "cluster": row.cluster,
            "strength": _short(row.strength),
            "interval": _interval(row),
            "flags": _text(getattr(row, "flags", None)),
            "placed": row.placed,
            "nearest": nearest[row.Index],
            "group": _likeliest_group(row),
            "phones": [[phones.ipa(p), phones.examples.get(p)] for p in _text(row.phones).split()],
        }
        for row, colour, own in zip(speakers.itertuples(), colours, cells, strict=True)
    ]


def _interval(row: Any) -> list[float | None] | None:
    ends = [_short(getattr(row, f"strength_{end}", np.nan)) for end in ("low", "high")]
    return None if None in ends else ends


def _likeliest_group(row: Any) -> dict[str, str] | None:
    if pd.isna(getattr(row, "predicted_group", None)):
        return None
    return {"name": row.predicted_group, "probability": probability(row.group_probability)}


def _columns(results: Results, table: pd.DataFrame) -> list[dict[str, Any]]:
    """Everything to colour by: first the user's columns, in the order of a speaker's `cells`."""
    speakers = results.speakers
    columns = [_column(column) for _, column in table.items()]
    columns.append(_categories(speakers["cluster"]))
    columns.append({"name": "strength", "numbers": [_short(v) for v in speakers["strength"]]})
    if "predicted_group" in speakers:
        columns.append(_categories(speakers["predicted_group"]))
    return [*columns, {"name": "place on the map"}]


def _column(column: pd.Series) -> dict[str, Any]:
    numbers = as_numbers(column)
    if numbers is None:
        return _categories(column)
    return {"name": column.name, "numbers": [_short(value) for value in numbers]}


def _categories(column: pd.Series) -> dict[str, Any]:
    categories = Categories.of(column)
    return vars(categories) | {"codes": categories.codes.tolist()}


def _parts(results: Results, phones: Phones) -> dict[str, Any]:
    parts, arrays = results.map["parts"], results.parts
    steps = np.nan_to_num(np.clip(np.round(arrays["deviation"] / DEVIATION_STEP), 1, 255))
    words = parts["kind"] == "word"
    return {
        "kind": parts["kind"],
        "labels": parts["labels"] if words else [f"/{phones.ipa(p)}/" for p in parts["labels"]],
        "deviation": _pack(steps.astype(int)),  # 0 for a part not spoken
        "darkest": max(round(2 * np.percentile(steps, 99.5) * DEVIATION_STEP) / 2, 1.5),
        "deviationStep": DEVIATION_STEP,
        "sketch": _pack(arrays["sketch"]),
        "sketchWidth": arrays["sketch"].shape[-1],
        "sketchStep": [_short(step) for step in arrays["step"]],
    }


def _tree(results: Results) -> dict[str, Any]:
    linkage, support = tree_arrays(results.map["tree"])
    linkage, ticks = stretched(linkage)
    return {
        "ticks": list(ticks.items()),
        "children": linkage[:, :2].astype(int).tolist(),
        "heights": [_short(height) for height in node_heights(linkage)],
        "places": node_places(linkage).round(2).tolist(),
        "support": [round(100 * share) if share >= LEAST_SUPPORT else None for share in support],
    }


def _geography(geography: Geography) -> dict[str, Any]:
    """In whole steps from the lower left corner, which drops detail that no one would see."""
    corner, size = geography.view[0], np.ptp(geography.view, axis=0)
    scale = GROUND_STEPS / size[0]

    def outline(ring: np.ndarray) -> str:
        steps = np.diff(np.round((ring - corner) * scale).astype(int), axis=0, prepend=0)
        (x, y), rest = steps[0], steps[1:][steps[1:].any(axis=1)]
        return f"M{x} {y}l{' '.join(map(str, rest.ravel()))}z" if len(rest) > 2 else ""

    places = np.c_[(geography.points - corner) * scale, geography.nudges].round(2)
    return {
        "size": (size * scale).tolist(),
        "marks": geography.marks,
        "land": "".join(map(outline, geography.land)),
        "places": [place.tolist() if np.isfinite(place).all() else None for place in places],
    }


def _playback(results: Results) -> dict[str, Any]:
    """Where each speaker says each word, so that the page can play it.

    Links are relative. A base run's audio is linked only if the two runs lie side by side.
    """
    sources = {Path(".."): results.alignments}
    base = results.base_run
    if base and base.parent == results.directory.parent:
        sources[Path("../..", base.name)] = read_alignments(base)
    parts = results.map["parts"]
    names, keys = results.speakers.index, parts["slots" if parts["kind"] == "word" else "labels"]
    clips = pd.concat(_clips(source, parts["kind"], root) for root, source in sources.items())
    clips = clips[clips["speaker"].isin(names) & clips["part"].isin(keys)]
    clips = clips.drop_duplicates(["speaker", "part"])
    cells = names.get_indexer(clips["speaker"]), pd.Index(keys).get_indexer(clips["part"])

    def grid(values: Any) -> dict[str, str]:
        filled = np.zeros((len(names), len(keys)), int)
        filled[cells] = values
        return _pack(filled)

    numbers, files = pd.factorize(clips["file"])
    return {
        "files": list(files),
        "frameSeconds": FRAME_SECONDS,
        "file": grid(numbers),
        "start": grid(clips["start"]),
        "frames": grid(clips["end"] - clips["start"]),
    }


def _clips(aligned: Tokens, kind: str, root: Path) -> pd.DataFrame:
    """A part is a word of the passage, or a phone, which is played in the word that holds it."""
    tokens = aligned.table
    words = tokens.groupby(["utterance", "position"])
    slots = aligned.units["slot"].to_numpy()[tokens["unit"]]
    clips = tokens.assign(
        part=slots if kind == "word" else tokens["phone"],
        start=words["start"].transform("min"),
        end=words["end"].transform("max"),
    ).drop_duplicates(["speaker", "part"])
    return clips.assign(file=[str(wav_file(root / paths.WAVS, key)) for key in clips["utterance"]])


def _pack(integers: np.ndarray) -> dict[str, str]:
    """In the least room, for `unpack` in static/data.js."""
    low, high = integers.min(initial=0), integers.max(initial=0)
    kind = np.min_scalar_type(min(int(low), -int(high) - 1) if low < 0 else int(high))
    data = base64.b64encode(integers.astype(kind.newbyteorder("<")).tobytes())
    return {"type": kind.name, "bytes": data.decode()}


def _short(value: float) -> float | None:
    return float(f"{value:.5g}") if np.isfinite(value) else None


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else ""
