"""What is kept of a recogniser's words: those it is sure of, or the passage that all agree on."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from math import exp, log
from statistics import fmean, median
from typing import NamedTuple

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.text.passage import LONGEST_PASSAGE, Text, matches
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.utterances import piece_key

ScoredWords = Sequence[tuple[str, float]]  # words as written, each with its probability

SURE = 0.5
UNDIVIDED = 0  # the number of the voice in a recording that has only one
# [Music], (laughs), *coughs* and ♪ a song ♪, which may go on in the next piece
NOT_SPEECH = re.compile(
    r"\[[^][]*\]|\([^()]*\)|(?<![\w*])\*\w[^*]*\b\W?\*(?![\w*])|[♪♫][^♪♫]*[♪♫]?"
)
STRAY = re.compile(r"[][()*]")  # half of a remark's signs, or those of a censored word
UNCLEAR, SHORTEST_GAP = "[unclear]", 0.3  # that mark stands for more seconds than these
PUNCTUATION = ',.;:!?"“”…-'

FEWEST_READERS, SHORTEST_PASSAGE, MOST_VOTERS = 3, 15, 40
# Shares of the words in common. Unrelated texts have about 0.1.
USUAL_READING, WORST_READING = 0.7, 0.3
# Whisper often hears an accent as its language, so speech is foreign only where English has
# less than this probability. In less than so many seconds, it must have far less.
LEAST_ENGLISH, LANGUAGE_SECONDS = 0.05, 8


class HeardPiece(NamedTuple):
    """What a recogniser heard in up to half a minute of one voice."""

    voice: int
    start: float  # in the recording
    end: float
    words: ScoredWords
    languages: dict[str, float]  # the probability of each; none where there is no speech


def other_language(pieces: Sequence[HeardPiece]) -> str | None:
    """The likeliest, if the speech is surely not English."""
    heard = [piece for piece in pieces if piece.languages]
    seconds = sum(piece.end - piece.start for piece in heard)
    if _probability("en", heard) >= LEAST_ENGLISH * min(seconds / LANGUAGE_SECONDS, 1) ** 2:
        return None
    return max(heard[0].languages, key=lambda code: _probability(code, heard))


def seems_english(pieces: Sequence[HeardPiece]) -> bool:
    return _probability("en", [piece for piece in pieces if piece.languages]) > 0.5


def _probability(language: str, pieces: Sequence[HeardPiece]) -> float:
    """The geometric mean over time."""
    logs = [log(piece.languages[language] + 1e-9) for piece in pieces]
    return exp(fmean(logs, [piece.end - piece.start for piece in pieces])) if pieces else 0.0


def spoken(words: ScoredWords) -> ScoredWords:
    """Without Whisper's remarks on noise and music, and without what is sung.

    A word with a stray sign may be such a remark, so it is kept as unsure.
    """
    line = "\0".join(word for word, _ in words)
    kept = NOT_SPEECH.sub(lambda remark: "\0" * remark[0].count("\0"), line).split("\0")
    scored = (
        (STRAY.sub("", word), 0.0 if STRAY.search(word) else probability)
        for word, (_, probability) in zip(kept, words, strict=False)
    )
    return [(word, probability) for word, probability in scored if word.strip(PUNCTUATION)]


def as_text(words: ScoredWords) -> str:
    """An unsure word is put in brackets, so that it is not measured. Empty if all are unsure."""
    if not any(probability >= SURE for _, probability in words):
        return ""
    return " ".join(word if p >= SURE else f"[{word.strip(PUNCTUATION)}]" for word, p in words)


def as_clips(whole: Clip, pieces: Sequence[HeardPiece]) -> list[Clip]:
    """One for each piece that has a sure word. Its key is that of the whole, and then its start."""
    clips = []
    for voice, start, end, words, _ in pieces:
        if text := as_text(words):
            segment = whole.segment
            if len(pieces) > 1 or voice != UNDIVIDED:
                segment = piece_key(segment or whole.name, start)
            clips.append(
                replace(whole, text=text, start=start, end=end, segment=segment, automatic=True)
            )
    return clips


def as_one_clip(whole: Clip, end: float, pieces: Sequence[HeardPiece]) -> list[Clip]:
    """The clip uncut, if it has a sure word. What lies between its pieces is not measured."""
    said, texts, gaps, reached = as_clips(whole, pieces), [], [], whole.start
    for clip in [*said, replace(whole, start=end, text="")]:
        if clip.start - reached > SHORTEST_GAP:
            texts.append(UNCLEAR)
            gaps.append((reached, clip.start))
        texts.append(clip.text or "")
        reached = clip.end or end
    text, overlaps = " ".join(texts).strip(), (*whole.overlaps, *gaps)
    return [replace(whole, text=text, end=end, overlaps=overlaps, automatic=True)] if said else []


def all_words(pieces: Iterable[HeardPiece], vocabulary: Container[str] | None) -> Text:
    """Sure or not."""
    return split_words(" ".join(word for piece in pieces for word, _ in piece.words), vocabulary)


def agreed_passage(texts: Sequence[Text]) -> Text | None:
    """If most texts are of one passage: the most typical of them, with each word put to a vote.

    A recogniser mishears the very words that an accent changes most. The other readers tell us
    what those words were, so that they can be measured.
    """
    voters = [text for text in texts if SHORTEST_PASSAGE <= len(text) <= LONGEST_PASSAGE]
    if len(voters) < max(FEWEST_READERS, len(texts) / 2):
        return None
    voters = voters[:: 1 + len(voters) // MOST_VOTERS]
    support, typical = max((median(similarity(a, b) for b in voters), a) for a in voters)
    if support < USUAL_READING:
        return None
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for text in (typical, *(text for text in voters if text is not typical)):
        found = matches(typical, text, substitutes=True)
        for position in range(len(typical)):
            votes[position][text[found[position]] if position in found else ""] += 1
    return tuple(word for slot in votes.values() if (word := slot.most_common(1)[0][0]))


def is_reading_of(passage: Text, text: Text) -> bool:
    return len(text) < 2 * len(passage) and similarity(passage, text) >= WORST_READING


def similarity(a: Text, b: Text) -> float:
    return SequenceMatcher(None, a, b, autojunk=False).ratio()
