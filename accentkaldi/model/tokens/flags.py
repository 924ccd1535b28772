"""What is wrong with a speaker's or an utterance's speech, though it could be measured."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance
from accentkaldi.model.tokens.table import Tokens

LITTLE_SPEECH, SAME_AUDIO, INCOMPLETE = "little speech", "same audio", "incomplete"
OTHER_TEXT = "other text"

CLIPPED, AUTOMATIC = "clipped", "automatic text"
MEANINGS = {
    LITTLE_SPEECH: "They say too little, so they shape no result and are nobody's neighbour.",
    SAME_AUDIO: "Their audio is also under another name, so they shape no result.",
    INCOMPLETE: "A stretch of their text was not found, so the recording may be cut short.",
    OTHER_TEXT: "They say other words than the reference's speakers, so they are compared phone by "
    "phone, which is less exact.",
    CLIPPED: "The recording was too loud, which distorts its sounds.",
    AUTOMATIC: "A recogniser wrote their text. It mishears the words that an accent changes most, "
    "and those are left out, so a strong accent can seem milder.",
}

ENOUGH_WORDS = 30  # or, where everyone says little, a third of what the median speaker says
LEAST_SECONDS = 0.5  # of phones; with less, a speaker has no strength and no neighbour
GROUP_SECONDS = 2.0  # of phones; with less, a speaker who says little gets no group
LEAST_PROBABILITY = 0.5  # with less, the likeliest accent or group is unsure
LONGEST_GAP = 4  # words in a row that a reader may leave out
MOST_CLIPPING = 0.05
STEADY_SECONDS = 2.0  # a shorter utterance may have more by chance, so its limit is higher


def fewest_words(word_counts: np.ndarray) -> float:
    """With fewer, a speaker among these has too little speech."""
    return float(min(ENOUGH_WORDS, np.median(word_counts) / 3))


def independent_speakers(utterances: Sequence[Utterance], tokens: Tokens) -> pd.Index:
    """Those who may shape a map or count in a test: they say enough, and are not duplicates."""
    return tokens.speakers.index[why_not_independent(utterances, tokens) == ""]


def why_not_independent(utterances: Sequence[Utterance], tokens: Tokens) -> pd.Series:
    """By speaker: words to follow their name, or none."""
    names, little = tokens.speakers.index, _say_little(tokens, fewest_words(tokens.word_counts))
    faults = [_are_duplicates(utterances, names), little & ~little.all()]
    return pd.Series(np.select(faults, ["repeats another's audio", "says too little"], ""), names)


def flag_utterances(utterances: Sequence[Utterance], tokens: Tokens) -> pd.DataFrame:
    """A boolean column for each flag, by the id of each utterance that has tokens."""
    found = tokens.table.groupby("utterance")["position"].unique()
    clipping = _clipping(tokens).groupby(tokens.table["utterance"]).first()
    aligned = [u for u in utterances if u.id in found.index]
    raised = {
        CLIPPED: [clipping[u.id] > _most_clipping(u.duration) for u in aligned],
        AUTOMATIC: [u.automatic for u in aligned],
        INCOMPLETE: [_gap(u.words, found[u.id]) > LONGEST_GAP for u in aligned],
    }
    return pd.DataFrame(raised, [u.id for u in aligned], dtype=bool)


def flag_speakers(utterances: Sequence[Utterance], tokens: Tokens, fewest: float) -> pd.DataFrame:
    """A boolean column for each flag, by speaker. An utterance's counts if it holds a tenth."""
    of_tokens = flag_utterances(utterances, tokens).loc[tokens.table["utterance"]]
    flags = of_tokens.groupby(tokens.table["speaker"].to_numpy()).mean() >= 0.1
    return flags.loc[tokens.speakers.index].assign(
        **{
            LITTLE_SPEECH: _say_little(tokens, fewest),
            SAME_AUDIO: _are_duplicates(utterances, tokens.speakers.index),
        }
    )


def as_text(flags: pd.DataFrame) -> pd.Series:
    return pd.Series(
        ["; ".join(flags.columns[row]) for row in flags.to_numpy(bool)], flags.index, str
    )


def _say_little(tokens: Tokens, fewest: float) -> np.ndarray:
    seconds = np.bincount(tokens.speaker, tokens.durations) * FRAME_SECONDS
    return (tokens.word_counts < fewest) | (seconds < LEAST_SECONDS)


def _clipping(tokens: Tokens) -> pd.Series:
    """Of each token's utterance, or of its speaker where only that was measured."""
    if "clipping" in tokens.table:
        return tokens.table["clipping"]
    return tokens.table["speaker"].map(tokens.speakers.get("clipping", {})).astype(float)


def _most_clipping(seconds: float) -> float:
    return MOST_CLIPPING * float(np.sqrt(max(STEADY_SECONDS / seconds, 1)))


def _are_duplicates(utterances: Sequence[Utterance], speakers: pd.Index) -> np.ndarray:
    """Whether most of each speaker's audio is also under an earlier name."""
    names = set(speakers)
    digests = {u.digest for u in utterances if u.speaker in names}
    rows = [(u.speaker, u.digest, u.duration) for u in utterances if u.digest in digests]
    table = pd.DataFrame(sorted(rows), columns=["speaker", "digest", "seconds"])
    repeated = table["speaker"] != table.groupby("digest")["speaker"].transform("first")
    lead = table["seconds"].where(repeated, -table["seconds"]).groupby(table["speaker"]).sum()
    return (lead.reindex(speakers) > 0).to_numpy()


def _gap(text: Sequence[str], found: np.ndarray) -> int:
    """The most words in a row that were not found. Marks such as [laugh] are not words."""
    is_word = np.array([word[0] not in "<[" for word in text])
    is_word[found] = True
    ranks = np.sort(is_word.cumsum()[found])
    return int(np.diff([0, *ranks, is_word.sum() + 1]).max()) - 1
