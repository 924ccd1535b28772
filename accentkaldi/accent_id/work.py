"""A step is one kind of work on clips. Here it is done in this process; jobs.py spreads it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from accentkaldi.corpus.audio import cutting, signal
from accentkaldi.corpus.audio.convert import SILENCE
from accentkaldi.corpus.audio.decoding import Audio, open_audio
from accentkaldi.corpus.audio.reading import Opener, read_clips
from accentkaldi.corpus.listing import Clip
from accentkaldi.grouping import in_batches
from accentkaldi.model.extractors.extractor import Extractor

if TYPE_CHECKING:
    from accentkaldi.neural.encoder import Encoder

T = TypeVar("T")
Arrays = dict[str, np.ndarray]
Results = Mapping[Clip, list[Arrays]]  # of each piece of each clip


@dataclass(frozen=True, repr=False)
class Models:
    """Each is loaded when a step first needs it. Threads may share them."""

    extractor: Extractor
    load_encoder: Callable[[], "Encoder"]
    _loaded: dict[object, Any] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    @property
    def encoder(self) -> "Encoder":
        return self.loaded(self.load_encoder)

    def loaded(self, load: Callable[[], T]) -> T:
        """Once in each process: a fork has lost the threads of its parent's encoder."""
        with self._lock:
            if (key := (load, os.getpid())) not in self._loaded:
                self._loaded[key] = load()
            return self._loaded[key]


def sounding_pieces(clip: Clip, audio: Audio) -> Iterator[np.ndarray]:
    """Of up to 30 s each, at `cutting.RATE` and at one level. Silent ones are left out."""
    for _, _, samples in cutting.pieces(clip, audio):
        if signal.speech_level(samples, cutting.RATE) >= SILENCE:
            yield signal.normalise(samples, cutting.RATE) / np.float32(2**15)


@dataclass(frozen=True)
class Step:
    """Jobs find its functions by name, so they must be at the top of their modules."""

    name: str  # as its progress and its logs are called
    compute: Callable[[Models, list[Any]], Iterable[Arrays]]  # a result for each piece
    read: Callable[[Clip, Audio], Iterable[Any]] = sounding_pieces
    fetch: Callable[[], object] | None = None  # gets its models, since jobs may have no network
    encodes: bool = False  # whether it uses the encoder, and so any GPU


@dataclass
class Work:
    models: Models
    batch_seconds: float  # of audio, which a step is given at once
    open: Opener = open_audio
    problems: dict[Clip, str] = field(default_factory=dict)  # why each cannot be used
    seconds_done: float = 0.0
    stop: Event = field(default_factory=Event)  # Ctrl-C reaches only the main thread

    def __call__(self, step: Step, clips: Sequence[Clip]) -> Results:
        """A clip that has a problem is left out."""
        results: dict[Clip, list[Arrays]] = {clip: [] for clip in clips}
        full = self.batch_seconds * cutting.RATE
        read = read_clips(results, step.read, self.problems, self.open)
        for batch in in_batches(read, lambda pair: len(pair[1]), full):
            if self.stop.is_set():
                raise KeyboardInterrupt
            pieces = [piece for _, piece in batch]
            for (clip, _), arrays in zip(batch, step.compute(self.models, pieces), strict=True):
                results[clip].append(arrays)
            self.seconds_done += sum(map(len, pieces)) / cutting.RATE
        return {clip: found for clip, found in results.items() if clip not in self.problems}
