"""Give a text to the recordings that have none, and a speaker to each of their voices."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from accentkaldi.corpus.audio.convert import MAX_SECONDS
from accentkaldi.corpus.kaldi_data import utterance_id
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.prepare import Script
from accentkaldi.corpus.transcripts import automatic_text
from accentkaldi.corpus.transcripts.automatic_text import UNDIVIDED, HeardPiece
from accentkaldi.errors import first_few
from accentkaldi.grouping import grouped
from accentkaldi.phonetics import espeak, languages
from accentkaldi.pipeline.clips.speech_to_text import Recognised, recognise
from accentkaldi.pipeline.clips.voices import (
    LEAST_DOUBTFUL_SECONDS,
    NO_VOICE,
    SEVERAL_VOICES,
    other_languages,
    voice_of,
)
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import paths

NO_SPEECH = "it has no text, and no speech was recognised in it"

Voices = dict[Clip, list[HeardPiece]]  # a clip for each voice, which spans all that it was found in


def with_text(run: Run, clips: list[Clip], script: Script, findings: Findings) -> list[Clip]:
    """The clips that have a text, and then the automatic ones that replace the rest."""
    given = {clip: words for clip in clips if (words := script.words(clip)) is not None}
    if len(given) == len(clips):
        return clips
    recognised = recognise(run, [clip for clip in clips if clip not in given], findings)
    voices = _by_voice(recognised, findings)
    if run.settings.language == espeak.ENGLISH:  # whoever names a language knows better
        for clip, code in other_languages(voices).items():
            findings.skip(clip.label, another_language(code))
            del voices[clip]
    texts = {c: automatic_text.all_words(heard, script.vocabulary) for c, heard in voices.items()}
    passage = automatic_text.agreed_passage([*given.values(), *texts.values()])
    doubtful = Counter[str]()  # seconds, by the recording
    for clip, found in recognised.items():
        doubtful[clip.name] += round(found.doubtful_seconds) if found.pieces else 0
    made, unheard = [], []
    for clip, pieces in voices.items():
        whole = recognised.get(clip)  # if it has only this voice
        end = whole.end if whole and whole.end - clip.start <= MAX_SECONDS else None
        if end and passage and automatic_text.is_reading_of(passage, texts[clip]):
            made.append(replace(clip, text=" ".join(passage), end=end, automatic=True))
            del doubtful[clip.name]  # all of it is aligned to the passage
            continue
        if end and clip.key:  # a lab's utterance stays one, so that its id is the lab's own
            said = automatic_text.as_one_clip(clip, end, pieces)
        else:
            said = automatic_text.as_clips(clip, pieces)
        if said:
            made += said
            unheard += [
                f"{clip.name} ({piece.start:.0f} to {piece.end:.0f} s)"
                for piece in pieces
                if not automatic_text.as_text(piece.words)
            ]
        else:
            findings.skip(clip.label, NO_SPEECH)
    if lost := [f"{name} ({seconds} s)" for name, seconds in doubtful.items() if seconds]:
        note = "Speech that overlaps, or that may be someone else's, is left out"
        findings.notes.append(f"{note}: {first_few(lost)}.")
    if unheard:
        findings.notes.append(f"No word was recognised in these parts: {first_few(unheard)}.")
    if made:
        findings.notes += _notes(made, passage, Path(run.settings.recogniser).name)
    return [*given, *made]


@cache
def another_language(code: str) -> str:
    """Why speech is skipped, given Whisper's code for its language."""
    name = languages.NAMES.get(code, code)
    how = (
        f"make a run with --language {code}"
        if espeak.knows(code)
        else "give a text and a --lexicon"
    )
    return (
        f"it seems to be in {name}. To measure {name}, {how}; if it is in English, give it a text"
    )


def _by_voice(recognised: dict[Clip, Recognised], findings: Findings) -> Voices:
    """Voices are named as they will be if their TextGrid is given back."""
    voices: Voices = {}
    several = []
    for clip, found in recognised.items():
        if not found.pieces:
            has_speech = found.doubtful_seconds >= LEAST_DOUBTFUL_SECONDS
            findings.skip(clip.label, NO_VOICE if has_speech else NO_SPEECH)
        for number, pieces in grouped(found.pieces, lambda piece: piece.voice).items():
            voices[voice := voice_of(clip, number)] = pieces
            several += [] if number == UNDIVIDED else [voice.speaker]
    if several:
        findings.notes.append(f"{SEVERAL_VOICES}: {first_few(several)}.")
    return voices


def _notes(made: list[Clip], passage: tuple[str, ...] | None, model: str) -> list[str]:
    how = (
        f"To correct it, copy {paths.KALDI_DATA}/text to your data directory, and edit it there"
        if all(clip.key == utterance_id(clip) for clip in made)
        else f"To correct the words of one, or who says them, copy its TextGrid from "
        f"{paths.AUTOMATIC_TEXT} to beside the recording, and edit it there"
    )
    notes = [
        f"The text of these recordings is automatic, by {model}: "
        f"{first_few(sorted({clip.name for clip in made}))}. {how}. "
        "Words in brackets were unsure, and are not measured."
    ]
    if passage and (readings := sum(clip.text == " ".join(passage) for clip in made)):
        notes.append(
            f"Most recordings are of one passage, so {readings} were given the words on which the "
            f"transcripts agree: {' '.join(passage)}."
        )
    return notes
