"""What cheaper features would save, and how far they would move the built-in extractor's answers.

    python benchmarks/shortcuts.py WORK [PIECES_OF_EACH_ACCENT]

WORK is as recipes/extractor/pieces.py leaves it. The extractor is not refitted, and it has learnt
from these very pieces, so both of those favour the default features.
"""

import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from accentkaldi import Identifier
from accentkaldi.model.extractors.identification import identify, summarise
from accentkaldi.neural.encoder import Encoder
from accentkaldi.neural.whisper_layers import RATE, AudioEncoder

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes/extractor"))
from pieces import read_frames, read_pieces, samples_of

DEFAULT, EXACT, TIMED_PIECES = "the default", "float32", 10


class Averaged:
    """Each two frames become one after so many layers, and are two again at the end."""

    def __init__(self, whole: AudioEncoder, after: int) -> None:
        self.whole, self.embed = whole, whole.embed
        self.lower, self.upper = whole.blocks[:after], whole.blocks[after:]

    def __call__(self, parts: list[np.ndarray], norm) -> list[np.ndarray]:
        self.whole.blocks = self.lower
        even = [np.vstack([x, x[-1:]]) for x in self.whole(parts, lambda x: x)]
        self.whole.blocks = self.upper
        halves = self.whole([(x[:-1:2] + x[1::2]) / 2 for x in even], norm)
        return [half.repeat(2, 0)[: len(part)] for half, part in zip(halves, parts, strict=True)]


def encoders(identifier: Identifier) -> dict[str, Encoder]:
    usual = identifier.checkpoint
    found = {DEFAULT: Encoder(usual), EXACT: Encoder(replace(usual, eight_bits=False))}
    for after in (4, 2):
        encoder = found[f"averaged after layer {after}"] = Encoder(usual)
        encoder.model.encoder = Averaged(encoder.model.encoder, after)
    return found | {"layer 7": Encoder(replace(usual, layer=7))}


def main(work: str, count: str = "10") -> None:
    pieces = read_pieces(Path(work)).query("kind == 'clean' and accent != 'other'")
    pieces = pieces.sample(frac=1, random_state=0).groupby("accent").head(int(count))
    audio, identifier = list(map(samples_of, pieces.itertuples())), Identifier(device="cpu")
    minutes, speakers = sum(map(len, audio)) / RATE / 60, pieces["speaker"].nunique()
    print(f"{len(pieces)} pieces of {speakers} speakers, and {minutes:.1f} minutes")

    rivals = encoders(identifier)
    seconds = pd.Series(0.0, rivals)
    for samples in audio[:TIMED_PIECES]:
        for name, encoder in rivals.items():
            began = process_time()
            encoder(samples, RATE)
            seconds[name] += process_time() - began

    def answers(frames: list) -> tuple[pd.DataFrame, pd.DataFrame]:
        found = summarise(identifier.extractor, frames)
        both = identify(identifier.extractor, list(found.values()), list(found))
        return both.table.reindex(range(len(frames))), both.embeddings

    table, vectors = usual = answers(read_frames(Path(work), pieces))
    rows = {}
    for name in seconds.index.drop(EXACT):
        frames = (rivals[name](samples, RATE) for samples in audio)
        theirs, their_vectors = usual if name == DEFAULT else answers(list(frames))
        rows[name] = {
            "right": (theirs["accent"] == pieces["accent"].to_numpy()).mean(),
            "same accent": (theirs["accent"].fillna("") == table["accent"].fillna("")).mean(),
            "cosine": (their_vectors * vectors).dropna().sum(axis=1).mean(),
            "strength, r": theirs["strength"].corr(table["strength"]),
        }
    speed = (seconds[DEFAULT] / seconds).to_frame("times as fast")
    print(speed.join(pd.DataFrame(rows).T).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main(*sys.argv[1:])
