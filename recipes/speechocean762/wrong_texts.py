"""Does the test for another text spare strong accents, and still catch wrong sentences?

    python recipes/speechocean762/wrong_texts.py RUN_DIR

RUN_DIR is a finished run on the corpus's train half. This counts the utterances that
it skipped. Then it gives some utterances the text of another, and asks the run's aligner again.
The limits of the test were chosen on every second speaker, so the wrong texts go to the others.
"""

import sys
from pathlib import Path

import numpy as np

from accentkaldi.corpus.utterances import into_shards, wav_file
from accentkaldi.kaldi.features import stream_features
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline import appeal
from accentkaldi.pipeline.stages.align import read_aligner, read_results
from accentkaldi.store import paths
from accentkaldi.store.directory import stored_settings
from accentkaldi.store.prepared import read_utterances

TRIED, TEXTS = 125, 8  # utterances, and wrong texts for each


def measure(out: Path) -> None:
    utterances = read_utterances(out)
    speakers = set(sorted({u.speaker for u in utterances})[1::2])
    held_out = [u for u in utterances if u.speaker in speakers]
    results = {k: v for n, _ in into_shards(utterances) for k, v in read_results(out, n).items()}
    for name, own in (("all speakers", utterances), ("held-out speakers", held_out)):
        skipped = [u.name for u in own if "fault" in results[u.id]]
        print(f"right text, {name}: {len(skipped)} of {len(own)} skipped", *skipped)

    random, judge = np.random.default_rng(0), appeal.find_judge(stored_settings(out))
    chosen = {held_out[i].id: held_out[i] for i in random.permutation(len(held_out))[:TRIED]}
    aligner, doubted, caught = read_aligner(out, Lang.read(out / paths.LANG)), 0, 0
    for key, features in stream_features(out / paths.MFCC, chosen.values()):
        texts = [u.words for u in utterances if u.words != chosen[key].words]
        wav = wav_file(out / paths.WAVS, key)
        heard = appeal.written_down(wav, judge) if judge else ""
        for number in random.integers(len(texts), size=TEXTS):
            fails = isinstance(aligner.find(texts[number], features, wav), str)
            doubted += fails
            caught += fails and not appeal.is_alike(heard, texts[number])
    print(f"wrong text, held-out speakers: {caught} of {TRIED * TEXTS} skipped, {doubted} doubted")


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
