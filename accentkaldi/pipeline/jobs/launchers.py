"""The three kinds of --cmd: this machine, Slurm job arrays, and Kaldi's launchers."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from accentkaldi.errors import UserError
from accentkaldi.neural.devices import require_gpus
from accentkaldi.pipeline.jobs.batch import Batch
from accentkaldi.setup.environment import home
from accentkaldi.store.settings import PACKAGE, Settings

SAFE_IN_A_SHELL = re.compile(r"(?!.*JOB)[\w@+,./-]+")

# Waits on a pipe from the run. However the run ends, even by `kill -9`, the pipe closes. Unless
# it was told of success, the guard then removes the permit ($0) and cancels the jobs ($@).
# Last, it ends its process group, which holds all that the launcher started on this machine.
GUARD = 'read -r _ || { rm -f "$0"; "$@"; }; kill -TERM 0'


@dataclass(frozen=True)
class Launch:
    """How to start a batch."""

    work: dict[Path, Callable[[], None]]  # each process's, under the file that gets its output
    folder: Path  # where they start
    lingers: bool = False  # the commands outlast the jobs, and are not worth waiting for


def check_jobs(settings: Settings) -> None:
    """Whether jobs can start as --nj, --cmd and --device ask."""
    if settings.nj < 1:
        raise UserError("--nj must be at least 1.")
    if parse(settings.cmd) == ["local"] and settings.device == "cuda":
        require_gpus()


def parse(cmd: str) -> list[str]:
    """The words of --cmd, with its files made absolute. Fails if the launcher is not there."""
    try:
        program, *options = shlex.split(cmd)
    except ValueError:
        raise UserError(f"--cmd {cmd!r} is empty, or has a quotation mark left open.") from None
    if program == "local":
        if options:
            raise UserError("--cmd local takes no options. --nj sets the number of jobs.")
        return [program]
    if program == "slurm":
        if not shutil.which("sbatch"):
            raise UserError("--cmd slurm needs sbatch on PATH. Start the run on a login node.")
        return [program, *options]
    found = shutil.which(Path(program).expanduser()) or shutil.which(f"./{program}")
    if not found:
        raise UserError(
            f"--cmd: {program} is not a program on PATH or in {Path.cwd()}. "
            "Give local, slurm, or the path of a Kaldi launcher (in quotes, if it has spaces)."
        )
    words = [str(Path(found).absolute())]
    for option in options:
        path = Path(option).expanduser()
        names_file = words[-1] == "--config" or ("/" in option and path.is_file())
        words.append(str(path.absolute()) if names_file else option)
    return words


def prepare(words: list[str], batch: Batch) -> AbstractContextManager[Launch]:
    return {"local": _local, "slurm": _slurm}.get(words[0], _kaldi)(words, batch)


@contextmanager
def _local(words: list[str], batch: Batch) -> Iterator[Launch]:
    yield Launch({batch.log_file(n): partial(batch.run_here, n) for n in batch.numbers}, batch.out)


@contextmanager
def _slurm(words: list[str], batch: Batch) -> Iterator[Launch]:
    name = f"{Path(batch.log).name}.{batch.ticket.folder.name}"
    log = str(batch.log_file("")).removesuffix(".log").replace("%", "%%") + "%a.log"
    if "\\" in log:
        raise UserError("Slurm cannot write logs to a path with a backslash. Choose another --out.")
    ours = ["--wait", f"--array=1-{batch.jobs}", f"--job-name={name}", f"--output={log}"]
    batch.write_script()
    command = ["sbatch", *words[1:], *ours, str(batch.script)]
    with _guarded(batch, command, cancel=("scancel", f"--name={name}")) as work:
        yield Launch(work, batch.out, lingers=True)  # sbatch looks at its jobs only twice a minute


@contextmanager
def _kaldi(words: list[str], batch: Batch) -> Iterator[Launch]:
    """Start the launcher in a stand-in for a recipe folder.

    Kaldi's launchers paste their working directory and their arguments into shell scripts
    unquoted, so all that they get to see is names of our own.
    """
    batch.write_script()
    with TemporaryDirectory(dir=_safe_folder(batch), ignore_cleanup_errors=True) as name:
        recipe = Path(name)
        (recipe / "path.sh").write_text("# job.sh sets all that the job needs.\n")
        (recipe / "job.sh").symlink_to(batch.script)
        (recipe / "log").symlink_to(batch.plan.parent)
        conf = Path("conf") if Path("conf").is_dir() else PACKAGE / "conf"
        (recipe / "conf").symlink_to(conf.resolve())
        (recipe / ".queue").symlink_to(Path(".queue").resolve())  # ssh.pl's list of machines
        log = f"log/{batch.log_file('JOB').name}"
        command = [*words, f"JOB=1:{batch.jobs}", log, "bash", "job.sh", "JOB"]
        with _guarded(batch, command) as work:
            yield Launch(work, recipe)


@contextmanager
def _guarded(
    batch: Batch, command: list[str], cancel: Sequence[str] = ()
) -> Iterator[dict[Path, Callable[[], None]]]:
    """The work of running a launcher. `cancel` is a command that takes its jobs off the queue."""
    guard = subprocess.Popen(
        ["sh", "-c", GUARD, batch.ticket.permit, *cancel],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    verdict = b""
    try:
        yield {batch.launcher_output: partial(_become, command, guard.pid)}
        verdict = b"success\n"
    finally:
        guard.communicate(verdict)


def _become(command: list[str], group: int) -> None:
    os.setpgid(0, group)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a launcher must not
    os.execvp(command[0], command)


def _safe_folder(batch: Batch) -> Path:
    for folder in (batch.ticket.folder.resolve(), home() / "launch"):
        if SAFE_IN_A_SHELL.fullmatch(str(folder)):
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    raise UserError(
        "Kaldi's launchers cannot work in a path with spaces or shell characters. "
        "Choose an --out or an ACCENTKALDI_HOME without them, on a disk that all nodes share."
    )
