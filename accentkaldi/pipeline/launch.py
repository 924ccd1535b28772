"""Start parallel jobs as command lines, and wait for them."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.files import write_json

ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def spread(
    out: Path,
    cmd: str,
    nj: int,
    log: str,
    function: Callable[..., None],
    tasks: Sequence[Any],
    arguments: dict[str, Any],
) -> None:
    jobs = min(nj, len(tasks))
    name = f"{function.__module__}:{function.__name__}"
    plan = {"function": name, "tasks": list(tasks), "arguments": arguments, "jobs": jobs}
    write_json(out / f"{log}.json", plan)
    running = {}
    for job in range(1, jobs + 1):
        command = [sys.executable, "-m", "accentkaldi.pipeline.job", f"{log}.json", str(job)]
        path = out / f"{log}.{job}.log"
        with path.open("w") as stream:
            running[path] = subprocess.Popen(
                command, cwd=out, env=os.environ | ONE_THREAD, stdout=stream, stderr=stream
            )
    for path, process in running.items():
        if process.wait():
            raise UserError(f"A job failed. The end of {path}:\n{path.read_text()[-2000:]}")
