"""The Kaldi data directory that we write: ids, shards, and its files."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.utterances import Utterance, piece_key, wav_file
from accentkaldi.files import write_text
from accentkaldi.grouping import grouped

FILES = ("wav.scp", "text", "utt2spk", "spk2utt", "utt2dur")
SHARD_SECONDS = 300
MIN_SHARDS = 4
LONGEST_ID = 200  # characters of a file name
RETURNING = "_new"  # ends the name of a placed speaker whose own name the reference has


def are_valid_ids(speakers: Mapping[str, str]) -> bool:
    """Kaldi wants utterances to sort as their speakers do, and we name files after them."""
    in_order = [speakers[key] for key in sorted(speakers)]
    return in_order == sorted(in_order) and all(
        key.isprintable() and " " not in key and len(quote(key, safe="")) <= LONGEST_ID
        for key in (*speakers, *in_order)
    )


def speaker_id(clip: Clip) -> str:
    """The lab's own, or one from the name alone, which stays when other speakers come or go."""
    if _keeps_ids(clip):
        return clip.speaker_key
    letters = unicodedata.normalize("NFKD", clip.speaker).encode("ascii", "ignore").decode().lower()
    slug = "_".join(re.findall("[a-z0-9]+", letters))[:24]
    return f"{slug or 'speaker'}_{_hash(clip.speaker)}"


def utterance_id(clip: Clip) -> str:
    """The dash sorts before all else in an id, so utterances sort as their speakers do."""
    if _keeps_ids(clip):  # a long utterance is transcribed in pieces
        return clip.key if clip.segment in ("", clip.key) else piece_key(clip.key, clip.start)
    whole = f"{speaker_id(clip)}-{_hash(clip.name)}"
    return f"{piece_key(whole, clip.start)}-{_hash(clip.segment)}" if clip.segment else whole


def assign_shards(seconds: dict[str, float]) -> dict[str, int]:
    """Number runs of speakers, in the order of their ids, so that each has about as much audio."""
    total = sum(seconds.values())
    count = min(max(MIN_SHARDS, round(total / SHARD_SECONDS)), len(seconds))
    shards, shard, before = {}, 0, 0.0
    for index, speaker in enumerate(sorted(seconds)):
        is_full = before + seconds[speaker] / 2 >= total * shard / count
        if shard < count and (is_full or len(seconds) - index <= count - shard):
            shard += 1
        shards[speaker] = shard
        before += seconds[speaker]
    return shards


def write_directory(folder: Path, utterances: list[Utterance], audio: Path) -> None:
    spoken = grouped(sorted(utterances, key=lambda u: u.id), lambda u: u.speaker_id)
    write_map(folder / "wav.scp", {u.id: wav_file(audio, u.id) for u in utterances})
    write_map(folder / "text", {u.id: " ".join(u.words) for u in utterances})
    write_map(folder / "utt2spk", {u.id: u.speaker_id for u in utterances})
    write_map(folder / "spk2utt", {key: " ".join(u.id for u in spoken[key]) for key in spoken})
    write_map(folder / "utt2dur", {u.id: u.duration for u in utterances})


def write_map(path: Path, values: Mapping[str, object]) -> None:
    write_text(path, "".join(f"{key} {values[key]}\n" for key in sorted(values)))


def _keeps_ids(clip: Clip) -> bool:
    """`place` renames a returning speaker, who is still the one that the lab means."""
    return bool(clip.speaker_key) and not clip.speaker.removeprefix(clip.speaker_key).replace(
        RETURNING, ""
    )


def _hash(name: str) -> str:
    return hashlib.sha1(name.encode()).hexdigest()[:10]
