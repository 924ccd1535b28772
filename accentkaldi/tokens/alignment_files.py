"""Alignments as a CTM file and as Praat TextGrids."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio import textgrid

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.utterances import SpokenWord, Utterance, as_key
from accentkaldi.files import atomic, write_text

Spoken = Mapping[Utterance, Sequence[SpokenWord]]
Interval = tuple[float, float, str]


def write_ctm(path: Path, spoken: Spoken) -> None:
    rows = sorted(
        (as_key(u.name), u.start + w.start, w.end - w.start, w.word)
        for u, words in spoken.items()
        for w in words
    )
    write_text(
        path, "".join(f"{n} 1 {start:.2f} {length:.2f} {w}\n" for n, start, length, w in rows)
    )


def write_textgrids(
    folder: Path, spoken: Spoken, heard: Mapping[str, Sequence[Interval]] | None = None
) -> None:
    """One for each recording, with the Montreal Forced Aligner's names for the tiers.

    `heard` has the phones that were heard in each utterance, by its id, for a third tier.
    """
    recordings: dict[str, dict[str, list[Utterance]]] = defaultdict(lambda: defaultdict(list))
    for utterance in spoken:
        recordings[utterance.name][utterance.speaker].append(utterance)
    for name, speakers in recordings.items():
        end = max(u.start + u.duration for own in speakers.values() for u in own)
        grid = textgrid.Textgrid(0, end)
        for speaker, own in speakers.items():
            timed = [(u.start, word) for u in own for word in spoken[u]]
            tiers = {
                "words": [(t + w.start, t + w.end, w.word) for t, w in timed],
                "phones": [(t + a, t + b, phone) for t, w in timed for phone, a, b in w.phones],
            }
            if heard:
                said = ((u.start, *phone) for u in own for phone in heard.get(u.id, ()))
                tiers["heard phones"] = [(t + a, t + b, phone) for t, a, b, phone in said]
            for tier, intervals in tiers.items():
                label = tier if len(speakers) == 1 else f"{speaker} - {tier}"
                grid.addTier(textgrid.IntervalTier(label, _disjoint(intervals, end), 0, end))
        _save(grid, folder, name)


def write_automatic_text(folder: Path, clips: Sequence[Clip]) -> None:
    """As the TextGrids that a corpus may have: a tier of utterances for each speaker."""
    recordings: dict[str, dict[str, list[Interval]]] = defaultdict(lambda: defaultdict(list))
    for clip in clips:
        if clip.automatic and clip.end and clip.text:
            recordings[clip.name][clip.speaker].append((clip.start, clip.end, clip.text))
    for name, speakers in recordings.items():
        end = max(end for own in speakers.values() for _, end, _ in own)
        grid = textgrid.Textgrid(0, end)
        for speaker, own in speakers.items():
            grid.addTier(textgrid.IntervalTier(speaker, _disjoint(own, end), 0, end))
        _save(grid, folder, name)


def _save(grid: textgrid.Textgrid, folder: Path, name: str) -> None:
    inside = "/".join(part if part.strip(".") else f"_{part}" for part in name.split("/"))
    with atomic(folder / f"{inside}.TextGrid") as partial:
        grid.save(str(partial), "long_textgrid", includeBlankSpaces=True)


def _disjoint(intervals: list[Interval], limit: float) -> list[Interval]:
    """A tier cannot hold overlaps, which a user's segments may have."""
    kept, reached = [], 0.0
    for start, end, label in sorted(intervals):
        start, end = max(round(start, 4), reached), min(round(end, 4), limit)
        if start < end:
            kept.append((start, end, label))
            reached = end
    return kept
