"""Seeds, the word times from which training starts: their files, and the jobs that make them."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from accentkaldi.corpus.intervals import FRAME_SECONDS, SpokenWord
from accentkaldi.corpus.utterances import AUDIO
from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi import archives, features
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline.shards import HERE, Shard, utterances_of


def write_seed(out: Path, shard: int, words: dict[str, list[SpokenWord]]) -> None:
    rows = {
        key: [(w.word, w.start, w.end, w.phones) for w in found] for key, found in words.items()
    }
    write_json(out / f"exp/seed/words.{shard}.json", {key: row for key, row in rows.items() if row})


def read_seed(out: Path, shard: int) -> dict[str, list[SpokenWord]]:
    path = out / f"exp/seed/words.{shard}.json"
    rows = read_json(path) if path.exists() else {}
    return {key: [SpokenWord(*word) for word in words] for key, words in rows.items()}


def from_english_model(shard: Shard, english: dict[str, str], least_score: float) -> None:
    from accentkaldi.kaldi.english_seed import seed_words

    lang, mfccs = Lang.read(HERE / "data/lang"), _mfccs(shard)
    found = {}
    for utterance in utterances_of(shard):
        samples, rate = features.read_samples(utterance.wav)
        kept = features.near_speech(mfccs[utterance.id])
        choices = lang.choices(utterance.words)
        found[utterance.id] = seed_words(
            samples, rate, kept, utterance.words, choices, english, least_score
        )
    write_seed(HERE, shard[0], found)


def from_flat_start(shard: Shard) -> None:
    """Give every phone an equal share of the time that someone is speaking."""
    lang, mfccs = Lang.read(HERE / "data/lang"), _mfccs(shard)
    found = {}
    for utterance in utterances_of(shard):
        times = np.flatnonzero(features.near_speech(mfccs[utterance.id], 5)) * FRAME_SECONDS
        phones = np.cumsum([0, *(len(forms[0]) for forms in lang.choices(utterance.words))])
        edges = phones * (len(times) - 1) // phones[-1]
        ends = times[edges[1:] - 1] + FRAME_SECONDS
        found[utterance.id] = list(map(SpokenWord, utterance.words, times[edges], ends))
    write_seed(HERE, shard[0], found)


def from_earlier_run(shard: Shard, directory: str) -> None:
    """Align with that run's monophones, on features made as it made them."""
    earlier, lang = Path(directory), Lang.read(HERE / "data/lang")
    mono, audio = Aligner.read(earlier / "exp/mono"), read_json(earlier / AUDIO)
    aligner = Aligner(mono.model, mono.lang.extended(lang.lexicon))
    options = features.mfcc_options(
        earlier / features.CONFIG, audio["sample_rate"], audio["bandwidth"]
    )
    by_speaker = defaultdict(list)
    for utterance in utterances_of(shard):
        samples, rate = features.read_samples(utterance.wav)
        mfcc = features.compute_mfcc(samples, options, rate)
        by_speaker[utterance.speaker].append((utterance, mfcc))
    found = {}
    for own in by_speaker.values():
        cmvn = features.cmvn_statistics([mfcc for _, mfcc in own])
        for utterance, mfcc in own:
            scores = aligner.scores(features.normalise(mfcc, cmvn))
            if alignment := aligner.align(utterance.words, scores):
                found[utterance.id] = [w.spoken(utterance.words) for w in alignment.words]
    write_seed(HERE, shard[0], found)


def _mfccs(shard: Shard) -> dict[str, np.ndarray]:
    return archives.read_matrices(HERE / f"exp/mfcc/raw_mfcc.{shard[0]}.ark")
