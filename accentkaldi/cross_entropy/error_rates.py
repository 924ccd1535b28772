"""Tables 3 and 4 of Ghorshi, Vaseghi and Yan: recognition and identification across accents."""

import numpy as np
import pandas as pd

FOLDS = 5
MOST_TESTED = 30  # speakers of one accent and sex
PIECE_FRAMES = 500
TEST, MODEL = ["test_group", "test_sex"], ["model_group", "model_sex"]


def plan_folds(cell: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The fold that tests each speaker (or -1), and a mask (folds, cells, speakers) of trainers.

    All models have the same number of speakers, so that none wins by its size.
    """
    sizes = np.bincount(cell)
    folds = min(FOLDS, int(sizes.min()))
    trainers = sizes.min() * (folds - 1) // folds
    fold = np.full(len(cell), -1)
    training = np.zeros((folds, len(sizes), len(cell)), bool)
    for number in range(len(sizes)):
        tested = random.permutation(np.flatnonzero(cell == number))[:MOST_TESTED]
        fold[tested] = np.arange(len(tested)) % folds
        for held_out in range(folds):
            others = np.flatnonzero((cell == number) & (fold != held_out))
            training[held_out, number, random.choice(others, trainers, replace=False)] = True
    return fold, training


def cut_pieces(tokens: pd.DataFrame) -> pd.Series:
    """Number the tokens' pieces: about five seconds of one speaker, in whole words."""
    frames = (tokens["end"] - tokens["start"]).groupby(tokens["speaker"])
    total = frames.transform("sum")
    words = [tokens["utterance"], tokens["position"]]
    before = (frames.cumsum() - frames.obj).groupby(words).transform("first")
    part = before * (total / PIECE_FRAMES).round().clip(lower=1) // total
    return tokens.groupby([tokens["speaker"], part]).ngroup()


def error_rates(decoded: pd.DataFrame) -> pd.DataFrame:
    """Table 3. `decoded` has a row for each piece and model."""
    table = decoded.groupby(MODEL + TEST).agg(
        errors=("errors", "sum"), phones=("phones", "sum"), speakers=("speaker", "nunique")
    )
    table.insert(0, "phone_error_rate", 100 * table.pop("errors") / table["phones"])
    return table.reset_index()


def identified(decoded: pd.DataFrame) -> pd.DataFrame:
    """For each piece, the row of the model that finds it most likely."""
    return decoded.loc[decoded.groupby("piece")["likelihood"].idxmax()]


def confusions(decoded: pd.DataFrame) -> pd.DataFrame:
    """Table 4, with a row for each kind of speaker and each model."""
    every = decoded.groupby(TEST + MODEL).size().index
    pieces = identified(decoded).groupby(TEST + MODEL).size().reindex(every, fill_value=0)
    percent = 100 * pieces / pieces.groupby(TEST).transform("sum")
    return pd.DataFrame({"pieces": pieces, "percent": percent}).reset_index()


def accuracy(decoded: pd.DataFrame, random: np.random.Generator) -> tuple[float, np.ndarray]:
    """The share of pieces given their own accent, with accents and then speakers counted equally.

    Its 95% interval resamples the test speakers.
    """
    best = identified(decoded)
    right = best["model_group"] == best["test_group"]
    speakers = right.groupby([best["test_group"], best["speaker"]]).mean().groupby("test_group")
    resampled = [random.choice(shares, (2000, len(shares))).mean(1) for _, shares in speakers]
    return speakers.mean().mean(), np.quantile(np.mean(resampled, 0), [0.025, 0.975])
