#!/usr/bin/env python3
"""How far the variants and the signed differences can be trusted.

It takes a finished run on the archive that had --group-by accent and --ipa, and only reads it.
Variants are found without the transcripts and with them, and both are checked against them. The
constants were chosen on one half of the speakers, so each figure is given for both halves.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi import Parameters, open_run
from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.sounds.calibration import transcribed_tokens
from accentkaldi.sounds.description import Description, Sounds, between_groups

# The phones of each sound, and the words in which it is scored
SOUNDS = {
    "r": (["R", "ER"], ["her", "brother", "store"]),
    "th": (["TH"], ["things", "thick", "three"]),
    "dh": (["DH"], ["these", "the"]),
}
BINS = [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
DRAWS = 100


def describe(title: str, corpus: Corpus, tokens: Tokens) -> Description:
    start = time.process_time()
    sounds = Sounds.fit(
        corpus, tokens, PhoneModel.fit(tokens, Parameters()), None, Parameters(), Evaluation()
    )
    found = sounds.describe(tokens)
    print(f"\n{title}: {time.process_time() - start:.0f} CPU seconds")
    return found


def labelled(tokens: Tokens, found: Description, said: pd.Series) -> pd.DataFrame:
    """The transcribed tokens, with what was `said`, and whether we and they have a variant."""
    table = tokens.table[["speaker", "word", "phone"]].join(found.tokens).assign(said=said)
    table = table.assign(ours=table["heard"] != table["phone"], theirs=said != table["phone"])
    return table[said.notna()]


def of_sound(table: pd.DataFrame, sound: str) -> pd.DataFrame:
    phones, words = SOUNDS[sound]
    own = table[table["phone"].isin(phones) & table["word"].isin(words)]
    return own[(own["word"] != "brother") | (own["phone"] == "ER")]


def accuracy(table: pd.DataFrame, tuning: pd.Index) -> None:
    tuned = table["speaker"].isin(tuning)
    for name, part in {"tuning half": table[tuned], "other half": table[~tuned]}.items():
        for sound in SOUNDS:
            own = of_sound(part, sound)
            balanced = (own["ours"] == own["theirs"]).groupby(own["theirs"]).mean().mean()
            rates = own.groupby("speaker")[["ours", "theirs"]].mean()
            r = rates["ours"].corr(rates["theirs"])
            print(f"  {name}, {sound}: balanced accuracy {balanced:.3f}, speakers' rates r {r:.3f}")
    other = table[~tuned].assign(right=table["heard"] == table["said"])
    for name, own in other.groupby(other["ours"].map({True: "a variant", False: "as listed"})):
        bins = own.groupby(pd.cut(own["heard_probability"], BINS))
        means = bins[["heard_probability", "right"]].mean().assign(tokens=bins.size())
        print(f"  Labels of the other half that say {name}: {own['right'].mean():.3f} are right")
        print(means.round(3).to_string())


def rates(table: pd.DataFrame) -> None:
    for sound in SOUNDS:
        ours, theirs = of_sound(table, sound)[["ours", "theirs"]].mean()
        print(f"  {sound} is changed in {ours:.3f} of tokens; in the transcripts, {theirs:.3f}")


def findings(found: Description, speakers: pd.DataFrame) -> None:
    natives = speakers.dropna(subset="accent")
    table = between_groups(found.measures, natives["accent"], natives["sex"])
    asked = table[table["sound"].isin(["r dropped", "BATH"]) & (table["group_a"] == "american")]
    print(asked.round(3).to_string(index=False))


def false_findings(found: Description, speakers: pd.DataFrame) -> None:
    americans, random = speakers[speakers["accent"] == "american"], np.random.default_rng(0)
    measures, quiet = found.measures[found.measures["speaker"].isin(americans.index)], 0
    for _ in range(DRAWS):
        halves = pd.Series(random.permutation(len(americans)) % 2, americans.index)
        quiet += between_groups(measures, halves, americans["sex"])["direction"].isna().all()
    print(f"  Random halves of the Americans differ in nothing in {quiet} of {DRAWS} draws")
    differs = found.differences.groupby("speaker")["direction"].count() > 0
    shares = differs.groupby(speakers["accent"].fillna("others")).mean().round(3)
    print(f"  Speakers who differ from the reference in anything: {shares.to_dict()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    results = open_run(parser.parse_args().run)
    corpus, tokens = results.corpus, results.speech
    names, untaught = tokens.speakers.index, replace(corpus, ipa=None)
    speakers = corpus.speaker_table.reindex(names)
    said = transcribed_tokens(tokens, corpus.ipa, corpus.lexicon)
    tuning = names[np.random.default_rng(0).permutation(len(names)) % 2 == 0]
    for title, own in {"Without transcripts": untaught, "With transcripts": corpus}.items():
        found = describe(title, own, tokens)
        accuracy(labelled(tokens, found, said), tuning)
        findings(found, speakers)
        false_findings(found, speakers)


if __name__ == "__main__":
    main()
