"""Clips to mono 16-bit WAV at one speech level. Only what has changed is converted."""

import hashlib
import wave
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from accentkaldi.cores import CORES
from accentkaldi.corpus.audio import signal
from accentkaldi.corpus.audio.cache import ClipCache, files_of
from accentkaldi.corpus.audio.decoding import Audio, Unusable, open_audio
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.errors import first_few
from accentkaldi.files import atomic, read_json, write_json
from accentkaldi.grouping import grouped
from accentkaldi.progress import tracked

NARROW, WIDE = 8000, 16000
MAX_SECONDS = 600
MAX_RECORDING_SECONDS = 4 * 3600
MIN_SECONDS = 0.1
OVERSHOOT_SECONDS = 0.5  # Kaldi's extract-segments allows the same
SILENCE = 2e-5  # RMS: 16-bit dither is below it
TOO_LONG = (
    f"it is longer than the limit of {MAX_SECONDS // 60} minutes for one utterance. Mark its "
    "utterances in a TextGrid of the same name or in a Kaldi `segments` file, or cut it up"
)
RECORDING_TOO_LONG = (
    f"it lies past the limit of {MAX_RECORDING_SECONDS // 3600} hours for one recording. Cut it up"
)


@dataclass(frozen=True)
class Converted:
    problem: str = ""  # why the clip cannot be used
    widest: int = 0  # the highest rate, NARROW or WIDE, that the recording allows
    rate: int = 0
    duration: float = 0.0
    digest: str = ""
    cliff: float = 0.0  # dB: see `signal.cliff_depth`
    unused: Sequence[str] = ()  # see `Audio.unused`

    @property
    def too_long(self) -> bool:
        return self.problem in (TOO_LONG, RECORDING_TOO_LONG)


Waiting = dict[Source, dict[str, Clip]]  # each recording's clips, by their ids


@dataclass
class Converter:
    """With no `folder` it only measures."""

    jobs: int
    folder: Path | None = None  # gets the audio
    cache: ClipCache | None = None  # says which files there are ours, and what they were made from
    elsewhere: Callable[[Waiting, int | None], dict[str, Converted]] | None = None  # a cluster
    _known: dict[tuple[str, Clip], Converted] = field(default_factory=dict)
    _records: dict[str, str] = field(default_factory=dict)  # each id's file in the cache

    def convert(self, clips: dict[str, Clip], rate: int | None) -> Iterator[tuple[str, Converted]]:
        """Each clip by its id, at `rate`; None accepts any. The longest files come first."""
        waiting: Waiting = defaultdict(dict)
        for key, clip in clips.items():
            known = self._recall(key, clip)
            if known and (rate in (None, known.rate) or not self.folder):
                yield key, known
            else:
                waiting[clip.source][key] = clip
        if self.elsewhere and waiting:
            done = self.elsewhere(waiting, rate)
            for key, result in done.items():
                if not result.problem:
                    self._remember(key, clips[key], result)
            yield from done.items()
        else:
            yield from self._here(waiting, rate)

    def keep_only(self, keys: set[str]) -> None:
        """Delete the audio of recordings that have left the corpus."""
        if self.folder and self.cache:
            for record in self.cache.stale(self._records[key] for key in keys):
                if (key := read_json(record)["id"]) not in keys:
                    wav_file(self.folder, key).unlink(missing_ok=True)
                record.unlink()

    def _recall(self, key: str, clip: Clip) -> Converted | None:
        if not self.cache:
            return self._known.get((key, clip))
        self._records[key] = self.cache.file(clip, key)
        if (record := self.cache.out / self._records[key]).exists():
            saved = read_json(record)
            if saved["written"] == self._written(key):
                return Converted(**saved["converted"])
        return None

    def _remember(self, key: str, clip: Clip, result: Converted) -> None:
        if self.cache:
            record = {"id": key, "written": self._written(key), "converted": asdict(result)}
            write_json(self.cache.out / self._records[key], record, indent=None)
        else:
            self._known[key, clip] = result

    def _written(self, key: str) -> list[list[int]]:
        """The size and time of a clip's WAV file, which the user may have changed or deleted."""
        files = files_of(Source(str(wav_file(self.folder, key)))) if self.folder else []
        return [[size, time] for _, size, time, _ in files]

    def _here(self, waiting: Waiting, rate: int | None) -> Iterator[tuple[str, Converted]]:
        order = sorted(waiting, key=lambda source: -sum(f[1] for f in files_of(source)))
        pool = ThreadPoolExecutor(min(self.jobs, CORES))
        try:
            done = pool.map(lambda source: self._recording(source, waiting[source], rate), order)
            for results in tracked(done, "audio", len(order)):
                yield from results.items()
        finally:
            pool.shutdown(cancel_futures=True)

    def _recording(
        self, source: Source, clips: dict[str, Clip], rate: int | None
    ) -> dict[str, Converted]:
        needed = max(clip.end or clip.start + MAX_SECONDS for clip in clips.values())
        try:
            with open_audio(source, min(needed, MAX_RECORDING_SECONDS)) as audio:
                return {key: self._clip(key, clip, audio, rate) for key, clip in clips.items()}
        except Unusable as error:
            return dict.fromkeys(clips, Converted(str(error)))

    def _clip(self, key: str, clip: Clip, audio: Audio, rate: int | None) -> Converted:
        try:
            (samples, widest), unused = _decode(clip, audio), audio.unused
        except Unusable as error:
            return Converted(str(error))
        cliff = signal.cliff_depth(samples, WIDE) if widest == WIDE else 0.0
        if (rate := min(rate or widest, widest)) != widest:
            samples = read_mono(clip, audio, clip.start, end_of(clip, audio), rate)
        pcm = signal.normalise(samples, rate).tobytes()
        if self.folder:
            _write_wav(wav_file(self.folder, key), pcm, rate)
        digest = hashlib.sha1(pcm).hexdigest()
        result = Converted("", widest, rate, len(samples) / rate, digest, cliff, unused)
        self._remember(key, clip, result)
        return result


def end_of(clip: Clip, audio: Audio) -> float:
    """In seconds, if the clip can be read."""
    end = min(clip.end or audio.seconds, audio.seconds)
    if end > MAX_RECORDING_SECONDS:
        raise Unusable(RECORDING_TOO_LONG)
    if (clip.end or clip.start) > audio.seconds + OVERSHOOT_SECONDS:
        raise Unusable(f"the recording ends before it does, at {audio.seconds:.2f} s")
    if end - clip.start < MIN_SECONDS:
        raise Unusable(f"it is shorter than {MIN_SECONDS} s")
    if audio.rate < NARROW:
        raise Unusable(f"its sample rate is {audio.rate} Hz, and at least {NARROW} Hz is needed")
    return end


def read_mono(clip: Clip, audio: Audio, start: float, end: float, rate: int) -> np.ndarray:
    samples = audio.read(start, end, rate, clip.channel)
    return signal.to_mono(samples[:, audio.speech_channels] if clip.channel is None else samples)


def unused_notes(recordings: Iterable[tuple[Source, Iterable[str]]]) -> list[str]:
    """One note for each sentence of `Audio.unused`, with the recordings that it is true of."""
    pairs = sorted({(source.label, part) for source, unused in recordings for part in unused})
    return [
        f"In {first_few(name for name, _ in named)}, {part}."
        for part, named in grouped(pairs, lambda pair: pair[1]).items()
    ]


def _decode(clip: Clip, audio: Audio) -> tuple[np.ndarray, int]:
    """Mono samples and their rate, which is the highest that the recording allows."""
    if min(clip.end or audio.seconds, audio.seconds) - clip.start > MAX_SECONDS:
        raise Unusable(TOO_LONG)
    rate = WIDE if audio.rate >= WIDE else NARROW
    samples = read_mono(clip, audio, clip.start, end_of(clip, audio), rate)
    if signal.speech_level(samples, rate) < SILENCE:
        raise Unusable("it is silent")
    return samples, rate


def _write_wav(path: Path, pcm: bytes, rate: int) -> None:
    with atomic(path) as partial, wave.open(str(partial), "wb") as stream:
        stream.setparams((1, 2, rate, len(pcm) // 2, "NONE", ""))
        stream.writeframes(pcm)
