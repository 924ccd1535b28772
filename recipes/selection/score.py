#!/usr/bin/env python3
"""Is a recogniser better for being trained on the speakers that `select --like` picks?

It takes a finished run on the archive that had --extractor none, and only reads it. Half of each
accent's speakers are kept for testing. `select` sees only the others, and knows the accent of five.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

from accentkaldi import Reference, open_run
from accentkaldi.asr.word_errors import phone_errors
from accentkaldi.cli.commands.select import Candidates
from accentkaldi.cross_entropy.aligned_frames import AlignedFrames
from accentkaldi.cross_entropy.group_models import train_model
from accentkaldi.cross_entropy.phone_loop import PhoneLoop
from accentkaldi.cross_entropy.stage import read_frames

TARGETS = ("british", "australian", "arabic", "mandarin", "spanish")
LABELLED, TRAINERS, RANDOM_DRAWS = 5, 16, 5


def error_rates(speech: AlignedFrames, trainers: pd.Index, tested: pd.Index) -> pd.Series:
    """Of each tested speaker, in percent, by Kaldi monophones with no language model."""
    with TemporaryDirectory() as folder:
        train_model(
            speech.training_frames(speech.speakers.isin(trainers) * 1.0), Path(folder), seed=0
        )
        recogniser, rates = PhoneLoop(Path(folder)), {}
    for name in tested:
        frames = speech.features[speech.speaker == speech.speakers.get_loc(name)]
        spoken = speech.tokens["phone"][speech.tokens["speaker"] == name].to_list()
        rates[name] = 100 * phone_errors(spoken, recogniser.decode(frames)[0]) / len(spoken)
    return pd.Series(rates)


def with_interval(values: pd.Series) -> str:
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return f"{values.mean():5.1f} ({low:.1f} to {high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    run, random = open_run(parser.parse_args().run), np.random.default_rng(0)
    table = run.speaker_table.sample(frac=1, random_state=random)
    accent = table["accent"].fillna(table["native_language"])
    is_tested = accent.groupby(accent).cumcount() % 2 == 1
    pool, known = table[~is_tested], accent[~is_tested].groupby(accent).head(LABELLED)

    corpus = replace(run.corpus, transcripts=None, ipa=None, reference_speakers=())
    tokens = replace(run.speech, table=run.speech.table.drop(columns="f1")).select(pool.index)
    found = Reference.fit(corpus, tokens).measure(corpus, tokens)
    utterances = found.utterances.set_index("utterance").join(known.rename("accent"), on="speaker")
    vectors = found.embeddings, found.utterance_embeddings
    candidates = Candidates(utterances, *vectors, utterances["speaker"])
    speech = read_frames(run.directory, table.index)

    print("target, speakers tested, picked of that accent, selected, random, difference")
    for target in TARGETS:
        picked = pd.Index(utterances["speaker"][candidates.like(target)].unique()[:TRAINERS])
        tested, sexes = (
            accent.index[is_tested & (accent == target)],
            pool["sex"][picked].value_counts(),
        )
        draws = (
            pd.concat(
                pool[pool["sex"] == sex].sample(n, random_state=random) for sex, n in sexes.items()
            )
            for _ in range(RANDOM_DRAWS)
        )
        selected = error_rates(speech, picked, tested)
        chance = sum(error_rates(speech, own.index, tested) for own in draws) / RANDOM_DRAWS
        figures = map(with_interval, (selected, chance, selected - chance))
        print(
            f"{target:11}{len(tested):3}{(accent[picked] == target).sum():4}", *figures, sep="   "
        )


if __name__ == "__main__":
    main()
