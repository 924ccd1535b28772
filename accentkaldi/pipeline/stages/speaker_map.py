"""Fit the reference, save it, and measure the speakers against it."""

import logging
from dataclasses import replace
from pathlib import Path

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.files import write_arrays, write_json, write_matrix, write_table
from accentkaldi.pipeline.sound_results import describe_sounds
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.reference.measurement import Measurement
from accentkaldi.reference.metric import PREDICTED
from accentkaldi.reference.model import Reference
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_corpus, read_tokens
from accentkaldi.store.settings import FEATURES
from accentkaldi.tokens.table import Tokens

log = logging.getLogger(__name__)


def make_map(run: Run) -> None:
    corpus, tokens = read_corpus(run.out), read_tokens(run.settings)
    reference = Reference.fit(corpus, tokens, run.settings.group_column, run.settings.parameters)
    reference.save(run.out / paths.REFERENCE)
    write_measurement(run.out, measure(run, reference, corpus, tokens), reference.evaluation)
    if transcriber := reference.metric.transcriber:
        write_matrix(run.out / paths.speaker_open("best"), transcriber.speaker_open)


def measure(run: Run, reference: Reference, corpus: Corpus, tokens: Tokens) -> Measurement:
    """With what was measured of each token's sound. The tables of sounds are written."""
    measured = reference.measure(corpus, tokens)
    columns = describe_sounds(run, reference.sounds, tokens)
    return replace(measured, tokens=measured.tokens.join(columns))


def write_measurement(out: Path, measured: Measurement, evaluation: Evaluation) -> None:
    write_matrix(out / paths.SPEAKER_DISTANCES, measured.distances)
    for method, distances in measured.distances_by.items():
        write_matrix(out / paths.distances(method), distances)
    write_table(out / paths.SPEAKERS, measured.speakers.reset_index(), float_format="%.7g")
    write_table(out / paths.TOKENS, measured.tokens, float_format="%.7g")
    write_table(out / paths.UTTERANCE_RESULTS, measured.utterances, float_format="%.7g")
    write_table(out / paths.SESSIONS, measured.sessions)
    write_table(out / paths.SESSION_CHANGES, measured.session_changes)
    write_table(out / paths.NEIGHBOURS, measured.neighbours)
    if measured.group_probabilities is not None:
        table = measured.group_probabilities.reset_index(names="speaker", allow_duplicates=True)
        write_table(out / paths.GROUP_PROBABILITIES, table, float_format="%.7g")
    write_arrays(out / paths.MAP_PARTS, **measured.parts)
    write_json(out / paths.MAP_SUMMARY, measured.map)
    write_json(out / paths.evaluation(paths.SPEAKER_MAP), evaluation.document())
    for note in evaluation.notes:
        log.info("  %s", note)


STAGE = Stage(
    "speaker_map",
    "the reference, speaker distances, map and tree",
    make_map,
    reads=(
        *(paths.UTTERANCES, *paths.ALIGNER, *paths.ALIGNED, *paths.VECTORS, paths.WORD_DISTANCES),
        *(paths.SPEAKER_TABLE, paths.RATINGS, paths.REFERENCE_SPEAKERS),
        *(paths.IPA, paths.WORD_CLASSES, paths.ALI),
    ),
    writes=(
        *(paths.REFERENCE, paths.SPEAKER_MAP, paths.MAP, paths.speaker_open("best")),
        *(paths.SPEAKER_DISTANCES, paths.SPEAKERS, paths.TOKENS),
        *(paths.UTTERANCE_RESULTS, paths.SESSIONS, paths.SESSION_CHANGES, *paths.SOUNDS),
        *map(paths.distances, (*FEATURES, PREDICTED)),
    ),
    options=("features", "group_by", "clusters", "seed", "text"),
)
