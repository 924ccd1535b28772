"""Each phone token as a point in the accent space."""

from pathlib import Path

import numpy as np

from accentkaldi.analysis.accent_space import AccentSpace, Tokens
from accentkaldi.corpus.utterances import read_utterances
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.pipeline.aligned import Aligned
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.shards import into_shards
from accentkaldi.pipeline.stages.neural import read_token_vectors

SPACE = "exp/speaker_map/space.npz"


def locate_tokens(run: Run, aligned: Aligned) -> tuple[np.ndarray, Tokens]:
    neural = run.settings.features == "wav2vec2"
    tokens = Tokens(
        read_token_vectors(run.out) if neural else _state_means(run.out, aligned),
        aligned.speakers.index.get_indexer(aligned.tokens["speaker"]),
        aligned.tokens["unit"].to_numpy(),
        (len(aligned.speakers), len(aligned.units)),
    )
    if not run.base:
        write_arrays(run.out / SPACE, **vars(AccentSpace.fit(tokens)))
    return AccentSpace(**read_arrays(run.trained / SPACE)).locate(tokens), tokens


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
