"""Our SVR against scikit-learn's own RBF kernel, in CPU time: one speaker-pair-open fold.

Both get the same made-up structures at full band. At the default size the baseline takes minutes.
"""

import argparse
import time

import numpy as np
from sklearn.svm import SVR

from accentkaldi.analysis.evaluation import known_pairs
from accentkaldi.metrics.pair_features import edges_in_band, structural_features
from accentkaldi.structures import svr

SPEAKERS, UNITS, TRAITS = 345, 221, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=4000, help="to fit, and again to predict")
    size = parser.parse_args().pairs

    rng, width = np.random.default_rng(0), edges_in_band(UNITS, UNITS)
    traits = rng.standard_normal((SPEAKERS, TRAITS))
    edges = traits @ rng.standard_normal((TRAITS, width)) / np.sqrt(TRAITS)
    edges = (edges + rng.standard_normal(edges.shape)).astype(np.float32)
    pairs = rng.permutation(known_pairs(np.zeros((SPEAKERS, SPEAKERS))))
    train, test = pairs[:size], pairs[size : 2 * size]
    targets = np.linalg.norm(traits[train[:, 0], :5] - traits[train[:, 1], :5], axis=1)

    began = time.process_time()  # ours includes making the features; the baseline is given them
    blocks = [svr.standardised(block, train, 1 / width) for block in structural_features(edges)]
    model = svr.Svr.fit(svr.rbf(svr.squared_distances(blocks, train)), targets, np.arange(size))
    ours = model.predict_pairs(blocks, train, test)
    our_seconds = time.process_time() - began

    x, x_test = (
        np.hstack([block(some) for block in blocks], dtype=float) for some in (train, test)
    )
    began = time.process_time()
    baseline = SVR(kernel="rbf", gamma=svr.GAMMA, C=svr.COST, epsilon=svr.EPSILON, cache_size=1000)
    baseline.fit(x, (targets - targets.mean()) / targets.std())
    theirs = np.maximum(targets.mean() + targets.std() * baseline.predict(x_test), 0)
    their_seconds = time.process_time() - began

    print(f"{size:,} pairs of {width:,} features fitted, {len(test):,} predicted")
    print(
        f"largest difference: {np.abs(ours - theirs).max() / targets.std():.1e} of the targets' SD"
    )
    print(f"scikit-learn {their_seconds:.1f} s, accentkaldi {our_seconds:.1f} s")
    print(f"{their_seconds / our_seconds:.1f} times faster")


if __name__ == "__main__":
    main()
