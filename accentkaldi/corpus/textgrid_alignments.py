"""Word and phone times from a folder of TextGrids, as aligners and phoneticians save them."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath

import numpy as np

from accentkaldi.corpus.layouts.textgrid import WORD_TIER, Intervals, read_tiers
from accentkaldi.corpus.passage import matches
from accentkaldi.corpus.text import split_words
from accentkaldi.corpus.utterances import SpokenWord, Utterance
from accentkaldi.errors import UserError, first_few
from accentkaldi.phonetics.phone_labels import lexicon_phones

log = logging.getLogger(__name__)

PHONE_TIER = re.compile(r"(.*[\W_])?(phones?|phonemes?|segments?)|mau", re.IGNORECASE)
LEAST_OF_TEXT = 0.5  # share of the text's words that the word tier must hold
MOST_IN_INTERVAL = 3  # words, as in "twenty-one"; more make it a phrase


def find_textgrids(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == ".textgrid" and not path.name.startswith(".")
    )


def read_alignments(
    folder: Path, utterances: Sequence[Utterance], phones: Collection[str]
) -> dict[str, list[SpokenWord]]:
    """The words of each utterance that has a TextGrid of its text. `phones` are the lexicon's."""
    paths, tiers_of = _pair_up(folder, utterances), lru_cache(8)(read_tiers)
    found, faults = {}, defaultdict(list)
    for utterance in utterances:
        try:
            if utterance.name not in paths:
                raise UserError("no TextGrid has the recording's name")
            found[utterance.id] = _spoken_words(tiers_of(paths[utterance.name]), utterance)
        except UserError as error:
            faults[str(error)].append(utterance.name)
    reasons = [f"{first_few(dict.fromkeys(names), 3)}: {fault}" for fault, names in faults.items()]
    if not found:
        raise UserError(f"No TextGrid in {folder} fits a recording. {'; '.join(reasons[:3])}.")
    for reason in reasons:
        log.warning("  No times from a TextGrid for %s.", reason)
    return _in_lexicon_phones(found, phones)


def _pair_up(folder: Path, utterances: Sequence[Utterance]) -> dict[str, Path]:
    """By the recording's name, with or without folders, where that leaves no doubt."""
    grids: dict[str, dict[PurePath, Path]] = defaultdict(dict)
    for path in find_textgrids(folder):
        key = _key(path.relative_to(folder).with_suffix(""))
        grids[key.name][key] = path
    namesakes = defaultdict(set)
    for utterance in utterances:
        namesakes[_key(utterance.name).name].add(utterance.name)
    paths = {}
    for utterance in utterances:
        key = _key(utterance.name)
        same = grids[key.name] or grids[_key(utterance.file).stem]
        wanted = [key, _key(utterance.speaker) / key.name]
        if len(same) == len(namesakes[key.name]) == 1:
            wanted += same
        if named := [same[name] for name in wanted if name in same]:
            paths[utterance.name] = named[0]
    return paths


def _key(name: str | Path) -> PurePath:
    return PurePath(unicodedata.normalize("NFC", str(name)))


def _spoken_words(tiers: dict[str, Intervals], utterance: Utterance) -> list[SpokenWord]:
    inside = {name: _during(intervals, utterance) for name, intervals in tiers.items()}
    words = {
        name: _words(intervals, utterance.words)
        for name, intervals in inside.items()
        if not PHONE_TIER.fullmatch(name)
    }
    held = {name: len(matches([w.word for w in words[name]], utterance.words)) for name in words}
    fitting = [name for name in words if held[name] >= LEAST_OF_TEXT * len(utterance.words)]
    if not fitting:
        raise UserError("no tier has the words of the text, one to an interval")
    tier = max(fitting, key=lambda n: (_owner(n) == utterance.speaker, _is_words(n), held[n]))
    phone_tiers = [n for n in tiers if PHONE_TIER.fullmatch(n) and _owner(n) == _owner(tier)]
    phones = inside[phone_tiers[0]] if phone_tiers else []
    middles = [(start + end) / 2 for start, end, _ in phones]
    spans = np.searchsorted(middles, [(word.start, word.end) for word in words[tier]])
    return [
        replace(word, phones=tuple((label, start, end) for start, end, label in phones[a:b]))
        for word, (a, b) in zip(words[tier], spans, strict=True)
    ]


def _is_words(tier: str) -> bool:
    return bool(WORD_TIER.fullmatch(tier))


def _owner(tier: str) -> str:
    """The speaker in `anna - words`."""
    named = WORD_TIER.fullmatch(tier) or PHONE_TIER.fullmatch(tier)
    return ((named and named[1]) or "").rstrip(" -_")


def _during(intervals: Intervals, utterance: Utterance) -> Intervals:
    """The intervals whose middles lie in the utterance, timed from its start."""
    shifted = ((a - utterance.start, b - utterance.start, label) for a, b, label in intervals)
    return [
        (max(a, 0.0), min(b, utterance.duration), label)
        for a, b, label in shifted
        if 0 <= (a + b) / 2 < utterance.duration
    ]


def _words(intervals: Intervals, text: Sequence[str]) -> list[SpokenWord]:
    words: list[SpokenWord] = []
    vocabulary = set(text)
    for start, end, label in intervals:
        parts = split_words(label, vocabulary)
        if 0 < len(parts) <= MOST_IN_INTERVAL:
            letters = np.cumsum([0, *map(len, parts)])
            edges = np.interp(letters, letters[[0, -1]], [start, end]).tolist()
            words += map(SpokenWord, parts, edges, edges[1:])
    return words


def _in_lexicon_phones(
    found: dict[str, list[SpokenWord]], phones: Collection[str]
) -> dict[str, list[SpokenWord]]:
    """A word with a label that the lexicon lacks keeps only its own times."""
    labels = {label for words in found.values() for w in words for label, _, _ in w.phones}
    own = lexicon_phones(labels, phones)
    if foreign := sorted(labels - own.keys() - {"spn"}):
        log.warning(
            "  Only word times are used for words with these phones: %s", first_few(foreign)
        )

    def renamed(word: SpokenWord) -> SpokenWord:
        known = all(label in own for label, _, _ in word.phones)
        return replace(word, phones=tuple((own[p], a, b) for p, a, b in word.phones if known))

    return {key: list(map(renamed, words)) for key, words in found.items()}
