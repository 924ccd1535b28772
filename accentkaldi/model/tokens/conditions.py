"""What differs between recordings besides the accent: the room, the equipment and the voice."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from accentkaldi.corpus.audio import quality
from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, wav_file
from accentkaldi.model.tokens.augmentations import Augmentation
from accentkaldi.model.tokens.table import Tokens, group_means
from accentkaldi.model.tokens.voice import median_pitch, spectra_at, voice_sizes
from accentkaldi.phonetics.inventory import Inventory

OF_RECORDINGS = ["noise_db", "reverberation", "clipping"]
VOICE_UTTERANCES = 30  # of each speaker, for the size of their voice
PITCH_UTTERANCES = 5
IN_A_VOWEL = (0.35, 0.5, 0.65)  # where its spectrum is taken


def measure_recordings(folder: Path, utterances: Sequence[Utterance]) -> pd.DataFrame:
    """A row for each utterance, indexed by its id."""
    rows = []
    for utterance in utterances:
        samples, rate = _read(folder, utterance.id)
        powers = quality.band_powers(samples, rate)
        values = quality.noise_db(powers), quality.reverberation(powers)
        where = utterance.speaker, utterance.name, utterance.start
        rows.append((*where, *values, quality.clipping(samples)))
    columns = ["speaker", "recording", "start", *OF_RECORDINGS]
    return pd.DataFrame(rows, [utterance.id for utterance in utterances], columns)


def speaker_means(recordings: pd.DataFrame) -> pd.DataFrame:
    return recordings.groupby("speaker")[OF_RECORDINGS].mean()


def changes(
    plan: Sequence[Augmentation], before: pd.DataFrame, after: pd.DataFrame
) -> pd.DataFrame:
    """What degrading did to each one, from what `measure_recordings` found before and after."""
    originals = before.loc[[u.id for one in plan for u in one.originals], OF_RECORDINGS]
    differences = after.assign(**after[OF_RECORDINGS] - originals.to_numpy())
    sizes = pd.Series({one.name: 1 / one.degradation.speed for one in plan})
    return speaker_means(differences).assign(voice_size=sizes).reset_index()


def measure_voices(folder: Path, tokens: Tokens) -> pd.DataFrame:
    """Each speaker's pitch, and the size of their voice beside the other speakers'."""
    phones = pd.Index(sorted(tokens.table["phone"].unique()))
    vowels = phones[phones.isin(Inventory.of(phones).vowels)]
    vowels = vowels if len(vowels) else phones  # in a phone set that is not known, all will do
    pitches, spectra, said = [], [], []
    for rows in tokens.by_speaker():
        own_pitches: list[float] = []
        own_spectra, own_vowels = [], []
        for key, table in list(tokens.table.iloc[rows].groupby("utterance"))[:VOICE_UTTERANCES]:
            samples, rate = _read(folder, str(key))
            if len(own_pitches) < PITCH_UTTERANCES:
                own_pitches.append(median_pitch(samples, rate))
            vowel = vowels.get_indexer(table["phone"])
            start, end = table[["start", "end"]].to_numpy()[vowel >= 0].T * FRAME_SECONDS
            times = start + np.outer(IN_A_VOWEL, end - start)
            own_spectra.append(spectra_at(samples, rate, times.ravel()))
            own_vowels.append(np.tile(vowel[vowel >= 0], len(IN_A_VOWEL)))
        vowel = np.concatenate(own_vowels)
        pitches.append(np.median(own_pitches))
        spectra.append(group_means(np.concatenate(own_spectra), vowel, len(vowels)))
        said.append(np.bincount(vowel, minlength=len(vowels)) > 0)
    sizes = voice_sizes(np.array(spectra), np.array(said))
    return pd.DataFrame({"pitch": pitches, "voice_size": sizes}, tokens.speakers.index)


def _read(folder: Path, utterance: str) -> tuple[np.ndarray, int]:
    samples, rate = soundfile.read(wav_file(folder, utterance), dtype="float32")
    return samples, rate
