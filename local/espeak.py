"""Synthetic speech from espeak-ng, with control over each phoneme.

Speech is a list of clauses, a clause a list of words, and a word a list of espeak-ng's phoneme
names, each with its stress mark: "pleasure" is ["p", "l", "'E", "Z", "3"].
"""

import subprocess
from collections.abc import Callable
from pathlib import Path

Speech = list[list[list[str]]]

STRESS_MARKS = "',"
SAMPLE_RATE = 16000


def phonemes(text: str, accent: str) -> Speech:
    """How an accent of espeak-ng, such as en-us, says the text."""
    clauses = _espeak(text, "-v", accent, "-q", "-x", "--sep=/").decode().strip().splitlines()
    return [[word.split("/") for word in clause.split()] for clause in clauses]


def substitute(speech: Speech, change: Callable[[str], str]) -> Speech:
    """Replace each phoneme by `change(phoneme)`, and keep its stress."""

    def changed(marked: str) -> str:
        phoneme = marked.lstrip(STRESS_MARKS)
        return marked.removesuffix(phoneme) + change(phoneme)

    return [[[changed(phoneme) for phoneme in word] for word in clause] for clause in speech]


def transcribe(speech: Speech, accent: str) -> list[str]:
    """The IPA of each word, without stress marks."""
    ipa = _espeak(_markup(speech), "-v", accent, "-q", "--ipa").decode()
    return ipa.translate(str.maketrans(":", "ː", "ˈˌ")).split()


def speak(
    speech: Speech, accent: str, voice: str, path: Path, speed: int = 175, pitch: int = 50
) -> None:
    """Write audio in the format that `path` names. `voice` is a variant such as f2 or m3."""
    options = ("-v", f"{accent}+{voice}", "-s", str(speed), "-p", str(pitch), "--stdout")
    effects = ("gain", "-6", "rate", str(SAMPLE_RATE), "pad", "0.3", "0.3")
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        ["sox", "-R", "-V1", "-t", "wav", "-", path.resolve(), *effects],
        input=_espeak(_markup(speech), *options),
        check=True,
    )


def _markup(speech: Speech) -> str:
    clauses = (" ".join("|".join(word) for word in clause) for clause in speech)
    return ", ".join(f"[[{clause}]]" for clause in clauses) + "."


def _espeak(text: str, *options: str) -> bytes:
    command = ["espeak-ng", *options, "--stdin"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
