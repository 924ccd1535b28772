"""A table or JSON Lines with a row for each clip, as Common Voice, NeMo and Hugging Face write."""

import math
import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from accentkaldi.corpus.audio.decoding import Unusable, open_audio
from accentkaldi.corpus.layouts.copies import find_copies
from accentkaldi.corpus.layouts.folder import pair_with_texts
from accentkaldi.corpus.layouts.identities import GROUP_COLUMN, Roll, name_speakers, one_spelling
from accentkaldi.corpus.layouts.inventory import MANIFESTS, columns_of, is_recording, lists_clips
from accentkaldi.corpus.layouts.lhotse import is_lhotse, partner, read_lhotse
from accentkaldi.corpus.layouts.listed_files import locate
from accentkaldi.corpus.listing import COPY, Clip, Findings, Request, Source, place
from accentkaldi.corpus.spelling import column_name, fold, kind_of, read_text
from accentkaldi.corpus.tables.cells import channel_number, is_prose
from accentkaldi.corpus.tables.clip_tables import (
    Columns,
    Table,
    json_tables,
    parse_json,
    read_tables,
)
from accentkaldi.corpus.transcripts.labels import spoken_part
from accentkaldi.corpus.transcripts.sidecars import KINDS, TranscriptReader, may_be_text
from accentkaldi.corpus.transcripts.timed_files import naming
from accentkaldi.corpus.transcripts.turns import ANNOTATION
from accentkaldi.corpus.utterances import Span
from accentkaldi.errors import UserError, first_few
from accentkaldi.grouping import grouped

NOT_READ = "the clips and their texts come from the manifest"
USUAL_NAMES = ("validated", "metadata", "manifest")  # by which one is known within a folder
DEEPEST = 2  # folders within the corpus, such as a language's and then a split's
ABOUT_CLIPS = re.compile(
    r"(audio_|sentence_|prompt_|utt_)?id|sentence_domain|(up_|down_)?votes|segment|prompt|split"
    r"|char_per_sec|quality_tags|num_speakers|\w+_filepath"
)
TRANSCRIPT_COLUMN = re.compile(  # its cells may be the names of files
    r"(text|txt|transcript(ion)?|rttm|ctm|stm|textgrid|eaf|srt|vtt|subtitles?)(_?(file|path|name))*"
)
NOT_SAID = re.compile(rf"{GROUP_COLUMN.pattern}|{ANNOTATION.pattern}|description|remarks?")
ALL_CHANNELS = {"", "0 1", "all", "both", "mix", "mono", "stereo", "average"}

Row = dict[str, str]


class Listed(NamedTuple):
    clip: Clip
    transcripts: list[Path]  # that its row names


def find_manifests(request: Request, files: list[Path]) -> list[Path]:
    """The corpus itself, or those in its folder or in each of its splits."""
    corpus, columns = request.corpus, cache(columns_of)
    if not corpus.is_dir():
        is_table = kind_of(corpus) in MANIFESTS
        is_one = is_table or (may_be_text(corpus) and lists_clips(columns(corpus)))
        return [corpus] if is_one else []
    given = set(map(place, request.given))
    tables = [path for path in files if kind_of(path) in MANIFESTS and place(path) not in given]
    levels = grouped(tables, lambda path: len(path.parts) - len(corpus.parts) - 1)
    labels: list[Path] = []
    for depth, name in ((depth, name) for depth in range(DEEPEST + 1) for name in USUAL_NAMES):
        named = [path for path in levels.get(depth, ()) if path.name.startswith(f"{name}.")]
        named = list(filter(columns, named))
        if any(lists_clips(columns(path)) for path in named):
            return named
        labels = labels or named

    # Any other table may be notes, so it must list most recordings, and be their only text.
    recordings = set(map(place, filter(is_recording, files))) if tables else set()
    stems = {Path(file).stem for file in recordings}
    has_texts = any(path.stem in stems and path.suffix.lower() in KINDS for path in files)
    others = [] if has_texts or request.passage or request.layout else list(levels.values())
    near = (paths for paths in others if len(paths[0].parts) - len(corpus.parts) <= DEEPEST + 1)
    for found in (*([p for p in paths if "text" in columns(p)] for paths in near), labels):
        if found and len(recordings & _recordings_of(found)) > len(recordings) / 2:
            return found
    return []


def read(
    manifests: list[Path], request: Request, files: list[Path], findings: Findings
) -> list[Clip]:
    """The manifest's own text comes before a passage."""
    rows: dict[tuple[Source, str], Listed] = {}
    for path in manifests:
        for row in _rows(path, request, findings):
            first = rows.setdefault((row.clip.source, row.clip.segment), row).clip
            if (first.speaker, first.text) != (row.clip.speaker, row.clip.text):
                raise UserError(f"{path} has rows that differ for {first.label}. Keep one.")
    if request.corpus.is_dir():
        findings.notes.append(f"The clips are those of {first_few(manifests, 3)}.")
    names_speakers = any(clip.speaker for clip, _ in rows.values())
    if names_speakers and request.layout:
        raise UserError(f"{manifests[0]} names its speakers. Leave out --layout.")

    paths = {source: Path(source.file).absolute() for source, _ in rows}
    root = os.path.commonpath([path.parent for path in paths.values()] or manifests[:1])
    names = {source: os.path.relpath(path.with_suffix(""), root) for source, path in paths.items()}
    copies, listed = find_copies(names.values(), request, findings), []
    for clip, transcripts in rows.values():
        if names[clip.source] in copies:
            findings.skip(clip.label, COPY)
        else:
            listed.append(Listed(replace(clip, name=names[clip.source]), transcripts))
    roll = Roll.of(request)
    others = [path for path in files if path not in manifests]
    clips = _with_transcripts(listed, others, TranscriptReader(request, roll.has), findings)
    spelling = one_spelling(clip.speaker for clip in clips)
    nameless = [clip for clip in clips if not clip.speaker]
    named = [replace(clip, speaker=spelling[clip.speaker]) for clip in clips if clip.speaker]
    return named + name_speakers(nameless, f"{Path(root).name}/", request, roll, findings)


def _recordings_of(manifests: list[Path]) -> set[str]:
    tables = {path: Columns.of(_table(path, Findings())) for path in manifests}
    return {place(f) for path, t in tables.items() for f in locate(path, t.known.get("path", []))}


def _table(path: Path, findings: Findings) -> Table:
    findings.account_for([path])
    if kind_of(path) not in (".json", ".jsonl"):
        return next(iter(read_tables(path)), {})
    if not is_lhotse(items := parse_json(path, read_text(path))):
        return next(iter(json_tables(items)), {})
    if (other := partner(path)) != path and other.is_file():
        items += parse_json(other, read_text(other))
        findings.account_for([other])
    return read_lhotse(path, items, findings)


def _rows(path: Path, request: Request, findings: Findings) -> list[Listed]:
    table = _table(path, findings)
    columns = Columns.of(table)
    if "path" not in columns.known:
        raise UserError(
            f"{path} has no column of audio files. Head it `path`; the others may be `text` and "
            f"`speaker`. It has {first_few(table)}."
        )
    known, facts, of_files = _sort_columns(path, table, columns, request, findings)
    recordings = locate(path, known["path"])
    findings.account_for(recordings)
    transcripts = [locate(path, cells) for cells in of_files]
    with naming(path):
        spans = columns.spans(known.get("text"))
    first_channel, uses = _first_channel(known.get("channel", []), recordings), Counter(recordings)

    rows = []
    for n, (file, span) in enumerate(zip(recordings, spans, strict=True)):
        row = {meaning: cells[n] for meaning, cells in known.items()}
        own = [paths[n] for paths, cells in zip(transcripts, of_files, strict=True) if cells[n]]
        findings.account_for(own)
        try:
            if request.needs_texts and row.get("text") == "" and not own:
                raise UserError("its row has no text")
            clip = _on_channel(_clip(row, span, file, request.needs_texts), row, first_channel)
        except UserError as error:
            findings.skip(f"{path} [row {n + 1}, {file.name}]", error)
            continue
        if not (clip.start or clip.speaker or clip.text or uses[file] > 1 or row.get("channel")):
            clip = replace(clip, segment="")  # a whole recording, which may have several voices
        stated = tuple((header, cells[n]) for header, cells in facts.items())
        rows.append(Listed(replace(clip, facts=stated), own))
    return rows


def _sort_columns(
    path: Path, table: Table, columns: Columns, request: Request, findings: Findings
) -> tuple[Table, Table, list[list[str]]]:
    """Those with a meaning, those about the speakers, and those that name transcripts."""
    of_files = [
        cells
        for header, cells in table.items()
        if (TRANSCRIPT_COLUMN.fullmatch(column_name(header)) or cells is columns.known.get("text"))
        and any(cells)
        and all(Path(cell).suffix.lower() in KINDS for cell in cells if cell)
    ]
    known = {meaning: cells for meaning, cells in columns.known.items() if cells not in of_files}
    others = {column_name(h): cells for h, cells in columns.others.items() if h[0] != "#"}
    others = {header: cells for header, cells in others.items() if cells not in of_files}
    prose = [h for h, cells in others.items() if is_prose(cells) and not NOT_SAID.fullmatch(h)]
    if prose and "text" not in known and not of_files and request.needs_texts:
        raise UserError(
            f"{path} has no column `text`. If {prose[0]} is what is said, rename it so, and "
            "if not, rename it `notes`."
        )
    others = {h: cells for h, cells in others.items() if not ABOUT_CLIPS.fullmatch(h)}
    if set(others.get("label", ())) == {"infer"}:  # NeMo's word for none
        del others["label"]
    if "speaker" not in known and (header := _speakers_header(path, table, known["path"], others)):
        known["speaker"] = others.pop(header)
        findings.notes.append(f"The column {header} of {path.name} is taken for the speakers.")
    taken = set(map(id, [*known.values(), *others.values(), *of_files]))
    if unused := [h for h, cells in table.items() if any(cells) and id(cells) not in taken]:
        findings.notes.append(
            f"These columns of {path.name} are not used: {first_few(unused, 30)}."
        )
    return known, others, of_files


def _speakers_header(path: Path, table: Table, files: list[str], others: Table) -> str | None:
    """NeMo's `label`, or else the column of a few names that change within a recording."""
    if "audio_filepath" in table and "label" in others:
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


def _clip(row: Row, span: Span, file: Path, needs_text: bool) -> Clip:
    for column in ("path", "speaker"):
        if row.get(column) == "":
            raise UserError(f"its row has no {column}")
    text = None if row.get("text") in ("", "-") else row.get("text")  # NeMo writes a dash for none
    if needs_text and text and re.fullmatch(r"\S+\.(txt|lab|textgrid)", text, re.IGNORECASE):
        raise UserError(
            "its text is the name of a file; give those a column of their own, `text_file`"
        )
    with naming(Path("its text")):
        text = spoken_part(text) if needs_text and text and ":" in text else text
    clip = Clip(Source(str(file)), "", row.get("speaker", ""), text)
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
    if (channel := channel_number(value)) is None:
        raise UserError(f"its channel, {row['channel']}, is not known; write 0, 1, A or B")
    channel -= first if value[-1].isdecimal() else 0
    return replace(clip, channel=channel, segment=f"channel {channel} {clip.segment}".strip())


def _first_channel(labels: list[str], recordings: list[Path]) -> int:
    """1 if no row has channel 0, and the highest is one past what its recording has from 0."""
    rows = [
        (channel_number(a), file)
        for a, file in zip(labels, recordings, strict=False)
        if a[-1:].isdecimal()
    ]
    numbers = [(number, file) for number, file in rows if number is not None]
    if numbers and min(numbers)[0]:
        with suppress(Unusable, OSError), open_audio(Source(str(max(numbers)[1])), 1) as audio:
            return int(audio.channels == max(numbers)[0])
    return 0


def _with_transcripts(
    rows: list[Listed], files: list[Path], reader: TranscriptReader, findings: Findings
) -> list[Clip]:
    """A row may name its transcripts. A whole recording with no text has those beside it."""
    bare = [Path(c.source.file) for c, own in rows if not (own or c.text or c.segment)]
    folders = filter(os.path.isdir, {path.parent for path in bare})
    nearby = files or [
        path for f in folders for path in f.iterdir() if path != reader.request.corpus
    ]
    beside, near_misses = pair_with_texts(bare, nearby if bare else [], reader.request, findings)
    clips = []
    for row, own in rows:
        file = Path(row.source.file)
        try:
            if file in near_misses:
                raise UserError(near_misses[file])
            own = own or beside.get(file, [])
            clips += _within(row, reader.clips(row, own)) if own else [row]
        except (UserError, OSError) as error:
            findings.skip(row.label, error)
    findings.notes += reader.notes()
    return clips


def _within(row: Clip, turns: list[Clip]) -> list[Clip]:
    """The turns in the row's part of the recording. Its speaker is only one of several voices."""
    end, kept = row.end or math.inf, []
    is_alone = len({turn.tier for turn in turns}) == 1
    for turn in turns:
        if not (is_alone or (row.speaker and fold(turn.tier) == fold(row.speaker))):
            turn = replace(turn, speaker="", facts=() if row.speaker else row.facts)
        if row.start <= (turn.start + (turn.end or turn.start)) / 2 < end:
            kept.append(turn)
    if not kept:
        raise UserError("its transcript has no turn in that part of the recording")
    return kept
