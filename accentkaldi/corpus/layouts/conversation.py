"""Several speakers in one recording: whose channel is whose, and when they talk at once."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from math import inf
from pathlib import Path

import numpy as np
import scipy

from accentkaldi.corpus.audio.decoding import Unusable, open_audio
from accentkaldi.corpus.listing import OVERLAPPED, Clip, Findings, Source
from accentkaldi.corpus.transcripts.tiers import MARGIN_SECONDS, SAME_TIME_SECONDS, part_of, runs
from accentkaldi.corpus.utterances import Span
from accentkaldi.errors import first_few
from accentkaldi.grouping import grouped

RATE, STEP_SECONDS = 8000, 0.05  # of the audio whose loudness is followed, and of each reading
ENOUGH_SECONDS, LEAST_SECONDS = 60, 0.5  # of each speaker, to find their channel
LONGEST_SECONDS, BLOCK_SECONDS = 4 * 3600, 300
APART_DB = 10  # on someone's own channel, anyone else is at least this much quieter
# Channels that rise and fall on their own are about equally loud, vary, and hardly correlate.
PAUSE_DB, MOST_UNEQUAL_DB, LEAST_VARYING_DB, MOST_CORRELATION = 40, 30, 3, 0.7
SHORTEST_SECONDS = 0.1  # less of a turn than this is not worth keeping

Spans = list[Span]


def on_own_channels(clips: list[Clip], findings: Findings) -> list[Clip]:
    """Give a channel to each speaker who has a microphone of their own."""
    channels: dict[tuple[Source, str], int] = {}
    told = []
    for source, turns in _by_recording(clips).items():
        spans: dict[str, Spans] = defaultdict(list)
        for clip in turns:
            spans[clip.speaker] += _speech(clip)
        is_given = source.command or any(clip.channel is not None for clip in turns)
        if stated := {
            f"{c.speaker} on {c.channel}" for c in turns if c.tiers and c.channel is not None
        }:
            told.append(f"{Path(source.file).name} ({', '.join(sorted(stated))}; as is stated)")
        if is_given or (len(spans) < 2 and not turns[0].tiers):
            continue
        with suppress(Unusable, PermissionError):  # the recording is skipped later, with its reason
            found, how = _find_channels(source, list(spans.values()), in_order=bool(turns[0].tiers))
            channels |= {(source, name): n for name, n in zip(spans, found, strict=False)}
            whose = ", ".join(f"{name} on {n}" for name, n in zip(spans, found, strict=False))
            if found:
                told.append(f"{Path(source.file).name} ({whose}; {how})")
    if told:
        findings.notes.append(f"Speakers have their own channels, from 0: {first_few(told)}.")
    return [
        replace(c, channel=channels[key]) if (key := (c.source, c.speaker)) in channels else c
        for c in clips
    ]


def without_overlap(clips: list[Clip], everyone: list[Clip], findings: Findings) -> list[Clip]:
    """Words with times are cut away from other voices. Other turns note where those are."""
    others = {
        (source, speaker, channel): _merged(
            span
            for clip in turns
            if clip.speaker != speaker
            and (clip.channel == channel or None in (clip.channel, channel))
            for span in _speech(clip)
        )
        for source, turns in _by_recording(everyone).items()
        for speaker, channel in {(clip.speaker, clip.channel) for clip in turns}
    }
    kept, lost = [], Counter[str]()
    for clip in clips:
        span = clip.start, clip.end or inf
        heard = _during(others.get((clip.source, clip.speaker, clip.channel), []), span)
        if not heard:
            kept.append(clip)
            continue
        seconds = sum(b - a for said in _speech(clip) for a, b in _during(heard, said))
        lost[clip.speaker] += round(100 * min(seconds, LONGEST_SECONDS))
        if clip.times:
            parts = _clear_parts(clip, heard)
        else:
            is_worth_keeping = span[1] - span[0] - seconds > SHORTEST_SECONDS
            parts = [replace(clip, overlaps=tuple(heard))] if is_worth_keeping else []
        if not parts:
            findings.skip(clip.label, OVERLAPPED)
        kept += parts
    if amounts := [f"{name} ({n / 100:.1f} s)" for name, n in lost.most_common() if n]:
        findings.notes.append(f"Speech that overlaps another's is left out: {first_few(amounts)}.")
    return kept


def _by_recording(clips: list[Clip]) -> dict[Source, list[Clip]]:
    return grouped((clip for clip in clips if clip.segment), lambda clip: clip.source)


def _speech(clip: Clip) -> Spans:
    end = clip.end or LONGEST_SECONDS
    return [(word.start, word.end) for word in clip.times] or [(clip.start, end)]


def _merged(spans: Iterable[Span]) -> Spans:
    merged: Spans = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + SAME_TIME_SECONDS:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _during(spans: Spans, span: Span) -> Spans:
    """The parts of `spans` in it. Those that only touch it, give or take rounding, are not."""
    first = bisect_right(spans, span[0] + SAME_TIME_SECONDS, key=lambda other: other[1])
    last = bisect_left(spans, span[1] - SAME_TIME_SECONDS, key=lambda other: other[0])
    return [(max(start, span[0]), min(end, span[1])) for start, end in spans[first:last]]


def _clear_parts(clip: Clip, heard: Spans) -> list[Clip]:
    spoilt = [(w.start, w.end) for w in clip.times if _during(heard, (w.start, w.end))]
    clear = [word for word in clip.times if (word.start, word.end) not in spoilt]
    barred, parts = _merged(heard + spoilt), []
    for run in runs(clear, lambda start, end: bool(_during(barred, (start, end)))):
        first, last = run[0].start, run[-1].end
        before = (min(b, first) for a, b in barred if a < first)
        after = (max(a, last) for a, b in barred if b > last)
        span = (
            max(first - MARGIN_SECONDS, clip.start, *before),
            min(last + MARGIN_SECONDS, clip.end or inf, *after),
        )
        if span[1] - span[0] > SHORTEST_SECONDS:
            parts.append(part_of(clip, span, " ".join(word.word for word in run), run))
    return parts


def _find_channels(source: Source, spans: list[Spans], in_order: bool) -> tuple[list[int], str]:
    """Each speaker's channel, or none if they share their microphones; and what shows it."""
    power = _power(source, min(max(map(_heard_enough, spans)), LONGEST_SECONDS))
    talking = np.zeros((len(spans), len(power)), bool)
    for row, turns in zip(talking, spans, strict=True):
        for start, end in turns:
            row[round(start / STEP_SECONDS) : round(end / STEP_SECONDS)] = True
    if power.shape[1] < 2 or not talking.any(1).all():
        return [], ""
    if found := _loudest_when_alone(power, talking):
        return found, "by loudness"
    return _separate_voices(10 * np.log10(power), talking, in_order)


def _heard_enough(spans: Spans) -> float:
    """How far to listen for this speaker."""
    merged = np.array(_merged(spans))
    last = int(np.searchsorted(np.cumsum(merged[:, 1] - merged[:, 0]), ENOUGH_SECONDS))
    return float(merged[min(last, len(merged) - 1), 1]) + ENOUGH_SECONDS


def _power(source: Source, until: float) -> np.ndarray:
    """(steps, channels); nothing of a recording that has only one."""
    blocks, size = [], round(RATE * STEP_SECONDS)
    with open_audio(source, until) as audio:
        until = min(until, audio.seconds)
        if audio.channels < 2 or until < 1:
            return np.empty((0, 1))
        for start in range(0, int(until), BLOCK_SECONDS):
            samples = audio.read(start, min(start + BLOCK_SECONDS, until), RATE)
            steps = samples[: len(samples) // size * size].reshape(-1, size, audio.channels)
            blocks.append(steps.var(1) + 1e-12)
    return np.concatenate(blocks)


def _loudest_when_alone(power: np.ndarray, talking: np.ndarray) -> list[int]:
    """Levels are compared within a channel, so the microphones' gains do not matter."""
    alone = talking & (talking.sum(0) == 1)
    if alone.sum(1).min() * STEP_SECONDS < LEAST_SECONDS:
        return []
    levels = 10 * np.log10(alone @ power / alone.sum(1, keepdims=True))  # (speakers, channels)
    best = (levels - levels.max(0)).argmax(1)
    margins = [
        levels[one, best[one]] - levels[other, best[one]]
        for one, other in permutations(range(len(best)), 2)
        if best[one] != best[other]
    ]
    return best.tolist() if margins and min(margins) >= APART_DB else []


def _separate_voices(
    levels: np.ndarray, talking: np.ndarray, in_order: bool
) -> tuple[list[int], str]:
    """For channels that rise and fall each on its own, where nobody is heard alone for long."""
    speakers, channels = len(talking), levels.shape[1]
    loud = np.percentile(levels, 95, axis=0)
    levels = np.maximum(levels, loud - PAUSE_DB)  # digital silence is no quieter than a pause
    if (
        speakers > channels
        or np.ptp(loud) > MOST_UNEQUAL_DB
        or levels.std(0).min() < LEAST_VARYING_DB
    ):
        return [], ""
    if np.corrcoef(levels.T)[np.triu_indices(channels, 1)].max() > MOST_CORRELATION:
        return [], ""
    rises = talking @ (levels - levels.mean(0)) / talking.sum(1, keepdims=True)
    best = scipy.optimize.linear_sum_assignment(rises, maximize=True)[1]
    chosen = rises[range(speakers), best]
    rises[range(speakers), best] = -1000
    next_best = rises[scipy.optimize.linear_sum_assignment(rises, maximize=True)]
    if chosen.mean() - next_best.mean() >= APART_DB / 2:
        return best.tolist(), "by loudness"
    if in_order and speakers == channels:  # as the Montreal Forced Aligner has it
        return list(range(speakers)), "by the order of the tiers, as loudness does not tell"
    return [], ""
