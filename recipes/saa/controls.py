#!/usr/bin/env python3
"""Controls for the accent distances of a run on the Speech Accent Archive.

Random groups of Americans should be no distance apart. The sexes show how much a difference of
voice is worth. The run is only read.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from tqdm import trange

from accentkaldi.analysis.accent_distances import Comparison, Phones
from accentkaldi.analysis.speaker_sets import Design, plan_sets
from accentkaldi.kaldi.group_models import read_mixtures, train_model
from accentkaldi.pipeline.stages.groups import read_members, read_speech
from accentkaldi.store.directory import stored_settings
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.settings import Settings
from accentkaldi.tokens.speech import Speech

SMALL_GROUP = 20


def statistics(run: Settings, speech: Speech, set_size: int) -> Phones:
    """The common model knows nothing of the groups, so one serves every split."""
    with TemporaryDirectory() as scratch:
        examples = speech.examples(np.ones(len(speech.speakers)), set_size)
        train_model(examples, Path(scratch), run.seed)
        return speech.statistics(read_mixtures(Path(scratch)))


def compare(
    phones: Phones, speech: Speech, design: Design, random: np.random.Generator
) -> pd.DataFrame:
    return Comparison.measure(phones, speech.token_counts, design, random).table(random)


def random_splits(run: Settings, speech: Speech, sex: pd.Series, splits: int) -> None:
    random = np.random.default_rng(run.seed)
    phones, tables = statistics(run, speech, SMALL_GROUP // 2), []
    for _ in trange(splits, disable=None):
        design = None
        while not design or len(design.speakers) < len(sex):  # the small group may lack a sex
            small = random.permutation(len(sex)) < SMALL_GROUP
            design, _ = plan_sets(pd.Series(small, sex.index, str), sex, random)
        tables.append(compare(phones, speech, design, random))
    table = pd.concat(tables)
    above, below = (table["ci_low"] > 0).sum(), (table["ci_high"] < 0).sum()
    print(f"Americans in random groups of {SMALL_GROUP} and {len(sex) - SMALL_GROUP}:")
    print(f"  the interval covers 0 in {splits - above - below} of {splits} ({above} lie above)")
    print(f"  p is at most 0.05 in {(table['p_value'] <= 0.05).sum()} of {splits}")
    print(f"  adjusted: mean {table['adjusted'].mean():.3f}, sd {table['adjusted'].std():.3f} bits")


def by_sex(run: Settings, title: str, speakers: pd.Index) -> None:
    random = np.random.default_rng(run.seed)
    design, _ = read_members(replace(run, group_by="sex"), speakers).plan(random)
    if design:
        speech = read_speech(run.out, design.speakers)
        table = compare(statistics(run, speech, design.set_size), speech, design, random)
        print(f"{title}, grouped by sex:\n{table.to_string(index=False, float_format='%.3g')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("--splits", type=int, default=100)
    arguments = parser.parse_args()
    run = stored_settings(arguments.run, group_by="accent")
    aligned = read_alignments(run.out)
    members = read_members(run, aligned.speakers.index)
    sex = members.sex[members.group == "american"]
    random_splits(run, read_speech(run.out, sex.index), sex, arguments.splits)
    by_sex(run, "Americans", sex.index)
    by_sex(run, "All speakers", aligned.speakers.index)


if __name__ == "__main__":
    main()
