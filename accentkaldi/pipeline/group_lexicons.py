"""With `--lexicon GROUP=FILE`: cut the aligned words into the phones of each speaker's group.

Word times stay. Every grouped speaker is cut again, or the two ways of aligning would pass for
accent. The speaker map never sees these phones, since they give a speaker's group away.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.lexicon import look_up
from accentkaldi.corpus.utterances import Shard, into_shards
from accentkaldi.files import read_json, read_table, write_json, write_table
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import NOISE, Lang
from accentkaldi.pipeline.stage import HERE, Run, utterances_of
from accentkaldi.pipeline.stages.align import read_results, read_words
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.prepared import read_utterances
from accentkaldi.tokens.units import phone_units, token_rows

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
    found = {k: v for n, _ in shards for k, v in read_json(folder / f"words.{n}.json").items()}
    words = {u: found[u.id] for u in utterances if u.id in found}
    write_table(folder / "tokens.csv", token_rows(words, phone_units(words), None))


def tokens_of_groups(out: Path) -> pd.DataFrame:
    own = out / FOLDER / "tokens.csv"
    return read_table(own) if own.exists() else read_alignments(out).table


def _realign_shard(shard: Shard, group_of: dict[str, str]) -> None:
    number, found = shard[0], {}
    features, common = read_features(HERE / paths.MFCC, number), read_results(HERE, number)
    for utterance in utterances_of(shard):
        text, aligner = utterance.words, _aligner(group_of[utterance.speaker])
        words = read_words(common[utterance.id])
        spans = [replace(word.spoken(text), phones=()) for word in words]
        scores = aligner.scores(features[utterance.id])
        if spans and (alignment := follow(aligner.model, aligner.lang, text, spans, scores)):
            found[utterance.id] = [word for word in alignment.words if NOISE not in word.phones]
    write_json(HERE / FOLDER / f"words.{number}.json", found, indent=None)


@cache
def _aligner(group: str) -> Aligner:
    mono = Aligner.read(HERE / paths.MONO)
    own = read_json(HERE / FOLDER / "lexicons.json").get(group, {})
    forms = {word: list(map(tuple, forms)) for word, forms in own.items()}
    return Aligner(mono.model, Lang(mono.lang.phones, {**mono.lang.lexicon, **forms}))
