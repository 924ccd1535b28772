"""A Kaldi data directory. It is read, and never changed."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from os.path import isfile
from pathlib import Path

from accentkaldi.corpus.kaldi_data import are_valid_ids
from accentkaldi.corpus.listing import Clip, Findings, Request, Source, command_paths
from accentkaldi.corpus.spelling import as_on_disk, composed, read_text
from accentkaldi.errors import UserError


def read(request: Request, findings: Findings) -> list[Clip]:
    """The directory's own `text` comes before a passage."""
    corpus = request.corpus
    if request.layout:
        raise UserError(f"{corpus} names its speakers in utt2spk. Leave out --layout.")
    sources = read_sources(corpus)
    texts = {} if request.ignore_texts else _read_map(corpus / "text")
    segments, speakers = _read_map(corpus / "segments"), _read_speakers(corpus)
    if not request.run_commands:
        _refuse_commands(list(sources.values()))
    clips, heard, facts = [], set(), _read_facts(corpus)
    for utterance in sorted((segments or sources).keys() | texts.keys() | speakers.keys()):
        try:
            if utterance not in (segments or sources):
                raise UserError(f"it has no line in {'segments' if segments else 'wav.scp'}")
            whole = utterance, 0.0, None, None
            name, start, end, channel = _span(segments[utterance]) if segments else whole
            heard.add(name)
            if name not in sources:
                raise UserError(f"its recording, {name}, has no line in wav.scp")
            if speakers and not speakers.get(utterance):
                raise UserError("it has no speaker in utt2spk")
            if texts and utterance not in texts and request.needs_texts:
                raise UserError("it has no line in text")
        except UserError as error:
            findings.skip(f"{corpus} [{utterance}]", error)
            continue
        speaker, segment = speakers.get(utterance, name), utterance if segments else ""
        text = texts.get(utterance)
        known = tuple(
            (column, values.get(composed(speaker), "")) for column, values in facts.items()
        )
        clip = Clip(sources[name], name, speaker, text, start, end, segment)
        clips.append(replace(clip, channel=channel, facts=known, key=utterance))
    for name in sources.keys() - heard:
        findings.skip(sources[name].label, "it has no line in segments")
    if are_valid_ids({clip.key: clip.speaker for clip in clips}):
        return [replace(clip, speaker_key=clip.speaker) for clip in clips]
    findings.notes.append(
        "Kaldi would refuse these ids, as it wants plain ones that sort as their speakers do. The "
        "results keep them, but data/all and the features have others."
    )
    return clips


def read_sources(corpus: Path) -> dict[str, Source]:
    """The recordings of wav.scp, by their ids."""
    folders = [Path.cwd(), *corpus.resolve().parents, corpus.resolve()]
    return {
        name: _source(entry, f"{corpus / 'wav.scp'} [{name}]", folders)
        for name, entry in _read_map(corpus / "wav.scp").items()
    }


def _read_facts(corpus: Path) -> dict[str, dict[str, str]]:
    """What spk2gender, spk2age and the like say."""
    return {
        path.name.removeprefix("spk2"): _read_map(path)
        for path in sorted(corpus.glob("spk2*"))
        if path.name != "spk2utt" and not path.suffix
    }


def _read_map(path: Path) -> dict[str, str]:
    """The rest of each line by its first field; nothing if there is no such file."""
    found: dict[str, str] = {}
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else [], 1):
        if line.strip():
            key, *rest = line.strip().split(maxsplit=1)
            key = composed(key)
            if found.setdefault(key, "".join(rest)) != "".join(rest):
                raise UserError(f"{path}, line {number}: {key} is listed twice. Keep one line.")
    return found


def _read_speakers(corpus: Path) -> dict[str, str]:
    return _read_map(corpus / "utt2spk") or {
        composed(utterance): speaker
        for speaker, utterances in _read_map(corpus / "spk2utt").items()
        for utterance in utterances.split()
    }


def _source(entry: str, place: str, folders: list[Path]) -> Source:
    """Relative paths mean the first of the folders in which they lead to a file."""
    if entry.endswith("|"):
        command = entry.removesuffix("|")
        paths = command_paths(command)
        home = max(folders, key=lambda f: sum(map(isfile, (as_on_disk(f / p) for p in paths))))
        return Source(place, command=command, directory=str(home))
    path, offset = entry.strip("\"'"), None
    if in_archive := re.fullmatch(r"(.+):(\d+)", path):
        path, offset = in_archive[1], int(in_archive[2])
    file = next(filter(isfile, (as_on_disk(f / path) for f in folders)), folders[0] / path)
    # What is no file may be a command that lacks its bar, or an address with a password in it.
    if re.search(r"\s-|[|=?]|://", path) and not isfile(file):  # noqa: PTH113 (it never raises)
        return Source(place)
    return Source(str(file), offset)


def _refuse_commands(sources: list[Source]) -> None:
    if commands := [source for source in sources if source.command]:
        raise UserError(
            f"This corpus asks to run shell commands ({len(commands)} in all), which could do "
            f"anything. The first is at {commands[0].file}:\n  {commands[0].command.strip()!r}\n"
            "Read them all, and if you trust them, give --run-commands."
        )


def _span(segment: str) -> tuple[str, float, float | None, int | None]:
    """The recording, the times and the channel, which counts from 0 as in extract-segments."""
    with suppress(ValueError):
        name, first, last, *more = segment.split()
        start, end = float(first), None if float(last) == -1 else float(last)
        in_order = 0 <= start < math.inf and (end is None or start < end < math.inf)
        if in_order and (not more or (len(more) == 1 and more[0].isdecimal())):
            return composed(name), start, end, int(more[0]) if more else None
    raise UserError(
        "its line in segments should give a recording, a start, an end and perhaps a channel's "
        f"number: {segment}"
    )
