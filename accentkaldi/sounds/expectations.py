"""What native speakers would do in a speaker's very words, in a recording of the same band.

A token's value is the sum of the effects of its contexts, fitted by ridge regression. A context
that few natives had, or none, is uncertain, which adds to the variance of a speaker's mean.
Vowels are modelled in logs, so a speaker's size and tempo are one term, as in Nearey's method.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy.sparse import csc_array, csr_array, diags_array

from accentkaldi.sounds.measures import KEY, SCALED, SITE

FEWEST_SPEAKERS = 10  # behind any statistic, so that none tells of one person
FEWEST_VOWELS = 6  # classes, to tell a speaker's size from their accent
PRIOR_TOKENS = 10  # the ridge: a token's variance, over that of a context's effect
MEAN_PRIOR = 1e-3  # the same for a sound's own mean
ROUNDS = 4  # of fitting the effects and the speakers' sizes in turn
# The first gives a sound's mean. Those without `sound` are shared by all the sounds of a measure.
CONTEXTS = (
    ["sound"], ["sound", "band"], ["sound", "before"], ["sound", "after"],
    ["sound", "word"], ["sound", "word", "before", "after"], ["before"], ["after"], ["stress"],
)  # fmt: skip
SOUND, BAND = 0, 1
CELL = ["speaker", *KEY]


@dataclass(frozen=True, repr=False)
class Expectations:
    contexts: pd.Index
    effects: np.ndarray  # (contexts,)
    reliability: np.ndarray  # (contexts,): from 0 for an effect that is all prior, to 1

    @classmethod
    def fit(cls, observed: pd.DataFrame) -> Self:
        """`observed` is from `measures.observe`, with the `voice` of each speaker.

        One voice may be several speakers: it may have been heard in both bands.
        """
        codes, names = _contexts(observed)
        voices = pd.factorize(observed["voice"])[0]
        heard = csr_array(_design(codes, len(names)).T @ _design(voices[None], voices.max() + 1))
        common = np.diff(heard.indptr) >= FEWEST_SPEAKERS
        usable = common[codes[BAND]] & _sizes(observed, observed["value"]).notna().to_numpy()
        observed, has = observed[usable], _design(codes[:, usable], len(names))[:, common]
        is_mean = np.isin(np.flatnonzero(common), codes[SOUND])
        counts, priors = has.sum(0), np.where(is_mean, MEAN_PRIOR, PRIOR_TOKENS)
        products = csc_array(has.T @ has + diags_array(priors))
        system = scipy.sparse.linalg.splu(products, "MMD_AT_PLUS_A")
        values = wanted = _linear(observed)
        for _ in range(ROUNDS):
            effects = system.solve(has.T @ wanted.to_numpy())
            wanted = values - _sizes(observed, values - has @ effects).fillna(0)
        return cls(names[common], effects, counts / (counts + priors))

    def residuals(self, observed: pd.DataFrame) -> pd.DataFrame:
        """By CELL: the mean `residual` and its `variance`, the `tokens`, and the `uncertainty`.

        That is the variance of what was expected, in variances of a token. A sound is left out
        unless enough natives had it in this band.
        """
        codes, names = _contexts(observed)
        rows = self.contexts.get_indexer(names)
        effects, reliability = (
            np.append(known, 0)[rows] for known in (self.effects, self.reliability)
        )
        usable = rows[codes[BAND]] >= 0
        observed, has = observed[usable], _design(codes[:, usable], len(names))
        left = _linear(observed) - has @ effects
        cells = (left - _sizes(observed, left)).groupby([observed[name] for name in CELL])
        table = cells.agg(residual="mean", variance="var", tokens="size")
        counts = _design(cells.ngroup().to_numpy()[None], len(table)).T @ has
        table["uncertainty"] = counts**2 @ (1 - reliability) / PRIOR_TOKENS / table["tokens"] ** 2
        return table.dropna(subset="residual")


def _contexts(observed: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
    """(CONTEXTS, rows) of numbers, and the name of each number."""
    columns = {name: pd.factorize(observed[name]) for name in [*KEY, *SITE]}
    codes, names = [], list[str]()
    for context in (["measure", *parts] for parts in CONTEXTS):
        numbers, labels = zip(*(columns[part] for part in context), strict=True)
        sizes = [max(len(own), 1) for own in labels]
        code, distinct = pd.factorize(np.ravel_multi_index(numbers, sizes))
        codes.append(code + len(names))
        parts = zip(context, labels, np.unravel_index(distinct, sizes), strict=True)
        texts = ([f"{part}={label}" for label in own[at].to_list()] for part, own, at in parts)
        names += map("|".join, zip(*texts, strict=True))
    return np.array(codes), pd.Index(names, object)


def _design(codes: np.ndarray, size: int) -> csr_array:
    """(rows, size), with a 1 for each of a row's `codes`."""
    rows = np.broadcast_to(np.arange(codes.shape[1]), codes.shape)
    return csr_array((np.ones(codes.size), (rows.ravel(), codes.ravel())), (codes.shape[1], size))


def _linear(observed: pd.DataFrame) -> pd.Series:
    is_scaled = observed["measure"].isin(SCALED)
    return observed["value"].mask(is_scaled, np.log(observed["value"].where(is_scaled)))


def _sizes(observed: pd.DataFrame, left: pd.Series) -> pd.Series:
    """For each row: what is `left` in all of its speaker's vowels. NaN if they have too few.

    It is the median over the classes, so that a vowel which has moved does not move the rest.
    """
    classes = left.groupby([observed[name] for name in CELL]).mean().groupby(CELL[:2])
    sizes = classes.median().where(classes.size() >= FEWEST_VOWELS).rename("size")
    return (
        observed[CELL[:2]]
        .join(sizes, on=CELL[:2])["size"]
        .where(observed["measure"].isin(SCALED), 0)
    )
