"""Cut the speakers outside the sample into shards, and hand each shard's tokens to a job."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.model.tokens.table import Tokens

MOST_SPEAKERS, MOST_TOKENS = 1000, 150_000  # of a shard, roughly


def assign_shards(tokens: Tokens, sample: pd.Index, utterances: list[Utterance]) -> pd.Series:
    """Each speaker's. The sample is shard 0, and the others follow the order of the audio's."""
    of_audio = pd.Series({u.speaker: u.shard for u in utterances})[tokens.speakers.index]
    counts = pd.Series(np.bincount(tokens.speaker), tokens.speakers.index)
    load = np.maximum(counts / MOST_TOKENS, 1 / MOST_SPEAKERS)
    load = load[of_audio.drop(sample).sort_values(kind="stable").index]
    shard = ((load.cumsum() - load) // 1).rank(method="dense")
    return shard.reindex(tokens.speakers.index, fill_value=0).astype(int)


def write_shard(folder: Path, tokens: Tokens, rows: np.ndarray) -> None:
    """Without the vectors, which `read_shard` takes from those of the whole corpus."""
    table = tokens.table.iloc[rows]
    speakers = tokens.speakers[tokens.speakers.index.isin(table["speaker"])]
    write_frame(folder / "tokens.npz", table.assign(row=rows))
    write_frame(folder / "speakers.npz", speakers.reset_index())


def read_shard(folder: Path, empty: Tokens) -> Tokens:
    """`empty` has the units, the front end and the vectors of the whole corpus."""
    table = read_frame(folder / "tokens.npz")
    vectors = empty.vectors[table.pop("row").to_numpy()]
    speakers = read_frame(folder / "speakers.npz").set_index("speaker")
    return replace(empty, table=table, speakers=speakers, vectors=vectors)


def write_frame(path: Path, table: pd.DataFrame) -> None:
    """Exactly, and many times faster than as CSV."""
    arrays = {}
    for name, column in table.items():
        if column.dtype.kind == "O":
            arrays[name], texts = pd.factorize(column)
            arrays[f"{name} texts"] = texts.to_numpy(str)
        else:
            arrays[name] = column.to_numpy()
    write_arrays(path, **arrays)


def read_frame(path: Path) -> pd.DataFrame:
    arrays = read_arrays(path)
    for key in [key for key in arrays if key.endswith(" texts")]:
        name, texts = key.removesuffix(" texts"), pd.array(arrays.pop(key), str)
        arrays[name] = texts.take(arrays[name], allow_fill=True)
    return pd.DataFrame(arrays)
