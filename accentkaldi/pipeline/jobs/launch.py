"""Start parallel jobs, and wait for them."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import Process
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.files import write_json
from accentkaldi.pipeline.jobs import launchers
from accentkaldi.pipeline.jobs.batch import Batch
from accentkaldi.pipeline.jobs.tickets import Ticket
from accentkaldi.progress import progress

LOG_LINES_SHOWN = 20
GRACE_SECONDS = 5

Processes = list[Process]


def spread(
    out: Path,
    cmd: str,
    nj: int,
    log: str,
    function: Callable[..., None],
    tasks: Sequence[Any],
    arguments: dict[str, Any],
) -> None:
    """See `Run.spread`."""
    if not launchers.SAFE_IN_A_SHELL.fullmatch(log):
        raise ValueError(f"A log's name reaches a shell, so it cannot be {log!r}")
    if nj < 1:
        raise UserError("--nj must be at least 1.")
    words, jobs, out = launchers.parse(cmd), min(nj, len(tasks)), out.absolute()
    if not jobs:
        return
    batch = Batch(out, log, jobs, Ticket.issue(out, jobs))
    try:
        name = f"{function.__module__}:{function.__name__}"
        plan = {"function": name, "tasks": list(tasks), "arguments": arguments, "jobs": jobs}
        write_json(batch.plan, plan)
        for job in batch.numbers:
            batch.log_file(job).unlink(missing_ok=True)
        with launchers.prepare(words, batch) as launch, _started(launch) as processes:
            _wait(batch, len(tasks), processes, launch.lingers)
    finally:
        batch.ticket.revoke()


@contextmanager
def _started(launch: launchers.Launch) -> Iterator[Processes]:
    processes: Processes = []
    try:
        for output, work in launch.work.items():
            process = Process(target=_logged, args=(work, launch.folder, output))
            with warnings.catch_warnings():
                # The threads that Python sees in a fork are the idle pools of BLAS and OpenMP. A
                # job is limited to one thread before it computes, so it never waits for them.
                warnings.filterwarnings("ignore", ".*is multi-threaded, use of fork")
                process.start()
            processes.append(process)
        yield processes
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(GRACE_SECONDS)
            process.kill()  # slurm.pl ignores a signal while it submits
            process.join()


def _logged(work: Callable[[], None], folder: Path, output: Path) -> None:
    """All that the process and its libraries print goes to `output`."""
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666), 1)
    os.dup2(1, 2)
    log = os.fdopen(1, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    sys.stdout = sys.stderr = log
    work()


def _wait(batch: Batch, total: int, processes: Processes, lingers: bool) -> None:
    began = time.monotonic()
    last_seen: dict[int, float] = {}  # when each job last held its lock
    with progress(Path(batch.log).name, total) as reach:
        while True:
            codes = [process.exitcode for process in processes]
            now = time.monotonic()
            last_seen |= {job: now for job in batch.numbers if batch.ticket.is_running(job)}
            reports = {job: batch.ticket.progress(job) for job in batch.numbers}
            for job, (_, message) in reports.items():
                if message is not None:
                    raise UserError(message or _failure(batch, job))
            behind = [
                job
                for job, (done, _) in reports.items()
                if done < len(range(job - 1, total, batch.jobs))
            ]
            if not behind and (lingers or None not in codes):
                return
            if behind and (any(codes) or None not in codes):
                failed = (job for job, code in enumerate(codes, 1) if code and job in behind)
                job = next(failed, behind[0])
                raise UserError(_failure(batch, job, min(code or 0 for code in codes)))
            for job in behind:  # a scheduler kills a job's script too, so nothing reports it
                if now - last_seen.get(job, now) > GRACE_SECONDS:
                    raise UserError(_failure(batch, job))
            reach(sum(done for done, _ in reports.values()))
            running = [process.sentinel for process in processes if process.exitcode is None]
            wait(running, timeout=min(0.05 + (now - began) / 100, 1))


def _failure(batch: Batch, job: int, code: int = 0) -> str:
    parts = [f"Job {job} of {batch.jobs} did not finish."]
    if code < 0:
        parts.append(f"It was killed (code {128 - code}). If memory ran out, give a smaller --nj.")
    if said := _tail(batch.launcher_output):
        parts.append(f"The launcher said:\n{said}")
    if logged := _tail(batch.log_file(job)):
        parts.append(f"The end of {batch.log_file(job)}:\n{logged}")
    else:
        parts.append("It left no log. Check --cmd, and that all nodes can write to --out.")
    return "\n".join(parts)


def _tail(path: Path) -> str:
    lines = path.read_text(errors="replace").splitlines() if path.exists() else []
    return "\n".join(f"  {line}" for line in lines[-LOG_LINES_SHOWN:])
