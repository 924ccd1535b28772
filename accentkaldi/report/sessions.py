"""Progress: how each speaker's strength and commonest variants go from session to session."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from accentkaldi.analysis.inference import ALPHA
from accentkaldi.analysis.sessions import in_session_order
from accentkaldi.report.naming import Statement, count, interval, number
from accentkaldi.report.page.packing import short
from accentkaldi.report.prose.examples import Examples
from accentkaldi.store.results import Results

MOST_SESSIONS = 10_000  # in the page, of all speakers together
MOST_VARIANTS = 5  # of each speaker
MOST_TOLD = 8  # speakers, in the findings


def about_progress(results: Results) -> Iterator[Statement]:
    if (followed := _followed(results)).empty:
        return
    if results.session_changes.empty:
        claim = "Change between sessions was not tested, since no two have a strength."
        yield Statement(claim, section="progress")
        return
    clear, tested = _clear_changes(results), results.session_changes["speaker"].nunique()
    whom = f" for {len(clear) or 'none'} of the {tested:,} speakers tested" if tested > 1 else ""
    claim = f"Strength changed clearly between sessions{whom}."
    evidence = "A change of text, room or microphone can pass for a change of accent."
    if clear.empty:
        claim = claim if whom else "Strength did not change clearly between sessions."
        evidence = "A small change may need more speech to show."
    if untested := followed["speaker"].nunique() - tested:
        evidence += f" Another {count(untested, 'speaker')} said too little to be tested."
    points = [f"{name}: {_change(row)}" for name, row in clear.head(MOST_TOLD).iterrows()]
    yield Statement(claim, evidence, "progress", points=points)


def progress_data(results: Results, examples: Examples) -> list[dict[str, Any]]:
    """For static/progress.js. A series has a value and its interval, or None, for each session."""
    if (followed := _followed(results)).empty:
        return []
    names = followed["speaker"].head(MOST_SESSIONS).unique()
    clear, tested = _clear_changes(results), set(results.session_changes.get("speaker", ()))
    variants = results.session_variants.reindex(
        columns=["speaker", "session", "variant", "count", "rate", "ci_low", "ci_high"]
    )
    heard = dict(list(variants[variants["speaker"].isin(names)].groupby("speaker")))

    def verdict(name: str) -> str:
        if name in clear.index:
            return f"Their {_change(clear.loc[name])}"
        if name in tested:
            return "Their strength did not change clearly between sessions."
        return "Change was not tested, since no two of their sessions have a strength."

    def commonest(name: str, sessions: pd.Series) -> Iterator[tuple[str, list[Any]]]:
        own = heard.get(name, variants[:0])
        counts = own.groupby("variant")["count"].sum().astype(int)
        for variant in counts[counts > 0].nlargest(MOST_VARIANTS).index:
            rows = own[own["variant"] == variant].set_index("session").reindex(sessions)
            rates = 100 * rows[["rate", "ci_low", "ci_high"]]
            yield examples.label(("variant", variant)), _series(rates)

    return [
        {
            "name": name,
            "verdict": verdict(name),
            "sessions": rows["session"].to_list(),
            "seconds": rows["seconds"].round().to_list(),
            "flags": rows["flags"].fillna("").to_list(),
            "strength": _series(rows[["strength", "strength_low", "strength_high"]]),
            "variants": list(commonest(name, rows["session"])),
        }
        for name, rows in followed[followed["speaker"].isin(names)].groupby("speaker")
    ]


def _followed(results: Results) -> pd.DataFrame:
    """The rows of sessions.csv for speakers who have several."""
    if (table := results.sessions).empty:
        return table
    return in_session_order(table[table["speaker"].duplicated(keep=False)])


def _clear_changes(results: Results) -> pd.DataFrame:
    """By speaker, the largest change that beats chance. The largest of all comes first."""
    if (table := results.session_changes).empty:
        return table
    clear = table[table["p_corrected"] < ALPHA].sort_values("change", key=abs, ascending=False)
    return clear.drop_duplicates("speaker").set_index("speaker")


def _change(row: pd.Series) -> str:
    bounds = interval(sorted(abs(row[end]) for end in ("ci_low", "ci_high")))
    return (
        f"strength {'rose' if row['change'] > 0 else 'fell'} by {number(abs(row['change']), 2)} "
        f"(95% interval {bounds}) from {row['session_a']} to {row['session_b']}."
    )


def _series(table: pd.DataFrame) -> list[list[float | None] | None]:
    return [None if pd.isna(row).any() else list(map(short, row)) for row in table.to_numpy(float)]
