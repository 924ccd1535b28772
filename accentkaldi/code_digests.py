"""Digests of this package's own code. What other code made is stale."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
RUNNER = "pipeline/stage.py"


@cache
def code_used_by(module: str) -> str:
    """A digest of a module, of all that it imports from this package, and of their data.

    Every stage imports the runner's own modules, so their imports are not followed.
    """
    waiting, found = [module], set[Path]()
    while waiting:
        if (file := _module_file(waiting.pop())) and file not in found:
            found.add(file)
            waiting += (
                [] if file.name == "__init__.py" or file == PACKAGE / RUNNER else _imports(file)
            )
    found |= {data for folder in {file.parent for file in found} for data in _data_files(folder)}
    return hashlib.sha1("".join(map(_file_digest, sorted(found))).encode()).hexdigest()[:12]


@cache
def _module_file(name: str) -> Path | None:
    stem = PACKAGE.joinpath(*name.split(".")[1:])
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


@cache
def _imports(file: Path) -> list[str]:
    """Each name that is imported may be a module too."""
    lines = re.findall(r"from (accentkaldi[\w.]*) import (\([^)]*|.*)", file.read_text("utf-8"))
    inner = [f"{module}.{name}" for module, names in lines for name in re.findall(r"\w+", names)]
    return [module for module, _ in lines] + inner


@cache
def _data_files(folder: Path) -> list[Path]:
    """Those beside a package's modules, or in its folders that are no packages."""
    parts = (
        []
        if folder == PACKAGE
        else [p for p in folder.iterdir() if not (p / "__init__.py").exists()]
    )
    files = (file for part in parts for file in (part, *part.rglob("*")) if file.is_file())
    return [file for file in files if file.suffix not in (".py", ".pyc")]


@cache
def _file_digest(file: Path) -> str:
    return hashlib.sha1(file.read_bytes()).hexdigest()
