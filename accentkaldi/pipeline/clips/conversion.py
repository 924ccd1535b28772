"""Convert the audio in jobs, where --cmd names a cluster. On one machine, threads start sooner."""

from dataclasses import asdict
from functools import partial
from typing import Any

from accentkaldi.code_digests import code_used_by
from accentkaldi.corpus.audio.cache import ClipCache
from accentkaldi.corpus.audio.convert import Converted, Converter, Waiting
from accentkaldi.files import read_json, write_json
from accentkaldi.pipeline.clips.tasks import as_task, from_task
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

MOST_TASKS = 200


def converter_of(run: Run) -> Converter:
    elsewhere = None if run.settings.cmd == "local" else partial(_in_jobs, run)
    cache = ClipCache(run.out, paths.WAV_CACHE, f"-{code_used_by(Converter.__module__)}.json")
    return Converter(run.settings.nj, run.out / paths.WAVS, cache, elsewhere)


def _in_jobs(run: Run, waiting: Waiting, rate: int | None) -> dict[str, Converted]:
    recordings = [[(clip, key) for key, clip in clips.items()] for clips in waiting.values()]
    count = min(len(recordings), MOST_TASKS)
    tasks = [(number, as_task(run, recordings[number::count])) for number in range(count)]
    run.spread(paths.log(paths.CONVERSION, "audio"), _convert, tasks, rate=rate)
    done: dict[str, Any] = {}
    for number in range(count):
        done |= read_json(run.out / _answer(number))
        (run.out / _answer(number)).unlink()
    return {key: Converted(**found) for key, found in done.items()}


def _convert(task: tuple[int, list[Any]], rate: int | None) -> None:
    clips = {key: clip for recording in from_task(task[1]) for clip, key in recording}
    done = Converter(1, HERE / paths.WAVS).convert(clips, rate)
    write_json(HERE / _answer(task[0]), {key: asdict(found) for key, found in done})


def _answer(number: int) -> str:
    return f"{paths.CONVERSION}/converted.{number}.json"
