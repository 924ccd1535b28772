"""Decoding graphs for a known text, which the reader may not have kept to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pywrapfst as fst
from _kalpy import fstext, hmm

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.kaldi.lang import NOISE, SILENCE, Lang, add_path
from accentkaldi.kaldi.model import Model

SELF_LOOP_SCALE = 0.1

# Costs in nats, against log likelihoods scaled by 0.1.
PAUSE = 0.7
FILLER = 4.0
SKIP, SKIP_EACH = 6.0, 1.0


class Item(NamedTuple):
    """A word said one way, or (position -1) a pause or a filler."""

    position: int
    phones: Pronunciation


@dataclass(frozen=True)
class Graph:
    fst: fstext.VectorFst  # transition ids in; 1 + an index of `items` out
    items: list[Item]


def text_graph(
    model: Model,
    lang: Lang,
    choices: Sequence[Sequence[Pronunciation]],
    faithful: bool = False,
    may_skip: bool = True,
) -> Graph:
    """The words in order, each by one of its `choices`, with pauses between them.

    Unless `faithful`, the reader may add words, and skip some. A filler takes in whatever
    was added, so of a repeated word the reading that fits best is kept.
    """
    text, items = fst.VectorFst(), []
    gaps = [text.add_state() for _ in range(len(choices) + 1)]
    text.set_start(gaps[0]).set_final(gaps[-1])

    def allow(item: Item, start: int, end: int, cost: float) -> None:
        items.append(item)
        add_path(text, start, end, [lang.phone_id[p] for p in item.phones], len(items), cost)

    for position, forms in enumerate(choices):
        for form in forms:
            allow(Item(position, form), gaps[position], gaps[position + 1], 0)
    for gap in gaps:
        allow(Item(-1, (SILENCE,)), gap, gap, PAUSE)
        if not faithful:
            allow(Item(-1, (NOISE,)), gap, gap, FILLER)
    if may_skip and not faithful:
        _add_skips(text, gaps)
    return Graph(expand_phones(model, text), items)


def expand_phones(model: Model, phones: fst.VectorFst) -> fstext.VectorFst:
    """Replace each phone id on the input side by its HMM, as Kaldi's mkgraph.sh does."""
    labels = [[], *([phone] for phone in model.transitions.GetPhones())]
    hmms, _ = hmm.make_h_transducer(model.tree, model.transitions, labels)
    sequences = fstext.VectorFst.from_string(phones.arcsort("ilabel").write_to_string())
    graph = fstext.fst_table_compose(hmms, sequences)
    fstext.RemoveEpsLocal(graph)
    fstext.fst_add_self_loops(graph, model.transitions, [], SELF_LOOP_SCALE)
    return graph


def _add_skips(text: fst.VectorFst, gaps: list[int]) -> None:
    """A silent lane beside the words, so that skips of any length take few arcs."""
    lane = [text.add_state() for _ in gaps[1:]]
    for index, state in enumerate(lane):
        text.add_arc(gaps[index], fst.Arc(0, 0, SKIP + SKIP_EACH, state))
        text.add_arc(state, fst.Arc(0, 0, 0, gaps[index + 1]))
        if index:
            text.add_arc(lane[index - 1], fst.Arc(0, 0, SKIP_EACH, state))
