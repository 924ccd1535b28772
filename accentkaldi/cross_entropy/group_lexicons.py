"""With `--lexicon GROUP=FILE`: cut the aligned words into the phones of each speaker's group.

Word times stay. Every grouped speaker is cut again, or the two ways of aligning would pass for
accent. The speaker map never sees these phones, since they give a speaker's group away.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.text.lexicon import look_up
from accentkaldi.corpus.utterances import Shard, into_shards
from accentkaldi.files import read_json, read_table, write_json, write_table
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import NOISE, Lang
from accentkaldi.kaldi.word_times import gather_times, read_times, write_times
from accentkaldi.model.tokens.units import phone_units, token_rows
from accentkaldi.pipeline.stage import HERE, Run, utterances_of
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.prepared import read_utterances

FOLDER = paths.GROUP_LEXICONS


def realign(run: Run, group_of: pd.Series) -> None:
    """A word that a group's lexicon lacks keeps its common pronunciations."""
    files = {group: path for group, path in run.settings.lexicons.items() if group}
    if not files:
        return
    utterances = [u for u in read_utterances(run.out) if u.speaker in group_of.index]
    spoken = {word for utterance in utterances for word in utterance.words}
    lexicons = {group: look_up(path, sorted(spoken)) for group, path in files.items()}
    folder, shards = run.out / FOLDER, into_shards(utterances)
    write_json(folder / "lexicons.json", lexicons)
    run.spread(paths.log(FOLDER, "align"), _realign_shard, shards, group_of=group_of.to_dict())
    found = gather_times(folder, utterances)
    words = {u: found[u.id] for u in utterances if u.id in found}
    write_table(folder / "tokens.csv", token_rows(words, phone_units(words), None))


def tokens_of_groups(out: Path) -> pd.DataFrame:
    path = out / FOLDER / "tokens.csv"
    return read_table(path) if path.exists() else read_alignments(out).table


def _realign_shard(shard: Shard, group_of: dict[str, str]) -> None:
    number, found = shard[0], {}
    features, common = (
        read_features(HERE / paths.MFCC, number),
        read_times(HERE / paths.ALI, number),
    )
    for utterance in utterances_of(shard):
        text, aligner = utterance.words, _aligner(group_of[utterance.speaker])
        spans = [replace(word, phones=()) for word in common.get(utterance.id, ())]
        scores = aligner.scores(features[utterance.id])
        if spans and (alignment := follow(aligner.model, aligner.lang, text, spans, scores)):
            found[utterance.id] = [w for w in alignment.words if NOISE not in w.pronunciation]
    write_times(HERE / FOLDER, number, found)


@cache
def _aligner(group: str) -> Aligner:
    mono = Aligner.read(HERE / paths.MONO)
    listed = read_json(HERE / FOLDER / "lexicons.json").get(group, {})
    forms = {word: list(map(tuple, forms)) for word, forms in listed.items()}
    return Aligner(mono.model, Lang(mono.lang.phones, {**mono.lang.lexicon, **forms}))
