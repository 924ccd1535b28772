"""A table or JSON Lines with a row for each clip, as Common Voice, NeMo and Hugging Face write."""

import math
import os
import re
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.audio.decoding import read_header
from accentkaldi.corpus.layouts.folder import list_recordings
from accentkaldi.corpus.layouts.identities import Roll, name_speakers, one_spelling
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Clip, Findings, Request, Source
from accentkaldi.corpus.spelling import as_on_disk, column_name
from accentkaldi.corpus.tables.clip_tables import Columns, Table, is_prose, read_tables
from accentkaldi.corpus.transcripts.labels import spoken_part
from accentkaldi.corpus.transcripts.sidecars import may_be_text
from accentkaldi.corpus.transcripts.timed_files import ANNOTATION, naming
from accentkaldi.corpus.utterances import Span
from accentkaldi.errors import UserError, first_few

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
USUAL_NAMES = ("validated", "metadata", "manifest")  # by which one is known within a folder
ABOUT_CLIPS = {"id", "sentence_id", "sentence_domain", "up_votes", "down_votes", "segment"}
CHANNELS = {
    **{letter: n for n, letter in enumerate("abcdefgh")},
    "l": 0,
    "left": 0,
    "r": 1,
    "right": 1,
}
ALL_CHANNELS = {"", "0 1", "all", "both", "mix", "mono", "stereo"}
SAMPLE = 50  # of the paths, to find the folder that they start from

Row = dict[str, str]


def find_manifests(request: Request) -> list[Path]:
    """The corpus itself, or those of the usual names in its folder or in each of its splits."""
    if not request.corpus.is_dir():
        path = request.corpus
        is_one = path.suffix.lower() in SUFFIXES or (may_be_text(path) and _lists_clips(path))
        return [path] if is_one else []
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
    spelling = one_spelling(clip.speaker for clip in clips)
    return [replace(clip, speaker=spelling[clip.speaker]) for clip in clips]


def _lists_clips(path: Path) -> bool:
    """A file of such a name may as well be a table of speakers, or notes."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        words = re.split(r"[^\w .-]", stream.readline(10_000))
    known = Columns.of({word.strip(): [] for word in words}).known
    return "path" in known and ("text" in known or "speaker" in known)


def _clips(path: Path, request: Request, findings: Findings) -> list[Clip]:
    table = next(iter(read_tables(path)), {})
    columns = Columns.of(table)
    known = dict(columns.known)
    if "path" not in known:
        raise UserError(
            f"{path} has no column of audio files. Head it `path`; the others may be `text` and "
            f"`speaker`. It has {first_few(table)}."
        )
    others = {column_name(h): cells for h, cells in columns.others.items() if h[0] != "#"}
    others = {header: cells for header, cells in others.items() if header not in ABOUT_CLIPS}
    prose = [header for header, cells in others.items() if is_prose(cells)]
    if prose and "text" not in known and request.needs_texts:
        raise UserError(f"{path} has no column `text`. If {prose[0]} is what is said, rename it.")
    if "speaker" not in known and (header := _speakers_header(path, table, known["path"], others)):
        known["speaker"] = others.pop(header)
        findings.notes.append(f"The column {header} of {path.name} is taken for the speakers.")
    taken = [*known.values(), *others.values()]
    if unused := [h for h, cells in table.items() if any(cells) and cells not in taken]:
        findings.notes.append(f"These columns of {path.name} are not used: {first_few(unused)}.")
    folder = _home(path, known["path"][:: 1 + len(known["path"]) // SAMPLE])
    with naming(path):
        spans = columns.spans(known.get("text"))
    first_channel = _first_channel(known, folder)

    clips: dict[tuple[Source, str], Clip] = {}
    for n, span in enumerate(spans):
        row = {meaning: cells[n] for meaning, cells in known.items()}
        try:
            clip = _on_channel(_clip(row, span, folder, request.needs_texts), row, first_channel)
        except UserError as error:
            findings.skip(f"{path} [row {n + 1}, {Path(row['path']).name}]", error)
            continue
        clip = replace(clip, facts=tuple((header, cells[n]) for header, cells in others.items()))
        first = clips.setdefault((clip.source, clip.segment), clip)
        if (first.speaker, first.text) != (clip.speaker, clip.text):
            raise UserError(f"{path} has rows that differ for {clip.label}. Keep one.")
    return list(clips.values())


def _speakers_header(path: Path, table: Table, files: list[str], others: Table) -> str | None:
    """NeMo's `label`, or else the column of a few names that change within a recording."""
    if "audio_filepath" in table and set(others.get("label", ())) - {"infer"}:
        return "label"
    changing = [
        header
        for header, cells in others.items()
        if len(set(zip(files, cells, strict=True))) > len(set(files))
        and len(set(cells)) < max(len(cells), 3)
        and not any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in cells)
        and not ANNOTATION.fullmatch(header)
    ]
    if len(changing) > 1:
        raise UserError(f"{path} has no column `speaker`. Is it {first_few(changing)}? Rename it.")
    return next(iter(changing), None)


def _clip(row: Row, span: Span, folder: Path, needs_text: bool) -> Clip:
    for column in ("path", "speaker", "text") if needs_text else ("path", "speaker"):
        if row.get(column) == "":
            raise UserError(f"its row has no {column}")
    text = None if row.get("text") in ("", "-") else row.get("text")  # NeMo writes a dash for none
    if needs_text and text and re.fullmatch(r"\S+\.(txt|lab|textgrid)", text, re.IGNORECASE):
        raise UserError("its text is the name of a file; put the words themselves in its row")
    with naming(Path("its text")):
        text = spoken_part(text) if needs_text and text and ":" in text else text
    clip = Clip(Source(str(_file(folder, row["path"]))), "", row.get("speaker", ""), text)
    if not 0 <= span[0] < span[1]:
        has_end = row.get("end") and not row.get("start")
        fault = "has an end, but no start" if has_end else "needs a start and an end, in that order"
        raise UserError(f"its row {fault}")
    if row.get("start") or span[1] < math.inf:
        end = span[1] if span[1] < math.inf else None
        clip = replace(clip, start=span[0], end=end, segment=f"from {span[0]:.2f} s")
    return replace(clip, session=row.get("session", ""))


def _on_channel(clip: Clip, row: Row, first: int) -> Clip:
    value = " ".join(re.findall(r"[^\s,()\[\]]+", row.get("channel", "").lower()))
    if value in ALL_CHANNELS:
        return clip
    number = re.fullmatch(r"(\d+)(\.0)?", value)
    if (channel := int(number[1]) - first if number else CHANNELS.get(value)) is None:
        raise UserError(f"its channel, {row['channel']}, is not known; write 0, 1, A or B")
    return replace(clip, channel=channel, segment=f"channel {channel} {clip.segment}".strip())


def _first_channel(known: Table, folder: Path) -> int:
    """1 if no row has channel 0, and the highest is one past what its recording has from 0."""
    rows = zip(known.get("channel", ()), known["path"], strict=False)
    numbers = [(int(value), path) for value, path in rows if value.isdecimal()]
    audio = numbers and min(numbers)[0] and _file(folder, max(numbers)[1])
    header = audio and audio.is_file() and read_header(audio)
    return int(bool(header and header.channels == max(numbers)[0]))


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
