"""Made-up runs, in which a test chooses the names and the numbers."""

import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from accentkaldi import files
from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.analysis.projection import nearest, project
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages.report import STAGE
from accentkaldi.report.figures import accents
from accentkaldi.report.figures.style import figure
from accentkaldi.store.settings import Settings

AWKWARD = [
    *("</script><script>alert(1)", "<img src=x onerror=alert(1)>", "=1+1", "$\\frac$", "it's"),
    *("a_b", "a b", "007", "NA", "13", "1", "#2", "李雷", "(x:1,y);[z]", "Maximiliane_Müller"),
]
GROUPS = ["<b>north</b>", "=south", "$east$"]
PHONES = ["AE", "IY", "R", "TH"]
PAIR = ["group_a", "group_b", "adjusted", "ci_low", "ci_high", "p_corrected", "confound"]


def make_run(out, names, words=4, groups=GROUPS, sample=None, kind="word", placed=0, **options):
    """The files that the report reads, for speakers scattered round one centre for each group.

    A group may be None. With a `sample`, only so many speakers are in the square tables.
    The last few may be `placed`, as newcomers are.
    """
    random, size = np.random.default_rng(0), len(names)
    member = np.arange(size) % len(groups)
    points = 2 * random.normal(size=(len(groups), 6))[member] + random.normal(size=(size, 6))
    distances, sample = squareform(pdist(points)), sample or size
    options = {"group_by": "accent", "show": ("age", "lat", "lon")} | options
    run = Run(Settings(out.parent / "my corpus", out, **options))
    table = {"speaker": names, "accent": np.array(groups)[member], "age": 20 + np.arange(size) % 50}
    table |= {"lat": 52 - 2 * member, "lon": 3 * member, "source": str(out / "tape.wav")}
    files.write_table(out / "data/speakers.csv", pd.DataFrame(table))
    files.write_table(out / "results/skipped.csv", pd.DataFrame(columns=["file", "reason"]))
    square = pd.DataFrame(distances, names, names).iloc[:sample, :sample]
    for name in ("speaker_distances", "distances/mfcc"):
        files.write_matrix(out / f"results/{name}.csv", square)
    files.write_json(out / "data/audio.json", {"sample_rate": 8000, "bandwidth": 4000})
    files.write_json(out / "data/utterances.json", [])
    _write_alignments(out, names, words)
    _write_map(out, names, words, distances, member % 3 + 1, sample, kind)
    speakers = files.read_table(out / "results/speakers.csv")
    speakers["placed"] |= speakers.index >= size - placed
    files.write_table(out / "results/speakers.csv", speakers)
    return run


def compare_groups(run, pairs):
    """Write the tables of groups, from rows of PAIR. R carries most of each distance."""
    folder, table = run.out / "results", pd.DataFrame(pairs, columns=PAIR)
    table = table.assign(intra=2.0, inter=table["adjusted"] + 2)
    phones = pd.DataFrame({"phone": ["R", "AE", "TH"], "contribution": [3, 1, -1], "note": ""})
    phones = phones.assign(inter=[5, 3, 1], intra_a=[2, 1, 2], intra_b=2)
    names = sorted({*table["group_a"], *table["group_b"]})
    sizes = files.read_table(run.out / "data/speakers.csv")["accent"].value_counts()[names]
    groups = pd.DataFrame({"group": names, "used": sizes.to_numpy(), "left_out": ""})
    files.write_table(folder / "accent_distances.csv", table)
    files.write_table(folder / "accents/phones.csv", table[PAIR[:2]].merge(phones, "cross"))
    files.write_table(folder / "accents/groups.csv", groups)
    linkage = average_linkage(squareform(pdist(np.arange(len(names))[:, None] ** 2)))
    tree = {"names": names, "linkage": linkage, "support": np.ones(len(linkage))}
    trees = {"set_size": 3, "accents": tree, "phonetic": [], "cross_accent": []}
    files.write_json(folder / "accents/trees.json", trees)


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
    files.write_table(out / "results/tokens.csv", tokens[["speaker"]].assign(distance=1.0))


def _write_map(out, names, words, distances, clusters, size, kind):
    random = np.random.default_rng(1)
    x, y = project(distances).T
    speakers = {"speaker": names, "cluster": clusters, "x": x, "y": y}
    speakers |= {"placed": np.arange(len(names)) >= size}
    speakers |= {
        "strength": distances.mean(1),
        "words": "word0" * (kind == "word"),
        "phones": "TH AE",
    }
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
    labels = [f"word{slot}" for slot in range(words)] if kind == "word" else PHONES
    marks = {"words": [{"label": "word1"}], "phones": [{"label": "R"}], "support": 0.8}
    linkage = average_linkage(distances[:size, :size])
    summary = {
        "method": "mfcc",
        "learned": False,
        "reference": names[:1],
        "parts": {"kind": kind, "labels": labels, "slots": np.arange(words)},
        "projection": {"faithfulness": 0.8, "neighbours_kept": 0.5},
        "tree": {"linkage": linkage, "support": random.random(size - 1)},
        "clusters": [
            {"cluster": k, "size": sum(clusters == k), "typical": names[k - 1], **marks}
            for k in np.unique(clusters)
        ],
        "self_check": [],
    }
    files.write_json(out / "results/map/map.json", summary)


@pytest.fixture
def undrawn(monkeypatch):
    """For a test of the page's words, since the figures take most of the time."""
    monkeypatch.setattr("accentkaldi.report.build._draw_figures", lambda *_: None)


@pytest.fixture(scope="session")
def made_up():
    return make_run


@pytest.fixture(scope="session")
def compare():
    return compare_groups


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


@pytest.fixture(scope="session")
def crowded_run(tmp_path_factory):
    """A reported run with what the demo lacks.

    It has different texts, many groups, speakers with no group and beyond the sample, a confound,
    ratings, the results of `mismatch` and `sweep`, skipped files, and private columns.
    """
    groups = [f"group {letter}" for letter in "abcdefghijkl"]
    names, out = [f"speaker{n}" for n in range(150)], tmp_path_factory.mktemp("crowded") / "run"
    options = {"sample": 90, "kind": "phone", "ipa": out, "show": ("shift", "lat", "lon")}
    run = make_run(out, names, groups=[*groups, None, None, None], **options)
    pairs = [
        (a, b, 2 + n / 10, 1, 20, 0.01, "") for n, (a, b) in enumerate(combinations(groups, 2))
    ]
    compare_groups(run, [*pairs[:-1], (*pairs[-1][:-1], "reverberation")])

    table = files.read_table(out / "data/speakers.csv")
    table["contact"] = [f"{name}@example.org" for name in names]
    table["shift"] = np.resize(["/u/fronting", "/o/fronting"], len(names))
    table["sex"] = np.resize(["female", "female", "male"], len(names))
    files.write_table(out / "data/speakers.csv", table)
    lost = pd.DataFrame({"file": [f"lost{n}.wav" for n in range(7)], "reason": "it is silent"})
    files.write_table(out / "results/skipped.csv", lost)
    rated = {"label": "Strength against ratings", "value": -0.8, "ci": [-0.9, -0.7]}
    files.write_json(out / "exp/speaker_map/evaluation.json", {"strength_vs_ratings": rated})

    cells = pd.DataFrame({"group": groups, "sex": "male"})
    models = cells.add_prefix("test_").merge(cells.add_prefix("model_"), "cross")
    files.write_table(out / "results/accents/mismatch.csv", models.assign(phone_error_rate=41.5))
    files.write_table(out / "results/accents/identification.csv", models.assign(percent=8.25))
    shutil.copy(out / "results/distances/mfcc.csv", out / "results/distances/ipa.csv")
    files.write_matrix(
        out / "results/speaker_open/best.csv", pd.DataFrame([[0]], names[:1], names[:1])
    )
    with figure(*(out / f"results/sweep/figure13.{kind}" for kind in ("svg", "pdf"))) as canvas:
        canvas.add_subplot(xlabel="band width")
    shown = {"file": "figure13.svg", "title": "Unseen pairs", "caption": "By band width."}
    files.write_json(out / "results/sweep/figures.json", [shown])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(accents, "MOST_PAIRS", 1)
        STAGE.run(run)
    return run
