"""Gather the evaluation, then write the figures, the exports and report.html."""

import logging
from pathlib import Path
from typing import Any

from accentkaldi.corpus.utterances import AUDIO, UTTERANCES
from accentkaldi.files import read_json, read_table, write_json
from accentkaldi.pipeline.aligned import ALIGNED
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.stamps import Stamps

log = logging.getLogger(__name__)

EVALUATION = "results/evaluation.json"
# All of these hold `notes` for the user.
NOTED = (AUDIO, "data/tables.json")
EVALUATED = ("exp/*/evaluation.json", "results/accents/mismatch.json")
SKIPPED_SHOWN = 10


def write_report(run: Run) -> None:
    from accentkaldi.report.build import build_report
    from accentkaldi.results import Results

    write_json(run.out / EVALUATION, merged_evaluation(run))
    build_report(Results.of_run(run))


def refresh(run: Run) -> None:
    """Redo this stage alone, for a command that holds the run's lock and has added results."""
    stamps = Stamps(run)
    inputs = stamps.inputs(STAGE)
    stamps.clear("report", STAGE)
    write_report(run)
    stamps.record("report", STAGE, inputs)


def merged_evaluation(run: Run) -> dict[str, Any]:
    """`place` measures nothing anew, so the figures of its base run stand."""

    def read(folder: Path, patterns: tuple[str, ...]) -> list[dict[str, Any]]:
        return [read_json(path) for pattern in patterns for path in sorted(folder.glob(pattern))]

    own = read(run.out, EVALUATED)
    inherited = read(run.base, (EVALUATION,)) if run.base else []
    notes = [note for source in read(run.out, NOTED) + own for note in source.get("notes", [])]
    figures = {name: entry for source in inherited + own for name, entry in source.items()}
    return figures | {"notes": list(dict.fromkeys(notes))}


def log_summary(run: Run) -> None:
    """The closing words of a run: what was used, what was skipped, and where to look."""
    from accentkaldi.report.naming import count, skipped_summary

    speakers = read_table(run.out / "exp/ali/speakers.csv")
    skipped = read_table(run.out / "results/skipped.csv")
    verb, left_out = "Placed" if run.base else "Measured", skipped_summary(skipped["reason"])
    log.info("  %s %s; %s.", verb, count(len(speakers), "speaker"), left_out)
    for file, reason in skipped[["file", "reason"]].head(SKIPPED_SHOWN).to_numpy():
        log.info("    %s: %s", file, reason)
    if len(skipped) > SKIPPED_SHOWN:
        log.info("    The rest are in %s", run.out / "results/skipped.csv")
    log.info("  The report is %s", run.out / "results/report.html")


STAGE = Stage(
    "figures, exports and the report",
    write_report,
    reads=(
        *(UTTERANCES, "data/speakers.csv", *ALIGNED, *NOTED, *EVALUATED),
        *("results/*.csv", "results/map", "results/accents", "results/distances"),
        *("results/speaker_open", "results/transcripts", "results/sweep"),
    ),
    writes=(EVALUATION, "results/report.html", "results/figures", "results/exports"),
    options=("group_by", "lexicons", "neural_model", "seed"),
)
