"""Forced alignment: the best path through a graph, cut into words, phones and states."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from _kalpy import decoder, fstext

from accentkaldi.kaldi.archives import to_kaldi
from accentkaldi.kaldi.graphs import Graph
from accentkaldi.kaldi.lang import STATES, Pronunciation
from accentkaldi.kaldi.model import Model

ACOUSTIC_SCALE = 0.1
BEAMS = (20.0, 60.0, 400.0)  # tried in turn


class Word(NamedTuple):
    position: int  # in the text
    phones: Pronunciation
    bounds: np.ndarray  # (phones, 4): the frames that bound each phone's three states


@dataclass(frozen=True)
class Alignment:
    transition_ids: np.ndarray
    words: list[Word]  # in time order, repeats included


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
    paths = (best_path(model, graph.fst, log_likelihoods, beam) for beam in BEAMS)
    if (path := next(filter(None, paths), None)) is None:
        return None
    transition_ids, labels = path
    # Kaldi puts a state's self-loops after the arc that leaves it, so that arc marks its start.
    edges = np.append(np.flatnonzero(~model.is_loop[transition_ids]), len(transition_ids))
    bounds = np.lib.stride_tricks.sliding_window_view(edges, STATES + 1)[::STATES]
    words, first = [], 0
    for position, phones in (graph.items[label - 1] for label in labels):
        if position >= 0:
            words.append(Word(position, phones, bounds[first : first + len(phones)]))
        first += len(phones)
    return Alignment(transition_ids, words)
