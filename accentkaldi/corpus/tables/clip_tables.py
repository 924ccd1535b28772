"""Tables with a row for each clip or turn, such as manifests and timed transcripts.

They may be delimited text, workbooks or JSON. A column is known by its header or, failing that, by
what it holds.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, groupby
from pathlib import Path
from statistics import median, mode
from typing import Any

from accentkaldi.corpus.spelling import column_name, read_text
from accentkaldi.corpus.tables.spreadsheets import read_rows, under_header
from accentkaldi.corpus.utterances import Span
from accentkaldi.errors import UserError

UNIT = r"(_?time(code|stamp)?)?([\W_]*(in_)?(s|secs?|seconds|(hh:mm:)?ss\.ms(ec)?|ms(ec)?)\)?)?"
PERSON = "speaker spkr? talker participant client informant subject reader user who"
HEADERS = {  # patterns, the likeliest first
    "path": r"audio_filepath file_name path audio\.path (audio|wav|file)_?(path|file(name)?) "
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
NIST = {  # these have no header, and spaces between their cells
    ".rttm": "type file channel start duration _ _ speaker _",
    ".ctm": "file channel start duration text _",
    ".stm": "file channel speaker start end text",
}
TIME = re.compile(r"(?:\d+:){0,2}\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?s?")
WORD_SECONDS, LONGEST_WORD_SECONDS, LONGEST_TURN_SECONDS = 0.35, 30, 600

Table = dict[str, list[str]]  # the cells under each header


@dataclass(frozen=True)
class Columns:
    """A table's columns by their meanings, and the others by their headers."""

    known: Table
    others: Table
    in_ms: bool  # the header of its starts says so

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
            bool(re.search(r"(?<!ss\.)ms(ec)?\)?$", column_name(known.get("start", "")))),
        )

    def spans(self, texts: list[str] | None) -> list[Span]:
        """In seconds, with NaN for what is no time. An end that is not given is infinite."""
        empty = [""] * len(next(iter(self.known.values())))
        spans = []
        for a, b, length in zip(
            *(self.known.get(name, empty) for name in ("start", "end", "duration")), strict=True
        ):
            start = seconds(a) if a or b else 0.0
            length = length if "start" in self.known else ""
            spans.append((start, seconds(b) if b else start + seconds(length or "1e+999")))
        whole = [i for i, (a, b) in enumerate(spans) if a.is_integer() and b.is_integer()]
        unit = 1000 if self.in_ms else 1
        if len(whole) > len(spans) / 2:  # milliseconds are known by how slow they make the speech
            slow = median(
                (spans[i][1] - spans[i][0]) / (len(texts[i].split()) or 1 if texts else 1)
                for i in whole
            )
            unit = (
                1000 if slow > (LONGEST_WORD_SECONDS if texts else LONGEST_TURN_SECONDS) else unit
            )
            if texts and slow / 1000 > 8 * WORD_SECONDS and not self.in_ms:
                raise UserError("has times that are neither seconds nor milliseconds; convert them")
        return [(round(start / unit, 6), round(end / unit, 6)) for start, end in spans]

    def with_times(self) -> "Columns":
        """Where no header names them: the two columns that give the words the likeliest pace."""
        if "start" in self.known and self.known.keys() & {"end", "duration"}:
            return self
        columns = self.known | self.others
        times = {
            header: list(map(seconds, cells))
            for header, cells in columns.items()
            if is_times(cells)
            and (len(cells) < 3 or cells != [str(n + 1) for n in range(len(cells))])
        }
        words = max(map(_words, columns.values()), default=0) or 1
        paces = {}
        for first, last in combinations(times, 2):
            lengths = [b - a for a, b in zip(times[first], times[last], strict=True) if b > a]
            varies = len(set(columns[first])) > 0.7 * len(set(columns[last]))  # unlike a code
            if varies and len(lengths) > len(times[first]) / 2:
                pace = math.log(median(lengths) / words / WORD_SECONDS)
                paces[first, last] = min(abs(pace), abs(pace - math.log(1000)) + 1)
        if not paces:
            raise UserError("has no columns of starts and ends; head them `start` and `end`")
        first, last = min(paces, key=paces.__getitem__)
        known = self.known | {"start": columns[first], "end": columns[last]}
        others = {h: cells for h, cells in self.others.items() if h not in (first, last)}
        return Columns(known, others, self.in_ms)


def read_tables(path: Path) -> list[Table]:
    """One, or in JSON one for each list of objects, with the outermost first."""
    text = "" if path.suffix.lower() == ".xlsx" else read_text(path)
    if is_json(text) or path.suffix.lower() in (".json", ".jsonl"):
        found: dict[str, list[dict[str, str]]] = defaultdict(list)
        _gather(_parsed(path, text), "", {}, found)
        headers = (dict.fromkeys(key for row in rows for key in row) for rows in found.values())
        return [
            {header: [row.get(header, "") for row in rows] for header in names}
            for names, rows in zip(headers, found.values(), strict=True)
        ]
    rows = _spaced_rows(path, text) or read_rows(path, prose=True)
    timed = next((n for n, row in enumerate(rows) if any(map(TIME.fullmatch, row))), 1)
    named = [sum(bool(_meanings(cell)) for cell in row) for row in rows[: max(timed, 1)][:20]]
    at = named.index(max(named)) if max(named) >= min(2, len(rows[0])) else timed - 1
    width, body = mode(map(len, rows[timed:] or rows)), rows[at + 1 :]
    header = rows[at] if at >= 0 and (len(rows[at]) > 1 or width == 1) else [""] * width
    body = under_header(path, header, body)
    names = [h if h and h not in header[:n] else f"#{n + 1}" for n, h in enumerate(header)]
    return [{name: [row[n] for row in body] for n, name in enumerate(names) if name != "_"}]


def is_json(text: str) -> bool:
    return bool(re.match(r'[\[\s]*\{\s*"', text))


def seconds(time: str) -> float:
    if not TIME.fullmatch(time):
        return math.nan
    parts = time.replace(",", ".").removesuffix("s").split(":")
    return round(sum(float(part) * 60**power for power, part in enumerate(parts[::-1])), 6)


def is_times(cells: list[str]) -> bool:
    return sum(bool(TIME.fullmatch(cell)) for cell in cells) > len(cells) / 2


def is_prose(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return _words(filled) > 3 and len(set(filled)) > len(filled) / 2


def _words(cells: Iterable[str]) -> float:
    return median([len(cell.split()) for cell in cells if cell] or [0])


@cache
def _rank(header: str, meaning: str) -> int | None:
    patterns = enumerate(HEADERS[meaning].split())
    return next((n for n, regex in patterns if re.fullmatch(regex, column_name(header))), None)


def _meanings(header: str) -> list[str]:
    return [meaning for meaning in HEADERS if _rank(header, meaning) is not None]


def _spaced_rows(path: Path, text: str) -> list[list[str]]:
    """Spaces part cells only under a known header, or where all lines have as many."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith(";;")]
    if header := NIST.get(path.suffix.lower()):
        lines = [header, *(line for line in lines if not line.startswith("SPKR-INFO"))]
        width = len(header.split())
        rows = (
            re.sub(r"\s<\w+(,\w*)+>", "", line).strip().split(None, width - 1) for line in lines
        )
        return [row[: width - header.endswith("_")] for row in rows]
    if not lines or re.search(r"[\t;|]|,\D|\D,", lines[0]) or len(first := lines[0].split()) < 3:
        return []
    is_even = len(lines) > 1 and all(len(line.split()) == len(first) for line in lines)
    if all(map(_meanings, first)) or (is_even and any(map(TIME.fullmatch, first[-2:]))):
        return [line.strip().split(None, len(first) - 1) for line in lines]
    return []


def _parsed(path: Path, text: str) -> list[Any]:
    """JSON or JSON Lines, with numbers as they are written."""
    decoder, values, at = json.JSONDecoder(parse_int=str, parse_float=str), [], 0
    while start := re.compile(r"\S").search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            line = text.count("\n", 0, start.start()) + 1
            raise UserError(f"{path}, line {line} is not one whole JSON object") from None
        values += value if isinstance(value, list) else [value]
    return values


def _gather(
    items: list[Any], place: str, above: dict[str, str], found: dict[str, list[dict[str, str]]]
) -> None:
    """A row inherits the speaker of the object that lists it."""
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
    words = segment.get("words") if "speaker" in segment else None
    timed = {"speaker", "start", "end", "word"}
    words = [w for w in words if timed <= set(w)] if isinstance(words, list) else []
    runs = [list(run) for _, run in groupby(words, lambda word: word["speaker"])]
    said = (
        {**run[0], "end": run[-1]["end"], "text": " ".join(str(word["word"]) for word in run)}
        for run in runs
    )
    return list(said) if len(runs) > 1 else [segment]
