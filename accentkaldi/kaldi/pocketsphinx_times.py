"""The English model that ships inside PocketSphinx: first times, and a second opinion."""

import math
import os
from collections.abc import Mapping, Sequence
from itertools import count, islice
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
    decoder = _decoder(beam=1e-250)  # wide, for fast and hesitant readers
    spelt = {}
    for position, forms in enumerate(choices):
        for variant, form in enumerate(forms, 1):
            name = f"w{position}" + (f"({variant})" if variant > 1 else "")
            spelt[name] = text[position], form
            decoder.add_word(name, " ".join(english.get(phone, UNKNOWN) for phone in form), False)
    audio = _kept_audio(samples, rate, kept)
    try:
        decoder.set_align_text(" ".join(f"w{position}" for position in range(len(text))))
        _decode(decoder, audio)
        segments = [segment for segment in decoder.seg() or () if segment.word in spelt]
        found: list[Any] = [(s.word, s.start_frame, s.end_frame + 1, []) for s in segments]
        score = SCORE_SCALE * sum(math.log(max(s.ascore, 1e-300)) for s in segments)
        if score <= least_score * sum(end - start for _, start, end, _ in found):
            return []
        if len(audio) < LONGEST_FOR_PHONES * RATE:
            decoder.set_alignment()
            _decode(decoder, audio)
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


def likeliest(
    samples: np.ndarray,
    rate: int,
    kept: np.ndarray,
    texts: Sequence[Sequence[Pronunciation]],
    english: Mapping[str, str],
) -> int | None:
    """Which of the texts was said, if any can be fitted."""
    decoder, arcs, first, last = _decoder(beam=1e-100), [], 0, 1
    unused = count(last + 1)
    for number, text in enumerate(texts):
        states = [first, *islice(unused, len(text) - 1), last]
        for position, form in enumerate(text):
            name = f"{number}.{position}"
            decoder.add_word(name, " ".join(english.get(phone, UNKNOWN) for phone in form), False)
            arcs.append((states[position], states[position + 1], 1.0, name))
    decoder.add_fsg("texts", decoder.create_fsg("texts", first, last, arcs))
    decoder.activate_search("texts")
    _decode(decoder, _kept_audio(samples, rate, kept))
    best = decoder.hyp()
    return int(best.hypstr.partition(".")[0]) if best and best.hypstr else None


def _decoder(beam: float) -> Decoder:
    beams = dict.fromkeys(("beam", "wbeam", "pbeam"), beam)
    return Decoder(lm=None, dict=os.devnull, bestpath=False, loglevel="FATAL", topn=2, **beams)


def _kept_audio(samples: np.ndarray, rate: int, kept: np.ndarray) -> np.ndarray:
    times = np.flatnonzero(kept.repeat(round(RATE * FRAME_SECONDS))) * rate / RATE
    return np.interp(times, np.arange(len(samples)), samples).clip(-32768, 32767).astype(np.int16)


def _decode(decoder: Decoder, audio: np.ndarray) -> None:
    decoder.start_utt()
    decoder.process_raw(audio.tobytes(), full_utt=True)
    decoder.end_utt()
