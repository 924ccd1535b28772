"""One recording, a folder of them, or a folder for each speaker, with any texts beside them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.audio import looks_like_audio
from accentkaldi.corpus.layouts import textgrid
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Clip, Findings, Request, Source
from accentkaldi.corpus.text import Words, read_text, split_words
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import is_run_directory

TEXT_SUFFIXES = (".lab", ".txt")
CONTAINERS = {"audio", "recordings", "sounds", "clips", "data", "corpus", "wav", "wavs", "mp3"}


def read(request: Request, findings: Findings) -> list[Clip]:
    corpus, passage = request.corpus, request.passage
    namesakes: dict[Path, dict[str, Path]] = defaultdict(dict)
    if corpus.is_dir():
        paths = list(_files(corpus, set(), findings))
    else:
        paths = [corpus, *(p for p in corpus.parent.iterdir() if _is_text_of(corpus, p))]
        corpus = corpus.parent
    for path in paths:
        if (first := namesakes[path.with_suffix("")].setdefault(path.suffix.lower(), path)) != path:
            findings.skip(path, f"{first.name} has the same name; rename one")
    recordings = {}
    for stem, files in namesakes.items():
        if audio := _audio_among(files):
            recordings[stem] = audio[0]
            reason = f"{audio[0].name} has the same name; rename one if they differ"
            for path in audio[1:]:
                findings.skip(path, reason)

    root = _root(corpus, list(recordings), passage)
    speakers = _folder_speakers({stem.parent for stem in recordings} - {root}, root)
    clips = []
    for stem, path in recordings.items():
        speaker = speakers.get(stem.parent, stem.name)
        whole = Clip(Source(str(path)), str(stem.relative_to(root)), speaker, None)
        try:
            clips += _clips(whole, namesakes[stem], passage)
        except UserError as error:
            findings.skip(path, error)
    if speakers:
        findings.notes.append(
            f"Each folder is one speaker: {first_few(sorted(speakers.values()), 4)}."
        )
    findings.notes += textgrid.notes(clips)
    whole_files = {Path(clip.source.file).with_suffix("") for clip in clips if clip.text is None}
    if unused := sorted(stem.name for stem in whole_files if ".textgrid" in namesakes[stem]):
        findings.notes.append(
            "These TextGrids mark no utterances of the text, and are not used: "
            f"{first_few(unused)}."
        )
    return clips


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


def _is_text_of(recording: Path, path: Path) -> bool:
    return path.stem == recording.stem and path.suffix.lower() in (*TEXT_SUFFIXES, ".textgrid")


def _audio_among(files: dict[str, Path]) -> list[Path]:
    named = [files[suffix] for suffix in AUDIO_SUFFIXES if suffix in files]
    return named or [path for path in files.values() if path.is_file() and looks_like_audio(path)]


def _root(corpus: Path, stems: list[Path], passage: Words | None) -> Path:
    """The folder that holds all recordings, unless it is the folder of the only speaker."""
    root = Path(os.path.commonpath([stem.parent for stem in stems] or [corpus]))
    flat = all(stem.parent == root for stem in stems)
    everyone = root.name.lower() in CONTAINERS or (passage and len(stems) > 1)
    return root.parent if root != corpus and flat and not everyone else root


def _folder_speakers(folders: set[Path], root: Path) -> dict[Path, str]:
    """A folder's own name, or its whole path where that name is not unique."""
    owners = {
        f: f.parent if f.name.lower() in CONTAINERS and f.parent != root else f for f in folders
    }
    counts = Counter(owner.name for owner in set(owners.values()))
    return {
        folder: owner.name if counts[owner.name] == 1 else str(owner.relative_to(root))
        for folder, owner in owners.items()
    }


def _clips(whole: Clip, files: dict[str, Path], passage: Words | None) -> list[Clip]:
    beside = next((files[suffix] for suffix in TEXT_SUFFIXES if suffix in files), None)
    grid = files.get(".textgrid")
    own = read_text(beside) if beside and not passage else None
    if grid and (clips := textgrid.clips(grid, whole, passage or split_words(own or ""))):
        return clips
    return [replace(whole, text=own)]
