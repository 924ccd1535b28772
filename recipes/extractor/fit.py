#!/usr/bin/env python3
"""Fit an extractor's front end to a run that had --extractor none, and a column `accent`.

The run needs only its first eight stages, and is only read. Its Americans are the standard, and
any transcripts from --ipa calibrate the variants. The standard also learns the contexts of WORDS,
a run on many sentences. accents.py then adds the back end, and strength.py calibrates strength.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.utterances import Corpus
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.storage import schema
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.sounds.calibration import transcribed_tokens
from accentkaldi.sounds.variants import Variants
from accentkaldi.store.directory import read_record
from accentkaldi.store.inputs import read_corpus, read_independent_speakers, read_tokens
from accentkaldi.store.settings import Settings

PARAMETERS = Parameters(context_speakers=10)  # so that no statistic is of fewer speakers


def read_run(run: Path) -> tuple[Corpus, Tokens]:
    settings = Settings.restored(read_record(run)["settings"], out=run.resolve())
    return read_corpus(run), read_tokens(settings).select(read_independent_speakers(run))


def scorer_of(
    phones: PhoneModel, tokens: Tokens, americans: pd.Index, parameters: Parameters
) -> StrengthScorer:
    """An extractor's scale is that of any text, and not that of the text which it has heard.

    So what new words hide of an accent is no error here, and the Americans alone give the error.
    """
    scorer, alone = (
        StrengthScorer.fit(phones, own, americans, None, parameters)
        for own in (tokens, tokens.select(americans))
    )
    return replace(scorer, errors=scorer.errors | {"model_error": alone.errors["model_error"]})


def fit(corpus: Corpus, tokens: Tokens, parameters: Parameters = PARAMETERS) -> Extractor:
    table = corpus.speaker_table.reindex(tokens.speakers.index)
    model, american = AccentModel.fit(tokens, parameters), table["accent"] == "american"
    said = None if corpus.ipa is None else transcribed_tokens(tokens, corpus.ipa, corpus.lexicon)
    variants = Variants.fit(model.phones, tokens, corpus.lexicon, said, None, parameters.seed)
    classifier = replace(tokens.front_end.classifier, aligns=True)
    print(f"{len(table)} speakers, of whom {american.sum()} are the standard")
    return Extractor(
        replace(tokens.front_end, aligner={}, text=None, text_for_all=False, classifier=classifier),
        model,
        scorer_of(model.phones, tokens, table.index[american], parameters),
        variants.for_strangers(),
        back_end=None,
        credit="",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("words", type=Path, metavar="WORDS")
    parser.add_argument("out", type=Path, metavar="FOLDER")
    parser.add_argument("--accent-weight", type=float, default=PARAMETERS.accent_weight)
    given = parser.parse_args()
    parameters = replace(PARAMETERS, accent_weight=given.accent_weight)
    found, words = fit(*read_run(given.run), parameters), read_run(given.words)[1]
    distance = found.scorer.distance.with_contexts(words, PARAMETERS.context_speakers)
    schema.save_extractor(
        replace(found, scorer=replace(found.scorer, distance=distance)), given.out
    )


if __name__ == "__main__":
    main()
