"""Work on the user's own recordings in jobs, with a file in the run for what each clip gives."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from accentkaldi.corpus.audio import Audio, Unusable, open_audio
from accentkaldi.corpus.convert import MAX_RECORDING_SECONDS, files_of
from accentkaldi.corpus.layouts.kaldi_directory import read_sources
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.grouping import grouped
from accentkaldi.pipeline.stage import Run

T = TypeVar("T")
Recording = list[tuple[Clip, str]]  # its clips, each with the file for its result


def clip_digest(clip: Clip, *more: object) -> str:
    """It changes with the clip's audio, and with anything `more` that a result depends on."""
    audio = clip.source, clip.start, clip.end, clip.channel, files_of(clip.source)
    return hashlib.sha1(repr((audio, more)).encode()).hexdigest()


def waiting(out: Path, files: Mapping[Clip, str]) -> list[Recording]:
    """The clips whose results are missing. A command that names no file is always run again."""
    done = {clip for clip, file in files.items() if (out / file).exists() and files_of(clip.source)}
    missing = (pair for pair in files.items() if pair[0] not in done)
    return list(grouped(missing, lambda pair: pair[0].source).values())


def as_task(run: Run, recordings: Iterable[Recording]) -> list[Any]:
    """A command can hold a password, so it stays out of the run. The job reads it from wav.scp."""

    def stored(clip: Clip) -> dict[str, Any]:
        source = asdict(replace(clip.source, command=""))
        names = "name", "speaker", "start", "end", "channel", "segment", "key"
        corpus = str(run.settings.corpus) if clip.source.command else ""
        return {name: getattr(clip, name) for name in names} | {"source": source, "corpus": corpus}

    return [[(stored(clip), file) for clip, file in clips] for clips in recordings]


def from_task(task: list[Any]) -> list[Recording]:
    def restored(source: dict[str, Any], corpus: str, **rest: Any) -> Clip:
        command = _commands(corpus)[source["file"]] if corpus else ""
        return Clip(replace(Source(**source), command=command), text=None, **rest)

    return [[(restored(**clip), file) for clip, file in clips] for clips in task]


def read_clips(
    recordings: Sequence[Recording],
    read: Callable[[Clip, str, Audio], Iterable[T]],
    problems: dict[str, str],
) -> Iterator[T]:
    """All that `read` yields. Why a clip cannot be used goes into `problems`, by its file."""
    for recording in recordings:
        try:
            with open_audio(recording[0][0].source, MAX_RECORDING_SECONDS) as audio:
                for clip, file in recording:
                    try:
                        yield from read(clip, file, audio)
                    except Unusable as problem:
                        problems[file] = str(problem)
        except Unusable as problem:
            problems.update({file: str(problem) for _, file in recording})


@cache
def _commands(corpus: str) -> dict[str, str]:
    return {source.file: source.command for source in read_sources(Path(corpus)).values()}
