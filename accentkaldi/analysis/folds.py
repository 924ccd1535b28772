"""Cross-validation: each fold is held out in turn."""

import numpy as np

Split = tuple[np.ndarray, np.ndarray]  # the positions to train on, and those to test


def splits_of(folds: np.ndarray) -> list[Split]:
    """As scikit-learn's PredefinedSplit gives them, which is slow to import."""
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]
