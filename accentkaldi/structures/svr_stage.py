"""Measure distances between transcripts, and predict them from structures (Minematsu et al.)."""

import logging

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation, Score, correlation
from accentkaldi.analysis.ratings import transcripts_against_ratings
from accentkaldi.files import read_table, write_json, write_matrix, write_table
from accentkaldi.metrics.gaussians import Statistics
from accentkaldi.model.tokens.states import speaker_models
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import inputs, paths
from accentkaldi.structures import pair_prediction
from accentkaldi.structures.ipa_words import NOT_ENGLISH, Phonemes, measure_words
from accentkaldi.structures.pair_prediction import TOO_FEW, Sample, draw_sample

log = logging.getLogger(__name__)


def measure_transcripts(run: Run) -> None:
    out, settings = run.out, run.settings
    tokens, table = inputs.read_sample(out), read_table(out / paths.IPA, text=None)
    words, notes = measure_words(table, settings.phone_distances, settings.mfcc_config)
    inputs.write_word_distances(out, words)
    heard = tokens.speakers.index[tokens.speakers.index.isin(words.speakers)]
    true = pd.DataFrame(words.select(heard).mean(), heard, heard)
    write_matrix(out / paths.distances("ipa"), true)

    evaluation, statistics = Evaluation(notes=notes), inputs.read_statistics(out)
    independent = heard.intersection(inputs.read_independent_speakers(out), sort=False)
    true = true.loc[independent, independent]
    if sample := draw_sample(tokens.speakers.index, true, settings.svr_pairs, settings.seed):
        _predict(run, tokens, statistics, sample, true, evaluation)
    else:
        evaluation.notes.append(TOO_FEW)
    if not (phonemes := Phonemes.of(tokens.units, statistics)):
        evaluation.notes.append(NOT_ENGLISH)
    elif len(heard):
        oracle = pd.DataFrame(phonemes.compare(phonemes.transcripts(table, heard)), heard, heard)
        write_matrix(out / paths.distances("phonemic"), oracle)
        score = Score(
            "Transcripts reduced to English phonemes (oracle baseline)",
            correlation(oracle.loc[independent, independent].to_numpy(), true.to_numpy()),
            protocol="all pairs; it reads the transcripts, as a perfect recogniser would",
        )
        evaluation.add("oracle_phonemes", score)
    corpus = inputs.read_corpus(out)
    if corpus.reference_speakers and corpus.ratings is not None:
        named, ratings = corpus.reference_speakers, corpus.ratings
        score = transcripts_against_ratings(true, named, ratings, settings.seed)
        evaluation.add("transcripts_vs_ratings", score)
    write_json(out / paths.evaluation(paths.TRANSCRIPTS), evaluation.document())
    for line in evaluation.lines():
        log.info("  %s", line)


def _predict(
    run: Run,
    tokens: Tokens,
    statistics: Statistics,
    sample: Sample,
    true: pd.DataFrame,
    evaluation: Evaluation,
) -> None:
    settings, names = run.settings, tokens.speakers.index
    models, spoken = speaker_models(statistics, settings.map_weight)
    widest = spoken.shape[1] - 1  # phone types have no order, so a band of them means nothing
    band = min(settings.svr_band or widest, widest) if tokens.one_passage else widest
    found = pair_prediction.predict(sample, models, spoken, band)

    def as_table(predicted: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(predicted, names, names).where(spoken.astype(np.float32) @ spoken.T > 0)

    unseen = as_table(found.speaker_open).loc[true.index, true.index]
    write_matrix(run.out / paths.speaker_open("svr"), unseen)
    write_table(run.out / paths.PAIR_OPEN, found.pair_open)
    if found.everyone is None:
        evaluation.notes.append(
            "distances/svr.csv is left out: the SVR is limited to "
            f"{pair_prediction.MOST_SPEAKERS:,} speakers. "
            f"It was cross-validated on {np.sum(sample.folds >= 0):,}."
        )
    else:
        write_matrix(run.out / paths.distances("svr"), as_table(found.everyone))
    scores = found.scores(unseen.to_numpy(), true.to_numpy(), settings.seed)
    for name, score in scores.items():
        evaluation.add(name, score)


STAGE = Stage(
    "transcripts",
    "transcript distances, and their prediction by SVR",
    (measure_transcripts,),
    fits=(measure_transcripts,),
    reads=(paths.IPA, paths.REFERENCE_SPEAKERS, paths.RATINGS, *paths.ALIGNED, paths.STRUCTURE),
    writes=(
        paths.TRANSCRIPTS, paths.PAIR_OPEN, paths.speaker_open("svr"),
        *map(paths.distances, ("ipa", "phonemic", "svr")),
        paths.SWEEP, paths.SWEEP_RESULTS,  # `sweep` writes these, and they would be stale
    ),
    options=("phone_distances", "svr_pairs", "svr_band", "map_weight", "seed"),
    wanted=lambda settings: bool(settings.ipa),
)  # fmt: skip
