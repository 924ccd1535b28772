#!/usr/bin/env python3
"""Make a corpus of different texts: each speaker of a run keeps a random half of the phrases.

It is a Kaldi data directory that points into the run's own recordings. Run on it, with the same
--ipa, to see how far the default distance holds when speakers share no one passage.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.spelling import read_text
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.files import read_table
from accentkaldi.store.paths import WAVS
from accentkaldi.store.prepared import read_utterances

MARGIN = 0.1  # seconds kept around a phrase, where there is a pause


def phrase_times(tokens: pd.DataFrame, phrases: list[tuple[str, ...]]) -> pd.DataFrame:
    """The start and end of each phrase that one speaker said."""
    ends = np.cumsum([len(words) for words in phrases])
    numbers = np.searchsorted(ends, tokens["position"], side="right")
    times = tokens.groupby(numbers).agg(start=("start", "min"), end=("end", "max"))
    before = (times["start"] - times["end"].shift(1, fill_value=0)).clip(0, MARGIN)
    after = (times["start"].shift(-1) - times["end"]).clip(0, MARGIN).fillna(0)
    return times.assign(start=times["start"] - before, end=times["end"] + after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR", help="a run on the archive")
    parser.add_argument("passage", type=Path, metavar="PASSAGE", help="its text, with punctuation")
    parser.add_argument("out", type=Path, metavar="DIR", help="a new folder for the corpus")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists already")

    pieces = re.split(r"[.,:;!?]", read_text(arguments.passage))
    phrases = [words for words in map(split_words, pieces) if words]
    random = np.random.default_rng(arguments.seed)
    audio = {
        u.speaker: wav_file(arguments.run.resolve() / WAVS, u.id)
        for u in read_utterances(arguments.run)
    }
    files: dict[str, dict[str, str]] = {"wav.scp": {}, "segments": {}, "text": {}, "utt2spk": {}}
    for name, tokens in read_table(arguments.run / "results/tokens.csv").groupby("speaker"):
        kept = random.permutation(len(phrases))[: len(phrases) // 2]
        times = phrase_times(tokens, phrases)
        files["wav.scp"][name] = str(audio[name])
        for number, start, end in times[times.index.isin(kept)].itertuples():
            key = f"{name}-{number}"
            files["segments"][key] = f"{name} {start:.2f} {end:.2f}"
            files["text"][key] = " ".join(phrases[number])
            files["utt2spk"][key] = name
    for file, rows in files.items():
        write_map(arguments.out / file, rows)
    print(f"{len(files['text'])} phrases of {len(files['wav.scp'])} speakers in {arguments.out}")


if __name__ == "__main__":
    main()
