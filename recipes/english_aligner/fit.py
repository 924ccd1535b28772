"""Make the English monophones that the package ships, from PocketSphinx's English model.

    pip install pocketsphinx==5.1.1
    python recipes/english_aligner/fit.py SPEECH accentkaldi/kaldi/english_model

Frames are drawn from each of its states, carried into our features by linear regression, and
fitted with a Kaldi GMM. SPEECH is a folder of wideband WAV files, one for each of many speakers.
It needs no text, and serves only to relate the two kinds of features.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr
import sphinx_model
from _kalpy import gmm
from _kalpy.matrix import FloatVector
from sklearn.mixture import GaussianMixture

from accentkaldi.corpus.audio import signal
from accentkaldi.corpus.audio.convert import NARROW, WIDE
from accentkaldi.files import write_text
from accentkaldi.kaldi import features
from accentkaldi.kaldi.archives import to_kaldi
from accentkaldi.kaldi.lang import NOISE, SILENCE, STATES, Lang
from accentkaldi.kaldi.model import AcousticModel, Mixture
from accentkaldi.kaldi.options import describe
from accentkaldi.phonetics import arpabet

CONFIG = Path(__file__).parents[2] / "conf/mfcc.conf"
FRAMES, COMPONENTS = 4000, 12  # for each state


def paired_frames(file: Path, random: np.random.Generator) -> list[np.ndarray]:
    """The frames near speech: as PocketSphinx has them, then ours at 8 kHz and at 16 kHz."""
    audio, rate = soundfile.read(file, dtype="float32", always_2d=True)
    wide = signal.normalise(soxr.resample(audio.mean(1), rate, WIDE), WIDE).astype(np.float32)
    ours = []
    for rate in (NARROW, WIDE):
        samples = soxr.resample(wide, WIDE, rate)
        samples += features.DITHER * random.standard_normal(len(samples), np.float32)
        mfcc = features.compute_mfcc(samples, features.mfcc_options(CONFIG, rate, rate // 2))
        ours.append(features.normalise(mfcc, features.cmvn_statistics([mfcc])))
    kept = np.flatnonzero(features.near_speech(mfcc)[: min(map(len, ours))])
    theirs = sphinx_model.cepstra(samples)
    return [
        frames[kept] for frames in (sphinx_model.with_deltas(theirs - theirs[kept].mean(0)), *ours)
    ]


def draw_states(lang: Lang, random: np.random.Generator) -> list[np.ndarray]:
    """Frames of each state of each phone. Those of the noise phone are a sample of all speech."""
    model = sphinx_model.read_model()
    drawn = {
        phone: [model.draw(phone, state, FRAMES, random) for state in range(STATES)]
        for phone in (SILENCE, *arpabet.IPA)
    }
    speech = np.vstack([frames for phone in arpabet.IPA for frames in drawn[phone]])
    drawn[NOISE] = [random.choice(speech, FRAMES) for _ in range(STATES)]
    return [frames for phone in lang.phones for frames in drawn[phone]]


def model_of(mixtures: list[Mixture]) -> AcousticModel:
    """With a mixture for each state of each phone, in order."""
    model = AcousticModel.flat(len(mixtures) // STATES, np.vstack([m for _, m, _ in mixtures]))
    model.densities = gmm.AmDiagGmm()
    for weights, means, variances in (mixtures[i] for i in model.pdfs.ravel().argsort()):
        density, vector = gmm.DiagGmm(*means.shape), FloatVector()
        vector.from_numpy(weights.astype(np.float32))
        density.SetWeights(vector)
        density.SetInvVarsAndMeans(to_kaldi(1 / variances), to_kaldi(means))
        density.ComputeGconsts()
        model.densities.AddPdf(density)
    return model


def main(speech: Path, out: Path) -> None:
    random, lang = np.random.default_rng(0), Lang.of({}, arpabet.IPA)
    pairs = [paired_frames(file, random) for file in sorted(speech.glob("*.wav"))]
    theirs, *ours = map(np.vstack, zip(*pairs, strict=True))
    theirs, states = np.pad(theirs, ((0, 0), (0, 1)), constant_values=1), draw_states(lang, random)
    for rate, wanted in zip((NARROW, WIDE), ours, strict=True):
        slopes = np.linalg.lstsq(theirs, wanted)[0]
        errors, mixtures = wanted - theirs @ slopes, []
        print(
            f"{rate} Hz: R squared of the cepstra",
            (1 - errors.var(0) / wanted.var(0))[:13].round(2),
        )
        for drawn in states:
            frames = drawn @ slopes[:-1] + slopes[-1] + random.choice(errors, FRAMES)
            fitted = GaussianMixture(COMPONENTS, covariance_type="diag", tol=0.01, random_state=0)
            fitted.fit(frames)
            mixtures.append((fitted.weights_, fitted.means_, fitted.covariances_))
        folder = out / str(rate)
        lang.write_for_model(folder)
        model_of(mixtures).write(folder / "final.mdl")
        write_text(folder / "mfcc.conf", describe(features.mfcc_options(CONFIG, rate, rate // 2)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
