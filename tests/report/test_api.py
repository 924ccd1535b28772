import re
import shutil
import subprocess
import sys

import pytest

import accentkaldi
from accentkaldi import UserError, demo
from accentkaldi.store.results import Results


def test_the_documented_examples(demo_run, checkout, tmp_path, monkeypatch):
    shutil.copytree(demo_run, tmp_path / "accentkaldi-demo")  # so that `run` has little to do
    monkeypatch.chdir(tmp_path)
    page, made = (checkout / "docs/python.md").read_text("utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, made)
    assert made["strength"].idxmin() == "american"
    assert made["nearest"].index[0].startswith("scottish")
    assert len(made["r_by_accent"]) == 4
    assert made["d1"].shape == (32, 32)
    assert made["placed"].speakers.loc["scottish_f2_new", "nearest"] == "scottish_f2"
    assert (made["likeliest"] == made["true_accent"]).mean() > 0.9
    nearest = (tmp_path / "nearest.list").read_text().split()
    assert len(nearest) > 4 and all(key.startswith("scottish") for key in nearest)
    assert made["positions"].shape == (5, 2)
    assert made["bits"] > 0
    assert made["between_speakers"][0, 1] > 0


def test_a_mistake_is_a_user_error(tmp_path):
    with pytest.raises(UserError, match="not a run directory"):
        accentkaldi.open_run(tmp_path)
    with pytest.raises(UserError, match="mfcc"):
        accentkaldi.run(demo.AUDIO, tmp_path, features="plp")
    with pytest.raises(UserError, match="--colour"):
        accentkaldi.run(demo.AUDIO, tmp_path, colour="red")


def test_names_come_back_as_typed(awkward_run):
    results = Results(awkward_run.settings)
    names = list(results.speakers.index)
    assert {"007", "NA", "=1+1", "1"} <= set(names)
    assert list(results.distances) == list(results.speaker_table.index) == names
    assert set(results.neighbours["neighbour"]) == set(names)
    assert results.accent_distances.empty
    with pytest.raises(UserError, match="holds mfcc"):
        results.distances_by("ipa")


def test_placing_imports_nothing_that_only_fitting_needs(demo_run, tmp_path):
    program = (
        "import sys; from accentkaldi.cli.main import main; assert main(sys.argv[1:]) == 0; "
        "print({'scipy.stats', 'sklearn', 'torch'} & sys.modules.keys())"
    )
    place = "place", demo_run, demo.AUDIO / "scottish_f2.ogg", "--out", tmp_path / "placed"
    assert subprocess.check_output([sys.executable, "-c", program, *place], text=True) == "set()\n"


def test_a_reader_that_stops_early_is_no_error(demo_run):
    command = sys.executable, "-m", "accentkaldi", "select", demo_run, "--hours=1", "--balanced"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 141


def test_imports_are_light():
    """`--help` must not wait for numpy, and a plain pip install has no Kaldi or matplotlib."""
    program = (
        "import sys, accentkaldi; print('numpy' in sys.modules); import accentkaldi.store.results; "
        "import accentkaldi.store.migration; "
        "print({'_kalpy', 'torch', 'matplotlib', 'jinja2', 'tqdm', 'regex'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\nset()\n"
