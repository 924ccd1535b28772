"""Run the stages in order, and skip those that are up to date."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from accentkaldi.errors import UserError
from accentkaldi.files import RECORD, write_json
from accentkaldi.pipeline.checks import check_options, find_mistakes
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.stages import NAMES, report, tables, vectors
from accentkaldi.store import directory
from accentkaldi.store.settings import HOW_TO_RUN, Settings
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)


def run(settings: Settings, chosen: Sequence[str] = NAMES) -> None:
    """Fit a reference to a corpus, and measure the corpus against it."""
    settings = settings.absolute()
    check_options(settings)
    if unknown := set(chosen) - set(NAMES):
        raise UserError(f"There is no stage {unknown.pop()}. The stages are {', '.join(NAMES)}.")
    last = len(NAMES) if settings.stop_stage is None else settings.stop_stage
    chosen = [name for name in NAMES[: last + 1] if name in chosen]
    stages = [import_module(f"accentkaldi.pipeline.stages.{name}").STAGE for name in NAMES]
    needs_model = "vectors" in chosen and settings.uses_model
    if settings.uses_model and settings.neural_model:  # the results are named for its family
        settings = replace(settings, features=vectors.chosen_checkpoint(settings).family)
    if _would_change_a_finished_run(settings):
        find_mistakes(settings, listen=False).stop_at_mistakes()
        if needs_model:
            vectors.chosen_checkpoint(settings)
    elif needs_model:
        stages[NAMES.index("tables")] = replace(tables.STAGE, run=_match_tables_and_fetch_model)
    run_stages(Run(settings), stages, chosen)


def run_stages(this: Run, stages: Sequence[Stage], chosen: Sequence[str]) -> None:
    with this.claim() as stamps, _recorded(this, stamps, whole=len(chosen) == len(stages)):
        for number, stage in enumerate(stages):
            if stage.name in chosen:
                _run_stage(number, stage, this, stamps)
    if "report" in chosen:
        report.log_summary(this)


def add_to_run(settings: Settings, stage: Stage) -> None:
    """Add a command's results to a finished run, and make its report again."""
    this = Run(settings)
    with this.claim() as stamps:
        this.perform(stage, stamps)
        this.perform(report.STAGE, stamps)


@contextmanager
def _recorded(this: Run, stamps: Stamps, whole: bool) -> Iterator[None]:
    """Mark the run as unfinished while it works. If it stops with nothing changed, undo that."""
    earlier = directory.read_record(this.out) if directory.is_finished(this.out) else None
    files = dict(stamps.written)
    directory.write_record(this.settings, this.base, finished=False)
    try:
        yield
    except BaseException:
        if earlier and stamps.written == files:
            write_json(this.out / RECORD, earlier)
        raise
    directory.write_record(this.settings, this.base, finished=whole)


def _run_stage(number: int, stage: Stage, this: Run, stamps: Stamps) -> None:
    first = this.settings.stage
    if not stage.wanted(this.settings):
        stamps.withdraw(stage.name, stage.writes)
    elif first is not None and number < first and not stage.always:
        if not this.is_current(stage, stamps):
            raise UserError(f"Stage {number} ({stage.name}) is not up to date. Leave out --stage.")
    elif first is None and not stage.always and this.is_current(stage, stamps):
        log.info("Stage %d: %s (up to date)", number, stage.title)
    else:
        log.info("Stage %d: %s", number, stage.title)
        began = time.monotonic()
        this.perform(stage, stamps)
        log.info("  done in %.0f s", time.monotonic() - began)


def _match_tables_and_fetch_model(this: Run) -> None:
    """A model that cannot be had stops the run after the quick stages, and before the slow."""
    tables.STAGE.run(this)
    vectors.chosen_checkpoint(this.settings)


def _would_change_a_finished_run(settings: Settings) -> bool:
    """If so, a mistyped option must be found before anything is touched."""
    if not directory.is_finished(settings.out):
        return False
    how = {name: getattr(settings, name) for name in HOW_TO_RUN}
    return replace(directory.stored_settings(settings.out), **how) != settings
