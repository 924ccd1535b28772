"""A stage replaces its own files, and nobody else's."""

import errno
import os
import re
import shutil
from collections import namedtuple
from pathlib import Path

import pytest

import accentkaldi
from accentkaldi.errors import UserError
from accentkaldi.files import atomic, write_text
from accentkaldi.pipeline.stages import NAMES, stage_named
from accentkaldi.store.stamps import Stamps


def stage(out, *names, text="ours"):
    with Stamps(out).replacing("stage", ["results"], inputs={"text": text}):
        for name in names:
            write_text(out / "results" / name, text)


def files(folder):
    return {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_its_old_files_go_and_the_users_stay(tmp_path):
    stage(tmp_path, "a", "old/b")
    write_text(tmp_path / "results/old/mine", "mine")
    assert Stamps(tmp_path).is_current("stage", {"text": "ours"})
    for _ in range(2):
        stage(tmp_path, "a", text="new")
    assert files(tmp_path / "results") == {"a": "new", "mine": "mine"}
    assert not (tmp_path / "kept").exists()


def test_what_the_user_writes_while_a_stage_runs_is_not_the_stages(tmp_path):
    with Stamps(tmp_path).replacing("stage", ["results"], {}):
        for name in "ab":
            write_text(tmp_path / "results" / name, "ours")
        for name in ("b", "mine"):
            (tmp_path / "results" / name).write_text("mine")
        os.utime(tmp_path / "results/b", ns=(0, 0))  # a clock's tick may span both writes
    stage(tmp_path, "a", "b")
    assert files(tmp_path / "results") == {"a": "ours", "b": "ours", "mine": "mine"}
    assert files(tmp_path / "kept") == {"b": "mine"}


def test_a_run_owns_all_that_its_stages_and_their_jobs_wrote(demo_run):
    stages = map(stage_named, NAMES)
    stamps = Stamps(demo_run)
    found = stamps._matches([pattern for own in stages for pattern in own.writes])
    assert len(found) > 100 and set(found) - set(stamps.written) == set()


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_run_opens_after_git_has_changed_its_line_ends(demo_run, tmp_path, mark):
    shutil.copytree(demo_run / "results", tmp_path / "results")
    (tmp_path / "run.json").write_bytes(mark + (demo_run / "run.json").read_bytes())
    for file in (tmp_path / "run.json", tmp_path / "results/speakers.csv"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert accentkaldi.open_run(tmp_path).speakers.equals(accentkaldi.open_run(demo_run).speakers)


def test_an_edited_file_and_one_whose_name_is_needed_are_kept(tmp_path, caplog):
    stage(tmp_path, "a", "b")
    for name in "bc":
        write_text(tmp_path / "results" / name, "mine")
    assert not Stamps(tmp_path).is_current("stage", {"text": "ours"})
    stage(tmp_path, "a", "c")
    assert files(tmp_path / "results") == {"a": "ours", "c": "ours"}
    assert files(tmp_path / "kept") == {"b": "mine", "c": "mine"}
    assert all(str(path) in caplog.text for path in tmp_path.glob("kept/*/results/*"))


def test_a_failed_stage_is_not_current_and_gives_the_users_files_back(tmp_path):
    stage(tmp_path, "a")
    write_text(tmp_path / "results/mine", "mine")
    with pytest.raises(ZeroDivisionError), Stamps(tmp_path).replacing("stage", ["results"], {}):
        write_text(tmp_path / "results/half", "half")
        raise ZeroDivisionError
    assert files(tmp_path / "results") == {"half": "half", "mine": "mine"}
    assert not Stamps(tmp_path).is_current("stage", {})
    stage(tmp_path, "a")
    assert files(tmp_path / "results") == {"a": "ours", "mine": "mine"}


def test_after_a_kill_nothing_is_lost_and_no_leavings_pass_for_results(tmp_path):
    stage(tmp_path, "a")
    write_text(tmp_path / "results/mine", "mine")
    killed = Stamps(tmp_path).replacing("stage", ["results"], {})
    killed.__enter__()
    for name in ("a", "doubtful", ".partial-1"):
        write_text(tmp_path / "results" / name, "ours")
    stage(tmp_path, "a")
    assert files(tmp_path / "results") == {"a": "ours", "mine": "mine"}
    assert files(tmp_path / "kept") == {"doubtful": "ours"}


def test_a_withdrawn_stage_takes_only_its_own_files(tmp_path):
    stage(tmp_path, "a")
    write_text(tmp_path / "results/mine", "mine")
    Stamps(tmp_path).withdraw("stage", ["results"])
    assert files(tmp_path / "results") == {"mine": "mine"}


@pytest.mark.parametrize(
    ("error", "free"), [(OSError(errno.EDQUOT, "quota"), 10**9), (RuntimeError("kaldi"), 4096)]
)
def test_a_full_disk_is_named_whoever_finds_it(tmp_path, monkeypatch, error, free):
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(free))
    with pytest.raises(UserError, match="is full"), atomic(tmp_path / "file") as partial:
        partial.touch()
        raise error
    assert not list(tmp_path.iterdir())


def test_only_the_store_spells_out_paths_in_a_run():
    package = Path(accentkaldi.__file__).parent
    spelt = {
        str(file.relative_to(package))
        for file in package.rglob("*.py")
        if re.search(r"""["'](exp|data|results)/""", file.read_text("utf-8"))
    }
    # The last of these looks in a lab's own Kaldi recipe.
    assert spelt == {"store/paths.py", "store/migration.py", "kaldi/lab/directory.py"}
