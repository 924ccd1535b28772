"""Users' text, as the words that a lexicon lists."""

import html
import unicodedata
from collections.abc import Collection, Container
from dataclasses import dataclass
from pathlib import Path

import regex

from accentkaldi.corpus.spelling import composed, fold, read_text
from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.utterances import Text
from accentkaldi.errors import UserError

LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
UNCERTAIN = r"\(\((?<heard>[^()\n]*)\)\)"  # FAVE's ((best guess))
MARK = r"<[^<>\n]{1,80}>|\[[^\[\]\n]{1,80}\]|\{[^{}\n]{1,80}\}|\([^()\n]{1,80}\)"  # [door slams]
# Signs that enclose a stretch, as in /inaudible/, or that are fixed to a word, as in &=laughs.
SIGNED = (
    r"(?<![\w/*#])(?:(?<sign>[/*#]|\+\+)[\p{L}?](?:[^/*#+\n]{0,60}[\w?])?(?P=sign)(?!\w)"
    r"|(?:&[-=+~*]?|[%@#=])\p{L}[\w:']*|\w+@[\w:]+|\w+_\d+|0\p{L}{2,}"
    r"|\p{L}+[:=]+\p{L}(?<=\w[:=]{2,}.|=.)[\w:=]*|-\[\w+\]\w+|\w+\[\w+\]-|\.h+\b|\*\*\w+\*\*)|【[^【】\n]*】|♪[^♪\n]*♪"
)
JOINT = r"['&-]|(?<=l)·(?=l)|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3})"
DIGITS = r"\d+(?:[.,]\d+)*"
# There are several ways to say these, so they stay as written.
FIGURE = (
    rf"(?:\p{{Sc}} ?|[#+−±]|(?<![\w.,)-])[-.]){DIGITS}(?:[:/]\d+)*\w*"  # $5, -5, .5
    rf"|{DIGITS}(?:(?:[:/⁄–-]{DIGITS})+|[°+\p{{Sc}}])\w*"  # 9:00, 1/2, 3-5, 5°
    r"|(?<![\d,])\d+,\d\d?(?!,?\d)"  # 3,5
)
UNSCORED = "ignore_time_segment_in_scoring"  # a direction to NIST's sclite
TOKEN = regex.compile(
    rf"{UNCERTAIN}|(?<mark>{MARK}|{SIGNED}|!sil\b|\b(?:e\.g|i\.e)\b|\b(?:xxx+|yyy|www|{UNSCORED})\b)"
    rf"|(?<figure>{FIGURE})"
    rf"|'?{LETTERS}(?:(?:{JOINT}){LETTERS})*'?(?<broken>-(?![\w-]))?|[&%]"
)
# 't, l' and va-t-il, whose single letters would get their names if they stood alone
CLITIC = regex.compile(
    r"'[^\W\daeiouy](?:-\p{L}+)?|[^\W\daeiouy]'|"
    r"[\p{L}']{2,}(?:-\p{L}+)*-\p{L}(?:['-]\p{L}+)*|(\p{L})-(?!\1)\p{L}[\p{L}-]*"
)
# TED-LIUM and tokenisers write let 's, do n't and it ' s.
SPACED_CLITIC = regex.compile(
    r"(?<=\p{L})(?: ('(?:s|d|m|t|ll|re|ve)|n't)| ?(') (s|d|m|t|ll|re|ve))(?![\w'])"
    r"|(?<=\b(?:gon|wan)) (na)\b"
)
LONE_CLITIC = regex.compile(r"(?<=[>\])}] )'(?:s|d|m|t|ll|re|ve)\b")  # after <unk>
DOTLESS = ("tr", "az", "crh", "tt")  # languages in which I is the capital of ı
ENTITY = regex.compile(r"&#?\w+;")  # &amp; and &nbsp; in text from the web
CHUNK = regex.compile(r"\S+")
EVENT = regex.compile(
    r"\b(?:(?:laugh|cough|sigh|sniff|chuckl)(?:s|es|ing|ter)|pause|inaudible|unclear|music|applause"
    r"|noise|silence|crosstalk|unintelligible|blank_audio|unk|(?-i:(?<=\{)(?:LG|BR|NS|CG|LS)))\b",
    regex.IGNORECASE,
)
PUNCTUATION = '.,;:!?"“”'
NUMBER = regex.compile(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(\.\d+|st|nd|rd|th)?", regex.ASCII)
SYMBOLS = {"&": ["and"], "%": ["percent"]}


@dataclass(frozen=True)
class Vocabulary:
    """What stays whole: a lexicon's words or, with none, what espeak-ng must be given whole."""

    language: str
    listed: Collection[str]

    def __contains__(self, word: object) -> bool:
        return word in self.listed or (not self.listed and bool(CLITIC.fullmatch(str(word))))


def read_passage(path: Path, vocabulary: Container[str] | None) -> Text:
    """In a text that is read aloud, what stands in round brackets is read too."""
    if not (words := split_words(regex.sub("[()]", " ", read_text(path)), vocabulary)):
        raise UserError(f"{path} holds no words. --text is the passage that everyone reads.")
    return words


def split_words(text: str, vocabulary: Container[str] | None = None) -> Text:
    """Lower-case words without punctuation. Transcribers' marks come back in square brackets.

    `vocabulary` holds the words of the user's own lexicon; None stands for CMUdict's English.
    """
    if isinstance(vocabulary, Vocabulary) and vocabulary.language.split("-")[0] in DOTLESS:
        text = composed(text).replace("I", "ı")
    text, words, position = fold(ENTITY.sub(lambda found: html.unescape(found[0]), text)), [], 0
    if not isinstance(vocabulary, Vocabulary) or vocabulary.language.split("-")[0] == "en":
        text = _with_clitics_joined(text, vocabulary or ())
    while chunk := CHUNK.search(text, position):
        position = chunk.end()
        if listed := _listed(chunk[0], vocabulary or ()):
            words.append(listed)
        elif (token := TOKEN.search(text, chunk.start())) and token.start() < position:
            words += _reading(token, vocabulary)
            position = token.end()
    return tuple(words)


def is_mark(word: str) -> bool:
    return word[0] in "<["


def _with_clitics_joined(text: str, vocabulary: Container[str]) -> str:
    """Alone, each would be said as the name of a letter, unless a lexicon lists it."""

    def joined(found: regex.Match[str]) -> str:
        clitic = "".join(filter(None, found.groups()))
        return f" {clitic}" if clitic[0] == "'" and clitic in listed else clitic

    listed = vocabulary.listed if isinstance(vocabulary, Vocabulary) else vocabulary
    text = SPACED_CLITIC.sub(joined, text)
    return LONE_CLITIC.sub(lambda found: found[0] if found[0] in listed else f"[{found[0]}]", text)


def _listed(chunk: str, vocabulary: Container[str]) -> str | None:
    """What the lexicon lists stays whole, however it is spelt: %um, i._b._m."""
    for word in (chunk, chunk.strip(PUNCTUATION)):
        if word in vocabulary and any(map(str.isalnum, word)) and not regex.fullmatch(MARK, word):
            return word
    return None


def _reading(token: regex.Match[str], vocabulary: Container[str] | None) -> list[str]:
    if token["heard"] is not None and not EVENT.fullmatch(token["heard"].strip()):
        return list(split_words(token["heard"], vocabulary)) or ["[unclear]"]
    if mark := token["heard"] or token["mark"]:
        name = "_".join(regex.findall(LETTERS, mark))
        is_pause = regex.fullmatch(r"\([\d.\s]*\)", mark) and "." in mark  # (.) and (0.5)
        return [] if is_pause or not name else [f"<{name}>" if mark[0] == "<" else f"[{name}]"]
    if token["figure"]:
        return [token[0].replace(" ", "")]
    if vocabulary is not None and token[0] in vocabulary:
        return [token[0]]
    parts, words = [part.strip("'") for part in token[0].rstrip("-").split("-")], []
    last = parts[-1]
    for number, part in enumerate(parts, 1):
        is_stutter = len(part) < 3 and part.isalpha() and part != last and last.startswith(part)
        if is_stutter or (token["broken"] and number == len(parts)):
            words.append(f"[{part}-]")
        elif vocabulary is None:
            words += _spelled_out(_as_in_cmudict(part))
        else:
            words += _known_reading(part, vocabulary)
    return words


def _as_in_cmudict(word: str) -> str:
    """It spells café and naïve without their accents."""
    plain = word if word.isascii() else regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word))
    return plain if plain != word and plain.isascii() and plain in read_lexicon(None) else word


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
