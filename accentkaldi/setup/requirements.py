"""What environment.yml asks for, and what the running Python lacks of it."""

import re
from importlib import metadata
from pathlib import Path

FILE = Path(__file__).with_name("environment.yml")

NOT_IMPORTED = ("python", "pip", "kaldi", "sox", "ffmpeg")
PYPI_NAMES = {
    "kalpy": "kalpy-kaldi",
    "pytorch-cpu": "torch",
    "matplotlib-base": "matplotlib",
    "soxr-python": "soxr",
    "pysoundfile": "soundfile",
}


def listed(key: str) -> list[str]:
    """The items directly under `channels`, `dependencies` or `pip`. There is no YAML reader yet."""
    indent, block = re.findall(rf"\b{key}:\n(?=( +))((?:\1.*\n)+)", FILE.read_text())[0]
    return re.findall(rf"^{indent}- (\S+)(?<!:)$", block, re.MULTILINE)


def missing() -> list[str]:
    """The packages that this Python lacks, or has in a series other than the pinned one."""
    lacking = []
    for requirement in listed("dependencies") + listed("pip"):
        name, *pin = re.split("=+", requirement)
        if name not in NOT_IMPORTED and not _installed(PYPI_NAMES.get(name, name), pin[0]):
            lacking.append(name)
    return lacking


def series(version: str) -> list[str]:
    """Releases are compatible within 2.x, or within 0.9.x."""
    return version.split(".")[: 2 if version.startswith("0.") else 1]


def _installed(name: str, pin: str) -> bool:
    try:
        return series(metadata.version(name)) == series(pin)
    except metadata.PackageNotFoundError:
        return False
