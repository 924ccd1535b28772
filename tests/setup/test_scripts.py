"""run.sh and path.sh."""

import os
import shutil
import subprocess
import sys

import pytest

from accentkaldi import __version__, demo, open_run
from accentkaldi.cli.parser import build_parser
from accentkaldi.pipeline.stages import NAMES

STAND_IN = """#!/bin/bash
printf '%s\\0' "$@" >>"$0.log" && echo >>"$0.log"
[ "$1" != stage ] || exit 0
mkdir -p 'a b' && printf %s "${RIVAL:-$ACCENTKALDI_SCRIPT}" >'a b/.accentkaldi.hold'
printf '%s\\0' 'a b' "${FIRST:-0}" "${LAST:-12}" --nj=3
"""


@pytest.fixture
def recipe(tmp_path, checkout):
    """run.sh, beside a path.sh whose `accentkaldi` only notes its arguments."""
    folder = tmp_path / "a recipe"
    folder.mkdir()
    for name in ("run.sh", "cmd.sh"):
        shutil.copy(checkout / name, folder)
    (folder / "path.sh").write_text('PATH="$here:$PATH"')
    (folder / "accentkaldi").write_text(STAND_IN)
    (folder / "accentkaldi").chmod(0o755)
    return folder


def commands(recipe, *words, **variables):
    variables = os.environ | variables
    subprocess.run([recipe / "run.sh", *words], cwd=recipe.parent, env=variables, check=True)
    lines = (recipe / "accentkaldi.log").read_text().splitlines()
    (recipe / "accentkaldi.log").unlink()
    return [build_parser().parse_args(line.split("\0")[:-1]) for line in lines]


def parsed(recipe, *words):
    return commands(recipe, *words)[0]


@pytest.mark.parametrize("words", [[], ["--out", "a b"]])
def test_without_a_corpus_it_runs_every_stage_of_the_demo(recipe, words):
    first, *stages = commands(recipe, *words)
    assert first.command == "demo" and first.only_record
    assert [(own.name, str(own.folder), own.nj) for own in stages] == [(n, "a b", 3) for n in NAMES]


def test_it_runs_only_the_stages_that_were_asked_for(recipe):
    assert [own.name for own in commands(recipe, FIRST="3", LAST="4")[1:]] == ["mfcc", "train"]


def test_it_gives_way_to_a_script_that_recorded_its_options_later(recipe):
    with pytest.raises(subprocess.CalledProcessError):
        commands(recipe, RIVAL="another script")
    assert "stage" not in (recipe / "accentkaldi.log").read_text()


def test_no_other_run_gets_in_between_two_stages(checkout, tmp_path):
    for corpus, name in ("ours", "american_f1"), ("theirs", "english_m1"):
        (tmp_path / corpus).mkdir()
        shutil.copy(demo.AUDIO / f"{name}.ogg", tmp_path / corpus)
    for name in ("path.sh", "cmd.sh"):
        (tmp_path / name).symlink_to(checkout / name)
    line = '  accentkaldi stage data "$dir" "${how[@]}"\n'
    script = (checkout / "run.sh").read_text().replace(line, f"echo waiting; read -r\n{line}")
    (tmp_path / "run.sh").write_text(script)
    options = "--out", "out", "--text", demo.OPTIONS["text"], "--features=mfcc", "--stop-stage=0"
    how = {"cwd": tmp_path, "text": True, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    rivals = [checkout / "run.sh", "--corpus"], [sys.executable, "-m", "accentkaldi", "run"]
    with subprocess.Popen(["bash", "run.sh", "--corpus", "ours", *options], **how) as first:
        assert first.stdout.readline() == "waiting\n"
        for rival in rivals:
            second = subprocess.run([*rival, "theirs", *options], stderr=subprocess.PIPE, **how)
            assert second.returncode == 1 and "Another run" in second.stderr
        first.communicate("\n")
    assert first.returncode == 0 and not (tmp_path / "out/.accentkaldi.hold").exists()
    assert (tmp_path / "out/data/all/spk2utt").read_text().startswith("american_f1")


def test_a_user_adds_a_line_and_runs_one_stage_alone(checkout, tmp_path):
    def call(*words):
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stderr

    (tmp_path / "audio").mkdir()
    for name in ("american_f1", "english_m1", "scottish_m1"):
        shutil.copy(demo.AUDIO / f"{name}.ogg", tmp_path / "audio")
    for name in ("path.sh", "cmd.sh"):
        (tmp_path / name).symlink_to(checkout / name)
    line = '  accentkaldi stage lang "$dir" "${how[@]}"\n'
    mine = "  sed -i 's/^the DH AH$/the D AH/; /^the DH IY/d' \"$dir/data/lang/lexicon.txt\"\n"
    (tmp_path / "run.sh").write_text((checkout / "run.sh").read_text().replace(line, line + mine))
    options = "--corpus", "audio", "--out", "out", "--text", demo.OPTIONS["text"]
    assert call("bash", "run.sh", *options, "--features", "mfcc")[0] == 0
    assert set(open_run(tmp_path / "out").tokens.query("word == 'the'")["phone"]) == {"D", "AH"}

    stage = sys.executable, "-m", "accentkaldi", "stage"
    assert "(up to date)" in call(*stage, "structure", "out")[1]
    (distances := tmp_path / "out/results/distances/structure_d1.csv").unlink()
    assert call(*stage, "structure", "out")[0] == 0 and distances.exists()
    assert len(open_run(tmp_path / "out").speakers) == 3

    shutil.rmtree(tmp_path / "out/exp/mono")
    assert "needs exp/mono" in call(*stage, "align", "out")[1]
    assert "the stage align reads has changed" in call(*stage, "report", "out")[1]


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
