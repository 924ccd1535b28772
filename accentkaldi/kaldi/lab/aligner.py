"""Align with a lab's system in two passes, as Kaldi's align_fmllr.sh does."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pywrapfst as fst
from _kalpy import decoder, fstext, gmm, hmm, transform, util

from accentkaldi.corpus.lexicon import Lexicon, Pronunciation
from accentkaldi.corpus.pauses import without_silence
from accentkaldi.corpus.utterances import SpokenWord
from accentkaldi.kaldi.alignment import ACOUSTIC_SCALE
from accentkaldi.kaldi.archives import to_kaldi, to_numpy
from accentkaldi.kaldi.graphs import FILLER, PAUSE, SELF_LOOP_SCALE, SKIP, SKIP_EACH, Graph, Item
from accentkaldi.kaldi.lab.directory import NOISES, PAUSES, phone_named, read_model, read_phones
from accentkaldi.kaldi.lab.front_end import FrontEnd
from accentkaldi.kaldi.model import Model
from accentkaldi.phonetics.phone_labels import POSITION, lexicon_phones

LONGEST_JUMP = 4  # words skipped or repeated without a pause; the graph grows with this
SEARCHES = ((20.0, 600), (60.0, 2500), (400.0, 8000))  # beam and most active states, in turn

Decoded = tuple[list[int], list[int]]  # transition ids, and the graph's output labels


class Aligner:
    def __init__(self, directory: Path, lexicon: Lexicon) -> None:
        self.model = read_model(directory)
        adapted = (directory / "final.alimdl").exists()
        self.first_pass = read_model(directory, "final.alimdl") if adapted else self.model
        self.front_end = FrontEnd.read(directory, self.model.densities.Dim())
        symbols = read_phones(directory, self.model)
        self.pause = phone_named(PAUSES, symbols) or min(symbols.values())
        self.noise = phone_named(NOISES, symbols) or self.pause

        # A phone at a position in a word may have several ids, one for each degree of stress.
        self.ids: dict[tuple[str, str], list[int]] = defaultdict(list)
        phones = {phone for forms in lexicon.values() for form in forms for phone in form}
        for symbol, phone in lexicon_phones(symbols, phones).items():
            position = POSITION.search(symbol)
            self.ids[phone, position[0] if position else ""].append(symbols[symbol])
        self.missing_phones = phones - {phone for phone, _ in self.ids}
        self.lexicon = {
            word: usable
            for word, forms in lexicon.items()
            if (usable := [tuple(form) for form in forms if all(self._spell(form))])
        }
        self._graph = lru_cache(4)(self._compile)

    def align(
        self, texts: Sequence[tuple[str, ...]], audio: Sequence[np.ndarray], rate: int
    ) -> list[list[SpokenWord]]:
        """The utterances of one speaker. One that cannot be aligned has no words."""
        kept = [np.flatnonzero(without_silence(samples, rate)) for samples in audio]
        mfccs = [self.front_end.mfccs(a[k], rate) for a, k in zip(audio, kept, strict=True)]
        features = self.front_end.features(mfccs)
        matrix = self._estimate_fmllr(texts, features)
        results = []
        for text, frames, samples in zip(texts, features, kept, strict=True):
            graph = self._graph(text)
            path = _best_path(self.model, graph, frames @ matrix[:, :-1].T + matrix[:, -1])
            results.append(self._words(text, graph, path, samples, rate) if path else [])
        return results

    def _estimate_fmllr(
        self, texts: Sequence[tuple[str, ...]], features: list[np.ndarray]
    ) -> np.ndarray:
        options = transform.FmllrOptions()
        statistics = transform.FmllrDiagGmmAccs(self.model.densities.Dim(), options)
        models = [p for m in (self.first_pass, self.model) for p in (m.transitions, m.densities)]
        silent = util.ConstIntegerSet(sorted({self.pause, self.noise}))
        for text, frames in zip(texts, features, strict=True):
            if path := _best_path(self.first_pass, self._graph(text), frames):
                statistics.accumulate_from_alignment(
                    *models, to_kaldi(frames), path[0], silent, 0.0, two_models=True
                )
        return to_numpy(statistics.compute_transform(self.model.densities, options)[0])

    def _words(
        self, text: Sequence[str], graph: Graph, path: Decoded, samples: np.ndarray, rate: int
    ) -> list[SpokenWord]:
        """`samples` are the indices of those that were not cut out as silence."""
        lengths = map(len, hmm.SplitToPhones(self.model.transitions, path[0]))
        edges = (self.front_end.seconds(np.cumsum([0, *lengths])) * rate).round().astype(int)
        starts = (samples.take(edges[:-1], mode="clip") / rate).tolist()
        ends = ((samples.take(edges[1:] - 1, mode="clip") + 1) / rate).tolist()
        words, first = [], 0
        for position, form in (graph.items[label - 1] for label in path[1]):
            last = first + max(len(form), 1)
            if position >= 0:
                phones = tuple(zip(form, starts[first:last], ends[first:last], strict=False))
                words.append(SpokenWord(text[position], starts[first], ends[last - 1], phones))
            first = last
        return words

    def _spell(self, form: Pronunciation) -> list[list[int]]:
        """The ids that each phone of a word may have."""
        positions = ["_S"] if len(form) == 1 else ["_B", *["_I"] * (len(form) - 2), "_E"]
        return [
            self.ids.get((phone, position)) or self.ids.get((phone, ""), [])
            for phone, position in zip(form, positions, strict=True)
        ]

    def _compile(self, text: tuple[str, ...]) -> Graph:
        """The words in order, with pauses, fillers, and a few words skipped or said again."""
        phones, items = fst.VectorFst(), []
        arrive, leave = ([phones.add_state() for _ in range(len(text) + 1)] for _ in range(2))
        phones.set_start(arrive[0]).set_final(leave[-1])

        def allow(item: Item, ids: list[list[int]], start: int, end: int, cost: float) -> None:
            items.append(item)
            states = [start, *(phones.add_state() for _ in ids[1:]), end]
            label = len(items)
            for alternatives, (state, following) in zip(ids, pairwise(states), strict=True):
                for phone in alternatives:
                    phones.add_arc(state, fst.Arc(phone, label, cost, following))
                label, cost = 0, 0

        for i, word in enumerate(text):
            for form in self.lexicon.get(word, [()]):
                ids = self._spell(form) if form else [[self.noise]]
                allow(Item(i, form), ids, leave[i], arrive[i + 1], 0)
        for i, gap in enumerate(arrive):
            allow(Item(-1, ()), [[self.pause]], leave[i], gap, PAUSE)
            allow(Item(-1, ()), [[self.noise]], gap, gap, FILLER)
            for j in range(max(i - LONGEST_JUMP, 0), min(i + LONGEST_JUMP + 1, len(leave))):
                cost = SKIP + SKIP_EACH * abs(j - i) if j != i else 0
                phones.add_arc(gap, fst.Arc(0, 0, cost, leave[j]))
        return Graph(_expand_in_context(self.model, phones), items)


def _expand_in_context(model: Model, phones: fst.VectorFst) -> fstext.VectorFst:
    """Replace each phone by the HMM that the tree gives it between its neighbours."""
    sequences = fstext.VectorFst.from_string(phones.arcsort("ilabel").write_to_string())
    context = model.tree.ContextWidth(), model.tree.CentralPosition()
    in_context, _, labels = fstext.fst_compose_context(sequences, [], *context)
    hmms, _ = hmm.make_h_transducer(model.tree, model.transitions, labels)
    graph = fstext.fst_table_compose(hmms, in_context)
    fstext.fst_add_self_loops(graph, model.transitions, [], SELF_LOOP_SCALE)
    return graph


def _best_path(model: Model, graph: Graph, features: np.ndarray) -> Decoded | None:
    """Kaldi scores only the states within the beam: a large system has thousands."""
    frames, options = to_kaldi(features), decoder.FasterDecoderOptions()
    scores = gmm.DecodableAmDiagGmmScaled(
        model.densities, model.transitions, frames, ACOUSTIC_SCALE
    )
    for beam, most_active in SEARCHES:
        options.beam, options.max_active = beam, most_active
        search = decoder.FasterDecoder(graph.fst, options)
        search.Decode(scores)
        if search.ReachedFinal():
            transition_ids, labels, _ = fstext.GetLinearSymbolSequence(search.GetBestPath()[1])
            return transition_ids, labels
    return None
