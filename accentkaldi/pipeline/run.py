"""What a stage is, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accentkaldi.pipeline import launch
from accentkaldi.pipeline.settings import Settings


@dataclass(frozen=True)
class Run:
    settings: Settings
    base: Path | None = None  # for `place`: the finished run that new speakers are placed on

    @property
    def out(self) -> Path:
        return self.settings.out

    @property
    def trained(self) -> Path:
        """The run directory that holds the models."""
        return self.base or self.out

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


@dataclass(frozen=True)
class Stage:
    """A stage is redone when its options, or the contents of what it reads or wrote, change.

    Paths are glob patterns under the run directory; a folder stands for all that it holds.
    What a stage `writes` is deleted before it runs. Caches are kept, so they are not listed.
    """

    title: str
    run: Callable[[Run], None]
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    options: tuple[str, ...] = ()  # fields of Settings; a file or folder counts by its contents
    outside: Callable[[Run], Sequence[Path]] = lambda _: ()  # more files, which options lead to
    wanted: Callable[[Run], bool] = lambda _: True
    always: bool = False  # for a stage that reads outside files, and keeps a cache of its own
