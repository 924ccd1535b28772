"""Each export is read back by a program that shares no code with ours."""

import shutil
import subprocess

import dendropy
import numpy as np
import pandas as pd
import parselmouth
import pytest
from Bio import Phylo
from commonnexus import Nexus
from parselmouth.praat import call
from scipy.cluster.hierarchy import cophenet, leaves_list, linkage
from scipy.spatial.distance import squareform

from accentkaldi import open_run
from accentkaldi.files import read_table
from accentkaldi.report.exports import nexus_names, phylip_names
from accentkaldi.report.trees import newick, node_places
from accentkaldi.store.results import Results


@pytest.fixture(scope="module")
def results(awkward_run):
    return Results(awkward_run.settings)


def path_lengths(tree, names):
    between, taxa = tree.phylogenetic_distance_matrix(), {t.label: t for t in tree.taxon_namespace}
    return np.array([[between(taxa[a], taxa[b]) for b in names] for a in names])


def join_heights(results):
    return squareform(cophenet(np.array(results.map["tree"]["linkage"])))


@pytest.mark.parametrize(("suffix", "schema"), [("nwk", "newick"), ("nex", "nexus")])
def test_dendropy_reads_the_tree(results, suffix, schema):
    tree = dendropy.Tree.get(path=results.folder / f"exports/speakers.{suffix}", schema=schema)
    names = results.speakers.index
    lengths = path_lengths(tree, nexus_names(names) if schema == "nexus" else names)
    assert lengths == pytest.approx(join_heights(results), rel=1e-4)


def test_biopython_reads_names_and_support(results):
    tree = Phylo.read(results.folder / "exports/speakers.nwk", "newick")
    assert sorted(leaf.name for leaf in tree.get_terminals()) == sorted(results.speakers.index)
    support = sorted(round(100 * share) for share in results.map["tree"]["support"])
    assert sorted(clade.confidence for clade in tree.get_nonterminals()) == support


def test_a_branch_that_is_not_claimed_has_no_support(demo_run):
    results = open_run(demo_run)
    tree = Phylo.read(results.folder / "exports/speakers.nwk", "newick")
    written = [c.confidence for c in tree.get_nonterminals() if c.confidence is not None]
    stored = [round(100 * share) for share in results.map["tree"]["support"] if share is not None]
    assert sorted(written) == sorted(stored) and min(written) > 0 and len(written) < 20


def test_commonnexus_reads_the_distances(results):
    matrix = Nexus.from_file(results.folder / "exports/speakers.nex").DISTANCES.get_matrix()
    read = pd.DataFrame(matrix).astype(float)
    assert [name.removeprefix("no. ") for name in read] == list(results.distances)
    assert read.to_numpy() == pytest.approx(results.distances.to_numpy(), abs=1e-6)


@pytest.mark.skipif(not shutil.which("phylip"), reason="needs Debian's phylip")
def test_phylip_builds_our_tree_from_our_matrix(results, tmp_path):
    shutil.copy(results.folder / "exports/speakers.phy", tmp_path / "infile")
    upgma = "N\nY\n"
    subprocess.run(["phylip", "neighbor"], input=upgma, text=True, cwd=tmp_path, check=True)
    tree = dendropy.Tree.get(path=tmp_path / "outtree", schema="newick", preserve_underscores=True)
    key = read_table(results.folder / "exports/speakers.phy.names.csv", text=None)
    assert list(key["name"]) == list(results.speakers.index)
    assert path_lengths(tree, key["phylip"]) == pytest.approx(join_heights(results), abs=1e-3)


def test_phylip_names_stay_distinct():
    names = ["short", "a b", "ab", "李", "王", *(f"portuguese{number}" for number in range(1200))]
    fitted = phylip_names(names)
    assert fitted[:3] == ["short", "ab~2", "ab"]
    assert len(set(fitted)) == len(names)
    assert max(map(len, fitted)) == 10


def test_nexus_names_stay_distinct():
    assert nexus_names(["Al", "al", "2", "Bo"]) == ["Al (1)", "al (2)", "no. 2", "Bo"]


def test_the_gabmap_table_meets_the_rules_of_its_upload(results):
    """Gabmap skips lines that start with #, and compares the two triangles as text."""
    text = (results.folder / "exports/speakers.gabmap.tsv").read_text("utf-8")
    header, *rows = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    labels, cells = [row[0] for row in rows], np.array([row[1:] for row in rows])
    assert header == ["", *labels]
    assert [label.removeprefix("'") for label in labels] == list(results.speakers.index)
    assert "'=1+1" in labels
    assert (cells == cells.T).all()
    assert cells.astype(float) == pytest.approx(results.distances.to_numpy(), abs=1e-6)


def test_accent_exports_hold_the_accent_table(demo_run):
    results = open_run(demo_run)
    matrix = Nexus.from_file(results.folder / "exports/accents.nex").DISTANCES.get_matrix()
    assert len(results.accent_distances) == 6
    for pair in results.accent_distances.itertuples():
        read = float(matrix[pair.group_b][pair.group_a])
        assert read == pytest.approx(max(pair.adjusted, 0), abs=1e-5)
    trees = [Phylo.read(path, "newick") for path in results.folder.glob("exports/p*.nwk")]
    assert len(trees) == 4 + 6
    assert min(tree.count_terminals() for tree in trees) > 10


def test_praat_reads_the_textgrids(demo_run):
    grid = parselmouth.read(str(next(demo_run.glob("results/textgrids/**/*.TextGrid"))))
    intervals = range(1, call(grid, "Get number of intervals", 1) + 1)
    labels = [call(grid, "Get label of interval", 1, interval) for interval in intervals]
    assert list(filter(None, labels))[:3] == ["last", "thursday", "my"]


def test_leaves_stand_in_scipys_order():
    tree = linkage(np.random.default_rng(0).random((30, 3)), "average")
    assert list(np.argsort(node_places(tree)[:30])) == list(leaves_list(tree))


def test_a_chain_of_4000_leaves_needs_no_recursion():
    chain = np.array([[row + 1, 3999 + row if row else 0, row, row + 2] for row in range(3999)])
    assert newick(chain, [f"s{leaf}" for leaf in range(4000)]).count("(") == 3999


def test_no_branch_is_negative():
    inverted = np.array([[0, 1, 2.0, 2], [2, 3, -1.0, 3]])
    assert newick(inverted, ["a", "b", "c"]) == "(c:1,(a:1,b:1):0);\n"
