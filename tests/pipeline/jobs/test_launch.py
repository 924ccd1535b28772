"""Jobs on this machine, and through a launcher that is as careless with paths as Kaldi's are."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from accentkaldi.errors import UserError
from accentkaldi.pipeline.jobs import gpus, launch
from accentkaldi.pipeline.jobs.tickets import stop_old_jobs

AWKWARD = 'it\'s a "JOB" $(touch oops) 100%a é'
LOG = "exp/test/log/work"

TASKS = """
import os, signal, time
from pathlib import Path
from accentkaldi.errors import UserError

def write(task, text):
    Path(f"{task}.txt").write_text(text)

def act(task):
    if task == "work":
        while True:
            Path("working").touch()
            time.sleep(0.02)
    while not Path("working").exists():
        time.sleep(0.02)
    if task == "complain":
        raise UserError("Mend this.\\nAnd that.")
    if task == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if task == "be killed":
        time.sleep(1.5)  # so that the run has seen it start
        os.killpg(0, signal.SIGKILL)
    raise ZeroDivisionError("the cause")
"""

# Like queue.pl: `cd $cwd` unquoted, ./path.sh, a file from conf/, JOB replaced everywhere,
# only PATH passed on, and jobs that a signal to the launcher does not reach.
QUEUE = """#!/bin/bash
conf=conf/queue.conf
[ "$1" = --config ] && conf=$2 && shift 2
cat "$conf" || exit 1
jobs=${1#JOB=1:} log=$2
shift 2
script="cd $(pwd -P) && . ./path.sh && ( $* ) >$log 2>&1"
for job in $(seq "$jobs"); do setsid -w env -i PATH="$PATH" bash -c "${script//JOB/$job}" & done
wait
"""

# Like `sbatch --wait`: an array of jobs that outlive it, and a wait that outlasts them.
SBATCH = """#!/bin/bash
jobs=${2#--array=1-} log=${4#--output=}
for job in $(seq "$jobs"); do
  file=${log%\\%a.log}$job.log
  SLURM_ARRAY_TASK_ID=$job setsid bash "$5" >"${file//%%/%}" 2>&1 &
done
sleep 60
"""
SCANCEL = '#!/bin/sh\necho "$@" >cancelled\n'


@pytest.fixture
def out(tmp_path, monkeypatch):
    lab = tmp_path / "lab"
    for name, text in {"tasks.py": TASKS, "utils/queue.pl": QUEUE, "conf/queue.conf": ""}.items():
        (lab / name).parent.mkdir(exist_ok=True)
        (lab / name).write_text(text)
    (lab / "utils/sbatch").write_text(SBATCH)
    (lab / "utils/scancel").write_text(SCANCEL)
    for program in (lab / "utils").iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{lab}/utils:{os.environ['PATH']}")
    monkeypatch.chdir(lab)
    monkeypatch.syspath_prepend(lab)
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setenv("ACCENTKALDI_HOME", str(tmp_path / "home"))
    return tmp_path / AWKWARD


def spread(out, cmd, function, tasks, nj=2, **arguments):
    launch.spread(out, cmd, nj, LOG, getattr(__import__("tasks"), function), tasks, arguments)


def still_working(out):
    (out / "working").unlink()
    time.sleep(0.3)
    return (out / "working").exists()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


every_launcher = pytest.mark.parametrize("cmd", ["local", "utils/queue.pl", "slurm"])


@every_launcher
@pytest.mark.parametrize("nj", [2, 9])
def test_every_task_is_done_in_the_run_directory(out, cmd, nj):
    spread(out, cmd, "write", [1, 2, 3], nj, text=AWKWARD)
    assert {f.name: f.read_text() for f in out.glob("*.txt")} == {
        f"{task}.txt": AWKWARD for task in (1, 2, 3)
    }
    assert len(list(out.glob(f"{LOG}.*.log"))) == min(nj, 3)
    assert not list(out.parent.rglob("oops"))
    assert not list(out.glob("exp/jobs/*"))


def test_a_log_begins_with_a_command_that_repeats_the_job(out, checkout):
    spread(out, "local", "write", [1, 2], text="once")
    (out / "2.txt").unlink()
    first, *_, last = (out / f"{LOG}.2.log").read_text().splitlines()
    assert last.startswith("# Ended (code 0)")
    variables = os.environ | {"PYTHONPATH": f"{checkout}:{Path.cwd()}"}
    subprocess.run(first.removeprefix("# "), shell=True, env=variables, check=True)
    assert (out / "2.txt").read_text() == "once"


@every_launcher
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("complain", r"\AMend this\.\nAnd that\.\Z"),
        ("crash", r"(?s)Job 2 of 2 .*work\.2\.log.*ZeroDivisionError: the cause"),
        ("die", r"(?s)Job 2 of 2 .*code 137"),
    ],
)
def test_a_failed_job_stops_its_siblings_and_says_why(out, cmd, fault, message):
    with pytest.raises(UserError, match=message):
        spread(out, cmd, "act", ["work", fault])
    assert not still_working(out)
    assert Path("cancelled").exists() == (cmd == "slurm")


def test_a_job_that_the_scheduler_kills_stops_its_siblings(out, monkeypatch):
    monkeypatch.setattr(launch, "GRACE_SECONDS", 1)
    with pytest.raises(UserError, match="Job 2 of 2 did not finish"):
        spread(out, "utils/queue.pl", "act", ["work", "be killed"])
    assert not still_working(out)


@pytest.fixture
def start_run(out, checkout):
    def start(cmd):
        code = (
            "import pathlib, sys, tasks; from accentkaldi.pipeline.jobs.launch import spread; "
            f"spread(pathlib.Path(sys.argv[1]), {cmd!r}, 1, {LOG!r}, tasks.act, ['work'], {{}})"
        )
        variables = os.environ | {"PYTHONPATH": f"{checkout}:."}
        runs.append(subprocess.Popen([sys.executable, "-c", code, out], env=variables))
        wait_until((out / "working").exists)
        return runs[-1]

    runs = []
    yield start
    for run in runs:
        run.kill()
        run.wait()


@every_launcher
def test_jobs_do_not_outlive_a_killed_run(out, start_run, cmd):
    start_run(cmd).kill()
    wait_until(lambda: not still_working(out))


def test_local_jobs_need_no_fork_and_no_shell(out, checkout):
    code = (
        "import multiprocessing, os, pathlib, signal, sys, tasks\n"
        "del os.fork, os.setpgid, signal.SIGPIPE\n"
        "multiprocessing.set_start_method('spawn')\n"
        "from accentkaldi.pipeline.jobs.launch import spread\n"
        "out = pathlib.Path(sys.argv[1])\n"
        f"spread(out, 'local', 2, {LOG!r}, tasks.write, [1, 2], dict(text='é'))"
    )
    variables = os.environ | {"PYTHONPATH": f"{checkout}:.", "PATH": ""}
    subprocess.run([sys.executable, "-c", code, out], env=variables, check=True)
    assert [(out / f"{task}.txt").read_text() for task in (1, 2)] == ["é", "é"]


@pytest.mark.parametrize("redirection", ["2>&-", "<&- >&- 2>&-", "2>&1 | true"])
def test_work_goes_on_when_nobody_reads_its_messages(out, checkout, redirection):
    code = (
        "import pathlib, sys, tasks, logging; from accentkaldi import progress\n"
        "progress.guard_streams()\n"
        "from accentkaldi.pipeline.jobs.launch import spread\n"
        "logging.warning('unread')\n"
        f"spread(pathlib.Path(sys.argv[1]), 'local', 1, {LOG!r}, tasks.write, [1], dict(text='x'))"
    )
    command = ["bash", "-o", "pipefail", "-c", f'"$@" {redirection}', "-", sys.executable, "-c"]
    variables = os.environ | {"PYTHONPATH": f"{checkout}:."}
    subprocess.run([*command, code, out], env=variables, check=True)
    assert (out / "1.txt").read_text() == "x"


def test_jobs_on_one_node_share_a_gpu_only_when_none_is_free(tmp_path):
    def job():
        return gpus.least_shared(tmp_path, ["idle", "busy"])

    with job() as first:
        with job() as second, job() as third, job() as fourth:
            assert (first, second, third, fourth) == ("idle", "busy", "idle", "busy")
        with job() as fifth:
            assert fifth == "busy"


def test_a_job_takes_the_least_loaded_gpu_that_it_can_see(tmp_path, monkeypatch):
    def answer(command, text):
        return "GPU-a, 0\nGPU-b, 900\nGPU-c, 20\n" if command == gpus.LOADS else "b c\n"

    monkeypatch.setattr(gpus, "require_gpus", lambda: 2)
    monkeypatch.setattr(subprocess, "check_output", answer)
    assert gpus.take(tmp_path) == 1


def test_a_restart_waits_until_old_jobs_have_stopped(out, start_run):
    start_run("utils/queue.pl").send_signal(signal.SIGSTOP)  # as if its machine had gone down
    assert still_working(out)
    stop_old_jobs(out)
    assert not still_working(out)


def test_a_relative_config_is_found(out):
    Path("conf/queue.conf").rename("lab.conf")
    with pytest.raises(UserError, match=r"(?s)launcher said.*conf/queue\.conf.*left no log"):
        spread(out, "utils/queue.pl", "write", [1], text="")
    spread(out, "utils/queue.pl --config lab.conf", "write", [1], text="")
    assert (out / "1.txt").exists()


@pytest.mark.parametrize(
    ("cmd", "message"),
    [
        ("no-such.pl --mem 2G", "no-such.pl is not a program"),
        ("", "is empty"),
        ("'run.pl", "quotation mark"),
        ("local --mem 2G", "no options"),
        ("true", "did not finish"),
    ],
)
def test_a_wrong_launcher_is_named(out, cmd, message):
    with pytest.raises(UserError, match=message):
        spread(out, cmd, "write", [1], text="")


def test_a_kaldi_launcher_is_refused_when_no_folder_is_safe_for_it(out, monkeypatch):
    monkeypatch.setenv("ACCENTKALDI_HOME", str(out / "home"))
    with pytest.raises(UserError, match="ACCENTKALDI_HOME"):
        spread(out, "utils/queue.pl", "write", [1], text="")
