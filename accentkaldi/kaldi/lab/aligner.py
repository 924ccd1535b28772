"""Align with a lab's system in two passes, as Kaldi's align_fmllr.sh does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from _kalpy import gmm, hmm, transform, util

from accentkaldi.corpus.audio.pauses import without_silence
from accentkaldi.corpus.text.lexicon import Lexicon, Pronunciation, phones_of
from accentkaldi.corpus.utterances import SpokenWord
from accentkaldi.kaldi.alignment import ACOUSTIC_SCALE, Decoded, decode, spoken_words
from accentkaldi.kaldi.archives import to_kaldi, to_numpy
from accentkaldi.kaldi.graphs import Graph, text_graph
from accentkaldi.kaldi.lab.directory import NOISES, PAUSES, phone_named, read_model, read_phones
from accentkaldi.kaldi.lab.features import FeaturePipeline
from accentkaldi.kaldi.lang import NOISE, SILENCE
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.phonetics.arpabet import POSITION, lexicon_phones

SEARCHES = ((20.0, 600), (60.0, 2500), (400.0, 8000))  # beam and most active states, in turn


class LabAligner:
    def __init__(self, directory: Path, lexicon: Lexicon) -> None:
        self.model = read_model(directory)
        adapted = (directory / "final.alimdl").exists()
        self.first_pass = read_model(directory, "final.alimdl") if adapted else self.model
        self.pipeline = FeaturePipeline.read(directory, self.model.densities.Dim())
        symbols = read_phones(directory, self.model)
        self.pause = phone_named(PAUSES, symbols) or min(symbols.values())
        self.noise = phone_named(NOISES, symbols) or self.pause

        # A phone at a position in a word may have several ids, one for each degree of stress.
        self.ids: dict[tuple[str, str], list[int]] = defaultdict(list)
        phones = phones_of(lexicon)
        for symbol, phone in lexicon_phones(symbols, phones).items():
            position = POSITION.search(symbol)
            self.ids[phone, position[0] if position else ""].append(symbols[symbol])
        self.missing_phones = phones - {phone for phone, _ in self.ids}
        self.ids |= {(SILENCE, "_S"): [self.pause], (NOISE, "_S"): [self.noise]}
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
        mfccs = [self.pipeline.mfccs(a[k], rate) for a, k in zip(audio, kept, strict=True)]
        features = self.pipeline.features(mfccs)
        matrix = self._estimate_fmllr(texts, features)
        results = []
        for text, frames, samples in zip(texts, features, kept, strict=True):
            graph = self._graph(text)
            path = _best_path(self.model, graph, frames @ matrix[:, :-1].T + matrix[:, -1])
            results.append(self._words(graph, path, samples, rate) if path else [])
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
        self, graph: Graph, path: Decoded, samples: np.ndarray, rate: int
    ) -> list[SpokenWord]:
        """`samples` are the indices of those that were not cut out as silence."""
        lengths = map(len, hmm.SplitToPhones(self.model.transitions, path[0]))
        edges = (self.pipeline.seconds(np.cumsum([0, *lengths])) * rate).round().astype(int)
        starts, last = samples.take([edges[:-1], edges[1:] - 1], mode="clip")
        words = spoken_words(graph, path[1], (np.column_stack([starts, last + 1]) / rate).tolist())
        return [w if w.word in self.lexicon else replace(w, phones=()) for w in words]

    def _spell(self, form: Pronunciation) -> list[list[int]]:
        """The ids that each phone of a word may have."""
        positions = ["_S"] if len(form) == 1 else ["_B", *["_I"] * (len(form) - 2), "_E"]
        return [
            self.ids.get((phone, position)) or self.ids.get((phone, ""), [])
            for phone, position in zip(form, positions, strict=True)
        ]

    def _compile(self, text: tuple[str, ...]) -> Graph:
        choices = [self.lexicon.get(word, [(NOISE,)]) for word in text]
        return text_graph(self.model, self._spell, text, choices, "jumps")


def _best_path(model: AcousticModel, graph: Graph, features: np.ndarray) -> Decoded | None:
    """Kaldi scores only the states within the beam: a large system has thousands."""
    frames = to_kaldi(features)
    scores = gmm.DecodableAmDiagGmmScaled(
        model.densities, model.transitions, frames, ACOUSTIC_SCALE
    )
    return next(filter(None, (decode(graph.fst, scores, *limits) for limits in SEARCHES)), None)
