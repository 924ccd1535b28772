"""Hand clips to jobs, each with the file for its result."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from accentkaldi.corpus.audio.cache import ClipCache
from accentkaldi.corpus.layouts.kaldi_directory import read_sources
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.files import read_json, write_json
from accentkaldi.grouping import grouped
from accentkaldi.pipeline.stage import HERE, Run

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


def leave_failures(task: list[Any], reasons: Mapping[str, str]) -> None:
    """In a job: say why it wrote no result to these files."""
    if reasons:
        write_json(HERE / _failures(task), reasons, indent=None)


def take_failures(out: Path, tasks: Iterable[list[Any]]) -> dict[str, str]:
    """What the jobs left. It is not kept, since a file may be copied in, or a command mended."""
    reasons: dict[str, str] = {}
    for file in filter(Path.exists, (out / _failures(task) for task in tasks)):
        reasons |= read_json(file)
        file.unlink()
    return reasons


def _failures(task: list[Any]) -> str:
    """One file for a whole task, named after its first result."""
    _, first = task[0][0]
    return f"{Path(first).with_suffix('')}-failures.json"


@cache
def _commands(corpus: str) -> dict[str, str]:
    return {source.file: source.command for source in read_sources(Path(corpus)).values()}
