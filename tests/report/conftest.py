"""Made-up runs, in which a test chooses the names and the numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from accentkaldi import files
from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.analysis.projection import nearest, project
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages.report import STAGE
from accentkaldi.store.settings import Settings

AWKWARD = [
    *("</script><script>alert(1)", "<img src=x onerror=alert(1)>", "=1+1", "$\\frac$", "it's"),
    *("a_b", "a b", "007", "NA", "13", "1", "#2", "李雷", "(x:1,y);[z]", "Maximiliane_Müller"),
]
GROUPS = ["<b>north</b>", "=south", "$east$"]
PHONES = ["AE", "IY", "R", "TH"]


def make_run(out, names, words=4, groups=GROUPS, **options):
    """The files that the report reads, for speakers scattered round one centre for each group."""
    random, size = np.random.default_rng(0), len(names)
    member = np.arange(size) % len(groups)
    points = 2 * random.normal(size=(len(groups), 6))[member] + random.normal(size=(size, 6))
    distances = squareform(pdist(points))
    run = Run(Settings(out.parent / "my corpus", out, group_by="accent", **options))
    table = {"speaker": names, "accent": np.array(groups)[member], "age": 20 + np.arange(size) % 50}
    table |= {"lat": 52 - 2 * member, "lon": 3 * member, "source": str(out / "tape.wav")}
    files.write_table(out / "data/speakers.csv", pd.DataFrame(table))
    files.write_table(out / "results/skipped.csv", pd.DataFrame(columns=["file", "reason"]))
    for name in ("speaker_distances", "distances/mfcc"):
        files.write_matrix(out / f"results/{name}.csv", pd.DataFrame(distances, names, names))
    _write_alignments(out, names, words)
    _write_map(out, names, words, distances, member + 1)
    return run


def _write_alignments(out, names, words):
    slots = np.arange(words)
    units = pd.DataFrame({"slot": slots, "word": [f"word{slot}" for slot in slots]})
    units["phone"] = np.resize(PHONES, words)
    speakers = pd.DataFrame({"speaker": names, "seconds": 20.0})
    tokens = speakers.assign(utterance=[f"u{i}" for i in range(len(names))]).merge(units, "cross")
    tokens = tokens.assign(position=tokens.slot, unit=tokens.slot, start=30 * tokens.slot)
    tokens["end"] = tokens["start"] + 25
    for name, table in {"tokens": tokens, "units": units, "speakers": speakers}.items():
        files.write_table(out / f"exp/ali/{name}.csv", table)


def _write_map(out, names, words, distances, clusters):
    random, size = np.random.default_rng(1), len(names)
    x, y = project(distances).T
    speakers = {"speaker": names, "cluster": clusters, "x": x, "y": y, "placed": False}
    speakers |= {"strength": distances.mean(1), "words": "word0", "phones": "TH AE"}
    files.write_table(out / "results/speakers.csv", pd.DataFrame(speakers))
    near = [
        (names[a], names[b], distances[a, b]) for a, r in enumerate(nearest(distances)) for b in r
    ]
    table = pd.DataFrame(near, columns=["speaker", "neighbour", "distance"])
    files.write_table(out / "results/map/neighbours.csv", table)
    deviation = random.uniform(0.7, 2, (size, words))
    deviation[0, -1] = np.nan
    sketch = random.integers(-100, 100, (size, words, 8), np.int8)
    step = np.full(words, 0.005)
    files.write_arrays(out / "results/map/parts.npz", deviation=deviation, sketch=sketch, step=step)
    labels = [f"word{slot}" for slot in range(words)]
    marks = {"words": [{"label": "word1"}], "phones": [{"label": "R"}], "support": 0.8}
    summary = {
        "method": "mfcc",
        "learned": False,
        "reference": names[:1],
        "parts": {"kind": "word", "labels": labels, "slots": np.arange(words)},
        "projection": {"faithfulness": 0.8, "neighbours_kept": 0.5},
        "tree": {"linkage": average_linkage(distances), "support": random.random(size - 1)},
        "clusters": [
            {"cluster": k, "size": sum(clusters == k), "typical": names[k - 1], **marks}
            for k in np.unique(clusters)
        ],
        "self_check": [],
    }
    files.write_json(out / "results/map/map.json", summary)


@pytest.fixture(scope="session")
def made_up():
    return make_run


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """A reported run whose names would be markup, formulas or numbers to a careless reader."""
    run = make_run(tmp_path_factory.mktemp("awkward") / "run", AWKWARD)
    lost = run.settings.corpus / "day 1/<i>.wav"
    skipped = pd.DataFrame({"file": [str(lost)], "reason": [f"{lost} holds no /r/, or any speech"]})
    files.write_table(run.out / "results/skipped.csv", skipped)
    files.write_json(run.out / "exp/groups/evaluation.json", {"notes": ["<u>See</u> /srv/x/y.txt"]})
    STAGE.run(run)
    return run
