"""`accentkaldi sweep`: every band width and both baselines, for figures 13 to 16 of the paper."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import pearson
from accentkaldi.analysis.mismatch import phone_errors
from accentkaldi.analysis.pair_prediction import Sample, swept_kernels
from accentkaldi.analysis.svr import cross_validate
from accentkaldi.errors import UserError
from accentkaldi.files import read_matrix, read_table, write_json, write_table
from accentkaldi.pipeline import directory
from accentkaldi.pipeline.aligned import Aligned, read_aligned
from accentkaldi.pipeline.recogniser import recognise
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.stages import report, transcripts
from accentkaldi.pipeline.stages.structure import read_speaker_models
from accentkaldi.pipeline.stages.transcripts.phonemic import NOT_ENGLISH, Phonemes
from accentkaldi.pipeline.stages.transcripts.prediction import TOO_FEW, draw_sample
from accentkaldi.pipeline.stamps import Stamps
from accentkaldi.report.sweep_figures import PAIR_OPEN, SPEAKER_OPEN, draw_sweep

log = logging.getLogger(__name__)

BANDS = (1, 2, 5, 10, 20, 50, 100)  # and the whole structure
RESULTS = "results/sweep"

# Predictions for the sample's pairs, by protocol, method and band (0 for a method with none).
Predictions = dict[tuple[str, str, int], np.ndarray]


def run_sweep(run: Run, pairs: int) -> None:
    """Add the sweep to a finished run, and refresh its report."""
    if directory.read_finished(run.out)["base"] or not run.settings.ipa:
        raise UserError(f"{run.out} has no transcripts. Give a run that was made with --ipa.")
    with directory.claim(run):
        aligned, reference = read_aligned(run.out), read_matrix(run.out / transcripts.REFERENCE)
        if not aligned.one_passage:
            raise UserError("Bands and word networks need one passage that everyone reads.")
        if not (sample := draw_sample(aligned, reference, pairs, run.settings.seed)):
            raise UserError(TOO_FEW)
        baselines, figures = _baselines(run, aligned, sample)
        predictions = baselines | _bands(run, sample)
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

        # The files become outputs of the transcripts stage, which deletes them when it is redone.
        stamps = Stamps(run)
        current = stamps.is_current("transcripts", transcripts.STAGE)
        write_table(run.out / RESULTS / "sweep.csv", scores)
        write_table(run.out / RESULTS / "pairs.csv", points)
        write_json(
            run.out / RESULTS / "figures.json", draw_sweep(scores, points, run.out / RESULTS)
        )
        write_json(run.out / "exp/sweep/evaluation.json", figures)
        if current:
            stamps.record("transcripts", transcripts.STAGE, stamps.inputs(transcripts.STAGE))
        report.refresh(run)
    table = scores.pivot(index=["method", "band"], columns="protocol", values="r")
    log.info("%s", table.to_string(float_format="{:.3f}".format, na_rep=""))
    log.info("The tables and figures are in %s, and in the report.", run.out / RESULTS)


def _bands(run: Run, sample: Sample) -> Predictions:
    models, spoken = read_speaker_models(run)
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


def _baselines(run: Run, aligned: Aligned, sample: Sample) -> tuple[Predictions, dict[str, Any]]:
    if not (phonemes := Phonemes.read(run.out, aligned)):
        return {}, {"notes": [NOT_ENGLISH]}
    log.info("  Recognising phonemes")
    members = np.flatnonzero(sample.folds >= 0)
    names = aligned.speakers.index[members]
    said = phonemes.transcripts(read_table(run.out / transcripts.TRANSCRIPTS, text=None), names)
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
    return predictions, {
        "recognised_phonemes": {
            "label": "Kaldi's phoneme recogniser, unseen speakers",
            "measure": "r",
            "value": _score(predictions[SPEAKER_OPEN, "recogniser", 0], sample)[0],
            "protocol": protocol,
        },
        "phoneme_accuracy": {
            "label": "Phonemes that the recogniser gets right",
            "measure": "accuracy",
            "value": 1 - sum(map(phone_errors, *whole)) / sum(map(len, whole[0])),
            "protocol": protocol,
        },
    }


def _score(predicted: np.ndarray, sample: Sample) -> tuple[float, int]:
    tested = np.isfinite(predicted)
    return pearson(predicted[tested], sample.distances[tested]), int(tested.sum())
