"""Encode recordings in jobs, and keep only a summary of each clip: no audio, and no frames."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.code_digests import code_used_by
from accentkaldi.corpus.audio import cutting, signal
from accentkaldi.corpus.audio.cache import ClipCache, files_of
from accentkaldi.corpus.audio.convert import SILENCE
from accentkaldi.corpus.audio.decoding import Audio
from accentkaldi.corpus.listing import Clip
from accentkaldi.files import read_arrays, read_json, write_arrays
from accentkaldi.grouping import in_batches
from accentkaldi.model.extractors import identification
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.extractors.identification import Summary
from accentkaldi.model.storage import records, schema
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.pipeline.clips.encoding import (
    CPU_TASK_SECONDS,
    GPU_TASK_SECONDS,
    Encoding,
    encoder_for,
)
from accentkaldi.pipeline.clips.tasks import Recording, as_task, from_task, read_clips, waiting
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

log = logging.getLogger(__name__)

NO_SPEECH = "no speech was heard in it"
TASK_BYTES = 4_000_000  # of audio files: about two minutes of WAV


def summarise(run: Run, checkpoint: Checkpoint, clips: Sequence[Clip]) -> dict[Clip, Path]:
    """The file of each clip's summary. Only what is missing is computed."""
    where = Encoding(run, checkpoint)
    extractor = read_json(run.out / paths.EXTRACTOR / records.DESCRIPTION)["digest"]
    kept = ClipCache(run.out, paths.SUMMARIES, f"-{code_used_by(__name__)}{where.cache.suffix}")
    files = {clip: kept.file(clip, extractor) for clip in clips}
    kept.keep_only(files.values())
    if groups := list(in_batches(waiting(kept, files), _bytes, TASK_BYTES)):
        log.info("Recordings to listen to: %d.", sum(map(len, groups)))
        tasks = [as_task(run, group) for group in groups]
        where.spread(paths.log(paths.SUMMARIES, "identify"), _summarise, tasks)
    return {clip: run.out / file for clip, file in files.items()}


def read_summary(file: Path) -> tuple[Summary, float] | str:
    """With the clip's duration; or else why there is none."""
    saved = read_arrays(file)
    if "problem" in saved:
        return str(saved["problem"])
    duration = float(saved.pop("duration"))
    return Summary(**saved), duration


def _bytes(recording: Recording) -> int:
    source = recording[0][0].source
    is_file = source.offset is None and not source.command
    return sum(size for _, size, *_ in files_of(source)) if is_file else TASK_BYTES // 20


def _summarise(task: tuple[Any, int | None], checkpoint: dict[str, Any], threads: int) -> None:
    recordings, gpu = from_task(task[0]), task[1]
    extractor, encoder = _extractor(), encoder_for(Checkpoint(**checkpoint), gpu, threads)
    rate, problems = cutting.RATE, dict[str, str]()
    durations, summaries = defaultdict[str, float](float), defaultdict(list)

    def pieces(clip: Clip, file: str, audio: Audio) -> Iterator[tuple[str, np.ndarray]]:
        for start, end, samples in cutting.pieces(clip, audio):
            durations[file] += end - start
            if signal.speech_level(samples, rate) >= SILENCE:
                yield file, signal.normalise(samples, rate) / np.float32(2**15)

    at_once = rate * threads * (CPU_TASK_SECONDS if gpu is None else GPU_TASK_SECONDS)
    for batch in in_batches(read_clips(recordings, pieces, problems), lambda p: len(p[1]), at_once):
        frames = encoder.together((samples, rate) for _, samples in batch)
        for number, summary in identification.summarise(extractor, frames).items():
            summaries[batch[number][0]].append(summary)
    for _, file in (clip for recording in recordings for clip in recording):
        if file in summaries and file not in problems:
            whole = Summary.joined(summaries[file])
            write_arrays(HERE / file, duration=durations[file], **whole._asdict())
        else:
            write_arrays(HERE / file, problem=problems.get(file, NO_SPEECH))


@cache
def _extractor() -> Extractor:
    return schema.load_extractor(HERE / paths.EXTRACTOR)
