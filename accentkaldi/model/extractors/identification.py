"""An extractor's view of speech that has no text: the phone classifier alone finds its tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from accentkaldi.analysis import pooling
from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.model.back_end import embeddings
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.strength import PERCENTILES, percentiles
from accentkaldi.model.tokens.table import NO_UNIT, Tokens, group_means, group_sums
from accentkaldi.neural.frames import Frames

TOKENS_A_WORD = 3  # with no text, so many in a row stand in for a word
LEAST_SECONDS = 1.0  # of phones; with less there is no accent and no strength
LEAST_PERPLEXITY = 5  # of the phones of speech
WORD_COLUMNS = ["tokens", "seconds", "score", "unseen"]


class Summary(NamedTuple):
    """All that is kept of some speech. Those of several pieces can be put end to end."""

    phone: np.ndarray  # (rows,): in the model
    tokens: np.ndarray  # (rows,): how many there were of that phone
    evidence: np.ndarray  # (rows, factors): their sum
    words: np.ndarray  # (words, WORD_COLUMNS); the score is the distance from the standard

    @property
    def seconds(self) -> float:
        return float(self.words[:, WORD_COLUMNS.index("seconds")].sum())

    @classmethod
    def joined(cls, parts: Sequence["Summary"]) -> "Summary":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Answers(NamedTuple):
    """Each table has a row for each owner."""

    table: pd.DataFrame
    probabilities: pd.DataFrame  # of each accent, and of any other
    embeddings: pd.DataFrame
    points: pd.DataFrame  # what `same_accent` takes


def find_tokens(extractor: Extractor, pieces: Sequence[Frames]) -> Tokens:
    """Each piece that has any is an utterance, and a speaker, whose name is its number."""
    front_end = extractor.front_end
    assert front_end.classifier
    found = (_if_speech(*front_end.classifier.tokens(frames)) for frames in pieces)
    tables, vectors = zip(*found, strict=True)
    lengths = list(map(len, tables))
    owner = np.arange(len(pieces)).repeat(lengths)
    position = np.concatenate([np.arange(n) // TOKENS_A_WORD for n in lengths])
    table = pd.concat(tables, ignore_index=True).assign(
        utterance=owner, speaker=owner, position=position, word="", unit=NO_UNIT
    )
    units, speakers = pd.DataFrame({"slot": [-1]}), pd.DataFrame(index=np.unique(owner))
    return Tokens(table, units, speakers, np.concatenate(vectors), front_end)


def summarise(extractor: Extractor, pieces: Sequence[Frames]) -> dict[int, Summary]:
    """By its number, for each piece that holds speech."""
    tokens, model, scorer = find_tokens(extractor, pieces), extractor.vectors_by, extractor.scorer
    if tokens.table.empty:
        return {}
    residuals, word = model.phones.residuals(tokens), tokens.word
    scores = scorer.score(scorer.measures(tokens)) if scorer else np.full(len(word), np.nan)
    values = np.c_[tokens.durations * FRAME_SECONDS, scores, residuals.unseen]
    counts = np.bincount(word)
    words = np.c_[counts, group_means(values, word, len(counts))].astype(np.float32)
    words[:, 1] *= counts
    evidence, summaries = model.factors.evidence(residuals), {}
    for number, rows in zip(tokens.speakers.index, tokens.by_speaker(), strict=True):
        known = rows[residuals.known[rows]]
        phones, row, count = np.unique(residuals.phone[known], False, True, True)
        sums = group_sums(evidence[known], row, len(phones))
        said = words[word[rows[0]] : word[rows[-1]] + 1]
        summaries[number] = Summary(phones, count, sums, said)
    return summaries


def points_of(extractor: Extractor, summaries: Sequence[Summary], owner: np.ndarray) -> np.ndarray:
    """What the back end takes, for each owner. `owner` has a number for each summary."""
    whole, factors = Summary.joined(summaries), extractor.vectors_by.factors
    of_rows = owner.repeat([len(one.phone) for one in summaries])
    of_words = owner.repeat([len(one.words) for one in summaries])
    found = factors.posterior(whole.evidence, whole.phone, of_rows, whole.tokens)
    return found.points(group_means(whole.words[:, -1], of_words, owner.max() + 1))


def identify(extractor: Extractor, summaries: Sequence[Summary], owners: Sequence[str]) -> Answers:
    """A row and an embedding for each owner, who has all the summaries beside their name."""
    (owner, names), back_end = pd.factorize(pd.Index(owners)), extractor.back_end
    points = points_of(extractor, summaries, owner)
    words = pd.DataFrame(np.concatenate([one.words for one in summaries]), columns=WORD_COLUMNS)
    words["owner"] = owner.repeat([len(one.words) for one in summaries])
    table = words.groupby("owner")[["seconds"]].sum().astype(float).round(2)
    if scorer := extractor.scorer:
        words = scorer.with_errors(words.assign(unseen=points[words["owner"], -1])).dropna()
        table = table.join(pooling.pool(words, ["owner"]).rename(columns=pooling.STRENGTH))
        table = table.join(percentiles(scorer, table["strength"]))
    chances = pd.DataFrame(index=table.index)
    if back_end:
        chances = back_end.probabilities(back_end.log_odds(points))
        table["accent"], table["probability"] = chances.idxmax(axis=1), chances.max(axis=1)
        table["clarity"] = back_end.precision(points)
    answers = ["accent", "probability", *pooling.STRENGTH.values()]
    table = table.reindex(columns=[*answers, "seconds", "clarity", *PERCENTILES])
    table.loc[table["seconds"] < LEAST_SECONDS, answers + PERCENTILES] = np.nan
    chances = chances.where(table["seconds"] >= LEAST_SECONDS, axis="index")
    vectors = embeddings(back_end, points, names)
    return Answers(
        table.set_axis(names), chances.set_axis(names), vectors, pd.DataFrame(points, names)
    )


def same_accent(extractor: Extractor, a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The probability that two have one accent, for each two rows of `Answers.points`."""
    assert extractor.back_end
    return extractor.back_end.same_accent(np.asarray(a), np.asarray(b))


def _if_speech(table: pd.DataFrame, vectors: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """A noise is heard as the same few phones. Even one phrase, over and over, has more."""
    shares = table["phone"].value_counts(normalize=True).to_numpy()
    perplexity = np.exp(-shares @ np.log(shares))
    is_speech = perplexity >= min(len(table) ** 0.5, LEAST_PERPLEXITY)
    return (table, vectors) if is_speech else (table[:0], vectors[:0])
