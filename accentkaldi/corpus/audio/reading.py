"""Read many clips, opening each recording once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TypeVar

from accentkaldi.corpus.audio.convert import MAX_RECORDING_SECONDS
from accentkaldi.corpus.audio.decoding import Audio, Unusable, open_audio
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.grouping import grouped

T = TypeVar("T")
Opener = Callable[[Source, float], AbstractContextManager[Audio]]


def read_clips(
    clips: Iterable[Clip],
    read: Callable[[Clip, Audio], Iterable[T]],
    problems: dict[Clip, str],
    opener: Opener = open_audio,
) -> Iterator[tuple[Clip, T]]:
    """All that `read` yields, with its clip. Why a clip cannot be used goes into `problems`."""
    for source, together in grouped(clips, lambda clip: clip.source).items():
        needed = max(clip.end or MAX_RECORDING_SECONDS for clip in together)
        try:
            with opener(source, min(needed, MAX_RECORDING_SECONDS)) as audio:
                for clip in together:
                    try:
                        yield from ((clip, piece) for piece in read(clip, audio))
                    except Unusable as problem:
                        problems[clip] = str(problem)
        except Unusable as problem:
            problems |= dict.fromkeys(together, str(problem))
