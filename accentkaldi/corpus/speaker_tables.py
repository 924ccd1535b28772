"""All the tables that a run was given, read at once so that every mistake is reported."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from accentkaldi.corpus.ipa import read_ipa
from accentkaldi.corpus.layouts.kaldi_directory import speaker_facts
from accentkaldi.corpus.speakers import SpeakerFiles, check_groups
from accentkaldi.corpus.tables import match_names
from accentkaldi.corpus.utterances import Utterance, common_passage
from accentkaldi.errors import UserError

if TYPE_CHECKING:
    from accentkaldi.pipeline.settings import Settings


@dataclass
class Tables:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)


def read_tables(settings: "Settings", utterances: list[Utterance], placing: bool = False) -> Tables:
    files = SpeakerFiles({u.speaker for u in utterances})
    found = Tables(notes=files.notes)

    def speakers() -> pd.DataFrame:
        table = files.table(settings.speakers, speaker_facts(settings.corpus))
        if settings.group_by and not placing:
            check_groups(table, settings.group_by)
        return table

    readers: dict[str, Callable[[], pd.DataFrame]] = {"speakers": speakers}
    if ratings := settings.ratings:
        readers["ratings"] = lambda: files.ratings(ratings)
    if reference := settings.reference_speakers:
        readers["reference_speakers"] = lambda: files.reference(reference)
    if ipa := settings.ipa:
        readers["ipa"] = lambda: _transcripts(ipa, utterances)
    for name, read in readers.items():
        try:
            found.tables[name] = read()
        except UserError as error:
            found.mistakes.append(str(error))
    return found


def _transcripts(path: Path, utterances: list[Utterance]) -> pd.DataFrame:
    table = read_ipa(path, common_passage(utterances))
    found = match_names(table["speaker"], {u.speaker for u in utterances})
    return table.assign(speaker=[found.get(name, name) for name in table["speaker"]])
