"""Give a text to the recordings that have none."""

import hashlib
import logging
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from accentkaldi.corpus import automatic_text, cutting, signal
from accentkaldi.corpus.audio import Unusable, open_audio
from accentkaldi.corpus.automatic_text import Piece
from accentkaldi.corpus.convert import (
    MAX_RECORDING_SECONDS,
    MAX_SECONDS,
    RECORDING_TOO_LONG,
    SILENCE,
    files_of,
)
from accentkaldi.corpus.listing import Clip, Findings, Source
from accentkaldi.corpus.prepare import Script
from accentkaldi.errors import first_few
from accentkaldi.files import read_json, write_json
from accentkaldi.neural.recogniser_files import FILES, find_recogniser
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths

if TYPE_CHECKING:
    from accentkaldi.neural.recogniser import Recogniser

log = logging.getLogger(__name__)

NO_SPEECH = "it has no text, and no speech was recognised in it"


def with_text(run: Run, clips: list[Clip], script: Script, findings: Findings) -> list[Clip]:
    """The clips that have a text, and then the automatic ones that replace the rest."""
    given = {clip: words for clip in clips if (words := script.words(clip)) is not None}
    if len(given) == len(clips):
        return clips
    recognised = _recognise(run, [clip for clip in clips if clip not in given], findings)
    texts = {c: automatic_text.all_words(own, script.vocabulary) for c, own in recognised.items()}
    passage = automatic_text.agreed_passage([*given.values(), *texts.values()])
    made = []
    for clip, pieces in recognised.items():
        start, end = pieces[0][0], pieces[-1][1]
        if (
            passage
            and end - start <= MAX_SECONDS
            and automatic_text.is_reading_of(passage, texts[clip])
        ):
            made.append(replace(clip, text=" ".join(passage), end=end, automatic=True))
        elif own := automatic_text.as_clips(clip, pieces):
            made += own
        else:
            findings.skip(clip.label, NO_SPEECH)
    if made:
        findings.notes += _notes(made, passage, Path(run.settings.recogniser).name)
    return [*given, *made]


def _notes(made: list[Clip], passage: tuple[str, ...] | None, model: str) -> list[str]:
    notes = [
        f"The text of these recordings is automatic, by {model}: "
        f"{first_few(sorted({clip.name for clip in made}))}. Each is taken as one speaker's. To "
        f"correct one, copy its TextGrid from {paths.AUTOMATIC_TEXT} to beside the recording, and "
        "edit it there. Words in brackets were unsure, and are not measured."
    ]
    if passage and (readings := sum(clip.text == " ".join(passage) for clip in made)):
        notes.append(
            f"Most recordings are of one passage, so {readings} were given the words on which the "
            f"transcripts agree: {' '.join(passage)}."
        )
    return notes


def _recognise(run: Run, clips: list[Clip], findings: Findings) -> dict[Clip, list[Piece]]:
    folder, language = find_recogniser(str(run.settings.recogniser), run.settings.language)
    model = [files_of(Source(str(folder / file)))[0][:3] for file in FILES], language
    files = {clip: f"{paths.RECOGNISED}/{_digest(clip, model)}.json" for clip in clips}
    waiting = [c for c in clips if not ((run.out / files[c]).exists() and files_of(c.source))]
    if waiting:
        log.info("  Transcribing what has no text. Recordings: %d.", len(waiting))
    # A job's task is written into the run, which a command must never be.
    tasks = [(asdict(clip), files[clip]) for clip in waiting if not clip.source.command]
    name = paths.log(paths.RECOGNISED, "recognise")
    run.spread(name, _transcribe_task, tasks, folder=str(folder), language=language)
    for clip in waiting:
        if clip.source.command:
            _transcribe(clip, run.out / files[clip], str(folder), language)
    recognised = {}
    for clip, file in files.items():
        found = read_json(run.out / file)
        if found == RECORDING_TOO_LONG:
            findings.mistakes.append(f"{clip.label}: {found}.")
        elif isinstance(found, str):
            findings.skip(clip.label, found)
        else:
            recognised[clip] = [(a, b, automatic_text.spoken(words)) for a, b, words in found]
    findings.stop_at_mistakes()
    return recognised


def _digest(clip: Clip, model: object) -> str:
    state = clip.source, clip.start, clip.end, clip.channel, files_of(clip.source), model
    return hashlib.sha1(repr(state).encode()).hexdigest()


def _transcribe_task(task: tuple[dict[str, Any], str], folder: str, language: str) -> None:
    fields, file = task
    clip = replace(Clip(**fields), source=Source(**fields["source"]))
    _transcribe(clip, HERE / file, folder, language)


def _transcribe(clip: Clip, file: Path, folder: str, language: str) -> None:
    """Write the clip's pieces, or why it cannot be used."""
    try:
        write_json(file, _pieces(clip, folder, language), indent=None)
    except Unusable as problem:
        write_json(file, str(problem))


def _pieces(clip: Clip, folder: str, language: str) -> list[Piece]:
    found: list[Piece] = []
    with open_audio(clip.source, MAX_RECORDING_SECONDS) as audio:
        for start, end, samples in cutting.pieces(clip, audio):
            level = signal.speech_level(samples, cutting.RATE)
            gain = signal.SPEECH_LEVEL / max(level, SILENCE)
            words = recogniser(folder, language)(gain * samples) if level >= SILENCE else []
            found.append((start, end, words))
    return found


@cache
def recogniser(folder: str, language: str) -> "Recogniser":
    from accentkaldi.neural.recogniser import Recogniser

    return Recogniser(Path(folder), language)
