"""Measure a run's speakers against a reference, and write the results.

The sample, which is everyone unless the corpus is large, is measured here and fills the square
tables. The other speakers are measured in jobs, a shard at a time, and the tables are joined.
"""

import logging
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.utterances import Corpus
from accentkaldi.files import write_arrays, write_json, write_matrix, write_table
from accentkaldi.model.reference.measurement import Measurement
from accentkaldi.model.reference.reference import Reference
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.pipeline.results import joining, shards
from accentkaldi.pipeline.results.sound_results import compare_sounds, write_heard, write_sounds
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.sounds.description import Description
from accentkaldi.store import paths
from accentkaldi.store.embeddings import write_embeddings
from accentkaldi.store.inputs import in_sample, read_corpus, read_vectors
from accentkaldi.store.migration import open_reference

log = logging.getLogger(__name__)


def measure(
    run: Run, reference: Reference, corpus: Corpus, tokens: Tokens, earlier: pd.DataFrame | None
) -> None:
    """`earlier` has rows that tokens.csv is to begin with."""
    out, sample = run.out, in_sample(run.out, tokens)
    measured, found = _measure(reference, corpus, sample)
    if earlier is not None:
        measured = replace(measured, tokens=pd.concat([earlier, measured.tokens]))
    _write_sample(out, reference, measured)
    if reference.sounds and found:
        compare_sounds(run, reference.sounds, found, sample.speakers.index)
    shard = shards.assign_shards(tokens, sample.speakers.index, corpus.utterances)
    folders = [f"{paths.RESULT_SHARDS}/{number}" for number in range(shard.max() + 1)]
    for number, rows in pd.Series(tokens.speaker).groupby(shard.to_numpy()[tokens.speaker]):
        if number:  # the sample needs no job
            shards.write_shard(out / folders[number], tokens, rows.index.to_numpy())
    recordings = pd.DataFrame((u.id, u.name, shard.get(u.speaker)) for u in corpus.utterances)
    shared = recordings[0][recordings.groupby(1)[2].transform("nunique") > 1].to_list()
    _write_shard(out, folders[0], reference, corpus, sample, measured, found, shared)
    del sample, measured, found

    if shard.any():
        log.info("  Measuring the %d speakers outside the sample", (shard > 0).sum())
    saved = str(run.base or out / paths.REFERENCE)
    name = paths.log(paths.SPEAKER_MAP, "measure")
    run.spread(name, _measure_shard, folders[1:], saved=saved, shared=shared)
    joining.join(out, [out / folder for folder in folders], corpus, placing=bool(run.reference))
    shutil.rmtree(out / paths.RESULT_SHARDS)


def _measure(
    reference: Reference, corpus: Corpus, tokens: Tokens
) -> tuple[Measurement, Description | None]:
    measured = reference.measure(corpus, tokens)
    if not reference.sounds:
        return measured, None
    found = reference.sounds.describe(tokens, corpus.utterances)
    return replace(measured, tokens=measured.tokens.join(found.tokens)), found


def _measure_shard(folder: str, saved: str, shared: list[str]) -> None:
    reference, corpus = _inputs(saved)
    whole = Tokens(
        pd.DataFrame(), reference.speakers.units, pd.DataFrame(),
        read_vectors(HERE, reference.front_end), reference.front_end,
    )  # fmt: skip
    tokens = shards.read_shard(HERE / folder, whole)
    measured, found = _measure(reference, corpus, tokens)
    _write_shard(HERE, folder, reference, corpus, tokens, measured, found, shared)


@cache
def _inputs(saved: str) -> tuple[Reference, Corpus]:
    return open_reference(Path(saved)), read_corpus(HERE)


def _write_sample(out: Path, reference: Reference, measured: Measurement) -> None:
    write_matrix(out / paths.SPEAKER_DISTANCES, measured.distances)
    for method, distances in measured.distances_by.items():
        write_matrix(out / paths.distances(method), distances)
    write_arrays(out / paths.MAP_PARTS, **measured.parts)
    write_json(out / paths.MAP_SUMMARY, measured.map)
    write_json(out / paths.evaluation(paths.SPEAKER_MAP), reference.evaluation.document())
    for note in reference.evaluation.notes:
        log.info("  %s", note)


def _write_lists(folder: Path, measured: Measurement, found: Description | None) -> None:
    """The results that have rows for each speaker."""
    write_table(folder / paths.SPEAKERS, measured.speakers.reset_index(), float_format="%.7g")
    write_table(folder / paths.TOKENS, measured.tokens, float_format="%.7g")
    write_table(folder / paths.UTTERANCE_RESULTS, measured.utterances, float_format="%.7g")
    write_table(folder / paths.SESSIONS, measured.sessions)
    write_table(folder / paths.SESSION_CHANGES, measured.session_changes)
    write_table(folder / paths.NEIGHBOURS, measured.neighbours)
    if measured.group_probabilities is not None:
        table = measured.group_probabilities.reset_index(names="speaker", allow_duplicates=True)
        write_table(folder / paths.GROUP_PROBABILITIES, table, float_format="%.7g")
    write_embeddings(folder / paths.SPEAKER_EMBEDDINGS, measured.embeddings)
    write_embeddings(folder / paths.UTTERANCE_EMBEDDINGS, measured.utterance_embeddings)
    if found:
        write_sounds(folder, found)


def _write_shard(
    out: Path,
    folder: str,
    reference: Reference,
    corpus: Corpus,
    tokens: Tokens,
    measured: Measurement,
    found: Description | None,
    shared: list[str],
) -> None:
    """The TextGrids of `shared` utterances wait, as other shards' speakers are in them too."""
    _write_lists(out / folder, measured, found)
    if (out / paths.SAMPLE).exists():  # else everyone has been compared with everyone
        joining.write_profiles(out / folder, reference.metric.profiles(measured.everyone))
    heard = _heard(tokens, found)
    waits = heard["utterance"].isin(shared)
    write_heard(out, corpus.utterances, heard[~waits])
    shards.write_frame(out / folder / joining.HEARD, heard[waits])


def _heard(tokens: Tokens, found: Description | None) -> pd.DataFrame:
    heard = (
        found.tokens["heard"].where(found.tokens["heard_probability"].notna()) if found else None
    )
    return tokens.table[["utterance", "start", "end"]].assign(heard=heard)
