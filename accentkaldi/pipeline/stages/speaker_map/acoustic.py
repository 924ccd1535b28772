"""The profiles that the audio alone gives."""

import numpy as np

from accentkaldi.analysis.accent_factors import FEWEST_SPEAKERS, AccentFactors
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.metrics.profiles import Profiles
from accentkaldi.pipeline.stages.speaker_map.speakers import Speakers

FACTORS, SCORES = "exp/speaker_map/factors.npz", "exp/speaker_map/factor_scores.npz"


def acoustic_profiles(speakers: Speakers) -> Profiles:
    run, profiles = speakers.run, speakers.profiles
    if speakers.old.stop < FEWEST_SPEAKERS:
        return profiles
    similarities = profiles[speakers.new].similarities(profiles[speakers.old])
    if not run.base:
        fitted = AccentFactors.fit(similarities, profiles.mean_lengths())
        write_arrays(run.out / FACTORS, **vars(fitted))
    factors = AccentFactors(**read_arrays(run.trained / FACTORS))
    scores = factors.scores(similarities)
    write_arrays(run.out / SCORES, scores=scores)
    if run.base:
        scores = np.concatenate([read_arrays(run.base / SCORES)["scores"], scores])
    return factors.emphasise(profiles, scores, speakers.tempo)
