"""`accentkaldi similarity`: how alike the accents are in each pair of recordings."""

import logging
import re
import sys
from collections import Counter
from itertools import compress
from os.path import isfile, realpath
from pathlib import Path
from typing import Any

import pandas as pd

from accentkaldi.accent_id.identifier import Identification, Identifier, Similarity
from accentkaldi.analysis.inference import Estimate
from accentkaldi.corpus.spelling import as_on_disk, column_name
from accentkaldi.corpus.tables.spreadsheets import read_user_table
from accentkaldi.errors import UserError, first_few, printable
from accentkaldi.files import escaped
from accentkaldi.progress import tracked

log = logging.getLogger(__name__)

NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)
SIDES, SCORES, REASON = ("a", "b"), list(Similarity._fields), "reason"


def main(
    pairs: Path, extractor: str, group_by: str | None, nj: int | None = None, **options: Any
) -> None:
    table = read_user_table(pairs)
    typed = pd.DataFrame({side: _column(table, side, pairs) for side in SIDES})
    group = _column(table, group_by, pairs) if group_by else None
    identifier = Identifier(extractor, threads=nj, **options)
    log.info("%s", identifier.extractor.licence)

    files = _files(typed, pairs)
    distinct = list(dict.fromkeys(files.to_numpy().ravel()))
    results = tracked(identifier.each(distinct, strict=False), "recordings", len(distinct))
    found = dict(zip(distinct, results, strict=True))
    rows = [
        (*identifier.similarity(found[a], found[b]), _reason(found[a], found[b]))
        for a, b in files.to_numpy()
    ]
    scores = pd.DataFrame(rows, table.index, [*SCORES, REASON])
    # A table that was scored before gets its scores anew. A column `reason` may be the user's.
    is_scored = set(scores) <= set(table)
    table = table.drop(columns=scores.columns) if is_scored else table
    text = pd.concat([table.map(_as_text).rename(columns=_as_text), scores], axis="columns").to_csv(
        index=False, float_format="%.6g", lineterminator="\n"
    )
    print(printable(text) if sys.stdout.isatty() else text, end="")

    scored = scores["similarity"].notna()
    if not scored.any():
        raise UserError("No pair could be scored. The column `reason` says why.")
    if not scored.all():
        log.warning("Pairs that could not be scored: %d. The last column says why.", sum(~scored))
    if group is not None:
        for name, theirs in scores[scored].groupby(group, sort=False):
            means = (_in_words(theirs[score], files.loc[theirs.index]) for score in SCORES)
            log.info("%s: %s. Pairs: %d.", name or "(none)", ", ".join(means), len(theirs))


def _column(table: pd.DataFrame, name: str, path: Path) -> pd.Series:
    headers = list(map(column_name, table.columns))
    if headers.count(column_name(name)) != 1 or table.empty:
        raise UserError(
            f"{path} needs one column named {name}, and a row for each pair. Its first row is "
            f"{first_few(table.columns)}."
        )
    return table.iloc[:, headers.index(column_name(name))]


def _files(typed: pd.DataFrame, table: Path) -> pd.DataFrame:
    """Relative paths start from the table's folder, unless more of them are found from here."""
    uses = Counter(typed.to_numpy().ravel())
    readings = [
        [realpath(as_on_disk(start / path.replace("\\", "/"))) for path in uses]
        for start in (table.parent, Path.cwd())
    ]
    files = max(readings, key=lambda paths: sum(compress(uses.values(), map(isfile, paths))))
    return typed.map(dict(zip(uses, files, strict=True)).get)


def _reason(*pair: Identification) -> str:
    sides = zip(SIDES, pair, strict=True)
    return ". ".join(f"{side}: {found.flags}" for side, found in sides if found.point is None)


def _as_text(cell: str) -> str:
    """The user's numbers were read as text, and must stay numbers."""
    return cell if NUMBER.fullmatch(cell) else escaped(cell)


def _in_words(scores: pd.Series, files: pd.DataFrame) -> str:
    mean, margin = scores.mean(), margin_of_mean(scores, files)
    least = -1 if scores.name == "similarity" else 0
    interval = f" (95% interval {max(mean - margin, least):.3f} to {min(mean + margin, 1):.3f})"
    return f"{scores.name} {mean:.3f}{interval if margin >= 0 else ''}"


def margin_of_mean(scores: pd.Series, files: pd.DataFrame) -> float:
    """Half of its 95% interval; NaN for one pair.

    Pairs that share a recording are not independent. So the standard error is clustered by `a`,
    or by `b`, or not at all, whichever gives the widest interval.
    """
    margins = []
    for clusters in (scores.index, *(files[side] for side in SIDES)):
        sums = (scores - scores.mean()).groupby(clusters).sum()
        if (count := len(sums)) > 1:
            error = ((sums**2).sum() * count / (count - 1)) ** 0.5 / len(scores)
            margins.append(Estimate(scores.mean(), error, count - 1).margin())
    return max(margins, default=float("nan"))
