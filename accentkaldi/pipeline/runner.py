"""Run stages, all at once or one at a time, and skip those that are up to date."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from accentkaldi.errors import UserError
from accentkaldi.files import FORMAT, RECORD, has_record, write_bytes
from accentkaldi.pipeline.jobs.launchers import check_jobs
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.stages import NAMES, stage_named
from accentkaldi.store import directory, paths
from accentkaldi.store.settings import HOW_TO_RUN, Settings
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)

LAST = NAMES[-1]  # once it is done, so is the run


def checked(settings: Settings) -> Settings:
    """With absolute paths. A mistyped option is found before a finished run is touched."""
    from accentkaldi.pipeline.checks import check_options, find_mistakes

    settings = settings.absolute()
    check_options(settings)
    if settings.uses_model and (settings.neural_model or _would_change_a_finished_run(settings)):
        from accentkaldi.pipeline.extractors import chosen_checkpoint

        # The results are named for the model's family.
        settings = replace(settings, features=chosen_checkpoint(settings).family)
    if _would_change_a_finished_run(settings) or _is_of_older_format(settings):
        find_mistakes(settings, listen=False).stop_at_mistakes()
    return settings


def run_stages(this: Run, stages: Sequence[Stage]) -> None:
    """Those before --stage are only checked."""
    with this.claim() as stamps:
        if directory.is_finished(this.out):  # else the first stages may yet mend what is stale
            for number, stage in enumerate(stages[: this.settings.stage or 0]):
                _check_skipped(number, stage, this, stamps)
        with _recorded(this, stamps, stages):
            for number, stage in enumerate(stages):
                _run_stage(number, stage, this, stamps)
    _summarise(this, stages)


def run_stage(this: Run, name: str) -> None:
    """One stage of a run whose options are recorded."""
    stage = stage_named(name)
    was_finished, number = directory.is_finished(this.out), NAMES.index(name)
    check_jobs(this.settings)
    if stage.always and _is_of_older_format(this.settings):
        checked(this.settings)
    with this.claim() as stamps:
        _check_earlier(stage, this, stamps)
        with _recorded(this, stamps, [stage]):
            _run_stage(number, stage, this, stamps)
    if was_finished and not directory.is_finished(this.out):
        log.info("  The run is now unfinished, until the later stages have run again.")
    _summarise(this, [stage])


def add_to_run(settings: Settings, stage: Stage) -> None:
    """Add a command's results to a finished run, and make its report again."""
    this = Run(settings)
    check_jobs(settings)
    with this.claim() as stamps:
        this.adopt(stamps)
        this.perform(stage, stamps)
        this.perform(stage_named(LAST), stamps)


@contextmanager
def _recorded(this: Run, stamps: Stamps, stages: Sequence[Stage]) -> Iterator[None]:
    """Mark the run as unfinished while it works. If it ends with nothing changed, undo that."""
    was_finished, files = directory.is_finished(this.out), dict(stamps.written)
    is_same, path = not _would_change_a_finished_run(this.settings), this.out / RECORD
    earlier = path.read_bytes() if path.exists() else None
    this.adopt(stamps)
    if stamps.written != files:
        earlier, files = path.read_bytes(), dict(stamps.written)
    directory.write_record(this.settings, this.base, finished=False)
    try:
        yield
    except BaseException:
        if earlier and was_finished and stamps.written == files:
            write_bytes(path, earlier)
        raise
    if _ends(stages) or (was_finished and is_same and stamps.written == files):
        directory.write_record(this.settings, this.base, finished=True)


def _check_earlier(stage: Stage, this: Run, stamps: Stamps) -> None:
    for name in NAMES[: NAMES.index(stage.name)]:
        if stamps.was_interrupted(name):
            fault = f"The stage {name} did not finish"
        elif stage.name == LAST and (changes := this.changes(stage_named(name), stamps)):
            fault = f"What the stage {name} reads has changed"
            if "code" in changes:
                raise UserError(
                    f"The stage {name} was run by another version of accentkaldi. The run still "
                    "opens as it is. For a new report, give its first command again, in full."
                )
        else:
            continue
        raise UserError(
            f"{fault}, so run it again, as the run's first command does. If your own line has "
            f"replaced it, delete {paths.STAMPS}/{name}.json."
        )
    if stage.wanted(this.settings):
        _check_needs(stage, this)


def _check_needs(stage: Stage, this: Run) -> None:
    for path in paths.ESSENTIAL:
        if path in stage.reads and not (this.out / path).exists():
            raise UserError(f"The stage {stage.name} needs {path}. Run the earlier stages.")


def _check_skipped(number: int, stage: Stage, this: Run, stamps: Stamps) -> None:
    if stage.wanted(this.settings) and this.changes(stage, stamps):
        raise UserError(f"Stage {number} ({stage.name}) is not up to date. Leave out --stage.")


def _run_stage(number: int, stage: Stage, this: Run, stamps: Stamps) -> None:
    first = this.settings.stage
    if not stage.wanted(this.settings):
        log.info("Stage %d: %s (not asked for)", number, stage.title)
        stamps.withdraw(stage.name, stage.writes)
    elif first is not None and number < first and not stage.always:
        _check_skipped(number, stage, this, stamps)
    elif first is None and not stage.always and this.is_current(stage, stamps):
        log.info("Stage %d: %s (up to date)", number, stage.title)
    else:
        _check_needs(stage, this)
        log.info("Stage %d: %s", number, stage.title)
        began = time.monotonic()
        this.perform(stage, stamps)
        log.info("  done in %.0f s", time.monotonic() - began)


def _ends(stages: Sequence[Stage]) -> bool:
    return any(stage.name == LAST for stage in stages)


def _summarise(this: Run, stages: Sequence[Stage]) -> None:
    if _ends(stages):
        from accentkaldi.pipeline.stages.report import log_summary

        log_summary(this)


def _is_of_older_format(settings: Settings) -> bool:
    return has_record(settings.out) and directory.read_record(settings.out)["format"] < FORMAT


def _would_change_a_finished_run(settings: Settings) -> bool:
    if not directory.is_finished(settings.out):
        return False
    how = {name: getattr(settings, name) for name in HOW_TO_RUN}
    return replace(directory.stored_settings(settings.out), **how) != settings
