"""Decoding graphs for a known text, which the reader may not have kept to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import pywrapfst as fst
from _kalpy import fstext, hmm

from accentkaldi.corpus.text.lexicon import Pronunciation
from accentkaldi.kaldi.lang import NOISE, SILENCE
from accentkaldi.kaldi.model import AcousticModel

SELF_LOOP_SCALE = 0.1
# Costs in nats, against log likelihoods scaled by 0.1.
PAUSE_COST, FILLER_COST, SKIP_COST, SKIPPED_WORD_COST = 0.7, 4.0, 6.0, 1.0
LONGEST_JUMP_WORDS = 4

# How far a reader may stray: by pauses alone; by added words too, which a filler takes in; and
# then by skips of any length, or by short jumps either way, which keep a graph of triphones small.
Detours = Literal["pauses", "fillers", "skips", "jumps"]
Speller = Callable[[Pronunciation], Sequence[Sequence[int]]]  # the ids that each phone may have


class Entry(NamedTuple):
    """A word said one way, or (position -1) a pause or a filler."""

    position: int
    word: str
    phones: Pronunciation


@dataclass(frozen=True)
class Graph:
    fst: fstext.VectorFst  # transition ids in; 1 + an index of `entries` out
    entries: list[Entry]


def text_graph(
    model: AcousticModel,
    spell: Speller,
    words: Sequence[str],
    choices: Sequence[Sequence[Pronunciation]],
    detours: Detours = "skips",
) -> Graph:
    """The words in order, each by one of its `choices`."""
    text, entries = fst.VectorFst(), []
    arrive = [text.add_state() for _ in range(len(words) + 1)]  # the gap before each word
    leave = [text.add_state() for _ in arrive] if detours == "jumps" else arrive
    text.set_start(arrive[0]).set_final(leave[-1])

    def allow(entry: Entry, start: int, end: int, cost: float) -> None:
        entries.append(entry)
        ids, label = spell(entry.phones), len(entries)
        states = [start, *(text.add_state() for _ in ids[1:]), end]
        for alternatives, (state, following) in zip(ids, pairwise(states), strict=True):
            for phone in alternatives:
                text.add_arc(state, fst.Arc(phone, label, cost, following))
            label, cost = 0, 0

    for i, (word, forms) in enumerate(zip(words, choices, strict=True)):
        for form in forms:
            allow(Entry(i, word, form), leave[i], arrive[i + 1], 0)
    for before, after in zip(arrive, leave, strict=True):
        allow(Entry(-1, "", (SILENCE,)), after, before, PAUSE_COST)
        if detours != "pauses":
            allow(Entry(-1, "", (NOISE,)), before, before, FILLER_COST)
    if detours == "skips":
        _add_skips(text, arrive)
    elif detours == "jumps":
        _add_jumps(text, arrive, leave)
    return Graph(expand_phones(model, text), entries)


def expand_phones(model: AcousticModel, phones: fst.VectorFst) -> fstext.VectorFst:
    """Replace each phone id on the input side by its HMM, as Kaldi's mkgraph.sh does."""
    sequences = fstext.VectorFst.from_string(phones.arcsort("ilabel").write_to_string())
    context = model.tree.ContextWidth(), model.tree.CentralPosition()
    in_context, _, labels = fstext.fst_compose_context(sequences, [], *context)
    hmms, _ = hmm.make_h_transducer(model.tree, model.transitions, labels)
    graph = fstext.fst_table_compose(hmms, in_context)
    fstext.RemoveEpsLocal(graph)
    fstext.fst_add_self_loops(graph, model.transitions, [], SELF_LOOP_SCALE)
    return graph


def _add_skips(text: fst.VectorFst, gaps: list[int]) -> None:
    """A silent lane beside the words, so that skips of any length take few arcs."""
    lane = [text.add_state() for _ in gaps[1:]]
    for index, state in enumerate(lane):
        text.add_arc(gaps[index], fst.Arc(0, 0, SKIP_COST + SKIPPED_WORD_COST, state))
        text.add_arc(state, fst.Arc(0, 0, 0, gaps[index + 1]))
        if index:
            text.add_arc(lane[index - 1], fst.Arc(0, 0, SKIPPED_WORD_COST, state))


def _add_jumps(text: fst.VectorFst, arrive: list[int], leave: list[int]) -> None:
    for i, gap in enumerate(arrive):
        for j in range(len(leave))[max(i - LONGEST_JUMP_WORDS, 0) : i + LONGEST_JUMP_WORDS + 1]:
            cost = SKIP_COST + SKIPPED_WORD_COST * abs(j - i) if j != i else 0
            text.add_arc(gap, fst.Arc(0, 0, cost, leave[j]))
