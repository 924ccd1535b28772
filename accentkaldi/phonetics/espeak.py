"""Pronunciations in IPA from spelling, by espeak-ng's rules for over 100 languages."""

import subprocess
import sys
from collections.abc import Iterable

import regex

from accentkaldi.errors import UserError
from accentkaldi.phonetics import espeak_program

ENGLISH = "en"  # the default language, whose lexicon is CMUdict
MOST_PHONES_A_LETTER = 5  # as a Chinese character may have
WORD = regex.compile(r"[\p{L}\p{M}'\u200c\u200d-]{1,60}")  # digits can be read in many ways
LATIN = regex.compile(r"[\p{Latin}\p{M}'-]+")
SWITCH = regex.compile(r"\([\w-]+\)")  # to another language's rules, and back
NOT_A_SOUND = regex.compile(r"[ˈˌ\d\p{P}\p{Sk}--˞]", regex.V1)  # stress, tone and breaks


def pronounce(words: Iterable[str], language: str) -> dict[str, tuple[str, ...]]:
    """Each word that the language's rules can read."""
    wanted = sorted(filter(WORD.fullmatch, words))
    found = {}
    for word, ipa in zip(wanted, _run(wanted, language), strict=True):
        phones = tuple(NOT_A_SOUND.sub("", SWITCH.sub("", ipa)).split())
        # In a script that it has no rules for, espeak-ng says the letters' names.
        by_english_rules = language.partition("-")[0] == ENGLISH or SWITCH.search(ipa)
        named = by_english_rules or len(phones) > MOST_PHONES_A_LETTER * len(word)
        if phones and "?" not in ipa and (LATIN.fullmatch(word) or not named):
            found[word] = phones
    return found


def check_language(language: str) -> None:
    if language != ENGLISH:
        _run([], language)


def _run(words: list[str], language: str) -> list[str]:
    voice = "en-us" if language == ENGLISH else language
    done = subprocess.run(
        [sys.executable, "-P", espeak_program.__file__, voice],
        input="".join(f"{word}\n" for word in words),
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
