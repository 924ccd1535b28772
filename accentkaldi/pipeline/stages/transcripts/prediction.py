"""The paper's predictor of transcript distance, under both cross-validations."""

from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import evaluation
from accentkaldi.analysis.pair_prediction import (
    Sample,
    both_features,
    predict_among,
    predict_unseen,
)
from accentkaldi.analysis.svr import Svr, cross_validate, rbf, squared_distances
from accentkaldi.files import write_matrix, write_table
from accentkaldi.pipeline.aligned import Aligned
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.stages.structure import read_speaker_models
from accentkaldi.pipeline.stages.transcripts.limits import (
    FEWEST_SPEAKERS,
    MOST_SPEAKERS,
    check_pairs,
)

TOO_FEW = f"The SVR is left out: it needs {FEWEST_SPEAKERS} speakers with audio and a transcript."


def draw_sample(aligned: Aligned, reference: pd.DataFrame, size: int, seed: int) -> Sample | None:
    """Speakers are numbered as in `aligned`; one who takes no part is in fold -1."""
    check_pairs(size, len(reference))
    if len(reference) < FEWEST_SPEAKERS:
        return None
    names = aligned.speakers.index
    folds = pd.Series(evaluation.speaker_folds(len(reference), seed), reference.index)
    if len(folds) > MOST_SPEAKERS:
        folds = folds.sample(MOST_SPEAKERS, random_state=np.random.default_rng(seed))
    known = reference.loc[folds.index, folds.index].reindex(index=names, columns=names)
    sample = Sample.draw(
        known.to_numpy(), folds.reindex(names, fill_value=-1).to_numpy(), size, seed
    )
    splits = sample.pair_open() + sample.speaker_open()
    return sample if all(len(train) for train, _ in splits) else None


def predict(run: Run, aligned: Aligned, reference: pd.DataFrame) -> dict[str, Any]:
    """Write the predictions; return their figures and notes."""
    settings, names = run.settings, aligned.speakers.index
    if not (sample := draw_sample(aligned, reference, settings.svr_pairs, settings.seed)):
        return {"notes": [TOO_FEW]}
    models, spoken = read_speaker_models(run)
    widest = spoken.shape[1] - 1  # phone types have no order, so a band of them means nothing
    band = min(settings.svr_band or widest, widest) if aligned.one_passage else widest
    features = both_features(models, spoken, band, sample.pairs)
    kernel = rbf(squared_distances(features, sample.pairs))

    def as_table(predicted: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(predicted, names, names).where(spoken.astype(np.float32) @ spoken.T > 0)

    unseen = as_table(predict_unseen(sample, features, kernel)).loc[
        reference.index, reference.index
    ]
    write_matrix(run.out / "results/speaker_open/svr.csv", unseen)
    pairs = pd.DataFrame({"reference": sample.distances, "no_audio": sample.without_audio()})
    pairs.insert(1, "svr", cross_validate(kernel, sample.distances, sample.pair_open()))
    write_table(run.out / "results/transcripts/pair_open.csv", pairs)
    notes = []
    if len(names) <= MOST_SPEAKERS:
        model = Svr.fit(kernel, sample.distances, np.arange(len(kernel)))
        everyone = predict_among(np.arange(len(names)), model, sample, features)
        write_matrix(run.out / "results/distances/svr.csv", as_table(everyone))
    else:
        notes.append(
            f"distances/svr.csv is left out: the SVR is limited to {MOST_SPEAKERS:,} speakers. "
            f"It was cross-validated on {np.sum(sample.folds >= 0):,}."
        )

    method = f"a band of {band} and absolute features, trained within {len(pairs):,} sampled pairs"
    scored = unseen.to_numpy(), reference.to_numpy()
    return {
        "svr_speaker_open": {
            "label": "SVR on structures, unseen speakers",
            "measure": "r",
            "value": evaluation.correlation(*scored),
            "ci": evaluation.correlation_interval(*scored, settings.seed),
            "protocol": f"speaker-open, {sample.folds.max() + 1} folds; {method}",
        },
        "svr_pair_open": {
            "label": "SVR on structures, unseen pairs of known speakers",
            "measure": "r",
            "value": evaluation.pearson(pairs["svr"].to_numpy(), sample.distances),
            "protocol": f"speaker-pair-open, 2 folds; {method}",
            "baseline": {
                "name": "no audio: one term for each speaker",
                "value": evaluation.pearson(pairs["no_audio"].to_numpy(), sample.distances),
            },
        },
        "notes": notes,
    }
