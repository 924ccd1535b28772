"""Trees and distances in the formats of phylogenetics and dialectometry programs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.speaker_tree import claimed_support
from accentkaldi.files import FORMULA, atomic, write_table, write_text
from accentkaldi.report.naming import accent_trees
from accentkaldi.report.people import has_map, training_speakers
from accentkaldi.report.trees import nested, newick, quoted, tree_arrays
from accentkaldi.store.results import Results

PHYLIP_WIDTH = 10


def write_exports(results: Results) -> None:
    folder = results.folder / "exports"
    # New speakers are placed on a run's map, but have no branch in its tree.
    names = results.distances.index if results.base else training_speakers(results).index
    distances = results.distances.loc[names, names]
    # These formats have no empty cell, so a pair that shares no sound is as far apart as any.
    distances = distances.fillna(distances.max(axis=None))
    has_tree = has_map(results) and not results.base
    support = claimed_support(tree_arrays(results.map["tree"])[1])
    speaker_tree = results.map["tree"] | {"support": support} if has_tree else None
    export(folder / "speakers", distances, speaker_tree)
    trees = accent_trees(results)
    if tree := trees.pop("accents", None):
        export(folder / "accents", _accent_matrix(results.accent_distances, tree["names"]), tree)
    for stem, tree in trees.items():
        linkage, support = tree_arrays(tree)
        write_text(folder / f"{stem}.nwk", newick(linkage, tree["names"], support))


def export(stem: Path, distances: pd.DataFrame, tree: dict[str, Any] | None) -> None:
    """Write STEM.nex, .phy and .gabmap.tsv, and STEM.nwk if there is a tree."""
    names = [" ".join(name.split()) for name in distances.index]
    template = "\t".join(["%.6f"] * len(names))
    rows = [template % tuple(row.tolist()) for row in distances.to_numpy()]
    short = phylip_names(names)
    _write_lines(f"{stem}.nex", _nexus(names, rows, tree))
    _write_lines(f"{stem}.phy", _phylip(short, rows))
    _write_lines(f"{stem}.gabmap.tsv", _gabmap(names, rows))
    if short != names:
        key = pd.DataFrame({"phylip": short, "name": distances.index})
        write_table(Path(f"{stem}.phy.names.csv"), key)
    if tree:
        linkage, support = tree_arrays(tree)
        write_text(Path(f"{stem}.nwk"), newick(linkage, names, support))


def phylip_names(names: Sequence[str]) -> list[str]:
    """PHYLIP allows ten plain characters. Other names are cut, and numbered by their row."""

    def fitted(name: str, row: int) -> str:
        plain = re.sub(r"[^A-Za-z0-9_.-]", "", name)
        if plain == name and len(name) <= PHYLIP_WIDTH:
            return name
        return f"{plain[: PHYLIP_WIDTH - 1 - len(str(row))]}~{row}"

    return [fitted(name, row) for row, name in enumerate(names, 1)]


def nexus_names(names: Sequence[str]) -> list[str]:
    """NEXUS takes 13 to mean the 13th taxon, and ignores letter case."""
    worded = [f"no. {name}" if name.isdigit() else name for name in names]
    uses = Counter(name.lower() for name in worded)
    return [f"{n} ({row})" if uses[n.lower()] > 1 else n for row, n in enumerate(worded, 1)]


def _phylip(names: Sequence[str], rows: Sequence[str]) -> Iterator[str]:
    """Padding and then a space suit both strict and relaxed readers."""
    yield f"{len(names):5}"
    for name, row in zip(names, rows, strict=True):
        yield f"{name:{PHYLIP_WIDTH}} {row.expandtabs(1)}"


def _gabmap(names: Sequence[str], rows: Sequence[str]) -> Iterator[str]:
    """Gabmap skips a line that starts with #, and the table may be opened in a spreadsheet."""
    labels = [re.sub(f'^({FORMULA}|[#"])', r"'\1", name) for name in names]
    yield "\t" + "\t".join(labels)
    for label, row in zip(labels, rows, strict=True):
        yield f"{label}\t{row}"


def _nexus(names: Sequence[str], rows: Sequence[str], tree: dict[str, Any] | None) -> Iterator[str]:
    labels = [quoted(name) for name in nexus_names(names)]
    yield f"#NEXUS\n\nBEGIN TAXA;\nDIMENSIONS NTAX={len(names)};\nTAXLABELS"
    yield from labels
    yield ";\nEND;\n\nBEGIN DISTANCES;\nFORMAT TRIANGLE=BOTH DIAGONAL LABELS;\nMATRIX"
    for label, row in zip(labels, rows, strict=True):
        yield f"{label} {row.expandtabs(1)}"
    yield ";\nEND;"
    if tree:
        numbers = [str(number) for number in range(1, len(names) + 1)]
        linkage, support = tree_arrays(tree)
        yield "\nBEGIN TREES;\nTRANSLATE"
        yield ",\n".join(map(" ".join, zip(numbers, labels, strict=True)))
        yield f";\nTREE accentkaldi = [&R] {nested(linkage, numbers, support)}\nEND;"


def _accent_matrix(pairs: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """An adjusted distance can fall below zero by chance, which these formats forbid."""
    one_way = pairs.pivot(index="group_a", columns="group_b", values="adjusted")
    square = one_way.reindex(index=names, columns=names).fillna(0)
    return np.maximum(square + square.T, 0)


def _write_lines(path: str, lines: Iterable[str]) -> None:
    with atomic(Path(path)) as partial, partial.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{line}\n" for line in lines)
