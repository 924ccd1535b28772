"""One parallel job: `python -m accentkaldi.pipeline.jobs.job PLAN JOB`, in the run directory."""

import json
import os
import sys
import threading
from collections.abc import Iterator
from multiprocessing import parent_process
from pathlib import Path
from pkgutil import resolve_name

from accentkaldi.errors import UserError
from accentkaldi.files import locking, naming_a_full_disk
from accentkaldi.pipeline.jobs.tickets import Ticket

TICKET_VARIABLE = "ACCENTKALDI_TICKET"
WATCH_SECONDS = 1.0


def perform(plan_file: Path, job: int, ticket: Ticket) -> None:
    _exit_if_revoked(ticket)
    with (
        locking(ticket.lock(job), wait=True),
        ticket.status(job).open("w", encoding="utf-8", errors="backslashreplace") as status,
    ):
        _exit_if_revoked(ticket)  # from here on, whoever revokes it waits for our lock
        ended = threading.Event()
        threading.Thread(target=_watch, args=[ticket, ended]).start()
        try:
            for _ in _tasks_done(plan_file, job):
                print(".", end="", file=status, flush=True)
        except UserError as error:
            print(error, file=sys.stderr, flush=True)
            print(f"\n{error}", file=status, flush=True)
            sys.exit(1)
        finally:
            ended.set()


def _tasks_done(plan_file: Path, job: int) -> Iterator[object]:
    """Yield each of the job's tasks when it is done."""
    plan = json.loads(plan_file.read_bytes())
    function = resolve_name(plan["function"])
    for task in plan["tasks"][job - 1 :: plan["jobs"]]:
        with naming_a_full_disk(plan_file):
            function(task, **plan["arguments"])
        yield task


def _watch(ticket: Ticket, ended: threading.Event) -> None:
    while not ended.wait(WATCH_SECONDS):
        if (run := parent_process()) and not run.is_alive():  # a local job, whose run was killed
            ticket.permit.unlink(missing_ok=True)
        _exit_if_revoked(ticket)


def _exit_if_revoked(ticket: Ticket) -> None:
    if not ticket.is_valid():
        print("The run has stopped, so this job stops too.", file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    plan, number = Path(sys.argv[1]), int(sys.argv[2])
    if TICKET_VARIABLE in os.environ:
        perform(plan, number, Ticket(Path(os.environ[TICKET_VARIABLE])))
    else:  # someone has copied the command from a log
        for finished in _tasks_done(plan, number):
            print("Finished", finished)
