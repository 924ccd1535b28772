"""What methods, numbers, phones and files are called in the report."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from accentkaldi.corpus.listing import COPY, EXCLUDED, OVERLAPPED
from accentkaldi.phonetics import arpabet
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.results import Results

# The distances that come from audio alone, in the order in which they are shown.
METHODS = {
    "whisper": "Whisper features",
    "wav2vec2": "wav2vec2 features",
    "mfcc": "MFCC features",
    "cross_entropy": "Cross entropy",
    "structure_d1": "Structures (D1)",
    "structure_d2": "Single sounds (D2)",
}
NO_STRENGTH = "A strength needs more speech, or more speakers to measure it against."
PREDICTORS = {"best": "Word-by-word regression", "svr": "Support vector regression (SVR)"}

# Without their stress marks, AH and ER each stand for two vowels. The rest are not in CMUdict.
ARPABET = arpabet.IPA | {"AH": "ʌ~ə", "ER": "ɝ~ɚ", "AX": "ə", "AXR": "ɚ", "IX": "ɨ", "DX": "ɾ"}
ARPABET |= {"OH": "ɒ", "IA": "ɪə", "EA": "ɛə", "UA": "ʊə"}


class Statement(NamedTuple):
    claim: str
    evidence: str = ""
    section: str = ""  # of the page, where the reader can check it
    remedy: str = ""  # an option that would help
    points: Sequence[str] = ()
    pair: str = ""  # the stem of the pair of groups to show in that section
    speakers: Sequence[str] = ()  # too many to name in the claim, so they are listed under it


def number(value: float | None, decimals: int | None = None) -> str:
    """Three significant digits unless told otherwise, with a true minus sign."""
    if value is None or pd.isna(value):
        return "n/a"
    if decimals is None:
        decimals = max(2 - int(f"{value:.2e}".partition("e")[2]), 0)
    return f"{value:z,.{min(decimals, 4)}f}".replace("-", "−")


def interval(bounds: list[float] | None, decimals: int = 2) -> str:
    if not bounds or pd.isna(bounds).any():
        return ""
    return " to ".join(number(bound, decimals) for bound in bounds)


def percent(share: float | None) -> str:
    if share is None or pd.isna(share):
        return "n/a"
    return f"{number(100 * share, 1 if 0 < abs(share) < 0.0095 else 0)}%"


def probability(share: float) -> str:
    """A prediction is never certain."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else percent(share)


def skipped_summary(results: Results) -> str:
    """Speech that was left out on purpose is not counted as lost, nor a segment as a recording."""
    reasons = results.skipped["reason"]
    meant = EXCLUDED, OVERLAPPED, COPY
    excluded, overlapped, copies = ((reasons == reason).sum() for reason in meant)
    lost = results.skipped["file"][~reasons.isin(meant)]
    measured = _measured_files(results) if len(lost) else set()
    kinds = Counter(_kind_of(label, measured) for label in lost)
    counts = [count(size, kind) for kind, size in sorted(kinds.items())]
    parts = [f"{listed(counts) or count(0, 'recording')} skipped"]
    if copies:
        parts.append(f"{copies:,} left out as perturbed copies")
    if overlapped:
        parts.append(f"{count(overlapped, 'turn')} covered by another voice")
    if excluded:
        parts.append(f"--exclude left out {excluded:,}")
    return ", and ".join(parts)


def _kind_of(label: str, measured: set[str]) -> str:
    """Of a row of skipped.csv. Brackets follow a file with a part of it, or a row of a list."""
    file = re.sub(r" \[[^\[]*\]$", "", label)
    return "segment" if file in measured else "recording" if file == label else "utterance"


def _measured_files(results: Results) -> set[str]:
    measured = set(results.utterances.get("recording", ()))
    return {u.file for u in read_utterances(results.directory) if u.name in measured}


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def duration(seconds: float) -> str:
    if seconds < 1:
        return "under a second"
    unit, size = ("second", 1) if seconds < 120 else ("minute", 60)
    unit, size = (unit, size) if seconds < 36_000 else ("hour", 3600)
    return count(round(seconds / size), unit)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3)


def correlation(entry: dict[str, Any]) -> str:
    """Of an entry of the evaluation."""
    bounds = interval(entry.get("ci"))
    return f"r = {number(entry['value'], 2)}" + (f" (95% interval {bounds})" if bounds else "")


def file_stem(kind: str, position: int, *names: str) -> str:
    """Groups' names may hold anything; the position keeps two files apart."""
    plain = (re.sub(r"\W+", "_", name.lower()).strip("_")[:20] for name in names)
    return "-".join(filter(None, [kind, str(position), *plain]))


def accent_pairs(results: Results) -> list[dict[str, Any]]:
    """The rows of the accent table, furthest pair first, each with its `stem` for file names."""
    if results.accent_distances.empty:
        return []
    rows = results.accent_distances.sort_values("adjusted", ascending=False, kind="stable")
    return [
        row | {"stem": file_stem("pair", position, row["group_a"], row["group_b"])}
        for position, row in enumerate(rows.to_dict("records"), 1)
    ]


def accent_trees(results: Results) -> dict[str, dict[str, Any]]:
    """Every tree of accents or phones, by the stem of its files."""
    trees = results.document("accents/trees")
    if not trees:
        return {}
    named = {"accents": trees["accents"]}
    for position, tree in enumerate(trees["phonetic"], 1):
        named[file_stem("phones", position, tree["group"])] = tree
    cross = {(tree["group_a"], tree["group_b"]): tree for tree in trees["cross_accent"]}
    for pair in accent_pairs(results):
        if tree := cross.get((pair["group_a"], pair["group_b"])):
            named[f"{pair['stem']}-vowels"] = tree
    return named


@dataclass(frozen=True)
class PhoneLabels:
    is_arpabet: bool

    @classmethod
    def of(cls, phones: Collection[str]) -> "PhoneLabels":
        """Other phone sets stay as they are: SAMPA's S and T are not ARPAbet's."""
        known = [phone for phone in phones if phone.upper() in ARPABET]
        return cls(len(known) >= 0.9 * len(phones) and any(len(phone) > 1 for phone in known))

    def ipa(self, phone: str) -> str:
        return ARPABET.get(phone.upper(), phone) if self.is_arpabet else phone

    def label(self, phone: str, word: str | None = None) -> str:
        """Such as: /æ/ as in “black”. The word is only an example."""
        return f"/{self.ipa(phone)}/" + (f" as in “{word}”" if word else "")
