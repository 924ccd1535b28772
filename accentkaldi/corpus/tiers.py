"""Which tiers of a timed transcript are someone's speech, and the clips that they mark."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean
from typing import TypeVar

import numpy as np

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.spelling import fold
from accentkaldi.corpus.text import Words, split_words
from accentkaldi.corpus.timed_files import Tier, Turn
from accentkaldi.corpus.utterances import Span, SpokenWord

KINDS = {
    "words": r"words?|ort-mau|wrd",
    "phones": r"phones?|phonemes?|segments?|mau|phn",
    "text": r"utterances?|utts?|sentences?|phrases?|transcript(?:ion)?s?|ortho?(?:graphy|graphic)?"
    r"|text|tx|txt|speech|turns?|ipus?|iu|chunks?|lines?|default|silences",
}
ANNOTATION = re.compile(
    r"(.*[\W_])?(syllables?|notes?|comments?|noises?|translations?|gloss(es)?|codes?|coding|styles?"
    r"|topics?|tasks?|tones?|gestures?|events?|variables?|targets?|vowels?|ipa|phonetic|pos|ref|ft"
    r"|kan)([\W_].*)?",
    re.IGNORECASE,
)
UNTRANSCRIBED = {"sounding", "speech"}  # all that a detector of voices writes
BACKCHANNEL = re.compile(r"\W*(m+-?h*m+|u+h+(-?huh)?|um+|oh|ye(s|ah|p)|no|right|ok(ay)?)\W*", re.I)
MOSTLY = 0.8
SAME_TIME = 0.02  # seconds
LONG_PAUSE, MARGIN = 1.0, 0.2  # seconds that end an utterance, and that are kept around one
LONGEST_READING = 300  # seconds; one speaker's words up to this long stay one utterance

Part = TypeVar("Part", Turn, SpokenWord)


@dataclass
class Voice:
    """All the tiers of one speaker."""

    names: list[str]  # the speaker's, and then those of the tiers
    text: list[Turn] = field(default_factory=list)
    words: list[Turn] = field(default_factory=list)
    phones: list[Turn] = field(default_factory=list)

    @property
    def turns(self) -> list[Turn]:
        return self.text or self.words

    def holds(self, text: Words) -> bool:
        said = set(split_words(" ".join(turn.text for turn in self.turns)))
        return len(said & set(text)) >= len(set(text)) / 2


def timed_words(words: list[Turn], phones: list[Turn]) -> list[SpokenWord]:
    return [
        SpokenWord(word.text, word.start, word.end, tuple((p.text, p.start, p.end) for p in own))
        for word, own in zip(words, within(phones, words), strict=True)
    ]


def find_voices(
    tiers: list[Tier], is_listed: Callable[[str], bool]
) -> tuple[list[Voice], list[str]]:
    """The speakers in the file's order, and the names of the tiers that are left out.

    A tier that `is_listed` in the speaker table is a speaker, whatever it looks like.
    """
    tiers = _by_speaker_tier(tiers)
    roots = [tier for tier in tiers if not tier.depends and not ANNOTATION.fullmatch(tier.name)]
    kept: list[Tier] = []
    for tier in sorted(tiers, key=_least_like_speech):
        owner, kind = owner_and_kind(tier)
        is_alignment = kind == "phones" or (kind == "words" and owner != tier.name)
        # ELAN projects often hang the text from a tier of reference numbers.
        is_free = not tier.depends or is_alignment or (not roots and named_kind(tier.name)[1])
        if is_listed(tier.name) or (
            is_free
            and not ANNOTATION.fullmatch(tier.name)
            and (is_alignment or not _annotates(tier, kept))
        ):
            kept.append(tier)

    voices: dict[str, Voice] = {}
    for tier in (tier for tier in tiers if tier in kept):
        owner, kind = owner_and_kind(tier)
        voice = voices.setdefault(" ".join(fold(owner).split()), Voice([owner]))
        voice.names.append(tier.name)
        setattr(voice, kind, sorted({*getattr(voice, kind), *tier.turns}))
    left_out = [tier.name for tier in tiers if tier not in kept]
    if "" in voices and not voices[""].text and len(voices) > 1:  # `words` beside named tiers
        nobody, (first, *others) = voices.pop(""), voices.values()
        if others or first.words:
            left_out += nobody.names[1:]
        else:
            first.words, first.phones = nobody.words, nobody.phones
    left_out += [name for voice in voices.values() if not voice.turns for name in voice.names[1:]]
    return [voice for voice in voices.values() if voice.turns], left_out


def clips_of(voices: list[Voice], whole: Clip) -> list[Clip]:
    clips = []
    for voice in voices:
        theirs, words = (
            replace(whole, tiers=tuple(voice.names)),
            timed_words(voice.words, voice.phones),
        )
        turns = voice.text
        has_text = any(turn.text.lower() not in UNTRANSCRIBED for turn in turns)
        for turn, times in zip(turns, within(words, turns), strict=True):
            clips.append(part_of(theirs, turn[:2], turn.text if has_text else None, times))
        if not turns:
            is_reading = len(voices) == 1 and words[-1].end - words[0].start <= LONGEST_READING
            for run in [words] if is_reading else runs(words, lambda a, b: b - a >= LONG_PAUSE):
                span = max(run[0].start - MARGIN, 0), run[-1].end + MARGIN
                clips.append(part_of(theirs, span, " ".join(word.word for word in run), run))
    return clips


def part_of(clip: Clip, span: Span, text: str | None, times: Sequence[SpokenWord]) -> Clip:
    start, end = round(span[0], 6), round(span[1], 6)
    segment = f"{clip.tier}, {start:.2f} to {end:.2f} s".removeprefix(", ")
    return replace(clip, text=text, start=start, end=end, segment=segment, times=tuple(times))


def runs(
    words: Sequence[SpokenWord], is_break: Callable[[float, float], bool]
) -> list[Sequence[SpokenWord]]:
    """Cut between those words where `is_break` holds of the gap's start and end."""
    cuts = [i for i, (a, b) in enumerate(pairwise(words), 1) if is_break(a.end, b.start)]
    return [words[first:last] for first, last in pairwise([0, *cuts, len(words)]) if words]


def within(parts: Sequence[Part], wholes: Sequence[Turn]) -> list[Sequence[Part]]:
    """For each whole, the parts whose middles lie in it."""
    middles = [(part.start + part.end) / 2 for part in parts]
    return [parts[bisect_left(middles, w.start) : bisect_left(middles, w.end)] for w in wholes]


def named_kind(name: str) -> tuple[str, str | None]:
    """The speaker and the kind in `Ann - words` or `tx@Ann`."""
    for kind, word in KINDS.items():
        pattern = rf"(?:(.*?)(?: - |[\s_@:.-]+))??(?:{word})|(?:{word})[\s_@:.-]+(\D.*)"
        if found := re.fullmatch(pattern, name, re.IGNORECASE):
            return found[1] or found[2] or "", kind
    return name, None


def owner_and_kind(tier: Tier) -> tuple[str, str]:
    """What a tier holds counts for more than its name."""
    owner, kind = named_kind(tier.name)
    touching = sum(b.start - a.end < 0.01 for a, b in pairwise(tier.turns))
    if not _has_single_words(tier):
        kind = "text"
    elif kind not in ("words", "phones"):
        kind = "words" if touching > 0.4 * len(tier.turns) and not _is_sparse(tier) else "text"
    return tier.participant or owner or (tier.name if kind == "text" else ""), kind


def _by_speaker_tier(tiers: list[Tier]) -> list[Tier]:
    """Where one tier has everyone's text and another says who is speaking, a tier for each."""
    named = [t for t in tiers if fold(t.name) in ("speaker", "speakers") and _is_names(t)]
    texts = [t for t in tiers if named_kind(t.name) == ("", "text")]
    if not named or not texts:
        return tiers
    turns: dict[str, list[Turn]] = defaultdict(list)
    for who, said in zip(named[0].turns, within(texts[0].turns, named[0].turns), strict=True):
        turns[who.text] += said
    if sum(map(len, turns.values())) < len(texts[0].turns):
        turns["unknown"] += sorted(set(texts[0].turns).difference(*turns.values()))
    others = [tier for tier in tiers if tier not in (named[0], texts[0])]
    return [*(Tier(name, own, name) for name, own in turns.items() if own), *others]


def _annotates(tier: Tier, speech: list[Tier]) -> bool:
    """A translation has the times of another tier. Codes and styles lie on others' speech."""
    others = [turn for other in speech for turn in other.turns]
    if not others or all(BACKCHANNEL.fullmatch(turn.text) for turn in tier.turns):
        return False
    starts, ends = np.array([turn[:2] for turn in others]).T
    same, covered = [], []
    for start, end, _ in tier.turns:
        same.append(np.maximum(abs(starts - start), abs(ends - end)).min() < SAME_TIME)
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        covered.append((shared > MOSTLY * np.minimum(ends - starts, end - start)).any())
    names = "|".join(re.escape(other.name) for other in speech)
    is_named_after = re.fullmatch(rf"({names})([\W_]+\D.*)?|.*[\W_]({names})", tier.name)
    if is_named_after or _has_single_words(tier) or _is_sparse(tier):
        return fmean(covered) >= MOSTLY
    # Two people can talk at once for one turn, but not for all of several.
    return fmean(same) >= MOSTLY and (len(same) > 1 or not tier.name[:1].isupper())


def _least_like_speech(tier: Tier) -> tuple[bool, float]:
    shortness = 1 / fmean(len(turn.text) for turn in tier.turns) if _has_single_words(tier) else 0
    return _is_sparse(tier), shortness


def _has_single_words(tier: Tier) -> bool:
    return fmean(" " not in turn.text for turn in tier.turns) > 0.9


def _is_sparse(tier: Tier) -> bool:
    """Under a word in three seconds."""
    return sum(3 * len(text.split()) - (end - start) for start, end, text in tier.turns) < 0


def _is_names(tier: Tier) -> bool:
    return all(len(turn.text.split()) <= 2 for turn in tier.turns)
