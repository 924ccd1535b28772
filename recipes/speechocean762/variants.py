#!/usr/bin/env python3
"""Do the phones that were heard as variants get low scores from the corpus's experts?

SCORES.csv has `utterance` and `phone_scores`: for each phone, the experts' mean from 0 to 2, with
spaces between. Utterances count where the run found as many phones as were scored.
"""

import argparse
from pathlib import Path

import pandas as pd

from accentkaldi import open_run

FAULTED_BELOW = 1.8  # so one expert's doubt is not enough
SHOWN = ["R", "ER", "TH", "DH", "Z", "V", "L", "IH"]


def report(tokens: pd.DataFrame, scores: pd.Series) -> None:
    scores, own = scores.str.split(), tokens.groupby("recording")["phone"]
    whole = own.transform("size") == tokens["recording"].map(scores.str.len())
    places = zip(tokens["recording"][whole], own.cumcount()[whole], strict=True)
    table = tokens[whole].assign(score=[float(scores[name][place]) for name, place in places])
    table["variant"] = table["heard"].fillna("") != table["phone"]
    table["faulted"] = table["score"] < FAULTED_BELOW

    def row(part: pd.DataFrame) -> dict[str, float]:
        rates = part.groupby("speaker")[["variant", "faulted"]].mean()
        return {
            "tokens": len(part),
            "variants": part["variant"].mean(),
            "faulted: variants": part["faulted"][part["variant"]].mean(),
            "faulted: the rest": part["faulted"][~part["variant"]].mean(),
            "speakers' r": rates["variant"].corr(rates["faulted"]),
        }

    rows = {"all": row(table)} | {phone: row(table[table["phone"] == phone]) for phone in SHOWN}
    print(pd.DataFrame(rows).T.round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("scores", type=Path, metavar="SCORES.csv")
    arguments = parser.parse_args()
    scores = pd.read_csv(arguments.scores, dtype=str, index_col="utterance")["phone_scores"]
    report(open_run(arguments.run).tokens, scores)


if __name__ == "__main__":
    main()
