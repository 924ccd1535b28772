"""What cheaper features would save, and what they would cost in naming accents.

    python benchmarks/shortcuts.py WORK

WORK is as recipes/extractor/pieces.py leaves it. For each kind of features, the axes, the factors
and the back end are fitted to the archive and tested on the other corpora, and then the other way
round. All kinds share the tokens that the built-in extractor finds in the default features.
"""

import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from accentkaldi import Identifier
from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.back_end import BackEnd
from accentkaldi.model.extractors.identification import find_tokens
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.neural.encoder import Encoder
from accentkaldi.neural.whisper_layers import RATE, AudioEncoder

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes/extractor"))
from accents import PARAMETERS
from pieces import read_frames, read_pieces, samples_of

DEFAULT, TIMED_PIECES = "the default", 30
# These have voices both in the archive and outside it.
ACCENTS = ["american", "british", "scottish", "irish", "australian", "south_asian", "east_asian"]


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
    found = {DEFAULT: Encoder(usual)}
    for after in (4, 2):
        encoder = found[f"averaged after layer {after}"] = Encoder(usual)
        encoder.model.encoder = Averaged(encoder.model.encoder, after)
    return found | {"layer 7": Encoder(replace(usual, layer=7))}


def speeds(rivals: dict[str, Encoder], pieces: pd.DataFrame) -> pd.Series:
    seconds = pd.Series(0.0, rivals)
    for samples in map(samples_of, pieces.sample(TIMED_PIECES, random_state=0).itertuples()):
        for name, encoder in rivals.items():
            began = process_time()
            encoder(samples, RATE)
            seconds[name] += process_time() - began
    return seconds[DEFAULT] / seconds


def encoded(tokens: Tokens, pieces: pd.DataFrame, encoder: Encoder) -> Tokens:
    vectors, rows = [], list(pieces.itertuples())
    for number, own in tokens.table.groupby("utterance"):
        times = own[["start", "end"]].to_numpy().T * FRAME_SECONDS
        vectors.append(encoder(samples_of(rows[number]), RATE).pool(*times))
    return replace(tokens, vectors=np.concatenate(vectors))


def accuracy(tokens: Tokens, pieces: pd.DataFrame) -> dict[str, float]:
    """Balanced over accents. Each voice counts once."""
    piece = tokens.table["utterance"].to_numpy()
    voice, names = pd.factorize(pieces["speaker"].to_numpy()[piece])
    speakers = pd.DataFrame({"pitch": 1.0}, range(len(names)))  # so no factor is for pitch
    tokens = replace(tokens, table=tokens.table.assign(speaker=voice), speakers=speakers)
    in_archive, found = (pieces["corpus"] == "archive").to_numpy()[piece], []
    for taught in (in_archive, ~in_archive):
        model = AccentModel.fit(tokens.where(taught), PARAMETERS)
        residuals, tables = model.phones.residuals(tokens), []
        for kind, keys in {"4 s": piece, "speaker": voice}.items():
            _, first, owner = np.unique(keys, True, True)
            rows = pieces.iloc[piece[first]].assign(kind=kind, taught=taught[first])
            tables.append(rows.assign(point=list(model.factors.points(residuals, owner))))
        table = pd.concat(tables, ignore_index=True).query("one_voice or kind != 'speaker'")
        old, new = table.query("taught"), table.query("not taught")
        points = np.stack(old["point"])
        back_end = BackEnd.fit(model.phones, model.factors, points, old, PARAMETERS)
        named = back_end.probabilities(back_end.log_odds(np.stack(new["point"]))).idxmax(axis=1)
        found.append(new.assign(right=named.to_numpy() == new["accent"]))
    right = pd.concat(found).groupby(["kind", "accent", "speaker"])["right"].mean()
    return dict(right.groupby(["kind", "accent"]).mean().groupby("kind").mean())


def main(work: str) -> None:
    pieces = read_pieces(Path(work)).query("kind == 'clean' and accent in @ACCENTS")
    pieces, identifier = pieces.sort_values("path"), Identifier(device="cpu")
    print(f"{len(pieces)} pieces of {pieces['speaker'].nunique()} voices")
    tokens = find_tokens(identifier.extractor, read_frames(Path(work), pieces))
    rivals = encoders(identifier)
    rows = {
        name: accuracy(tokens if name == DEFAULT else encoded(tokens, pieces, encoder), pieces)
        for name, encoder in rivals.items()
    }
    table = pd.DataFrame(rows).T.assign(**{"times as fast": speeds(rivals, pieces)})
    print(table.round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
