#!/usr/bin/env python3
"""Fit the built-in extractor to a run on the archive that had --extractor none and --ipa.

The run needs only its first eight stages. It is only read.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.utterances import Corpus
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.classifier import AccentClassifier
from accentkaldi.model.extractors.extractor import OTHER, Extractor
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.storage import records, schema
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.sounds.calibration import transcribed_tokens
from accentkaldi.sounds.variants import Variants
from accentkaldi.store.directory import read_record
from accentkaldi.store.inputs import read_corpus, read_independent_speakers, read_tokens
from accentkaldi.store.settings import Settings

PARAMETERS = Parameters(context_speakers=10)  # so that no statistic is of fewer speakers
CREDIT = (
    "The built-in extractor was fitted to the Speech Accent Archive (Steven H. Weinberger, "
    "George Mason University), and is under the licence CC BY-NC-SA 2.0."
)


def accent_classifier(model: AccentModel, tokens: Tokens, table: pd.DataFrame) -> AccentClassifier:
    """First languages are classes, so that they do not pass for native, but none is named."""
    languages = table["native_language"].where(table["native_language"] != "english")
    labels, names = pd.factorize(table["accent"].fillna(languages), sort=True)
    members = model.measure(tokens)[1].select(labels >= 0)
    classifier = AccentClassifier.fit(names, labels[labels >= 0], members, PARAMETERS)[0]
    return replace(classifier, names=names.where(names.isin(table["accent"]), OTHER))


def read_run(run: Path) -> tuple[Corpus, Tokens]:
    settings = Settings.restored(read_record(run)["settings"], out=run.resolve())
    return read_corpus(run), read_tokens(settings).select(read_independent_speakers(run))


def fit(corpus: Corpus, tokens: Tokens) -> Extractor:
    table = corpus.speaker_table.reindex(tokens.speakers.index)
    model, american = AccentModel.fit(tokens, PARAMETERS), table["accent"] == "american"
    said = transcribed_tokens(tokens, corpus.ipa, corpus.lexicon)
    variants = Variants.fit(model.phones, tokens, corpus.lexicon, said, None, PARAMETERS.seed)
    classifier = replace(tokens.front_end.classifier, aligns=True)
    print(f"{len(table)} speakers, of whom {american.sum()} are the standard")
    return Extractor(
        replace(tokens.front_end, aligner={}, text=None, text_for_all=False, classifier=classifier),
        model,
        StrengthScorer.fit(model.phones, tokens, table.index[american], None, PARAMETERS),
        variants.for_strangers(),
        accent_classifier(model, tokens, table),
        CREDIT,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("out", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    records.save(fit(*read_run(given.run)), schema.EXTRACTOR, given.out)


if __name__ == "__main__":
    main()
