"""Run `accentkaldi` in an environment that has Kaldi, wherever pip put this package."""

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
from accentkaldi.setup import environment

ERROR = "accentkaldi: error: "


def main() -> int:
    """The console entry point."""
    if environment.is_active():
        os.environ["PATH"] = _search_path(environment.programs())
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


def _command(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    programs = environment.programs()
    if environment.is_active():
        python, variables = sys.executable, os.environ | {"PYTHONPATH": environment.python_path()}
    else:
        python, variables = str(programs / "python"), environment.isolated()
    variables["PATH"] = _search_path(programs)
    return [python, "-P", "-m", "accentkaldi", *arguments], variables


def _search_path(programs: Path) -> str:
    return os.pathsep.join(dict.fromkeys([str(programs), *os.get_exec_path()]))
