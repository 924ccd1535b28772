"""The user's tables, matched to the speakers of the corpus."""

import logging
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.ipa import read_ipa
from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.layouts.kaldi_directory import speaker_facts
from accentkaldi.corpus.listing import Findings, some
from accentkaldi.corpus.speakers import SpeakerFiles
from accentkaldi.corpus.tables import column_name, match_names
from accentkaldi.corpus.text import Words
from accentkaldi.corpus.units import words_of_transcripts
from accentkaldi.corpus.utterances import UTTERANCES, read_utterances
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.settings import Settings
from accentkaldi.pipeline.stages.data import RENAMED
from accentkaldi.pipeline.stages.transcripts.limits import check_options

log = logging.getLogger(__name__)

TABLES = ("speakers", "ratings", "reference_speakers", "ipa")
NOTES = "data/tables.json"
GENDERS = "data/all/spk2gender"


def match_tables(run: Run) -> None:
    utterances, findings = read_utterances(run.out), Findings()
    renamed = read_json(run.out / RENAMED) if run.base else {}
    as_typed = {name: typed for typed, name in renamed.items()}
    speakers = {as_typed.get(u.speaker, u.speaker) for u in utterances}
    passage = words_of_transcripts(utterances) if run.settings.ipa else None
    tables = read_tables(run, speakers, passage, findings)
    findings.stop_at_mistakes()
    tables["speakers"] = tables["speakers"].replace({"speaker": renamed})
    for name, table in tables.items():
        write_table(run.out / f"data/{name}.csv", table, float_format="%.10g")
    sexes = tables["speakers"].set_index("speaker").get("sex")
    if sexes is not None and all(sexes):  # Kaldi wants a line for everyone, or no file
        write_map(run.out / GENDERS, {u.speaker_id: sexes[u.speaker][0] for u in utterances})
    write_json(run.out / NOTES, {"notes": findings.notes})
    for note in findings.notes:
        log.info("  %s", note)


def read_tables(
    run: Run, speakers: set[str], passage: Words | None, findings: Findings
) -> dict[str, pd.DataFrame]:
    """Each table that can be read, by its name in `TABLES`."""
    settings, files, tables = run.settings, SpeakerFiles(speakers, findings.notes), {}
    with findings.catching():
        tables["speakers"] = files.table(settings.speakers, speaker_facts(settings.corpus))
        if not run.base:
            _check_groups(tables["speakers"], settings)
    with findings.catching():
        if settings.ratings:
            tables["ratings"] = files.ratings(settings.ratings)
    with findings.catching():
        if settings.reference_speakers:
            tables["reference_speakers"] = files.reference(settings.reference_speakers)
    with findings.catching():
        if settings.ipa:
            tables["ipa"] = _transcripts(settings.ipa, passage, files)
            check_options(settings, transcribed=tables["ipa"]["speaker"].isin(speakers).sum())
    return tables


def _check_groups(table: pd.DataFrame, settings: Settings) -> None:
    groups = set()
    if settings.group_by:
        if (column := column_name(settings.group_by)) not in table:
            others = some(table.columns[1:], 20)
            raise UserError(
                f"--group-by {settings.group_by}: the speaker table has no such column. "
                + (f"It has {others}." if others else "Give a table with --speakers FILE.")
            )
        groups = set(table[column]) - {""}
    if unknown := sorted(group for group in settings.lexicons if group and group not in groups):
        raise UserError(
            f"--lexicon names a group that no speaker is in: {some(unknown)}. "
            + (f"The groups are {some(sorted(groups), 20)}." if groups else "Give --group-by too.")
        )


def _transcripts(path: Path, passage: Words | None, files: SpeakerFiles) -> pd.DataFrame:
    """Speakers who have no recording stay, under the table's own names."""
    table = read_ipa(path, passage)
    found = match_names(table["speaker"], files.speakers)
    files.require_some(path, list(table["speaker"]), found)
    table["speaker"] = [found.get(name, name) for name in table["speaker"]]
    if twice := sorted(set(table["speaker"][table["speaker"].duplicated()])):
        raise UserError(f"{path} has two transcripts of {some(twice)}. Keep one.")
    files.note_absent(path, table["speaker"])
    return table


STAGE = Stage(
    "tables of speakers",
    match_tables,
    reads=(UTTERANCES,),
    writes=(*(f"data/{name}.csv" for name in TABLES), NOTES, GENDERS),
    always=True,
)
