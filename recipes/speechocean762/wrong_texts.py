"""Does the test for another text spare strong accents, and still catch wrong sentences?

    python recipes/speechocean762/wrong_texts.py RUN_DIR

RUN_DIR is a finished run on the corpus's train half. This counts the utterances that
it skipped. Then it gives some utterances the text of another, and asks the run's aligner again.
The limits of the test were chosen on every second speaker, so the wrong texts go to the others.
"""

import sys
from pathlib import Path

import numpy as np

from accentkaldi.kaldi.features import stream_features
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.word_times import gather_times
from accentkaldi.pipeline.stages.align import read_aligner
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

TRIED, TEXTS = 125, 8  # utterances, and wrong texts for each


def measure(out: Path) -> None:
    utterances = read_utterances(out)
    speakers = set(sorted({u.speaker for u in utterances})[1::2])
    held_out = [u for u in utterances if u.speaker in speakers]
    aligned = gather_times(out / paths.ALI, utterances)
    for name, own in (("all speakers", utterances), ("held-out speakers", held_out)):
        skipped = [u.name for u in own if u.id not in aligned]
        print(f"right text, {name}: {len(skipped)} of {len(own)} skipped", *skipped)

    random = np.random.default_rng(0)
    chosen = {held_out[i].id: held_out[i] for i in random.permutation(len(held_out))[:TRIED]}
    aligner, caught = read_aligner(out, Lang.read(out / paths.LANG)), 0
    for key, features in stream_features(out / paths.MFCC, chosen.values()):
        texts = [u.words for u in utterances if u.words != chosen[key].words]
        for number in random.integers(len(texts), size=TEXTS):
            caught += isinstance(aligner.find(texts[number], features), str)
    print(f"wrong text, held-out speakers: {caught} of {TRIED * TEXTS} skipped")


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
