"""Kaldi's tables and objects on disk. Archives are uncompressed, so that kaldi-io reads them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from _kalpy import util
from _kalpy.matrix import FloatMatrix

from accentkaldi.files import atomic


def to_kaldi(array: np.ndarray) -> FloatMatrix:
    matrix = FloatMatrix()
    matrix.from_numpy(np.ascontiguousarray(array, dtype=np.float32))
    return matrix


def to_numpy(matrix: Any) -> np.ndarray:
    """A copy, because kalpy's array is a view that does not outlive the matrix."""
    return np.array(matrix.numpy())


def write_matrices(path: Path, matrices: Mapping[str, np.ndarray]) -> None:
    with _table(util.BaseFloatMatrixWriter, path) as writer:
        for key, matrix in matrices.items():
            writer.Write(key, to_kaldi(matrix))


def read_matrices(path: Path) -> dict[str, np.ndarray]:
    reader = util.SequentialBaseFloatMatrixReader(f"ark:{path}")
    return {key: to_numpy(matrix) for key, matrix in _entries(reader)}


def write_alignments(path: Path, alignments: Mapping[str, np.ndarray]) -> None:
    with _table(util.Int32VectorWriter, path) as writer:
        for key, transition_ids in alignments.items():
            writer.Write(key, transition_ids.tolist())


def read_alignments(path: Path) -> dict[str, np.ndarray]:
    reader = util.SequentialInt32VectorReader(f"ark:{path}")
    return {key: np.array(transition_ids) for key, transition_ids in _entries(reader)}


def matrix_offsets(matrices: Mapping[str, np.ndarray]) -> dict[str, int]:
    """Where `write_matrices` puts each matrix, for an scp file."""
    header = len(b"\0BFM ") + 2 * 5  # then rows and columns, each a size byte and an int32
    offsets, position = {}, 0
    for key, matrix in matrices.items():
        offsets[key] = position + len(key.encode()) + 1
        position = offsets[key] + header + 4 * matrix.size
    return offsets


def write_objects(path: Path, *objects: Any) -> None:
    with atomic(path) as partial:
        output = util.Output(str(partial), True)
        for item in objects:
            item.Write(output.Stream(), True)
        if not output.Close():
            raise OSError(f"Kaldi could not write {path}.")


def read_objects(path: Path, *objects: Any, binary: bool = True) -> None:
    source = util.Input()
    source.Open(str(path), binary)
    for item in objects:
        item.Read(source.Stream(), binary)
    source.Close()


@contextmanager
def _table(writer_type: Any, path: Path) -> Iterator[Any]:
    with atomic(path) as partial:
        writer = writer_type(f"ark:{partial}")
        yield writer
        if not writer.Close():
            raise OSError(f"Kaldi could not write {path}.")


def _entries(reader: Any) -> Iterator[tuple[str, Any]]:
    while not reader.Done():
        yield reader.Key(), reader.Value()
        reader.Next()
    reader.Close()
