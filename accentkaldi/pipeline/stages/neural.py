"""A pretrained speech model's frames, averaged over each aligned phone."""

import logging
from dataclasses import asdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from accentkaldi import __version__
from accentkaldi.corpus.intervals import FRAME_SECONDS
from accentkaldi.corpus.utterances import UTTERANCES, Utterance, read_utterances
from accentkaldi.errors import UserError
from accentkaldi.files import atomic, read_arrays, read_json, write_arrays, write_json
from accentkaldi.neural.checkpoint import Checkpoint, find_checkpoint
from accentkaldi.neural.frames import Frames
from accentkaldi.pipeline.aligned import ALIGNED, read_aligned
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.settings import Settings

if TYPE_CHECKING:
    from accentkaldi.neural.encoder import Encoder

log = logging.getLogger(__name__)

MODEL = "exp/neural/model.json"
TOKEN_VECTORS = "exp/neural/tokens.npy"
CACHE = "exp/neural/cache"


def read_token_vectors(out: Path) -> np.ndarray:
    """float16 (rows of Aligned.tokens, width), read-only: the mean frame of each phone token."""
    vectors: np.ndarray = np.load(out / TOKEN_VECTORS, mmap_mode="r")
    return vectors


def check_model(settings: Settings, base: Path | None = None) -> Checkpoint:
    """Fetch the model if need be, or raise UserError. For `place`, it is the base's model."""
    if base is None:
        return find_checkpoint(str(settings.neural_model), settings.neural_layer)
    used = read_json(base / MODEL)
    found = find_checkpoint(used["source"], used["layer"])
    if found.digest != used["digest"]:
        raise UserError(
            f"The model {found.source} has changed since {base} was made. "
            "Put the earlier model back, or make that run again."
        )
    return found


def extract(run: Run) -> None:
    checkpoint = check_model(run.settings, run.base)
    tokens = read_aligned(run.out).tokens
    rows = tokens.groupby("utterance").indices
    utterances = read_utterances(run.out)
    files = {u.id: _cache_file(u, checkpoint) for u in utterances}
    for stale in set(run.out.glob(f"{CACHE}/*")) - {run.out / f for f in files.values()}:
        stale.unlink()

    new = [u for u in utterances if u.id in rows and not (run.out / files[u.id]).exists()]
    log.info(
        "  layer %d of %s: %d utterances to compute, %d cached",
        *(checkpoint.layer, run.settings.neural_model, len(new), len(rows) - len(new)),
    )
    if new:
        shards = groupby(sorted(new, key=lambda u: u.shard), lambda u: u.shard)
        tasks = [[(str(u.wav), files[u.id]) for u in shard] for _, shard in shards]
        run.spread("exp/neural/log/frames", compute_frames, tasks, checkpoint=asdict(checkpoint))

    starts, ends = tokens[["start", "end"]].to_numpy().T * FRAME_SECONDS
    vectors = np.empty((len(tokens), checkpoint.width), np.float16)
    for utterance, own in rows.items():
        frames = Frames(**read_arrays(run.out / files[str(utterance)]))
        vectors[own] = frames.pool(starts[own], ends[own])
    with atomic(run.out / TOKEN_VECTORS) as partial:
        np.save(partial, vectors)
    write_json(run.out / MODEL, {k: v for k, v in asdict(checkpoint).items() if k != "folder"})


def compute_frames(task: list[tuple[str, str]], checkpoint: dict[str, Any]) -> None:
    import soundfile

    encoder = _encoder(Checkpoint(**checkpoint))
    for wav, cache_file in task:
        write_arrays(Path(cache_file), **vars(encoder(*soundfile.read(wav, dtype="float32"))))


@cache
def _encoder(checkpoint: Checkpoint) -> "Encoder":
    from accentkaldi.neural.encoder import Encoder

    return Encoder(checkpoint)


def _cache_file(utterance: Utterance, checkpoint: Checkpoint) -> str:
    """Named after all that the frames depend on, which the alignments are not."""
    model = f"{checkpoint.digest[:12]}-{checkpoint.layer}-{8 if checkpoint.eight_bits else 32}"
    return f"{CACHE}/{utterance.digest}-{model}-{__version__}.npz"


STAGE = Stage(
    "neural features",
    extract,
    reads=(UTTERANCES, *ALIGNED),
    writes=(MODEL, TOKEN_VECTORS, "exp/neural/log"),
    options=("neural_model", "neural_layer"),
    wanted=lambda run: run.settings.features == "wav2vec2",
)
