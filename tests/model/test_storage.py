"""What is stored follows the dataclasses' fields, so a field that is renamed changes the format."""

from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from accentkaldi import Reference
from accentkaldi.files import read_arrays, read_json
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.storage import records


def stored_names(kinds, found):
    for kind in kinds:
        if is_dataclass(kind) and kind.__name__ not in found:
            found[kind.__name__] = records.annotations(kind)
            stored_names(records.annotations(kind).values(), found)
        stored_names(get_args(kind), found)
    return [f"{kind}: {' '.join(names)}" for kind, names in sorted(found.items())]


def test_the_stored_names_are_those_of_this_format():
    """To change one that was released, raise FORMAT and write a migration."""
    pinned = Path(__file__).with_name("stored_names.txt").read_text().splitlines()
    assert stored_names([Extractor, Reference], {}) == pinned


@dataclass
class Leaf:
    values: np.ndarray


@dataclass
class Branch:
    names: pd.Index
    leaf: Leaf


@dataclass
class Tree:
    first: Branch
    others: dict[str, Branch | None]


def test_a_part_that_occurs_twice_is_stored_once(tmp_path):
    def branch(name):
        return Branch(pd.Index([name]), Leaf(np.arange(3.0)))

    others = {"same": branch("a"), "other": branch("b"), "none": None}
    records.save(Tree(branch("a"), others), tmp_path)
    assert len(read_arrays(tmp_path / records.ARRAYS)) == 1
    assert read_json(tmp_path / records.DESCRIPTION)["contents"]["others"]["same"] == ".first"
    tree = records.load(Tree, tmp_path)
    assert tree.others["same"] is tree.first and tree.others["none"] is None
    assert tree.others["other"].names[0] == "b" and tree.others["other"].leaf is tree.first.leaf
