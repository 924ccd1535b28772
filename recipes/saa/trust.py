#!/usr/bin/env python3
"""How far a reference can be trusted with new speakers, little speech and other text.

It takes a finished run on the archive that had --group-by accent and --reference-speakers, and
fits references of its own to two thirds of the speakers in turn. The run is only read. Parts of
a reading are cut from its tokens, so the speech model has heard the whole of it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold

from accentkaldi import Reference, open_run
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.model.tokens.table import NO_UNIT, Tokens

CLIP_WORDS = (3, 10, 35)


def slots_of(tokens: Tokens) -> np.ndarray:
    return tokens.units["slot"].to_numpy()[tokens.unit]


def placed(reference: Reference, corpus: Corpus, tokens: Tokens) -> pd.DataFrame:
    """With `distance`: each speaker's mean distance to the reference speakers."""
    measured = reference.measure(corpus, tokens)
    distance = measured.distances[list(reference.reference_speakers)].mean(axis="columns")
    table = measured.speakers.assign(distance=distance)
    if measured.group_probabilities is not None:
        groups = measured.group_probabilities.drop(columns="other").dropna()
        table["likeliest"] = groups.idxmax(axis="columns")
    return table[table["placed"]]


def folds(tokens: Tokens) -> list[tuple[Tokens, Tokens]]:
    names = tokens.speakers.index
    splits = KFold(3, shuffle=True, random_state=0).split(names)
    return [(tokens.select(names[old]), tokens.select(names[new])) for old, new in splits]


def gap(values: pd.Series, table: pd.DataFrame) -> float:
    """From the Americans' mean to the learners'."""
    return values[is_learner(table)].mean() - values[table["accent"] == "american"].mean()


def is_learner(table: pd.DataFrame) -> pd.Series:
    return table["native_language"] != "english"


def no_group(title: str, speakers: pd.DataFrame, table: pd.DataFrame) -> None:
    none = speakers["predicted_group"].isna()
    learners, natives = none[is_learner(table)], none[table["accent"].notna()]
    print(
        f"{title}: no group for {learners.mean():.3f} of learners, {natives.mean():.3f} of natives"
    )


def little_speech(corpus: Corpus, tokens: Tokens) -> None:
    table, random = corpus.speaker_table, np.random.default_rng(0)
    found: dict[object, list[pd.DataFrame]] = {}
    for old, new in folds(tokens):
        reference, slot = Reference.fit(corpus, old, "accent"), slots_of(new)
        middle, size = (slot.max() + 1) // 2, len(new.speakers)
        parts = {"whole": slot >= 0, "first": slot < middle, "second": slot >= middle}
        for words in CLIP_WORDS:  # each speaker's clip starts at a place of its own
            start = random.integers(slot.max() + 2 - words, size=size)[new.speaker]
            parts[words] = (start <= slot) & (slot < start + words)
        for name, rows in parts.items():
            found.setdefault(name, []).append(placed(reference, corpus, new.where(rows)))
    parts = {name: pd.concat(tables).reindex(table.index) for name, tables in found.items()}

    whole = parts["whole"]
    no_group("Placed", whole, table)
    for column in ("strength", "distance"):
        for words in CLIP_WORDS:
            drift = (parts[words][column] - whole[column]) / gap(whole[column], table)
            learners, americans = drift[is_learner(table)], drift[table["accent"] == "american"]
            print(
                f"Drift of {column} from {words} words, in gaps: "
                f"learners {learners.mean():+.3f}, Americans {americans.mean():+.3f}"
            )
    a, b = parts["first"], parts["second"]
    reach = np.hypot(*(half["strength_high"] - half["strength"] for half in (a, b)))
    agree = (abs(a["strength"] - b["strength"]) <= reach)[reach.notna()]
    print(f"Halves differ by no more than their intervals allow: {agree.mean():.3f}")


def other_text(corpus: Corpus, tokens: Tokens, fitted_on: str) -> None:
    table, found, own = corpus.speaker_table, [], []
    for old, new in folds(tokens):
        middle = (slots_of(old).max() + 1) // 2
        old_rows, new_rows = ((slots_of(t) < middle) == (fitted_on == "first") for t in (old, new))
        reference = Reference.fit(corpus, old.where(old_rows), "native_language")
        others = new.where(~new_rows)
        others = replace(others, table=others.table.assign(unit=NO_UNIT))
        found.append(placed(reference, corpus, others))
        own.append(placed(reference, corpus, new.where(new_rows)))
    found, own = (
        pd.concat(parts).reindex(table.index).dropna(subset="x") for parts in (found, own)
    )
    table = table.loc[found.index]
    american = table["accent"] == "american"
    accuracy = balanced_accuracy_score(table["native_language"], found["likeliest"])
    offset = (found["strength"] - own["strength"])[american].mean() / gap(own["strength"], table)
    rated = corpus.ratings.drop(list(corpus.reference_speakers), errors="ignore")
    covered = own["strength"].between(found["strength_low"], found["strength_high"]).mean()
    print(f"Fitted on the {fitted_on} half, and placed from the other:")
    print(f"  language {accuracy:.3f}; no group {found['predicted_group'].isna().mean():.3f}")
    print(f"  strength against listeners {found['strength'].corr(rated):.3f}")
    print(f"  the Americans' mean moves by {offset:+.3f} gaps; intervals cover {covered:.3f}")
    print(f"  place on the map agrees at {found['x'].corr(own['x']):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("--only", choices=("little_speech", "other_text"))
    given = parser.parse_args()
    results = open_run(given.run)
    corpus, speech = replace(results.corpus, transcripts=None), results.speech
    speech = replace(speech, table=speech.table.drop(columns="f1"))  # so no time goes on vowels
    no_group("The run's own", results.speakers, corpus.speaker_table)
    if given.only != "other_text":
        little_speech(corpus, speech)
    for half in ("first", "second") if given.only != "little_speech" else ():
        other_text(corpus, speech, half)


if __name__ == "__main__":
    main()
