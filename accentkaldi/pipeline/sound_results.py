"""Write the vowels, the variants and their differences, and add what was heard to the TextGrids."""

import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS, into_shards
from accentkaldi.files import write_table
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages.align import read_results, read_words
from accentkaldi.pipeline.stages.groups import read_members
from accentkaldi.reference.sounds import Sounds, between_groups
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances
from accentkaldi.tokens.alignment_files import write_textgrids
from accentkaldi.tokens.table import Tokens

DROPPED = "∅"  # in a TextGrid, where an empty interval is a pause


def describe_sounds(run: Run, sounds: Sounds | None, tokens: Tokens) -> pd.DataFrame:
    """Returns more columns for tokens.csv. A reference of format 1 has no `sounds`."""
    if not sounds:
        _write_textgrids(run, tokens.table.assign(heard=None))
        return pd.DataFrame()
    out, found = run.out, sounds.describe(tokens)
    write_table(out / paths.VOWELS, found.vowels)
    write_table(out / paths.VARIANTS, found.variants)
    write_table(out / paths.SPEAKER_DIFFERENCES, sounds.against_reference(found.measures), "%.4g")
    write_table(out / paths.REFERENCE_MEANS, sounds.reference_means(), "%.4g")
    if run.settings.group_by and not run.base:
        members = read_members(run.settings, tokens.speakers.index)
        matched = members.group[members.stratum.notna()]
        table = between_groups(found.measures, matched, members.stratum)
        if len(table):
            write_table(out / paths.GROUP_DIFFERENCES, table, "%.4g")
    heard = found.tokens["heard"].replace("", DROPPED) if sounds.variants else None
    _write_textgrids(run, tokens.table.assign(heard=heard))
    return found.tokens


def _write_textgrids(run: Run, table: pd.DataFrame) -> None:
    measured = set(table["utterance"])
    utterances = {u.id: u for u in read_utterances(run.out) if u.id in measured}
    spoken = {
        utterances[key]: [word.spoken(utterances[key].words) for word in read_words(result)]
        for number, _ in into_shards(utterances.values())
        for key, result in read_results(run.out, number).items()
        if key in measured
    }
    heard: dict[str, list[tuple[float, float, str]]] = {}
    for key, start, end, phone in table[["utterance", "start", "end", "heard"]].dropna().to_numpy():
        heard.setdefault(key, []).append((start * FRAME_SECONDS, end * FRAME_SECONDS, phone))
    write_textgrids(run.out / paths.TEXTGRIDS, spoken, heard)
