"""Write the vowels, the variants and their differences, and add what was heard to the TextGrids."""

from pathlib import Path

import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance
from accentkaldi.files import write_table
from accentkaldi.kaldi.word_times import gather_times
from accentkaldi.model.tokens.alignment_files import write_textgrids
from accentkaldi.pipeline.stage import Run
from accentkaldi.sounds.description import Description, Sounds, between_groups
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_members

DROPPED = "∅"  # in a TextGrid, where an empty interval is a pause


def write_sounds(folder: Path, found: Description) -> None:
    write_table(folder / paths.VOWELS, found.vowels)
    write_table(folder / paths.VARIANTS, found.variants)
    write_table(folder / paths.SESSION_VOWELS, found.session_vowels)
    write_table(folder / paths.SESSION_VARIANTS, found.session_variants)
    write_table(folder / paths.SPEAKER_DIFFERENCES, found.differences, "%.4g")


def compare_sounds(run: Run, sounds: Sounds, found: Description, speakers: pd.Index) -> None:
    """What the reference speakers do, and how the groups differ."""
    write_table(run.out / paths.REFERENCE_MEANS, sounds.reference_means(found), "%.4g")
    if run.settings.group_by and not run.base:
        members = read_members(run.settings, speakers)
        matched = members.group[members.stratum.notna()]
        if len(table := between_groups(found.measures, matched, members.stratum)):
            write_table(run.out / paths.GROUP_DIFFERENCES, table, "%.4g")


def write_heard(out: Path, utterances: list[Utterance], table: pd.DataFrame) -> None:
    """The TextGrids of these tokens' recordings, from their utterance, start, end and heard."""
    table = table.assign(heard=table["heard"].replace("", DROPPED))
    measured = set(table["utterance"])
    utterances = [u for u in utterances if u.id in measured]
    times = gather_times(out / paths.ALI, utterances)
    spoken = {u: times[u.id] for u in utterances}
    heard: dict[str, list[tuple[float, float, str]]] = {}
    for key, start, end, phone in table[["utterance", "start", "end", "heard"]].dropna().to_numpy():
        heard.setdefault(key, []).append((start * FRAME_SECONDS, end * FRAME_SECONDS, phone))
    write_textgrids(out / paths.TEXTGRIDS, spoken, heard)
