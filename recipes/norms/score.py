#!/usr/bin/env python3
"""How often speakers who are not in the norms get a clear difference, and whether it is true.

It takes what fit.py takes, after fit.py, and a run on speechocean762's train half. No figure of a
speaker depends on the others in their run, but for the aligner's adaptation.
"""

import argparse
from pathlib import Path

import pandas as pd
from fit import KINDS, describe, observe, read_run, runs_of

from accentkaldi.model.extractors.extractor import SHIPPED
from accentkaldi.model.storage import schema
from accentkaldi.sounds.calibration import transcribed_tokens
from accentkaldi.sounds.native_norms import USUAL_TESTS, NativeNorms
from accentkaldi.sounds.variants import Variants

FOLDS = 3
STRANGERS = ["allsstar", "vctk", "librispeech"]


def report(title, table):
    tests = table.groupby("speaker")["p_corrected"].count()
    clear, tested, full = table.dropna(subset="direction"), tests > 0, tests >= USUAL_TESTS
    found, kinds = tests.index.isin(clear["speaker"]), clear.groupby("measure")["speaker"].nunique()
    print(
        f"  {title}: {found.sum()} of {tested.sum()} ({found[tested].mean():.0%}); with "
        f"{USUAL_TESTS} tests or more, {found[full].sum()} of {full.sum()}; in {kinds.to_dict()}"
    )


def in_folds(accent, runs, detectors):
    """The differences of everyone in the runs, by norms that were fitted without their fold.

    `detectors` gives the variants for a fold, from the names of those who are in it.
    """
    names = {kind: read_run(run)[1].speakers.index for kind, run in runs.items()}
    voices, found = sorted(set().union(*names.values())), []
    for fold in range(FOLDS):
        unseen = voices[fold::FOLDS]
        variants = detectors(unseen)
        observed = observe(accent, runs, variants)
        norms = NativeNorms.fit(accent, observed[~observed["voice"].isin(unseen)])
        for kind, run in runs.items():
            found.append(describe(run, variants, unseen, norms).differences.assign(kind=kind))
    return pd.concat(found)


def transcribed_rates(variants, corpus, tokens):
    """By speaker and variant, its rate in the IPA transcripts."""
    said = transcribed_tokens(tokens, corpus.ipa, corpus.lexicon)
    uses, changes = variants.hear(tokens)[1], {c.name: c.heard for c in variants.changes}
    rows = tokens.table[["speaker", "phone"]].assign(said=said).iloc[uses["row"]]
    rows = rows.assign(sound=uses["variant"].to_numpy()).dropna()
    rows["used"] = [changes[row.sound][row.phone] == row.said for row in rows.itertuples()]
    return rows.groupby(["speaker", "sound"])["used"].mean()


def confirm(found, rates, americans):
    """A difference is borne out if the transcript departs from the Americans' in its direction."""
    usual = rates[rates.index.isin(americans, level="speaker")].groupby("sound").mean()
    gaps = rates.sub(usual, level="sound").rename("gap")
    clear = found.query("measure == 'variant'").dropna(subset="direction")
    clear = clear.join(gaps, on=["speaker", "sound"], how="inner")
    ratio = clear["gap"] / clear["difference"]
    others = gaps[gaps.index.isin(found["speaker"], level="speaker")].reset_index()
    pairs = clear[["sound", "difference"]].reset_index(drop=True).reset_index().merge(others)
    chance = (pairs["gap"] / pairs["difference"] > 0).groupby(pairs["index"]).mean().mean()
    print(
        f"  Of {len(clear)} clear differences in the variants of {clear['speaker'].nunique()} "
        f"learners, the transcript bears out {(ratio > 0).mean():.0%}, and shows "
        f"{(ratio >= 0.5).mean():.0%} at half their size or more. Any learner's would bear out "
        f"{chance:.0%}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("archive", type=Path, metavar="ARCHIVE_RUN")
    parser.add_argument("learners", type=Path, metavar="SPEECHOCEAN_RUN")
    given = parser.parse_args()
    shipped = {name: schema.load_extractor(folder) for name, folder in SHIPPED.items()}
    variants, (corpus, tokens) = shipped["builtin"].variants, read_run(given.archive)
    table = corpus.speaker_table.reindex(tokens.speakers.index)
    learners = table.index[table["native_language"] != "english"]
    americans = table.index[table["accent"] == "american"]

    def untaught(unseen):
        """The built-in detectors have learnt from these transcripts, so they are found again."""
        rest = tokens.select(table.index.difference(unseen))
        said = transcribed_tokens(rest, corpus.ipa, corpus.lexicon)
        return Variants.fit(variants.phones, rest, corpus.lexicon, said, None, 0).for_strangers()

    print("The built-in American norm, with the norms and the detectors fitted in folds")
    runs = runs_of("american", KINDS["builtin"], given.work, given.archive)
    found = in_folds("american", runs, untaught)
    read = found[found["kind"] == "readers_narrow"]
    for name, speakers in table.groupby(table["accent"].fillna(table["native_language"])):
        report(name, read[read["speaker"].isin(speakers.index)])
    report("all learners", learnt := read[read["speaker"].isin(learners)])
    confirm(learnt, transcribed_rates(variants, corpus, tokens), americans)
    for kind, rows in found[found["kind"] != "readers_narrow"].groupby("kind"):
        report(f"Americans of {kind}", rows)

    print("The built-in British norm, with the norms fitted in folds")
    runs = runs_of("british", KINDS["builtin"], given.work, given.archive)
    for kind, rows in in_folds("british", runs, lambda _: variants).groupby("kind"):
        report(f"Britons of {kind}", rows)

    for name, extractor in shipped.items():
        print(f"The American norm of the extractor {name}, as it ships")
        norms = next(norms for norms in extractor.norms if norms.accent == "american")
        others = {name: given.work / name for name in STRANGERS} | {
            "speechocean762": given.learners
        }
        for title, run in others.items():
            report(title, describe(run, extractor.variants, None, norms).differences)
        if name == "open":
            for title, speakers in {"learners": learners, "Americans": americans}.items():
                found = describe(given.archive, extractor.variants, speakers, norms)
                report(f"the archive's {title}", found.differences)


if __name__ == "__main__":
    main()
