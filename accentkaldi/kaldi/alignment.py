"""Forced alignment: the best path through a graph, cut into words, phones and states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from _kalpy import decoder, fstext

from accentkaldi.corpus.utterances import FRAME_SECONDS, SpokenWord
from accentkaldi.kaldi.archives import to_kaldi
from accentkaldi.kaldi.graphs import Graph
from accentkaldi.kaldi.lang import STATES
from accentkaldi.kaldi.model import AcousticModel

ACOUSTIC_SCALE = 0.1
LEAST_SPOKEN_SHARE = 0.5  # of its text; with less, a recording is taken to be of another text
# Beams in turn, each with the share of the words that ends the search.
SEARCHES = {16.0: 0.97, 40.0: 0.9, 120.0: 0, 400.0: 0}

Decoded = tuple[list[int], list[int]]  # transition ids, and the graph's output labels


@dataclass(frozen=True)
class Alignment:
    transition_ids: np.ndarray
    words: list[SpokenWord]  # those that were spoken

    def covers(self, text: Sequence[str]) -> bool:
        return len(self.words) >= LEAST_SPOKEN_SHARE * len(text)


def decode(
    graph: fstext.VectorFst, scores: Any, beam: float, most_active: int = 2**30
) -> Decoded | None:
    """`scores` is one of Kaldi's decodables. None if no path within the beam reaches the end."""
    options = decoder.FasterDecoderOptions()
    options.beam, options.max_active = beam, most_active
    search = decoder.FasterDecoder(graph, options)
    search.Decode(scores)
    if not search.ReachedFinal():
        return None
    transition_ids, labels, _ = fstext.GetLinearSymbolSequence(search.GetBestPath()[1])
    return transition_ids, labels


def best_path(
    model: AcousticModel, graph: fstext.VectorFst, log_likelihoods: np.ndarray, beam: float
) -> Decoded | None:
    matrix = to_kaldi(log_likelihoods)  # the decodable only borrows it
    scores = decoder.DecodableMatrixScaledMapped(model.transitions, matrix, ACOUSTIC_SCALE)
    return decode(graph, scores, beam)


def align(
    model: AcousticModel, graph: Graph, log_likelihoods: np.ndarray, widest: float = np.inf
) -> Alignment | None:
    """A quick search will do if it finds the words; a skip may be a search error."""
    text_length = 1 + max(entry.position for entry in graph.entries)
    for beam in (beam for beam in SEARCHES if beam <= widest):
        path = best_path(model, graph.fst, log_likelihoods, beam)
        enough = SEARCHES[beam] if beam < widest else 0
        if (
            path
            and sum(graph.entries[i - 1].position >= 0 for i in path[1]) >= enough * text_length
        ):
            # Kaldi puts a state's self-loops after the arc that leaves it, so that arc starts it.
            ids = np.array(path[0])
            edges = np.append(np.flatnonzero(~model.is_loop[ids]), len(ids))
            states = np.lib.stride_tricks.sliding_window_view(edges, STATES + 1)[::STATES]
            spans = (states[:, [0, -1]] * FRAME_SECONDS).round(2)
            return Alignment(ids, spoken_words(graph, path[1], spans.tolist(), states.tolist()))
    return None


def spoken_words(
    graph: Graph, labels: list[int], spans: list[list[float]], states: Sequence[Sequence[int]] = ()
) -> list[SpokenWord]:
    """From a path's labels, and the start and end in seconds of each phone on it."""
    words, first = [], 0
    for position, word, form in (graph.entries[label - 1] for label in labels):
        span = slice(first, first := first + len(form))
        if position >= 0:
            phones = tuple((p, a, b) for p, (a, b) in zip(form, spans[span], strict=True))
            start, end = phones[0][1], phones[-1][2]
            words.append(SpokenWord(word, start, end, phones, position, states[span]))
    return words
