"""The words behind a vowel or a variant. What holds for a word or two is not said of a phoneme."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from accentkaldi.corpus.text.lexicon import Lexicon, phones_of
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import Change, change_name, listed_changes, usual_changes
from accentkaldi.report.naming import listed
from accentkaldi.sounds.sites import Sites

FEWEST_WORDS = 3  # in which a sound must occur, to stand for the sound in general
MOSTLY, CASES_A_WORD = 0.8, 3  # fewer words than that stand out if they have so many of its cases
LISTED = " in listed words"  # ends the name of a variant that the lexicon gives word by word
REDUCED = ("", "ə", "ɪ", "ɚ", "ɝ", "ʌ~ə")


class Scope(NamedTuple):
    words: list[str]  # commonest first
    is_schwa: bool = False  # whether the lexicon has /ə/ there, which ARPAbet spells as /ʌ/
    mostly: bool = False  # its rate is over more words, but these have most of its cases

    def __str__(self) -> str:
        shown = [f"“{word}”" for word in self.words]
        return listed(shown if len(shown) < 5 else [*shown[:3], f"{len(shown) - 3} other words"])


def occurrences(tokens: pd.DataFrame, lexicon: Lexicon) -> pd.DataFrame:
    """The `kind` and name of each `sound` that a token could have, and whether it `shows` it.

    The index is that of the tokens.
    """
    sites, phones = Sites.of(tokens), list(tokens["phone"].value_counts().index)
    heard = tokens.loc[tokens["changed"], ["phone", "heard"]].drop_duplicates().to_numpy()
    inventory = Inventory.of([*phones, *phones_of(lexicon), *" ".join(heard[:, 1]).split()])
    usual = list(usual_changes(phones, inventory))
    taught = [Change(change_name(a, b, inventory), {a: b}) for a, b in heard]  # by transcripts
    changes = [*taught, *usual, *listed_changes(sites.distinct, lexicon, usual, inventory)]
    found = [
        pd.DataFrame({"kind": kind, "sound": tokens[kind].dropna(), "shows": True})
        for kind in ("phone", "vowel")
    ]
    for name, change in {change.name: change for change in changes}.items():
        applies = np.array([change.applies(site, inventory.vowels) for site in sites.distinct])
        sites_said = tokens.loc[applies[sites.of_token], ["phone", "heard", "changed"]]
        shows = sites_said["changed"] & (
            sites_said["heard"] == sites_said["phone"].map(change.heard)
        )
        found.append(pd.DataFrame({"kind": "variant", "sound": name, "shows": shows}))
    return pd.concat(found)


def narrow_sounds(tokens: pd.DataFrame, found: pd.DataFrame) -> dict[tuple[str, str], Scope]:
    """Of the `occurrences`, the vowels and variants that a few of the spoken words account for."""
    narrow, table = {}, found[found["kind"] != "phone"].join(tokens[["word", "stress"]])
    for (kind, name), rows in table.groupby(["kind", "sound"]):
        words = list(rows["word"].value_counts().index)
        if len(words) < FEWEST_WORDS or name.endswith(LISTED):
            narrow[kind, name] = Scope(words, name[0] in "ʌə" and (rows["stress"] == 0).all())
        elif leading := _leading(rows["word"][rows["shows"]].value_counts()):
            narrow[kind, name] = Scope(leading, mostly=True)
    return narrow


def _leading(cases: pd.Series) -> list[str]:
    """The word or two that have most of the cases, which are counted by word; or else none."""
    for size in range(1, FEWEST_WORDS):
        if cases.head(size).sum() >= max(MOSTLY * cases.sum(), CASES_A_WORD * size):
            return list(cases.index[:size])
    return []


def variant_label(name: str, scope: Scope | None = None) -> str:
    """Such as: /θ/ said as [s], or: [u] for /ə/ in “to” and “into”"""
    if not scope:
        plain = re.sub(
            r"^(\S+) as (\S+)", r"/\1/ said as [\2]", name.replace(LISTED, " in some words")
        )
        return re.sub(r"^(\S+) dropped", r"/\1/ dropped", plain)
    if scope.mostly:
        return f"{variant_label(name)}, mostly in {scope}"
    phone, heard = _sides(name, scope)
    change = f"[{heard}] for /{phone}/" if heard else variant_label(name.removesuffix(LISTED))
    return f"{change} in {scope}"


def variant_clause(name: str, scope: Scope | None = None) -> str:
    """Such as: /θ/ is said as [s], or: “to” and “into” keep a full [u]"""
    label = variant_label(name.removesuffix(LISTED))
    clause = label.replace("/ ", "/ is ", 1) if label[0] == "/" else f"{label.capitalize()} occurs"
    if not scope or scope.mostly:
        return f"{clause} in some words" if name.endswith(LISTED) else clause
    phone, heard = _sides(name, scope)
    if scope.is_schwa and heard not in REDUCED:
        return f"{scope} {'keeps' if len(scope.words) == 1 else 'keep'} a full [{heard}]"
    clause = f"/{phone}/ is said as [{heard}]" if heard else clause[0].lower() + clause[1:]
    return f"In {scope}, {clause}"


def _sides(name: str, scope: Scope) -> tuple[str, str]:
    phone, _, heard = name.removesuffix(LISTED).partition(" as ")
    return "ə" if scope.is_schwa else phone, "ʌ~ə" if heard == "ʌ" else heard
