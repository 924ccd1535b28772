"""A table or JSON Lines with a row for each clip, as Common Voice, NeMo and Hugging Face write."""

import json
import math
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.identities import Roll, name_speakers
from accentkaldi.corpus.layouts.folder import list_recordings
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Clip, Findings, Request, Source
from accentkaldi.corpus.spelling import as_on_disk, column_name
from accentkaldi.corpus.spreadsheets import read_user_table
from accentkaldi.corpus.text import read_text
from accentkaldi.errors import UserError, first_few

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
USUAL_NAMES = ("validated", "metadata", "manifest")  # by which one is known within a folder
HEADERS = {  # of each column that has a meaning, the likeliest first
    "path": "audio_filepath file_name path audio.path audio_path wav_path wav_filename file_path "
    "filepath audio_file filename audio wav file",
    "text": "text sentence transcript transcription normalized_text raw_text wrd",
    "speaker": "speaker speaker_id client_id spk_id spk speakerid speaker_name participant",
    "session": "session session_id",
    "start": "offset start start_time begin",
    "end": "end end_time stop",
    "duration": "duration",
    "channel": "channel",
}
ABOUT_CLIPS = {"id", "sentence_id", "sentence_domain", "up_votes", "down_votes", "segment"}
SAMPLE = 50  # of the paths, to find the folder that they start from

Row = dict[str, str]


def find_manifests(request: Request) -> list[Path]:
    """The corpus itself, or those of the usual names in its folder or in each of its splits."""
    if not request.corpus.is_dir():
        return [request.corpus] * (request.corpus.suffix.lower() in SUFFIXES)
    for pattern in (f"{folders}{name}.*" for folders in ("", "*/", "*/*/") for name in USUAL_NAMES):
        paths = [p for p in sorted(request.corpus.glob(pattern)) if p.suffix.lower() in SUFFIXES]
        if found := [
            path for path in paths if path != request.speaker_table and _lists_clips(path)
        ]:
            return found
    return []


def read(request: Request, findings: Findings) -> list[Clip]:
    """The manifest's own text comes before a passage."""
    manifests = find_manifests(request)
    clips = [clip for path in manifests for clip in _clips(path, request, findings)]
    root = os.path.commonpath([Path(clip.source.file).parent for clip in clips] or manifests)
    clips = [
        replace(c, name=os.path.relpath(Path(c.source.file).with_suffix(""), root)) for c in clips
    ]
    if request.corpus.is_dir():
        findings.notes.append(f"The clips are those of {first_few(manifests, 3)}.")
        listed = {clip.source.file for clip in clips} | {file for file, _ in findings.skipped}
        if others := [p.name for p in list_recordings(request.corpus) if str(p) not in listed]:
            findings.notes.append(f"It has no usable row for {first_few(others, 3)}.")
    if not any(clip.speaker for clip in clips):
        return name_speakers(clips, f"{Path(root).name}/", request, Roll.of(request), findings)
    if request.layout:
        raise UserError(f"{manifests[0]} names its speakers. Leave out --layout.")
    return clips


def _lists_clips(path: Path) -> bool:
    """A file of such a name may as well be a table of speakers, or notes."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        words = set(map(column_name, re.split(r"[^\w .-]", stream.readline(10_000))))
    is_there = {meaning: not words.isdisjoint(h.split()) for meaning, h in HEADERS.items()}
    return is_there["path"] and (is_there["text"] or is_there["speaker"])


def _clips(path: Path, request: Request, findings: Findings) -> list[Clip]:
    table = _read_table(path)
    present = {m: [h for h in names.split() if h in table] for m, names in HEADERS.items()}
    if not present["path"]:
        raise UserError(
            f"{path} has no column of audio files. Head it `path`; the others may be `text` and "
            f"`speaker`. It has {first_few(table.columns)}."
        )
    known = {"", *ABOUT_CLIPS, *(header for headers in present.values() for header in headers)}
    about_speakers = [header for header in table.columns if header not in known]
    if not present["text"] and not request.passage and (prose := _prose(table[about_speakers])):
        raise UserError(f"{path} has no column `text`. If {prose} is what is said, rename it.")
    rows = pd.DataFrame({meaning: table[found[0]] for meaning, found in present.items() if found})
    folder = _home(path, list(rows["path"][:: 1 + len(rows) // SAMPLE]))

    clips: dict[tuple[Source, str], Clip] = {}
    described = table[about_speakers].to_numpy().tolist()
    for number, (row, facts) in enumerate(zip(rows.to_dict("records"), described, strict=True), 1):
        try:
            clip = _clip(row, folder, bool(request.passage))
        except UserError as error:
            findings.skip(f"{path} [row {number}, {Path(row['path']).name}]", error)
            continue
        clip = replace(clip, facts=tuple(zip(about_speakers, facts, strict=True)))
        first = clips.setdefault((clip.source, clip.segment), clip)
        if (first.speaker, first.text) != (clip.speaker, clip.text):
            raise UserError(f"{path} has rows that differ for {clip.label}. Keep one.")
    return list(clips.values())


def _clip(row: Row, folder: Path, has_passage: bool) -> Clip:
    for column in ("path", "speaker") if has_passage else ("path", "speaker", "text"):
        if row.get(column) == "":
            raise UserError(f"its row has no {column}")
    source, channel = Source(str(_file(folder, row["path"]))), row.get("channel", "")
    clip = Clip(source, "", row.get("speaker", ""), row.get("text") or None)
    clip = replace(clip, session=row.get("session", ""))
    if row.get("start") == "" and row.get("end"):
        raise UserError("its row has an end, but no start")
    if row.get("start") or row.get("end") or ("start" in row and row.get("duration")):
        start, end = _span(row)
        clip = replace(clip, start=start, end=end, segment=f"from {start:.2f} s")
    if channel.isdecimal():
        clip = replace(
            clip, channel=int(channel), segment=f"channel {channel} {clip.segment}".strip()
        )
    return clip


def _span(row: Row) -> tuple[float, float | None]:
    with suppress(ValueError):
        start, end, duration = (
            float(row[name].replace(",", ".")) if row.get(name) else None
            for name in ("start", "end", "duration")
        )
        start = start or 0.0
        end = start + duration if end is None and duration else end
        if 0 <= start < math.inf and (end is None or start < end < math.inf):
            return start, end
    raise UserError("its start and end should be seconds, in that order")


def _read_table(path: Path) -> pd.DataFrame:
    """All cells as text, under our names for the columns."""
    if path.suffix.lower() in (".json", ".jsonl"):
        table = pd.json_normalize(_records(path)).fillna("").astype(str).map(str.strip)
    else:
        table = read_user_table(path, prose=True)
    table = table.rename(columns=column_name)
    return table.loc[:, ~table.columns.duplicated()]


def _records(path: Path) -> list[dict[str, object]]:
    text = read_text(path)
    records: list[dict[str, object]] = []
    for number, line in enumerate([text] if text.lstrip()[:1] == "[" else text.split("\n"), 1):
        try:
            found = json.loads(line, parse_int=str, parse_float=str) if line.strip() else []
            records += map(dict, found if isinstance(found, list) else [found])
        except (ValueError, TypeError):
            raise UserError(f"{path}, line {number} is not one whole JSON object.") from None
    return records


def _prose(table: pd.DataFrame) -> str | None:
    """A column of sentences, which must not pass for a corpus with no text."""
    for header, cells in table.items():
        if cells.str.count(" ").median() >= 3 and cells.nunique() > len(cells) / 2:
            return str(header)
    return None


def _home(manifest: Path, paths: list[str]) -> Path:
    """The first folder in which most of the paths lead to a file."""
    here = manifest.parent
    folders = [here, *(here / name for name in ("clips", "wavs", "wav", "audio")), Path.cwd()]
    return max(
        [*folders, *here.parents],
        key=lambda folder: sum(map(os.path.isfile, (_file(folder, path) for path in paths))),
    )


def _file(folder: Path, path: str) -> Path:
    """Some manifests leave out the extension, and those made on Windows have backslashes."""
    file = as_on_disk(Path(os.path.normpath(folder / path.replace("\\", "/"))))
    if file.suffix.lower() in AUDIO_SUFFIXES:
        return file
    return Path(next(filter(os.path.isfile, (f"{file}{s}" for s in ("", *AUDIO_SUFFIXES))), file))
