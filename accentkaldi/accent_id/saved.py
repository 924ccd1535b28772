"""A step's results on disk: a file for each clip, with the arrays of all its pieces.

The file is one NumPy record, whose fields are the arrays. An .npz file has a header for each
array, and parsing those took most of the time of a repeated command.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from accentkaldi.accent_id.work import Arrays
from accentkaldi.corpus.listing import Clip
from accentkaldi.files import atomic

SUFFIX = ".npy"
# The header for a recording of hours is too long for NumPy's defaults.
VERSION, LONGEST_HEADER = (2, 0), 2**20


def save(path: Path, pieces: list[Arrays]) -> None:
    arrays = {f"{n}-{name}": a for n, piece in enumerate(pieces) for name, a in piece.items()}
    fields = [("pieces", int), *((label, a.dtype, a.shape) for label, a in arrays.items())]
    record = np.array((len(pieces), *arrays.values()), fields)
    with atomic(path) as partial, partial.open("wb") as stream:
        np.lib.format.write_array(stream, record, VERSION, allow_pickle=False)


def load(path: Path) -> list[Arrays]:
    record = np.load(path, max_header_size=LONGEST_HEADER)
    pieces: list[Arrays] = [{} for _ in range(record["pieces"])]
    for label in record.dtype.names[1:]:
        number, _, name = label.partition("-")
        pieces[int(number)][name] = record[label]
    return pieces


@dataclass(frozen=True)
class Saved(Mapping[Clip, list[Arrays]]):
    """Each is read when it is asked for, since those of a corpus may not fit in memory."""

    files: dict[Clip, Path]

    def __getitem__(self, clip: Clip) -> list[Arrays]:
        return load(self.files[clip])

    def __contains__(self, clip: object) -> bool:
        return clip in self.files

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)
