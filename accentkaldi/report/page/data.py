"""What the page's scripts are given. Its size is bounded, however many speakers a run has."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from accentkaldi.analysis.self_check import as_numbers
from accentkaldi.report.colours import Categories, main_categories, plane_colours
from accentkaldi.report.figures import style
from accentkaldi.report.geography import Geography
from accentkaldi.report.naming import NO_STRENGTH, PhoneLabels
from accentkaldi.report.page.packing import pack, short
from accentkaldi.report.page.playback import Playback
from accentkaldi.report.people import (
    NO_GROUP,
    compares_parts,
    explored,
    group_column,
    has_map,
    standard_speakers,
    subjects,
    training_speakers,
    usual_distances,
    yardstick,
)
from accentkaldi.report.privacy import shared_columns
from accentkaldi.report.prose import likeliest, standing
from accentkaldi.report.sessions import progress_data
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.report.trees import (
    LEAST_SUPPORT,
    node_heights,
    node_places,
    stretched,
    tree_arrays,
)
from accentkaldi.store.results import Results

DEVIATION_STEP = 0.02
GROUND_STEPS = 4000  # across the geographic map
# Distances get the room that the speakers leave, which keeps the page under 25 MB.
ROOM, SPEAKER_BYTES, PART_BYTES = 11_000_000, 1000, 14
FEWEST_DISTANCES = 100_000
DISTANCE_STEPS = 2**16 - 2
MOST_ROWS = 12  # of groups, in the chart of strengths


def page_data(
    results: Results, phones: PhoneLabels, sounds: SoundSummary, geography: Geography | None
) -> dict[str, Any]:
    table, groups = shared_columns(results), group_column(results)
    columns, playback = _columns(results, table), Playback(results, sounds.examples)
    names = [column["name"] for column in columns]
    return {
        "speakers": _speakers(results, table, phones, playback),
        "columns": columns,
        "firstColumn": names.index(main_categories(results).name),
        "groupColumn": None if groups is None else names.index(groups.name),
        "isSample": len(explored(results)) < len(results.speakers),
        "isPlacing": bool(results.base),
        "yardstick": yardstick(results)[0],
        "comparesParts": compares_parts(results),
        "hasClusters": len(results.map["clusters"]) > 1,
        "standard": standard_speakers(results),
        "noStrength": NO_STRENGTH,
        "strengths": _strengths(results),
        "parts": _parts(results, phones),
        "distances": _distances(results),
        "sounds": sounds.for_page(playback),
        "progress": progress_data(results, sounds.examples),
        "playback": playback.for_page(),
        "tree": _tree(results) if has_map(results) and not results.base else None,
        "geography": _geography(geography) if geography and geography.located else None,
        "style": {
            "colours": style.COLOURS,
            "markers": style.MARKERS,
            "missing": style.MISSING,
            "ramp": [to_hex(colour) for colour in colormaps[style.RAMP](np.linspace(0, 0.95, 32))],
        },
    }


def _speakers(
    results: Results, table: pd.DataFrame, phones: PhoneLabels, playback: Playback
) -> list[dict[str, Any]]:
    """A speaker's `nearest` are named, since some may not be on the page's map."""
    speakers, near = explored(results), results.neighbours
    nearest: dict[str, list[Any]] = {name: [] for name in speakers.index}
    for row in near[near["speaker"].isin(speakers.index)].itertuples():
        nearest[row.speaker].append([row.neighbour, short(row.distance)])
    colours = plane_colours(results.speakers[["x", "y"]].to_numpy(float))
    cells = table.iloc[: len(speakers)].fillna("").to_numpy().tolist()
    furthest = {} if compares_parts(results) else playback.examples.furthest_words

    def details(row: Any) -> dict[str, Any]:
        return {
            "strength": short(row.strength),
            "interval": _known(*(getattr(row, f"strength_{e}", np.nan) for e in ("low", "high"))),
            "percentiles": standing.percentiles(row._asdict()),
            "seconds": short(getattr(row, "seconds", np.nan)),
            "flags": _text(getattr(row, "flags", None)),
            "nearest": nearest[row.Index],
            "group": (group := likeliest.of_speaker(results, row.Index)) and group[:2],
            "words": _text(row.words).split(),
            "furthest": list(map(playback.clip, furthest.get(row.Index, ()))),
            "phones": [
                [phones.label(phone), playback.example(row.Index, ("phone", phone))]
                for phone in _text(row.phones).split()
            ],
        }

    return [
        {"name": row.Index, "at": _known(row.x, row.y), "colour": colour, "cells": given}
        | {"cluster": row.cluster, "placed": row.placed}
        | (details(row) if row.placed or not results.base else {"earlier": True, "nearest": []})
        for row, colour, given in zip(speakers.itertuples(), colours, cells, strict=False)
    ]


def _known(*values: float) -> list[float | None] | None:
    return list(map(short, values)) if np.isfinite(values).all() else None


def _columns(results: Results, table: pd.DataFrame) -> list[dict[str, Any]]:
    """Everything to colour by: first the user's columns, in the order of a speaker's `cells`."""
    speakers, size = subjects(results).reindex(results.speakers.index), len(explored(results))

    def numbers(column: pd.Series) -> dict[str, Any]:
        return {"name": column.name, "numbers": [short(value) for value in column.iloc[:size]]}

    def categories(column: pd.Series, rest: str = "not given") -> dict[str, Any]:
        found = Categories.of(column, rest)
        return vars(found) | {"codes": found.codes[:size].tolist()}

    def own(column: pd.Series) -> dict[str, Any]:
        if column.name == results.settings.group_column:
            return categories(column, NO_GROUP)
        return categories(column) if (values := as_numbers(column)) is None else numbers(values)

    columns = [own(column) for _, column in table.items()]
    columns += [categories(results.speakers["cluster"])]
    if speakers["strength"].notna().any():
        columns.append(numbers(speakers["strength"]))
    if "predicted_group" in speakers and not results.base:
        columns.append(
            categories(speakers["predicted_group"], f"like no {likeliest.kind(results)}")
        )
    return [*columns, {"name": "place on the map"}]


def _strengths(results: Results) -> list[tuple[str, list[float | None]]]:
    """Each group's, mildest group first. They are sorted, so that none is tied to a name."""
    strength = (training_speakers if results.base else explored)(results)["strength"].dropna()
    groups = group_column(results)
    rows = pd.Series("all", strength.index) if groups is None else groups.fillna(NO_GROUP)
    rows = rows.where(rows.isin(rows.value_counts().index[:MOST_ROWS]), "others")
    ordered = sorted(strength.groupby(rows), key=lambda row: row[1].mean())
    return [(name, list(map(short, sorted(values)))) for name, values in ordered]


def _distances(results: Results) -> dict[str, Any]:
    """The lower triangle, by rows. Of too many, only the last rows: new speakers come last."""
    size = len(explored(results))
    left = ROOM - size * SPEAKER_BYTES - results.parts["deviation"].size * PART_BYTES
    first = int(np.sqrt(max(size**2 - 2 * max(left // 2, FEWEST_DISTANCES), 0)))
    first = max(first, min(len(training_speakers(results)), size - 1) if results.base else 0)
    square = results.distances.to_numpy()
    known = np.concatenate([square[row, :row] for row in range(first, size)])
    step = np.nanmax(known, initial=1) / DISTANCE_STEPS
    return {
        "firstRow": first,
        "step": step,
        "steps": pack(np.nan_to_num(np.round(known / step) + 1).astype(int)),  # 0 if unknown
        "usual": {
            name: short(median) for name, median in usual_distances(results)._asdict().items()
        },
    }


def _parts(results: Results, phones: PhoneLabels) -> dict[str, Any]:
    parts, arrays = results.map["parts"], results.parts
    steps = np.nan_to_num(np.clip(np.round(arrays["deviation"] / DEVIATION_STEP), 1, 255))
    if results.base:  # only whether an earlier speaker said it
        steps[: len(training_speakers(results))] = steps[: len(training_speakers(results))] > 0
    words = parts["kind"] == "word"
    return {
        "kind": parts["kind"],
        "labels": parts["labels"] if words else list(map(phones.label, parts["labels"])),
        "deviation": pack(steps.astype(int)),  # 0 for a part that was not found
        "darkest": max(round(2 * np.percentile(steps, 99.5) * DEVIATION_STEP) / 2, 1.5),
        "deviationStep": DEVIATION_STEP,
        "sketch": pack(arrays["sketch"]),
        "sketchWidth": arrays["sketch"].shape[-1],
        "sketchStep": [short(step) for step in arrays["step"]],
    }


def _tree(results: Results) -> dict[str, Any]:
    linkage, support = tree_arrays(results.map["tree"])
    linkage, ticks = stretched(linkage)
    return {
        "ticks": list(ticks.items()),
        "children": linkage[:, :2].astype(int).tolist(),
        "heights": [short(height) for height in node_heights(linkage)],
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


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else ""
