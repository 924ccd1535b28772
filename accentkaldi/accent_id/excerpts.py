"""A little of someone's speech, from all over it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from math import ceil

import numpy as np

from accentkaldi.corpus.listing import Clip
from accentkaldi.grouping import grouped

LONGEST_SECONDS, SHORTEST_SECONDS = 10, 0.5
GOLDEN = (5**0.5 - 1) / 2

Speech = dict[Clip, list[Clip]]  # utterances, each with its stretches that count; all have an end


def duration(clips: Iterable[Clip]) -> float:
    return sum(clip.end - clip.start for clip in clips if clip.end)


def stretches(speech: Speech) -> list[Clip]:
    return [stretch for parts in speech.values() for stretch in parts]


def by_speaker(speech: Speech) -> list[Speech]:
    speakers = grouped(speech.items(), lambda pair: pair[0].speaker)
    return list(map(dict, speakers.values()))


def excerpts(speech: Speech, seconds: float) -> Speech:
    """At most so many seconds of it. An utterance that has no part in them is left out.

    Steps of the golden ratio spread any number of excerpts evenly, and more seconds only add more.
    """
    if duration(stretches(speech)) <= seconds:
        return speech
    spans = [(u, span) for u, parts in speech.items() for part in parts for span in _cut(part)]
    chosen: Speech = {}
    for number in np.argsort(np.arange(1, len(spans) + 1) * GOLDEN % 1):
        if chosen and seconds < SHORTEST_SECONDS:
            break
        utterance, (start, end) = spans[number]
        excerpt = replace(utterance, start=start, end=min(end, start + seconds))
        chosen.setdefault(utterance, []).append(excerpt)
        seconds -= end - start
    return chosen


def _cut(clip: Clip) -> Iterable[tuple[float, float]]:
    seconds = duration([clip])
    count = max(ceil(seconds / LONGEST_SECONDS), 1)
    return pairwise(np.linspace(clip.start, clip.end or clip.start, count + 1).tolist())
