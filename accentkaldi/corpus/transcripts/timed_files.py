"""Which reader a transcript needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.spelling import read_text
from accentkaldi.corpus.transcripts.elan import read_elan
from accentkaldi.corpus.transcripts.nist import NIST, read_nist
from accentkaldi.corpus.transcripts.praat import read_textgrid
from accentkaldi.corpus.transcripts.subtitles import has_cues, read_subtitles
from accentkaldi.corpus.transcripts.timed_tables import (
    has_words,
    is_table,
    read_timed_table,
    untimed_text,
)
from accentkaldi.corpus.transcripts.turns import Tier, tidy
from accentkaldi.errors import UserError

TEXTS, TABLES = (".lab", ".txt"), (".json", ".jsonl", ".tsv", ".csv", ".xlsx")
# Of two transcripts of a recording, the earlier kind is used.
SUFFIXES = (".textgrid", ".eaf", ".vtt", ".srt", ".sbv", *TEXTS, *TABLES, *NIST)


def read_tiers(path: Path, recording: str = "") -> list[Tier] | None:
    """Those that hold something, in the file's order. None if it is a text with no times.

    `recording` is the name of the audio file, for a transcript that speaks of several.
    """
    suffix = path.suffix.lower()
    with naming(path):
        text = "" if suffix in (".textgrid", ".eaf", ".xlsx") else read_text(path)
        if suffix == ".textgrid" or text.startswith('File type = "ooTextFile'):
            tiers = read_textgrid(path)
        elif suffix == ".eaf":
            tiers = read_elan(path, recording)
        elif suffix in NIST:
            tiers = read_nist(text, suffix, recording)
        elif suffix == ".json" and untimed_text(path):
            return None
        elif suffix in TABLES:
            tiers = read_timed_table(path, recording)
        elif suffix in (".vtt", ".srt", ".sbv") or has_cues(text):
            tiers = read_subtitles(text)
        elif is_table(path, text) and (suffix in TEXTS or has_words(text)):
            tiers = read_timed_table(path, recording)
        elif suffix in TEXTS:
            return None
        else:
            raise UserError("cannot be read; save it as a .txt or, if no transcript, move it away")
    trimmed = (
        replace(t, name=t.name.strip(), turns=tidy(t.turns), participant=t.participant.strip())
        for t in tiers
    )
    return [tier for tier in trimmed if tier.turns]


def read_plain(path: Path) -> str:
    """The text of a transcript that has no tiers."""
    return (path.suffix.lower() == ".json" and untimed_text(path)) or read_text(path)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before a message that lacks it."""
    try:
        yield
    except UserError as error:
        raise UserError(error if path.name in str(error) else f"{path.name} {error}") from None
