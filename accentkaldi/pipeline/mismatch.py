"""`accentkaldi mismatch`: decode unseen speakers with a model of each accent and sex."""

import logging
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import mismatch
from accentkaldi.analysis.mismatch import MODEL, TEST
from accentkaldi.corpus.listing import some
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.kaldi.archives import read_matrices, write_matrices
from accentkaldi.kaldi.phone_loop import PhoneLoop
from accentkaldi.pipeline import directory
from accentkaldi.pipeline.aligned import read_aligned
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.stages import groups
from accentkaldi.pipeline.stages.groups.accents import ACCENTS
from accentkaldi.pipeline.stages.groups.members import UNKNOWN_SEX, Members
from accentkaldi.pipeline.stages.groups.models import train_job, write_examples
from accentkaldi.pipeline.stages.groups.own_lexicons import tokens_of_groups
from accentkaldi.pipeline.stages.groups.speech import Speech
from accentkaldi.pipeline.stages.report import refresh
from accentkaldi.pipeline.stamps import Stamps

log = logging.getLogger(__name__)

WORK = "exp/mismatch/folds"
MOST_MODELS = 24
CONDITIONS = {  # by whether the model has the speaker's accent, and their sex
    (True, True): ("matched", "the speaker's own accent and sex"),
    (True, False): ("other_sex", "the same accent and the other sex"),
    (False, True): ("other_accent", "another accent and the same sex"),
    (False, False): ("other_both", "another accent and the other sex"),
}


def run_mismatch(run: Run, fewest_speakers: int) -> None:
    """Add the two tables to a finished run, and refresh its report."""
    if directory.read_finished(run.out)["base"] or not run.settings.group_by:
        raise UserError(f"{run.out} has no groups. Give a run that was made with --group-by.")
    with directory.claim(run):
        random = np.random.default_rng(run.settings.seed)
        aligned = read_aligned(run.out)
        cells, notes = _cells(Members.read(run, aligned.speakers.index), fewest_speakers)
        speech = Speech.read(run.out, tokens_of_groups(run.out, aligned), cells.index)
        decoded, trainers = _decode(run, speech, cells, random)
        rates = mismatch.error_rates(decoded)
        figures = _figures(decoded, rates, trainers, random)
        if aligned.one_passage:
            notes.append(
                "Everyone reads one passage. The recogniser has no language model, but its phone "
                "models were trained in the passage's contexts, so other text would fare worse."
            )

        # The tables become outputs of the groups stage, which deletes them when it is redone.
        stamps = Stamps(run)
        current = stamps.is_current("groups", groups.STAGE)
        write_table(run.out / ACCENTS / "mismatch.csv", rates)
        write_table(run.out / ACCENTS / "identification.csv", mismatch.confusions(decoded))
        write_json(run.out / ACCENTS / "mismatch.json", {**figures, "notes": notes})
        if current:
            stamps.record("groups", groups.STAGE, stamps.inputs(groups.STAGE))
        refresh(run)
    for line in [*notes, *(f"{f['label']}: {f['value']:.3g}" for f in figures.values())]:
        log.info("  %s", line)
    log.info("The tables are in %s, and in the report.", run.out / ACCENTS)


def decode_job(folder: str, seed: int) -> None:
    """Train one model, and decode its fold's test pieces."""
    train_job(folder, seed)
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
        f"each. They leave out {some(rest)}."
    )
    return cells[pd.MultiIndex.from_frame(cells).isin(kept)], [note] if rest else []


def _decode(
    run: Run, speech: Speech, cells: pd.DataFrame, random: np.random.Generator
) -> tuple[pd.DataFrame, int]:
    """A row for each test piece and model, and the number of speakers that trained a model."""
    cell, kinds = pd.MultiIndex.from_frame(cells).factorize(sort=True)
    fold, training = mismatch.plan_folds(cell, random)
    piece = mismatch.cut_pieces(speech.tokens)
    frames = pd.Series(speech.speaker).groupby(piece.to_numpy().repeat(speech.durations.sum(1)))
    speaker, spoken = frames.first(), speech.tokens["phone"].groupby(piece).agg(list)

    shutil.rmtree(run.out / WORK, ignore_errors=True)
    folders = {}
    for number, models in enumerate(training):
        tested = speaker.index[fold[speaker] == number]
        pieces = {str(p): speech.features[frames.indices[p]] for p in tested}
        write_matrices(run.out / WORK / f"{number}/pieces.ark", pieces)
        for model, trainers in enumerate(models):
            folders[f"{WORK}/{number}/{model}"] = kinds[model]
            write_examples(run.out / WORK / f"{number}/{model}", speech, trainers)
    log.info("Training %d models in each of %d folds, and decoding", len(kinds), len(training))
    run.spread("exp/mismatch/log/decode", decode_job, list(folders), seed=run.settings.seed)

    rows = []
    for folder, kind in folders.items():
        for key, (phones, likelihood) in read_json(run.out / folder / "decoded.json").items():
            who, truth = speaker[int(key)], spoken[int(key)]
            errors = mismatch.phone_errors(truth, phones)
            rows.append((key, who, *kinds[cell[who]], *kind, errors, len(truth), likelihood))
    shutil.rmtree(run.out / WORK)
    columns = ["piece", "speaker", *TEST, *MODEL, "errors", "phones", "likelihood"]
    return pd.DataFrame(rows, columns=columns), int(training[0, 0].sum())


def _figures(
    decoded: pd.DataFrame, rates: pd.DataFrame, trainers: int, random: np.random.Generator
) -> dict[str, dict[str, Any]]:
    protocol = (
        f"Each model is trained on {trainers} speakers of one accent and sex, and decodes "
        "five-second pieces of other speakers, with no language model."
    )
    value, interval = mismatch.accuracy(decoded, random)
    figures = {
        "accent_identification": {
            "label": "Accent identified from five seconds",
            "measure": "balanced accuracy",
            "value": value,
            "ci": interval,
            "protocol": f"{protocol} The likeliest model names the accent.",
            "baseline": {"name": "chance", "value": 1 / decoded["test_group"].nunique()},
        }
    }
    same = [rates[model] == rates[test] for model, test in zip(MODEL, TEST, strict=True)]
    means = rates["phone_error_rate"].groupby(same).mean()
    matched = {"name": "matched models", "value": means[True, True]}
    for condition, (name, words) in CONDITIONS.items():
        if condition in means.index:
            figures[f"phone_error_rate_{name}"] = {
                "label": f"Phone errors with a model of {words}",
                "measure": "% of phones",
                "value": means[condition],
                "protocol": protocol,
                **({} if all(condition) else {"baseline": matched}),
            }
    return figures
