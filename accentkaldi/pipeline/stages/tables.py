"""The user's tables, matched to the speakers of the corpus."""

import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.spelling import column_name
from accentkaldi.corpus.tables.speaker_files import SpeakerFiles
from accentkaldi.corpus.tables.spreadsheets import match_names
from accentkaldi.corpus.text.passage import words_of_transcripts
from accentkaldi.corpus.text.pronunciations import Dictionary
from accentkaldi.corpus.text.word_classes import read_word_classes
from accentkaldi.corpus.transcripts.hypotheses import read_hypotheses
from accentkaldi.corpus.transcripts.ipa import read_ipa
from accentkaldi.corpus.utterances import Text, Utterance
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import read_json, read_table, write_json, write_table
from accentkaldi.model.reference.sample import MOST_IN_A_SQUARE, USUAL_SAMPLE, choose_sample
from accentkaldi.pipeline.dictionaries import dictionary_of
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings
from accentkaldi.structures.ipa_words import read_phone_distances

log = logging.getLogger(__name__)

SAMPLED = (
    "All {everyone:,} speakers are measured. The square tables, the tree and the comparisons "
    "between groups hold a sample of {size:,}, who are listed in data/sample.csv."
)

Tables = dict[str, pd.DataFrame]  # by the path that each is written to


def match_tables(run: Run) -> None:
    settings, out = run.settings, run.out
    utterances, findings = read_utterances(out), Findings()
    passage = words_of_transcripts(utterances) if settings.ipa else None
    renamed = read_json(out / paths.RENAMED) if run.reference else {}
    as_typed = {name: typed for typed, name in renamed.items()}
    speakers = {as_typed.get(u.speaker, u.speaker) for u in utterances}
    facts = read_table(out / paths.FACTS, text=None).set_index("speaker").rename(as_typed)
    asked = replace(settings, group_by=None) if run.reference else settings  # newcomers need none
    tables = read_tables(asked, speakers, facts, passage, findings)
    findings.stop_at_mistakes()
    tables[paths.SPEAKER_TABLE] = tables[paths.SPEAKER_TABLE].replace({"speaker": renamed})
    tables |= hypotheses(settings, utterances, dictionary_of(run), findings.notes)

    for path, table in (tables | _sample(settings, tables, findings.notes)).items():
        write_table(out / path, table, float_format="%.10g")
    sexes = tables[paths.SPEAKER_TABLE].set_index("speaker").get("sex")
    if sexes is not None and all(sexes):  # Kaldi wants a line for everyone, or no file
        write_map(out / paths.GENDERS, {u.speaker_id: sexes[u.speaker][0] for u in utterances})
    write_json(out / paths.TABLE_NOTES, {"notes": findings.notes})
    for note in findings.notes:
        log.info("  %s", note)


def hypotheses(
    settings: Settings, utterances: list[Utterance], dictionary: Dictionary, notes: list[str]
) -> Tables:
    if not (path := settings.hypotheses):
        return {}
    return {paths.HYPOTHESES: read_hypotheses(path, utterances, dictionary.vocabulary, notes)}


def read_tables(
    settings: Settings,
    speakers: set[str],
    facts: pd.DataFrame,
    passage: Text | None,
    findings: Findings,
) -> Tables:
    """Each table that can be read."""
    files, tables = SpeakerFiles(speakers, findings.notes), {}
    with findings.catching():
        tables[paths.SPEAKER_TABLE] = files.table(settings.speakers, facts)
        _check_columns(tables[paths.SPEAKER_TABLE], settings)
    with findings.catching():
        if settings.ratings:
            tables[paths.RATINGS] = files.ratings(settings.ratings)
    with findings.catching():
        if settings.reference_speakers:
            tables[paths.REFERENCE_SPEAKERS] = files.reference(settings.reference_speakers)
    with findings.catching():
        if settings.word_classes:
            tables[paths.WORD_CLASSES] = read_word_classes(settings.word_classes)
    with findings.catching():
        if settings.ipa:
            from accentkaldi.structures.pair_prediction import check_sample_size

            tables[paths.IPA] = ipa = _transcripts(settings.ipa, passage, files)
            check_sample_size(settings.svr_pairs, transcribed=ipa["speaker"].isin(speakers).sum())
            if settings.phone_distances and settings.phone_distances.is_file():
                read_phone_distances(settings.phone_distances, settings.mfcc_config)
    return tables


def _sample(settings: Settings, tables: Tables, notes: list[str]) -> Tables:
    """Nothing, if all the speakers can be compared in pairs."""
    counts = pd.DataFrame((u.speaker, len(u.words)) for u in read_utterances(settings.out))
    words = counts.groupby(0)[1].sum()
    if len(words) <= (settings.sample or MOST_IN_A_SQUARE):
        return {}
    table, size = tables[paths.SPEAKER_TABLE].set_index("speaker"), settings.sample or USUAL_SAMPLE
    group = table.reindex(columns=[settings.group_column]).iloc[:, 0]
    named = (paths.REFERENCE_SPEAKERS, paths.IPA, paths.RATINGS)
    lists = [tables[path]["speaker"] for path in named if path in tables]
    notes.append(SAMPLED.format(everyone=len(words), size=size))
    sample = choose_sample(words, group.mask(group == ""), lists, size, settings.seed)
    return {paths.SAMPLE: pd.DataFrame({"speaker": sample})}


def _check_columns(table: pd.DataFrame, settings: Settings) -> None:
    groups = set()
    named = {f"--group-by {settings.group_by}": settings.group_column} if settings.group_by else {}
    named |= {f"--match {name}": column_name(name) for name in settings.match}
    named |= {f"--show {name}": column_name(name) for name in settings.show}
    for option, column in named.items():
        if column not in table:
            others = first_few(table.columns[1:], 20)
            raise UserError(
                f"{option}: the speaker table has no such column. "
                + (f"It has {others}." if others else "Give a table with --speakers FILE.")
            )
        if not any(table[column]):
            raise UserError(f"{option}: that column is empty for every speaker. Fill it in.")
    if settings.match and settings.group_column in (None, *settings.match_columns):
        raise UserError("--match needs --group-by, with another column than its own.")
    if settings.group_by:
        groups = set(table[settings.group_column]) - {""}
    if unknown := sorted(group for group in settings.lexicons if group and group not in groups):
        raise UserError(
            f"--lexicon names a group that no speaker is in: {first_few(unknown)}. "
            + (
                f"The groups are {first_few(sorted(groups), 20)}."
                if groups
                else "Give --group-by too."
            )
        )


def _transcripts(path: Path, passage: Text | None, files: SpeakerFiles) -> pd.DataFrame:
    """Speakers who have no recording stay, under the table's own names."""
    table = read_ipa(path, passage)
    found = match_names(table["speaker"], files.speakers)
    files.require_some(path, list(table["speaker"]), found)
    table["speaker"] = [found.get(name, name) for name in table["speaker"]]
    if twice := sorted(set(table["speaker"][table["speaker"].duplicated()])):
        raise UserError(f"{path} has two transcripts of {first_few(twice)}. Keep one.")
    files.note_absent(path, table["speaker"])
    return table


STAGE = Stage(
    "tables",
    "tables of speakers",
    (match_tables,),
    reads=(paths.UTTERANCES, paths.FACTS),
    writes=(
        paths.SPEAKER_TABLE, paths.RATINGS, paths.REFERENCE_SPEAKERS, paths.IPA,
        paths.SAMPLE, paths.HYPOTHESES,
        paths.TABLE_NOTES, paths.GENDERS, paths.WORD_CLASSES,
    ),
    always=True,
)  # fmt: skip
