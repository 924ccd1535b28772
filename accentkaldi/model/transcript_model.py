"""What is learnt from the training speakers' IPA transcripts, and whether the map gains by it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import (
    Evaluation,
    Score,
    correlation,
    correlation_interval,
    correlation_without_speaker_effects,
    speaker_folds,
)
from accentkaldi.analysis.kernel_ridge import KernelRidge
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.word_regression import Transcriptions, WordRegression, out_of_fold

FEWEST_TO_PREDICT = 6
FEWEST_TO_IMPROVE = 30
MOST_TRANSCRIBED = 1000  # the cost of a fit grows with the cube of their number


@dataclass(frozen=True, repr=False)
class TranscriptModel:
    transcribed: np.ndarray  # their rows among the training speakers
    words: WordDistances  # their transcripts, with a slot for each item
    ridges: list[KernelRidge]
    weights: list[np.ndarray]  # for each item, those of its forms for each training speaker
    out_of_fold: np.ndarray  # between the transcribed: predicted with neither in training, or NaN
    improves_map: bool

    @classmethod
    def fit(
        cls,
        speakers: Speakers,
        acoustic: Profiles,
        transcripts: WordDistances,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self | None:
        """`acoustic` holds the training speakers' profiles from audio alone, which it must beat."""
        rows = np.flatnonzero(speakers.names.isin(transcripts.speakers))
        if len(rows) < FEWEST_TO_PREDICT:
            evaluation.notes.append(
                f"Transcript distance is not predicted: that needs {FEWEST_TO_PREDICT} speakers "
                f"with both a recording and a transcript, and there are {len(rows)}."
            )
            return None
        if len(rows) > MOST_TRANSCRIBED:
            evaluation.notes.append(
                f"The predictor learns from {MOST_TRANSCRIBED} of the {len(rows)} transcribed "
                "speakers, drawn at random."
            )
            random = np.random.default_rng(parameters.seed)
            rows = np.sort(random.choice(rows, MOST_TRANSCRIBED, replace=False))
        transcripts = transcripts.select(speakers.names[rows])
        transcribed, words = speakers.with_phone_means[rows], _by_item(transcripts, speakers)

        folds = speaker_folds(len(rows), parameters.seed)
        unseen = out_of_fold(transcribed, words, folds, parameters)
        unseen = (unseen + unseen.T) / 2
        np.fill_diagonal(unseen, 0)
        score = _score(unseen, acoustic[rows], transcripts.mean(), folds, parameters.seed)
        evaluation.add("best_speaker_open", score)
        obstacle = _obstacle(len(rows), score)
        if obstacle:
            evaluation.notes.append(f"The map is made from the audio alone: {obstacle}.")
        model = WordRegression.fit(transcribed, words, parameters)
        weights = model.transcribe(speakers.with_phone_means).weights
        return cls(rows, words, model.ridges, weights, unseen, improves_map=not obstacle)

    def refitted(self, speakers: Speakers, parameters: Parameters) -> Self:
        """To the same training speakers, whose coordinates have changed."""
        profiles = speakers.with_phone_means
        model = WordRegression.fit(profiles[self.transcribed], self.words, parameters)
        return replace(self, ridges=model.ridges, weights=model.transcribe(profiles).weights)

    def transcribe(self, everyone: Speakers, parameters: Parameters) -> Transcriptions:
        """The training speakers come first."""
        transcribed = everyone.with_phone_means[self.transcribed]
        model = WordRegression(transcribed, self.words, self.ridges, parameters)
        new = model.transcribe(everyone.with_phone_means[len(self.weights[0]) :])
        weights = list(map(np.vstack, zip(self.weights, new.weights, strict=True)))
        return Transcriptions(weights, everyone.with_phone_means.spoken & model.taught, new.tables)

    @property
    def speaker_open(self) -> pd.DataFrame:
        return pd.DataFrame(self.out_of_fold, self.words.speakers, self.words.speakers)


def _by_item(words: WordDistances, speakers: Speakers) -> WordDistances:
    slots = speakers.items["slot"].to_numpy()
    if speakers.one_passage:
        return WordDistances(
            words.speakers, words.forms[:, slots], [words.tables[s] for s in slots]
        )
    # No word of the transcripts has audio from everyone, so each phone learns the whole distance.
    whole = np.ma.masked_invalid(words.mean())
    table = whole.filled(whole.mean() if whole.count() else 0).astype(np.float32)
    forms = np.repeat(np.arange(len(words.speakers))[:, None], len(slots), axis=1)
    return WordDistances(words.speakers, forms, [table] * len(slots))


def _score(
    unseen: np.ndarray, acoustic: Profiles, true: np.ndarray, folds: np.ndarray, seed: int
) -> Score:
    untaught = np.where(np.isnan(unseen), np.nan, acoustic.distances(acoustic))
    return Score(
        "Word-by-word regression, on speakers it has not seen",
        correlation(unseen, true),
        protocol=f"speaker-open: {folds.max() + 1} folds of {len(folds)} speakers, "
        "scored on the pairs within a fold",
        ci=correlation_interval(unseen, true, seed),
        baseline=("the acoustic distance, which uses no transcripts", correlation(untaught, true)),
        details={"without_speaker_effects": correlation_without_speaker_effects(unseen, true)},
    )


def _obstacle(transcribed: int, score: Score) -> str:
    """Why the map should not use what was learnt, if it should not."""
    if transcribed < FEWEST_TO_IMPROVE:
        return (
            f"{transcribed} transcribed speakers are too few to improve it, which takes "
            f"{FEWEST_TO_IMPROVE}"
        )
    if score.baseline and score.value > score.baseline[1]:
        return ""
    return "what was learnt from the transcripts did no better on unseen speakers"
