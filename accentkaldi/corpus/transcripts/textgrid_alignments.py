"""Word and phone times from a folder of TextGrids, as aligners and phoneticians save them."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath

import numpy as np

from accentkaldi.corpus.spelling import composed
from accentkaldi.corpus.text.passage import matches
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.transcripts.tiers import named_kind, timed_words
from accentkaldi.corpus.transcripts.timed_files import read_tiers
from accentkaldi.corpus.transcripts.turns import Tier
from accentkaldi.corpus.utterances import SpokenWord, Utterance
from accentkaldi.errors import UserError, first_few
from accentkaldi.phonetics.arpabet import lexicon_phones

log = logging.getLogger(__name__)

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
    paths, tiers_of = _pair_up(folder, utterances), lru_cache(8)(_word_tiers)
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
    return in_lexicon_phones(found, phones)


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
    return PurePath(composed(str(name)))


def _word_tiers(path: Path) -> list[tuple[str, list[SpokenWord]]]:
    """Each tier that may hold words, by name, with the phones of the same speaker."""
    phones: dict[str, Tier] = {}
    tiers = []
    for tier in read_tiers(path) or []:
        owner, kind = named_kind(tier.name)
        if kind == "phones":
            phones.setdefault(owner, tier)
        else:
            tiers.append((tier, owner if kind else ""))
    return [
        (tier.name, timed_words(tier.turns, phones[owner].turns if owner in phones else []))
        for tier, owner in tiers
    ]


def _spoken_words(
    tiers: list[tuple[str, list[SpokenWord]]], utterance: Utterance
) -> list[SpokenWord]:
    candidates = []
    for name, timed in tiers:
        words, (owner, kind) = words_during(timed, utterance), named_kind(name)
        held = len(matches([word.word for word in words], utterance.words))
        if held >= LEAST_OF_TEXT * len(utterance.words):
            is_theirs = composed(owner) == composed(utterance.speaker)
            candidates.append(((is_theirs, kind == "words", held), words))
    if not candidates:
        raise UserError("no tier has the words of the text, one to an interval")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def words_during(timed: Sequence[SpokenWord], utterance: Utterance) -> list[SpokenWord]:
    """Those whose middles lie in the utterance, spelt as in its text and timed from its start."""

    def clock(time: float) -> float:
        return min(max(time - utterance.start, 0.0), utterance.duration)

    words: list[SpokenWord] = []
    vocabulary = set(utterance.words)
    for label in timed:
        if not 0 <= (label.start + label.end) / 2 - utterance.start < utterance.duration:
            continue
        if 0 < len(parts := split_words(label.word, vocabulary)) <= MOST_IN_INTERVAL:
            letters = np.cumsum([0, *map(len, parts)])
            edges = np.interp(letters, letters[[0, -1]], [clock(label.start), clock(label.end)])
            phones = tuple((p, clock(a), clock(b)) for p, a, b in label.phones if len(parts) == 1)
            spans = zip(parts, edges.tolist(), edges[1:].tolist(), strict=False)
            words += (SpokenWord(*span, phones) for span in spans)
    return words


def in_lexicon_phones(
    found: dict[str, list[SpokenWord]], phones: Collection[str]
) -> dict[str, list[SpokenWord]]:
    """A word with a label that the lexicon lacks keeps only its own times."""
    labels = {label for words in found.values() for w in words for label, _, _ in w.phones}
    phone_of = lexicon_phones(labels, phones)
    if foreign := sorted(labels - phone_of.keys() - {"spn"}):
        log.warning(
            "  Only word times are used for words with these phones: %s", first_few(foreign)
        )

    def renamed(word: SpokenWord) -> SpokenWord:
        known = all(label in phone_of for label, _, _ in word.phones)
        return replace(word, phones=tuple((phone_of[p], a, b) for p, a, b in word.phones if known))

    return {key: list(map(renamed, words)) for key, words in found.items()}
