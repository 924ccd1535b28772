#!/usr/bin/env python3
"""Variants of speakers whom the extractor has not heard, with no transcripts in their run.

It takes the run that fit.py takes. The transcribed speakers are dealt into three folds, and an
extractor is fitted without each fold in turn. That fold is then measured: together, and with each
accent alone.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
from fit import fit, read_run

from accentkaldi import Parameters
from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.sounds.calibration import transcribed_tokens
from accentkaldi.sounds.description import Sounds

sys.path.append(str(Path(__file__).parents[1] / "saa"))
from sounds import SOUNDS, labelled, of_sound

FOLDS = 3


def main(run: Path) -> None:
    corpus, tokens = read_run(run)
    table = corpus.speaker_table.reindex(tokens.speakers.index.intersection(corpus.ipa.index))
    kind, found = table["accent"].fillna(table["native_language"]), {}
    for fold in range(FOLDS):
        unseen = kind.sort_values().iloc[fold::FOLDS]
        extractor = fit(corpus, tokens.select(tokens.speakers.index.difference(unseen.index)))
        alone = {own: unseen.index[unseen == own] for own in ("american", "british", "mandarin")}
        for company, names in ({"everyone": unseen.index} | alone).items():
            own, untaught = tokens.select(names), replace(corpus, ipa=None)
            earlier = extractor.model.phones, extractor.variants
            heard = Sounds.fit(untaught, own, *earlier, Parameters(), Evaluation()).describe(own)
            said = transcribed_tokens(own, corpus.ipa, corpus.lexicon)
            found.setdefault(company, []).append(labelled(own, heard, said))
    for company, parts in found.items():
        for sound in SOUNDS:
            own = of_sound(pd.concat(parts), sound)
            balanced = (own["ours"] == own["theirs"]).groupby(own["theirs"]).mean().mean()
            print(
                f"{company}, {sound}: balanced accuracy {balanced:.3f}; changed in "
                f"{own['ours'].mean():.2f} of tokens (transcripts: {own['theirs'].mean():.2f})"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
