"""What every reader of a timed transcript returns: tiers of turns."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from accentkaldi.corpus.spelling import fold
from accentkaldi.corpus.tables.cells import channel_number
from accentkaldi.corpus.transcripts.labels import split_at_labels
from accentkaldi.errors import UserError, first_few

SPEECH = "speech"  # stands for the text of a turn that has none
PAUSES = {"", "sil", "sp", "silent", "<sil>", "<eps>", "<p:>", "ignore_time_segment_in_scoring"}
ANNOTATION = re.compile(
    r"(.*[\W_])?(syllables?|notes?|comments?|noises?|translations?|gloss(es)?|codes?|coding|styles?"
    r"|topics?|tasks?|tones?|gestures?|events?|variables?|targets?|vowels?|ipa|phonetic|pos|ref|ft"
    r"|kan|sections?|language|emotion)([\W_].*)?",
    re.IGNORECASE,
)


class Turn(NamedTuple):
    start: float
    end: float  # infinite for a last turn that lasts until the recording ends
    text: str


@dataclass(frozen=True)
class Tier:
    name: str
    turns: list[Turn]  # in order of time, without pauses
    participant: str = ""  # whose it is, where the file says so
    depends: bool = False  # the file says that it annotates another tier
    is_speaker: bool = False  # the file says that it is a speaker's, whatever it looks like
    channel: int | None = None  # from 0, where the file says so

    @classmethod
    def unread(cls, name: str) -> "Tier":
        """A column or a kind of row that is only named to the user."""
        return cls(name, [Turn(0, 0, name)], depends=True)


def by_labels(turns: list[Turn]) -> list[Tier]:
    """A tier for each label. A turn with none carries on the turn before it."""
    found, speaker = defaultdict(list), ""
    for turn, said in zip(turns, split_at_labels([t.text for t in turns], len(turns)), strict=True):
        for name, text in said:  # several in one turn overlap throughout, and are not measured
            found[speaker := name or speaker].append(turn._replace(text=text))
    return [Tier(name, tidy(spoken), name) for name, spoken in found.items()]


def tidy(turns: list[Turn]) -> list[Turn]:
    trimmed = (Turn(max(start, 0.0), end, " ".join(text.split())) for start, end, text in turns)
    return sorted({turn for turn in trimmed if turn.text.lower() not in PAUSES})


def stated_channels(turns: Collection[tuple[str, str]]) -> dict[str, int]:
    """What each label means, from the channel and the speaker of each turn of one recording.

    Programs that know of no channels write 0 or 1 on every row, or A for all speakers.
    """
    labels = {label for label, _ in turns} - {""}
    numbers = {label: channel_number(label) for label in labels}
    if len(labels) == 1 and (labels & {"0", "1"} or (len(set(turns)) > 1 and labels & {"A", "a"})):
        return {}
    counted = {label for label in labels if label[-1].isdecimal()}
    first = 0 if any(numbers[label] == 0 for label in counted) else 1
    return {
        label: number - first * (label in counted)
        for label, number in numbers.items()
        if number is not None
    }


def own_names(files: Collection[str], recording: str) -> set[str]:
    """Of the names that a transcript gives to recordings, those that mean this one."""
    names, stem = set(files), fold(PurePath(recording).stem)
    own = {f for f in names if stem in (fold(PurePath(f).name), fold(PurePath(f).stem))}
    if len(names) > 1 and not own:
        raise UserError(f"is of several recordings ({first_few(sorted(names), 3)}); split it")
    return own or names
