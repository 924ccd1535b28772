"""Find the voices and the words of clips that have no text. The results are cached in the run."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from accentkaldi.code_digests import code_used_by
from accentkaldi.corpus.audio import cutting, signal
from accentkaldi.corpus.audio.cache import ClipCache, files_of
from accentkaldi.corpus.audio.convert import RECORDING_TOO_LONG, SILENCE, end_of
from accentkaldi.corpus.audio.decoding import Audio
from accentkaldi.corpus.audio.reading import read_clips
from accentkaldi.corpus.audio.sources import show_failures
from accentkaldi.corpus.listing import Clip, Findings, Source
from accentkaldi.corpus.transcripts.automatic_text import UNDIVIDED, HeardPiece, spoken
from accentkaldi.files import read_json, write_json
from accentkaldi.grouping import in_batches
from accentkaldi.neural.recogniser_files import FILES, find_recogniser
from accentkaldi.neural.voice_files import find_voice_models
from accentkaldi.pipeline.clips.tasks import (
    as_task,
    from_task,
    leave_failures,
    take_failures,
    waiting,
)
from accentkaldi.pipeline.clips.voices import Division, divide, is_one_speakers, load_diariser
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

if TYPE_CHECKING:
    from accentkaldi.neural.recogniser import Recogniser

log = logging.getLogger(__name__)

BATCH = 8  # pieces that are decoded together, and at most so many recordings in a task


class Recognised(NamedTuple):
    end: float  # of the clip
    doubtful_seconds: float  # of speech that is in no voice's turns
    pieces: list[HeardPiece]


def recognise(run: Run, clips: list[Clip], findings: Findings) -> dict[Clip, Recognised]:
    folder, language = find_recogniser(str(run.settings.recogniser), run.settings.language)
    voices = [] if all(map(is_one_speakers, clips)) else list(map(str, find_voice_models()))
    models = {"folder": str(folder), "language": language, "voices": voices}
    weights = [files_of(Source(str(folder / file)))[0][:3] for file in FILES]
    kept = ClipCache(run.out, paths.RECOGNISED, f"-{code_used_by(__name__)}.json")
    files = {clip: kept.file(clip, is_one_speakers(clip), weights, language) for clip in clips}
    reasons = {}
    if recordings := waiting(kept, files):
        log.info("  Transcribing what has no text. Recordings: %d.", len(recordings))
        groups = in_batches(recordings, lambda _: 1, min(len(recordings) / run.settings.nj, BATCH))
        tasks = [as_task(run, group) for group in groups]
        run.spread(paths.log(paths.RECOGNISED, "recognise"), _transcribe, tasks, **models)
        reasons = take_failures(run.out, tasks)

    recognised, failed, lost = {}, [], kept.missing(files)
    for clip, file in files.items():
        if clip not in lost:
            end, doubtful, pieces = read_json(run.out / file)
            recognised[clip] = Recognised(end, doubtful, [HeardPiece(*piece) for piece in pieces])
        elif reasons[file] == RECORDING_TOO_LONG:
            findings.mistakes.append(f"{clip.label}: {reasons[file]}.")
        else:
            findings.skip(clip.label, reasons[file])
            failed.append((clip.source, reasons[file]))
    show_failures(failed)
    findings.stop_at_mistakes()
    return recognised


def _transcribe(task: list[Any], folder: str, language: str, voices: list[str]) -> None:
    """Write each clip's `Recognised`, or why it cannot be used."""
    files = {clip: file for recording in from_task(task) for clip, file in recording}
    found: dict[Clip, Recognised] = {}
    problems: dict[Clip, str] = {}

    def pieces(clip: Clip, audio: Audio) -> Iterator[tuple[Any, ...]]:
        division = _divided(clip, audio, voices)
        found[clip] = Recognised(end_of(clip, audio), division.doubtful_seconds, [])
        for voice, (start, end, samples) in division.pieces:
            if (level := signal.speech_level(samples, cutting.RATE)) >= SILENCE:
                yield voice, start, end, samples * (signal.SPEECH_LEVEL / level)

    for batch in in_batches(read_clips(files, pieces, problems), lambda _: 1, BATCH):
        transcripts = recogniser(folder, language)([samples for _, (*_, samples) in batch])
        for (clip, (voice, start, end, _)), heard in zip(batch, transcripts, strict=True):
            found[clip].pieces.append(
                HeardPiece(voice, start, end, spoken(heard.words), heard.languages)
            )
    for clip in found.keys() - problems.keys():
        write_json(HERE / files[clip], found[clip], indent=None)
    leave_failures(task, {files[clip]: reason for clip, reason in problems.items()})


def _divided(clip: Clip, audio: Audio, models: list[str]) -> Division:
    if is_one_speakers(clip):
        return Division(((UNDIVIDED, piece) for piece in cutting.pieces(clip, audio)), 0)
    samples = np.concatenate([part for _, _, part in cutting.pieces(clip, audio)])
    return divide(samples, load_diariser(*models), clip.start)


@cache
def recogniser(folder: str, language: str) -> "Recogniser":
    from accentkaldi.neural.recogniser import Recogniser

    return Recogniser(Path(folder), language)
