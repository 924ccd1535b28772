import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from accentkaldi.model.tokens.phone_classifier import PhoneClassifier
from accentkaldi.neural.frames import Frames

PHONES = pd.Index(["AA", "S"])
# Ten frames of 20 ms each: AA, silence, S.
TOKENS = pd.DataFrame({"phone": ["AA", "S"], "start": [0, 40], "end": [20, 60]})
LABELS = np.repeat([1, 0, 2], 10)


def utterance(random, noise):
    vectors = 3 * np.eye(4)[LABELS] + random.normal(0, noise, (30, 4))
    return Frames(0.01 + 0.02 * np.arange(30), vectors)


def test_posteriors_are_those_of_linear_discriminant_analysis():
    random = np.random.default_rng(0)
    utterances = [utterance(random, 2) for _ in range(30)]
    ours = PhoneClassifier.fit(PHONES, [(frames, TOKENS) for frames in utterances])
    vectors = np.concatenate([frames.vectors for frames in utterances])
    theirs = LinearDiscriminantAnalysis().fit(vectors, np.tile(LABELS, 30))
    found = np.exp(ours.log_posteriors(utterances[0]))
    assert np.allclose(found, theirs.predict_proba(utterances[0].vectors), atol=0.02)


def test_a_token_is_a_run_of_two_frames_or_more_of_one_phone():
    random = np.random.default_rng(1)
    classifier = PhoneClassifier.fit(PHONES, [(utterance(random, 0.2), TOKENS)] * 3)
    frames = utterance(random, 0.2)
    frames.vectors[15] = frames.vectors[0]  # one stray frame in the silence
    table, vectors = classifier.tokens(frames)
    assert table.to_dict("list") == TOKENS.to_dict("list")
    assert np.allclose(vectors[1], frames.vectors[20:].mean(0), atol=0.01)
