"""Where the speech model runs."""

import shutil

from accentkaldi.errors import UserError


def count_gpus() -> int:
    if not shutil.which("nvidia-smi"):  # it comes with the driver; torch takes seconds to import
        return 0
    import torch

    return torch.cuda.device_count()


def require_gpus() -> int:
    if count := count_gpus():
        return count
    raise UserError(
        "--device cuda needs an NVIDIA GPU, with its driver and a CUDA build of PyTorch, and none "
        "was found. See docs/install.md, or use --device cpu."
    )
