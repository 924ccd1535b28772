"""What decoders pass over in silence: files that were joined, and lengths that are wrong."""

import re
import struct
from collections.abc import Iterator

from accentkaldi.corpus.audio.problems import MISSING_SECONDS, truncated
from accentkaldi.corpus.audio.sources import Excerpt

# How a file of each format starts, and how far in. None occurs by chance in its samples.
SIGNATURES = {
    re.compile(pattern, re.DOTALL): offset
    for pattern, offset in (
        (rb"RIFF....WAVE", 0),
        (rb"FORM....AIF[FC]", 0),
        (rb"fLaC[\0\x80]\0\0\x22", 0),
        (rb"NIST_1A\n", 0),
        (rb"caff\0\x01\0\0", 0),
        (rb"\.snd\0\0\0", 0),
        (rb"#!AMR(-WB)?\n", 0),
        (rb"OggS\0\x02\0{8}", 0),
        (rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}[A-Z]{3}", 0),
        (rb"\x1a\x45\xdf\xa3.{1,8}\x42[\x82\x86]", 0),  # Matroska and WebM
        (rb"ftyp(?<=\0\0\0.ftyp)", 4),  # MP4, M4A and QuickTime
    )
}
HEADER_BYTES = 256  # signatures this close belong to one file, as those of an Ogg file's tracks do
BLOCK_BYTES = 2**22
STREAMED = 0x7FFF0000  # programs that write to a pipe put a length from here up in the header
MP3_LENGTHS = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", re.DOTALL)


def joined_files(file: Excerpt) -> Iterator[Excerpt]:
    """The files that were written one after another to make this one. Mostly that is itself."""
    start = latest = 0
    for found in _signatures(file):
        if found - latest > HEADER_BYTES:
            yield Excerpt(file, start, found - start)
            start = found
        latest = found
    yield Excerpt(file, start)


def has_wrong_length(file: Excerpt) -> bool:
    """Whether a WAV header misstates its length. A file that was cut short is `Unusable`."""
    if not (promised := _wav_size(file)):
        return False
    position, bytes_a_second = 12, 0
    while len(chunk := file.at(position, 8)) == 8:
        (name, length), start = struct.unpack("<4sI", chunk), position + 8
        position = start + length + length % 2
        if name == b"fmt ":
            bytes_a_second = int.from_bytes(file.at(start + 8, 4), "little")
        if name == b"data":
            break
    else:
        return False
    missing = (start + length - file.size) / (bytes_a_second or 1)
    if missing > MISSING_SECONDS and start + length <= promised < STREAMED and bytes_a_second:
        raise truncated((file.size - start) / bytes_a_second, length / bytes_a_second)
    return missing > 0 or _is_more_audio(Excerpt(file, position), bytes_a_second)


def is_cut_mp3(file: Excerpt) -> bool:
    """Whether it has a header of lengths, and fewer bytes than that says."""
    head, start = file.at(0, 10), 0
    if head.startswith(b"ID3"):  # its size is in four bytes of seven bits
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    found = MP3_LENGTHS.search(file.at(start, HEADER_BYTES))
    return bool(found and int.from_bytes(found[1], "big") > file.size)


def _is_more_audio(rest: Excerpt, bytes_a_second: int) -> bool:
    """Whether what follows a WAV file's stated samples is neither a tag nor a chunk of notes."""
    name, length = rest.at(0, 4), int.from_bytes(rest.at(4, 4), "little")
    if len(name) < 4 or name[:3] in (b"ID3", b"TAG", b"_PM"):
        return False
    fits = length < rest.size or rest.size < MISSING_SECONDS * bytes_a_second
    return not (fits and name.rstrip(b" _").isalnum()) or name == b"data"


def _signatures(file: Excerpt) -> Iterator[int]:
    """Each place that is like the start of the file."""
    if _wav_size(file) == file.size:
        return
    for pattern, offset in SIGNATURES.items():
        if pattern.match(file.at(0, HEADER_BYTES), offset):
            for block in range(0, file.size, BLOCK_BYTES):
                matches = pattern.finditer(file.at(block, BLOCK_BYTES + HEADER_BYTES))
                places = (match.start() - offset for match in matches)
                yield from (block + place for place in places if place < BLOCK_BYTES)


def _wav_size(file: Excerpt) -> int:
    """In bytes, by its header; 0 for another format."""
    head = file.at(0, 12)
    return int.from_bytes(head[4:8], "little") + 8 if head[:4] + head[8:] == b"RIFFWAVE" else 0
