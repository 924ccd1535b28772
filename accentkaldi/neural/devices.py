"""Where the speech model runs."""

import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec

from accentkaldi.errors import UserError


@cache
def count_gpus() -> int:
    """In a process of its own, since no job could use CUDA in a fork of one that has."""
    # nvidia-smi comes with the driver. torch takes seconds to import, and pip alone brings none.
    if not (shutil.which("nvidia-smi") and find_spec("torch")):
        return 0
    command = sys.executable, "-P", "-c", "import torch; print(torch.cuda.device_count())"
    return int(subprocess.check_output(command).split()[-1])


def require_gpus() -> int:
    if count := count_gpus():
        return count
    raise UserError(
        "--device cuda needs an NVIDIA GPU, with its driver and a CUDA build of PyTorch, and none "
        "was found. See docs/install.md, or use --device cpu."
    )
