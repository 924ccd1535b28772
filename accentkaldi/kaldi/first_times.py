"""The first word times, from which training starts, and three ways to find them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from _kalpy import feat

from accentkaldi.corpus.utterances import FRAME_SECONDS, SpokenWord, Utterance, wav_file
from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi import features
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.lang import Lang

Times = dict[str, list[SpokenWord]]  # by utterance id

# In English, the right text scores -2 to -5 and a wrong one about -6. Other languages fit worse.
LEAST_ENGLISH_SCORE, LEAST_OTHER_SCORE = -5.5, -6.5


def write_times(folder: Path, shard: int, times: Times) -> None:
    rows = {key: [tuple(vars(w).values()) for w in words] for key, words in times.items() if words}
    write_json(folder / f"words.{shard}.json", rows)


def read_times(folder: Path, shard: int) -> Times:
    path = folder / f"words.{shard}.json"
    rows = read_json(path) if path.exists() else {}
    return {key: [SpokenWord(*word) for word in words] for key, words in rows.items()}


def from_english_model(
    text: Sequence[str], wav: Path, mfcc: np.ndarray, lang: Lang, english: Mapping[str, str]
) -> list[SpokenWord]:
    """`english` gives each phone's nearest English one."""
    from accentkaldi.kaldi.pocketsphinx_times import find_words

    is_english = all(phone.upper() == nearest for phone, nearest in english.items())
    least = LEAST_ENGLISH_SCORE if is_english else LEAST_OTHER_SCORE
    samples, rate = features.read_samples(wav)
    kept = features.near_speech(mfcc)
    return find_words(samples, rate, kept, text, lang.choices(text), english, least)


def from_equal_shares(text: Sequence[str], mfcc: np.ndarray, lang: Lang) -> list[SpokenWord]:
    """A flat start: every phone gets an equal share of the time that someone is speaking."""
    times = np.flatnonzero(features.near_speech(mfcc, 5)) * FRAME_SECONDS
    phones = np.cumsum([0, *(len(forms[0]) for forms in lang.choices(text))])
    edges = phones * (len(times) - 1) // phones[-1]
    ends = times[edges[1:] - 1] + FRAME_SECONDS
    return list(map(SpokenWord, text, times[edges], ends))


def from_earlier_model(
    utterances: Sequence[Utterance], audio: Path, aligner: Aligner, options: feat.MfccOptions
) -> Times:
    """Align with another run's monophones, on features made by that run's `options`."""
    by_speaker = defaultdict(list)
    for utterance in utterances:
        samples, rate = features.read_samples(wav_file(audio, utterance.id))
        mfcc = features.compute_mfcc(samples, options, rate)
        by_speaker[utterance.speaker].append((utterance, mfcc))
    found = {}
    for own in by_speaker.values():
        cmvn = features.cmvn_statistics([mfcc for _, mfcc in own])
        for utterance, mfcc in own:
            scores = aligner.scores(features.normalise(mfcc, cmvn))
            if alignment := aligner.align(utterance.words, scores):
                found[utterance.id] = [w.spoken(utterance.words) for w in alignment.words]
    return found
