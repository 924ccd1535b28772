"""A vector for each phone token, from a speech model or from the MFCCs, and each voice's pitch."""

import logging
import re
from dataclasses import asdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import soundfile

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, wav_file
from accentkaldi.files import atomic, code_digest, read_arrays, write_arrays, write_json
from accentkaldi.kaldi.features import stream_features
from accentkaldi.metrics.pitch import median_pitch
from accentkaldi.neural.checkpoint import Checkpoint, find_checkpoint
from accentkaldi.neural.frames import Frames
from accentkaldi.pipeline.stage import HERE, Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings
from accentkaldi.tokens.states import state_means
from accentkaldi.tokens.table import Tokens

if TYPE_CHECKING:  # torch takes seconds to import
    from accentkaldi.neural.encoder import Encoder

log = logging.getLogger(__name__)

PITCH_UTTERANCES = 5  # of each speaker
CACHED = re.compile(r"[0-9a-f]{40}-[0-9a-f]{12}(-[\w.]+)+\.npz")  # what `_cache_file` names


def make_vectors(run: Run) -> None:
    uses_model = run.settings.features != "mfcc"
    listen(run, chosen_checkpoint(run.settings) if uses_model else None)


def chosen_checkpoint(settings: Settings) -> Checkpoint:
    """Fetch the model if need be, or raise UserError."""
    return find_checkpoint(str(settings.neural_model), settings.neural_layer)


def listen(run: Run, checkpoint: Checkpoint | None) -> None:
    """With no speech model, a token's vector is made of its MFCCs."""
    out, tokens = run.out, read_alignments(run.out)
    utterances, measured = read_utterances(out), set(tokens.table["utterance"])
    if checkpoint:
        path, vectors = paths.NEURAL_VECTORS, _mean_frames(run, tokens, utterances, checkpoint)
        used = {name: value for name, value in asdict(checkpoint).items() if name != "folder"}
        write_json(out / paths.SPEECH_MODEL, used)
    else:
        features = stream_features(out / paths.MFCC, utterances)
        path, vectors = paths.MFCC_VECTORS, state_means(tokens, features)
    with atomic(out / path) as partial:
        np.save(partial, vectors)
    pitch = _pitch(out, [u for u in utterances if u.id in measured])
    write_arrays(out / paths.VOICES, pitch=pitch[tokens.speakers.index].to_numpy())


def _mean_frames(
    run: Run, tokens: Tokens, utterances: list[Utterance], checkpoint: Checkpoint
) -> np.ndarray:
    """float16 (tokens, width)."""
    rows, cache = tokens.table.groupby("utterance").indices, run.out / paths.FRAME_CACHE
    files = {u.id: _cache_file(u, checkpoint) for u in utterances}
    for stale in {file.name for file in cache.glob("*")} - set(files.values()):
        if CACHED.fullmatch(stale):
            (cache / stale).unlink()

    new = [u for u in utterances if u.id in rows and not (cache / files[u.id]).exists()]
    log.info(
        "  layer %d of %s: %d utterances to compute, %d cached",
        *(checkpoint.layer, run.settings.neural_model, len(new), len(rows) - len(new)),
    )
    shards = groupby(sorted(new, key=lambda u: u.shard), lambda u: u.shard)
    tasks = [[(u.id, files[u.id]) for u in shard] for _, shard in shards]
    run.spread(paths.log(paths.NEURAL, "frames"), _encode, tasks, checkpoint=asdict(checkpoint))

    starts, ends = tokens.table[["start", "end"]].to_numpy().T * FRAME_SECONDS
    vectors = np.empty((len(tokens.table), checkpoint.width), np.float16)
    for utterance, own in rows.items():
        frames = Frames(**read_arrays(cache / files[str(utterance)]))
        vectors[own] = frames.pool(starts[own], ends[own])
    return vectors


def _encode(task: list[tuple[str, str]], checkpoint: dict[str, Any]) -> None:
    encoder = _encoder(Checkpoint(**checkpoint))
    for utterance, file in task:
        audio = soundfile.read(wav_file(HERE / paths.WAVS, utterance), dtype="float32")
        write_arrays(HERE / paths.FRAME_CACHE / file, **vars(encoder(*audio)))


@cache
def _encoder(checkpoint: Checkpoint) -> "Encoder":
    from accentkaldi.neural.encoder import Encoder

    return Encoder(checkpoint)


def _cache_file(utterance: Utterance, checkpoint: Checkpoint) -> str:
    """Named after all that the frames depend on, which the alignments are not."""
    model = f"{checkpoint.digest[:12]}-{checkpoint.layer}-{8 if checkpoint.eight_bits else 32}"
    return f"{utterance.digest}-{model}-{code_digest('neural', 'corpus/pauses.py')}.npz"


def _pitch(out: Path, utterances: list[Utterance]) -> pd.Series:
    """By speaker."""
    files = pd.Series({u.id: wav_file(out / paths.WAVS, u.id) for u in utterances})
    files = files.set_axis([u.speaker for u in utterances]).groupby(level=0).head(PITCH_UTTERANCES)
    pitches = files.map(lambda file: median_pitch(*soundfile.read(file, dtype="float32")))
    return pitches.groupby(level=0).median()


STAGE = Stage(
    "vectors",
    "a vector for each phone token",
    make_vectors,
    reads=(paths.UTTERANCES, paths.MFCC, *paths.ALIGNED),
    writes=paths.VECTORS,
    options=("features", "neural_model", "neural_layer"),
)
