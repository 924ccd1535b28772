"""Transcripts with times, as tiers of turns: TextGrid, ELAN, subtitles, tables and JSON."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from accentkaldi.corpus.spelling import fold, read_text
from accentkaldi.corpus.tables.clip_tables import (
    NIST,
    TIME,
    Columns,
    Table,
    is_json,
    is_prose,
    is_times,
    read_tables,
    seconds,
)
from accentkaldi.corpus.transcripts.labels import TITLE, split_at_labels
from accentkaldi.errors import UserError, first_few

SPEECH = "speech"  # stands for the text of a turn that has none
PAUSES = {"", "sil", "sp", "silent", "<sil>", "<eps>", "<p:>", "ignore_time_segment_in_scoring"}
TEXTS, TABLES = (".lab", ".txt"), (".json", ".jsonl", ".tsv", ".csv", ".xlsx", ".stm", ".ctm")
# Of two transcripts of a recording, the earlier kind is used.
SUFFIXES = (".textgrid", ".eaf", ".vtt", ".srt", ".sbv", *TEXTS, *TABLES, ".rttm")
ANNOTATION = re.compile(
    r"(.*[\W_])?(syllables?|notes?|comments?|noises?|translations?|gloss(es)?|codes?|coding|styles?"
    r"|topics?|tasks?|tones?|gestures?|events?|variables?|targets?|vowels?|ipa|phonetic|pos|ref|ft"
    r"|kan|sections?|language|emotion)([\W_].*)?",
    re.IGNORECASE,
)
CLOCK = r"(?:\d+:){1,2}\d+(?:[.,]\d+)?"
CUE = re.compile(  # its start, its end, and the rest of the line, which has any label and text
    rf"^(?:([^\n]{{0,40}}?) ?[\[(] *| *)(?=\S+ *-+>|{CLOCK} *[-–,] *{CLOCK}(?!,))"
    rf"({TIME.pattern}) *(?:-+>|[-–,]) *({TIME.pattern})[\])]?:?(?: +[a-zXY\d]+:\S+)*",
    re.MULTILINE,
)
AFTER_CUE = re.compile(r"\n\s*\n(?:(?:NOTE|STYLE)\b(?s:.*?)\n\s*\n)*(.*)\n\Z|\n(\d+) *\n\Z")
VOICE = re.compile(r"<v(?:\.[\w.]+)?\s+([^>]+)>")
MARKUP = re.compile(r"</?(?:[ibuvc]|font|lang|ruby|rt|\d[\d:.]+)(?:[ .][^<>]*)?>|\{\\[^{}]*\}")
NEW_VOICE = re.compile(r"^\s*(?:[-–]\s*(?=[^\W\d])|>>)|\[SPEAKER_TURN\]", re.MULTILINE)
MOST_WORDS_A_SECOND = 8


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


def read_tiers(path: Path, recording: str = "") -> list[Tier] | None:
    """Those that hold something, in the file's order. None if it is a text with no times.

    `recording` is the name of the audio file, for a transcript that speaks of several.
    """
    suffix = path.suffix.lower()
    with naming(path):
        text = "" if suffix in (".textgrid", ".eaf", ".xlsx") else read_text(path)
        if suffix == ".textgrid" or text.startswith('File type = "ooTextFile'):
            tiers = _textgrid(path)
        elif suffix == ".eaf":
            tiers = _elan(path, recording)
        elif suffix in (*TABLES, ".rttm"):
            tiers = _tables(path, recording)
        elif suffix in (".vtt", ".srt", ".sbv") or _has_cues(text):
            tiers = _subtitles(text)
        elif _is_table(path, text) and (suffix in TEXTS or re.search(r"\n.*[^\W\d]{2} ", text)):
            tiers = _tables(path, recording)
        elif suffix in TEXTS:
            return None
        else:
            raise UserError("cannot be read; save it as a .txt or, if no transcript, move it away")
    tidy = (Tier(t.name.strip(), _tidy(t.turns), t.participant.strip(), t.depends) for t in tiers)
    return [tier for tier in tidy if tier.turns]


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before a message that lacks it."""
    try:
        yield
    except UserError as error:
        raise UserError(error if path.name in str(error) else f"{path.name} {error}") from None


def by_labels(turns: list[Turn]) -> list[Tier]:
    """A tier for each label. A turn with none carries on the turn before it."""
    found, speaker = defaultdict(list), ""
    for turn, said in zip(turns, split_at_labels([t.text for t in turns], len(turns)), strict=True):
        for name, text in said:  # several in one turn overlap throughout, and are not measured
            found[speaker := name or speaker].append(turn._replace(text=text))
    return [Tier(name, _tidy(spoken), name) for name, spoken in found.items()]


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
        raise UserError("is not a TextGrid that Praat can open; save it again")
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


def _elan(path: Path, recording: str) -> list[Tier]:
    try:
        document = ElementTree.parse(path)
        origin = _time_origin(document.getroot(), fold(recording))
        times = {
            slot.get("TIME_SLOT_ID"): (float(slot.attrib["TIME_VALUE"]) + origin) / 1000
            for slot in document.iterfind(".//TIME_SLOT[@TIME_VALUE]")
        }
    except (ElementTree.ParseError, ValueError, LookupError):
        raise UserError("is damaged; open it in ELAN and save it again") from None
    notes = {note.get("ANNOTATION_ID"): note for note in document.iterfind(".//ANNOTATION/*")}
    tiers, parents = {}, {}
    for tier in document.iterfind("TIER"):
        name, parent, texts = tier.get("TIER_ID", ""), tier.get("PARENT_REF"), defaultdict(list)
        for note in tier.iterfind("ANNOTATION/*"):
            timed = note
            for _ in range(10):  # a chain of references leads to the annotation that has times
                timed = notes.get(timed.get("ANNOTATION_REF", ""), timed)
            start, end = (times.get(timed.get(f"TIME_SLOT_REF{n}")) for n in (1, 2))
            if start is not None and end is not None:
                texts[start, end].append(note.findtext("ANNOTATION_VALUE", ""))
            elif not parent:
                raise UserError(f"has turns with no times in {name}; align them")
        turns = [Turn(*span, " ".join(parts)) for span, parts in texts.items()]
        tiers[name] = Tier(name, turns, tier.get("PARTICIPANT", ""), bool(parent))
        parents[name] = parent
    for name, root in [(name, tier) for name, tier in tiers.items() if not tier.depends]:
        below = [t for t in tiers.values() if parents[t.name] == name and _tidy(t.turns)]
        below = [t for t in below if not ANNOTATION.fullmatch(t.name)]
        # Projects often hang the text from a tier that only numbers the turns, or is empty.
        if below and all(re.fullmatch(r"|.{0,60}\d\W*", turn.text.strip()) for turn in root.turns):
            owner = below[0].participant or root.participant or name.partition("@")[2]
            tiers[below[0].name] = replace(below[0], participant=owner, depends=False)
            tiers[name] = replace(root, depends=True)
        elif not _tidy(root.turns):
            tiers[name] = replace(root, turns=[turn._replace(text=SPEECH) for turn in root.turns])
    return list(tiers.values())


def _time_origin(document: ElementTree.Element, recording: str) -> float:
    """How many milliseconds into the recording ELAN's clock starts."""
    origins = {
        fold(Path(unquote(media.get("MEDIA_URL", ""))).name): float(media.get("TIME_ORIGIN", 0))
        for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    }
    same_stem = {ms for name, ms in origins.items() if Path(name).stem == Path(recording).stem}
    found = {origins[recording]} if recording in origins else same_stem or set(origins.values())
    if len(found) > 1:
        raise UserError(f"has different offsets for {first_few(origins)}; link it to the recording")
    return min(found, default=0)


def _has_cues(text: str) -> bool:
    cues = len(CUE.findall(text))
    return text.lstrip().startswith("WEBVTT") or cues > max(text.strip().count("\n") / 8, 0)


def _subtitles(text: str) -> list[Tier]:
    """SubRip, WebVTT, SubViewer, and what recognisers print: any text that times divide."""
    head, *fields = CUE.split(text)
    if not fields or len(fields) / 4 < text.count("-->"):
        raise UserError("has cues that cannot be read; save it as SRT or WebVTT")
    bodies = [f"\n{head}", *fields[3::4]]
    between = [AFTER_CUE.search(body) for body in bodies[:-1]]
    ids = [((found and found[1]) or "").strip() for found in between]
    are_names = all(map(TITLE.fullmatch, ids)) or (
        len(set(ids)) < len(ids) and all(re.search(r"[^\W\d]", name) for name in ids)
    )
    turns = []
    for n, (before, start, end, body) in enumerate(zip(*[iter(fields)] * 4, strict=True)):
        if n + 1 < len(between) and (following := between[n + 1]):
            body = body[: following.start()] if body[: following.start()].strip() else body
        body = html.unescape(
            MARKUP.sub("", VOICE.sub(r"\n\1: ", re.sub(r"\n\nNOTE(?s:.*)", "", body)))
        )
        name = before or (ids[n] if are_names else "")
        turns.append(
            Turn(seconds(start), seconds(end), f"{name}: {body}" if name else body.strip())
        )
    tiers = by_labels(_once([turn for turn in turns if turn.text]))
    if [t.name for t in tiers] == [""] and any(NEW_VOICE.search(turn.text) for turn in turns):
        raise UserError("marks changes of speaker, but names nobody; write `Ann:`")
    # A cue may stay on the screen while the next is spoken.
    for tier in tiers:
        for n, (turn, later) in enumerate(pairwise(tier.turns)):
            tier.turns[n] = turn._replace(end=min(turn.end, later.start))
    return tiers


def _once(cues: list[Turn]) -> list[Turn]:
    """Rolling captions repeat the end of the cue before, and highlighted ones all of it."""
    words = [cue.text.split() for cue in cues]
    repeated = [0] + [
        next(n for n in range(min(len(a), len(b)), -1, -1) if a[len(a) - n :] == b[:n])
        for a, b in pairwise(words)
    ]
    # One word can recur by chance, unless it is a whole line.
    repeated = [
        n if n != 1 or len(before.text.rpartition("\n")[2].split()) == 1 else 0
        for before, n in zip(cues[:1] + cues, repeated, strict=False)
    ]
    signs = [
        n > 1 and (n < len(said) or len(said) > MOST_WORDS_A_SECOND * (cue.end - cue.start))
        for cue, said, n in zip(cues, words, repeated, strict=True)
    ]
    if sum(signs) < max(2, len(cues) / 4):
        return cues
    kept: list[Turn] = []
    for cue, tokens, n in zip(cues, words, repeated, strict=True):
        if n < len(tokens):
            kept.append(cue._replace(text=cue.text.split(None, n)[-1]))
        else:
            kept[-1] = kept[-1]._replace(end=cue.end)
    return kept


def _is_table(path: Path, text: str) -> bool:
    """It has two columns of numbers, and not only small whole ones as in a count aloud."""
    if 2 * len(re.findall(r"\d[^\d\n]+\d.*", text)) < len(re.findall(r"\S.*", text)):
        return is_json(text)  # prose is told quickly
    with suppress(UserError):
        table = next(iter(read_tables(path)), {})
        times = [" ".join(cells) for cells in table.values() if is_times(cells)]
        is_exact = "\t" in text or re.search(r"\d[.,:]\d|\d{4}", " ".join(times))
        return is_json(text) or (len(times) > 1 and bool(is_exact))
    return is_json(text) or bool(re.search(r"\d\t\d", text))


def _tables(path: Path, recording: str) -> list[Tier]:
    tables = [Columns.of(table) for table in read_tables(path)]
    if len(tables) > 1 or path.suffix.lower() in (".json", ".jsonl"):
        # Recognisers list the same speech in several ways, and much else beside it.
        tables = [t for t in tables if "start" in t.known and t.known.keys() & {"end", "duration"}]
        tables.sort(key=lambda t: ("speaker" not in t.known, len(t.known["start"])))
        texts = [replace(t, others={}) for t in tables if "text" in t.known][:1]
        if not texts or "speaker" not in texts[0].known:
            texts += [replace(t, others={}) for t in tables if "speaker" in t.known][:1]
        tables = texts
    if not tables:
        raise UserError("has no list of turns with a start, an end and a text; move it away")
    if not any(tables[0].known.values()) and not tables[0].others:
        return []
    return [tier for table in tables for tier in _table(table.with_times(), path, recording)]


def _table(columns: Columns, path: Path, recording: str) -> list[Tier]:
    texts, owners, unused = _texts_and_owners(columns, path.suffix.lower() in NIST)
    said = [" ".join(row) for row in zip(*texts.values(), strict=True)]
    spans = columns.spans(None if set(said) == {SPEECH} else said)
    files = [
        fold(Path(cell).stem if "." in cell[-5:] else cell)
        for cell in columns.known.get("path", ())
    ]
    if len(set(files)) > 1 and fold(Path(recording).stem) not in files:
        raise UserError(f"is of several recordings ({first_few(set(files), 3)}); split it")
    turns = defaultdict(list)
    for n, (start, end) in enumerate(spans):
        if said[n].strip() and (len(set(files)) < 2 or files[n] == fold(Path(recording).stem)):
            if not start <= end < math.inf:
                raise UserError(f"needs a start and then an end in row {n + 1}; mend it")
            tier, name = [*(cells[n] for cells in owners), "", ""][:2]
            for header, cells in texts.items():
                turns[header or tier, name].append(Turn(start, end, cells[n]))
    tiers = [Tier(tier, listed, name) for (tier, name), listed in turns.items()]
    return tiers + [Tier(header, [Turn(0, 0, header)], depends=True) for header in unused]


def _texts_and_owners(columns: Columns, is_nist: bool) -> tuple[Table, list[list[str]], list[str]]:
    """The text, or each tier's; the columns of tiers and of speakers; the headers of the rest."""
    known, rows = columns.known, len(columns.known["start"])
    others = {
        header: cells
        for header, cells in columns.others.items()
        if not is_nist and not all(re.fullmatch(r"[\W\d]*|\S+\.[a-z]{3,4}", cell) for cell in cells)
    }
    free = {header: cells for header, cells in others.items() if not ANNOTATION.fullmatch(header)}
    owners = [known[meaning] for meaning in ("tier", "speaker") if meaning in known]
    # ELAN can export a column for each tier, which is empty while another speaks.
    sparse = {h: cells for h, cells in free.items() if not h.startswith("#") and not all(cells)}
    if "text" not in known and not owners and len(sparse) > 1:
        return others, [], []
    if "text" not in known and free and (not owners or any(map(is_prose, free.values()))):
        header = max(reversed(free), key=lambda h: len(set(" ".join(free[h]).split())))
        known = known | {"text": free.pop(header)}
        del others[header]
        if header[0] == "#" and any(h > header and not all(c) for h, c in free.items()):
            raise UserError("has more cells after the text in some rows; put tabs between columns")
    if not owners:
        if prose := [header for header, cells in free.items() if is_prose(cells)]:
            raise UserError(f"has text in several columns ({prose[0]}); head the spoken one `text`")
        codes = {h: c for h, c in columns.others.items() if all(map(str.isdecimal, c))}
        names = free or {h: c for h, c in codes.items() if len(set(c)) <= min(rows - 1, 9)}
        names = {h: c for h, c in names.items() if len(set(c)) > 1 or h.startswith("#")}
        channels = [known["channel"]] if len(set(known.get("channel", ()))) > 1 else []
        owners = list(names.values())[:2] or channels
        others = {h: cells for h, cells in others.items() if h not in list(names)[:2]}
    if len(set(known.get("channel", ()))) > 1 and known["channel"] not in owners:
        others["channel"] = []  # each speaker's is found by loudness
    return {"": known.get("text", [SPEECH] * rows)}, owners, list(others)
