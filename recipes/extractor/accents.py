#!/usr/bin/env python3
"""Give a shipped extractor its back end, from the pieces that pieces.py left in WORK."""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd
from pieces import read_frames, read_pieces

from accentkaldi.model.back_end import OTHER
from accentkaldi.model.extractors import enrolment
from accentkaldi.model.extractors.extractor import SHIPPED
from accentkaldi.model.extractors.identification import (
    LEAST_SECONDS,
    Summary,
    find_tokens,
    summarise,
)
from accentkaldi.model.factors import Pooled
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.storage import schema

FEWEST_VOICES = 10  # of an accent that is named, so that no statistic is of fewer
# The archive allows no commercial use. ALLSSTAR only tests, as its licence was not seen at source.
BARRED = {"builtin": ["allsstar"], "open": ["allsstar", "archive"]}
# The speakers who are labelled `other` stand for most strangers.
PARAMETERS = replace(enrolment.PARAMETERS, stranger_odds=1)
BATCH = 200
TRAINING = ["clean", "degraded", "speaker"]  # the kinds of example


def front_of(name, work, without=()):
    """The open front end has heard little of any one speaker, so the pieces add to its factors."""
    front = replace(schema.load_extractor(SHIPPED[name]), back_end=None)
    if name != "open":
        return front
    pieces = allowed(read_pieces(work), name).query("kind in @TRAINING and corpus not in @without")
    tokens, model = find_tokens(front, read_frames(work, pieces)), front.model
    speaker = pd.factorize(pieces["speaker"].to_numpy()[tokens.table["utterance"]])[0]
    shape = len(model.phones.phones), PARAMETERS.token_correlation
    pooled = Pooled.of(model.phones.residuals(tokens), speaker, *shape)
    factors = model.factors.adapted(pooled, Parameters(relevance=100, tokens_a_factor=1))
    return replace(front, model=replace(model, factors=factors))


def joined(pieces, kind):
    """A row for each speaker, with all of these pieces."""
    by_speaker = pieces[pieces["one_voice"]].groupby("speaker", sort=False)
    summaries = {name: Summary.joined(list(own)) for name, own in by_speaker["summary"]}
    rows = by_speaker.first().assign(summary=pd.Series(summaries, dtype=object), kind=kind)
    return rows.reset_index()


def examples_of(work, extractor):
    """With their `points`: the pieces, five in a row (20 s), and each speaker who has two."""
    pieces, summaries = read_pieces(work), {}
    for _, batch in pieces.groupby(pieces.index // BATCH):
        found = summarise(extractor, read_frames(work, batch))
        summaries |= {batch.index[n]: s for n, s in found.items() if s.seconds >= LEAST_SECONDS}
    pieces = pieces.loc[list(summaries)].assign(summary=pd.Series(summaries, dtype=object))
    clean = pieces[pieces["kind"] == "clean"]
    size = clean.groupby("speaker")["kind"].transform("size")
    five = clean[size >= 5].groupby("speaker").head(5)
    table = pd.concat([pieces, joined(clean[size >= 2], "speaker"), joined(five, "20 s")])
    points = enrolment.as_points(extractor, table.pop("summary").to_list())
    return table.reset_index(drop=True), points


def taught(extractor, table, points, fewest=FEWEST_VOICES):
    """From these rows of the examples. Accents with too few voices join the others."""
    table = table[table["kind"].isin(TRAINING)]
    voices = table.groupby("accent")["speaker"].transform("nunique")
    examples = table.assign(accent=table["accent"].where(voices >= fewest, OTHER))
    return enrolment.enrolled(extractor, points[table.index], examples, PARAMETERS)


def allowed(table, name):
    return table[~table["corpus"].isin(BARRED[name])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SHIPPED)
    parser.add_argument("work", type=Path, metavar="WORK")
    given = parser.parse_args()
    front = front_of(given.name, given.work)
    table, points = examples_of(given.work, front)
    table = allowed(table, given.name)
    folder = SHIPPED[given.name]
    credit = (folder / "NOTICE").read_text("utf-8").strip()
    back_end = taught(front, table, points).back_end
    extractor = replace(schema.load_extractor(folder), back_end=back_end, credit=credit)
    schema.save_extractor(extractor, folder)
    print(table.groupby(["accent", "corpus"])["speaker"].nunique().unstack(fill_value=0))
    print("It names", *extractor.back_end.names)


if __name__ == "__main__":
    main()
