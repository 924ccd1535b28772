"""Cut the trees of D1 and D2, score the clusters, and draw both: `score.py RUN_DIR OUT_DIR`."""

import sys
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import cut_tree
from sklearn.metrics import adjusted_rand_score

from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.files import read_matrix
from accentkaldi.kaldi.archives import read_matrices
from accentkaldi.metrics.gaussians import Gaussians
from accentkaldi.metrics.structure import absolute_distances, structural_distances
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.report.figures.style import figure, look
from accentkaldi.report.trees import plot_dendrogram, tree_height
from accentkaldi.store.inputs import read_alignments


def vowel_models(run: Path, aligned: Tokens) -> tuple[Gaussians, np.ndarray]:
    """As in the paper: one Gaussian for the vowel of each word, on MFCCs with no normalisation."""
    mfccs = {}
    for archive in run.glob("exp/mfcc/raw_mfcc.*.ark"):
        mfccs |= read_matrices(archive)
    vowels = aligned.table[aligned.table["phone"].str.match("[AEIOU]")]
    vowels = vowels.drop_duplicates(["utterance", "position"])  # the first of "about"
    words = sorted(set(vowels["word"]))
    spoken = np.zeros((len(aligned.speakers), len(words)), bool)
    mean, variance = np.ones((2, *spoken.shape, 1, next(iter(mfccs.values())).shape[1]))
    for (speaker, word), own in vowels.groupby(["speaker", "word"]):
        frames = np.vstack([mfccs[t.utterance][t.start : t.end] for t in own.itertuples()])
        at = aligned.speakers.index.get_loc(speaker), words.index(word)
        mean[at], variance[at], spoken[at] = frames.mean(0), frames.var(0), True
    return Gaussians(mean, variance), spoken


def report(title: str, linkage: np.ndarray, names: list[str]) -> None:
    voices, patterns = zip(*names, strict=True)  # a name is a letter and a digit
    scores = (
        adjusted_rand_score(truth, cut_tree(linkage, len(set(truth))).ravel())
        for truth in (patterns, voices)
    )
    print("{:28} {:8.2f} {:7.2f}".format(title, *scores))


def main(run: Path, out: Path) -> None:
    aligned = read_alignments(run)
    names, vowels = list(aligned.speakers.index), vowel_models(run, aligned)
    print("adjusted Rand index          patterns  voices")
    for method, distances in (("D1", structural_distances), ("D2", absolute_distances)):
        linkage = average_linkage(distances(*vowels))
        report(f"{method}, the 11 vowels", linkage, names)
        whole = read_matrix(run / f"results/distances/structure_{method.lower()}.csv")
        report(f"{method}, the whole passage", average_linkage(whole.to_numpy()), names)
        with figure(out / f"{method.lower()}.svg", size=(5, tree_height(len(names)))) as canvas:
            axes = canvas.add_subplot(xlabel=f"{method} between vowel systems")
            axes.set_title("Synthetic voices A to L, coloured by vowel pattern 1 to 8")
            plot_dendrogram(axes, linkage, names, [look(int(p) - 1)[0] for _, p in names])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
