"""Aligned words become the tables of phone tokens and of units that `Tokens` describes."""

from collections.abc import Mapping, Sequence
from functools import cache

import pandas as pd

from accentkaldi.corpus.text.passage import Passage, Text, matches
from accentkaldi.corpus.utterances import FRAME_SECONDS, Spoken, Utterance
from accentkaldi.model.tokens.table import BOUNDS, NO_UNIT, Tokens

COLUMNS = ["utterance", "speaker", "position", "word", "phone", "unit", *BOUNDS]


def tabulate(
    words: Spoken,
    quality: Mapping[Utterance, tuple[float, float]],
    passage: Passage | None,
    units: pd.DataFrame | None = None,
) -> Tokens:
    """`quality` has each utterance's snr_db and fit. Without `units`, the words decide them."""
    if units is None:
        units = passage_units(passage) if passage else phone_units(words)
        table = token_rows(words, units, passage).query("unit >= 0").reset_index(drop=True)
    else:
        table = token_rows(words, units, passage)
    measured = set(table["utterance"])
    rows = [(u.speaker, *values) for u, values in quality.items() if u.id in measured]
    speakers = pd.DataFrame(rows, columns=["speaker", "snr_db", "fit"]).groupby("speaker").mean()
    frames = (table["end"] - table["start"]).groupby(table["speaker"]).sum()
    return Tokens(table, units, speakers.assign(seconds=frames * FRAME_SECONDS))


def passage_units(passage: Passage) -> pd.DataFrame:
    words, pronunciations = enumerate(passage.words), passage.pronunciations
    rows = [(slot, word, phone) for slot, word in words for phone in pronunciations.get(word, ())]
    return pd.DataFrame(rows, columns=["slot", "word", "phone"])


def phone_units(words: Spoken) -> pd.DataFrame:
    examples = {p: w.word for said in words.values() for w in said for p in w.pronunciation}
    rows = [(-1, word, phone) for phone, word in sorted(examples.items())]
    return pd.DataFrame(rows, columns=["slot", "word", "phone"])


def token_rows(words: Spoken, units: pd.DataFrame, passage: Passage | None) -> pd.DataFrame:
    """A row for each phone, but for those that a reader of the passage adds to it.

    Another text, or a phone that `units` lacks, has the unit `NO_UNIT`.
    """
    phone_of = units["phone"].to_list()
    unit_of = {} if passage else {phone: unit for unit, phone in enumerate(phone_of)}
    in_slot = units.groupby("slot").indices

    @cache
    def slots(text: Text) -> dict[int, int]:
        return passage.slots(text) if passage else {}

    @cache
    def in_passage(slot: int | None, phones: tuple[str, ...]) -> list[tuple[int, str, int]]:
        usual_units = in_slot.get(slot, [])
        same = matches(phones, [phone_of[unit] for unit in usual_units], substitutes=True)
        return [
            (index, phone_of[usual_units[usual]], usual_units[usual])
            for index, usual in same.items()
        ]

    def find_units(text: Text, position: int, phones: Sequence[str]) -> list[tuple[int, str, int]]:
        """The index in the word, the phone and the unit."""
        if slots(text):
            return in_passage(slots(text).get(position), tuple(phones))
        return [(index, phone, unit_of.get(phone, NO_UNIT)) for index, phone in enumerate(phones)]

    rows = [
        (u.id, u.speaker, w.position, w.word, phone, unit, *w.states[index])
        for u, said in words.items()
        for w in said
        for index, phone, unit in find_units(u.words, w.position, w.pronunciation)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
