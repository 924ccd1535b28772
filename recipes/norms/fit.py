#!/usr/bin/env python3
"""Fit the American and British norms, and add them to the shipped extractors.

WORK holds the runs of run.sh. ARCHIVE_RUN is a run on the Speech Accent Archive at 8 kHz, with a
column `accent`, as ../extractor/fit.py takes it. Run this again whenever an extractor is fitted.
"""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from accentkaldi.model.extractors.extractor import SHIPPED
from accentkaldi.model.storage import schema
from accentkaldi.sounds.description import Sounds
from accentkaldi.sounds.native_norms import NativeNorms
from accentkaldi.sounds.variants import Variants
from accentkaldi.store.directory import read_record
from accentkaldi.store.inputs import read_corpus, read_tokens
from accentkaldi.store.settings import Settings

# Common Voice allows commercial use, and the archive's readers do not.
KINDS = {
    "open": ["clips", "clips_narrow"],
    "builtin": ["clips", "clips_narrow", "readers", "readers_narrow"],
}
ACCENTS = ["american", "british"]


@cache
def read_run(run):
    settings = Settings.restored(read_record(run)["settings"], out=run.resolve())
    return read_corpus(run), read_tokens(settings)


def describe(run, variants, speakers=None, norms=None):
    """As a run on these speakers with no transcripts would. With MFCCs, it hears no variants."""
    corpus, tokens = read_run(run)
    tokens = tokens if speakers is None else tokens.select(speakers)
    if tokens.cepstra:
        return Sounds.of_vowels(tokens, {}, norms).describe(tokens)
    phones = variants.phones.spelt_for(tokens)
    heard = Variants.fit(phones, tokens, corpus.lexicon, None, variants, seed=0)
    return replace(Sounds.of_vowels(tokens, {}, norms), variants=heard).describe(tokens)


def natives(run, accent):
    corpus, tokens = read_run(run)
    table = corpus.speaker_table
    return tokens.speakers.index.intersection(table.index[table["accent"] == accent])


def runs_of(accent, kinds, work, archive):
    runs = {kind: work / f"{accent}_{kind}" for kind in kinds}
    if accent == "american" and "readers_narrow" in runs:
        runs["readers_narrow"] = archive
    return runs


def observe(accent, runs, variants):
    """What the natives of these runs do. A voice that is in two runs is two speakers."""
    tables = []
    for kind, run in runs.items():
        table = describe(run, variants, natives(run, accent)).observed
        tables.append(table.assign(voice=table["speaker"], speaker=f"{kind} " + table["speaker"]))
    return pd.concat(tables, ignore_index=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("archive", type=Path, metavar="ARCHIVE_RUN")
    given = parser.parse_args()
    for name, kinds in KINDS.items():
        extractor, found = schema.load_extractor(SHIPPED[name]), []
        for accent in ACCENTS:
            runs = runs_of(accent, kinds, given.work, given.archive)
            observed = observe(accent, runs, extractor.variants)
            if norms := NativeNorms.fit(accent, observed):
                found.append(norms)
                measures = norms.spreads["measure"].value_counts().to_dict()
                print(f"{name}, {accent}: {observed['voice'].nunique()} voices; {measures}")
        schema.save_extractor(replace(extractor, norms=tuple(found)), SHIPPED[name])


if __name__ == "__main__":
    main()
