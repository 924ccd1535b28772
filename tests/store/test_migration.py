"""Run directories and references of formats 1 to 3, made by the releases that wrote them."""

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

RELEASES = {1: "2f86a5c", 2: "3b5ce58", 3: "1ffa93f"}
NEW_SPEAKER = demo.AUDIO / "scottish_f2.ogg"


@pytest.fixture(scope="module", params=RELEASES)
def old(request, checkout, tmp_path_factory):
    """A folder with that release's demo in `run`, and one speaker placed on it in `placed`."""
    folder, release = tmp_path_factory.mktemp(f"format{request.param}_"), RELEASES[request.param]
    archive = subprocess.run(["git", "-C", checkout, "archive", release], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {release}, which this checkout lacks")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "code", filter="data")
    for words in (["demo", "--out", "run"], ["place", "run", NEW_SPEAKER, "--out", "placed"]):
        command = [sys.executable, "-P", "-m", "accentkaldi", *words]
        variables = os.environ | {"PYTHONPATH": str(folder / "code")}
        subprocess.run(command, cwd=folder, env=variables, check=True)
    assert read_json(folder / "run/run.json")["format"] == request.param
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
    assert len(results.reference.speakers.names) == 32


@pytest.mark.parametrize("base", ["run", "run/reference"])
def test_it_takes_a_new_speaker_as_it_did_and_is_left_alone(old, tmp_path, base):
    if not (old / base).exists():
        pytest.skip("format 1 had no folder for its reference")
    before = contents(old / "run")
    assert main(["place", str(old / base), str(NEW_SPEAKER), "--out", str(tmp_path)]) == 0
    assert contents(old / "run") == before
    now, then = open_run(tmp_path), open_run(old / "placed")
    assert now.methods == then.methods and now.speakers.index.equals(then.speakers.index)
    # The model is fitted again, so its figures agree with the earlier ones but are not the same.
    assert now.distances.stack().corr(then.distances.stack()) > 0.9
    new = now.speakers.iloc[-1]
    assert (new["nearest"], new["predicted_group"]) == (NEW_SPEAKER.stem, "scottish")
    assert now.distances.iloc[-1][NEW_SPEAKER.stem] < 0.4 * now.distances.iloc[-1].median()
    assert new["strength"] == pytest.approx(now.speakers["strength"][NEW_SPEAKER.stem], rel=0.1)
    assert now.speaker_table["accent"].count() == 32
    assert set(now.vowels.get("vowel", ())) >= set(then.vowels.get("vowel", ()))
    assert now.vowels.empty == then.vowels.empty


def test_a_command_upgrades_it_and_takes_nothing_of_the_users(old, tmp_path):
    run = shutil.copytree(old / "run", tmp_path / "run")
    for name in ("figures/mine.svg", "figures/strength.svg", "accents/mine.csv"):
        (run / "results" / name).write_text("mine")
    assert main(["sweep", str(run), "--pairs", "200"]) == 0

    assert read_json(run / "run.json")["format"] == FORMAT
    assert len(open_run(run).reference.speakers.names) == 32
    assert "phoneme_accuracy" in open_run(run).evaluation
    pd.testing.assert_frame_equal(open_run(run).speakers, open_run(old / "run").speakers)
    assert (run / "results/figures/mine.svg").read_text() == "mine"
    assert (run / "results/accents/mine.csv").read_text() == "mine"
    assert [file.name for file in contents(run / "kept")] == ["strength.svg"]
