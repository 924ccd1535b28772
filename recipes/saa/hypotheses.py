"""Transcribe a random sample of a run's recordings, as a file for --hypotheses.

python recipes/saa/hypotheses.py RUN_DIR [--recogniser NAME] [--speakers N] > hypotheses.txt
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import soxr

from accentkaldi.corpus.audio.pauses import quietest, without_silence
from accentkaldi.corpus.utterances import utterance_keys, wav_file
from accentkaldi.neural.recogniser import WINDOW_SECONDS, Recogniser
from accentkaldi.neural.recogniser_files import find_recogniser
from accentkaldi.neural.whisper_layers import RATE
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances


def pieces(samples: np.ndarray) -> list[np.ndarray]:
    """Halved at the quietest stretch near the middle, until each fits a window."""
    if len(samples) <= WINDOW_SECONDS * RATE:
        return [samples]
    third = len(samples) // 3
    cut = third + quietest(samples[third:-third], RATE)
    return pieces(samples[:cut]) + pieces(samples[cut:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--recogniser", default="openai/whisper-tiny")
    parser.add_argument("--speakers", type=int, default=120)
    arguments = parser.parse_args()
    recogniser = Recogniser(*find_recogniser(arguments.recogniser, "en"))
    utterances = read_utterances(arguments.run)
    keys, names = utterance_keys(utterances), sorted({u.speaker for u in utterances})
    chosen = set(np.random.default_rng(0).permutation(names)[: arguments.speakers])
    for utterance in (u for u in utterances if u.speaker in chosen):
        wav = wav_file(arguments.run / paths.WAVS, utterance.id)
        samples = soxr.resample(*soundfile.read(wav, dtype="float32"), RATE)
        speech = samples[without_silence(samples, RATE)]
        words = [word for heard in recogniser(pieces(speech)) for word, _ in heard.words]
        print(keys[utterance.id], *words, flush=True)


if __name__ == "__main__":
    main()
