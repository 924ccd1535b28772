"""The second baseline of Minematsu et al.: Kaldi picks each word's pronunciation from a network."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from accentkaldi.corpus.text.passage import Passage, Text
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.kaldi.alignment import align
from accentkaldi.kaldi.graphs import Graph, text_graph
from accentkaldi.kaldi.lang import NOISE, Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.kaldi.training import Accumulator, update
from accentkaldi.metrics.phones import Pronunciation

Network = list[list[Pronunciation]]  # for each slot of the passage, its pronunciations
WithFeatures = Iterable[tuple[Utterance, np.ndarray]]  # each with its features


def word_network(transcripts: Sequence[Sequence[Pronunciation]]) -> Network:
    """For each slot, every pronunciation that these speakers gave it."""
    return [sorted(set(words) - {()}) for words in zip(*transcripts, strict=True)]


@dataclass(frozen=True)
class WordRecogniser:
    model: AcousticModel
    lang: Lang
    passage: Passage

    def accumulate(
        self, speech: WithFeatures, transcripts: Mapping[str, Sequence[Pronunciation]]
    ) -> Accumulator:
        """Align each speaker to their own transcript."""
        statistics = Accumulator.empty(self.model)
        for utterance, features in speech:
            graph = self._graph(utterance.words, word_network([transcripts[utterance.speaker]]))
            if found := align(self.model, graph, self.model.log_likelihoods(features)):
                statistics.add(self.model, features, found.transition_ids)
        return statistics

    def reestimated(self, accumulators: Sequence[Path], seed: int) -> Self:
        statistics = Accumulator.total(self.model, accumulators)
        statistics.smooth(self.model)
        size = self.model.densities.NumGauss()
        return replace(self, model=update(self.model, statistics, size, seed))

    def decode(self, speech: WithFeatures, network: Network) -> dict[str, list[Pronunciation]]:
        """What each speaker is heard to say in each slot."""
        graph = cache(lambda text: self._graph(text, network))
        heard: dict[str, list[Pronunciation]] = {}
        for utterance, features in speech:
            said = heard.setdefault(utterance.speaker, [()] * len(network))
            found = align(self.model, graph(utterance.words), self.model.log_likelihoods(features))
            slots = self.passage.slots(utterance.words)
            for word in found.words if found else ():
                if word.position in slots and NOISE not in word.pronunciation:
                    said[slots[word.position]] = word.pronunciation
        return heard

    def _graph(self, text: Text, network: Network) -> Graph:
        """A word that the network lacks is left to the lexicon."""
        choices = list(self.lang.choices(text))
        for position, slot in self.passage.slots(text).items():
            choices[position] = tuple(network[slot]) or choices[position]
        return text_graph(self.model, self.lang.spell, text, choices)
