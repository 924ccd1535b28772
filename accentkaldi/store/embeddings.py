"""Accent vectors as Kaldi's binary archives, with their scp files. It needs no Kaldi."""

import struct
from collections.abc import Iterable
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS, as_keys
from accentkaldi.files import atomic, write_text

VECTOR, VECTOR_MARKS = struct.Struct("<6si"), b"\0BFV \4"  # of floats; then its length
MATRIX, MATRIX_MARKS = struct.Struct("<6sibi"), b"\0BFM \4"  # then its rows, a 4, and its columns
# Frames to a row. All rows are alike, so they are as few as nnet3-get-egs allows with ease: it
# wants their span within 100 frames of the features'.
IVECTOR_PERIOD = 50


def write_embeddings(stem: Path, vectors: pd.DataFrame) -> None:
    """STEM.ark and STEM.scp, sorted as Kaldi sorts."""
    vectors = vectors.rename(as_keys(vectors.index)).sort_index()
    header = VECTOR.pack(VECTOR_MARKS, vectors.shape[1])
    _write(stem, vectors.index, (header + row.tobytes() for row in vectors.to_numpy("<f4")))


def write_online_ivectors(folder: Path, vectors: pd.DataFrame, seconds: pd.Series) -> None:
    """For nnet3's --online-ivector-dir: each key's vector, repeated for as long as it lasts."""

    def matrix(vector: np.ndarray, duration: float) -> bytes:
        rows = max(ceil(duration / FRAME_SECONDS / IVECTOR_PERIOD), 1)
        return MATRIX.pack(MATRIX_MARKS, rows, 4, len(vector)) + rows * vector.tobytes()

    vectors = vectors.sort_index()
    matrices = map(matrix, vectors.to_numpy("<f4"), seconds[vectors.index])
    _write(folder / "ivector_online", vectors.index, matrices)
    write_text(folder / "ivector_period", f"{IVECTOR_PERIOD}\n")


def read_embeddings(stem: Path) -> pd.DataFrame:
    """By the keys of STEM.ark."""
    contents, position, vectors = stem.with_suffix(".ark").read_bytes(), 0, {}
    while position < len(contents):
        space = contents.index(b" ", position)
        length, start = VECTOR.unpack_from(contents, space + 1)[1], space + 1 + VECTOR.size
        vectors[contents[position:space].decode()] = np.frombuffer(contents, "<f4", length, start)
        position = start + 4 * length
    return pd.DataFrame(np.array(list(vectors.values())), list(vectors))


def _write(stem: Path, keys: Iterable[str], entries: Iterable[bytes]) -> None:
    archive, lines = stem.with_suffix(".ark"), []
    with atomic(archive) as partial, partial.open("wb") as stream:
        for key, entry in zip(keys, entries, strict=True):
            stream.write(f"{key} ".encode())
            lines.append(f"{key} {archive}:{stream.tell()}\n")
            stream.write(entry)
    write_text(stem.with_suffix(".scp"), "".join(lines))
