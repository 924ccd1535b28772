"""What a stage is, and what it and its jobs are given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from accentkaldi.code_digests import code_used_by
from accentkaldi.corpus.utterances import Shard, Utterance
from accentkaldi.files import FORMAT, RECORD, has_record, write_json
from accentkaldi.pipeline.jobs import launch, tickets
from accentkaldi.pipeline.stages import NAMES
from accentkaldi.store import directory, paths
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps

if TYPE_CHECKING:
    from accentkaldi.model.reference.reference import Reference

Step = Callable[["Run"], None]
HERE = Path()  # jobs start in the run directory


@dataclass(frozen=True)
class Stage:
    """A stage is redone when its code, its options, or what it reads or wrote has changed.

    Paths are glob patterns under the run directory; a folder stands for all that it holds.
    What it wrote last time is deleted before it runs. Caches are kept, so they are not listed.
    """

    name: str
    title: str
    steps: tuple[Step, ...]
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    fits: tuple[Step, ...] = ()  # the steps that learn; `place` has a reference in their stead
    fitted: tuple[str, ...] = ()  # what those write that a reference keeps
    drafts: tuple[str, ...] = ()  # folders among those, which a later stage writes again
    options: tuple[str, ...] = ()  # fields of Settings; a file or folder counts by its contents
    outside: Callable[[Settings], Sequence[Path]] = lambda _: ()  # more files that options lead to
    wanted: Callable[[Settings], bool] = lambda _: True
    always: bool = False  # for a stage that reads outside files, and keeps a cache of its own

    def run(self, run: "Run") -> None:
        """Only fitting has matrices so large that more threads do more than spin."""
        for step in self.steps:
            with threadpool_limits(None if step in self.fits else 1):
                step(run)

    @property
    def code(self) -> list[str]:
        return sorted({code_used_by(step.__module__) for step in self.steps})

    def applied(self) -> "Stage":
        """Without what it learns."""
        steps = tuple(step for step in self.steps if step not in self.fits)
        writes = tuple(path for path in self.writes if path not in self.fitted)
        return replace(self, steps=steps, writes=writes, fits=(), fitted=())


@dataclass(frozen=True)
class Run:
    settings: Settings
    base: Path | None = None  # for `place`: the reference, or the run that holds it
    reference: "Reference | None" = None  # the same, opened

    @property
    def out(self) -> Path:
        return self.settings.out

    def spread(
        self, log: str, function: Callable[..., None], tasks: Sequence[Any], **arguments: Any
    ) -> None:
        """Call `function(task, **arguments)` for each task, in up to `--nj` jobs.

        Jobs start in `out` and log to `out/<log>.JOB.log`. Tasks and arguments travel as JSON.
        Each task writes its own files, so the number of jobs never changes a result.
        """
        launch.spread(
            self.out, self.settings.cmd, self.settings.nj, log, function, tasks, arguments
        )

    @contextmanager
    def claim(self) -> Iterator[Stamps]:
        """Hold the run directory, with no earlier job at work in it. Its files stay as they are."""
        directory.check_owner(self.out, "run")
        with directory.lock(self.out):
            tickets.stop_old_jobs(self.out)
            if has_record(self.out):
                directory.check_same_command(self.out, self.base)
            yield Stamps(self.out)

    def adopt(self, stamps: Stamps) -> None:
        """Suit a run to this release, and to where it now lies. Refuse a command before this."""
        if not has_record(self.out):
            return
        if directory.read_record(self.out)["format"] < FORMAT:
            from accentkaldi.store.migration import upgrade

            upgrade(self.out)
            stamps.reload()
        record = directory.read_record(self.out)
        if (source := Path(record["settings"]["out"])) != self.out:
            stamps.follow_move(source, NAMES)
            record["settings"]["out"] = self.out
            write_json(self.out / RECORD, record)

    def perform(self, stage: Stage, stamps: Stamps) -> None:
        with (
            stamps.undoing_refusal(stage.name) if stage.always else nullcontext(),
            stamps.replacing(stage.name, stage.writes, self._inputs(stage, stamps)),
        ):
            stage.run(self)

    def is_current(self, stage: Stage, stamps: Stamps) -> bool:
        return stamps.is_current(stage.name, self._inputs(stage, stamps), stage.drafts)

    def changes(self, stage: Stage, stamps: Stamps) -> list[str]:
        """Which of its code, options and files have changed. What it wrote may be edited."""
        return [] if stage.always else stamps.changes(stage.name, self._inputs(stage, stamps))

    def _inputs(self, stage: Stage, stamps: Stamps) -> dict[str, Any]:
        def contents(value: Any) -> Any:
            if isinstance(value, dict):
                return {str(key): contents(item) for key, item in value.items()}
            if not isinstance(value, Path):
                return repr(value)
            if has_record(value):  # an earlier run counts by its models, and not by its gigabytes
                return [contents(value / model) for model in (paths.MONO_MODEL, paths.REFERENCE)]
            return stamps.of_input(value)

        return {
            "code": stage.code,
            "options": {name: contents(getattr(self.settings, name)) for name in stage.options},
            "files": stamps.of_run(stage.reads),
            "outside": [stamps.of_input(path) for path in stage.outside(self.settings)],
        }


def utterances_of(shard: Shard) -> list[Utterance]:
    """For use inside a job."""
    return [_all_utterances()[key] for key in shard[1]]


@cache
def _all_utterances() -> dict[str, Utterance]:
    return {utterance.id: utterance for utterance in read_utterances(HERE)}
