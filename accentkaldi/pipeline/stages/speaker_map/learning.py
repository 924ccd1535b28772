"""With transcripts: predict transcript distance, and improve the profiles with what was learnt."""

import numpy as np
import pandas as pd

from accentkaldi.analysis import evaluation
from accentkaldi.analysis.kernel_ridge import KernelRidge
from accentkaldi.analysis.word_regression import WordRegression, out_of_fold
from accentkaldi.files import read_arrays, write_arrays, write_matrix
from accentkaldi.metrics.profiles import Profiles
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.pipeline.stages.speaker_map.speakers import Speakers
from accentkaldi.pipeline.stages.transcripts import WORDS, read_word_distances

REGRESSION = "exp/speaker_map/regression.npz"
FEWEST_TO_PREDICT = 6
FEWEST_TO_IMPROVE = 30
MOST_TEACHERS = 1000  # the cost of a fit grows with the cube of their number


def learn(speakers: Speakers, acoustic: Profiles) -> Profiles | None:
    """The improved profiles, if the transcripts are enough to help."""
    run = speakers.run
    if not (run.trained / WORDS).exists():
        return None
    rows, words = _teachers(speakers)
    if len(rows) < FEWEST_TO_PREDICT:
        speakers.notes.append(
            f"Transcript distance is not predicted: that needs {FEWEST_TO_PREDICT} speakers with "
            f"both a recording and a transcript, and there are {len(rows)}."
        )
        return None
    teachers = speakers.steadied[rows]
    if run.base:
        stored = read_arrays(run.base / REGRESSION)
        model = WordRegression(teachers, words, [KernelRidge(i) for i in stored["inverses"]])
        helps = bool(stored["helps"])
    else:
        model = WordRegression.fit(teachers, words)
        helps = _cross_validate(speakers, teachers, words, acoustic[rows])
        write_arrays(run.out / REGRESSION, inverses=[r.inverse for r in model.ridges], helps=helps)

    heard = model.transcribe(speakers.steadied)
    speakers.write_distances("distances/predicted_ipa.csv", heard.distances(speakers.new))
    if len(rows) >= FEWEST_TO_IMPROVE and helps:
        return heard.improve(acoustic, rows)
    reason = (
        f"{len(rows)} transcribed speakers are too few to improve it, which takes "
        f"{FEWEST_TO_IMPROVE}"
        if len(rows) < FEWEST_TO_IMPROVE
        else "what was learnt from the transcripts did no better on unseen speakers"
    )
    speakers.notes.append(f"The map is made from the audio alone: {reason}.")
    return None


def transcribed(speakers: Speakers) -> tuple[np.ndarray, WordDistances]:
    """The rows of the old speakers who have a transcript, and their transcripts."""
    words = read_word_distances(speakers.run.trained)
    rows = np.flatnonzero(speakers.names[speakers.old].isin(words.speakers))
    return rows, words.select(speakers.names[rows])


def _teachers(speakers: Speakers) -> tuple[np.ndarray, WordDistances]:
    """The speakers to learn from, and their transcripts with a slot for each part."""
    rows, words = transcribed(speakers)
    if len(rows) > MOST_TEACHERS:
        speakers.notes.append(
            f"The predictor learns from {MOST_TEACHERS} of the {len(rows)} transcribed speakers, "
            "drawn at random."
        )
        random = np.random.default_rng(speakers.run.settings.seed)
        rows = np.sort(random.choice(rows, MOST_TEACHERS, replace=False))
        words = words.select(speakers.names[rows])
    slots = speakers.parts["slot"].to_numpy()
    if speakers.aligned.one_passage:
        tables = [words.tables[slot] for slot in slots]
        return rows, WordDistances(words.speakers, words.forms[:, slots], tables)
    # No word of the transcripts has audio from everyone, so each phone learns the whole distance.
    whole = np.ma.masked_invalid(words.mean())
    table = whole.filled(whole.mean() if whole.count() else 0).astype(np.float32)
    forms = np.repeat(np.arange(len(rows))[:, None], len(slots), axis=1)
    return rows, WordDistances(words.speakers, forms, [table] * len(slots))


def _cross_validate(
    speakers: Speakers, teachers: Profiles, words: WordDistances, acoustic: Profiles
) -> bool:
    """Write and score the out-of-fold predictions. True if they beat the acoustic distance."""
    run, names = speakers.run, words.speakers
    folds = evaluation.speaker_folds(len(names), run.settings.seed)
    predicted = out_of_fold(teachers, words, folds)
    predicted = (predicted + predicted.T) / 2
    np.fill_diagonal(predicted, 0)
    write_matrix(run.out / "results/speaker_open/best.csv", pd.DataFrame(predicted, names, names))

    reference = transcribed(speakers)[1].select(names).mean()
    untaught = np.where(np.isnan(predicted), np.nan, acoustic.distances(acoustic))
    score, baseline = (evaluation.correlation(m, reference) for m in (predicted, untaught))
    speakers.add_figure(
        "best_speaker_open",
        score,
        label="Word-by-word regression, on speakers it has not seen",
        measure="r",
        ci=evaluation.correlation_interval(predicted, reference, run.settings.seed),
        without_speaker_effects=evaluation.correlation_without_speaker_effects(
            predicted, reference
        ),
        protocol=f"speaker-open: {folds.max() + 1} folds of {len(names)} speakers, "
        "scored on the pairs within a fold",
        baseline={"name": "the acoustic distance, which uses no transcripts", "value": baseline},
    )
    return score > baseline
