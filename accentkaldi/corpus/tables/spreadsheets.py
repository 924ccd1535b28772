"""Tables as people save them, and the speakers' names in them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, is_zipfile

import pandas as pd

from accentkaldi.corpus.listing import AUDIO_SUFFIXES
from accentkaldi.corpus.spelling import column_name, fold, read_text
from accentkaldi.errors import UserError

SEPARATORS = "\t;,|"
SAMPLE_CHARACTERS = 100_000
ANOTHER_ROW = re.compile("|".join(["\t", *map(re.escape, AUDIO_SUFFIXES)]), re.IGNORECASE)
NAME_HEADERS = (
    "speaker", "speaker_id", "speakerid", "speaker_name", "spk", "participant", "participant_id",
    "subject", "filename", "file_name", "file", "recording", "name", "id",
)  # fmt: skip


def read_rows(path: Path, prose: bool = False) -> list[list[str]]:
    """The trimmed cells of a text table or of a workbook's first sheet, without empty rows.

    In a table of `prose`, a quotation mark that does not enclose its cell is text.
    """
    rows = _sheet_rows(path) if is_zipfile(path) else _text_rows(path, prose)
    trimmed = [[cell.strip().strip("\u200b\ufeff") for cell in row] for row in rows]
    if not (filled := [row for row in trimmed if any(row)]):
        raise UserError(f"{path} is empty.")
    return filled


def read_user_table(path: Path, prose: bool = False) -> pd.DataFrame:
    """All cells as text, "" where empty, under the header as typed. Title rows are dropped."""
    rows = read_rows(path, prose)
    header, *body = rows[_header_row(rows) :]
    table = pd.DataFrame(under_header(path, header, body), columns=header, dtype=str)
    return table.loc[:, (table != "").any().to_numpy() | (table.columns != "")]


def under_header(path: Path, header: list[str], rows: list[list[str]]) -> list[list[str]]:
    """The rows, each as long as the header, without the header's repeats."""
    if long := next((row for row in rows if any(row[len(header) :])), None):
        raise UserError(
            f"{path}: the row that starts {', '.join(long[:3])!r} has more cells than the "
            "header. Name every column, and put quotes around a cell that holds a comma."
        )
    return [(row + [""] * len(header))[: len(header)] for row in rows if row != header]


def match_names(names: Iterable[str], speakers: Iterable[str]) -> dict[str, str]:
    """The speaker that each name means, for the names that mean exactly one.

    A name may differ in case, in an audio extension, or in zeros that a spreadsheet dropped.
    """
    everyone = set(speakers)
    unmatched, free = set(names), set(everyone)
    matches: dict[str, str] = {}
    for key in (str, _without_case, _without_extension, _without_zeros):
        counts = Counter(map(key, everyone))
        meant = {key(speaker): speaker for speaker in free if counts[key(speaker)] == 1}
        matches |= {name: meant[key(name)] for name in unmatched if key(name) in meant}
        unmatched -= matches.keys()
        free -= set(matches.values())
    return matches


def name_column(table: pd.DataFrame, speakers: Iterable[str]) -> int:
    """The position of the column that names the most speakers; a header breaks ties."""
    known = set(speakers)

    def merit(position: int) -> tuple[int, int]:
        header = column_name(table.columns[position])
        rank = NAME_HEADERS.index(header) if header in NAME_HEADERS else len(NAME_HEADERS)
        return len(set(match_names(table.iloc[:, position], known).values())), -rank

    # Ages or row numbers can match numbered speakers by chance, so named columns go first.
    positions = range(table.shape[1])
    named = [p for p in positions if column_name(table.columns[p]) in NAME_HEADERS and merit(p)[0]]
    return max(named or positions, key=merit)


def _without_case(name: str) -> str:
    return " ".join(fold(name).split())


def _without_extension(name: str) -> str:
    path = Path(_without_case(name).replace("\\", "/"))
    return path.stem if path.suffix in AUDIO_SUFFIXES else _without_case(name)


def _without_zeros(name: str) -> str:
    return re.sub(r"^0*(\d+?)(?:\.0)?$", r"\1", _without_extension(name))


def _sheet_rows(path: Path) -> list[list[str]]:
    try:
        sheet = pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except (BadZipFile, KeyError, OSError, ValueError):
        raise UserError(f"{path} is not an Excel workbook. Save it as .xlsx or .csv.") from None
    return [list(row) for row in sheet.fillna("").itertuples(index=False)]  # #N/A is NaN


def _text_rows(path: Path, prose: bool) -> list[list[str]]:
    text = re.sub(r"\Asep=.\n", "", read_text(path)) + "\n\n"
    # Gabmap's comments come before the table, and have no tabs.
    text = re.sub(r"\A(#[^\t\n]*\n+)+(?=.*\t)", "", text)

    def regularity(separator: str) -> int:
        sample = _split(text[:SAMPLE_CHARACTERS], separator, prose)
        return max(Counter(len(row) for row in sample if len(row) > 1).values(), default=0)

    try:
        rows = _split(text, max(SEPARATORS, key=regularity), prose)
    except csv.Error as error:
        raise UserError(f"{path} is not a table ({error}). Save it as .xlsx or .csv.") from None
    if any(rows[-1]):  # the empty last line went into a cell
        raise UserError(f"{path}: the quote before {rows[-1][-1][:20]!r} is never closed.")
    return rows


def _split(text: str, separator: str, prose: bool) -> list[list[str]]:
    def parsed(lines: Iterable[str]) -> list[list[str]]:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=prose))

    def row_of(line: str) -> list[str]:
        with suppress(csv.Error):
            return parsed([line])[0]
        return line.split(separator)

    if not prose:
        return parsed(io.StringIO(text))
    with suppress(csv.Error):
        rows = parsed(io.StringIO(text))
        if not any("\n" in cell and ANOTHER_ROW.search(cell) for row in rows for cell in row):
            return rows
    return list(map(row_of, text.split("\n")))


def _header_row(rows: list[list[str]]) -> int:
    """The first row with a header for names; failing that, the first about as full as the rest."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    for index, row in enumerate(rows[:20]):
        if filled[index] >= min(2, usual) and any(column_name(c) in NAME_HEADERS for c in row):
            return index
    return next(index for index, count in enumerate(filled) if count > usual / 2)
