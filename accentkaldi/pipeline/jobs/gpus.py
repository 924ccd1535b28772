"""Give each job a GPU of its own. A launcher such as queue.pl shows every job all of its node's."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from pathlib import Path

from accentkaldi.files import locking
from accentkaldi.neural.devices import require_gpus
from accentkaldi.store import paths

# Only CUDA knows which GPUs a job may use, and their numbers. Only the driver knows their loads.
VISIBLE = """
from torch import cuda
print(*(cuda.get_device_properties(number).uuid for number in range(cuda.device_count())))
"""
LOADS = "nvidia-smi", "--query-gpu=uuid,memory.used", "--format=csv,noheader,nounits"

_until_exit = ExitStack()


@cache
def take(out: Path) -> int:
    """The number of a GPU, which is this job's until it ends."""
    require_gpus()
    names = subprocess.check_output([sys.executable, "-P", "-c", VISIBLE], text=True).split()
    rows = (row.split(", ") for row in subprocess.check_output(LOADS, text=True).splitlines())
    used = {name.removeprefix("GPU-"): int(size) for name, size in rows if size.isdigit()}
    by_load = sorted(names, key=lambda name: used.get(name, 0))
    return names.index(_until_exit.enter_context(least_shared(out, by_load)))


@contextmanager
def least_shared(out: Path, names: list[str]) -> Iterator[str]:
    """Hold the first of the GPUs that have the fewest of the run's jobs."""
    (folder := out / paths.TICKETS / "gpus").mkdir(parents=True, exist_ok=True)
    for share in count():
        for name in names:
            with locking(folder / f"{name}.{share}") as had:
                if had:
                    yield name
                    return
