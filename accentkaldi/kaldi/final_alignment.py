"""Each utterance's final alignment, by the best model there is, or the reason why it has none."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from accentkaldi.corpus.passage import Passage, Text
from accentkaldi.corpus.utterances import SpokenWord
from accentkaldi.kaldi import passage_phones
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.alignment import Alignment
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import Model

ANOTHER_TEXT = "the speech does not match the text; check that it is a whole recording of this text"

Outcome = tuple[Alignment, float] | str  # in the monophones' terms and with its fit; or a fault


@dataclass(frozen=True)
class FinalAligner:
    mono: Aligner
    best: Aligner  # the passage HMM if there is one, and otherwise the monophones

    @classmethod
    def read(cls, mono: Path, passage_hmm: Path, lang: Lang, passage: Passage | None) -> Self:
        settled = {w: [form] for w, form in passage.pronunciations.items()} if passage else {}
        held = Lang(lang.phones, {**lang.lexicon, **settled})
        monophones = Aligner(Model.read(mono / "final.mdl"), held)
        has_hmm = (passage_hmm / "final.mdl").exists()
        return cls(monophones, Aligner.read(passage_hmm) if has_hmm else monophones)

    def find(self, text: Text, features: np.ndarray) -> Outcome:
        scores = self.best.scores(features)
        found = self.best.align(text, scores)
        if not found or not self.best.is_convincing(found, text, scores):
            return ANOTHER_TEXT
        fit = self.best.fit(found, scores)
        if self.best is not self.mono:
            found = self.best.convert(found, self.mono, text, passage_phones.plain)
        return found, fit

    def follow(self, text: Text, features: np.ndarray, given: list[SpokenWord] | None) -> Outcome:
        scores = self.mono.scores(features)
        found = given and follow(self.mono.model, self.mono.lang, text, given, scores)
        if not found or not found.covers(text):
            return "--align-model gave no alignment of its text"
        return found, self.mono.fit(found, scores)
