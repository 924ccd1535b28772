"""Pronunciations in IPA from spelling, by espeak-ng's rules for over 100 languages."""

import subprocess
import sys
from collections.abc import Iterable

import regex

from accentkaldi.errors import UserError
from accentkaldi.phonetics import espeak_program
from accentkaldi.phonetics.inventory import is_ipa_vowel

ENGLISH = "en"  # the default language, whose lexicon is CMUdict
NEAREST = {  # espeak-ng takes a variety that it lacks for that of Spain or England
    "es-(?!es|gq|ic|ea).+": "es-419",
    "en-(ca|ph|pr|gu|lr)": "en-us",
    "en-(jm|tt|bb|bs|bz|gy)": "en-029",
    "zh-(hk|mo)": "yue",
}
TONAL = ("cmn", "yue", "hak", "vi", "th", "shn", "my")
MOST_PHONES_A_LETTER = 5  # as a Chinese character may have
WORD = regex.compile(r"[\p{L}\p{M}'·\u200c\u200d-]{1,60}")  # digits can be read in many ways
LETTER = regex.compile(r"'?\X'?")
# Alone, a letter gets its name. Before another word it is a word, and the brackets make a pause
# there, so that no sound changes across it.
SENTENCE, PAUSE = "{} (ma)", regex.compile(r"(?<=\S) {3,}")
LATIN = regex.compile(r"[\p{Latin}\p{M}'·-]+")
SWITCH = regex.compile(r"\([\w-]+\)")  # to another language's rules, and back
THIRD_TONE = regex.compile(r"(?<=[^\sˈˌ])ɜ(?!ː)")  # its digit is turned into IPA with the rest
STOD = regex.compile(r"(?<!\?)\?(?=\p{L})")  # in Danish; any other ? is a sound with no symbol
NOT_A_SOUND = regex.compile(r"[ˈˌ+\d\p{P}\p{Sk}--˞]", regex.V1)  # stress, tone and breaks


def pronounce(words: Iterable[str], language: str) -> dict[str, tuple[str, ...]]:
    """Each word that the language's rules can read, as it is said within a sentence."""
    wanted, found = sorted(filter(WORD.fullmatch, words)), {}
    voice, *lines = _run(
        [SENTENCE.format(w) if LETTER.fullmatch(w) else w for w in wanted], language
    )
    family = voice.partition("-")[0]
    for word, line in zip(wanted, lines, strict=True):
        ipa = STOD.sub("ʔ", PAUSE.split(line)[0] if LETTER.fullmatch(word) else line)
        ipa = THIRD_TONE.sub("", ipa) if family in TONAL else ipa
        phones = tuple(NOT_A_SOUND.sub("", SWITCH.sub("", ipa)).split())
        if LETTER.fullmatch(word) and "'" in word:  # a clitic that it does not know is spelt out
            said = (p for n, p in enumerate(phones) if not is_ipa_vowel(p) or (n, p) == (0, "ə"))
            phones = tuple(dict.fromkeys(said)) or phones
        # In a script that it has no rules for, espeak-ng says the letters' names.
        by_english_rules = family == ENGLISH or SWITCH.search(ipa)
        named = by_english_rules or len(phones) > MOST_PHONES_A_LETTER * len(word)
        if phones and "?" not in ipa and (LATIN.fullmatch(word) or not named):
            found[word] = phones
    return found


def check_language(language: str) -> list[str]:
    """A note that names the variety, if espeak-ng has not the very one."""
    (voice,) = _run([], language) if language != ENGLISH else [language]
    note = f"espeak-ng has no variety {language}, so words are pronounced as in {voice}."
    return [note] if "-" in _code(language) and voice != _code(language) else []


def knows(language: str) -> bool:
    try:
        _run([], language)
    except UserError:
        return False
    return True


def _code(language: str) -> str:
    return language.lower().replace("_", "-")


def _run(lines: list[str], language: str) -> list[str]:
    """The language of the voice that is used, and then the IPA of each line."""
    code = "en-us" if language == ENGLISH else _code(language)
    voice = next((near for asked, near in NEAREST.items() if regex.fullmatch(asked, code)), code)
    done = subprocess.run(
        [sys.executable, "-P", espeak_program.__file__, voice],
        input="".join(f"{line}\n" for line in lines),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode == espeak_program.NO_SUCH_LANGUAGE:
        raise UserError(
            f"--language {language} is not a language that espeak-ng knows. "
            "Give a code such as nl, de, fr, pt-br, cmn or en-gb."
        )
    if done.returncode:
        raise UserError(f"espeak-ng failed: {done.stderr.strip()[-300:]}")
    return done.stdout.split("\n")[:-1]
