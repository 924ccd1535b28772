"""Accent vectors as Kaldi's binary archives, with their scp files. It needs no Kaldi."""

import struct
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import as_key
from accentkaldi.files import atomic, write_text

HEADER = struct.Struct("<6si")  # of a vector of floats: its marks, and its length
MARKS = b"\0BFV \4"


def write_embeddings(stem: Path, vectors: pd.DataFrame) -> None:
    """STEM.ark and STEM.scp, sorted as Kaldi sorts."""
    archive, lines = stem.with_suffix(".ark"), []
    vectors = vectors.rename(as_key).sort_index()
    with atomic(archive) as partial, partial.open("wb") as stream:
        for key, vector in zip(vectors.index, vectors.to_numpy("<f4"), strict=True):
            stream.write(f"{key} ".encode())
            lines.append(f"{key} {archive}:{stream.tell()}\n")
            stream.write(HEADER.pack(MARKS, len(vector)) + vector.tobytes())
    write_text(stem.with_suffix(".scp"), "".join(lines))


def read_embeddings(stem: Path) -> pd.DataFrame:
    """By the keys of STEM.ark."""
    contents, position, vectors = stem.with_suffix(".ark").read_bytes(), 0, {}
    while position < len(contents):
        space = contents.index(b" ", position)
        length, start = HEADER.unpack_from(contents, space + 1)[1], space + 1 + HEADER.size
        vectors[contents[position:space].decode()] = np.frombuffer(contents, "<f4", length, start)
        position = start + 4 * length
    return pd.DataFrame(np.array(list(vectors.values())), list(vectors))
