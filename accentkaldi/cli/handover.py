"""Run `accentkaldi` where pip put it or, if the command needs Kaldi, where that was set up."""

import gc
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accentkaldi.cli import main as cli
from accentkaldi.cli.parser import build_parser
from accentkaldi.errors import UserError
from accentkaldi.progress import guard_streams
from accentkaldi.setup import environment

ERROR = "accentkaldi: error: "
WITHOUT_KALDI = {"identify", "enroll", "similarity", "select"}


def main() -> int:
    """The console entry point."""
    guard_streams()
    if _runs_here(sys.argv[1:]):
        os.environ["PATH"] = _search_path(Path(sys.executable))
        gc.set_threshold(100_000)  # else a fifth of the start-up is spent in looking for garbage
        status = cli.main()
        gc.freeze()  # and likewise at the exit
        return status
    try:
        build_parser().parse_args()  # --help and typing errors need no set-up
        command, variables = _command(sys.argv[1:])
    except (UserError, OSError) as error:
        sys.exit(f"{ERROR}{error}")
    except KeyboardInterrupt:
        return 130
    os.execve(command[0], command, variables)


def call(arguments: Sequence[str]) -> None:
    """Run `accentkaldi ARGUMENTS` from Python. It talks on sys.stderr, and fails by UserError."""
    command, variables = _command(arguments)
    complaint = ""
    streams: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=variables, text=True, **streams) as process:
        try:
            for line in process.stderr or ():
                if complaint or re.match(r"accentkaldi( \w+)?: error: ", line):
                    complaint += line
                else:
                    sys.stderr.write(line)
        except KeyboardInterrupt:
            process.terminate()
            raise
    if process.returncode:
        message = complaint.partition(": error: ")[2].strip()
        raise UserError(message or f"accentkaldi stopped with code {process.returncode}.")


def _runs_here(arguments: Sequence[str]) -> bool:
    return bool(WITHOUT_KALDI.intersection(arguments[:1])) or environment.is_active()


def _command(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    if _runs_here(arguments):
        python = Path(sys.executable)
        variables = os.environ | {"PYTHONPATH": environment.python_path()}
    else:
        python, variables = environment.programs() / "python", environment.isolated()
    variables["PATH"] = _search_path(python)
    return [str(python), "-P", "-m", "accentkaldi", *arguments], variables


def _search_path(python: Path) -> str:
    """The programs beside that Python come first."""
    return os.pathsep.join(dict.fromkeys([str(python.parent), *os.get_exec_path()]))
