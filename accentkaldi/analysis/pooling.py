"""Means of word scores with 95% intervals, and whether two such means differ."""

import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import Estimate, holm, welch
from accentkaldi.analysis.sessions import in_session_order

PRIOR_WORDS = 4  # the prior count of the usual spread, so that one word has an interval
ERRORS = ("spread", "design_effect", "model_error")
STRENGTH = {"mean": "strength", "low": "strength_low", "high": "strength_high"}  # as in results
WIDE_SPREAD = 0.5  # where nobody says two words
PRIOR_SPEAKERS, PRIOR_EFFECT = 5, 1.7
MOST_STEPS = 20  # a session is compared with up to so many of those that follow it


def usual_errors(words: pd.DataFrame, as_new: pd.DataFrame) -> dict[str, float]:
    """The ERRORS of some speakers' words, from how their first and second halves differ.

    `as_new` has the same words, scored as if the text were new. The model error is how much
    further a half's score then lies from the other half's than its own interval allows.
    """
    by_speaker = words.groupby("speaker")["score"]
    variance = by_speaker.var().mean()
    spread = float(np.sqrt(variance)) if variance > 0 else WIDE_SPREAD
    later = by_speaker.cumcount() >= by_speaker.transform("size") / 2
    plain = {"later": later, "spread": spread, "design_effect": 1, "model_error": 0}
    halves, new = (pool(table.assign(**plain), ["speaker", "later"]) for table in (words, as_new))
    means = halves.groupby("speaker")["mean"]
    squares = (2 * means.var() / (halves["error"] ** 2).groupby("speaker").sum()).dropna()
    effect = (squares.sum() + PRIOR_SPEAKERS * PRIOR_EFFECT) / (len(squares) + PRIOR_SPEAKERS)
    other = (means.transform("sum") - halves["mean"]).where(means.transform("size") == 2)
    excess = ((new["mean"] - other) ** 2 - max(effect, 1) * new["error"] ** 2).mean()
    error = float(np.sqrt(excess)) if excess > 0 else 0.0
    return {"spread": spread, "design_effect": float(max(effect, 1)), "model_error": error}


def pool(words: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The mean `score` of each set of words, weighted by their `tokens`.

    Each word has the ERRORS of its speaker: the `spread` that is usual among a speaker's words, a
    `design_effect` since neighbouring words are alike, and any `model_error` that more speech would
    not reduce. The result has the `mean`, its standard `error` and degrees of `freedom`, and the
    `low` and `high` ends of its interval.
    """
    keys = [words[key] for key in by]
    share = words["tokens"] / words["tokens"].groupby(keys).transform("sum")
    mean = (share * words["score"]).groupby(keys)
    away = share * (words["score"] - mean.transform("sum"))
    count, concentration = mean.size(), (share**2).groupby(keys).sum()
    squares = (away**2).groupby(keys).sum() * count
    freedom = count - 1 + PRIOR_WORDS
    spread, effect, model_error = (words[name].groupby(keys).mean() for name in ERRORS)
    variance = effect * (squares + PRIOR_WORDS * spread**2 * concentration) / freedom
    error = np.sqrt(variance + model_error**2)
    table = pd.DataFrame({"mean": mean.sum(), "error": error, "freedom": freedom})
    margin = Estimate(table["mean"], error, freedom).margin()
    return table.assign(low=table["mean"] - margin, high=table["mean"] + margin)


def changes(sessions: pd.DataFrame) -> pd.DataFrame:
    """Welch's test for pairs of one speaker's sessions, from what `pool` gives for them."""
    rows = in_session_order(sessions.reset_index())
    step = rows.groupby("speaker").cumcount()
    rows = rows.assign(place=step)
    pairs = pd.concat(
        rows.assign(step=step + ahead).merge(
            rows.assign(step=step), on=["speaker", "step"], suffixes=("_a", "_b")
        )
        for ahead in range(1, MOST_STEPS + 1)
    ).sort_values(["speaker", "place_a", "place_b"])
    b, a = (
        Estimate(*(pairs[f"{n}_{s}"].to_numpy() for n in ("mean", "error", "freedom")))
        for s in "ba"
    )
    found = welch(b, a)
    change, margin, p = found.value, found.margin(), found.p_value()
    return pairs[["speaker", "session_a", "session_b"]].assign(
        change=change,
        ci_low=change - margin,
        ci_high=change + margin,
        p_value=p,
        p_corrected=holm(p),
    )
