"""IPA transcripts: a table with a column for each word, or running transcripts in brackets."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import pandas as pd

from accentkaldi.corpus.spelling import column_name, composed
from accentkaldi.corpus.tables.spreadsheets import NAME_HEADERS, read_rows, read_user_table
from accentkaldi.corpus.text.words import split_words
from accentkaldi.errors import UserError
from accentkaldi.metrics.phones import normalise, split_phones, unknown_symbols
from accentkaldi.metrics.word_slots import into_slots

log = logging.getLogger(__name__)

NOT_SPOKEN = {"NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "-", "--", "–", "—", "?", "∅", "_"}
PUNCTUATION = '[]/,;!"“”…'
ABOUT_SPEAKERS = {"sex", "age", "accent", "language", "native_language", "country", "notes"}
BRACKETED = re.compile(r"\[([^\[\]]*)\]")
MOST_UNKNOWN = 0.2  # of all phones
STRAY_BRACKETS = 0.1  # a word table may have brackets in this share of its rows
LONGEST_WORD = 100  # phones

Transcripts = list[tuple[str, list[str]]]  # a speaker's name, and their words

# The Linguistic Atlas of the Middle and South Atlantic States has arrowheads for raised, lowered,
# fronted and backed. A weak {sound} becomes an extra short one, and $ only parts words.
LAMSAS = str.maketrans("˄˅˂˃·}", "\u031d\u031e\u031f\u0320ˑ\u0306", "{$")

# Wells, "Computer-coding the IPA: a proposed extension of SAMPA". Small letters stay as they are.
DIACRITICS = (
    "\u031f\u0320\u031d\u031e\u0308\u033d\u0306\u0325\u032c\u0329\u032f\u0303"
    "\u031a\u0334\u0339\u031c\u0318\u0319\u032a\u033a\u033b\u0324\u0330\u033c"
)
TONES = "\u030f\u0300\u0304\u0301\u030b\u030c\u0302"
X_SAMPA = {
    **dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ɑβçðɛɱɣɥɪɲɬʎɯŋɔʋɒʁʃθʊʌʍχʏʒ", strict=True)),
    **dict(zip("@{}123456789&?:\"%'=~`", "əæʉɨøɜɾɫɐɤɵœɶʔːˈˌʲ\u0329\u0303˞", strict=True)),
    **{f"{a}\\": b for a, b in zip("hjlprsvxz@3:?<>!=", "ɦʝɺɸɹɕʋɧʑɘɞˑʕʢʡǃǂ", strict=True)},
    **{f"{a}\\": b for a, b in zip("BGHIJKLMNORUX", "ʙɢʜᵻɟɮʟɰɴʘʀᵿħ", strict=True)},
    **{f"{a}`": b for a, b in zip([*"dlnrstz", "r\\"], "ɖɭɳɽʂʈʐɻ", strict=True)},
    **{f"_{a}": b for a, b in zip([*"hjwGnl>", "?\\"], "ʰʲʷˠⁿˡʼˤ", strict=True)},
    **{f"_{a}": b for a, b in zip('+-ro"xX0v=^~}eOcAqdamtkN', DIACRITICS, strict=True)},
    **{f"_{a}": b for a, b in zip("BLMHTRF", TONES, strict=True)},
    "-\\": "", "-": "", "_": "",  # links, separators and ties
}  # fmt: skip
X_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(X_SAMPA, key=len, reverse=True))))


def read_ipa(path: Path, passage_words: Sequence[str] | None) -> pd.DataFrame:
    """`speaker`, then a column for each word, such as `1_please`; "" where it was not spoken.

    Several responses have " / " between them. Without `passage_words`, the file tells the words.
    """
    if running := _running_transcripts(path):
        words, transcripts = _by_alignment(path, running, passage_words)
    else:
        words, transcripts = _by_header(path, passage_words)
    rows = _one_row_each(path, transcripts)
    _report_unknown_symbols(path, rows)
    columns = [f"{slot}_{word}" for slot, word in enumerate(words, 1)]
    return pd.DataFrame(list(rows.values()), list(rows), columns).reset_index(names="speaker")


def _running_transcripts(path: Path) -> Transcripts:
    """Each name with the words in brackets after it; nothing if this is a word table."""
    rows = read_rows(path, prose=True)
    if not any("[" in cell for row in rows for cell in row) and median(map(len, rows)) == 2:
        table = read_user_table(path)  # two columns need no brackets
        rows = [[row[0], f"[{row[-1]}]"] for row in table.to_numpy()]
    bracketed = sum(any("[" in cell for cell in row) for row in rows)
    if median(map(len, rows)) > 2 and bracketed < STRAY_BRACKETS * len(rows):
        return []
    parts = BRACKETED.split("\n".join("\t".join(row) for row in rows))
    found = list(zip(parts[::2], parts[1::2], strict=False))
    if not found or median(len(inside.split()) for _, inside in found) < 2:
        return []
    if stray := re.search(r".{0,30}[\[\]].{0,30}", "".join(parts[::2])):
        raise UserError(f"{path}: a bracket has no partner, near {stray[0]!r}.")
    named = [i for row in rows[:20] for i, c in enumerate(row) if column_name(c) in NAME_HEADERS]
    transcripts: Transcripts = []
    for before, inside in found:
        cells = before.rstrip().rpartition("\n")[2].split("\t")
        name = cells[named[0] if named and named[0] < len(cells) else 0].strip().removesuffix(":")
        words = [word for word in map(_word, inside.split()) if word]
        if name:
            transcripts.append((name, words))
        elif transcripts and "\t" not in before:
            transcripts[-1][1].extend(words)
        else:
            raise UserError(f"{path}: put the speaker's name before [{inside[:30]}...].")
    return transcripts


def _by_alignment(
    path: Path, running: Transcripts, passage: Sequence[str] | None
) -> tuple[Sequence[str], Transcripts]:
    spoken = [words for _, words in running]
    usual_length = Counter(map(len, filter(None, spoken))).most_common(1) or [(0, 0)]
    passage = passage or next(words for words in spoken if len(words) == usual_length[0][0])
    for name, words in running:
        if len(words) > 2 * len(passage):
            raise UserError(
                f"{path}: {name} has {len(words)} words, but the passage has {len(passage)}."
            )
    slotted = into_slots(spoken, passage)
    return passage, [(name, words) for (name, _), words in zip(running, slotted, strict=True)]


def _by_header(path: Path, passage: Sequence[str] | None) -> tuple[Sequence[str], Transcripts]:
    table = read_user_table(path, prose=True)  # X-SAMPA marks stress with "
    if table.shape[1] < 2 or table.empty:
        raise UserError(
            f"{path} holds no transcripts. Give a column of speakers and a column for each word, "
            "or a line for each speaker: name [pliz kɔl stɛlə]."
        )
    headers = [column_name(header) for header in table.columns]
    names_at = next(
        (i for i, h in enumerate(headers) if h in NAME_HEADERS and h not in (passage or ())), 0
    )
    if not headers[0] and not table.iloc[:, 0].str.isdecimal().all():
        names_at = 0  # as Gabmap has it, whose words may include `name`
    if _header_word(headers[names_at]) in set(passage or ()) - set(NAME_HEADERS):
        raise UserError(f"{path} has no column of names. Add one, headed `speaker`.")
    words = {i: _header_word(h) for i, h in enumerate(table.columns) if i != names_at}
    passage = passage or [word for i, word in words.items() if headers[i] not in ABOUT_SPEAKERS]
    column_of = _match_columns(words, headers, passage)
    by_name = sum(words[column] == passage[slot] for slot, column in column_of.items())
    if headers[names_at] not in ("", *NAME_HEADERS) and (
        by_name < len(column_of) / 2 or re.search("[əɪʊɛɔɹʃθ]", "".join(headers))
    ):
        raise UserError(f"{path} has no header. Add a first row: speaker, then the words.")
    if len(column_of) < min(len(words), len(passage)) / 2:
        raise UserError(
            f"{path}: its columns ({', '.join(list(words.values())[:4])}, ...) are not the words "
            f"of the passage ({', '.join(passage[:4])}, ...)."
        )
    if unused := [table.columns[i] for i in words if i not in column_of.values()]:
        log.warning("  %s: not words of the passage, so left out: %s", path.name, ", ".join(unused))
    if missing := [word for slot, word in enumerate(passage) if slot not in column_of]:
        log.warning("  %s has no column for: %s", path.name, ", ".join(missing))
    slots, rows = range(len(passage)), table.to_numpy()
    cells = [[row[column_of[s]] if s in column_of else "" for s in slots] for row in rows]
    return passage, [
        (row[names_at], list(map(_responses, said)))
        for row, said in zip(rows, _in_ipa(path, cells), strict=True)
    ]


def _in_ipa(path: Path, rows: list[list[str]]) -> list[list[str]]:
    if not (notation := find_notation("\t".join(map("\t".join, rows)))):
        return rows
    name, convert = notation
    log.info("  %s is read as %s.", path.name, name)
    return [[cell if cell in NOT_SPOKEN else convert(cell) for cell in row] for row in rows]


def _header_word(header: str) -> str:
    """`her2`, `her.1` and `5_her` all mean `her`."""
    return " ".join(split_words(re.sub(r"^\d+[\W_]+|[\W_]*\d+$", "", header) or header))


def _match_columns(
    words: dict[int, str], headers: list[str], passage: Sequence[str]
) -> dict[int, int]:
    """The column of each slot: by its word, or by its place among words that do match."""
    columns = list(words)
    column_of: dict[int, int] = {}
    matcher = SequenceMatcher(None, list(passage), list(words.values()), autojunk=False)
    for _, first, last, start, end in matcher.get_opcodes():
        if last - first == end - start:
            column_of.update(zip(range(first, last), columns[start:end], strict=True))
    for word in dict.fromkeys(passage):
        slots = [slot for slot, other in enumerate(passage) if other == word]
        found = [column for column in columns if words[column] == word]
        if len(found) == len(slots):
            found.sort(key=lambda column: [int(n) for n in re.findall(r"\d+", headers[column])])
            column_of = {slot: c for slot, c in column_of.items() if c not in found}
            column_of.update(zip(slots, found, strict=True))
    return column_of


def _responses(cell: str) -> str:
    parts = [] if cell in NOT_SPOKEN else (_word(part.strip()) for part in cell.split("/"))
    return " / ".join(filter(None, parts))


def _word(cell: str) -> str:
    word = "" if cell in NOT_SPOKEN else normalise(cell).strip(PUNCTUATION)
    if len(split_phones(word)) > LONGEST_WORD:
        raise UserError(
            f"{cell[:30]!r}... is too long for one word. Put a running transcript in brackets, "
            "with spaces between its words."
        )
    return word


def _one_row_each(path: Path, transcripts: Transcripts) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    forms = {composed(name): name for name, _ in transcripts}
    for typed, words in transcripts:
        name = forms[composed(typed)]
        if not any(words):
            log.warning("  %s: the transcript of %s is empty", path.name, name)
        elif not name:
            raise UserError(f"{path}: the row {' '.join(words[:4])!r} names no speaker.")
        elif rows.setdefault(name, words) != words:
            raise UserError(f"{path} has two different transcripts of {name}. Keep one.")
    if not rows:
        raise UserError(f"{path} holds no transcripts.")
    return rows


def _report_unknown_symbols(path: Path, rows: dict[str, list[str]]) -> None:
    spoken = [
        (name, w) for name, cells in rows.items() for cell in cells for w in cell.split(" / ")
    ]
    found = [(symbol, name, word) for name, word in spoken for symbol in unknown_symbols(word)]
    counts = Counter(symbol for symbol, _, _ in found)
    if len(found) > MOST_UNKNOWN * sum(len(split_phones(word)) for _, word in spoken):
        commonest = " ".join(symbol for symbol, _ in counts.most_common(8))
        raise UserError(f"{path} is not IPA: it is full of {commonest}. Convert it to Unicode IPA.")
    example = {symbol: f"{word} of {name}" for symbol, name, word in reversed(found)}
    for symbol, count in counts.most_common():
        log.warning(
            "  %s: %r (U+%04X) is not IPA, and counts as a phone unlike any other "
            "(%d found, as in %s)",
            path.name, symbol, ord(symbol), count, example[symbol],
        )  # fmt: skip


def find_notation(text: str) -> tuple[str, Callable[[str], str]] | None:
    """Its name and its conversion, if the text has signs that only that notation uses."""
    if re.search("[˄˅˂˃]", text):
        return "the notation of LAMSAS", lambda cell: cell.translate(LAMSAS)
    if text.isascii() and re.search(r"[a-zA-Z@:]\\|\w_[h0~=X]", text):
        return "X-SAMPA", lambda cell: X_SAMPA_SYMBOL.sub(lambda found: X_SAMPA[found[0]], cell)
    return None
