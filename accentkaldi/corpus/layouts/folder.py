"""One recording, a folder of them, or a folder for each speaker, with any texts beside them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.audio.decoding import looks_like_audio
from accentkaldi.corpus.layouts.identities import CONTAINERS, Roll, name_speakers
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Clip, Findings, Request, Source
from accentkaldi.corpus.transcripts.sidecars import (
    TranscriptReader,
    chapter_texts,
    find_near_misses,
    find_transcripts,
    may_be_text,
)
from accentkaldi.corpus.utterances import Text
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import is_run_directory

LIBRISPEECH = "**/{speaker}/{session}/*"


def read(request: Request, findings: Findings) -> list[Clip]:
    corpus, roll = request.corpus, Roll.of(request)
    if corpus.is_dir():
        paths = list(_files(corpus, set(), findings))
        recordings = _recordings(paths, findings)
    else:
        paths, recordings, corpus = list(corpus.parent.iterdir()), [corpus], corpus.parent
    given = {path.resolve() for path in request.given}
    texts = [path for path in paths if may_be_text(path) and path.resolve() not in given]
    transcripts, unpaired = find_transcripts(recordings, texts)
    unpaired = unpaired if request.corpus.is_dir() and not request.ignore_texts else []
    near_misses = find_near_misses([r for r in recordings if r not in transcripts], unpaired)
    listed, reader = chapter_texts(paths), TranscriptReader(request, roll.has)
    root = _root(corpus, recordings, request.passage)

    clips = []
    for path in recordings:
        stem = path.with_suffix("")
        whole = Clip(Source(str(path)), str(stem.relative_to(root)), "", listed.get(stem))
        try:
            if listed and whole.text is None and path not in transcripts and request.needs_texts:
                raise UserError("it has no line in a .trans.txt")
            if whole.text is None and request.needs_texts and path in near_misses:
                raise UserError(near_misses[path])
            clips += reader.clips(whole, transcripts.get(path, []))
        except (UserError, OSError) as error:
            findings.skip(path, error)
    findings.notes += reader.notes()
    if unpaired:
        names = first_few(path.relative_to(corpus) for path in unpaired)
        findings.notes.append(f"These files are not used, as no recording has their name: {names}.")

    above = "".join(f"{folder}/" for folder in root.relative_to(corpus).parts)
    if listed and not request.layout:
        request, above = replace(request, layout=LIBRISPEECH), f"{root}/"
    return name_speakers(clips, above, request, roll, findings)


def list_recordings(folder: Path) -> list[Path]:
    return [
        path for path in _files(folder, set(), Findings()) if path.suffix.lower() in AUDIO_SUFFIXES
    ]


def _files(folder: Path, visited: set[Path], findings: Findings) -> Iterator[Path]:
    """Follow links, and pass over hidden files and the output of runs."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if (readable := os.fsencode(path).decode(errors="replace")) != str(path):
            findings.skip(readable, "its name is not valid UTF-8; rename it")
        elif not path.is_dir():
            yield path
        elif not os.access(path, os.R_OK | os.X_OK):
            findings.skip(path, "the folder cannot be read; check its permissions")
        elif not is_run_directory(path):
            yield from _files(path, visited, findings)


def _recordings(paths: list[Path], findings: Findings) -> list[Path]:
    """One file for each name."""
    namesakes: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in paths:
        if (first := namesakes[path.with_suffix("")].setdefault(path.suffix.lower(), path)) != path:
            findings.skip(path, f"{first.name} has the same name; rename one")
    recordings = []
    for audio in filter(None, map(_audio_among, namesakes.values())):
        recordings.append(audio[0])
        for path in audio[1:]:
            findings.skip(path, f"{audio[0].name} has the same name; rename one if they differ")
    return recordings


def _audio_among(files: dict[str, Path]) -> list[Path]:
    named = [files[suffix] for suffix in AUDIO_SUFFIXES if suffix in files]
    return named or [path for path in files.values() if path.is_file() and looks_like_audio(path)]


def _root(corpus: Path, files: list[Path], passage: Text | None) -> Path:
    """The folder that holds all recordings, unless it is the folder of the only speaker."""
    root = Path(os.path.commonpath([file.parent for file in files] or [corpus]))
    flat = all(file.parent == root for file in files)
    everyone = root.name.lower() in CONTAINERS or (passage and len(files) > 1)
    return root.parent if root != corpus and flat and not everyone else root
