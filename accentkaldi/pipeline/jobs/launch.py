"""Start parallel jobs, and wait for them."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import wait
from multiprocessing.context import ForkProcess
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

# Waits on a pipe from the run. However the run ends, even by `kill -9`, the pipe closes. Unless
# it was told of success, the guard then removes the permit ($0) and cancels the jobs ($@).
# Last, it ends its process group, which holds all that the batch started on this machine.
GUARD = 'read -r _ || { rm -f "$0"; "$@"; }; kill -TERM 0'

Processes = list[ForkProcess]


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
        with launchers.prepare(words, batch) as launch, _started(batch, launch) as processes:
            _wait(batch, len(tasks), processes, launch.lingers)
    finally:
        batch.ticket.revoke()


@contextmanager
def _started(batch: Batch, launch: launchers.Launch) -> Iterator[Processes]:
    processes: Processes = []
    guard = subprocess.Popen(
        ["sh", "-c", GUARD, batch.ticket.permit, *launch.cancel],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )

    def detached(work: Callable[[], None], output: Path) -> None:
        assert guard.stdin
        guard.stdin.close()
        os.setpgid(0, guard.pid)
        os.chdir(launch.folder)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a launcher must not
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666), 1)
        os.dup2(1, 2)
        sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, errors="backslashreplace")
        work()

    verdict = b""
    try:
        for output, work in launch.work.items():
            process = ForkProcess(target=detached, args=(work, output))
            process.start()
            processes.append(process)
        yield processes
        verdict = b"success\n"
    finally:
        guard.communicate(verdict)
        for process in processes:
            process.join(GRACE_SECONDS)
            process.kill()  # slurm.pl ignores a signal while it submits
            process.join()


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
