"""Find the voices and the words of clips that have no text. The results are cached in the run."""

import logging
from collections.abc import Iterator
from functools import cache
from itertools import batched
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from accentkaldi.code_digests import code_used_by
from accentkaldi.corpus.audio import cutting, signal
from accentkaldi.corpus.audio.cache import ClipCache, files_of
from accentkaldi.corpus.audio.convert import RECORDING_TOO_LONG, SILENCE, end_of
from accentkaldi.corpus.audio.decoding import Audio
from accentkaldi.corpus.listing import Clip, Findings, Source
from accentkaldi.corpus.transcripts.automatic_text import HeardPiece, spoken
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json
from accentkaldi.neural.recogniser_files import FILES, find_recogniser
from accentkaldi.neural.voice_files import find_voice_models
from accentkaldi.pipeline.clips.tasks import as_task, from_task, read_clips, waiting
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

if TYPE_CHECKING:
    from accentkaldi.neural.recogniser import Recogniser
    from accentkaldi.neural.voices import Diariser

log = logging.getLogger(__name__)

BATCH = 8  # pieces that are decoded together, and at most so many recordings in a task
ONE_SPEAKER = "So each recording with no text and no turns is taken as one speaker's."

VoicedPieces = tuple[int, Iterator[cutting.Piece]]  # with the number of its voice


class Recognised(NamedTuple):
    end: float  # of the clip
    doubtful_seconds: float  # of speech that is in no voice's turns
    pieces: list[HeardPiece]


def recognise(run: Run, clips: list[Clip], findings: Findings) -> dict[Clip, Recognised]:
    folder, language = find_recogniser(str(run.settings.recogniser), run.settings.language)
    voices = [] if all(map(_is_one_speakers, clips)) else _voice_models(findings)
    models = {"folder": str(folder), "language": language, "voices": voices}
    weights = [files_of(Source(str(folder / file)))[0][:3] for file in FILES]
    kept = ClipCache(run.out, paths.RECOGNISED, f"-{code_used_by(__name__)}.json")
    state = weights, language, bool(voices)
    files = {clip: kept.file(clip, _is_one_speakers(clip), state) for clip in clips}
    if recordings := waiting(kept, files):
        log.info("  Transcribing what has no text. Recordings: %d.", len(recordings))
        groups = batched(recordings, min(ceil(len(recordings) / run.settings.nj), BATCH))
        tasks = [as_task(run, group) for group in groups]
        run.spread(paths.log(paths.RECOGNISED, "recognise"), _transcribe, tasks, **models)

    recognised = {}
    for clip, file in files.items():
        found = read_json(run.out / file)
        if found == RECORDING_TOO_LONG:
            findings.mistakes.append(f"{clip.label}: {found}.")
        elif isinstance(found, str):
            findings.skip(clip.label, found)
        else:
            recognised[clip] = Recognised(
                found[0], found[1], [HeardPiece(*piece) for piece in found[2]]
            )
    findings.stop_at_mistakes()
    return recognised


def _is_one_speakers(clip: Clip) -> bool:
    """A turn or a segment is, and so is an utterance to which Kaldi's utt2spk gives a speaker."""
    return bool(clip.segment) or clip.key not in ("", clip.speaker)


def _voice_models(findings: Findings) -> list[str]:
    """None, on a machine with no network that has only the recogniser."""
    try:
        return list(map(str, find_voice_models()))
    except UserError as error:
        findings.notes.append(f"{error} {ONE_SPEAKER}")
        return []


def _transcribe(task: list[Any], folder: str, language: str, voices: list[str]) -> None:
    """Write each clip's `Recognised`, or why it cannot be used."""
    found: dict[str, Recognised] = {}
    problems: dict[str, str] = {}

    def pieces(clip: Clip, file: str, audio: Audio) -> Iterator[tuple[Any, ...]]:
        turns, doubtful = _turns(clip, audio, voices)
        found[file] = Recognised(end_of(clip, audio), doubtful, [])
        for voice, turn in turns:
            for start, end, samples in turn:
                if (level := signal.speech_level(samples, cutting.RATE)) >= SILENCE:
                    yield file, voice, start, end, samples * (signal.SPEECH_LEVEL / level)

    for batch in batched(read_clips(from_task(task), pieces, problems), BATCH):
        transcripts = recogniser(folder, language)([samples for *_, samples in batch])
        for (file, voice, start, end, _), heard in zip(batch, transcripts, strict=True):
            found[file].pieces.append(
                HeardPiece(voice, start, end, spoken(heard.words), heard.languages)
            )
    for file, result in (found | problems).items():
        write_json(HERE / file, result, indent=None)


def _turns(clip: Clip, audio: Audio, models: list[str]) -> tuple[list[VoicedPieces], float]:
    """And the seconds that are left out."""
    if _is_one_speakers(clip) or not models:
        return [(0, cutting.pieces(clip, audio))], 0
    samples = np.concatenate([part for _, _, part in cutting.pieces(clip, audio)])
    voices, doubtful = _diariser(*models)(samples)
    turns = [
        (number, cutting.pieces_of(samples, clip.start, *(round(clip.start + t, 2) for t in span)))
        for number, spans in enumerate(voices)
        for span in spans
    ]
    return turns, doubtful


@cache
def recogniser(folder: str, language: str) -> "Recogniser":
    from accentkaldi.neural.recogniser import Recogniser

    return Recogniser(Path(folder), language)


@cache
def _diariser(segmentation: str, encoder: str) -> "Diariser":
    from accentkaldi.neural.voices import Diariser

    return Diariser(Path(segmentation), Path(encoder))
