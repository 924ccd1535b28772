"""What a regression on the tokens needs beside each: a key, its neighbours, and scaled formants."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS, Spoken, SpokenWord
from accentkaldi.kaldi.lang import SILENCE

WORD = ["speaker", "recording", "position"]
NEIGHBOURS = ["utterance", "previous_phone", "next_phone", "previous_word", "next_word"]
NORMALISED = {"f1": "f1_normalised", "f2": "f2_normalised"}


def neighbours(tokens: pd.DataFrame, spoken: Spoken, keys: Mapping[str, str]) -> pd.DataFrame:
    """For rows of tokens.csv. `spoken` has every aligned word, whether it is measured or not."""
    rows = (
        (u.speaker, u.name, position, u.start + start, keys[u.id], *around)
        for u, words in spoken.items()
        for position, start, *around in _phones(words)
    )
    types = {"speaker": str, "recording": str, "position": int, "start": float}
    phones = pd.DataFrame(rows, columns=[*types, *NEIGHBOURS]).astype(types).sort_values("start")
    starts = tokens[list(types)].astype(types).sort_values("start")
    found = pd.merge_asof(
        starts, phones, on="start", by=WORD, direction="nearest", tolerance=FRAME_SECONDS / 2
    )
    return found.set_axis(starts.index)[NEIGHBOURS].reindex(tokens.index)


def normalised_formants(tokens: pd.DataFrame, vowels: pd.DataFrame) -> pd.DataFrame:
    """Each speaker's formants were divided by one factor, which their rows of vowels.csv show."""
    columns = {}
    for raw, name in NORMALISED.items():
        sums = vowels[["speaker", raw, name]].dropna().groupby("speaker").sum()
        factor = tokens["speaker"].map(sums[name] / sums[raw]).astype(float)
        columns[name] = (tokens[raw].astype(float) * factor).round()
    return pd.DataFrame(columns)


def _phones(words: Sequence[SpokenWord]) -> Iterator[tuple[int, float, str, str, str, str]]:
    """A phone's word's position, its start, and the phones and words on each side of it."""
    labels, phones = ["", *(word.word for word in words), ""], []
    for n, word in enumerate(words):
        if n and word.start > words[n - 1].end + FRAME_SECONDS / 2:
            phones.append((n, SILENCE, words[n - 1].end))
        phones += [(n, phone, start) for phone, start, _ in word.phones]
    names = ["", *(phone for _, phone, _ in phones), ""]
    for at, (n, _, start) in enumerate(phones):
        yield words[n].position, start, names[at], names[at + 2], labels[n], labels[n + 2]
