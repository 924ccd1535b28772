"""A phone's contexts, and the additive model of what each does to its sound."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import scipy
from scipy.sparse import csc_array, csr_array, diags_array

# Each token has four contexts: its phone; that with the phone before it; that with the phone after
# it; and all three in their word.
PHONE, LEFT, RIGHT, WORD = range(4)
PHONE_PRIOR = 1e-3  # tokens


def contexts_of(table: pd.DataFrame, spelling: dict[str, str]) -> np.ndarray:
    """(4, tokens) of text. `spelling` renames some phones."""
    phone = np.array([spelling.get(p, p) for p in table["phone"].to_list()], object)
    utterance, word = (table[name].to_numpy(object) for name in ("utterance", "word"))
    before, after = np.full((2, len(table)), "", object)
    joined = utterance[1:] == utterance[:-1]
    before[1:][joined], after[:-1][joined] = phone[:-1][joined], phone[1:][joined]
    left, right = before + " < " + phone, " > " + after
    return np.array([phone, left, phone + right, word + " " + left + right])


def design(known: pd.Index, contexts: np.ndarray) -> csr_array:
    """(tokens, known): 1 where a token has a context."""
    columns = known.get_indexer(contexts.ravel())
    found = np.flatnonzero(columns >= 0)
    where = found % contexts.shape[1], columns[found]
    return csr_array((np.ones(len(found), np.float32), where), (contexts.shape[1], len(known)))


def share_unseen(
    known: pd.Index, reliability: np.ndarray, table: pd.DataFrame, contexts: np.ndarray
) -> np.ndarray:
    """For each token: 0 if its phone is well known beside both its neighbours, and 1 if neither.

    The edge of an utterance does not count, or a short one would seem to be in new words.
    """
    utterance = table["utterance"]
    has = np.array([utterance == utterance.shift(step) for step in (1, -1)])
    seen = design(known, np.where(has, contexts[LEFT:WORD], "")) @ reliability
    return (has.sum(0) - seen) / has.sum(0).clip(1)


def shared(contexts: np.ndarray, speaker: np.ndarray, fewest: int) -> pd.Index:
    """Every phone, and the other contexts that at least so many speakers have."""
    speakers = pd.Series(np.tile(speaker, 3)).groupby(contexts[LEFT:].ravel()).nunique()
    return pd.Index([*sorted(set(contexts[PHONE])), *speakers.index[speakers >= fewest]], object)


def fit_effects(
    names: pd.Index, phones: Collection[str], contexts: np.ndarray, values: np.ndarray, prior: float
) -> tuple[np.ndarray, np.ndarray]:
    """The effect of each named context, by ridge regression, and its reliability, up to 1."""
    has = design(names, contexts)
    counts, priors = has.sum(0), np.where(names.isin(phones), PHONE_PRIOR, prior)
    products = csc_array(has.T @ has + diags_array(priors), dtype=float)
    system = scipy.sparse.linalg.splu(products, "MMD_AT_PLUS_A")
    effects = system.solve((has.T @ values).astype(float))
    return effects.astype(np.float32), (counts / (counts + priors)).astype(np.float32)
