"""Run stages, all at once or one at a time, and skip those that are up to date."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from accentkaldi.errors import UserError
from accentkaldi.files import RECORD, write_json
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
    if _would_change_a_finished_run(settings):
        find_mistakes(settings, listen=False).stop_at_mistakes()
    return settings


def run_stages(this: Run, stages: Sequence[Stage]) -> None:
    """Those before --stage are only checked."""
    with this.claim() as stamps, _recorded(this, stamps, stages):
        for number, stage in enumerate(stages):
            _run_stage(number, stage, this, stamps)
    _summarise(this, stages)


def run_stage(this: Run, name: str) -> None:
    """One stage of a run whose options are recorded."""
    stage = stage_named(name)
    was_finished, number = directory.is_finished(this.out), NAMES.index(name)
    with this.claim() as stamps, _recorded(this, stamps, [stage]):
        for earlier in NAMES[:number]:
            if stamps.was_interrupted(earlier):
                fault = f"The stage {earlier} did not finish"
            elif name == LAST and this.is_stale(stage_named(earlier), stamps):
                fault = f"What the stage {earlier} reads has changed"
            else:
                continue
            raise UserError(
                f"{fault}, so run it again. If your own line has replaced it, delete "
                f"{paths.STAMPS}/{earlier}.json."
            )
        _run_stage(number, stage, this, stamps)
    if was_finished and not directory.is_finished(this.out):
        log.info("  The run is now unfinished, until the later stages have run again.")
    _summarise(this, [stage])


def add_to_run(settings: Settings, stage: Stage) -> None:
    """Add a command's results to a finished run, and make its report again."""
    this = Run(settings)
    with this.claim() as stamps:
        this.perform(stage, stamps)
        this.perform(stage_named(LAST), stamps)


@contextmanager
def _recorded(this: Run, stamps: Stamps, stages: Sequence[Stage]) -> Iterator[None]:
    """Mark the run as unfinished while it works. If it ends with nothing changed, undo that."""
    earlier = directory.read_record(this.out) if directory.is_finished(this.out) else None
    files, is_same = dict(stamps.written), not _would_change_a_finished_run(this.settings)
    directory.write_record(this.settings, this.base, finished=False)
    try:
        yield
    except BaseException:
        if earlier and stamps.written == files:
            write_json(this.out / RECORD, earlier)
        raise
    if _ends(stages) or (earlier and is_same and stamps.written == files):
        directory.write_record(this.settings, this.base, finished=True)


def _run_stage(number: int, stage: Stage, this: Run, stamps: Stamps) -> None:
    first = this.settings.stage
    if not stage.wanted(this.settings):
        log.info("Stage %d: %s (not asked for)", number, stage.title)
        stamps.withdraw(stage.name, stage.writes)
    elif first is not None and number < first and not stage.always:
        if this.is_stale(stage, stamps):
            raise UserError(f"Stage {number} ({stage.name}) is not up to date. Leave out --stage.")
    elif first is None and not stage.always and this.is_current(stage, stamps):
        log.info("Stage %d: %s (up to date)", number, stage.title)
    else:
        for path in paths.ESSENTIAL:
            if path in stage.reads and not (this.out / path).exists():
                raise UserError(f"The stage {stage.name} needs {path}. Run the earlier stages.")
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


def _would_change_a_finished_run(settings: Settings) -> bool:
    if not directory.is_finished(settings.out):
        return False
    how = {name: getattr(settings, name) for name in HOW_TO_RUN}
    return replace(directory.stored_settings(settings.out), **how) != settings
