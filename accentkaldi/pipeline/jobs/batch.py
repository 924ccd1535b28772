"""A batch of jobs, and how one of them starts: here, or by a script on any machine."""

import os
import shlex
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from accentkaldi.pipeline.jobs import job
from accentkaldi.pipeline.jobs.tickets import Ticket
from accentkaldi.setup.environment import python_path

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS")}

# Kaldi's launchers pass on PATH alone. These go into a file, so none of them may hold a secret.
CARRIED = (
    "PATH", "LD_LIBRARY_PATH", "PYTHONNOUSERSITE", "HOME", "LANG", "LC_ALL", "LC_CTYPE",
    "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE",
)  # fmt: skip

SCRIPT = """\
#!/usr/bin/env bash
job=${{1:-$SLURM_ARRAY_TASK_ID}}
echo "# cd" {quoted_out} "&&" {quoted_command} "$job"
echo "# Started on $HOSTNAME at $(date)"
export {variables}
cd {out} && {command} "$job"
code=$?
echo "# Ended (code $code) at $(date)"
[ $code = 0 ] || echo 2>/dev/null >>"${ticket_variable}/$job.status"
exit $code
"""


@dataclass(frozen=True)
class Batch:
    out: Path
    log: str  # relative to `out`, without .JOB.log
    jobs: int
    ticket: Ticket

    @property
    def numbers(self) -> range:
        return range(1, self.jobs + 1)

    @property
    def plan(self) -> Path:
        return self.out / f"{self.log}.json"

    @property
    def script(self) -> Path:
        """`bash SCRIPT JOB`. Users' paths stand only in here, quoted, where no launcher looks."""
        return self.ticket.folder / "job.sh"

    @property
    def launcher_output(self) -> Path:
        return self.ticket.folder / "launcher.log"

    @property
    def command(self) -> str:
        """With a job's number after it, it does that job in the run directory."""
        return shlex.join([sys.executable, "-P", "-u", "-m", job.__name__, f"{self.log}.json"])

    def log_file(self, number: int | str) -> Path:
        return self.out / f"{self.log}.{number}.log"

    def run_here(self, number: int) -> None:
        """In a child of the run's own process. Where that is a fork, it needs no imports."""
        print(f"# cd {shlex.quote(str(self.out))} && {self.command} {number}")
        print(f"# Started at {time.ctime()}")
        os.environ.update(ONE_THREAD)
        threadpool_limits(1)
        job.perform(self.plan, number, self.ticket)
        print(f"# Ended (code 0) at {time.ctime()}")

    def write_script(self) -> None:
        variables = {name: os.environ[name] for name in CARRIED if name in os.environ}
        variables |= ONE_THREAD
        variables |= {"PYTHONPATH": python_path(), job.TICKET_VARIABLE: str(self.ticket.folder)}
        script = SCRIPT.format(
            command=self.command,
            quoted_command=shlex.quote(self.command),
            variables=shlex.join(f"{name}={value}" for name, value in variables.items()),
            quoted_out=shlex.quote(shlex.quote(str(self.out))),
            out=shlex.quote(str(self.out)),
            ticket_variable=job.TICKET_VARIABLE,
        )
        self.script.write_bytes(os.fsencode(script))
