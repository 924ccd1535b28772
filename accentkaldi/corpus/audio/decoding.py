"""Decode any audio, known by its content: through sox, or first through ffmpeg."""

import logging
import re
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import av
import numpy as np
import soundfile

from accentkaldi.corpus.listing import Source
from accentkaldi.errors import UserError

log = logging.getLogger(__name__)

# MP3 is not here: sox keeps the encoder's delay, which would shift every time.
SOX_KINDS = {b"RIFF": "wav", b"fLaC": "flac", b"NIST": "sph"}
SOX_CODINGS = {"PCM_U8", "PCM_S8", "PCM_16", "PCM_24", "PCM_32", "ULAW"}
AUDIO_START = re.compile(rb"RIFF....WAVE|fLaC|NIST_1A|OggS|ID3[\2-\4]|....ftypM4A", re.DOTALL)
SOX = ("sox", "-R", "-D", "-V1", "--no-glob")
FLOATS = ("-t", "f32", "-L")
HEADROOM = ("gain", "-6")  # so that resampling cannot clip
RESAMPLE = ("rate", "-h", "-b", "98")  # flat up to the highest mel filter, as soxr is not
STREAMED = 0x7FFF0000  # programs that write to a pipe put a length from here up in the header
MISSING_SECONDS = 0.5
# ffmpeg's formats that hold their own sound. Others, such as playlists, make it open more files.
FFMPEG_KINDS = (
    "wav,w64,flac,aiff,au,caf,nistsphere,ircam,voc,nsp,shn,wv,ape,tta,mp3,aac,ac3,eac3,dts,ogg,amr,"
    "gsm,dss,oma,mpc,mpc8,mov,matroska,asf,avi,mpeg,mpegts,flv,mxf,dv,rm"
)
MP3_START, MP3_LENGTHS = re.compile(rb"ID3|\xff[\xe0-\xff]"), re.compile(rb"Xing|Info")
SHORT_MP3_BYTES = 1_000_000
PICTURE = re.compile(rb"^  Stream .*: Video: (?!.*attached pic)", re.MULTILINE)
CUT_SHORT = re.compile(rb"partial file|ended prematurely")


class Unusable(Exception):
    """Why a recording, or a stretch of it, is skipped."""


@dataclass(frozen=True)
class Audio:
    path: Path
    kind: str  # sox's name for the format
    rate: int
    channels: int
    seconds: float

    def read(self, start: float, end: float, rate: int, channel: int | None = None) -> np.ndarray:
        """Floats (samples, channels), of all channels or of one."""
        if channel is not None and channel >= self.channels:
            raise Unusable(f"it has no channel {channel}; it has {self.channels}, counted from 0")
        whole = start == 0 and end == self.seconds
        trim = () if whole else ("trim", f"{start:.6f}", f"={end:.6f}")
        effects = (*trim, *HEADROOM, *RESAMPLE, str(rate))
        with self.path.open("rb") as stream:  # given a name such as a.m3u, sox reads a playlist
            done = _run([*SOX, "-t", self.kind, "-", *FLOATS, "-", *effects], stream)
        samples = np.frombuffer(done.stdout, "<f4").reshape(-1, self.channels)
        if len(samples) / rate < max(end - start - MISSING_SECONDS, (end - start) / 2):
            raise Unusable(_truncated(start + len(samples) / rate, self.seconds))
        return samples if channel is None else samples[:, [channel]]


def read_header(path: Path) -> Audio | None:
    """None unless it is audio that sox reads as it is."""
    with suppress(soundfile.SoundFileError, TypeError):
        if kind := _kind(path):
            info = soundfile.info(path)
            if info.subtype in SOX_CODINGS and 0 < info.frames < 2**40:
                return Audio(path, kind, info.samplerate, info.channels, info.duration)
    return None


def is_audio(path: Path) -> bool:
    """Whether the decoder finds sound in it, whatever its name. Little of the file is read."""
    only_this_file = {"format_whitelist": FFMPEG_KINDS, "protocol_whitelist": "none"}
    if looks_like_audio(path):
        return True
    with (
        suppress(OSError, av.FFmpegError),
        path.open("rb") as stream,
        av.open(stream, options=only_this_file) as container,
    ):
        return any(track.codec_context and track.rate for track in container.streams.audio)
    return False


def looks_like_audio(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return bool(AUDIO_START.match(stream.read(12)))
    return False


@contextmanager
def open_audio(source: Source, longest: float) -> Iterator[Audio]:
    """The recording in a form that sox reads. Little more than `longest` seconds are decoded."""
    with TemporaryDirectory(prefix="accentkaldi-") as scratch:
        path = Path(source.file)
        if source.command:
            path = _run_command(source, Path(scratch, "piped"))
        if not path.is_file():
            raise Unusable("there is no such file; check the path")
        if not path.stat().st_size:
            raise Unusable("the file is empty")
        if source.offset is not None:
            path = _take_from_archive(path, source.offset, Path(scratch, "entry"))
        wrong_length = _has_wrong_length(path)
        copy = Path(scratch, "audio.wav")
        audio = read_header(path) or _short_mp3(path, copy)
        if wrong_length or not audio:
            audio = _transcode(path, copy, wrong_length, longest)
        yield audio


def _kind(path: Path) -> str | None:
    with path.open("rb") as stream:
        return SOX_KINDS.get(stream.read(4))


def _run(command: list[str], given: BinaryIO | None = None) -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run(command, stdin=given, capture_output=True, check=False)
    except FileNotFoundError:
        raise UserError(f"{command[0]} is not installed, or not on PATH.") from None
    if done.returncode < 0 or b"No space left" in done.stderr:  # no fault of the recording's
        raise UserError(f"{command[0]} was stopped. {_last_line(done.stderr)}")
    return done


def _run_command(source: Source, path: Path) -> Path:
    """As in Kaldi, only a pipe's last command must succeed: it may stop reading the others."""
    with path.open("wb") as stream:
        done = subprocess.run(
            ["bash", "-c", source.command],
            cwd=source.directory,
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=subprocess.PIPE,
            check=False,
        )
    if done.returncode:
        # A message can quote the command, so it goes to the terminal, and not into the results.
        log.warning("  %s: %s", source.file, _last_line(done.stderr) or "no message")
        raise Unusable(f"its command in wav.scp failed, with status {done.returncode}")
    return path


def _take_from_archive(archive: Path, offset: int, copy: Path) -> Path:
    with archive.open("rb") as stream:
        stream.seek(min(offset, archive.stat().st_size))
        if not (head := stream.read(8)).startswith(b"RIFF"):
            raise Unusable("no WAV file starts at that place in the archive; write wav.scp again")
        copy.write_bytes(head + stream.read(int.from_bytes(head[4:], "little")))
    return copy


def _short_mp3(path: Path, copy: Path) -> Audio | None:
    """libsndfile gives ffmpeg's samples, and ffmpeg takes longer to start than to decode a clip.

    Without a header of lengths, libsndfile stops at a guess, so it must be seen to end before that.
    """
    with suppress(soundfile.SoundFileError, TypeError), path.open("rb") as stream:
        if path.stat().st_size < SHORT_MP3_BYTES and MP3_START.match(head := stream.read(4096)):
            with soundfile.SoundFile(path) as mp3:
                samples = mp3.read(dtype="float32")
                missing = (mp3.frames - len(samples)) / mp3.samplerate
                is_whole = 0 < missing < MISSING_SECONDS or (
                    not missing and MP3_LENGTHS.search(head)
                )
                if mp3.format == "MP3" and is_whole:
                    soundfile.write(copy, samples.clip(-1, 1), mp3.samplerate, "PCM_24")
                    return read_header(copy)
    return None


def _transcode(path: Path, copy: Path, ignore_length: bool, longest: float) -> Audio:
    """The default track, with silence before it if it starts later than the picture."""
    source = ["-protocol_whitelist", "file", "-format_whitelist", FFMPEG_KINDS]
    source += ["-t", str(longest + 1)] + (["-ignore_length", "1"] if ignore_length else [])
    filters = f"aresample=first_pts=0,volume={1 / max(_float_peak(path), 1):.9g}"
    target = ["-vn", "-sn", "-af", filters, "-c:a", "pcm_s24le", str(copy)]
    # In MPEG streams, ffmpeg's clock starts with the picture only if the picture is in use.
    picture = ["-map", "0:V?", "-map", "0:a", "-c", "copy", "-f", "null", "-"]
    done = _run(["ffmpeg", "-nostdin", *source, "-i", f"file:{path}", *target, *picture])
    if b"not on whitelist" in done.stderr:
        raise Unusable("it is not audio, but a playlist or the like; give the recording itself")
    if done.returncode or not (audio := read_header(copy)):
        raise Unusable("it is not audio, or is damaged; export or copy it again")
    stated = re.search(rb"^  Duration: (\d+):(\d+):([\d.]+)", done.stderr, re.MULTILINE)
    may_be_shorter = PICTURE.search(done.stderr) and not CUT_SHORT.search(done.stderr)
    if stated and not (ignore_length or may_be_shorter or b"Estimating duration" in done.stderr):
        seconds = 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
        if audio.seconds < 0.9 * min(seconds, longest) - MISSING_SECONDS:
            raise Unusable(_truncated(audio.seconds, seconds))
    return audio


def _float_peak(path: Path) -> float:
    """Floating-point samples can lie beyond 1, where they would be clipped."""
    with suppress(soundfile.SoundFileError):
        if _kind(path) and soundfile.info(path).subtype in ("FLOAT", "DOUBLE"):
            blocks = soundfile.blocks(path, 2**20)
            return max((abs(b[np.isfinite(b)]).max(initial=0) for b in blocks), default=0.0)
    return 0.0


def _has_wrong_length(path: Path) -> bool:
    """Whether a WAV header misstates its length. A file that was cut short is `Unusable`."""
    size, bytes_a_second = path.stat().st_size, 0
    with path.open("rb") as stream:
        head = stream.read(12)
        if head[:4] + head[8:] != b"RIFFWAVE":
            return False
        while len(chunk := stream.read(8)) == 8:
            (name, length), start = struct.unpack("<4sI", chunk), stream.tell()
            if name == b"fmt ":
                bytes_a_second = int.from_bytes(stream.read(12)[8:], "little")
            stream.seek(start + length + length % 2)
            if name == b"data":
                break
        else:
            return False
        following = stream.read(4)
    missing = (start + length - size) / (bytes_a_second or 1)
    promised = int.from_bytes(head[4:8], "little") + 8
    if missing > MISSING_SECONDS and start + length <= promised < STREAMED and bytes_a_second:
        raise Unusable(_truncated((size - start) / bytes_a_second, length / bytes_a_second))
    is_chunk = following.rstrip(b" _").isalnum() or following[:3] in (b"ID3", b"TAG", b"_PM")
    return missing > 0 or (len(following) == 4 and not is_chunk)


def _truncated(found: float, promised: float) -> str:
    return f"it is truncated: {found:.1f} s of {promised:.1f} s are there; copy it again"


def _last_line(message: bytes) -> str:
    return message.decode(errors="replace").strip().rpartition("\n")[2]
