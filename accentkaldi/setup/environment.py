"""Choose the environment: the active one if it has everything, else one that we install."""

import hashlib
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

from accentkaldi.errors import UserError
from accentkaldi.setup import requirements
from accentkaldi.setup.voice_weights import voice_weights

INSTALLER = "py-rattler>=0.22,<0.31"  # a range, for Pythons that the newest has left behind
CONDA = "accentkaldi.setup.conda"
PIP = ("pip", "install", "--quiet", "--no-user", "--no-cache-dir", "--no-warn-script-location")
QUIET_PIP = {"PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
READY = ".accentkaldi-ready"  # written last, so an interrupted set-up has none


def home() -> Path:
    """The one folder that set-up writes to."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("ACCENTKALDI_HOME") or cache / "accentkaldi").expanduser().resolve()


def managed() -> Path:
    """Named after the requirements, so a new release never changes what an old one uses."""
    wanted = " ".join(requirements.listed("dependencies") + requirements.listed("pip"))
    return home() / f"env-{_digest(wanted.encode())}"


def is_active() -> bool:
    return Path(sys.prefix).resolve() == managed() or not requirements.missing()


def programs() -> Path:
    """The bin folder of a complete environment, which is installed if need be."""
    if is_active():
        return Path(sys.executable).parent
    if os.name != "posix":
        raise UserError("This command needs Kaldi, which is set up only on Linux.")
    prefix = managed()
    if not (prefix / READY).exists():
        try:
            _install_once(prefix)
        except (OSError, subprocess.CalledProcessError) as error:
            cause = error if isinstance(error, OSError) else f"exit code {error.returncode}"
            raise UserError(
                f"Set-up stopped ({cause}). It needs the network, and room in {home()}; "
                "ACCENTKALDI_HOME names another folder. The same command carries on."
            ) from None
    return prefix / "bin"


def python_path() -> str:
    """A PYTHONPATH with which this Python finds this very package, wherever it starts."""
    folders = [str(Path(__file__).parents[2]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys(str(Path(f).absolute()) for f in folders if f))


def isolated() -> dict[str, str]:
    """Variables with which a Python sees its own packages and this one, and no others."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
    return kept | {"PYTHONPATH": str(_alone()), "PYTHONNOUSERSITE": "1", "PYTHONSAFEPATH": "1"}


def _install_once(prefix: Path) -> None:
    import fcntl  # only here, since the commands that need no Kaldi also import this module

    home().mkdir(parents=True, exist_ok=True)
    with (home() / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _say(f"Waiting for another set-up in {home()}.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / READY).exists():
            _install(prefix, lock.fileno())


def _install(prefix: Path, lock: int) -> None:
    def step(python: object, *arguments: object, variables: dict[str, str]) -> None:
        # A step shares the lock, so no second set-up starts beside one that outlived its parent.
        command = [str(word) for word in (python, "-m", *arguments)]
        subprocess.run(command, env=variables, stdout=2, pass_fds=[lock], check=True)

    downloads, from_pypi = home() / "downloads", requirements.listed("pip")
    installer = downloads / "installer"
    _say(f"Setting up, once, in {prefix}")
    _say(f"  {sys.executable} lacks {textwrap.shorten(', '.join(requirements.missing()), 60)}")
    for unfinished in (prefix, installer):
        shutil.rmtree(unfinished, ignore_errors=True)

    _say("  Fetching the installer, py-rattler, from PyPI")
    step(sys.executable, *PIP, "--target", installer, INSTALLER, variables=os.environ | QUIET_PIP)
    search_path = {"PYTHONPATH": f"{installer}{os.pathsep}{_alone()}"}
    step(sys.executable, CONDA, prefix, downloads, variables=isolated() | search_path)
    _say(f"  Fetching {', '.join(from_pypi)} from PyPI")
    step(prefix / "bin/python", *PIP, *from_pypi, variables=isolated() | QUIET_PIP)
    voice_weights(home())

    (prefix / READY).touch()
    shutil.rmtree(downloads, ignore_errors=True)
    _say(f"  Done. To undo all this, delete {home()}")


def _alone() -> Path:
    """A folder with only a link to this package, whose neighbours may suit another Python."""
    package = Path(__file__).resolve().parents[1]
    folder = home() / "links" / _digest(bytes(package))
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / package.name).symlink_to(package)
    return folder


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:10]


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
