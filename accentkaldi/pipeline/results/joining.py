"""Join the results of a corpus's shards. Each shard's folder is laid out like a run's."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.analysis import neighbours
from accentkaldi.analysis.inference import holm
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.analysis.projection import NEIGHBOURS
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.files import atomic, read_arrays, read_table, write_arrays, write_table
from accentkaldi.model.tokens.flags import LITTLE_SPEECH
from accentkaldi.pipeline.results.shards import read_frame
from accentkaldi.pipeline.results.sound_results import write_heard
from accentkaldi.store import paths
from accentkaldi.store.embeddings import read_embeddings, write_embeddings
from accentkaldi.store.results import TEXT_COLUMNS

HEARD, PROFILES = "heard.npz", "profiles.npz"
APPENDED = (
    paths.TOKENS, paths.UTTERANCE_RESULTS, paths.SESSIONS,
    paths.VOWELS, paths.VARIANTS, paths.SPEAKER_DIFFERENCES,
    paths.SESSION_VOWELS, paths.SESSION_VARIANTS,
)  # fmt: skip


def write_profiles(folder: Path, profiles: Profiles) -> None:
    """Their rows are those of the shard's speakers.csv."""
    vectors = {f"item {n}": item.astype(np.float16) for n, item in enumerate(profiles.vectors)}
    write_arrays(folder / PROFILES, spoken=profiles.spoken, **vectors)


def join(out: Path, folders: list[Path], corpus: Corpus, placing: bool) -> None:
    def stacked(path: str) -> pd.DataFrame:
        tables = (read_table(folder / path, TEXT_COLUMNS) for folder in folders)
        return pd.concat(tables, ignore_index=True)

    for path in APPENDED:
        if (folders[0] / path).exists():
            _append([folder / path for folder in folders], out / path)
    for path in (paths.SPEAKER_EMBEDDINGS, paths.UTTERANCE_EMBEDDINGS):
        write_embeddings(out / path, pd.concat(read_embeddings(f / path) for f in folders))
    write_heard(out, corpus.utterances, pd.concat(read_frame(f / HEARD) for f in folders))
    changes = stacked(paths.SESSION_CHANGES)
    corrected = holm(changes["p_value"].to_numpy(float))
    write_table(out / paths.SESSION_CHANGES, changes.assign(p_corrected=corrected))

    # Every shard lists the training speakers too.
    speakers = stacked(paths.SPEAKERS)
    first = ~speakers["speaker"].duplicated().to_numpy()
    speakers = speakers[first].set_index("speaker")
    if (folders[0] / paths.GROUP_PROBABILITIES).exists():
        write_table(
            out / paths.GROUP_PROBABILITIES, stacked(paths.GROUP_PROBABILITIES)[first], "%.7g"
        )
    near = stacked(paths.NEIGHBOURS)
    if (folders[0] / PROFILES).exists():
        near = _neighbours(speakers, _read_profiles(folders, first), near)
        nearest = near.groupby("speaker")["neighbour"].first()
        speakers["nearest"] = speakers["nearest"].where(placing & ~speakers["placed"], nearest)
    write_table(out / paths.NEIGHBOURS, near)
    write_table(out / paths.SPEAKERS, speakers.reset_index(), float_format="%.7g")


def _append(files: list[Path], target: Path) -> None:
    with atomic(target) as partial, partial.open("wb") as joined:
        for number, file in enumerate(files):
            with file.open("rb") as rows:
                if number:
                    rows.readline()
                shutil.copyfileobj(rows, joined)


def _read_profiles(folders: list[Path], wanted: np.ndarray) -> Profiles:
    kept, start = [], 0
    for folder in folders:
        arrays = read_arrays(folder / PROFILES)
        rows = wanted[start : (start := start + len(arrays["spoken"]))]
        kept.append({name: array[rows] for name, array in arrays.items()})
    spoken, *vectors = (
        np.concatenate([shard.pop(name) for shard in kept]) for name in list(kept[0])
    )
    return Profiles([item.astype(np.float32) for item in vectors], spoken)


def _neighbours(speakers: pd.DataFrame, profiles: Profiles, listed: pd.DataFrame) -> pd.DataFrame:
    """`listed` has each shard's own, which alone knows of those who say other words."""
    eligible = ~speakers["flags"].str.contains(LITTLE_SPEECH, na=False).to_numpy()
    nearest, distances = neighbours.search(profiles, eligible)
    names = speakers.index.to_numpy()
    found = {"speaker": names.repeat(nearest.shape[1]), "neighbour": names[nearest.ravel()]}
    table = pd.concat([listed, pd.DataFrame(found).assign(distance=distances.ravel())])
    table = table.drop_duplicates(["speaker", "neighbour"])
    table = table.assign(row=speakers.index.get_indexer(table["speaker"]))
    table = table[np.isfinite(table["distance"])].sort_values(["row", "distance"])
    table["rank"] = table.groupby("row").cumcount() + 1
    return table[table["rank"] <= NEIGHBOURS].drop(columns="row")
