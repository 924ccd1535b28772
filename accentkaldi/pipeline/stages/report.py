"""Gather the evaluation, then write the figures, the exports and report.html."""

import logging
from pathlib import Path
from typing import Any

from accentkaldi.errors import NO_REFERENCE
from accentkaldi.files import read_json, read_table, write_json
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.results import Results

log = logging.getLogger(__name__)

SKIPPED_SHOWN = 10


def write_report(run: Run) -> None:
    from accentkaldi.report.build import build_report  # matplotlib is slow to import

    results = Results(run.settings, run.base)
    write_json(run.out / paths.EVALUATION, merged_evaluation(results))
    build_report(results)


def merged_evaluation(results: Results) -> dict[str, Any]:
    """`place` tests nothing anew, so the scores of the run that it was given stand."""

    def read(folder: Path, patterns: tuple[str, ...]) -> list[dict[str, Any]]:
        return [read_json(path) for pattern in patterns for path in sorted(folder.glob(pattern))]

    scored, noted = read(results.directory, paths.EVALUATED), read(results.directory, paths.NOTED)
    inherited = read(results.base_run, (paths.EVALUATION,)) if results.base_run else []
    notes = [note for source in noted + scored for note in source.get("notes", [])]
    scores = {name: entry for source in inherited + scored for name, entry in source.items()}
    return scores | {"notes": list(dict.fromkeys(notes))}


def log_summary(run: Run) -> None:
    """The closing words of a run: what was used, what was skipped, and where to look."""
    from accentkaldi.report.naming import count, skipped_summary

    results = Results(run.settings, run.base)
    speakers, skipped = read_table(run.out / paths.ALIGNED[2]), results.skipped
    verb, left_out = "Placed" if run.base else "Measured", skipped_summary(results)
    log.info("  %s %s; %s.", verb, count(len(speakers), "speaker"), left_out)
    for file, reason in skipped[["file", "reason"]].head(SKIPPED_SHOWN).to_numpy():
        log.info("    %s: %s", file, reason)
    if len(skipped) > SKIPPED_SHOWN:
        log.info("    The rest are in %s", run.out / paths.SKIPPED)
    if len(speakers) == 1 and not run.base:
        log.warning("  %s", NO_REFERENCE)
    log.info("  The report is %s", run.out / paths.REPORT)


STAGE = Stage(
    "report",
    "figures, exports and the report",
    (write_report,),
    reads=(
        paths.UTTERANCES, paths.SPEAKER_TABLE, paths.REFERENCE_TABLE, *paths.ALIGNED,
        paths.SPEECH_MODEL, *paths.NOTED, *paths.EVALUATED, *paths.REPORTED,
    ),
    writes=(paths.EVALUATION, paths.REPORT, paths.FIGURES, paths.EXPORTS),
    options=("group_by", "match", "show", "lexicons", "neural_model", "seed"),
)  # fmt: skip
