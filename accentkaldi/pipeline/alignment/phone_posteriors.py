"""What the speech model's phone classifier hears, which the aligner adds to its own scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance
from accentkaldi.files import read_arrays
from accentkaldi.kaldi.lang import SILENCE, Lang
from accentkaldi.model.tokens.phone_classifier import PhoneClassifier
from accentkaldi.neural.frames import Frames
from accentkaldi.phonetics.respelling import in_ipa, nearest
from accentkaldi.pipeline.clips.encoding import Encoding
from accentkaldi.store import paths

LOGIT_SCALE = 0.2  # the classifier is too sure of itself
FILLER_NATS = 2.5  # a frame, by which a filler is less likely than the likeliest phone


@dataclass(frozen=True)
class PhonePosteriors:
    out: Path
    classifier: PhoneClassifier
    columns: np.ndarray  # the class of each of the lang's phones; -1, if none, is the filler's
    suffix: str  # of the files of frames

    @staticmethod
    def prepare(
        encoding: Encoding, classifier: PhoneClassifier, utterances: Sequence[Utterance]
    ) -> None:
        """Compute the frames, and write what the jobs read."""
        out, classes = encoding.run.out, classifier.phones
        encoding.fill({paths.WAVS: utterances})
        phones = Lang.read(out / paths.LANG).phones
        ours, theirs = in_ipa(phones[2:]), in_ipa(classes[1:].to_list())
        stand_in = {p: nearest(ipa, theirs) for p, ipa in ours.items() if theirs}
        stand_in |= {SILENCE: classes[0]} | {name: name for name in classes}
        columns = classes.get_indexer([stand_in.get(phone) for phone in phones])
        classifier.write(
            out / paths.ALIGNING_CLASSIFIER, columns=columns, suffix=np.array(encoding.cache.suffix)
        )

    @classmethod
    def read(cls, out: Path) -> Self | None:
        if not (path := out / paths.ALIGNING_CLASSIFIER).exists():
            return None
        saved = read_arrays(path)
        return cls(out, PhoneClassifier.read(path), saved["columns"], str(saved["suffix"]))

    def __call__(self, utterance: Utterance, length: int) -> np.ndarray:
        """Log posteriors, as (`length` of Kaldi's frames, the lang's phones)."""
        frames = Frames(
            **read_arrays(self.out / paths.FRAME_CACHE / (utterance.digest + self.suffix))
        )
        scores = self.classifier.log_posteriors(frames, LOGIT_SCALE)
        scores = np.column_stack([scores, scores[:, 1:].max(1) - FILLER_NATS])[:, self.columns]
        edges = (frames.times[1:] + frames.times[:-1]) / 2
        return scores[np.searchsorted(edges, (np.arange(length) + 0.5) * FRAME_SECONDS)]
