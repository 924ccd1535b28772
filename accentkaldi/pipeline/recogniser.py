"""The second baseline of Minematsu et al.: Kaldi picks each word's pronunciation from a network.

A fold's network and models come from the transcripts of the other folds alone.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from accentkaldi.corpus.units import Passage
from accentkaldi.corpus.utterances import Utterance, read_utterances
from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi.alignment import align
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.graphs import Graph, text_graph
from accentkaldi.kaldi.lang import NOISE, Lang
from accentkaldi.kaldi.model import Model
from accentkaldi.kaldi.training import Accumulator, update
from accentkaldi.metrics.transcript_distance import Word
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.shards import HERE, into_shards
from accentkaldi.pipeline.viterbi import MONO, PASSAGE

WORK = Path("exp/sweep/folds")


def recognise(
    run: Run, transcripts: Mapping[str, Sequence[Word]], folds: Mapping[str, int]
) -> list[list[Word]]:
    """What is heard in each speaker's words, in the order of their phonemic `transcripts`."""
    numbers = sorted(set(folds.values()))
    for fold in numbers:
        own = {speaker: words for speaker, words in transcripts.items() if folds[speaker] == fold}
        write_json(run.out / WORK / f"transcripts.{fold}.json", own)
    run.spread("exp/sweep/log/acc", _accumulate, numbers)
    run.spread("exp/sweep/log/decode", _decode, numbers, folds=numbers, seed=run.settings.seed)
    heard: dict[str, list[Word]] = {}
    for fold in numbers:
        heard |= _read_words(run.out / WORK / f"heard.{fold}.json")
    shutil.rmtree(run.out / WORK)
    return [heard[speaker] for speaker in transcripts]


def word_network(transcripts: Sequence[Sequence[Word]]) -> list[list[Word]]:
    """For each slot, every pronunciation that these speakers gave it."""
    return [sorted(set(words) - {()}) for words in zip(*transcripts, strict=True)]


@dataclass(frozen=True)
class _System:
    model: Model
    lang: Lang
    passage: Passage

    def graph(self, text: tuple[str, ...], network: list[list[Word]]) -> Graph:
        """A word that the network lacks is left to the lexicon."""
        slots, choices = self.passage.slots(text), list(self.lang.choices(text))
        for position, slot in slots.items():
            choices[position] = tuple(network[slot]) or choices[position]
        return text_graph(self.model, self.lang, choices)


def _accumulate(fold: int) -> None:
    """Align the fold's speakers to their own transcripts."""
    system, transcripts = _system(Model.read(HERE / MONO / "final.mdl")), _transcripts(fold)
    model, statistics = system.model, Accumulator.empty(system.model)
    for utterance, features in _speech(transcripts):
        own = word_network([transcripts[utterance.speaker]])
        graph = system.graph(utterance.words, own)
        if found := align(model, graph, model.log_likelihoods(features)):
            statistics.add(model, features, found.transition_ids)
    statistics.write(WORK / f"{fold}.acc")


def _decode(fold: int, folds: list[int], seed: int) -> None:
    others, model = [f for f in folds if f != fold], Model.read(HERE / MONO / "final.mdl")
    statistics = Accumulator.total(model, [WORK / f"{other}.acc" for other in others])
    statistics.smooth(model)
    system = _system(update(model, statistics, model.densities.NumGauss(), seed))
    network = word_network([words for other in others for words in _transcripts(other).values()])
    graph = cache(lambda text: system.graph(text, network))
    heard: dict[str, list[Word]] = {speaker: [()] * len(network) for speaker in _transcripts(fold)}
    for utterance, features in _speech(heard):
        found = align(system.model, graph(utterance.words), system.model.log_likelihoods(features))
        slots = system.passage.slots(utterance.words)
        for word in found.words if found else ():
            if word.position in slots and NOISE not in word.phones:
                heard[utterance.speaker][slots[word.position]] = word.phones
    write_json(WORK / f"heard.{fold}.json", heard)


def _system(model: Model) -> _System:
    texts = read_json(HERE / PASSAGE)["texts"]
    return _System(model, Lang.read(HERE / "data/lang"), Passage(tuple(map(tuple, texts))))


def _speech(speakers: Mapping[str, object]) -> Iterator[tuple[Utterance, np.ndarray]]:
    utterances = {u.id: u for u in read_utterances(HERE) if u.speaker in speakers}
    for number, ids in into_shards(utterances.values()):
        for key, features in read_features(HERE, number, ids).items():
            yield utterances[key], features


def _transcripts(fold: int) -> dict[str, list[Word]]:
    return _read_words(WORK / f"transcripts.{fold}.json")


def _read_words(path: Path) -> dict[str, list[Word]]:
    return {speaker: list(map(tuple, words)) for speaker, words in read_json(path).items()}
