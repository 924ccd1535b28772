"""Steps over a corpus: in threads here, or in jobs for GPUs and clusters. Results are cached.

A failure is never cached, since most may pass: a file is copied in, or a command is mended.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from accentkaldi.accent_id import saved
from accentkaldi.accent_id.excerpts import duration
from accentkaldi.accent_id.identifier import Identifier
from accentkaldi.accent_id.work import Models, Results, Step, Work
from accentkaldi.code_digests import code_used_by
from accentkaldi.corpus.audio.cache import ClipCache
from accentkaldi.corpus.listing import Clip
from accentkaldi.files import read_json
from accentkaldi.grouping import in_batches
from accentkaldi.model.storage import records, schema
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.neural.threads import thread_pool
from accentkaldi.pipeline.clips.encoding import (
    CPU_TASK_SECONDS,
    GPU_TASK_SECONDS,
    Encoding,
    encoder_for,
)
from accentkaldi.pipeline.clips.tasks import (
    Recording,
    as_task,
    from_task,
    leave_failures,
    take_failures,
    waiting,
)
from accentkaldi.pipeline.jobs import tickets
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.progress import progress
from accentkaldi.store import directory, paths

Task = list[tuple[Clip, str]]  # clips, each with the file for its result
Reasons = dict[str, str]  # why there is no result, by its file


@contextmanager
def cached_work(run: Run, identifier: Identifier) -> Iterator[Work]:
    """Holds the folder --out. If all goes well, its cache then keeps only what was asked for."""
    with directory.lock(run.out):
        tickets.stop_old_jobs(run.out)
        schema.save_extractor(identifier.extractor, run.out / paths.EXTRACTOR)
        where = Encoding(run, identifier.checkpoint)
        cache = ClipCache(run.out, paths.SUMMARIES, saved.SUFFIX)
        work = _CachedWork(identifier.models, CPU_TASK_SECONDS, where=where, cache=cache)
        yield work
        cache.keep_only(work.wanted)


@dataclass(kw_only=True)
class _CachedWork(Work):
    where: Encoding
    cache: ClipCache
    wanted: set[str] = field(default_factory=set)

    def __call__(self, step: Step, clips: Sequence[Clip]) -> Results:
        out, made_by = self.cache.out, self._made_by(step)
        files = {clip: self.cache.file(clip, made_by) for clip in clips}
        self.wanted.update(files.values())
        # Two ids for one segment have one file.
        distinct = {clip: file for file, clip in {f: c for c, f in files.items()}.items()}
        reasons = {}
        if recordings := waiting(self.cache, distinct):
            if step.fetch:
                step.fetch()
            reasons = self._compute(step, recordings)
        failed = self.cache.missing({c: file for c, file in files.items() if file in reasons})
        self.problems |= {clip: reasons[file] for clip, file in failed.items()}
        return saved.Saved({c: out / file for c, file in files.items() if c not in failed})

    def _made_by(self, step: Step) -> list[str]:
        """All that a result depends on, besides its audio."""
        functions = step.compute, step.read
        parts = [part for f in functions for part in (_name(f), code_used_by(f.__module__))]
        extractor = read_json(self.cache.out / paths.EXTRACTOR / records.DESCRIPTION)["digest"]
        return parts + ([extractor, self.where.cache.suffix] if step.encodes else [])

    def _compute(self, step: Step, recordings: list[Recording]) -> Reasons:
        where, run = self.where, self.where.run
        on_gpus = step.encodes and where.gpus
        seconds = GPU_TASK_SECONDS if on_gpus else CPU_TASK_SECONDS
        groups = list(in_batches(recordings, _seconds, seconds))
        if where.is_local and not on_gpus:
            return self._in_threads(step, [list(chain(*group)) for group in groups])
        log, tasks = paths.log(paths.SUMMARIES, step.name), [as_task(run, g) for g in groups]
        names = {"compute": _name(step.compute), "read": _name(step.read)}
        where.spread(log, _job, tasks, **names)
        return take_failures(run.out, tasks)

    def _in_threads(self, step: Step, tasks: list[Task]) -> Reasons:
        """They share one copy of the models, which spend their time outside Python's lock."""
        seconds, sizes = CPU_TASK_SECONDS * self.where.threads(len(tasks)), map(_seconds, tasks)
        pool, running, reasons = thread_pool(self.where.run.settings.nj), {}, Reasons()
        try:
            for task, size in zip(tasks, sizes, strict=True):
                work = Work(self.models, seconds, stop=self.stop)
                running[pool.submit(_perform, work, step, task, self.cache.out)] = work, size
            with progress(step.name, total := round(sum(s for _, s in running.values()))) as reach:
                while running:
                    for future in wait(running, 1, FIRST_EXCEPTION).done:
                        reasons |= future.result()
                        del running[future]
                    left = sum(max(size - work.seconds_done, 0) for work, size in running.values())
                    reach(total - round(left))
        finally:
            if running:
                self.stop.set()
            pool.shutdown(cancel_futures=True)
        return reasons


def _perform(work: Work, step: Step, task: Task, out: Path) -> Reasons:
    files = dict(task)
    for clip, pieces in work(step, list(files)).items():
        saved.save(out / files[clip], pieces)
    return {files[clip]: reason for clip, reason in work.problems.items()}


def _job(
    task: list[Any], checkpoint: dict[str, Any], on_gpu: bool, threads: int, compute: str, read: str
) -> None:
    clips = [pair for recording in from_task(task) for pair in recording]
    models = _models(Checkpoint(**checkpoint), on_gpu, threads)
    work = Work(models, GPU_TASK_SECONDS if on_gpu else CPU_TASK_SECONDS)
    step = Step("", resolve_name(compute), resolve_name(read))
    leave_failures(task, _perform(work, step, clips, HERE))


@cache
def _models(checkpoint: Checkpoint, on_gpu: bool, threads: int) -> Models:
    extractor = schema.load_extractor(HERE / paths.EXTRACTOR)
    return Models(extractor, partial(encoder_for, checkpoint, on_gpu, threads))


def _seconds(task: Task) -> float:
    """A recording that is only opened counts as one."""
    return sum(max(duration([clip]), 1) for clip, _ in task)


def _name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"
