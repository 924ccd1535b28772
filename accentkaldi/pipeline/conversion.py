"""Convert the audio in jobs, where --cmd names a cluster. On one machine, threads start sooner."""

from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from accentkaldi.corpus.convert import Converted, Converter, Waiting
from accentkaldi.corpus.layouts.kaldi_directory import read_sources
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.files import read_json, write_json
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

MOST_TASKS = 200


def converter_of(run: Run) -> Converter:
    elsewhere = None if run.settings.cmd == "local" else partial(_in_jobs, run)
    return Converter(run.settings.nj, run.out / paths.WAVS, run.out / paths.WAV_CACHE, elsewhere)


def _in_jobs(run: Run, waiting: Waiting, rate: int | None) -> dict[str, Converted]:
    # A command can hold a password, so it stays out of the plan. The job reads it from wav.scp.
    recordings = [
        (
            asdict(replace(source, command="")),
            {key: (clip.start, clip.end, clip.channel) for key, clip in clips.items()},
        )
        for source, clips in waiting.items()
    ]
    count = min(len(recordings), MOST_TASKS)
    tasks = [(number, recordings[number::count]) for number in range(count)]
    corpus = str(run.settings.corpus) if any(source.command for source in waiting) else ""
    run.spread(paths.log(paths.CONVERSION, "audio"), _convert, tasks, rate=rate, corpus=corpus)
    done: dict[str, Any] = {}
    for number in range(count):
        done |= read_json(run.out / _answer(number))
        (run.out / _answer(number)).unlink()
    return {key: Converted(**found) for key, found in done.items()}


def _convert(task: tuple[int, list[Any]], rate: int | None, corpus: str) -> None:
    clips = {}
    for stored, spans in task[1]:
        source = Source(**stored)
        source = replace(source, command=_commands(corpus).get(source.file, ""))
        for key, (start, end, channel) in spans.items():
            clips[key] = Clip(source, "", "", None, start, end, channel=channel)
    done = Converter(1, HERE / paths.WAVS).convert(clips, rate)
    write_json(HERE / _answer(task[0]), {key: asdict(found) for key, found in done})


@cache
def _commands(corpus: str) -> dict[str, str]:
    return {s.file: s.command for s in read_sources(Path(corpus)).values()} if corpus else {}


def _answer(number: int) -> str:
    return f"{paths.CONVERSION}/converted.{number}.json"
