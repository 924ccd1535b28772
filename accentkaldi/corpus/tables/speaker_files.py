"""What users say about their speakers: the speaker table, ratings, and reference speakers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.spelling import column_name, composed, fold
from accentkaldi.corpus.tables.spreadsheets import (
    NAME_HEADERS,
    match_names,
    name_column,
    read_rows,
    read_user_table,
)
from accentkaldi.errors import UserError, first_few

SEXES = {
    **dict.fromkeys(("f", "female", "famale", "fem", "woman", "women", "w", "girl"), "female"),
    "female_feminine": "female", "male_masculine": "male",  # Common Voice's
    **dict.fromkeys(("m", "male", "man", "men", "boy"), "male"),
}  # fmt: skip
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!")
MISSING = {"", "na", "n/a", "nan", "null", "-", "--", "–", "—", "?", *SPREADSHEET_ERRORS}
NUMBER = r"[-+]?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?"
RATING_HEADERS = ("rating", "mean_rating", "score", "mean")


def speaker_facts(clips: Iterable[Clip], notes: list[str]) -> pd.DataFrame:
    """What the corpus itself says, indexed by speaker. What differs among their clips is left."""
    said: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for speaker, facts in dict.fromkeys((clip.speaker, clip.facts) for clip in clips):
        for column, value in facts:
            said[column][speaker] |= {_plain(value): value} if _plain(value) else {}
    columns = {}
    for column, values in said.items():
        if varying := [speaker for speaker, given in values.items() if len(given) > 1]:
            notes.append(
                f"{column} is left empty where a speaker has several: {first_few(varying, 3)}."
            )
        if single := {s: min(given.values()) for s, given in values.items() if len(given) == 1}:
            columns[column] = single
    return pd.DataFrame(columns, dtype=str).rename_axis("speaker")


@dataclass
class SpeakerFiles:
    """Reads tables about these speakers, and collects what the user should know of them."""

    speakers: Collection[str]
    notes: list[str] = field(default_factory=list)

    def table(self, path: Path | None, facts: pd.DataFrame) -> pd.DataFrame:
        """A row for each speaker. `facts` from the corpus fill what the user's table leaves."""
        table = facts.rename(columns=column_name).reindex(sorted(self.speakers)).fillna("")
        if path:
            given = self._rows(path, read_user_table(path))
            given = given.reset_index().drop_duplicates().set_index("speaker")
            if twice := sorted(set(given.index[given.index.duplicated()])):
                raise UserError(
                    f"{path} has rows that differ for {first_few(twice)}. Keep one each."
                )
            self.note_absent(path, given.index)
            columns = list(dict.fromkeys([*given.columns, *table.columns]))
            given = given.reindex(index=table.index, columns=columns).fillna("").astype(str)
            table = given.mask(given == "", table.reindex(columns=columns)).fillna("")
        tidy = {name: _tidy(table[name].astype(str)) for name in table}
        if "sex" in tidy:
            tidy["sex"] = self._sexes(tidy["sex"])
        return pd.DataFrame(tidy, index=table.index).rename_axis("speaker").reset_index()

    def ratings(self, path: Path) -> pd.DataFrame:
        """Columns speaker and rating. Several rows for one speaker are averaged."""
        table = read_user_table(path)
        if table.shape[1] == 2 and re.fullmatch(NUMBER, _plain(table.columns[1])):  # no header
            rows = [list(table.columns), *table.to_numpy().tolist()]
            table = pd.DataFrame(rows, columns=["speaker", "rating"])
        table = self._rows(path, table)
        numeric = [name for name in table if table[name].map(_plain).str.fullmatch(NUMBER).any()]
        columns = [name for name in RATING_HEADERS if name in numeric][:1] or numeric
        if len(columns) != 1:
            found = (
                f"several columns of numbers ({first_few(columns)})" if columns else "no numbers"
            )
            raise UserError(f"{path} has {found}. Put the ratings in a column headed `rating`.")
        cells = table[columns[0]].map(_plain)
        cells = cells[~cells.isin(MISSING)]
        if len(bad := cells[~cells.str.fullmatch(NUMBER)]):
            wrong = first_few(f"{speaker} has {cell!r}" for speaker, cell in bad.items())
            raise UserError(f"{path}: ratings must be plain numbers such as 4.5, but {wrong}.")
        means = cells.astype(float).groupby("speaker").mean()
        self.note_absent(path, means.index)
        return means.rename("rating").reset_index()

    def reference(self, path: Path) -> pd.DataFrame:
        """A list of names, or a table with a column of them."""
        rows = read_rows(path)
        if (
            len(rows) > 1
            and len(rows[-1]) > 1
            and any(column_name(c) in NAME_HEADERS for c in rows[0])
        ):
            table = read_user_table(path)
            names = list(table.iloc[:, name_column(table, self.speakers)])
        else:
            names = [name for row in rows for name in self._names_in(row)]
        found = match_names(names, self.speakers)
        self.require_some(path, names, found)
        absent = [n for n in names if n not in found and column_name(n) not in NAME_HEADERS]
        if absent:
            self.notes.append(f"{path.name} names speakers with no recording: {first_few(absent)}.")
        return pd.DataFrame({"speaker": sorted(set(found.values()))})

    def _names_in(self, row: list[str]) -> list[str]:
        """A name may hold commas or spaces, and a list may be separated by them."""
        known = set(map(composed, self.speakers))
        for names in ([", ".join(row)], [",".join(row)], row, " ".join(row).split()):
            if any(composed(name) in known for name in names):
                return [name for name in names if name]
        return [name for name in row if name]

    def _rows(self, path: Path, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of our speakers, indexed by speaker, under our names for the other columns."""
        position = name_column(table, self.speakers)
        header, names = table.columns[position], table.iloc[:, position]
        if header in self.speakers and header not in set(names):
            raise UserError(f"{path} has no header. Add a first row that names the columns.")
        found = match_names(names, self.speakers)
        self.require_some(path, list(names), found)
        others = [p for p, h in enumerate(table.columns) if h and p != position]
        columns: list[str] = []
        for name in (column_name(table.columns[p]) for p in others):
            while name in ("speaker", *columns):
                name += "_2"
            columns.append(name)
        rows = table.iloc[:, others].set_axis(columns, axis="columns")
        return rows.set_axis(pd.Index(names.map(found), name="speaker"))[
            names.isin(found).to_numpy()
        ]

    def note_absent(self, path: Path, present: Iterable[str]) -> None:
        if absent := sorted(set(self.speakers) - set(present)):
            self.notes.append(f"{path.name} has no row for {first_few(absent)}.")

    def require_some(self, path: Path, names: list[str], found: dict[str, str]) -> None:
        if not found:
            given = first_few(filter(None, names), 3) or "no rows of names"
            raise UserError(
                f"{path} names none of the speakers. It has {given}; the "
                f"corpus has {first_few(sorted(self.speakers), 3)}. A speaker is named by their "
                "file without its extension, their folder, their tier, or utt2spk."
                + (" Only a workbook's first sheet is read." if path.suffix == ".xlsx" else "")
            )

    def _sexes(self, cells: pd.Series) -> pd.Series:
        folded = cells.map(_plain)
        if other := sorted(set(cells[~folded.isin([*SEXES, *MISSING])])):
            self.notes.append(
                f"Sex is read as female or male, and left empty for {first_few(other)}."
            )
        return folded.map(SEXES).fillna("")


def _tidy(cells: pd.Series) -> pd.Series:
    """One spelling for `British` and `british`, or `1` and `1.0`; plain, in a column of numbers."""
    plain = cells.map(_plain)
    is_number, is_missing = plain.str.fullmatch(NUMBER), plain.isin(MISSING)
    if is_number.any() and (is_number | is_missing).all():
        cells = plain
    else:
        is_missing &= plain != "na"  # NA may be North America

    def meaning(cell: str) -> Decimal | str:
        return Decimal(_plain(cell)) if re.fullmatch(NUMBER, _plain(cell)) else _plain(cell)

    commonest: dict[Decimal | str, str] = {}
    for spelling in cells.value_counts().index:
        commonest.setdefault(meaning(spelling), composed(" ".join(spelling.split())))
    return cells.map(lambda cell: commonest[meaning(cell)]).mask(is_missing, "")


def _plain(cell: str) -> str:
    """Without what varies in typing: case, spaces, a final stop, the signs in a number."""
    return " ".join(fold(cell).split()).replace("−", "-").replace(",", ".").removesuffix(".")
