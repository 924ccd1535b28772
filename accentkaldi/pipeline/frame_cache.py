"""A speech model's frames, computed once for each utterance and pooled over its phone tokens."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import soundfile

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, wav_file
from accentkaldi.files import code_digest, read_arrays, write_arrays
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.neural.frames import Frames
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

if TYPE_CHECKING:  # these take seconds to import
    import pandas as pd

    from accentkaldi.neural.encoder import Encoder

log = logging.getLogger(__name__)

CACHED = re.compile(r"[0-9a-f]{40}-[0-9a-f]{12}(-[\w.]+)+\.npz")  # what `FrameCache.file` names
CODE = (
    *(f"neural/{name}.py" for name in ("encoder", "fast", "frames", "wav2vec2", "whisper")),
    "corpus/pauses.py",
)


@dataclass(frozen=True)
class FrameCache:
    run: Run
    checkpoint: Checkpoint

    def file(self, utterance: Utterance) -> str:
        """Named after all that the frames depend on, which the alignments are not."""
        used = self.checkpoint
        model = f"{used.digest[:12]}-{used.layer}-{8 if used.eight_bits else 32}"
        return f"{paths.FRAME_CACHE}/{utterance.digest}-{model}-{code_digest(*CODE)}.npz"

    def keep_only(self, utterances: Sequence[Utterance]) -> None:
        wanted = {self.run.out / self.file(utterance) for utterance in utterances}
        for stale in set((self.run.out / paths.FRAME_CACHE).glob("*")) - wanted:
            if CACHED.fullmatch(stale.name):
                stale.unlink()

    def fill(self, by_folder: Mapping[str, Sequence[Utterance]]) -> None:
        """Compute the frames that are missing, of the utterances in these folders of audio."""
        tasks = defaultdict(list)
        for folder, utterances in by_folder.items():
            for u in utterances:
                if not (self.run.out / self.file(u)).exists():
                    tasks[folder, u.shard].append((str(wav_file(Path(folder), u.id)), self.file(u)))
        new, total = (sum(map(len, lists.values())) for lists in (tasks, by_folder))
        log.info(
            "  layer %d of %s: %d utterances and copies to compute, %d cached",
            *(self.checkpoint.layer, self.checkpoint.source.partition("@")[0], new, total - new),
        )
        log_name, checkpoint = paths.log(paths.NEURAL, "frames"), asdict(self.checkpoint)
        self.run.spread(log_name, _encode, list(tasks.values()), checkpoint=checkpoint)

    def pool(self, tokens: "pd.DataFrame", utterances: Sequence[Utterance]) -> np.ndarray:
        """float16 (tokens, width): the mean frame of each."""
        files = {utterance.id: self.file(utterance) for utterance in utterances}
        starts, ends = tokens[["start", "end"]].to_numpy().T * FRAME_SECONDS
        vectors = np.empty((len(tokens), self.checkpoint.width), np.float16)
        for utterance, own in tokens.groupby("utterance").indices.items():
            frames = Frames(**read_arrays(self.run.out / files[str(utterance)]))
            vectors[own] = frames.pool(starts[own], ends[own])
        return vectors


def _encode(task: list[tuple[str, str]], checkpoint: dict[str, Any]) -> None:
    encoder = _encoder(Checkpoint(**checkpoint))
    for wav, file in task:
        write_arrays(HERE / file, **vars(encoder(*soundfile.read(HERE / wav, dtype="float32"))))


@cache
def _encoder(checkpoint: Checkpoint) -> "Encoder":
    from accentkaldi.neural.encoder import Encoder

    return Encoder(checkpoint)
