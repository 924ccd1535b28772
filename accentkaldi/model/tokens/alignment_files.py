"""Alignments as a CTM file and as Praat TextGrids."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio import textgrid

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.utterances import Spoken, as_keys, by_speaker
from accentkaldi.files import atomic, write_text
from accentkaldi.grouping import grouped

Interval = tuple[float, float, str]


def write_ctm(path: Path, spoken: Spoken) -> None:
    keys = as_keys(u.name for u in spoken)
    rows = sorted(
        (keys[u.name], u.start + w.start, w.end - w.start, w.word)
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
    for name, utterances in grouped(spoken, lambda u: u.name).items():
        speakers, tiers = by_speaker(utterances), {}
        for speaker, said in speakers.items():
            timed = [(u.start, word) for u in said for word in spoken[u]]
            prefix = f"{speaker} - " if len(speakers) > 1 else ""
            tiers[f"{prefix}words"] = [(t + w.start, t + w.end, w.word) for t, w in timed]
            tiers[f"{prefix}phones"] = [(t + a, t + b, p) for t, w in timed for p, a, b in w.phones]
            if heard:
                phones = ((u.start, *phone) for u in said for phone in heard.get(u.id, ()))
                tiers[f"{prefix}heard phones"] = [(t + a, t + b, p) for t, a, b, p in phones]
        _save(folder, name, tiers, max(u.start + u.duration for u in utterances))


def write_automatic_text(folder: Path, clips: Sequence[Clip]) -> None:
    """As the TextGrids that a corpus may have: a tier of utterances for each speaker."""
    automatic = (clip for clip in clips if clip.automatic and clip.end and clip.text)
    for name, pieces in grouped(automatic, lambda clip: clip.name).items():
        tiers = {
            speaker: [(clip.start, clip.end or 0, clip.text or "") for clip in said]
            for speaker, said in grouped(pieces, lambda clip: clip.speaker).items()
        }
        _save(folder, name, tiers, max(clip.end or 0 for clip in pieces))


def _save(folder: Path, name: str, tiers: dict[str, list[Interval]], end: float) -> None:
    grid = textgrid.Textgrid(0, end)
    for label, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(label, _disjoint(intervals, end), 0, end))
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
