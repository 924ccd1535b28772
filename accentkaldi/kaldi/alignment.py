"""Forced alignment: the best path through a graph, cut into words, phones and states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from _kalpy import decoder, fstext

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.corpus.utterances import FRAME_SECONDS, SpokenWord
from accentkaldi.kaldi.archives import to_kaldi
from accentkaldi.kaldi.graphs import Graph
from accentkaldi.kaldi.lang import STATES
from accentkaldi.kaldi.model import Model

ACOUSTIC_SCALE = 0.1
LEAST_SPOKEN = 0.5  # share of its text; with less, a recording is taken to be of another text
SEARCHES = {14.0: 1, 40.0: 0.95, 120.0: 0, 400.0: 0}  # beams, and the share of words that ends one


class Word(NamedTuple):
    position: int  # in the text
    phones: Pronunciation
    bounds: np.ndarray  # (phones, 4): the frames that bound each phone's three states

    @property
    def frames(self) -> slice:
        return slice(self.bounds[0, 0], self.bounds[-1, -1])

    def spoken(self, text: Sequence[str]) -> SpokenWord:
        spans = (self.bounds[:, [0, -1]] * FRAME_SECONDS).tolist()
        phones = tuple((p, start, end) for p, (start, end) in zip(self.phones, spans, strict=True))
        return SpokenWord(text[self.position], spans[0][0], spans[-1][1], phones)


@dataclass(frozen=True)
class Alignment:
    transition_ids: np.ndarray
    words: list[Word]  # those that were spoken

    def covers(self, text: Sequence[str]) -> bool:
        return len(self.words) >= LEAST_SPOKEN * len(text)


def best_path(
    model: Model, graph: fstext.VectorFst, log_likelihoods: np.ndarray, beam: float
) -> tuple[np.ndarray, list[int]] | None:
    """Transition ids and output labels, or None if no path within the beam reaches the end."""
    options = decoder.FasterDecoderOptions()
    options.beam = beam
    scores = to_kaldi(log_likelihoods)
    search = decoder.FasterDecoder(graph, options)
    search.Decode(decoder.DecodableMatrixScaledMapped(model.transitions, scores, ACOUSTIC_SCALE))
    if not search.ReachedFinal():
        return None
    transition_ids, labels, _ = fstext.GetLinearSymbolSequence(search.GetBestPath()[1])
    return np.array(transition_ids), labels


def align(model: Model, graph: Graph, log_likelihoods: np.ndarray) -> Alignment | None:
    """A quick search will do if it finds the words; a skip may be a search error."""
    text_length = 1 + max(item.position for item in graph.items)
    for beam, enough in SEARCHES.items():
        if path := best_path(model, graph.fst, log_likelihoods, beam):
            alignment = _cut(model, graph, *path)
            if len(alignment.words) >= enough * text_length:
                return alignment
    return None


def _cut(model: Model, graph: Graph, transition_ids: np.ndarray, labels: list[int]) -> Alignment:
    # Kaldi puts a state's self-loops after the arc that leaves it, so that arc marks its start.
    edges = np.append(np.flatnonzero(~model.is_loop[transition_ids]), len(transition_ids))
    bounds = np.lib.stride_tricks.sliding_window_view(edges, STATES + 1)[::STATES]
    words, first = [], 0
    for position, phones in (graph.items[label - 1] for label in labels):
        if position >= 0:
            words.append(Word(position, phones, bounds[first : first + len(phones)]))
        first += len(phones)
    return Alignment(transition_ids, words)
