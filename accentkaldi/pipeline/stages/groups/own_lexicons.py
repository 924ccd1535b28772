"""With `--lexicon GROUP=FILE`: cut the aligned words into the phones of each speaker's group.

Word times stay. Every grouped speaker is cut again, or the two ways of aligning would pass for
accent. The speaker map never sees these phones, since they give a speaker's group away.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus import tokens
from accentkaldi.corpus.lexicon import look_up
from accentkaldi.corpus.utterances import read_utterances
from accentkaldi.files import read_json, read_table, write_json, write_table
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.alignment import Word
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import NOISE, Lang
from accentkaldi.pipeline.aligned import Aligned
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.shards import HERE, Shard, into_shards, utterances_of
from accentkaldi.pipeline.viterbi import MONO

FOLDER = "exp/groups/own_lexicons"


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
    run.spread(f"{FOLDER}/log/align", _realign_shard, shards, group_of=group_of.to_dict())
    found = {k: v for n, _ in shards for k, v in read_json(folder / f"words.{n}.json").items()}
    words = {u: found[u.id] for u in utterances if u.id in found}
    write_table(folder / "tokens.csv", tokens.tabulate(words, tokens.phone_units(words), None))


def tokens_of_groups(out: Path, aligned: Aligned) -> pd.DataFrame:
    own = out / FOLDER / "tokens.csv"
    return read_table(own) if own.exists() else aligned.tokens


def _realign_shard(shard: Shard, group_of: dict[str, str]) -> None:
    number, found = shard[0], {}
    features, common = read_features(HERE, number), read_json(HERE / f"exp/ali/words.{number}.json")
    for utterance in utterances_of(shard):
        text, aligner = utterance.words, _aligner(group_of[utterance.speaker])
        words = (Word(i, p, np.array(b)) for i, p, b in common[utterance.id].get("words", ()))
        spans = [replace(word.spoken(text), phones=()) for word in words]
        scores = aligner.scores(features[utterance.id])
        if spans and (alignment := follow(aligner.model, aligner.lang, text, spans, scores)):
            found[utterance.id] = [word for word in alignment.words if NOISE not in word.phones]
    write_json(HERE / FOLDER / f"words.{number}.json", found, indent=None)


@cache
def _aligner(group: str) -> Aligner:
    mono, own = Aligner.read(HERE / MONO), read_json(HERE / FOLDER / "lexicons.json").get(group, {})
    forms = {word: list(map(tuple, forms)) for word, forms in own.items()}
    return Aligner(mono.model, Lang(mono.lang.phones, {**mono.lang.lexicon, **forms}))
