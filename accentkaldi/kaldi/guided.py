"""Turn another aligner's word and phone times into a Kaldi alignment."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accentkaldi.corpus.text.lexicon import Pronunciation
from accentkaldi.corpus.text.passage import matches
from accentkaldi.corpus.utterances import FRAME_SECONDS, SpokenWord
from accentkaldi.kaldi.alignment import Alignment, align
from accentkaldi.kaldi.graphs import text_graph
from accentkaldi.kaldi.lang import SILENCE_ID, STATES, Lang
from accentkaldi.kaldi.model import AcousticModel

OUTSIDE = -200.0  # log likelihood added for each frame that disagrees with the given times
TIE_BREAK = 0.1  # for states of equal length, which is all that a flat model has to go on


def follow(
    model: AcousticModel,
    lang: Lang,
    text: Sequence[str],
    given: Sequence[SpokenWord],
    log_likelihoods: np.ndarray,
) -> Alignment | None:
    """Keep the given times as nearly as the HMMs allow; the model decides what they leave open."""
    choices = [_choices(lang, word) for word in given]
    guide = np.full(log_likelihoods.shape, OUTSIDE, np.float32)
    guide[:, model.pdfs[SILENCE_ID - 1]] = 0
    for word, forms in zip(given, choices, strict=True):
        guide[_frame(word.start) : _frame(word.end)] = OUTSIDE
        spans = [(list(forms), word.start, word.end)]
        if forms == (word.pronunciation,):
            spans = [([(phone,)], start, end) for phone, start, end in word.phones]
        for allowed, start, end in spans:
            rows = guide[_frame(start) : _frame(end)]
            for form in allowed[::-1]:
                pdfs = model.pdfs[[lang.phone_id[phone] - 1 for phone in form]].ravel()
                rows[:, pdfs] = 0
            in_turn = np.arange(len(rows)) * len(form) * STATES // max(len(rows), 1)
            rows[np.arange(len(rows)), pdfs[in_turn]] = TIE_BREAK

    said = [word.word for word in given]
    graph = text_graph(model, lang.spell, said, choices, "pauses")
    if (alignment := align(model, graph, log_likelihoods + guide)) is None:
        return None
    position = matches(said, text)
    words = [
        replace(w, position=position[w.position]) for w in alignment.words if w.position in position
    ]
    return Alignment(alignment.transition_ids, words)


def _choices(lang: Lang, word: SpokenWord) -> tuple[Pronunciation, ...]:
    phones = word.pronunciation
    known = phones and all(phone in lang.phone_id for phone in phones)
    return (phones,) if known else lang.choices([word.word])[0]


def _frame(seconds: float) -> int:
    return max(round(seconds / FRAME_SECONDS), 0)
