"""A ticket lets one batch of jobs write into the run, and carries their progress back.

It is a folder, because files are all that the machines of a cluster are sure to share.
"""

import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from accentkaldi.files import is_locked, locking
from accentkaldi.store.paths import TICKETS

NAME_BYTES = 6

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ticket:
    folder: Path

    @classmethod
    def issue(cls, out: Path, jobs: int) -> "Ticket":
        ticket = cls(out / TICKETS / os.urandom(NAME_BYTES).hex())
        ticket.folder.mkdir(parents=True)
        # Made in advance: NFS is slow to show a new file, but not the new contents of an old one.
        numbers = range(1, jobs + 1)
        for path in [ticket.permit, *map(ticket.status, numbers), *map(ticket.lock, numbers)]:
            path.touch()
        return ticket

    @property
    def permit(self) -> Path:
        """Jobs stop when this file is gone."""
        return self.folder / "permit"

    def status(self, job: int) -> Path:
        """A dot for each finished task; a second line means failure."""
        return self.folder / f"{job}.status"

    def lock(self, job: int) -> Path:
        """Held while the job runs."""
        return self.folder / f"{job}.lock"

    def progress(self, job: int) -> tuple[int, str | None]:
        """The job's finished tasks and, if it failed, its message for the user (or "")."""
        dots, failed, message = self.status(job).read_text("utf-8", "replace").partition("\n")
        return len(dots), message.strip() if failed else None

    def is_running(self, job: int) -> bool:
        return is_locked(self.lock(job))

    def is_valid(self) -> bool:
        try:
            self.permit.read_bytes()  # opening a file asks the NFS server; exists() may not
        except OSError:
            return False
        return True

    def revoke(self) -> None:
        """Return only when none of the ticket's jobs can write any more."""
        self.permit.unlink(missing_ok=True)
        for lock in self.folder.glob("*.lock"):
            with locking(lock, wait=True):
                pass
        shutil.rmtree(self.folder, ignore_errors=True)


def stop_old_jobs(out: Path) -> None:
    """Call on claiming a run directory: the jobs of a killed run may still be on a cluster."""
    for folder in list((out / TICKETS).glob("[0-9a-f]" * 2 * NAME_BYTES)):
        log.info("Stopping any jobs that an interrupted run left behind")
        Ticket(folder).revoke()
