"""Decode any audio, known by its content. Every command reads its recordings through this.

Every track, channel and second of a recording is heard, or is named in `Audio.unused`.
"""

import errno
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir

import av
import numpy as np
import soundfile

from accentkaldi.corpus.audio import shorten, signal
from accentkaldi.corpus.audio.headers import has_wrong_length, joined_files
from accentkaldi.corpus.audio.problems import (
    MISSING_SECONDS,
    NOT_AUDIO,
    Unavailable,
    Unusable,
    truncated,
)
from accentkaldi.corpus.audio.sources import COMMAND_FAILED, Excerpt, open_source
from accentkaldi.corpus.audio.tracks import SAMPLE_BYTES, NoSound, Track, has_sound
from accentkaldi.corpus.listing import Source
from accentkaldi.errors import UserError

# libsndfile reads any stretch of these where it lies. The rest is first decoded whole.
SEEKABLE_KINDS = (b"RIFF", b"RIFX", b"fLaC")
SEEKABLE_CODINGS = {"PCM_U8", "PCM_S8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"}
SURELY_AUDIO = (b"fLaC", b"NIST_1A", b"ID3\2", b"ID3\3", b"ID3\4")  # even where it is damaged
MEMORY_BYTES = 2**26  # more decoded audio than this goes into a temporary file
BLOCK_SECONDS = 10  # are resampled at once
MOST_JUDGED_SECONDS = 600  # spread over a recording, to tell which channels hold speech
LEAST_SHARE = 0.9  # with less of its stated length, a recording is skipped as truncated


@dataclass(frozen=True)
class Audio:
    stored: Callable[[int, int], np.ndarray]  # (samples, channels), from the first and their count
    rate: int
    channels: int
    length: int  # in samples
    omitted: tuple[str, ...] = ()  # on the tracks and the seconds of its file that it lacks

    @classmethod
    def of(cls, samples: np.ndarray, rate: int) -> "Audio":
        """From floats in memory, (samples,) or (samples, channels)."""
        both = samples[:, None] if samples.ndim == 1 else samples
        return cls(lambda first, count: both[first : first + count], rate, both.shape[1], len(both))

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read(self, start: float, end: float, rate: int, channel: int | None = None) -> np.ndarray:
        """Floats (samples, channels), of all channels or of one."""
        if channel is not None and channel >= self.channels:
            raise Unusable(f"it has no channel {channel}; it has {self.channels}, counted from 0")
        chosen = slice(None) if channel is None else slice(channel, channel + 1)
        first, last = (min(round(time * self.rate), self.length) for time in (start, end))
        # Each block is resampled with a margin of its neighbours, so that no seam is heard.
        unit = self.rate // math.gcd(self.rate, rate)
        margin = unit * math.ceil(signal.RINGING_SECONDS * self.rate / unit)
        blocks = [np.empty((0, self.channels), np.float32)[:, chosen]]
        for block in range(first, last, BLOCK_SECONDS * self.rate):
            before = min(margin, block - first)
            after = min(block + BLOCK_SECONDS * self.rate + margin, last)
            samples = signal.resample(
                self._floats(block - before, after)[:, chosen], self.rate, rate
            )
            blocks.append(samples[before * rate // self.rate :][: BLOCK_SECONDS * rate])
        return np.concatenate(blocks)

    @cached_property
    def modulation(self) -> np.ndarray:
        """Of each channel; see `signal.modulation`."""
        count = min(math.ceil(self.seconds), MOST_JUDGED_SECONDS)
        firsts = np.linspace(0, max(self.length - self.rate, 0), max(count, 1), dtype=int).tolist()
        seconds = (self._floats(first, min(first + self.rate, self.length)) for first in firsts)
        return signal.modulation(seconds, self.rate)

    @property
    def speech_channels(self) -> np.ndarray:
        """A mask. A channel of silence, hum or time code is no part of what a speaker says."""
        return signal.like_speech(self.modulation) if self.channels > 1 else np.ones(1, bool)

    @property
    def unused(self) -> tuple[str, ...]:
        """A sentence for each part of the recording that is not heard, with the remedy."""
        return self.omitted + tuple(
            f"channel {number}, counted from 0, is left out, as it seems to hold no speech; "
            "to use it, give it as the `channel` in a manifest"
            for number in np.flatnonzero(~self.speech_channels)
        )

    def _floats(self, first: int, last: int) -> np.ndarray:
        try:
            samples = self.stored(first, last - first).astype(np.float32, copy=False)
        except (OSError, soundfile.SoundFileError):
            samples = np.empty(0, np.float32)
        if len(samples) < last - first:
            raise Unavailable(f"it is damaged after {first / self.rate:.0f} s; copy it again")
        return np.where(np.isfinite(samples), samples, 0)


def is_audio(path: Path) -> bool:
    """Whether the decoder finds sound in it, whatever its name. Little of the file is read."""
    with suppress(OSError, Unusable), open_source(Source(str(path))) as file:
        head = file.at(0, 12)
        return head.startswith(SURELY_AUDIO) or head[8:] == b"WAVE" or has_sound(file)
    return False


@contextmanager
def open_audio(source: Source, longest: float) -> Iterator[Audio]:
    """Little more than `longest` seconds are decoded. Any fault of the recording is `Unusable`."""
    try:
        with ExitStack() as opened:
            files = joined_files(opened.enter_context(open_source(source)))
            # In an archive, what follows is another recording.
            parts = list(islice(files, None if source.offset is None else 1))
            audio = _in_place(parts, opened) or _decoded(parts, longest + 1, opened)
            kept = opened.pop_all()
    except Unusable as problem:
        if source.command and not isinstance(problem, Unavailable):
            raise Unavailable(f"{COMMAND_FAILED} to give a recording: {problem}") from None
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise UserError(
                f"The folder for temporary files, {gettempdir()}, is full. Make room or name "
                "another in TMPDIR, and the same command carries on."
            ) from None
        remedy = "check its permissions" if isinstance(error, PermissionError) else error.strerror
        raise Unavailable(f"it cannot be read; {remedy}") from None
    with kept:
        yield audio


def _in_place(parts: list[Excerpt], opened: ExitStack) -> Audio | None:
    """None unless it is one WAV or FLAC file that ends where its header says."""
    if len(parts) > 1 or parts[0].at(0, 4) not in SEEKABLE_KINDS or has_wrong_length(parts[0]):
        return None

    def stored(first: int, count: int) -> np.ndarray:
        sound.seek(first)
        return sound.read(count, "float32", always_2d=True)

    with suppress(soundfile.SoundFileError):
        sound = opened.enter_context(soundfile.SoundFile(Excerpt(parts[0])))
        has_length = sound.subtype in SEEKABLE_CODINGS and 0 < sound.frames < 2**40
        if has_length and len(stored(sound.frames - 1, 1)):
            return Audio(stored, sound.samplerate, sound.channels, sound.frames)
    return None


def _decoded(parts: list[Excerpt], longest: float, opened: ExitStack) -> Audio:
    """The default track, unless it holds no speech and another does."""
    tracks: list[Track] = []
    usable: dict[Track, Audio] = {}
    problems = []
    while not tracks or len(tracks) < tracks[0].siblings:
        scratch = opened.enter_context(SpooledTemporaryFile(MEMORY_BYTES))  # noqa: SIM115
        tracks.append(track := Track(len(tracks), scratch, longest))
        try:
            usable[track] = _filled(track, parts)
        except (Unusable, av.FFmpegError) as problem:
            problems.append(problem if isinstance(problem, Unusable) else Unusable(NOT_AUDIO))
    if not usable:
        raise problems[0]
    if len(tracks) == 1:
        return usable[tracks[0]]
    speech = signal.like_speech(np.array([audio.modulation.max() for audio in usable.values()]))
    best = max(zip(usable, speech, strict=True), key=lambda t: (t[1], t[0].is_default))[0]
    note = (
        f"only sound track {best.number + 1} of {len(tracks)} is heard; "
        "to use another, export it as a file of its own"
    )
    return replace(usable[best], omitted=(note, *usable[best].omitted))


def _filled(track: Track, parts: list[Excerpt]) -> Audio:
    cause, omitted = Unusable(NOT_AUDIO), []
    for number, part in enumerate(parts, 1):
        try:
            if track.seconds < track.longest:
                track.add(shorten.expanded(part, track.longest))
        except NoSound as problem:
            cause = problem
            if part.at(0, 3) != b"ID3":  # a file may have several tags
                omitted.append(f"part {number} of the files that were joined is left out: {cause}")
    if not track.rate:
        raise cause
    if track.reached < LEAST_SHARE * track.promised - MISSING_SECONDS:
        raise truncated(track.reached, track.promised)
    if track.breaks_off or track.reached < track.promised - MISSING_SECONDS:
        omitted.append(f"it breaks off early, at {track.seconds:.1f} s; copy it again")
    if track.damaged > MISSING_SECONDS:
        omitted.append(f"{track.damaged:.1f} s of it are damaged, and left out; copy it again")
    width = track.channels * SAMPLE_BYTES

    def stored(first: int, count: int) -> np.ndarray:
        track.scratch.seek(first * width)
        samples = np.frombuffer(track.scratch.read(count * width), np.float32)
        return samples.reshape(-1, track.channels)

    length = track.scratch.seek(0, 2) // width
    return Audio(stored, track.rate, track.channels, length, tuple(omitted))
