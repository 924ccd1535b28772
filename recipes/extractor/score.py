#!/usr/bin/env python3
"""Judge the shipped extractors on the pieces in WORK. RESULTS explains each figure.

The back end is fitted again for every test, without the test's corpus. HEARD is the folder of the
archive's recordings that the built-in front end was fitted to.
"""

import argparse
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from accents import BARRED, allowed, examples_of, front_of, taught
from sklearn.metrics import roc_auc_score

from accentkaldi.analysis.profiles import directions
from accentkaldi.model.back_end import OTHER
from accentkaldi.model.extractors import enrolment
from accentkaldi.model.extractors.extractor import Extractor

NATIVE = ["american", "british", "scottish", "irish", "australian"]
ONE_CORPUS = ["arabic", "romance", "slavic", "germanic"]  # the archive has nearly all their voices
OPEN_FIVE = ["american", "british", "scottish", "australian", "south_asian"]
LENGTHS = {"half": "2 s", "clean": "4 s", "20 s": "20 s", "speaker": "speaker"}
FOLDS, SURE = 5, 0.9
FEWEST_VOICES = 6  # a corpus that is left out takes many with it
PAIRED_VOICES = 25  # of one accent in one corpus


@dataclass
class System:
    front: Extractor
    table: pd.DataFrame
    points: np.ndarray
    training: pd.DataFrame  # the rows that it may learn from
    tested: pd.DataFrame  # those that it is judged on; its front end has heard none of them

    def without(self, column, values):
        rows = self.training[~self.training[column].isin(values)]
        return taught(self.front, rows, self.points, FEWEST_VOICES).back_end

    def answers(self, back_end, rows):
        rows = rows[rows["kind"].isin(LENGTHS)]
        chances = back_end.probabilities(back_end.log_odds(self.points[rows.index]))
        named, probability = chances.idxmax(axis=1).to_numpy(), chances.max(axis=1).to_numpy()
        return rows.assign(named=named, probability=probability, right=named == rows["accent"])


def unseen_corpora(system):
    found, tested = [], system.tested
    by_speaker = (tested["corpus"] == "archive") & tested["accent"].isin(ONE_CORPUS)
    by_speaker &= "archive" in set(system.training["corpus"])
    for corpus, rows in tested[~by_speaker].groupby("corpus"):
        found.append(system.answers(system.without("corpus", [corpus]), rows))
    # A fold holds the archive's speakers of every accent, so that none gains by its microphone.
    speakers = system.table.query("corpus == 'archive'").sort_values("accent")["speaker"].unique()
    for fold in range(FOLDS) if by_speaker.any() else ():
        rows = tested[by_speaker & tested["speaker"].isin(speakers[fold::FOLDS])]
        found.append(system.answers(system.without("speaker", speakers[fold::FOLDS]), rows))
    return pd.concat(found)


def unseen_accents(system):
    speakers = system.tested.query("kind == 'speaker' and accent != @OTHER").groupby("accent")
    return pd.concat(system.answers(system.without("accent", [a]), rows) for a, rows in speakers)


def by_voice(rows, values, by="accent"):
    """The mean over voices, each of which counts once."""
    return values.groupby([rows[by], rows["speaker"]]).mean().groupby(level=0).mean()


def accuracies(answers, accents):
    rows = answers[answers["accent"].isin(accents)]
    table = {}
    for kind, own in rows.groupby("kind"):
        right, voices = by_voice(own, own["right"]), own.groupby("accent")["speaker"].nunique()
        table[LENGTHS[kind], "right"] = pd.concat([right, pd.Series({"balanced": right.mean()})])
        table[LENGTHS[kind], "voices"] = pd.concat([voices, pd.Series({"balanced": voices.sum()})])
    return pd.DataFrame(table).reindex([*accents, "balanced"])[list(LENGTHS.values())]


def sure_answers(answers):
    is_sure = answers["probability"] > SURE
    share = by_voice(answers, is_sure, "kind")
    right = by_voice(answers, is_sure & answers["right"], "kind") / share
    return pd.DataFrame({"over 0.9": share, "of those, right": right}).rename(LENGTHS)


def pairs(system, kind):
    """Each two corpora are left out together. A voice is in a pair by one clip, or all of them."""
    rows = system.tested.query("kind == @kind and one_voice and accent != @OTHER")
    rows = rows.drop_duplicates("speaker").groupby(["corpus", "accent"]).head(PAIRED_VOICES)
    found = []
    for both in combinations(rows["corpus"].unique(), 2):
        back_end = system.without("corpus", both)
        own = rows[rows["corpus"].isin(both) & rows["accent"].isin(back_end.names)]
        points, (a, b) = system.points[own.index], np.triu_indices(len(own), 1)
        vectors = directions(back_end.embed(points))
        columns = {
            "similarity": (vectors[a] * vectors[b]).sum(1),
            "probability": back_end.same_accent(points[a], points[b]),
            **{c: own[c].to_numpy()[a] == own[c].to_numpy()[b] for c in ("accent", "corpus")},
            "pair": own.index[a] * len(system.table) + own.index[b],
        }
        found.append(pd.DataFrame(columns))
    table = pd.concat(found).drop_duplicates("pair")
    hard = table[table["accent"] != table["corpus"]]
    weight = 1 / table.groupby("accent")["pair"].transform("size")  # as many alike as not
    is_sure = (table["probability"] - 0.5).abs() > SURE - 0.5
    is_right = (table["probability"] > 0.5) == table["accent"]
    return {
        "voices": len(rows),
        "AUC": roc_auc_score(table["accent"], table["similarity"]),
        "AUC across corpora": roc_auc_score(hard["accent"], hard["similarity"]),
        "sure": np.average(is_sure, weights=weight),
        "of those, right": np.average(is_right[is_sure], weights=weight[is_sure]),
    }


def enrolments(system, accents, draws=20):
    """Six of the archive's voices for each accent. Each in turn is new to the back end."""
    rows = system.tested.query("kind == 'speaker' and corpus == 'archive'")
    rest, found = system.training[~system.training["speaker"].isin(rows["speaker"])], []
    for new in accents:
        start = taught(system.front, rest[rest["accent"] != new], system.points).back_end
        for draw in range(draws):
            chosen = rows[rows["accent"].isin(accents)].groupby("accent")
            chosen = chosen.sample(6, random_state=draw)
            back_end = start.enrolled(system.points[chosen.index], chosen, enrolment.PARAMETERS)
            found.append(system.answers(back_end, rows.drop(chosen.index)))
    answers = pd.concat(found)
    members, strangers = (answers[answers["accent"].isin(accents) == own] for own in (True, False))
    return {
        "members": members["speaker"].nunique(),
        "named": by_voice(members, members["right"]).mean(),
        "strangers": strangers["speaker"].nunique(),
        "other": (strangers["named"] == OTHER).mean(),
    }


def show(title, figures):
    print(f"\n{title}\n{pd.DataFrame(figures).round(2).to_string()}", flush=True)


def judge(builtin, stand_in, opened):
    direct = unseen_corpora(builtin)
    answers = pd.concat([direct, unseen_corpora(stand_in)], ignore_index=True)
    eleven = [*NATIVE, "south_asian", "east_asian", *ONE_CORPUS]
    show("builtin", accuracies(answers, eleven))
    show("with no stand-in, and so no arabic", accuracies(direct, eleven[:7] + eleven[8:]).tail(1))
    show("three accents", accuracies(answers, ["american", "british", "australian"]).tail(1))
    named = answers[(answers["accent"] != OTHER) & (answers["kind"] == "clean")]
    show("from 4 s, by corpus", by_voice(named, named["right"], "corpus").to_frame().T)
    show("sure answers", sure_answers(answers))

    left_out = pd.concat(map(unseen_accents, (builtin, stand_in)), ignore_index=True)
    others = answers.query("kind == 'speaker' and accent == @OTHER")
    strangers = {}
    for name, rows in {"left out": left_out, "labelled other": others}.items():
        is_other = rows["named"] == OTHER
        strangers[name] = {
            "voices": len(rows),
            "a name over 0.9": by_voice(rows, ~is_other & (rows["probability"] > SURE)).mean(),
            "other": by_voice(rows, is_other).mean(),
        }
    show("strangers", strangers)
    show("pairs", {LENGTHS[kind]: pairs(builtin, kind) for kind in ("speaker", "clean")})
    learners = ["east_asian", "south_asian", "romance", "slavic"]
    mixed = ["american", "british", "east_asian", "arabic"]
    trials = {"four of learners": (builtin, learners), "two and two": (stand_in, mixed)}
    show("enroll", {name: enrolments(*trial) for name, trial in trials.items()})

    answers = pd.concat(map(unseen_corpora, opened), ignore_index=True)
    show("open", accuracies(answers, OPEN_FIVE))
    archive = answers[answers["corpus"] == "archive"]
    show("open, on the archive", accuracies(archive, [*OPEN_FIVE, "irish", "east_asian"]))
    learners = archive[(archive["kind"] == "speaker") & ~archive["label"].str.startswith("english")]
    figures = {"voices": len(learners), "a native accent": learners["named"].isin(NATIVE).mean()}
    show("open, on the archive's learners", {"": figures})


def systems(work, heard):
    """The built-in one; the same on the open front end, for those it has heard; the open ones."""

    def with_examples(name, without=()):
        front = front_of(name, work, without)
        return front, *examples_of(work, front)

    def is_heard(table):
        return (table["corpus"] == "archive") & table["name"].isin(heard)

    front, table, points = with_examples("builtin")
    builtin = System(front, table, points, allowed(table, "builtin"), table[~is_heard(table)])
    front, table, points = with_examples("open")
    stand_in = System(front, table, points, allowed(table, "builtin"), table[is_heard(table)])
    unheard = table[table["corpus"].isin(BARRED["open"])]
    opened = [System(front, table, points, allowed(table, "open"), unheard)]
    for corpus in ("vctk", "alphanumeric"):  # the others are in the run behind its front end
        front, table, points = with_examples("open", [corpus])
        own = table[table["corpus"] == corpus]
        opened.append(System(front, table, points, allowed(table, "open"), own))
    return builtin, stand_in, opened


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("heard", type=Path, metavar="HEARD")
    given = parser.parse_args()
    judge(*systems(given.work, [file.stem for file in given.heard.iterdir()]))


if __name__ == "__main__":
    main()
