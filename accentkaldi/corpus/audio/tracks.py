"""Decode a sound track of any file with PyAV, which is FFmpeg's libraries."""

from collections.abc import Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import IO, Any

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from accentkaldi.corpus.audio.headers import has_wrong_length, is_cut_mp3
from accentkaldi.corpus.audio.problems import MISSING_SECONDS, NOT_AUDIO, Unusable
from accentkaldi.corpus.audio.sources import Excerpt

# FFmpeg's formats that hold their own sound. Others, such as playlists, make it open more files.
# Those of the first kind state their length, while for the second FFmpeg estimates it.
WITH_LENGTH = "w64,flac,aiff,au,caf,nistsphere,wv,ape,tta,tak,dsf,mov,matroska,asf,avi,flv,mxf,rm"
WITHOUT_LENGTH = (
    "wav,mp3,aac,loas,ac3,eac3,dts,truehd,ogg,amr,gsm,ilbc,qcp,dss,oma,mpc,mpc8,shn,ircam,voc,nsp,"
    "sox,avr,pvf,xwma,mpeg,mpegts,wtv,nut,dv"
)
ONLY_THIS_FILE = {
    "format_whitelist": f"{WITH_LENGTH},{WITHOUT_LENGTH}",
    "protocol_whitelist": "none",
}
# Python 3.11 has no PyAV after 18, which unless told otherwise refuses tags that are not UTF-8.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}
PLAYLIST = "it is not audio, but a playlist or the like; give the recording itself"

LATE_SECONDS, GAP_SECONDS = 0.01, 0.1  # a later start, or a longer gap, is filled with silence
JUMP_SECONDS = 10  # in a broadcast, a longer gap is a clock that was set anew
SAMPLE_BYTES = 4


class NoSound(Unusable):
    """As in a file that holds only tags."""


def open_container(file: Excerpt) -> InputContainer:
    stream: Any = Excerpt(file)
    options = dict(ONLY_THIS_FILE)
    if has_wrong_length(file):  # as from a pipe, or FFmpeg would look for chunks among the samples
        stream, options["ignore_length"] = SimpleNamespace(read=stream.read), "1"
    try:
        return av.open(stream, "r", container_options=options, **ANY_TAGS)
    except av.FFmpegError as error:
        raise NoSound(PLAYLIST if isinstance(error, av.ArgumentError) else NOT_AUDIO) from None


def has_sound(file: Excerpt) -> bool:
    with suppress(Unusable, av.FFmpegError), open_container(file) as container:
        codecs = (track.codec_context for track in container.streams.audio)
        return any(codec and codec.sample_rate for codec in codecs)
    return False


class Track:
    """The samples of one sound track, which are written to `scratch` as interleaved floats.

    Files that were joined are added in turn. The first sets the rate and the channels.
    """

    def __init__(self, number: int, scratch: IO[bytes], longest: float) -> None:
        self.number, self.scratch, self.longest = number, scratch, longest
        self.rate = self.channels = 0
        self.siblings = 1  # how many sound tracks there are, with this one
        self.is_default = False
        self.seconds = 0.0  # that were decoded
        self.damaged = 0.0  # seconds that could not be
        self.reached = self.promised = 0.0  # by any track, the picture too; by the headers
        self.breaks_off = False
        self._layout: av.AudioLayout | None = None
        self._form: tuple[str, str, int] | None = None
        self._resampler = av.AudioResampler()

    def add(self, file: Excerpt) -> None:
        """Its start and its gaps are filled with silence, so that it keeps the picture's clock."""
        with open_container(file) as container:
            before, kind = self.seconds, container.format.name.partition(",")[0]
            start = (container.start_time or 0) / av.time_base
            origin = start - before
            may_jump = container.format.flags & Flags.ts_discont.value
            first_rate = 0
            for time, frame in self._frames(container, origin):
                first_rate = first_rate or frame.sample_rate
                gap = 0 if time is None else time - origin - self.seconds
                # A bare stream has no times. FFmpeg makes them up, by the rate that it starts with.
                is_false = frame.sample_rate != first_rate or (may_jump and gap > JUMP_SECONDS)
                if gap < -GAP_SECONDS or is_false:
                    origin, gap = origin + gap, 0
                least = LATE_SECONDS if self.seconds == before else GAP_SECONDS
                self._write(frame, gap if gap > least else 0)
                if self.seconds >= self.longest:
                    return
            self._convert(None)
            self.reached = max(self.reached, self.seconds)
            if kind in WITH_LENGTH.split(",") or (kind == "mp3" and is_cut_mp3(file)):
                # Some formats count their length from time 0, though they start long after it.
                stated = (container.duration or 0) / av.time_base - start * (
                    start > MISSING_SECONDS
                )
                self.promised = max(self.promised, before + stated)

    def _frames(
        self, container: InputContainer, origin: float
    ) -> Iterator[tuple[float | None, av.AudioFrame]]:
        tracks = container.streams.audio
        self.siblings = max(self.siblings, len(tracks))
        if self.number >= len(tracks):
            raise NoSound("it has no sound track")
        if not (track := tracks[self.number]).codec_context:
            raise NoSound("its sound is in a coding that cannot be read; export it as WAV")
        self.is_default = bool(track.disposition & Disposition.default)
        timed = {stream.index for stream in (*tracks, *container.streams.video)}
        try:
            for packet in container.demux():
                unit = float(packet.time_base or 0)
                seconds = (packet.duration or 0) * unit
                if packet.pts is not None and packet.stream_index in timed:
                    self.reached = max(self.reached, packet.pts * unit + seconds - origin)
                if packet.stream_index == track.index:
                    try:
                        frames = track.decode(packet)
                    except av.FFmpegError:
                        frames, self.damaged = [], self.damaged + seconds
                    yield from ((None if f.pts is None else f.pts * unit, f) for f in frames)
        except av.FFmpegError:
            self.breaks_off = True

    def _write(self, frame: av.AudioFrame, gap: float) -> None:
        if not self.rate:
            self.rate, self._layout = frame.sample_rate, frame.layout
            self.channels = frame.layout.nb_channels
        silence = round(min(gap, self.longest - self.seconds) * self.rate)
        for rest in range(silence, 0, -self.rate):
            self.scratch.write(bytes(min(rest, self.rate) * self.channels * SAMPLE_BYTES))
        self.seconds += silence / self.rate + frame.samples / frame.sample_rate
        if (form := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._form:
            self._convert(None)
            self._form = form
            self._resampler = av.AudioResampler("flt", self._layout, self.rate, threads=1)
        self._convert(frame)

    def _convert(self, frame: av.AudioFrame | None) -> None:
        """None ends the frames of one form."""
        if self._form:
            for floats in filter(None, self._resampler.resample(frame)):
                size = floats.samples * self.channels * SAMPLE_BYTES
                self.scratch.write(memoryview(floats.planes[0])[:size])
        if frame is None:
            self._form = None
