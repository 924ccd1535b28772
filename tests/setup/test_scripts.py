"""run.sh and path.sh."""

import shutil
import subprocess

import pytest

from accentkaldi import __version__
from accentkaldi.cli.parser import build_parser
from accentkaldi.pipeline.stages import NAMES


@pytest.fixture
def recipe(tmp_path, checkout):
    """run.sh, beside a path.sh whose `accentkaldi` prints its arguments."""
    folder = tmp_path / "a recipe"
    folder.mkdir()
    for name in ("run.sh", "cmd.sh"):
        shutil.copy(checkout / name, folder)
    (folder / "path.sh").write_text('PATH="$here:$PATH"')
    (folder / "accentkaldi").write_text('#!/bin/sh\nprintf "%s\\n" "$@"')
    (folder / "accentkaldi").chmod(0o755)
    return folder


def parsed(recipe, *words):
    printed = subprocess.check_output([recipe / "run.sh", *words], text=True, cwd="/")
    return build_parser().parse_args(printed.splitlines())


@pytest.mark.parametrize("words", [[], ["--out", "a b"]])
def test_without_a_corpus_it_runs_every_stage_of_the_demo(recipe, words):
    arguments = parsed(recipe, *words)
    assert arguments.command == "demo"
    assert tuple(arguments.stages) == NAMES


@pytest.mark.parametrize("corpus", [["--corpus", "-my $(corpus)"], ["--corpus=-my $(corpus)"]])
def test_paths_arrive_as_typed(recipe, corpus):
    arguments = parsed(recipe, "--out", "it's *", *corpus, "--nj", "3")
    assert (str(arguments.corpus), str(arguments.out)) == ("-my $(corpus)", "it's *")
    assert arguments.nj == 3


def test_an_empty_corpus_is_not_taken_for_the_demo(recipe):
    result = subprocess.run([recipe / "run.sh", "--corpus", ""], capture_output=True, text=True)
    assert result.returncode and "--corpus needs a folder" in result.stderr


@pytest.mark.parametrize("words", [["--text", "passage.txt"], ["place", "out", "new"]])
def test_a_forgotten_corpus_is_not_taken_for_the_demo(recipe, words):
    result = subprocess.run([recipe / "run.sh", *words], capture_output=True, text=True)
    assert result.returncode and "needs --corpus" in result.stderr


def test_cmd_sh_names_the_launcher_unless_the_option_does(recipe):
    (recipe / "cmd.sh").write_text('export train_cmd="queue.pl --mem 2G"')
    assert parsed(recipe).cmd == "queue.pl --mem 2G"
    assert parsed(recipe, "--cmd", "local").cmd == "local"


def test_help_lists_the_options(checkout, tmp_path):
    text = subprocess.check_output([checkout / "run.sh", "--help"], text=True, cwd=tmp_path)
    assert "--corpus DIR" in text and "--group-by COLUMN" in text


def test_path_sh_works_from_any_directory(checkout, tmp_path):
    script = 'unset PYTHONPATH; . "$0" && accentkaldi --version && python3 -c "import accentkaldi"'
    printed = subprocess.check_output(["bash", "-c", script, checkout / "path.sh"], cwd=tmp_path)
    assert printed.decode().strip() == __version__
