"""Interviews: a long recording, and a TextGrid with a tier of utterances for each speaker."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.text import Words, split_words
from accentkaldi.errors import UserError, first_few

WORD_TIER = re.compile(r"(.*[\W_])?(words?|ort-mau)", re.IGNORECASE)
NOT_A_SPEAKER = re.compile(
    r"(.*[\W_])?(words?|phones?|phonemes?|syllables?|mau|notes?|comments?|noises?|translation)",
    re.IGNORECASE,
)
ROLE = re.compile(  # the same in every interview, whoever is speaking
    r"(speaker|spk|participant|subject|informant|interviewe[er]|respondent|default|tier|text"
    r"|utterances?|sentences?|transcript(ion)?|ortho(graphy)?|speech|silences)[\W_]*(\d|[a-z])?"
    r"|[a-z]|(sp?)?\d|int|inv|par|exp|chi|mot|fat|ivee?r?",
    re.IGNORECASE,
)
PAUSES = {"", "sil", "sp", "silent", "<sil>", "<eps>", "<p:>"}

Intervals = list[tuple[float, float, str]]


def clips(path: Path, whole: Clip, given: Words) -> list[Clip]:
    """The utterances in the TextGrid. An alignment has none, but can supply a missing text.

    Where the text is `given`, tiers that do not hold it are someone's annotations.
    """
    tiers = read_tiers(path)
    words = [tiers[name] for name in tiers if WORD_TIER.fullmatch(name)]
    speakers = {
        name: intervals
        for name, intervals in tiers.items()
        if not NOT_A_SPEAKER.fullmatch(name) and not _is_alignment(intervals)
    }
    if given and words and len(speakers) < 2:
        return []
    if given and not any(_holds(intervals, given) for intervals in speakers.values()):
        return []
    if not speakers and len(words) == 1:
        return [replace(whole, text=" ".join(word for _, _, word in words[0]))]
    return [
        replace(
            whole,
            speaker=_speaker(name, whole, alone=len(speakers) == 1, reads=bool(given)),
            text=text,
            start=max(start, 0.0),
            end=end,
            segment=f"{name}, {start:.2f} to {end:.2f} s",
            tier=name,
        )
        for name, intervals in speakers.items()
        for start, end, text in intervals
    ]


def notes(found: list[Clip]) -> list[str]:
    recordings = defaultdict(set)
    for clip in found:
        if clip.tier == clip.speaker:
            recordings[clip.tier].add(clip.name)
    shared = sorted(tier for tier, names in recordings.items() if len(names) > 1)
    return [f"Tiers of one name are one speaker in all recordings: {first_few(shared)}."] * bool(
        shared
    )


def read_tiers(path: Path) -> dict[str, Intervals]:
    try:
        grid = textgrid.openTextgrid(
            str(path), False, reportingMode="silence", duplicateNamesMode="rename"
        )
    except (PraatioException, LookupError, ValueError, AttributeError):
        raise UserError(
            f"{path.name} is not a TextGrid in text form; open it in Praat and save it as text"
        ) from None
    tiers = {
        tier.name.strip(): [tuple(e) for e in tier.entries if e.label.lower() not in PAUSES]
        for tier in grid.tiers
        if isinstance(tier, textgrid.IntervalTier)
    }
    return {name: intervals for name, intervals in tiers.items() if intervals}


def _is_alignment(intervals: Intervals) -> bool:
    """Single words or phones, mostly with no pause between them."""
    single = sum(len(label.split()) == 1 for _, _, label in intervals)
    touching = sum(b[0] - a[1] < 0.01 for a, b in pairwise(intervals))
    return single > 0.9 * len(intervals) and touching > 0.4 * len(intervals)


def _holds(intervals: Intervals, text: Words) -> bool:
    said = set(split_words(" ".join(label for _, _, label in intervals)))
    return len(said & set(text)) >= len(set(text)) / 2


def _speaker(tier: str, whole: Clip, alone: bool, reads: bool) -> str:
    if tier and not ROLE.fullmatch(tier) and not (alone and reads):
        return tier
    return whole.speaker if alone else f"{whole.speaker}_{tier}"
