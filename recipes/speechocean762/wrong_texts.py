"""Does the check of the text spare strong accents, and still catch wrong sentences?

    python recipes/speechocean762/wrong_texts.py RUN_DIR

RUN_DIR is the output of `run` or `place`, on any corpus of sentences. This counts the utterances
that its aligner skipped. Then it gives some utterances the text of another, and asks it again.
The check was tuned on every second speaker of speechocean762, so the wrong texts go to the others.
"""

import sys
from pathlib import Path

import numpy as np

from accentkaldi.kaldi.features import stream_features
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.word_times import gather_times
from accentkaldi.pipeline.alignment.phone_posteriors import PhonePosteriors
from accentkaldi.pipeline.stages.align import read_aligner
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

TRIED, TEXTS = 250, 4  # utterances, and wrong texts for each


def measure(out: Path) -> None:
    utterances = read_utterances(out)
    speakers = set(sorted({u.speaker for u in utterances})[1::2])
    held_out = [u for u in utterances if u.speaker in speakers]
    aligned = gather_times(out / paths.ALI, utterances)
    for name, own in (("all speakers", utterances), ("held-out speakers", held_out)):
        skipped = [u.name for u in own if u.id not in aligned]
        print(f"right text, {name}: {len(skipped)} of {len(own)} skipped", *skipped)

    random, caught = np.random.default_rng(0), []
    chosen = {held_out[i].id: held_out[i] for i in random.permutation(len(held_out))[:TRIED]}
    aligner, posteriors = read_aligner(out, Lang.read(out / paths.LANG)), PhonePosteriors.read(out)
    for key, features in stream_features(out / paths.MFCC, chosen.values()):
        texts = [u.words for u in utterances if u.words != chosen[key].words]
        heard = posteriors(chosen[key], len(features)) if posteriors else None
        for number in random.integers(len(texts), size=TEXTS):
            caught.append(isinstance(aligner.find(texts[number], features, heard), str))
    print(f"wrong text, held-out speakers: {sum(caught)} of {len(caught)} skipped")


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
