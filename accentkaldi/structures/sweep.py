"""`accentkaldi sweep`: every band width and both baselines, for figures 13 to 16 of the paper."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation, Score, pearson
from accentkaldi.asr.word_errors import phone_errors
from accentkaldi.errors import UserError
from accentkaldi.files import read_table, write_json, write_table
from accentkaldi.model.tokens.states import speaker_models
from accentkaldi.pipeline.runner import add_to_run
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import directory, paths
from accentkaldi.store.inputs import read_independent_speakers, read_sample, read_statistics
from accentkaldi.store.results import Results
from accentkaldi.structures.figures import PAIR_OPEN, SPEAKER_OPEN, draw_sweep
from accentkaldi.structures.ipa_words import NOT_ENGLISH, Phonemes
from accentkaldi.structures.pair_prediction import TOO_FEW, Sample, draw_sample, swept_kernels
from accentkaldi.structures.phoneme_recognition import recognise
from accentkaldi.structures.svr import cross_validate

log = logging.getLogger(__name__)

BANDS = (1, 2, 5, 10, 20, 50, 100)  # and the whole structure

# Predictions for the sample's pairs, by protocol, method and band (0 for a method with none).
ByMethod = dict[tuple[str, str, int], np.ndarray]


def main(folder: Path, pairs: int | None, **options: Any) -> None:
    settings = directory.stored_settings(folder, **options)
    if directory.read_record(folder)["base"] or not settings.ipa:
        raise UserError(f"{settings.out} has no transcripts. Give a run that was made with --ipa.")
    results, size = Results(settings), settings.svr_pairs if pairs is None else pairs
    if not results.alignments.one_passage:
        raise UserError("Bands and word networks need one passage that everyone reads.")
    names = results.alignments.speakers.index
    true = results.distances_by("ipa")
    independent = true.index.intersection(read_independent_speakers(folder), sort=False)
    if not (sample := draw_sample(names, true.loc[independent, independent], size, settings.seed)):
        raise UserError(TOO_FEW)
    work, writes = partial(_sweep, sample=sample), (paths.SWEEP, paths.SWEEP_RESULTS)
    add_to_run(settings, Stage("sweep", "the SVR at every band width", (work,), (), writes))
    log.info("The tables and figures are in %s, and in the report.", folder / paths.SWEEP_RESULTS)


def _sweep(run: Run, sample: Sample) -> None:
    evaluation, folder = Evaluation(), run.out / paths.SWEEP_RESULTS
    predictions = _baselines(run, sample, evaluation) | _bands(run, sample)
    scores = pd.DataFrame(
        [(*key, *_score(values, sample)) for key, values in predictions.items()],
        columns=["protocol", "method", "band", "r", "test_pairs"],
    ).sort_values(["protocol", "method", "band"])
    widest = {
        f"{protocol}_{method}": values
        for (protocol, method, band), values in predictions.items()
        if band in (0, scores["band"].max())
    }
    points = pd.DataFrame({"reference": sample.distances, **widest})
    write_table(folder / "sweep.csv", scores)
    write_table(folder / "pairs.csv", points)
    write_json(folder / "figures.json", draw_sweep(scores, points, folder))
    write_json(run.out / paths.evaluation(paths.SWEEP), evaluation.document())
    table = scores.pivot(index=["method", "band"], columns="protocol", values="r")
    log.info("%s", table.to_string(float_format="{:.3f}".format, na_rep=""))


def _bands(run: Run, sample: Sample) -> ByMethod:
    models, spoken = speaker_models(read_statistics(run.out), run.settings.map_weight)
    widest = spoken.shape[1] - 1
    bands = [*(band for band in BANDS if band < widest), widest]
    protocols = {PAIR_OPEN: sample.pair_open(), SPEAKER_OPEN: sample.speaker_open()}
    predictions = {(PAIR_OPEN, "no_audio", 0): sample.without_audio()}
    for method, band, kernel in swept_kernels(models, spoken, bands, sample.pairs):
        if method == "structural":
            log.info("  SVR with a band of %d", band)
        for protocol, splits in protocols.items():
            predictions[protocol, method, band] = cross_validate(kernel, sample.distances, splits)
    return predictions


def _baselines(run: Run, sample: Sample, evaluation: Evaluation) -> ByMethod:
    tokens = read_sample(run.out)
    if not (phonemes := Phonemes.of(tokens.units, read_statistics(run.out))):
        evaluation.notes.append(NOT_ENGLISH)
        return {}
    log.info("  Recognising phonemes")
    members = np.flatnonzero(sample.folds >= 0)
    names = tokens.speakers.index[members]
    said = phonemes.transcripts(read_table(run.out / paths.IPA, text=None), names)
    folds = dict(zip(names, sample.folds[members].tolist(), strict=True))
    heard = recognise(run, dict(zip(names, said, strict=True)), folds)

    distances = phonemes.compare([*said, *heard])
    a, b = np.searchsorted(members, sample.pairs).T
    a_heard, b_heard = a + len(said), b + len(said)
    one_fold = np.ptp(sample.folds[sample.pairs], axis=1) == 0
    predictions = {}
    for method, values in {
        "oracle": distances[a, b],
        "recogniser": distances[a_heard, b_heard],
        # Either speaker may be the recognised one; names are sorted, so take turns.
        "mixed": np.where(sample.halves == 0, distances[a, b_heard], distances[a_heard, b]),
    }.items():
        predictions[PAIR_OPEN, method, 0] = values
        predictions[SPEAKER_OPEN, method, 0] = np.where(one_fold, values, np.nan)

    whole = [[[p for word in words for p in word] for words in side] for side in (said, heard)]
    protocol = "speaker-open; its word network and models know only the other folds' transcripts"
    r = _score(predictions[SPEAKER_OPEN, "recogniser", 0], sample)[0]
    evaluation.add(
        "recognised_phonemes", Score("Kaldi's phoneme recogniser, unseen speakers", r, protocol)
    )
    right = 1 - sum(map(phone_errors, *whole)) / sum(map(len, whole[0]))
    label = "Phonemes that the recogniser gets right"
    evaluation.add("phoneme_accuracy", Score(label, right, protocol, measure="accuracy"))
    return predictions


def _score(predicted: np.ndarray, sample: Sample) -> tuple[float, int]:
    tested = np.isfinite(predicted)
    return pearson(predicted[tested], sample.distances[tested]), int(tested.sum())
