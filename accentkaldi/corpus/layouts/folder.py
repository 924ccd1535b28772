"""One recording, a folder of them, or a folder for each speaker, with any texts beside them."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.layouts.copies import find_copies
from accentkaldi.corpus.layouts.identities import CONTAINER, Roll, name_speakers
from accentkaldi.corpus.layouts.inventory import is_recording
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, COPY, Clip, Findings, Request, Source
from accentkaldi.corpus.transcripts.sidecars import (
    TranscriptReader,
    find_near_misses,
    find_transcripts,
    may_be_text,
)
from accentkaldi.corpus.transcripts.text_lists import listed_texts
from accentkaldi.corpus.utterances import Text
from accentkaldi.errors import UserError

LIBRISPEECH = "**/{speaker}/{session}/*"


def read(request: Request, files: list[Path], findings: Findings) -> list[Clip]:
    corpus, roll = request.corpus, Roll.of(request)
    if corpus.is_dir():
        recordings = _recordings(files, request, findings)
    else:
        files, recordings, corpus = list(corpus.parent.iterdir()), [corpus], corpus.parent
    listed = listed_texts(files, recordings)
    lists = {path for path, _ in listed.values()}
    findings.account_for(lists)
    others = [path for path in files if path not in lists]
    transcripts, near_misses = pair_with_texts(recordings, others, request, findings)
    root, reader = _root(corpus, recordings, request.passage), TranscriptReader(request, roll.has)

    clips = []
    for path in recordings:
        text_list, text = listed.get(path, (None, ""))
        whole = Clip(
            Source(str(path)), str(path.with_suffix("").relative_to(root)), "", text or None
        )
        try:
            if text_list and not text and path not in transcripts and request.needs_texts:
                raise UserError(f"it has no line in {text_list.name}")
            if not text and path in near_misses:
                raise UserError(near_misses[path])
            clips += reader.clips(whole, transcripts.get(path, []))
        except (UserError, OSError) as error:
            findings.skip(path, error)
    findings.notes += reader.notes()

    above = "".join(f"{folder}/" for folder in root.relative_to(corpus).parts)
    if any(path.name.endswith(".trans.txt") for path in lists) and not request.layout:
        request, above = replace(request, layout=LIBRISPEECH), f"{root}/"
    return name_speakers(clips, above, request, roll, findings)


def pair_with_texts(
    recordings: list[Path], files: list[Path], request: Request, findings: Findings
) -> tuple[dict[Path, list[Path]], dict[Path, str]]:
    """Each recording's transcripts, and what to do for those whose text seems to lie unused."""
    given = {path.resolve() for path in request.given}
    texts = [path for path in files if may_be_text(path) and path.resolve() not in given]
    transcripts, unpaired = find_transcripts(recordings, texts) if texts else ({}, [])
    findings.account_for(path for paths in transcripts.values() for path in paths)
    unpaired = unpaired if request.corpus.is_dir() and request.needs_texts else []
    return transcripts, find_near_misses([r for r in recordings if r not in transcripts], unpaired)


def _recordings(files: list[Path], request: Request, findings: Findings) -> list[Path]:
    """One file for each name."""
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for path in filter(is_recording, files):
        namesakes[str(path.with_suffix("").relative_to(request.corpus))].append(path)
    ranks = {suffix: rank for rank, suffix in enumerate(AUDIO_SUFFIXES)}
    recordings, copies = [], find_copies(namesakes, request, findings)
    for name, paths in namesakes.items():
        findings.account_for(paths)
        first, *others = sorted(paths, key=lambda p: ranks.get(p.suffix.lower(), len(ranks)))
        for path in others:
            findings.skip(path, f"{first.name} has the same name; rename one if they differ")
        if name in copies:
            findings.skip(first, COPY)
        else:
            recordings.append(first)
    return recordings


def _root(corpus: Path, files: list[Path], passage: Text | None) -> Path:
    """The folder that holds all recordings, unless it is the folder of the only speaker."""
    root = Path(os.path.commonpath([file.parent for file in files] or [corpus]))
    flat = all(file.parent == root for file in files)
    everyone = CONTAINER.fullmatch(root.name) or (passage and len(files) > 1)
    return root.parent if root != corpus and flat and not everyone else root
