"""Which tiers of a timed transcript are someone's speech, and the clips that they mark."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean
from typing import TypeVar

import numpy as np

from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.spelling import fold
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.transcripts.labels import NAME
from accentkaldi.corpus.transcripts.turns import (
    ANNOTATION,
    SPEECH,
    Tier,
    Turn,
    by_labels,
    stated_channels,
)
from accentkaldi.corpus.utterances import Span, SpokenWord, Text

KINDS = {
    "words": r"words?|ort-mau|wrd",
    "phones": r"phones?|phonemes?|segments?|mau|phn",
    "text": r"utterances?|utts?|sentences?|phrases?|transcript(?:ion)?s?|ortho?(?:graphy|graphic)?"
    r"|text|tx|txt|speech|turns?|ipus?|iu|chunks?|lines?|default|silences",
}
UNTRANSCRIBED = {"sounding", SPEECH}  # all that a detector of voices writes
WHO = re.compile(r"(speakers?|talkers?|spkr?|who)([\W_]*(id|name|label|turn)s?)?|diari[sz].*", re.I)
NUMBERED_VOICE = re.compile(r"(speaker|spkr?|voice)[\W_]*(\d+|[a-z])", re.IGNORECASE)
CHANNEL = re.compile(r"left|right|ch(annel)?[ _-]?(\d|[a-h])", re.IGNORECASE)
NO_SPEAKER = "turns that have no speaker"
BACKCHANNEL = re.compile(r"\W*(m+-?h*m+|u+h+(-?huh)?|um+|oh|ye(s|ah|p)|no|right|ok(ay)?)\W*", re.I)
MOSTLY, MOST_NAMES = 0.8, 8
SAME_TIME_SECONDS = 0.02
LONG_PAUSE_SECONDS, MARGIN_SECONDS = 1.0, 0.2  # end an utterance; are kept around one
LONGEST_READING_SECONDS = 300  # one speaker's words up to this long stay one utterance

Part = TypeVar("Part", Turn, SpokenWord)


@dataclass
class Voice:
    """All the tiers of one speaker."""

    names: list[str]  # the speaker's, and then those of the tiers
    text: list[Turn] = field(default_factory=list)
    words: list[Turn] = field(default_factory=list)
    phones: list[Turn] = field(default_factory=list)
    channels: dict[Span, int] = field(default_factory=dict)  # of its turns, where they are stated

    @property
    def turns(self) -> list[Turn]:
        return self.text or self.words

    @property
    def has_text(self) -> bool:
        return any(turn.text != SPEECH for turn in self.turns)

    def holds(self, text: Text) -> bool:
        said = set(split_words(" ".join(turn.text for turn in self.turns)))
        return len(said & set(text)) >= len(set(text)) / 2


def timed_words(words: list[Turn], phones: list[Turn]) -> list[SpokenWord]:
    return [
        SpokenWord(word.text, word.start, word.end, tuple((p.text, p.start, p.end) for p in inside))
        for word, inside in zip(words, within(phones, words), strict=True)
    ]


def find_voices(
    tiers: list[Tier], is_listed: Callable[[str], bool]
) -> tuple[list[Voice], list[str]]:
    """The speakers in the file's order, and the names of the tiers that are left out.

    A tier that `is_listed` in the speaker table is a speaker, whatever it looks like.
    """
    tiers = _by_speaker([part for tier in tiers for part in _parts(tier, tiers)])
    sides = stated_channels([(t.name, t.name) for t in tiers if CHANNEL.fullmatch(t.name)])
    tiers = [
        replace(t, is_speaker=True, channel=sides[t.name]) if t.name in sides else t for t in tiers
    ]
    kept: list[Tier] = []
    for tier in sorted(tiers, key=_least_like_speech):
        owner, kind = owner_and_kind(tier)
        owners = [owner_and_kind(other)[0] for other in tiers if not other.depends]
        is_alignment = kind == "phones" or (kind == "words" and owner != tier.name)
        if (
            tier.is_speaker
            or is_listed(tier.name)
            or (
                (not tier.depends or (is_alignment and owner in ("", *owners)))
                and not ANNOTATION.fullmatch(tier.name)
                and (tier.name or not any(owners))
                and (is_alignment or not _annotates(tier, kept))
            )
        ):
            kept.append(tier)

    voices: dict[str, Voice] = {}
    for tier in (tier for tier in tiers if tier in kept):
        owner, kind = owner_and_kind(tier)
        voice = voices.setdefault(" ".join(fold(owner).split()).rstrip("."), Voice([owner]))
        voice.names.append(tier.name)
        setattr(voice, kind, sorted({*getattr(voice, kind), *tier.turns}))
        if tier.channel is not None:
            voice.channels |= dict.fromkeys((turn[:2] for turn in tier.turns), tier.channel)
    left_out = [tier.name or NO_SPEAKER for tier in tiers if tier not in kept]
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
        for turn, times in zip(turns, within(words, turns), strict=True):
            clip = part_of(theirs, turn[:2], None if turn.text == SPEECH else turn.text, times)
            clips.append(replace(clip, channel=voice.channels.get(turn[:2], whole.channel)))
        if not turns:
            is_reading = (
                len(voices) == 1 and words[-1].end - words[0].start <= LONGEST_READING_SECONDS
            )
            for run in (
                [words] if is_reading else runs(words, lambda a, b: b - a >= LONG_PAUSE_SECONDS)
            ):
                span = max(run[0].start - MARGIN_SECONDS, 0), run[-1].end + MARGIN_SECONDS
                clip = part_of(theirs, span, " ".join(word.word for word in run), run)
                channel = voice.channels.get((run[0].start, run[0].end), whole.channel)
                clips.append(replace(clip, channel=channel))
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
    if not _has_single_words(tier) or _is_untranscribed(tier):
        kind = "text"
    elif kind not in ("words", "phones"):
        kind = "words" if touching > 0.4 * len(tier.turns) and not _is_sparse(tier) else "text"
    return tier.participant or owner or (tier.name if kind == "text" else ""), kind


def _parts(tier: Tier, tiers: list[Tier]) -> list[Tier]:
    """A tier for each speaker that this one names, by its labels or at the start of its turns."""
    if ANNOTATION.fullmatch(tier.name) or tier.depends:
        return [tier]
    labels = Counter(turn.text for turn in tier.turns)
    blank = {t for t in labels if t.lower() in UNTRANSCRIBED or t in (tier.name, tier.participant)}
    if blank and (blank == labels.keys() or not _has_single_words(tier)):
        turns = [t._replace(text=SPEECH) if t.text in blank else t for t in tier.turns]
        return [replace(tier, turns=turns)]
    others = (t for t in tiers if t is not tier and t != Tier.unread(t.name))
    is_alone = all(_is_nobodys(t) or ANNOTATION.fullmatch(t.name) for t in others)
    if _is_names(tier, is_alone):
        spans = {
            name: [t._replace(text=SPEECH) for t in tier.turns if t.text == name] for name in labels
        }
        return [Tier(name, turns, name) for name, turns in spans.items()]
    if is_alone and not _has_single_words(tier) and len(parts := by_labels(tier.turns)) > 0:
        return parts if len(parts) > 1 or not tier.name else [replace(tier, turns=parts[0].turns)]
    return [tier]


def _by_speaker(tiers: list[Tier]) -> list[Tier]:
    """Where some tiers have everyone's text and others say who is speaking, each gets their own."""
    who = [tier for tier in tiers if _is_untranscribed(tier) and not _is_nobodys(tier)]
    texts = [tier for tier in tiers if _is_nobodys(tier) and not _is_untranscribed(tier)]
    if not who or not texts:
        return tiers
    spans = [np.array([turn[:2] for turn in tier.turns]).T for tier in who]
    parts: dict[tuple[str, str], list[Turn]] = defaultdict(list)
    for tier, turn in [(text, turn) for text in texts for turn in text.turns]:
        heard = [
            (np.minimum(b, turn.end) - np.maximum(a, turn.start)).clip(0).sum() for a, b in spans
        ]
        # A turn that two share goes to both, so that it counts as overlap and is not measured.
        names = [
            voice.name for voice, s in zip(who, heard, strict=True) if s > (1 - MOSTLY) * sum(heard)
        ]
        for name in names or [""]:
            parts[name and (tier.name or name), name].append(turn)
    rest = [
        t for t in tiers if t not in texts and not (t in who and any(t.name == n for _, n in parts))
    ]
    sides = {voice.name: voice.channel for voice in who}
    shared = [Tier(tier, turns, n, channel=sides.get(n)) for (tier, n), turns in parts.items()]
    return shared + rest


def _annotates(tier: Tier, speech: list[Tier]) -> bool:
    """A translation has the times of another tier. Codes and styles lie on others' speech."""
    others = [turn for other in speech for turn in other.turns]
    if _is_untranscribed(tier):  # a detector's tier says nothing that a transcript does not
        return bool(others) and _is_nobodys(tier)
    if not others or all(BACKCHANNEL.fullmatch(turn.text) for turn in tier.turns):
        return False
    starts, ends = np.array([turn[:2] for turn in others]).T
    same, covered = [], []
    for start, end, _ in tier.turns:
        same.append(np.maximum(abs(starts - start), abs(ends - end)).min() < SAME_TIME_SECONDS)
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
    return _is_sparse(tier) or _is_untranscribed(tier), shortness


def _has_single_words(tier: Tier) -> bool:
    return fmean(" " not in turn.text for turn in tier.turns) > 0.9


def _is_sparse(tier: Tier) -> bool:
    """Under a word in three seconds."""
    return sum(3 * len(text.split()) - (end - start) for start, end, text in tier.turns) < 0


def _is_untranscribed(tier: Tier) -> bool:
    return all(turn.text == SPEECH for turn in tier.turns)


def _is_nobodys(tier: Tier) -> bool:
    return not tier.participant and not named_kind(tier.name)[0]


def _is_names(tier: Tier, is_alone: bool) -> bool:
    """A few labels that are too short for their turns, and recur or look like names."""
    labels, kind = {turn.text for turn in tier.turns}, named_kind(tier.name)[1]
    if any(len(label.split()) > 4 or label[-1] in "?!," for label in labels):
        return False
    if all(map(NUMBERED_VOICE.fullmatch, labels)):
        return True
    are_names, recur = all(map(NAME.fullmatch, labels)), len(labels) <= len(tier.turns) / 2
    if WHO.fullmatch(tier.name):
        return are_names or recur or not is_alone or (len(labels) > 1 and _is_sparse(tier))
    if not is_alone or kind in ("words", "phones") or not 1 < len(labels) <= MOST_NAMES:
        return False
    length = fmean(turn.end - turn.start for turn in tier.turns)
    is_said = any(BACKCHANNEL.fullmatch(label) or label[-1] == "." for label in labels)
    signs = are_names + recur + (length > 2)
    return not is_said and length > 1.2 and signs + _is_nobodys(tier) > 2
