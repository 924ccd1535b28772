#!/usr/bin/env python3
"""Cut labelled recordings into short pieces, degrade some, and keep the speech model's frames.

TABLE has a row for each recording, with its path, corpus, speaker, label, seconds and any text.
labels.csv gives each label its accent. The first pattern that matches holds, and a label with no
accent is not used. A repeated command computes only what is missing.
"""

import argparse
import hashlib
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.audio import signal
from accentkaldi.corpus.audio.convert import MAX_SECONDS, read_mono
from accentkaldi.corpus.audio.cutting import RATE
from accentkaldi.corpus.audio.decoding import open_audio
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.model.extractors import enrolment
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, find_checkpoint
from accentkaldi.neural.encoder import Encoder
from accentkaldi.neural.frames import Frames

LABELS = pd.read_csv(Path(__file__).with_name("labels.csv"), keep_default_na=False)
# The most pieces of one accent that a corpus gives, and that a speaker gives.
OF_CORPUS = {"archive": 260, "speechocean762": 200, "common-voice": 220}
OF_OTHER_CORPUS, OF_SPEAKER = 110, 12
# These come from Common Voice and have no speaker ids, so a `speaker` is several voices.
ANONYMOUS = ["common-voice-1", "globe"]


def accent_of(label):
    return next((a for pattern, a in LABELS.to_numpy() if fnmatch(label.lower(), pattern)), "")


def seed_of(piece):
    names = piece.corpus, piece.speaker, *Path(piece.path).parts[-2:], str(piece.piece)
    return int.from_bytes(hashlib.sha1(" ".join(names).encode()).digest()[:4])


def choose(table):
    """The speakers of an accent take turns, so that it has as many voices as it can."""
    table = table.assign(accent=table["label"].map(accent_of)).query("accent != ''")
    counts = (table["seconds"].astype(float) / enrolment.PIECE_SECONDS).round().clip(lower=1)
    pieces = table.assign(whole=counts == 1).loc[table.index.repeat(counts)]
    pieces = pieces.assign(piece=pieces.groupby(level=0).cumcount()).reset_index(drop=True)
    pieces = pieces.assign(seed=list(map(seed_of, pieces.itertuples()))).sort_values("seed")
    pieces["turn"] = pieces.groupby(["corpus", "speaker"]).cumcount()
    pieces = pieces[(pieces["turn"] < OF_SPEAKER) | pieces["corpus"].isin(ANONYMOUS)]
    pieces = pieces.sort_values(["turn", "seed"])
    most = pieces["corpus"].map(OF_CORPUS).fillna(OF_OTHER_CORPUS)
    pieces = pieces[pieces.groupby(["corpus", "accent"]).cumcount() < most]
    kinds = {
        "clean": pieces,
        "degraded": pieces[pieces["seed"].map(enrolment.is_augmented)],
        "half": pieces[(pieces["turn"] == 0) & (pieces["seed"] % 2 == 0)],  # only to be tested
    }
    return pd.concat([rows.assign(kind=kind) for kind, rows in kinds.items()], ignore_index=True)


@lru_cache(1)
def cut(path):
    with open_audio(Source(path), MAX_SECONDS) as audio:
        samples = read_mono(Clip(Source(path), "", "", None), audio, 0, audio.seconds, RATE)
    return enrolment.short_pieces(samples, RATE)


def samples_of(piece):
    samples = cut(piece.path)[: piece.piece + 1][-1]
    if piece.kind == "degraded":
        samples = enrolment.degraded(samples, RATE, piece.seed)
    if piece.kind == "half":
        samples = samples[max(len(samples) // 2 - RATE, 0) :][: 2 * RATE]
    return signal.normalise(samples, RATE) / np.float32(2**15)


def file_of(work, piece):
    return work / f"frames/{piece.seed}-{piece.kind}.npz"


def read_pieces(work):
    pieces = pd.read_csv(work / "pieces.csv", dtype={"speaker": str})
    return pieces.assign(
        name=pieces["speaker"],
        speaker=pieces["corpus"] + " " + pieces["speaker"],
        one_voice=~pieces["corpus"].isin(ANONYMOUS),
        corpus=pieces["corpus"].replace(ANONYMOUS, "common-voice"),
    )


def read_frames(work, pieces):
    saved = (read_arrays(file_of(work, piece)) for piece in pieces.itertuples())
    return [Frames(one["times"], one["vectors"]) for one in saved]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("work", type=Path, metavar="WORK")
    given = parser.parse_args()
    pieces = choose(pd.read_csv(given.table, dtype=str, keep_default_na=False))
    encoder = Encoder(find_checkpoint(DEFAULT_MODELS["whisper"]))
    for piece in pieces.sort_values("path").itertuples():
        if not (file := file_of(given.work, piece)).exists():
            write_arrays(file, **vars(encoder(samples_of(piece), RATE)))
    pieces.to_csv(given.work / "pieces.csv", index=False)
    # The clips from which a run can fit the open extractor's front end.
    clips = pieces.query("whole and kind == 'clean' and text != ''")
    clips[["path", "speaker", "text", "accent"]].to_csv(given.work / "with_text.csv", index=False)
    print(pd.crosstab(pieces["accent"], pieces["corpus"], margins=True).to_string())


if __name__ == "__main__":
    main()
