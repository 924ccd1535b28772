"""A recogniser's word errors on a corpus that has its text, by the accents that were named."""

from pathlib import Path

import pandas as pd

from accentkaldi.accent_id.listing import clip_keys
from accentkaldi.asr import word_errors
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.transcripts.hypotheses import read_hypotheses
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.errors import UserError
from accentkaldi.files import write_table
from accentkaldi.store.identified import NO_ACCENT


def count_errors(hypotheses: Path, clips: list[Clip], findings: Findings) -> pd.DataFrame:
    """By speaker. It needs no audio, so a fault in the file is found before any is heard."""
    utterances = [
        Utterance(key, "", c.speaker, c.name, "", c.start, 0, words, "", 0, segment=c.segment)
        for c, key in clip_keys(clips).items()
        if (words := split_words(c.text or ""))
    ]
    if not utterances:
        raise UserError("--hypotheses needs a corpus that has its text, to score them against.")
    lines = read_hypotheses(hypotheses, utterances, None, findings.notes)
    words, insertions = word_errors.aligned(lines, utterances)
    if words.empty:
        raise UserError(f"{hypotheses} names no utterance whose text has a word.")
    return word_errors.by_speaker(words, insertions)


def write_errors(folder: Path, counts: pd.DataFrame, accents: pd.Series) -> pd.DataFrame:
    """Returns the groups."""
    accent = accents.reindex(counts.index).astype(object).fillna(NO_ACCENT)
    groups = word_errors.rates(counts, accent.rename("group"))
    write_table(folder / "speakers.csv", counts.assign(accent=accent).reset_index())
    write_table(folder / "groups.csv", groups.reset_index())
    return groups
