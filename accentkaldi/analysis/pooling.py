"""Means of word scores with 95% intervals, and whether two such means differ."""

import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import Estimate, holm, welch

PRIOR_WORDS = 4  # words' worth of belief in the usual spread, so that one word has an interval
ERRORS = ("spread", "widening", "doubt")
WIDE_SPREAD = 0.5  # where nobody says two words
PRIOR_SPEAKERS, PRIOR_WIDENING = 5, 1.3
MOST_STEPS = 20  # a session is compared with up to so many of those that follow it


def usual_errors(words: pd.DataFrame) -> dict[str, float]:
    """The ERRORS of some speakers' words, from how their first and second halves differ."""
    by_speaker = words.groupby("speaker")["score"]
    variance = by_speaker.var().mean()
    spread = float(np.sqrt(variance)) if variance > 0 else WIDE_SPREAD
    later = by_speaker.cumcount() >= by_speaker.transform("size") / 2
    halves = pool(
        words.assign(later=later, spread=spread, widening=1, doubt=0), ["speaker", "later"]
    )
    own = halves.groupby("speaker")["mean"]
    squares = (2 * own.var() / (halves["error"] ** 2).groupby("speaker").sum()).dropna()
    mean_square = (squares.sum() + PRIOR_SPEAKERS * PRIOR_WIDENING**2) / (
        len(squares) + PRIOR_SPEAKERS
    )
    return {"spread": spread, "widening": float(np.sqrt(max(mean_square, 1))), "doubt": 0.0}


def pool(words: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The mean `score` of each set of words, weighted by their `tokens`.

    Each word has the ERRORS of its speaker: the `spread` that is usual among a speaker's words, a
    `widening` since neighbouring words are alike, and any `doubt` that more speech would not
    reduce. The result has the `mean`, its standard `error` and degrees of `freedom`, and the `low`
    and `high` ends of its interval.
    """
    keys = [words[key] for key in by]
    share = words["tokens"] / words["tokens"].groupby(keys).transform("sum")
    mean = (share * words["score"]).groupby(keys)
    away = share * (words["score"] - mean.transform("sum"))
    count, concentration = mean.size(), (share**2).groupby(keys).sum()
    own = (away**2).groupby(keys).sum() * count
    freedom = count - 1 + PRIOR_WORDS
    spread, widening, doubt = (words[name].groupby(keys).mean() for name in ERRORS)
    error = np.hypot(
        widening * np.sqrt((own + PRIOR_WORDS * spread**2 * concentration) / freedom), doubt
    )
    table = pd.DataFrame({"mean": mean.sum(), "error": error, "freedom": freedom})
    reach = Estimate(table["mean"], error, freedom).margin()
    return table.assign(low=table["mean"] - reach, high=table["mean"] + reach)


def changes(sessions: pd.DataFrame) -> pd.DataFrame:
    """Welch's test for pairs of one speaker's sessions, from what `pool` gives for them."""
    rows = sessions.reset_index()
    step = rows.groupby("speaker").cumcount()
    pairs = pd.concat(
        rows.assign(step=step + ahead).merge(
            rows.assign(step=step), on=["speaker", "step"], suffixes=("_a", "_b")
        )
        for ahead in range(1, MOST_STEPS + 1)
    ).sort_values(["speaker", "session_a", "session_b"])
    b, a = (
        Estimate(*(pairs[f"{n}_{s}"].to_numpy() for n in ("mean", "error", "freedom")))
        for s in "ba"
    )
    found = welch(b, a)
    change, reach, p = found.value, found.margin(), found.p_value()
    return pairs[["speaker", "session_a", "session_b"]].assign(
        change=change, ci_low=change - reach, ci_high=change + reach, p_value=p, p_corrected=holm(p)
    )
