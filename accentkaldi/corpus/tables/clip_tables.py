"""Tables with a row for each clip or turn, such as manifests and timed transcripts.

They may be delimited text, workbooks or JSON. A column is known by its header.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median, mode
from typing import Any

from accentkaldi.corpus.spelling import column_name, kind_of, read_text
from accentkaldi.corpus.tables.cells import TIME, TIMECODE, seconds, timecodes_in_seconds
from accentkaldi.corpus.tables.spreadsheets import read_rows, under_header
from accentkaldi.corpus.utterances import Span
from accentkaldi.errors import UserError

UNIT = r"(_?time(code|stamp)?)?([\W_]*(in_)?(s|secs?|seconds|(hh:mm:)?ss\.ms(ec)?|ms(ec)?)\)?)?"
PERSON = "speaker spkr? talker participant client informant subject reader user who"
HEADERS = {  # patterns, the likeliest first
    "path": r"audio_filepath file_name path audio\.path "
    "(audio|wave?|mp3|sound|clip|recording|file)_?(path|file_?(name|path)?) "
    "filename audio wav file",
    "text": "text sentence transcript(ion)? (normalized|raw)_text wrd content "
    "(punctuated_)?words? annotation",
    "speaker": " ".join(f"{who}(_?(id|name|label|code|tag))?" for who in PERSON.split()),
    "tier": "tier(_name)?",
    "session": "session(_id)?",
    "start": rf"(.*\.)?(start|begin|onset|from|[tx]min){UNIT} sttime offset{UNIT}",
    "end": rf"(.*\.)?(end|stop|to|[tx]max){UNIT} entime offset{UNIT}",
    "duration": f"dur(ation)?{UNIT}",
    "channel": "chan(nel)?(_(id|tag|label|selector))? side",
}
IN_MS = re.compile(r"(?<!ss\.)ms(ec)?\)?$")
NO_END = ("", "-1", "-1.0", "inf", "nan", "NaN", "None", "null")
WORD_SECONDS, LONGEST_WORD_SECONDS, LONGEST_TURN_SECONDS = 0.35, 30, 600

Table = dict[str, list[str]]  # the cells under each header


@dataclass(frozen=True)
class Columns:
    """A table's columns by their meanings, and the others by their headers."""

    known: Table
    others: Table
    in_ms: frozenset[str]  # the meanings whose headers say so

    @classmethod
    def of(cls, table: Table) -> "Columns":
        known: dict[str, str] = {}
        for meaning in HEADERS:
            free = (h for h in table if _rank(h, meaning) is not None and h not in known.values())
            if header := min(free, key=lambda header: _rank(header, meaning) or 0, default=None):
                known[meaning] = header
        return cls(
            {meaning: table[header] for meaning, header in known.items()},
            {h: cells for h, cells in table.items() if any(cells) and not _meanings(h)},
            frozenset(m for m, header in known.items() if IN_MS.search(column_name(header))),
        )

    @property
    def has_times(self) -> bool:
        return "start" in self.known and bool(self.known.keys() & {"end", "duration"})

    def spans(self, texts: list[str] | None) -> list[Span]:
        """In seconds, with NaN for what is no time. An end that is not given is infinite."""
        empty = [""] * len(next(iter(self.known.values())))
        # A header with no unit has that of the starts.
        units = {m: 1000 if self.in_ms & {m, "start"} else 1 for m in ("start", "end", "duration")}
        spans = []
        for a, b, length in zip(*(self.known.get(name, empty) for name in units), strict=True):
            is_zero = not (a or b) or re.fullmatch(r"-0[.,]0\d*", a)  # give or take rounding
            start = 0.0 if is_zero else seconds(a) / units["start"]
            if b not in NO_END:
                spans.append((start, seconds(b) / units["end"]))
            elif length not in NO_END and "start" in self.known:
                spans.append((start, start + seconds(length) / units["duration"]))
            else:
                spans.append((start, math.inf))
        whole = [i for i, (a, b) in enumerate(spans) if a.is_integer() and b.is_integer()]
        unit, closed = 1, sum(end < math.inf for _, end in spans)
        if not self.in_ms and len(whole) > closed / 2:  # milliseconds make the speech too slow
            slow = median(
                (spans[i][1] - spans[i][0]) / (len(texts[i].split()) or 1 if texts else 1)
                for i in whole
            )
            unit = 1000 if slow > (LONGEST_WORD_SECONDS if texts else LONGEST_TURN_SECONDS) else 1
            if texts and slow / 1000 > 8 * WORD_SECONDS:
                raise UserError("has times that are neither seconds nor milliseconds; convert them")
        return [(round(start / unit, 6), round(end / unit, 6)) for start, end in spans]


def read_tables(path: Path) -> list[Table]:
    """One, or in JSON one for each list of objects, with the outermost first."""
    text = "" if path.suffix.lower() == ".xlsx" else read_text(path)
    if is_json(text) or kind_of(path) in (".json", ".jsonl"):
        return json_tables(parse_json(path, text))
    rows = _spaced_rows(text) or read_rows(path, prose=True)
    if times := timecodes_in_seconds({c for row in rows for c in row if TIMECODE.fullmatch(c)}):
        rows = [[times.get(cell, cell) for cell in row] for row in rows]
    timed = next((n for n, row in enumerate(rows) if any(map(TIME.fullmatch, row))), 1)
    named = [sum(bool(_meanings(cell)) for cell in row) for row in rows[: max(timed, 1)][:20]]
    at = named.index(max(named)) if max(named) >= min(2, len(rows[0])) else timed - 1
    width = mode(map(len, rows[timed:] or rows))
    of_files = (n for n, row in enumerate(rows[:20]) if _heads_files(row))
    at = next(of_files, at) if max(named) < 2 else at
    has_header = at >= 0 and sum(map(bool, rows[at])) >= min(2, sum(map(bool, rows[-1])))
    header = rows[at] if has_header else [""] * width
    body = under_header(path, header, rows[at + 1 :])
    names = [h if h and h not in header[:n] else f"#{n + 1}" for n, h in enumerate(header)]
    return [{name: [row[n] for row in body] for n, name in enumerate(names)}]


def json_tables(items: list[Any]) -> list[Table]:
    found: dict[str, list[dict[str, str]]] = defaultdict(list)
    _gather(items, "", {}, found)
    headers = (dict.fromkeys(key for row in rows for key in row) for rows in found.values())
    return [
        {header: [row.get(header, "") for row in rows] for header in names}
        for names, rows in zip(headers, found.values(), strict=True)
    ]


def is_json(text: str) -> bool:
    return bool(re.match(r'[\[\s]*\{\s*"', text))


@cache
def _rank(header: str, meaning: str) -> int | None:
    patterns = enumerate(HEADERS[meaning].split())
    return next((n for n, regex in patterns if re.fullmatch(regex, column_name(header))), None)


def _meanings(header: str) -> list[str]:
    return [meaning for meaning in HEADERS if _rank(header, meaning) is not None]


def _heads_files(row: list[str]) -> bool:
    return any("path" in _meanings(cell) for cell in row) and not any(map(TIME.fullmatch, row))


def _spaced_rows(text: str) -> list[list[str]]:
    """Spaces part cells only under a known header, or where all lines have as many."""
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines or re.search(r"[\t;|]|,\D|\D,", lines[0]) or len(first := lines[0].split()) < 3:
        return []
    is_even = len(lines) > 1 and all(len(line.split()) == len(first) for line in lines)
    if all(map(_meanings, first)) or (is_even and any(map(TIME.fullmatch, first[-2:]))):
        return [line.strip().split(None, len(first) - 1) for line in lines]
    return []


def parse_json(path: Path, text: str) -> list[Any]:
    """JSON or JSON Lines, with numbers as they are written."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    values, at = [], 0
    while start := re.compile(r"\S").search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            line = text.count("\n", 0, start.start()) + 1
            raise UserError(f"{path}, line {line} is not one whole JSON object") from None
        values += value if isinstance(value, list) else _by_id(value) or [value]
    return values


def _by_id(value: Any) -> list[Any]:
    """SpeechBrain lists its clips in one object, under their ids."""
    rows = list(value.values()) if isinstance(value, dict) else []
    are_clips = all(isinstance(r, dict) and any("path" in _meanings(k) for k in r) for r in rows)
    return rows if are_clips else []


def _gather(
    items: list[Any], place: str, above: dict[str, str], found: dict[str, list[dict[str, str]]]
) -> None:
    """A row inherits the speaker of the object that lists it."""
    items = _completed(items, {}) or items
    for item in (part for whole in items if isinstance(whole, dict) for part in _by_speaker(whole)):
        fields = dict(_fields(item, ""))
        row = above | {key: value for key, value in fields.items() if isinstance(value, str)}
        found[place].append(row)
        speaker = {key: value for key, value in row.items() if "speaker" in _meanings(key)}
        for key in (key for key, value in fields.items() if isinstance(value, list)):
            _gather(fields[key], f"{place}/{key}", speaker, found)


def _fields(item: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in item.items():
        if key.startswith("time") and isinstance(value, list) and len(value) == 2:
            value = {"start": value[0], "end": value[1]}
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            is_nested = any(isinstance(part, dict) for part in value)
            yield prefix + key, value if is_nested else " ".join(map(str, value))
        else:
            yield prefix + key, "" if value is None else str(value).strip()


def _by_speaker(segment: dict[str, Any]) -> list[dict[str, Any]]:
    """WhisperX gives a segment to one speaker, though it knows that some words are another's."""
    words = _completed(segment.get("words"), segment) if "speaker" in segment else []
    runs = [list(run) for _, run in groupby(words, lambda word: word.get("speaker"))]
    said = (
        {**run[0], "end": run[-1]["end"], "text": " ".join(str(word["word"]) for word in run)}
        for run in runs
    )
    return list(said) if len(runs) > 1 else [segment]


def _completed(words: Any, segment: dict[str, Any]) -> list[dict[str, Any]]:
    """WhisperX cannot align numerals, so they have no times and no speaker.

    They fill the gap between their neighbours, and belong to the speaker of their sentence.
    """
    if not isinstance(words, list) or not all(isinstance(w, dict) and "word" in w for w in words):
        return []
    words = [dict(word) for word in words]
    timed = [n for n, word in enumerate(words) if word.get("start") and word.get("end")]
    if not timed:
        return []
    for before, after in pairwise([-1, *timed, len(words)]):
        first = words[before]["end"] if before >= 0 else segment.get("start")
        last = words[after]["start"] if after < len(words) else segment.get("end")
        start, end = seconds(str(first or last)), seconds(str(last or first))
        step = max(end - start, 0) / max(after - before - 1, 1)
        for n, word in enumerate(words[before + 1 : after]):
            word.update(start=f"{start + n * step:.3f}", end=f"{start + (n + 1) * step:.3f}")
    if any(word.get("speaker") for word in words):
        for n, word in enumerate(words):
            if not word.get("speaker"):
                later = next((w["speaker"] for w in words[n:] if w.get("speaker")), None)
                goes_on = n and not str(words[n - 1]["word"]).endswith((".", "?", "!"))
                word["speaker"] = words[n - 1]["speaker"] if goes_on or not later else later
    return words
