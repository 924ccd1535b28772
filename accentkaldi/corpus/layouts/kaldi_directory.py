"""A Kaldi data directory. It is read, and never changed."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from os.path import isfile
from pathlib import Path

from accentkaldi.corpus.kaldi_data import are_valid_ids
from accentkaldi.corpus.layouts.copies import find_copies
from accentkaldi.corpus.listing import COPY, Clip, Findings, Request, Source, command_paths
from accentkaldi.corpus.spelling import as_on_disk, column_name, composed, read_text
from accentkaldi.errors import UserError

NOT_READ = "a data directory's clips come from its wav.scp, segments, utt2spk and text"
MAPS = ("wav.scp", "segments", "text", "utt2spk", "spk2utt", "utt2uniq", "reco2file_and_channel")
# These are about the audio, and say nothing of a speaker.
MEASURES = re.compile(r"utt2(dur|num_|max_frames|fs|uniq|spk)|spk2(utt|num_)")


def read(request: Request, findings: Findings) -> list[Clip]:
    """The directory's own `text` comes before a passage."""
    corpus = request.corpus
    if request.layout:
        raise UserError(f"{corpus} names its speakers in utt2spk. Leave out --layout.")
    _refuse_empty(corpus, request)
    sources, sides = read_sources(corpus), _read_map(corpus / "reco2file_and_channel")
    texts = {} if request.ignore_texts else _read_map(corpus / "text")
    segments, speakers = _read_map(corpus / "segments"), read_speakers(corpus)
    if not speakers:
        findings.notes.append(f"{corpus} has no utt2spk, so speakers are named for the recordings.")
    channels, facts = _shared_channels(sources, sides), _read_facts(corpus)
    findings.account_for(corpus / name for name in (*MAPS, *facts))
    findings.account_for(path for source in sources.values() for path in source.paths)
    utterances = sorted((segments or sources).keys() | texts.keys() | speakers.keys())
    copies = find_copies(utterances, request, findings, _read_map(corpus / "utt2uniq"))
    clips, heard = [], set()
    for utterance in utterances:
        try:
            if utterance not in (segments or sources):
                raise UserError(f"it has no line in {'segments' if segments else 'wav.scp'}")
            whole = utterance, 0.0, None, None
            name, start, end, channel = _span(segments[utterance]) if segments else whole
            heard.add(name)
            if utterance in copies:
                raise UserError(COPY)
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
        keys = {"spk": composed(speaker), "utt": utterance}
        known = {
            column_name(file[4:]): values.get(keys[file[:3]], "") for file, values in facts.items()
        }
        channel = channels.get(name) if channel is None else channel
        clip = Clip(sources[name], name, speaker, text, start, end, segment)
        clips.append(replace(clip, channel=channel, facts=tuple(known.items()), key=utterance))
    if not request.run_commands:
        _refuse_commands(list(dict.fromkeys(clip.source for clip in clips)))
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


def _refuse_empty(corpus: Path, request: Request) -> None:
    """A script that fails leaves such a file, and to pass over it would change the corpus."""
    needed = ["wav.scp", "segments", *["text"] * request.needs_texts]
    for name in needed if _read_map(corpus / "spk2utt") else [*needed, "utt2spk", "spk2utt"]:
        path = corpus / name
        is_spare = name == "spk2utt" and (corpus / "utt2spk").exists()
        if path.exists() and not is_spare and not read_text(path).strip():
            raise UserError(f"{path} is empty. Write it again or, if it is not needed, delete it.")


def _shared_channels(sources: dict[str, Source], sides: dict[str, str]) -> dict[str, int]:
    """Where two recordings are one whole file, reco2file_and_channel says which side each is."""
    uses = Counter(sources.values())
    letters = {name: side.split()[-1].upper() for name, side in sides.items() if side}
    return {
        name: "AB".index(letters[name])
        for name, source in sources.items()
        if uses[source] > 1 and letters.get(name) in ("A", "B")
    }


def _read_facts(corpus: Path) -> dict[str, dict[str, str]]:
    """What spk2gender, utt2accent and the like say, by file. The speakers' files come last."""
    return {
        path.name: _read_map(path)
        for path in [*sorted(corpus.glob("utt2?*")), *sorted(corpus.glob("spk2?*"))]
        if not MEASURES.match(path.name) and not path.suffix and path.is_file()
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


def read_speakers(corpus: Path) -> dict[str, str]:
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
