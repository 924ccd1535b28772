"""Run directories of format 1, made by the release that wrote them."""

import io
import os
import shutil
import subprocess
import sys
import tarfile

import pandas as pd
import pytest

from accentkaldi import demo, open_run
from accentkaldi.cli.main import main
from accentkaldi.files import FORMAT, read_json

RELEASE = "2f86a5c"
# CHANGELOG.md says how these columns have changed since.
REDEFINED = ["strength", "distance", "words", "phones", "predicted_group", "group_probability"]
NEW_SPEAKER = demo.AUDIO / "scottish_f2.ogg"


@pytest.fixture(scope="module")
def old(checkout, tmp_path_factory):
    """A folder with that release's demo in `run`, and one speaker placed on it in `placed`."""
    folder = tmp_path_factory.mktemp("format1")
    archive = subprocess.run(["git", "-C", checkout, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE}, which this checkout lacks")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "code", filter="data")
    for words in (["demo", "--out", "run"], ["place", "run", NEW_SPEAKER, "--out", "placed"]):
        command = [sys.executable, "-P", "-m", "accentkaldi", *words]
        variables = os.environ | {"PYTHONPATH": str(folder / "code")}
        subprocess.run(command, cwd=folder, env=variables, check=True)
    assert read_json(folder / "run/run.json")["format"] == 1
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(("name", "size"), [("run", 32), ("placed", 33)])
def test_it_opens_whole(old, name, size):
    results = open_run(old / name)
    assert len(results.speakers) == len(results.distances) == len(results.parts["sketch"]) == size
    assert results.speaker_table["latitude"].count() == 32
    assert results.tokens["speaker"].nunique() == results.neighbours["speaker"].nunique() == size
    assert all(len(results.distances_by(method)) == size for method in results.methods)
    assert results.evaluation["best_speaker_open"]["value"] > 0.9 and results.map["clusters"]
    assert len(results.accent_distances) == 6 * (name == "run")
    assert results.settings.features == "mfcc" and results.report.exists()
    assert len(results.reference.landmarks.names) == 32


def test_place_gives_what_it_gave_and_leaves_the_run_alone(old, tmp_path):
    before = contents(old / "run")
    assert main(["place", str(old / "run"), str(NEW_SPEAKER), "--out", str(tmp_path)]) == 0
    assert contents(old / "run") == before
    now, then = open_run(tmp_path), open_run(old / "placed")
    assert now.methods == then.methods
    for table in ("speakers", "distances", "tokens", "speaker_table"):
        expected = getattr(then, table).drop(columns=REDEFINED, errors="ignore")
        pd.testing.assert_frame_equal(getattr(now, table)[expected.columns], expected, atol=2e-3)


def test_a_command_upgrades_it_and_takes_nothing_of_the_users(old, tmp_path):
    run = shutil.copytree(old / "run", tmp_path / "run")
    for name in ("figures/mine.svg", "figures/strength.svg", "accents/mine.csv"):
        (run / "results" / name).write_text("mine")
    assert main(["sweep", str(run), "--pairs", "200"]) == 0

    assert read_json(run / "run.json")["format"] == FORMAT
    assert len(open_run(run).reference.landmarks.names) == 32
    assert "phoneme_accuracy" in open_run(run).evaluation
    pd.testing.assert_frame_equal(open_run(run).speakers, open_run(old / "run").speakers)
    assert (run / "results/figures/mine.svg").read_text() == "mine"
    assert (run / "results/accents/mine.csv").read_text() == "mine"
    assert [file.name for file in contents(run / "kept")] == ["strength.svg"]
