"""Whose speech a clip holds, and whether it is English. `run` and `identify` share these rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from accentkaldi.corpus.audio import cutting
from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.transcripts.automatic_text import (
    UNDIVIDED,
    HeardPiece,
    other_language,
    seems_english,
)
from accentkaldi.grouping import grouped

if TYPE_CHECKING:  # it takes a while to import, and only jobs need it
    from accentkaldi.neural.voices import Diariser

SEVERAL_VOICES = "Some recordings hold several voices, and each that says enough is a speaker"
NO_VOICE = "no voice is surely heard alone in it; mark the turns in a TextGrid of the same name"
# Some of a lone speaker's speech is doubted too. More than both of these is someone else's.
LEAST_DOUBTFUL_SECONDS, MOST_DOUBTFUL_SHARE = 1, 0.2


class Division(NamedTuple):
    pieces: Iterable[tuple[int, cutting.Piece]]  # each with its voice: from 1, or else UNDIVIDED
    doubtful_seconds: float  # of speech that is in no piece


def is_one_speakers(clip: Clip) -> bool:
    """A turn or a segment is, and so is an utterance to which Kaldi's utt2spk gives a speaker."""
    return bool(clip.segment) or clip.key not in ("", clip.speaker)


def divide(samples: np.ndarray, diariser: "Diariser", start: float = 0.0) -> Division:
    """Mono samples at 16 kHz, from `start` seconds into their recording, in pieces of one voice.

    Voices are numbered wherever someone else may be heard, even if only one can be measured.
    """
    voices, doubtful = diariser(samples)
    total = doubtful + sum(end - begin for turns in voices for begin, end in turns)
    alone = len(voices) == 1 and doubtful < max(LEAST_DOUBTFUL_SECONDS, MOST_DOUBTFUL_SHARE * total)
    pieces = [
        (UNDIVIDED if alone else number, piece)
        for number, turns in enumerate(voices, 1)
        for turn in turns
        for piece in cutting.pieces_of(samples, start, *(round(start + t, 2) for t in turn))
    ]
    return Division(pieces, doubtful)


def voice_of(clip: Clip, voice: int) -> Clip:
    """The clip as one of its voices' own. NAME_voiceN names both the speaker and the utterance."""
    name = f"{clip.name}_voice{voice}"
    return clip if voice == UNDIVIDED else replace(clip, speaker=name, segment=name)


def other_languages(heard: Mapping[Clip, Sequence[HeardPiece]]) -> dict[Clip, str]:
    """Whisper's code for each clip that is surely not in English.

    A clip that is too short to judge alone is judged with the rest of its speaker's.
    """
    found = {}
    for clips in grouped(heard, lambda clip: clip.speaker).values():
        usual = other_language([piece for clip in clips for piece in heard[clip]])
        for clip in clips:
            if (code := usual or other_language(heard[clip])) and not seems_english(heard[clip]):
                found[clip] = code
    return found


@cache
def load_diariser(*models: str) -> "Diariser":
    """From the files of `find_voice_models`."""
    from accentkaldi.neural.voices import Diariser

    return Diariser(*map(Path, models))
