"""The formants of the vowel tokens, as columns of the table of tokens."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import soundfile

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, by_speaker, wav_file
from accentkaldi.metrics.formants import POINTS, excerpts, measure_formants

# f1 is at the middle of the vowel, and f1_20 a fifth of the way through it.
COLUMNS = [f"f{n}_{100 * point:.0f}".removesuffix("_50") for point in POINTS for n in (1, 2, 3)]
COLUMNS.append("ceiling")  # the speaker's


def track_vowels(
    audio: Path, utterances: Iterable[Utterance], spans: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """`spans` has the first and last frames of each utterance's vowels, as (vowels, 2).

    Returns (vowels, COLUMNS) in Hz for each utterance.
    """
    found: dict[str, np.ndarray] = {}
    for said in by_speaker(u for u in utterances if u.id in spans).values():
        keys = [u.id for u in said]
        times, parts = [spans[key] * FRAME_SECONDS for key in keys], []
        for key, edges in zip(keys, times, strict=True):
            samples, rate = soundfile.read(wav_file(audio, key), dtype="float32")
            parts.append(excerpts(samples, rate, *edges.T))
        seconds = np.diff(np.concatenate(times))[:, 0].round(3)
        formants, ceiling = measure_formants(np.concatenate(parts), seconds, rate)
        rows = np.column_stack([formants.reshape(len(seconds), -1), np.full(len(seconds), ceiling)])
        ends = np.cumsum([len(edges) for edges in times])
        found |= dict(zip(keys, np.split(rows.round().astype(np.float32), ends[:-1]), strict=True))
    return found
