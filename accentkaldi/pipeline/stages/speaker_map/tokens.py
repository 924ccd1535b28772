"""The phone tokens of a run, and the accent space that is fitted to them."""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from accentkaldi.analysis.accent_space import AccentSpace
from accentkaldi.analysis.tokens import Tokens
from accentkaldi.corpus.utterances import read_utterances
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.metrics.pitch import median_pitch
from accentkaldi.pipeline.aligned import Aligned
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.shards import into_shards
from accentkaldi.pipeline.stages.neural import read_token_vectors

SPACE, PITCH = "exp/speaker_map/space.npz", "exp/speaker_map/pitch.npz"
CEPSTRA_A_TOKEN = 9  # three states, each with its deltas and delta-deltas
PITCH_UTTERANCES = 5  # of each speaker


def read_tokens(run: Run, aligned: Aligned) -> Tokens:
    neural, table = run.settings.features == "wav2vec2", aligned.tokens
    vectors = read_token_vectors(run.out) if neural else _state_means(run.out, aligned)
    return Tokens(
        vectors,
        durations=np.maximum(table["end"] - table["start"], 1).to_numpy(),
        speakers=aligned.speakers.index.get_indexer(table["speaker"]),
        units=table["unit"].to_numpy(),
        shape=(len(aligned.speakers), len(aligned.units)),
        contexts=np.empty((0, len(table)), str) if aligned.one_passage else _contexts(table),
        cepstra=0 if neural else vectors.shape[1] // CEPSTRA_A_TOKEN,
    )


def space_for(run: Run, aligned: Aligned, tokens: Tokens) -> AccentSpace:
    if not run.base:
        pitch = _pitch(run.out, aligned)
        write_arrays(run.out / PITCH, pitch=pitch)
        write_arrays(run.out / SPACE, **vars(AccentSpace.fit(tokens, pitch)))
    return AccentSpace(**read_arrays(run.trained / SPACE))


def _contexts(tokens: pd.DataFrame) -> np.ndarray:
    """A phone with the one before it, with the one after it, and with both in their word."""
    phones = tokens.groupby("utterance")["phone"]
    before, phone, after = phones.shift(1).fillna(""), tokens["phone"], phones.shift(-1).fillna("")
    left, right = before + " < " + phone, phone + " > " + after
    return np.array([left, right, tokens["word"] + " " + left + " > " + after], str)


def _pitch(out: Path, aligned: Aligned) -> np.ndarray:
    utterances = pd.DataFrame([vars(u) | {"wav": u.wav} for u in read_utterances(out)])
    utterances = utterances[utterances["id"].isin(aligned.tokens["utterance"])]
    chosen = utterances.groupby("speaker").head(PITCH_UTTERANCES).set_index("speaker")["wav"]
    pitches = chosen.map(lambda wav: median_pitch(*soundfile.read(out / wav, dtype="float32")))
    return pitches.groupby("speaker").median()[aligned.speakers.index].to_numpy()


def _state_means(out: Path, aligned: Aligned) -> np.ndarray:
    """The mean MFCC frame of each of a token's three states, side by side."""
    from accentkaldi.kaldi.features import read_features

    rows = aligned.tokens.groupby("utterance").indices
    bounds = aligned.tokens[["start", "second", "third", "end"]].to_numpy()
    order, means = [], []
    for shard, _ in into_shards(read_utterances(out)):
        for key, frames in read_features(out, shard, rows).items():
            running = np.cumulative_sum(frames, axis=0, dtype=float, include_initial=True)
            own = bounds[rows[key]]
            states = np.diff(running[own], axis=1) / np.maximum(np.diff(own), 1)[..., None]
            order.append(rows[key])
            means.append(states.reshape(len(own), -1).astype(np.float32))
    return np.concatenate(means)[np.argsort(np.concatenate(order))]
