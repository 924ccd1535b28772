"""What a recogniser's errors go with: the accent, the recording, and ways of saying a sound."""

from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.sparse import csr_array

from accentkaldi.analysis.inference import SMALLEST_GROUP, bootstrap
from accentkaldi.asr.word_errors import is_wrong

FEWEST_TO_EXPLAIN = 20  # speakers
RESAMPLES = 1000
FITTING_ROUNDS = 30


def shares(speakers: pd.DataFrame, quality: list[str], seed: int) -> dict[str, Any]:
    """How much of the variance in the speakers' `wer` goes with `strength` and with `quality`.

    Everything is ranked, so that one failed recording cannot decide it. The number of `words` is
    allowed for first, since it sways both a rate's rank and a strength.
    """
    ranks = speakers[["wer", "words", "strength", *quality]].dropna().rank(pct=True)
    ranks = ranks.loc[:, ranks.nunique() > 1]
    if len(ranks) < FEWEST_TO_EXPLAIN or not {"wer", "strength"} <= set(ranks):
        return {}
    size, values = len(ranks), np.column_stack([ranks, np.ones(len(ranks))])
    accent, recording = (np.flatnonzero(ranks.columns.isin(n)) for n in (["strength"], quality))
    always = [*np.flatnonzero(ranks.columns == "words"), -1]
    models = [[*always, *more] for more in ([], accent, recording, [*accent, *recording])]
    freedom = size - np.array([len(model) for model in models])

    def left_over(counts: np.ndarray) -> np.ndarray:
        """The sum of squares that each model leaves."""
        sums = values.T * counts @ values
        fits = (np.linalg.pinv(sums[np.ix_(m, m)]) @ sums[m, 0] @ sums[m, 0] for m in models)
        return (sums[0, 0] - np.array(list(fits))).clip(1e-12)

    def split(squares: np.ndarray) -> np.ndarray:
        total, after_accent, after_recording, rest = squares / freedom
        unique = np.array([after_recording - rest, after_accent - rest])
        return np.array([*unique, total - rest - unique.sum(), rest]) / total

    squares = left_over(np.ones(size))
    found = split(squares)
    resampled = bootstrap(lambda counts: split(left_over(counts)), size, seed, RESAMPLES)
    # A resample repeats speakers, and so fits better than the speakers themselves do.
    bounds = np.quantile(resampled - resampled.mean(0) + found, [0.025, 0.975], axis=0).T
    names = ("accent", "recording", "both", "neither")
    result = {
        name: {"share": share, "ci": ci}
        for name, share, ci in zip(names, found.clip(0, 1), bounds.clip(0, 1), strict=True)
    }
    for name, without, added in (("accent", 2, len(accent)), ("recording", 1, len(recording))):
        ratio = (squares[without] - squares[3]) / max(added, 1) / (squares[3] / freedom[3])
        result[name]["p_corrected"] = min(2 * scipy.stats.f.sf(ratio, max(added, 1), freedom[3]), 1)
    return {"speakers": size, **result, "correlations": ranks.corr()["wer"][1:].to_dict()}


def by_variant(words: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    """Whether a word fails more often when it is said with a variant. `variants` has the `row`
    of `words`, a `phone` of that word, and the other phone that was `heard` for it.

    Speakers with many variants have more errors everywhere, and some words are hard for all, so
    errors are compared with those expected of that speaker and word. The test is a one-sided
    score test with speakers as its units, corrected for the number of variants.
    """
    keys = ["phone", "heard"]
    used = variants.drop_duplicates().join(words[["speaker", "word"]], on="row")
    used = used[used.groupby(keys)["speaker"].transform("nunique") >= SMALLEST_GROUP]
    if used.empty:
        return pd.DataFrame(columns=[*keys, "p_corrected"])
    speaker, word = (pd.factorize(words[name])[0] for name in ("speaker", "word"))
    wrong, row = is_wrong(words).to_numpy(float), used["row"].to_numpy()
    expected = _expected(wrong, speaker, word)
    used = used.assign(errors=wrong[row].astype(int), expected=expected[row])
    table = used.groupby(keys).agg(
        speakers=("speaker", "nunique"),
        tokens=("row", "size"),
        errors=("errors", "sum"),
        expected=("expected", "sum"),
    )
    examples = used.groupby([*keys, "word"])["errors"].sum().groupby(keys).idxmax()
    table.insert(0, "example", examples.str[2])

    shape, variant = (speaker.max() + 1, word.max() + 1), used.groupby(keys).ngroup().to_numpy()
    excess = wrong - expected
    in_word = expected[row] / np.bincount(word, expected).clip(1e-12)[word[row]]
    usual = csr_array((in_word, (word[row], variant)), (shape[1], len(table)))
    scores = csr_array((excess[row], (speaker[row], variant)), (shape[0], len(table)))
    scores = scores - csr_array((excess, (speaker, word)), shape) @ usual
    z = scores.sum(0) / np.sqrt(scores.power(2).sum(0) + 1e-6)
    table["p_corrected"] = (len(table) * scipy.stats.norm.sf(z)).clip(max=1)
    return table.iloc[np.argsort(-z, kind="stable")].reset_index()


def _expected(wrong: np.ndarray, speaker: np.ndarray, word: np.ndarray) -> np.ndarray:
    """A factor for each speaker times one for each word, such that all their totals are right."""
    expected = np.ones(len(wrong))
    for codes in FITTING_ROUNDS * (speaker, word):
        expected *= (np.bincount(codes, wrong) / np.bincount(codes, expected).clip(1e-12))[codes]
    return expected
