"""Users' text, as the words that a lexicon lists."""

from collections.abc import Container
from pathlib import Path

import regex

from accentkaldi.corpus.spelling import fold
from accentkaldi.errors import UserError

LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
EVENT = r"<[^\s<>]+>|\[[^\s\[\]]+\]"  # <unk>, [laugh]
JOINT = r"['-]|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3})"
TOKEN = regex.compile(rf"{EVENT}|'?{LETTERS}(?:(?:{JOINT}){LETTERS})*'?|[&%]")
NUMBER = regex.compile(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(\.\d+|st|nd|rd|th)?", regex.ASCII)
SYMBOLS = {"&": ["and"], "%": ["percent"]}

Words = tuple[str, ...]


def read_text(path: Path) -> str:
    """The contents of a file that a user typed or saved."""
    if not path.exists() or path.is_dir():
        raise UserError(f"{path} is not a file. Check the path.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, CSV UTF-8).")
    if text.startswith("{\\rtf"):
        raise UserError(f"{path} is rich text (RTF). Save it again as plain text.")
    return text


def read_passage(path: Path, vocabulary: Container[str] | None) -> Words:
    if not (words := split_words(read_text(path), vocabulary)):
        raise UserError(f"{path} holds no words. --text is the passage that everyone reads.")
    return words


def split_words(text: str, vocabulary: Container[str] | None = None) -> Words:
    """Lower-case words without punctuation.

    `vocabulary` holds the words of the user's own lexicon; None stands for CMUdict's English.
    """
    return tuple(word for token in TOKEN.findall(fold(text)) for word in _words(token, vocabulary))


def _words(token: str, vocabulary: Container[str] | None) -> list[str]:
    if token[0] in "<[":
        return [token]
    parts = [part.strip("'") for part in token.split("-")]
    if vocabulary is None:
        return [word for part in parts for word in _spelled_out(part)]
    if token in vocabulary and not ("-" in token and all(part in vocabulary for part in parts)):
        return [token]
    return [word for part in parts for word in _known_reading(part, vocabulary)]


def _known_reading(token: str, vocabulary: Container[str]) -> list[str]:
    """The token, a number in words, or a word and its clitic (l'eau): what the lexicon has."""
    before, mark, after = token.partition("'")
    readings = ([token], _spelled_out(token), [before + mark, after], [before, mark + after])
    return next((words for words in readings if all(w in vocabulary for w in words)), [token])


def _spelled_out(token: str) -> list[str]:
    """Numbers and symbols as they are read in English; any other token as it is."""
    number = NUMBER.fullmatch(token)
    if not number:
        return SYMBOLS.get(token, [token])
    from num2words import num2words  # slow to import

    whole, ending = number[1].replace(",", ""), number[2] or ""
    if ending.isalpha():
        spoken = num2words(int(whole), to="ordinal")
    elif whole.startswith("0") and not ending:
        spoken = " ".join(num2words(int(digit)) for digit in whole)
    elif len(token) == 4 and not ending and "1100" <= whole < "2100":
        spoken = num2words(int(whole), to="year")
    else:
        decimals = (num2words(int(digit)) for digit in ending[1:])
        spoken = " ".join([num2words(int(whole)), "point" if ending else "", *decimals])
    return [word for word in regex.findall("[a-z]+", spoken) if word != "and"]
