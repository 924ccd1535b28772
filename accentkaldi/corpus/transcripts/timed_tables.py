"""Transcripts that are tables with a row for each turn, as delimited text, workbooks or JSON."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from accentkaldi.corpus.tables.cells import is_prose, is_times, seconds
from accentkaldi.corpus.tables.clip_tables import Columns, Table, is_json, read_tables
from accentkaldi.corpus.transcripts.turns import (
    ANNOTATION,
    SPEECH,
    Tier,
    Turn,
    own_names,
    stated_channels,
)
from accentkaldi.corpus.utterances import Span
from accentkaldi.errors import UserError

FILE_NAME = re.compile(r"\S+\.[a-z]{3,4}")
START_COLUMNS = {3: 0, 5: 2}  # in Audacity's table and FAVE's, by their widths
ADD_HEADER = "add a first row that heads them `speaker`, `start`, `end` and `text`"
ROUNDING_SECONDS, MOST_NAMES = 0.02, 50


def is_table(path: Path, text: str) -> bool:
    """It has two columns of numbers, and not only small whole ones as in a count aloud."""
    if 2 * len(re.findall(r"\d[^\d\n]+\d.*", text)) < len(re.findall(r"\S.*", text)):
        return is_json(text)  # prose is told quickly
    with suppress(UserError):
        table = next(iter(read_tables(path)), {})
        times = [" ".join(cells) for cells in table.values() if is_times(cells)]
        has_rows = len(text.strip().split("\n")) > 1  # one line with commas in it is a sentence
        is_exact = "\t" in text or (has_rows and re.search(r"\d[.,:]\d|\d{4}", " ".join(times)))
        return is_json(text) or (len(times) > 1 and bool(is_exact))
    return is_json(text) or bool(re.search(r"\d\t\d", text))


def has_words(text: str) -> bool:
    return bool(re.search(r"\n.*[^\W\d]{2} ", text))


def read_timed_table(path: Path, recording: str) -> list[Tier]:
    found = read_tables(path)
    if len(found) == 1 and path.suffix.lower() not in (".json", ".jsonl"):
        has_rows = any(found[0].values())
        return _tiers(Columns.of(_with_headers(found[0])), recording) if has_rows else []
    # Recognisers list the same speech in several ways, and much else beside it.
    tables = [replace(t, others={}) for t in map(Columns.of, found) if t.has_times]
    tables.sort(key=lambda t: ("speaker" not in t.known, len(t.known["start"])))
    chosen = [t for t in tables if "text" in t.known][:1]
    if not chosen or "speaker" not in chosen[0].known:
        chosen += [t for t in tables if "speaker" in t.known][:1]
    if not chosen:
        raise UserError("has no list of turns with a start, an end and a text; move it away")
    return [tier for table in chosen for tier in _tiers(_mended(table), recording)]


def untimed_text(path: Path) -> str | None:
    """Of JSON that holds one text and no turns, as recognisers write when asked for no times."""
    tables = read_tables(path)
    if len(tables) != 1 or Columns.of(tables[0]).known.keys() & {"start", "speaker"}:
        return None
    texts = [tables[0][key] for key in ("text", "transcript", "transcription") if key in tables[0]]
    return texts[0][0] if texts and len(texts[0]) == 1 else None


def _mended(columns: Columns) -> Columns:
    """Where a recogniser predicted no time, it leaves one out or writes an end before the start."""
    if "end" not in columns.known:
        return columns
    starts, ends = columns.known["start"], columns.known["end"]
    starts = [start or before for start, before in zip(starts, ["0", *ends], strict=False)]
    ends = ["" if seconds(b) < seconds(a) else b for a, b in zip(starts, ends, strict=True)]
    return replace(columns, known=columns.known | {"start": starts, "end": ends})


def _with_headers(table: Table) -> Table:
    """With no header, the columns must be as Audacity, FAVE, ELAN and diarisers write them.

    That is, up to two of names, then the times, and then the text. Or the name follows the times.
    """
    if Columns.of(table).has_times:
        return table
    filled = {h: cells for h, cells in table.items() if any(cells) and not _numbers_rows(cells)}
    start, end, *repeats = _time_headers(filled, list(table))
    times = {"start": table[start], "end": table[end]}
    others = {h: cells for h, cells in filled.items() if h not in (start, end, *repeats)}
    if not all(header.startswith("#") for header in table):
        return others | times
    names, said = list(others.values())[: (at := list(filled).index(start))], []
    for cells in list(others.values())[at:]:  # ELAN can end each row with the file's name
        said += [] if all(map(FILE_NAME.fullmatch, cells)) else [cells]
    if not names and len(said) == 2 and all(said[1]):
        names = [said.pop(0)]
    elif len(names) == 1 and not said:  # as with Audacity's labels, these may be names or words
        names, said = [], names
    are_no_names = any(is_prose(cells) or len(set(cells)) > MOST_NAMES for cells in names)
    if len(names) > 2 or len(said) > 1 or are_no_names:
        raise UserError(f"has no header, and its text may be in several columns; {ADD_HEADER}")
    named = zip(("tier", "speaker"), names, strict=False)
    return dict(named) | times | dict(zip(["text"], said, strict=False))


def _numbers_rows(cells: list[str]) -> bool:
    return len(cells) > 2 and cells == [str(n + 1) for n in range(len(cells))]


def _time_headers(table: Table, headers: list[str]) -> list[str]:
    """Of the starts, the ends, and what ELAN adds: those in other units, and the durations."""
    runs = [list(run) for timed, run in groupby(table, lambda h: is_times(table[h])) if timed]
    run = next((run for run in runs[::-1] if len(run) > 1), [])
    times = {header: np.array(list(map(seconds, table[header]))) for header in run}
    distinct = run[:1] + [b for a, b in pairwise(run) if not _are_same(times[a], times[b])]
    values = [times[header] for header in distinct]
    if len(values) == 2 or (len(values) == 3 and _are_same(values[1] - values[0], values[2])):
        return list(dict.fromkeys(distinct + run))
    at = START_COLUMNS.get(len(headers))
    if at is not None and set(headers[at : at + 2]) <= set(run):
        return headers[at : at + 2]
    raise UserError(f"has no clear columns of starts and ends; {ADD_HEADER}")


def _are_same(first: np.ndarray, second: np.ndarray) -> bool:
    """The second may be in milliseconds."""
    return any((abs(first - second / unit) < ROUNDING_SECONDS).mean() > 0.9 for unit in (1, 1000))


def _tiers(columns: Columns, recording: str) -> list[Tier]:
    texts, owners, unused = _texts_and_owners(columns)
    said = [" ".join(row) for row in zip(*texts.values(), strict=True)]
    files, labels = (columns.known.get(name, [""] * len(said)) for name in ("path", "channel"))
    own = own_names(files, recording)
    rows = [n for n, text in enumerate(said) if text.strip() and files[n] in own]
    spans = _spans(columns, None if set(said) == {SPEECH} else said, rows)
    if not owners and len(texts) == 1 and len(set(labels)) == 1:
        _refuse_restarts(spans)
    turns: dict[tuple[str, str, str], list[Turn]] = defaultdict(list)
    for n, span in zip(rows, spans, strict=True):
        tier, name = [*(cells[n] for cells in owners), "", ""][:2]
        for header, cells in texts.items():
            turns[header or tier, name, labels[n]].append(Turn(*span, cells[n]))

    channels = stated_channels([(label, tier) for tier, _, label in turns])
    # Recognisers number the voices of each channel apart.
    numbered = [tier for tier, _, _ in turns if re.fullmatch(r"(?i)(sp[a-z]*[ _]?)?\d+", tier)]
    are_speakers = "speaker" in columns.known and "tier" not in columns.known
    tiers = []
    for (tier, name, label), listed in turns.items():
        if len(set(labels)) > 1 and not tier and not owners:
            tier = label
        elif len(channels) > 1 and numbered.count(tier) > 1:
            tier = f"speaker {channels.get(label, '')}{re.sub('[^0-9]', '', tier)}"
        is_speaker = bool(tier) and (are_speakers or label in channels)
        tiers.append(Tier(tier, listed, name, is_speaker=is_speaker, channel=channels.get(label)))
    return tiers + list(map(Tier.unread, unused))


def _spans(columns: Columns, texts: list[str] | None, rows: list[int]) -> list[Span]:
    """A row with no end lasts until the next begins or, if none does, until the recording ends."""
    every = columns.spans(texts)
    spans = [every[n] for n in rows]
    are_open = sum(end == math.inf for _, end in spans) > max(len(spans) / 2, 1)
    for n, (start, end) in zip(rows, spans, strict=True):
        if not start <= end or (end == math.inf and (are_open or not columns.known["start"][n])):
            cells = (
                columns.known[t][n] for t in ("start", "end", "duration") if t in columns.known
            )
            raise UserError(
                f"needs a start and then an end in row {n + 1}, which has "
                f"{' and '.join(map(repr, cells))}; write them as 62.5 or 0:01:02.5"
            )
    return [
        (start, min((a for a, _ in spans if a > start), default=end) if end == math.inf else end)
        for start, end in spans
    ]


def _refuse_restarts(spans: list[Span]) -> None:
    """Some recognisers count from 0 again in each window, which would put words on other speech."""
    for n, ((before, _), (start, end)) in enumerate(pairwise(spans), 1):
        if start < before and any(min(b, end) - max(a, start) > 1 for a, b in spans[:n]):
            raise UserError(
                f"has times that go back from {before:g} s to {start:g} s, and names no speakers; "
                "count them all from the start of the recording"
            )


def _texts_and_owners(columns: Columns) -> tuple[Table, list[list[str]], list[str]]:
    """The text, or each tier's; the columns of tiers and of speakers; the headers of the rest."""
    known, rows = columns.known, len(columns.known["start"])
    others = {
        header: cells
        for header, cells in columns.others.items()
        if not all(re.fullmatch(rf"[\W\d]*|{FILE_NAME.pattern}", cell) for cell in cells)
    }
    free = {h: cells for h, cells in others.items() if h[0] != "#" and not ANNOTATION.fullmatch(h)}
    owners = [known[meaning] for meaning in ("tier", "speaker") if meaning in known]
    # ELAN can export a column for each tier, which is empty while another speaks.
    if "text" not in known and not owners and sum(not all(c) for c in free.values()) > 1:
        return others, [], []
    if "text" not in known and free and (not owners or any(map(is_prose, free.values()))):
        header = max(reversed(free), key=lambda h: len(set(" ".join(free[h]).split())))
        known = known | {"text": free.pop(header)}
        del others[header]
    if nameless := [h for h in others if h[0] == "#" and not (owners and "text" in known)]:
        raise UserError(f"has no header over column {nameless[0][1:]}; say what it holds")
    taken: list[str] = []
    if not owners:
        if prose := [header for header, cells in free.items() if is_prose(cells)]:
            raise UserError(f"has text in several columns ({prose[0]}); head the spoken one `text`")
        codes = {h: c for h, c in columns.others.items() if all(map(str.isdecimal, c))}
        names = free or {h: c for h, c in codes.items() if len(set(c)) <= min(rows - 1, 9)}
        taken = [header for header, cells in names.items() if len(set(cells)) > 1][:2]
        owners = [names[header] for header in taken]
    unused = [header for header in others if header not in taken]
    return {"": known.get("text", [SPEECH] * rows)}, owners, unused
