"""A speech model's frames, computed once for each utterance and pooled over its phone tokens."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import soundfile

from accentkaldi.code_digests import code_used_by
from accentkaldi.cores import CORES
from accentkaldi.corpus.audio.cache import ClipCache
from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, wav_file
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.grouping import in_batches
from accentkaldi.neural import devices
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.neural.frames import Frames
from accentkaldi.pipeline.jobs import gpus
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.progress import tracked
from accentkaldi.store import paths

if TYPE_CHECKING:  # these take seconds to import
    import pandas as pd

    from accentkaldi.neural.encoder import Encoder

log = logging.getLogger(__name__)

ENCODER = "accentkaldi.neural.encoder"
CPU_TASK_SECONDS, GPU_TASK_SECONDS = 30, 600  # of audio, which a job holds and finishes at once

Files = list[tuple[str, str, float]]  # recordings, the files for their frames, and their seconds


@dataclass(frozen=True)
class Encoding:
    run: Run
    checkpoint: Checkpoint

    @property
    def is_local(self) -> bool:
        return self.run.settings.cmd.strip() == "local"

    @cached_property
    def gpus(self) -> int:
        """How many jobs get a GPU each. A cluster's nodes cannot be seen from here."""
        settings = self.run.settings
        if not self.is_local:
            return settings.nj if settings.device == "cuda" else 0
        count = devices.require_gpus if settings.device == "cuda" else devices.count_gpus
        return 0 if settings.device == "cpu" else min(count(), settings.nj)

    @property
    def bits(self) -> int:
        """Of the arithmetic that is really used."""
        return 16 if self.gpus else 8 if self.checkpoint.eight_bits else 32

    @cached_property
    def cache(self) -> ClipCache:
        """The frames depend on the audio and the model, and not on the alignments."""
        used = self.checkpoint
        suffix = f"-{used.digest[:12]}-{used.layer}-{self.bits}-{code_used_by(ENCODER)}.npz"
        return ClipCache(self.run.out, paths.FRAME_CACHE, suffix)

    def fill(self, by_folder: Mapping[str, Sequence[Utterance]]) -> None:
        """Compute the frames that are missing, of the utterances in these folders of audio."""
        missing = [
            (str(wav_file(Path(folder), u.id)), file, u.duration)
            for folder, utterances in by_folder.items()
            for u, file in self.cache.missing({u: self.cache.file(u) for u in utterances}).items()
        ]
        log.info(
            "  layer %d of %s, %d bits, %s: %d to compute, %d cached",
            self.checkpoint.layer, self.checkpoint.source.partition("@")[0], self.bits,
            "GPU" if self.gpus else "CPU", len(missing),
            sum(map(len, by_folder.values())) - len(missing),
        )  # fmt: skip
        seconds = GPU_TASK_SECONDS if self.gpus else CPU_TASK_SECONDS
        if tasks := list(in_batches(missing, lambda file: file[2], seconds)):
            self.spread(paths.log(paths.NEURAL, "frames"), _encode, tasks)

    def spread(
        self, log: str, function: Callable[..., None], tasks: Sequence[Any], **more: Any
    ) -> None:
        """In jobs, call `function(task, checkpoint, on_gpu, threads, **more)`."""
        run = replace(
            self.run, settings=replace(self.run.settings, nj=self.gpus or self.run.settings.nj)
        )
        how = {"on_gpu": bool(self.gpus), "threads": self.threads(len(tasks))}
        run.spread(log, function, tasks, checkpoint=asdict(self.checkpoint), **how, **more)

    def threads(self, tasks: int) -> int:
        """With fewer tasks than jobs, as for one recording, the spare cores share its windows."""
        spare = min(self.run.settings.nj, CORES) // tasks
        return max(spare, 1) if self.is_local and not self.gpus else 1

    def read(self, utterance: Utterance) -> Frames:
        return Frames(**read_arrays(self.run.out / self.cache.file(utterance)))

    def pool(self, tokens: "pd.DataFrame", utterances: Sequence[Utterance]) -> np.ndarray:
        """float16 (tokens, width): the mean frame of each."""
        by_id = {utterance.id: utterance for utterance in utterances}
        starts, ends = tokens[["start", "end"]].to_numpy().T * FRAME_SECONDS
        vectors = np.empty((len(tokens), self.checkpoint.width), np.float16)
        rows = tokens.groupby("utterance").indices
        for utterance, inside in tracked(rows.items(), "pooling", len(rows)):
            vectors[inside] = self.read(by_id[str(utterance)]).pool(starts[inside], ends[inside])
        return vectors


def _encode(files: Files, checkpoint: dict[str, Any], on_gpu: bool, threads: int) -> None:
    recordings = (soundfile.read(HERE / wav, dtype="float32") for wav, _, _ in files)
    found = encoder_for(Checkpoint(**checkpoint), on_gpu, threads).together(recordings)
    for (_, file, _), frames in zip(files, found, strict=True):
        write_arrays(HERE / file, **vars(frames))


@cache
def encoder_for(checkpoint: Checkpoint, on_gpu: bool, threads: int) -> "Encoder":
    from accentkaldi.neural.encoder import Encoder

    return Encoder(checkpoint, f"cuda:{gpus.take(HERE)}" if on_gpu else None, threads)
