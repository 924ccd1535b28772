"""First word and phone times, from the English model that ships inside PocketSphinx."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pocketsphinx import Decoder

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.corpus.utterances import FRAME_SECONDS, SpokenWord

RATE = 16000
UNKNOWN = "+SPN+"
SCORE_SCALE = 1024  # PocketSphinx shifts acoustic scores down by ten bits
LONGEST_FOR_PHONES = 90  # seconds; the pass that finds phones needs memory as the square of this


def find_words(
    samples: np.ndarray,
    rate: int,
    kept: np.ndarray,
    text: Sequence[str],
    choices: Sequence[Sequence[Pronunciation]],
    english: Mapping[str, str],
    least_score: float,
) -> list[SpokenWord]:
    """Empty if the text cannot be fitted to the `kept` frames, which leave out long pauses.

    `english` gives each phone's nearest English one. The score is the words' mean log
    likelihood for a frame, relative to the state that fits that frame best.
    """
    beams = dict.fromkeys(("beam", "wbeam", "pbeam"), 1e-250)  # wide, for fast and hesitant readers
    decoder = Decoder(lm=None, dict=os.devnull, bestpath=False, loglevel="FATAL", topn=2, **beams)
    spelt = {}
    for position, forms in enumerate(choices):
        for variant, form in enumerate(forms, 1):
            name = f"w{position}" + (f"({variant})" if variant > 1 else "")
            spelt[name] = text[position], form
            decoder.add_word(name, " ".join(english.get(phone, UNKNOWN) for phone in form), False)
    times = np.flatnonzero(kept.repeat(round(RATE * FRAME_SECONDS))) * rate / RATE
    audio = np.interp(times, np.arange(len(samples)), samples).clip(-32768, 32767).astype(np.int16)

    def decode() -> None:
        decoder.start_utt()
        decoder.process_raw(audio.tobytes(), full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(" ".join(f"w{position}" for position in range(len(text))))
        decode()
        segments = [segment for segment in decoder.seg() or () if segment.word in spelt]
        found: list[Any] = [(s.word, s.start_frame, s.end_frame + 1, []) for s in segments]
        score = SCORE_SCALE * sum(math.log(max(s.ascore, 1e-300)) for s in segments)
        if score <= least_score * sum(end - start for _, start, end, _ in found):
            return []
        if len(audio) < LONGEST_FOR_PHONES * RATE:
            decoder.set_alignment()
            decode()
            found = [
                (
                    w.name,
                    w.start,
                    w.start + w.duration,
                    [(p.start, p.start + p.duration) for p in w],
                )
                for w in decoder.get_alignment()
            ]
    except RuntimeError:
        return []

    def span(start: int, end: int) -> tuple[float, float]:
        first, last = np.flatnonzero(kept).take([start, end - 1], mode="clip")
        return first * FRAME_SECONDS, (last + 1) * FRAME_SECONDS

    words = []
    for name, start, end, spans in found:
        if name in spelt:
            word, form = spelt[name]
            phones = tuple((phone, *span(*s)) for phone, s in zip(form, spans, strict=False))
            words.append(SpokenWord(word, *span(start, end), phones))
    return words if len(words) == len(text) else []
