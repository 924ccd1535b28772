"""Give a text to the recordings that have none, and a speaker to each of their voices."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.audio.convert import MAX_SECONDS
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.prepare import Script
from accentkaldi.corpus.transcripts import automatic_text
from accentkaldi.corpus.transcripts.automatic_text import HeardPiece
from accentkaldi.errors import first_few
from accentkaldi.neural.recogniser_files import language_name
from accentkaldi.phonetics.espeak import ENGLISH
from accentkaldi.pipeline.clips.speech_to_text import Recognised, recognise
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import paths

NO_SPEECH = "it has no text, and no speech was recognised in it"
NO_VOICE = "no voice is surely heard alone in it; mark the turns in a TextGrid of the same name"
ANOTHER_LANGUAGE = (
    "it seems to be in {name}. To measure {name}, make a run with --language {code}; if it is in "
    "English, give it a text"
)

Voices = dict[Clip, list[HeardPiece]]  # a clip for each voice, which spans all that it was found in


def with_text(run: Run, clips: list[Clip], script: Script, findings: Findings) -> list[Clip]:
    """The clips that have a text, and then the automatic ones that replace the rest."""
    given = {clip: words for clip in clips if (words := script.words(clip)) is not None}
    if len(given) == len(clips):
        return clips
    recognised = recognise(run, [clip for clip in clips if clip not in given], findings)
    voices = _by_voice(recognised, findings)
    if run.settings.language == ENGLISH:  # whoever names a language knows better than Whisper
        voices = _in_english(voices, findings)
    texts = {c: automatic_text.all_words(heard, script.vocabulary) for c, heard in voices.items()}
    passage = automatic_text.agreed_passage([*given.values(), *texts.values()])
    doubtful = {c: found.doubtful_seconds for c, found in recognised.items() if found.pieces}
    made = []
    for clip, pieces in voices.items():
        whole = recognised.get(clip)  # if it has only this voice
        if (
            passage
            and whole
            and whole.end - clip.start <= MAX_SECONDS
            and automatic_text.is_reading_of(passage, texts[clip])
        ):
            made.append(replace(clip, text=" ".join(passage), end=whole.end, automatic=True))
            del doubtful[clip]  # all of it is aligned to the passage
        elif pieces_said := automatic_text.as_clips(clip, pieces):
            made += pieces_said
        else:
            findings.skip(clip.label, NO_SPEECH)
    if lost := [f"{c.name} ({seconds:.0f} s)" for c, seconds in doubtful.items() if seconds >= 1]:
        note = "Speech that overlaps, or that may be someone else's, is left out"
        findings.notes.append(f"{note}: {first_few(lost)}.")
    if made:
        findings.notes += _notes(made, passage, Path(run.settings.recogniser).name)
    return [*given, *made]


def _by_voice(recognised: dict[Clip, Recognised], findings: Findings) -> Voices:
    """Voices are named as they will be if their TextGrid is given back."""
    voices: Voices = {}
    several = []
    for clip, found in recognised.items():
        numbers = sorted({piece.voice for piece in found.pieces if piece.words})
        if not found.pieces and found.doubtful_seconds >= 1:
            findings.skip(clip.label, NO_VOICE)
        elif len(numbers) < 2:
            voices[clip] = found.pieces
        else:
            for name, number in enumerate(numbers, 1):
                voice = replace(clip, speaker=f"{clip.name}_voice{name}", segment=f"voice{name}")
                voices[voice] = [piece for piece in found.pieces if piece.voice == number]
                several.append(voice.speaker)
    if several:
        note = "Some recordings hold several voices, and each is a speaker of its own"
        findings.notes.append(f"{note}: {first_few(several)}.")
    return voices


def _in_english(voices: Voices, findings: Findings) -> Voices:
    """A clip that is too short to judge alone is judged with the rest of its speaker's."""
    by_speaker: dict[str, list[HeardPiece]] = defaultdict(list)
    for clip, pieces in voices.items():
        by_speaker[clip.speaker] += pieces
    theirs = {name: automatic_text.other_language(heard) for name, heard in by_speaker.items()}
    kept = {}
    for clip, pieces in voices.items():
        code = theirs[clip.speaker] or automatic_text.other_language(pieces)
        if code and not automatic_text.seems_english(pieces):
            findings.skip(clip.label, ANOTHER_LANGUAGE.format(name=language_name(code), code=code))
        else:
            kept[clip] = pieces
    return kept


def _notes(made: list[Clip], passage: tuple[str, ...] | None, model: str) -> list[str]:
    notes = [
        f"The text of these recordings is automatic, by {model}: "
        f"{first_few(sorted({clip.name for clip in made}))}. To correct the words of one, or who "
        f"says them, copy its TextGrid from {paths.AUTOMATIC_TEXT} to beside the recording, and "
        "edit it there. Words in brackets were unsure, and are not measured."
    ]
    if passage and (readings := sum(clip.text == " ".join(passage) for clip in made)):
        notes.append(
            f"Most recordings are of one passage, so {readings} were given the words on which the "
            f"transcripts agree: {' '.join(passage)}."
        )
    return notes
