"""Transcripts with times, as tiers of turns: TextGrid, ELAN, subtitles, and tables like FAVE's."""

import html
import io
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from accentkaldi.corpus.labels import LABEL
from accentkaldi.corpus.text import read_text
from accentkaldi.errors import UserError

PAUSES = {"", "sil", "sp", "silent", "<sil>", "<eps>", "<p:>"}
TIME = re.compile(r"(?:\d+:){0,2}\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?")
# A start and an end with no tab between them: in seconds, or in samples as in HTK's labels.
UNTABBED = re.compile(
    r"^(?:[^\t\n,;]{0,30}[,; ]){0,2}[\d:.,]+[,; ]+(?:[\d:]+[.,]\d+|\d{5,})[,; ]+\S", re.MULTILINE
)
VOICE = re.compile(r"<v(?:\.[\w.]+)?\s+([^>]+)>")
NEW_VOICE = re.compile(r"^\s*(?:[-–]\s*(?=[^\W\d])|>>)", re.MULTILINE)


class Turn(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Tier:
    name: str
    turns: list[Turn]  # in order of time, without pauses
    participant: str = ""  # whose it is, where the file says so
    depends: bool = False  # the file says that it annotates another tier


def read_tiers(path: Path) -> list[Tier] | None:
    """Those that hold something, in the file's order. None if it is a text with no times."""
    tiers = READERS[path.suffix.lower()](path)
    if tiers is None:
        return None
    tidy = (Tier(t.name.strip(), _tidy(t.turns), t.participant.strip(), t.depends) for t in tiers)
    return [tier for tier in tidy if tier.turns]


def _tidy(turns: list[Turn]) -> list[Turn]:
    trimmed = (Turn(max(start, 0.0), end, " ".join(text.split())) for start, end, text in turns)
    return sorted({turn for turn in trimmed if turn.text.lower() not in PAUSES})


def _textgrid(path: Path) -> list[Tier]:
    """Read by Praat itself, so that every form and encoding has Praat's values."""
    import parselmouth
    from parselmouth.praat import call

    try:
        grid = parselmouth.read(str(path.absolute()))
    except parselmouth.PraatError:
        grid = None
    if not isinstance(grid, parselmouth.TextGrid):
        raise UserError(f"{path.name} is not a TextGrid that Praat can open; save it again")
    call(grid, "Convert to Unicode")
    tiers = {}
    for number in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", number):
            tiers[str(number)] = Tier(call(grid, "Get tier name", number), [])
            call(
                grid, "Replace interval texts", number, 0, 0, r"[\t\n]", " ", "Regular Expressions"
            )
        call(grid, "Set tier name", number, str(number))
    # One table is a hundred times quicker than a call for each interval.
    listing = call(call(grid, "Down to Table", False, 17, True, False), "List", False)
    for start, tier, *cells in (row.split("\t") for row in listing.split("\n")[1:] if "\t" in row):
        if tier in tiers:
            tiers[tier].turns.append(Turn(float(start), float(cells[1]), cells[0]))
    return list(tiers.values())


def _elan(path: Path) -> list[Tier]:
    try:
        document = ElementTree.parse(path)
        times = {
            slot.get("TIME_SLOT_ID"): float(slot.attrib["TIME_VALUE"]) / 1000
            for slot in document.iterfind(".//TIME_SLOT[@TIME_VALUE]")
        }
    except (ElementTree.ParseError, ValueError, LookupError):
        raise UserError(f"{path.name} is damaged; open it in ELAN and save it again") from None
    spans = {
        note.get("ANNOTATION_ID"): [times.get(note.get(f"TIME_SLOT_REF{n}")) for n in (1, 2)]
        for note in document.iterfind(".//ALIGNABLE_ANNOTATION")
    }
    tiers = []
    for tier in document.iterfind("TIER"):
        name, parent, texts = tier.get("TIER_ID", ""), tier.get("PARENT_REF"), defaultdict(list)
        for note in tier.iterfind("ANNOTATION/*"):
            key = note.get("ANNOTATION_REF", note.get("ANNOTATION_ID"))
            start, end = spans.get(key, (None, None))
            if start is not None and end is not None:
                texts[start, end].append(note.findtext("ANNOTATION_VALUE", ""))
            elif not parent:
                raise UserError(f"{path.name} has turns with no times in {name}; align them")
        turns = [Turn(*span, " ".join(parts)) for span, parts in texts.items()]
        tiers.append(Tier(name, turns, tier.get("PARTICIPANT", ""), bool(parent)))
    return tiers


def _subtitles(path: Path) -> list[Tier]:
    """A cue with no label carries on the turn before it."""
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    text = "\n".join(map(str.strip, read_text(path).lstrip().split("\n")))
    try:
        form = "vtt" if text.startswith("WEBVTT") else "srt"
        cues = webvtt.from_buffer(io.StringIO(text), form).captions
    except (MalformedCaptionError, MalformedFileError):
        cues = []
    if not cues or len(cues) < len(re.findall(r"--> *\d.*\n *[^\s\d]", text)):
        raise UserError(f"{path.name} has cues that cannot be read; save it as SRT or WebVTT")
    texts = [html.unescape(re.sub("<[^<>]*>", "", VOICE.sub(r"\n\1: ", c.raw_text))) for c in cues]
    labels = [
        VOICE.findall(c.raw_text) or LABEL.findall(t) for c, t in zip(cues, texts, strict=True)
    ]
    # Where most cues have no label, a lone `Remember:` is a word.
    is_labelled = bool(labels[0]) or sum(map(bool, labels)) > len(cues) / 10 + 1
    if not is_labelled and any(NEW_VOICE.search(text) for text in texts):
        raise UserError(f"{path.name} marks changes of speaker, but names nobody; write `Ann:`")
    turns: dict[str, list[Turn]] = defaultdict(list)
    speakers = [""]
    for cue, text, named in zip(cues, texts, labels, strict=True):
        speakers = [name.strip("[] ") for name in named] if is_labelled and named else speakers[-1:]
        for name in named if is_labelled else ():
            text = text.replace(f"{name}:", " ", 1)
        for speaker in speakers:  # several in one cue overlap throughout, and are not measured
            turns[speaker].append(Turn(_seconds(cue.start), _seconds(cue.end), text))
    return [Tier(name, own, name) for name, own in turns.items()]


def _text_file(path: Path) -> list[Tier] | None:
    """Rows of up to two names, a start, an end and a text, as FAVE, ELAN and Audacity write."""
    text = read_text(path)
    if re.match(r"\s*(WEBVTT|\d+\s*\n.*-->)", text):
        return _subtitles(path)
    rows = [[cell.strip().strip('"') for cell in line.split("\t")] for line in text.split("\n")]
    timed = {number: _timed_row(row) for number, row in enumerate(rows, 1) if any(row)}
    if sum(map(bool, timed.values())) * 2 < max(len(timed), 1):
        if len(UNTABBED.findall(text)) > max(len(timed) / 2, 1):
            raise UserError(
                f"{path.name} has times on its lines, but no tabs; put tabs between the speaker, "
                "the start and end in seconds, and the text"
            )
        return None
    # A header may come before the first row that has a time in it.
    first = next(n for n, row in enumerate(rows, 1) if any(map(TIME.fullmatch, row)))
    turns = defaultdict(list)
    for number, found in timed.items():
        if found and found[1].start <= found[1].end:
            turns[found[0]].append(found[1])
        elif number >= first:
            raise UserError(f"{path.name}, line {number} needs a start and then an end; mend it")
    return [Tier(code, own, name) for (code, name), own in turns.items()]


def _timed_row(row: list[str]) -> tuple[tuple[str, str], Turn] | None:
    """Its names and its turn. ELAN may give each time in two forms, and then a duration."""
    for at in (2, 1, 0):  # the names can be numbers too
        if len(row) > at + 1 and all(map(TIME.fullmatch, row[at : at + 2])):
            times = list(dict.fromkeys(map(_seconds, takewhile(TIME.fullmatch, row[at:]))))
            rest = [cell for cell in row[at + 2 :] if cell] or [""]
            said = next((cell for cell in rest if not TIME.fullmatch(cell)), rest[-1])
            code, name = [*row[:at], "", ""][:2]
            return (code, name), Turn(times[0], times[:2][-1], said)
    return None


def _seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return round(sum(float(part) * 60**power for power, part in enumerate(parts[::-1])), 6)


READERS = {  # of two transcripts of a recording, the earlier kind is used
    ".textgrid": _textgrid,
    ".eaf": _elan,
    ".vtt": _subtitles,
    ".srt": _subtitles,
    ".lab": _text_file,
    ".txt": _text_file,
}
