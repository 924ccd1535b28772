"""A Kaldi data directory. It is read, and never changed."""

import math
from os.path import isfile
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.listing import Clip, Findings, Source, command_paths
from accentkaldi.corpus.text import Words, read_text
from accentkaldi.errors import UserError


def read(corpus: Path, passage: Words | None, findings: Findings) -> list[Clip]:
    """The directory's own `text` comes before a passage."""
    recordings, texts = _read_map(corpus / "wav.scp"), _read_map(corpus / "text")
    segments, speakers = _read_map(corpus / "segments"), _read_speakers(corpus)
    folders = [Path.cwd(), *corpus.resolve().parents, corpus.resolve()]
    sources = {name: _source(entry, folders) for name, entry in recordings.items()}
    clips, heard = [], set()
    for utterance in sorted((segments or recordings).keys() | texts.keys() | speakers.keys()):
        try:
            if utterance not in (segments or recordings):
                raise UserError(f"it has no line in {'segments' if segments else 'wav.scp'}")
            name, start, end = _span(segments[utterance]) if segments else (utterance, 0.0, None)
            heard.add(name)
            if name not in sources:
                raise UserError(f"its recording, {name}, has no line in wav.scp")
            if speakers and not speakers.get(utterance):
                raise UserError("it has no speaker in utt2spk")
            if texts and utterance not in texts and not passage:
                raise UserError("it has no line in text")
        except UserError as error:
            findings.skip(f"{corpus} [{utterance}]", error)
            continue
        speaker, segment = speakers.get(utterance, name), utterance if segments else ""
        clips.append(Clip(sources[name], name, speaker, texts.get(utterance), start, end, segment))
    for name in sources.keys() - heard:
        findings.skip(sources[name].file, "it has no line in segments")
    return clips


def speaker_facts(corpus: Path) -> pd.DataFrame:
    """What spk2gender, spk2age and the like say, indexed by speaker."""
    files = sorted(corpus.glob("spk2*")) if (corpus / "wav.scp").exists() else []
    facts = {
        path.name.removeprefix("spk2"): _read_map(path)
        for path in files
        if path.name != "spk2utt" and not path.suffix
    }
    return pd.DataFrame(facts, dtype=str)


def _read_map(path: Path) -> dict[str, str]:
    """The rest of each line by its first field; nothing if there is no such file."""
    found: dict[str, str] = {}
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else [], 1):
        if line.strip():
            key, *rest = line.strip().split(maxsplit=1)
            if found.setdefault(key, "".join(rest)) != "".join(rest):
                raise UserError(f"{path}, line {number}: {key} is listed twice. Keep one line.")
    return found


def _read_speakers(corpus: Path) -> dict[str, str]:
    return _read_map(corpus / "utt2spk") or {
        utterance: speaker
        for speaker, utterances in _read_map(corpus / "spk2utt").items()
        for utterance in utterances.split()
    }


def _source(entry: str, folders: list[Path]) -> Source:
    """Relative paths mean the first of the folders in which they lead to a file."""
    is_command = entry.endswith("|")
    paths = command_paths(entry) if is_command else [entry.strip("\"'")]
    folder = max(folders, key=lambda f: sum(map(isfile, (f / path for path in paths))))
    return Source(entry, str(folder)) if is_command else Source(str(folder / paths[0]))


def _span(segment: str) -> tuple[str, float, float | None]:
    try:
        name, start, end = segment.split()[:3]
        if 0 <= float(start) < math.inf and (
            float(end) == -1 or float(start) < float(end) < math.inf
        ):
            return name, float(start), None if float(end) == -1 else float(end)
    except ValueError:
        pass
    raise UserError(f"its line in segments should give a recording, a start and an end: {segment}")
