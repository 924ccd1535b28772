"""Hand clips to jobs, each with the file for its result, and read their audio there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from accentkaldi.corpus.audio.cache import ClipCache
from accentkaldi.corpus.audio.convert import MAX_RECORDING_SECONDS
from accentkaldi.corpus.audio.decoding import Audio, Unusable, open_audio
from accentkaldi.corpus.layouts.kaldi_directory import read_sources
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.grouping import grouped
from accentkaldi.pipeline.stage import Run

T = TypeVar("T")
Recording = list[tuple[Clip, str]]  # its clips, each with the file for its result


def waiting(cache: ClipCache, files: Mapping[Clip, str]) -> list[Recording]:
    """The clips whose results are missing."""
    return list(grouped(cache.missing(files).items(), lambda pair: pair[0].source).values())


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
