"""The prepared corpus, as everything after the readers sees it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from accentkaldi.grouping import grouped

if TYPE_CHECKING:  # importing pandas would double the start-up time of each job
    import pandas as pd

    from accentkaldi.corpus.text.lexicon import Lexicon
    from accentkaldi.metrics.transcript_distance import WordDistances

FRAME_SECONDS = 0.01  # the step of features and alignments

Text = tuple[str, ...]  # its words, as a lexicon lists them
Span = tuple[float, float]  # a start and an end, in seconds
Shard = tuple[int, list[str]]  # its number, and the ids of the utterances to work on


@dataclass(frozen=True)
class Utterance:
    id: str  # the lab's own, or made to sort as speaker_id does
    speaker_id: str
    speaker: str  # the user's own name for the speaker
    name: str  # the user's own name for the recording, which segments share
    file: str  # where the user keeps the recording
    start: float  # seconds into that recording
    duration: float
    words: tuple[str, ...]
    digest: str  # of the prepared audio
    shard: int  # 1, 2, ...: a few minutes of whole speakers, the unit of parallel work
    session: str = ""  # the user's own name for it; empty where the corpus has no sessions
    segment: str = ""  # what the corpus calls it, where a recording holds several
    overlaps: tuple[Span, ...] = ()  # when someone else is heard too, by the recording's clock
    automatic: bool = False  # its words are a recogniser's, and not the user's
    key: str = ""  # the lab's id of the utterance that this is, or is a piece of


@dataclass(frozen=True)
class SpokenWord:
    """Times are seconds from the start of the utterance."""

    word: str  # as in Utterance.words
    start: float
    end: float
    # (phone, start, end), without position or stress marks; empty if they are not known
    phones: tuple[tuple[str, float, float], ...] = ()
    # Once Kaldi has aligned it: its index in Utterance.words, and for each phone the frames that
    # bound its three states.
    position: int = -1
    states: Sequence[Sequence[int]] = ()

    @property
    def pronunciation(self) -> tuple[str, ...]:
        return tuple(phone for phone, _, _ in self.phones)

    @property
    def frames(self) -> slice:
        return slice(round(self.start / FRAME_SECONDS), round(self.end / FRAME_SECONDS))


Spoken = Mapping[Utterance, Sequence[SpokenWord]]


@dataclass(frozen=True, repr=False)
class Corpus:
    """Who says what, and what the user knows about them."""

    utterances: list[Utterance]
    rate: int  # of the prepared audio
    speaker_table: pd.DataFrame | None = None  # the user's columns as text, indexed by speaker
    reference_speakers: tuple[str, ...] = ()  # accent strength is measured from these
    ratings: pd.Series | None = None  # by speaker
    transcripts: WordDistances | None = None  # how far apart the IPA transcripts are
    ipa: pd.DataFrame | None = None  # those transcripts, by speaker and word of the passage
    lexicon: Lexicon | None = None  # of the corpus's words
    word_classes: dict[str, str] | None = None  # the user's class of each word that has one

    @property
    def summary(self) -> str:
        speakers = len({u.speaker for u in self.utterances})
        minutes = sum(u.duration for u in self.utterances) / 60
        counts = f"Speakers: {speakers}. Utterances: {len(self.utterances)}."
        return f"{counts} Audio: {minutes:.1f} minutes at {self.rate // 1000} kHz."


def into_shards(utterances: Iterable[Utterance]) -> list[Shard]:
    shards = grouped(utterances, lambda u: u.shard)
    return [(number, [u.id for u in shards[number]]) for number in sorted(shards)]


def by_speaker(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    return grouped(utterances, lambda u: u.speaker)


def as_key(name: str) -> str:
    """Kaldi's tables are split at white space, so a space is written %20.

    Two names can share a key. To tell names apart, use `as_keys`.
    """
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def as_keys(names: Iterable[str]) -> dict[str, str]:
    """A different key for each name. A name with no space, such as a lab's id, is its own key.

    So beside `Ann%20Lee`, the key of `Ann Lee` is `Ann%20Lee~`.
    """
    keys = {name: as_key(name) for name in names}
    taken = {name for name, key in keys.items() if name == key}
    for name in sorted(keys.keys() - taken):
        while keys[name] in taken:
            keys[name] += "~"
        taken.add(keys[name])
    return keys


def piece_key(whole: str, start: float) -> str:
    """For the piece that starts so many seconds into a recording. Pieces sort by time."""
    return f"{whole}-{round(start * 100):07d}"


def utterance_keys(utterances: list[Utterance]) -> dict[str, str]:
    """By id, a name that users know. For a Kaldi directory it is that directory's own id."""
    names = {
        u.id: f"{u.name} {u.segment}"
        if " " in u.segment.removeprefix(u.name)
        else u.segment or u.name
        for u in utterances
    }
    counts, keys = Counter(names.values()), as_keys(names.values())
    return {key: keys[name] if counts[name] == 1 else key for key, name in names.items()}


def wav_file(folder: Path, utterance_id: str) -> Path:
    """An utterance's prepared audio: mono, 16-bit, and at the corpus's rate."""
    return folder / f"{quote(utterance_id, safe='')}.wav"


def common_passage(utterances: list[Utterance]) -> tuple[str, ...] | None:
    """The text of most utterances, if most have the same."""
    words, count = Counter(u.words for u in utterances).most_common(1)[0]
    return words if count > len(utterances) / 2 else None
