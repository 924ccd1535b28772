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

from accentkaldi.analysis.speaker_sets import plan_sets
from accentkaldi.cross_entropy.compared_phones import residual_phones
from accentkaldi.cross_entropy.distances import Comparison
from accentkaldi.cross_entropy.group_models import read_mixtures, train_model
from accentkaldi.cross_entropy.stage import read_frames
from accentkaldi.metrics.cross_entropy import PhoneStates
from accentkaldi.pipeline.tokens.fitting import read_model
from accentkaldi.store.directory import stored_settings
from accentkaldi.store.inputs import read_alignments, read_members, read_tokens
from accentkaldi.store.settings import Settings

SMALL_GROUP = 20


def sounds_of(run: Settings, speakers: pd.Index, set_size: int) -> tuple[PhoneStates, pd.DataFrame]:
    """Their phones, and how often each says each. These know nothing of the groups."""
    if run.uses_model:
        sounds = residual_phones(read_model(run.out), read_tokens(run), speakers)
        phones, tokens = sounds.phones, sounds.tokens
    else:
        speech = read_frames(run.out, speakers)
        with TemporaryDirectory() as scratch:
            train_model(
                speech.training_frames(np.ones(len(speakers)), set_size), Path(scratch), run.seed
            )
            phones, tokens = speech.statistics(read_mixtures(Path(scratch))), speech.tokens
    return phones, pd.crosstab(tokens["speaker"], tokens["phone"]).loc[speakers]


def random_splits(run: Settings, sex: pd.Series, splits: int) -> None:
    random = np.random.default_rng(run.seed)
    sounds, tables = sounds_of(run, sex.index, SMALL_GROUP // 2), []
    for _ in trange(splits, disable=None):
        design = None
        while not design or len(design.speakers) < len(sex):  # the small group may lack a sex
            small = random.permutation(len(sex)) < SMALL_GROUP
            design, _ = plan_sets(pd.Series(small, sex.index, str), sex, random)
        tables.append(Comparison.measure(*sounds, design, random).table(random))
    table = pd.concat(tables)
    above, below = (table["ci_low"] > 0).sum(), (table["ci_high"] < 0).sum()
    print(f"Americans in random groups of {SMALL_GROUP} and {len(sex) - SMALL_GROUP}:")
    print(f"  the interval covers 0 in {splits - above - below} of {splits} ({above} lie above)")
    print(f"  p is at most 0.05 in {(table['p_value'] <= 0.05).sum()} of {splits}")
    print(f"  adjusted: mean {table['adjusted'].mean():.3f}, sd {table['adjusted'].std():.3f} bits")


def by_sex(run: Settings, speakers: pd.Index) -> None:
    random = np.random.default_rng(run.seed)
    design, _ = read_members(replace(run, group_by="sex"), speakers).plan(random)
    if design:
        sounds = sounds_of(run, design.speakers, design.set_size)
        table = Comparison.measure(*sounds, design, random).table(random)
        print(f"Americans, grouped by sex:\n{table.to_string(index=False, float_format='%.3g')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--cepstral", action="store_true", help="test the paper's own distance")
    arguments = parser.parse_args()
    run = stored_settings(arguments.run, group_by="accent")
    run = replace(run, features="mfcc") if arguments.cepstral else run
    aligned = read_alignments(run.out)
    members = read_members(run, aligned.speakers.index)
    sex = members.sex[members.group == "american"]
    random_splits(run, sex, arguments.splits)
    by_sex(run, sex.index)


if __name__ == "__main__":
    main()
