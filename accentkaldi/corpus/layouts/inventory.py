"""Every file in a corpus's folder is used, or is named once with the reason and the remedy."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from accentkaldi.corpus.audio.decoding import is_audio
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Findings, Request, place
from accentkaldi.corpus.spelling import kind_of, read_bytes
from accentkaldi.corpus.tables.clip_tables import Columns, is_json
from accentkaldi.corpus.tables.spreadsheets import read_rows
from accentkaldi.corpus.transcripts.sidecars import KINDS, may_be_text
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import is_run_directory
from accentkaldi.grouping import grouped

MANIFESTS = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
UNOPENED = {  # though they may hold recordings or texts
    **dict.fromkeys(
        (".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst", ".gz"),
        "they are packed. Unpack them",
    ),
    **dict.fromkeys(
        (".parquet", ".arrow"),
        "they are a dataset's packed tables. Save its audio as files, with a metadata.csv",
    ),
    **dict.fromkeys(
        (".raw", ".pcm", ".ul", ".al"),
        "they may be audio with no header to state its rate. Convert them to WAV",
    ),
    **dict.fromkeys((".aup", ".aup3"), "they are Audacity's projects. Export their audio"),
}
UNLISTED = "they are recordings that are not listed. List them, if they belong"
OTHER_CORPUS = "they list clips of their own. To use one, give it as the corpus"
OTHER_DIRECTORY = "they belong to Kaldi data directories. To use one, give its folder as the corpus"
STRAY_TEXT = "they are no recording's transcript. A transcript needs its recording's name"
NEITHER = "they are neither recordings nor transcripts"
HEAD_BYTES, TITLE_LINES = 50_000, 5


def list_files(folder: Path, findings: Findings) -> list[Path]:
    """Follow links, and pass over hidden files and the output of runs."""
    return list(_walk(folder, set(), findings)) if folder.is_dir() else []


def is_recording(path: Path) -> bool:
    """Or it has the name of one, and will be skipped with the reason why it is not."""
    suffix = path.suffix.lower()
    is_explained = suffix in KINDS or suffix in UNOPENED
    return suffix in AUDIO_SUFFIXES or (not is_explained and path.is_file() and is_audio(path))


def columns_of(path: Path) -> set[str]:
    """The meanings of the headers near the start of a table. Any other file has none."""
    rows: list[list[str]] = []
    with suppress(UserError, OSError):
        if path.suffix.lower() == ".xlsx":
            rows = read_rows(path)
        else:
            start = read_bytes(path, HEAD_BYTES)
            text = start.decode(json.detect_encoding(start), "replace")
            lines = filter(str.strip, text.split("\n"))
            rows = [re.split(r"[^\w .-]", line) for line in islice(lines, TITLE_LINES)]
            rows = [re.findall(r'"([^"]*)"\s*:', text)] if is_json(text) else rows
    if rows and "recording_id" in rows[0] and "duration" in rows[0]:  # lhotse's supervisions
        rows[0].append("path")
    tables = (Columns.of({cell.strip(): [] for cell in row}) for row in rows[:TITLE_LINES])
    return next((set(table.known) for table in tables if "path" in table.known), set())


def lists_clips(columns: set[str]) -> bool:
    """A table with a column of files may as well describe the speakers."""
    return bool(columns & {"text", "speaker"})


def name_unused(files: list[Path], request: Request, findings: Findings, other: str) -> list[str]:
    """A line for each reason. `other` is the layout's own, if it has one, for texts and the rest.

    Where texts are ignored, only what may hold speech is named.
    """
    corpus = request.corpus.resolve()
    named = [path for path in request.given if not corpus.is_relative_to(path.resolve())]
    given = {*map(place, named), *(str(path.resolve()) for path in named)}
    folders = tuple(f"{path}/" for path in given)
    places = ((path, place(path)) for path in files)
    left = [
        path
        for path, at in places
        if at not in findings.read and at not in given and not at.startswith(folders)
    ]
    whys = {path: why_unused(path) for path in left}
    for path in [path for path in left if whys[path] in (STRAY_TEXT, NEITHER)]:
        whys[path] = "" if request.ignore_texts else other or whys[path]
    reasons = grouped(filter(whys.get, left), whys.__getitem__)
    lines = []
    for why, paths in reasons.items():
        names = first_few(path.relative_to(request.corpus) for path in _each_kind_first(paths))
        reason, _, remedy = why.partition(". ")
        lines.append(f"These files are not used, as {reason}: {names}.{remedy and f' {remedy}.'}")
    return lines


def why_unused(path: Path) -> str:
    if path.name == "wav.scp":
        return OTHER_DIRECTORY
    if kind_of(path) in (*MANIFESTS, ".txt") and lists_clips(columns_of(path)):
        return OTHER_CORPUS
    if path.suffix.lower() in UNOPENED:
        return UNOPENED[path.suffix.lower()]
    return STRAY_TEXT if may_be_text(path) else UNLISTED if is_recording(path) else NEITHER


def _each_kind_first(paths: list[Path]) -> list[Path]:
    """So that a thousand pictures do not hide one other file."""
    seen, ranks = Counter[str](), {}
    for path in paths:
        seen[path.suffix] += 1
        ranks[path] = seen[path.suffix]
    return sorted(paths, key=ranks.__getitem__)


def _walk(folder: Path, visited: set[Path], findings: Findings) -> Iterator[Path]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            if path.suffix == ".icloud":
                findings.skip(folder / path.stem[1:], "it is still in iCloud; download it")
        elif (readable := os.fsencode(path).decode(errors="replace")) != str(path):
            findings.skip(readable, "its name is not valid UTF-8; rename it")
        elif not path.is_dir():
            yield path
        elif not os.access(path, os.R_OK | os.X_OK):
            findings.skip(path, "the folder cannot be read; check its permissions")
        elif not is_run_directory(path):
            yield from _walk(path, visited, findings)
