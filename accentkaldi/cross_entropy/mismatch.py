"""`accentkaldi mismatch`: decode unseen speakers with a model of each accent and sex."""

import logging
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation, Score
from accentkaldi.analysis.members import UNKNOWN_SEX, Members
from accentkaldi.asr.word_errors import phone_errors
from accentkaldi.cross_entropy import error_rates
from accentkaldi.cross_entropy.aligned_frames import AlignedFrames
from accentkaldi.cross_entropy.error_rates import MODEL, TEST
from accentkaldi.cross_entropy.group_models import train_in_folder
from accentkaldi.cross_entropy.phone_loop import PhoneLoop
from accentkaldi.cross_entropy.stage import read_frames
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.kaldi.archives import read_matrices, write_matrices
from accentkaldi.pipeline.runner import add_to_run
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import directory, paths
from accentkaldi.store.inputs import read_members, read_sample

log = logging.getLogger(__name__)

WORK = f"{paths.MISMATCH}/folds"
RATES, CONFUSIONS = f"{paths.ACCENTS}/mismatch.csv", f"{paths.ACCENTS}/identification.csv"
MOST_MODELS = 24
CONDITIONS = {  # by whether the model has the speaker's accent, and their sex
    (True, True): ("matched", "the speaker's own accent and sex"),
    (True, False): ("other_sex", "the same accent and the other sex"),
    (False, True): ("other_accent", "another accent and the same sex"),
    (False, False): ("other_both", "another accent and the other sex"),
}


def main(folder: Path, min_speakers: int, **options: Any) -> None:
    if min_speakers < 2:
        raise UserError("--min-speakers must be 2 or more: one to train on, and one to test.")
    settings = directory.stored_settings(folder, **options)
    if directory.read_record(folder)["base"] or not settings.group_by:
        raise UserError(f"{settings.out} has no groups. Give a run that was made with --group-by.")
    speakers = read_sample(folder).speakers.index
    cells, notes = _cells(read_members(settings, speakers), min_speakers)
    work = partial(_test_models, cells=cells, evaluation=Evaluation(notes=notes))
    writes = (WORK, RATES, CONFUSIONS, paths.MISMATCH_SUMMARY)
    add_to_run(settings, Stage("mismatch", "recognition across accents", (work,), (), writes))
    log.info("The tables are in %s, and in the report.", settings.out / paths.ACCENTS)


def _test_models(run: Run, cells: pd.DataFrame, evaluation: Evaluation) -> None:
    random = np.random.default_rng(run.settings.seed)
    decoded, trainers = _decode(run, read_frames(run.out, cells.index), cells, random)
    rates = error_rates.error_rates(decoded)
    _score(decoded, rates, trainers, random, evaluation)
    if read_sample(run.out).one_passage:
        evaluation.notes.append(
            "Everyone reads one passage. The recogniser has no language model, but its phone "
            "models were trained in the passage's contexts, so other text would fare worse."
        )
    write_table(run.out / RATES, rates)
    write_table(run.out / CONFUSIONS, error_rates.confusions(decoded))
    write_json(run.out / paths.MISMATCH_SUMMARY, evaluation.document())
    for line in evaluation.lines():
        log.info("  %s", line)


def decode_job(folder: str, seed: int) -> None:
    """Train one model, and decode its fold's test pieces."""
    train_in_folder(folder, seed)
    recogniser = PhoneLoop(Path(folder))
    pieces = read_matrices(Path(folder).with_name("pieces.ark"))
    write_json(Path(folder, "decoded.json"), {k: recogniser.decode(x) for k, x in pieces.items()})


def _cells(members: Members, fewest: int) -> tuple[pd.DataFrame, list[str]]:
    """The group and sex of each speaker who takes part, and notes on the rest."""
    sex = members.sex.mask((members.sex == UNKNOWN_SEX) | members.by_sex, "")
    cells = pd.DataFrame({"group": members.group, "sex": sex})
    sizes = cells.value_counts().sort_index()
    kept = sizes[sizes >= fewest].nlargest(MOST_MODELS).index
    if kept.get_level_values("group").nunique() < 2:
        raise UserError(f"Two groups must each have {fewest} speakers of one sex to be compared.")
    rest = [f"{' '.join(cell).strip()} ({size})" for cell, size in sizes.drop(kept).items()]
    note = (
        f"The mismatch tables hold up to {MOST_MODELS} kinds of speaker, with at least {fewest} of "
        f"each. They leave out {first_few(rest)}."
    )
    return cells[pd.MultiIndex.from_frame(cells).isin(kept)], [note] if rest else []


def _decode(
    run: Run, aligned: AlignedFrames, cells: pd.DataFrame, random: np.random.Generator
) -> tuple[pd.DataFrame, int]:
    """A row for each test piece and model, and the number of speakers that trained a model."""
    cell, kinds = pd.MultiIndex.from_frame(cells).factorize(sort=True)
    fold, training = error_rates.plan_folds(cell, random)
    piece = error_rates.cut_pieces(aligned.tokens)
    frames = pd.Series(aligned.speaker).groupby(piece.to_numpy().repeat(aligned.durations.sum(1)))
    speaker, spoken = frames.first(), aligned.tokens["phone"].groupby(piece).agg(list)

    folders = {}
    for number, models in enumerate(training):
        tested = speaker.index[fold[speaker] == number]
        pieces = {str(p): aligned.features[frames.indices[p]] for p in tested}
        write_matrices(run.out / WORK / f"{number}/pieces.ark", pieces)
        for model, trainers in enumerate(models):
            folders[f"{WORK}/{number}/{model}"] = kinds[model]
            aligned.training_frames(trainers).write(run.out / WORK / f"{number}/{model}")
    log.info("Training %d models in each of %d folds, and decoding", len(kinds), len(training))
    run.spread(
        paths.log(paths.MISMATCH, "decode"), decode_job, list(folders), seed=run.settings.seed
    )

    rows = []
    for folder, kind in folders.items():
        for key, (phones, likelihood) in read_json(run.out / folder / "decoded.json").items():
            who, truth = speaker[int(key)], spoken[int(key)]
            errors = phone_errors(truth, phones)
            rows.append((key, who, *kinds[cell[who]], *kind, errors, len(truth), likelihood))
    shutil.rmtree(run.out / WORK)
    columns = ["piece", "speaker", *TEST, *MODEL, "errors", "phones", "likelihood"]
    return pd.DataFrame(rows, columns=columns), int(training[0, 0].sum())


def _score(
    decoded: pd.DataFrame,
    rates: pd.DataFrame,
    trainers: int,
    random: np.random.Generator,
    evaluation: Evaluation,
) -> None:
    protocol = (
        f"Each model is trained on {trainers} speakers of one accent and sex, and decodes "
        "five-second pieces of other speakers, with no language model."
    )
    value, interval = error_rates.accuracy(decoded, random)
    identified = Score(
        "Accent identified from five seconds",
        value,
        protocol=f"{protocol} The likeliest model names the accent.",
        measure="balanced accuracy",
        ci=interval.tolist(),
        baseline=("chance", 1 / decoded["test_group"].nunique()),
    )
    evaluation.add("accent_identification", identified)
    same = [rates[model] == rates[test] for model, test in zip(MODEL, TEST, strict=True)]
    means = rates["phone_error_rate"].groupby(same).mean()
    for condition, (name, words) in CONDITIONS.items():
        if condition in means.index:
            label = f"Phone errors with a model of {words}"
            baseline = None if all(condition) else ("matched models", means[True, True])
            score = Score(label, means[condition], protocol, "% of phones", baseline=baseline)
            evaluation.add(f"phone_error_rate_{name}", score)
