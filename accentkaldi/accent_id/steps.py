"""What is found out about a clip: its length, its voices, its accent and its language."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from accentkaldi.accent_id.work import Arrays, Models, Step, sounding_pieces
from accentkaldi.corpus.audio import cutting
from accentkaldi.corpus.audio.decoding import Audio
from accentkaldi.corpus.listing import Clip
from accentkaldi.errors import UserError
from accentkaldi.grouping import grouped, in_batches
from accentkaldi.model.extractors import identification
from accentkaldi.model.extractors.identification import Summary
from accentkaldi.neural import recogniser_files
from accentkaldi.neural.frames import Frames
from accentkaldi.neural.voice_files import find_voice_models
from accentkaldi.phonetics.espeak import ENGLISH
from accentkaldi.pipeline.clips.voices import divide, load_diariser

if TYPE_CHECKING:  # these take a while to import, and a repeated command needs neither
    from accentkaldi.neural.recogniser import Recogniser
    from accentkaldi.neural.voices import Diariser

POSTERIOR_SCALE = 0.2  # without it, the phone classifier is sure of every frame
WORD_SECONDS, JOINED_SECONDS = 2, 20


def _header(_: Clip, audio: Audio) -> Iterator[Arrays]:
    yield {"seconds": np.array(audio.seconds), "unused": np.array(audio.unused, str)}


def _as_read(_: Models, headers: list[Arrays]) -> list[Arrays]:
    return headers


def _uncut(clip: Clip, audio: Audio) -> Iterator[np.ndarray]:
    yield np.concatenate([samples for _, _, samples in cutting.pieces(clip, audio)])


def _voices(models: Models, recordings: list[np.ndarray]) -> Iterator[Arrays]:
    """Each turn has its voice, and its start and end from the start of the clip."""
    for samples in recordings:
        pieces, doubtful = divide(samples, models.loaded(_diariser))
        turns = [(voice, start, end) for voice, (start, end, _) in pieces]
        yield {"turns": np.array(turns), "doubtful_seconds": np.array(doubtful)}


def _summaries(models: Models, pieces: list[np.ndarray]) -> Iterator[Arrays]:
    """Nothing for a piece that holds no speech."""
    frames = models.encoder.together((samples, cutting.RATE) for samples in pieces)
    found = identification.summarise(models.extractor, frames)
    for number, heard in enumerate(frames):
        if number in found:
            yield found[number]._asdict() | {"posteriors": _posteriors(models, heard)}
        else:
            yield {}


def as_summary(pieces: list[Arrays]) -> Summary:
    """From the results of ACCENTS, of which one at least holds speech."""
    return Summary.joined(
        [Summary(*(piece[name] for name in Summary._fields)) for piece in pieces if piece]
    )


def _posteriors(models: Models, frames: Frames) -> np.ndarray:
    """Those of each frame's likeliest phone, unless that is silence: their sum and their number."""
    classifier = models.extractor.front_end.classifier
    assert classifier
    logs = classifier.log_posteriors(frames, POSTERIOR_SCALE)
    best = np.exp(logs.max(1)[logs.argmax(1) > 0])
    return np.array([best.sum(), len(best)])


def _with_speaker(clip: Clip, audio: Audio) -> Iterator[tuple[str, np.ndarray]]:
    return ((clip.speaker, samples) for samples in sounding_pieces(clip, audio))


def _languages(models: Models, pieces: list[tuple[str, np.ndarray]]) -> list[Arrays]:
    """One word says little of its language, so a speaker's short pieces are heard end to end."""
    seconds = [len(samples) / cutting.RATE for _, samples in pieces]
    alike = grouped(range(len(pieces)), lambda n: pieces[n][0] if seconds[n] < WORD_SECONDS else n)
    results = {}
    for numbers in alike.values():
        for together in in_batches(numbers, seconds.__getitem__, JOINED_SECONDS):
            samples = np.concatenate([pieces[n][1] for n in together])
            [found] = models.loaded(_recogniser).languages([samples])
            codes, chances = np.array(list(found), str), np.array(list(found.values()))
            for n in together:
                results[n] = {"seconds": np.array(seconds[n]), "codes": codes, "chances": chances}
    return [results[n] for n in range(len(pieces))]


def _voice_files() -> tuple[Path, Path]:
    try:
        return find_voice_models()
    except UserError as error:
        raise UserError(f"{error} If no recording holds two, give --one-speaker.") from None


def _recogniser_files() -> tuple[Path, str]:
    try:
        return recogniser_files.find_recogniser(recogniser_files.DEFAULT_RECOGNISER, ENGLISH)
    except UserError as error:
        cause = str(error).removesuffix(recogniser_files.REMEDY)
        remedy = "It tells languages apart. If all speech is English, give --all-english."
        raise UserError(cause + remedy) from None


def _diariser() -> "Diariser":
    return load_diariser(*map(str, _voice_files()))


def _recogniser() -> "Recogniser":
    from accentkaldi.neural.recogniser import Recogniser

    return Recogniser(*_recogniser_files())


LENGTHS = Step("lengths", _as_read, _header)
VOICES = Step("voices", _voices, _uncut, _voice_files)
ACCENTS = Step("accents", _summaries, encodes=True)
LANGUAGES = Step("languages", _languages, _with_speaker, _recogniser_files)
