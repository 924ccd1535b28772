"""The formants of one speaker's vowels, from Praat's Burg tracker at a ceiling that suits them.

A ceiling that is too low splits a formant in two, and one that is too high merges two. Either
way the tracks jump about and their peaks widen. So each ceiling is tried on some of the speaker's
vowels, to find the one with the smoothest tracks and the sharpest peaks. A measurement is the
median of three, at that ceiling and just below and above it, which outvotes a slip of any one.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
import soxr
from parselmouth.praat import call

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, by_speaker, wav_file

POINTS = np.array([0.2, 0.35, 0.5, 0.65, 0.8])  # shares of a vowel's duration
MIDDLE = 2
WINDOW_SECONDS = 0.025  # Praat's Gaussian window reaches over twice this
PRE_EMPHASIS_HZ = 200
SPACINGS_HZ = np.arange(900, 1501, 100)  # between formants: from a tall man's to a small child's
# The half is a real pole, which takes up the slope of the spectrum.
WIDEBAND_FORMANTS, NARROWBAND_FORMANTS = 4.5, 3.5
TRIAL_VOWELS = 30
VOTING_CEILINGS = np.array([0.9, 1, 1.1])  # as multiples of the best
ROUGHNESS_WEIGHT = 10  # against log bandwidth
MISSING_WIDTH_HZ = 8000

WIDEST_REACH = 1.7  # of 2 F1 + F2, as a multiple of the speaker's usual F3; [æ] reaches 1.4
SHORTEST_SECONDS = 0.05  # a shorter vowel is all transition
VOICE_BELOW_HZ = 1500
FAINTEST_DB = -20  # against the speaker's usual vowel; a fainter one is whispered or not there

# f1 is at the middle of the vowel, and f1_20 a fifth of the way through it.
COLUMNS = [f"f{n}_{100 * point:.0f}".removesuffix("_50") for point in POINTS for n in (1, 2, 3)]
COLUMNS.append("ceiling")  # the speaker's


def excerpts(samples: np.ndarray, rate: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(vowels, POINTS, samples): the audio that each measurement needs. Times are in seconds."""
    length = round(2 * WINDOW_SECONDS * rate)
    centres = np.rint(rate * (starts[:, None] + POINTS * (ends - starts)[:, None])).astype(int)
    return samples.take(centres[..., None] + np.arange(length) - length // 2, mode="clip")


def measure_formants(
    vowels: np.ndarray, seconds: np.ndarray, rate: int
) -> tuple[np.ndarray, float]:
    """F1 to F3 in Hz as (vowels, POINTS, 3), NaN where they cannot be measured, and the ceiling.

    `vowels` holds the `excerpts` of one speaker, and `seconds` their durations.
    """
    formants = np.full((*vowels.shape[:2], 3), np.nan)
    usable = np.flatnonzero((seconds >= SHORTEST_SECONDS) & _voiced(vowels[:, MIDDLE], rate))
    if not len(usable):
        return formants, np.nan
    longest = usable[np.argsort(-seconds[usable], kind="stable")]
    longer_half = longest[: max(len(longest) // 2, TRIAL_VOWELS)]
    trial = vowels[longer_half[:: ceil(len(longer_half) / TRIAL_VOWELS)]]
    best = min(_trackers(rate), key=lambda tracker: tracker.badness(trial))
    voters = [replace(best, ceiling=min(hz, rate / 2)) for hz in VOTING_CEILINGS * best.ceiling]
    tracks = {voter: voter.track(vowels[usable]) for voter in set(voters)}
    formants[usable] = np.sort([tracks[voter] for voter in voters], axis=0)[1]  # NaN sorts last
    f1, f2, f3 = np.moveaxis(formants, 2, 0)
    if np.isfinite(f3).any():  # where F1 was missed, F2 and F3 pass for a vowel that cannot be said
        formants[2 * f1 + f2 > WIDEST_REACH * np.nanmedian(f3)] = np.nan
    return formants, best.ceiling


@dataclass(frozen=True)
class Tracker:
    rate: int
    formants: float  # that it looks for below the ceiling
    ceiling: float

    def track(self, vowels: np.ndarray) -> np.ndarray:
        """F1 to F3, as (vowels, POINTS, 3)."""
        return _frequencies(self._analyse(vowels))

    def badness(self, vowels: np.ndarray) -> float:
        """A formant that was not found counts as very rough and very wide."""
        found = self._analyse(vowels)
        roughness = np.nan_to_num(np.abs(np.diff(np.log(_frequencies(found)), 2, axis=1)), nan=1)
        widths = [found.get_bandwidth_at_time(n, time) for time in found.xs() for n in (1, 2, 3)]
        width = np.log(np.nan_to_num(widths, nan=MISSING_WIDTH_HZ))
        return float(ROUGHNESS_WEIGHT * roughness.mean() + width.mean())

    def _analyse(self, vowels: np.ndarray) -> parselmouth.Formant:
        """The excerpts are laid end to end, so that one call to Praat gives one frame for each."""
        joined, rate = np.pad(vowels.ravel().astype(float), vowels.shape[-1] // 4), 2 * self.ceiling
        return parselmouth.Sound(soxr.resample(joined, self.rate, rate), rate).to_formant_burg(
            2 * WINDOW_SECONDS, self.formants, self.ceiling, WINDOW_SECONDS, PRE_EMPHASIS_HZ
        )


def _frequencies(found: parselmouth.Formant) -> np.ndarray:
    hertz = np.column_stack([call(found, "To Matrix", n).values[0] for n in (1, 2, 3)])
    return np.where(hertz > 0, hertz, np.nan).reshape(-1, len(POINTS), 3)


def _trackers(rate: int) -> list[Tracker]:
    wide = rate / 2 >= WIDEBAND_FORMANTS * SPACINGS_HZ[-1]
    formants = WIDEBAND_FORMANTS if wide else NARROWBAND_FORMANTS
    ceilings = np.unique(np.minimum(formants * SPACINGS_HZ, rate / 2))
    return [Tracker(rate, formants, ceiling) for ceiling in ceilings.tolist()]


def _voiced(middles: np.ndarray, rate: int) -> np.ndarray:
    length = middles.shape[1]
    spectra = np.abs(np.fft.rfft(middles * np.hanning(length))) ** 2
    power = spectra[:, 2 : VOICE_BELOW_HZ * length // rate].sum(1)
    return power > 10 ** (FAINTEST_DB / 10) * np.median(power)


def track_vowels(
    audio: Path, utterances: Iterable[Utterance], spans: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """`spans` has the first and last frames of each utterance's vowels, as (vowels, 2).

    Returns (vowels, COLUMNS) in Hz for each utterance.
    """
    found: dict[str, np.ndarray] = {}
    for said in by_speaker(u for u in utterances if u.id in spans).values():
        keys = [u.id for u in said]
        times, parts = [spans[key] * FRAME_SECONDS for key in keys], []
        for key, edges in zip(keys, times, strict=True):
            samples, rate = soundfile.read(wav_file(audio, key), dtype="float32")
            parts.append(excerpts(samples, rate, *edges.T))
        seconds = np.diff(np.concatenate(times))[:, 0].round(3)
        formants, ceiling = measure_formants(np.concatenate(parts), seconds, rate)
        rows = np.column_stack([formants.reshape(len(seconds), -1), np.full(len(seconds), ceiling)])
        ends = np.cumsum([len(edges) for edges in times])
        found |= dict(zip(keys, np.split(rows.round().astype(np.float32), ends[:-1]), strict=True))
    return found
