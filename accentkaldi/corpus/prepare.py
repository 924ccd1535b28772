"""From a listing to the utterances of a run: their words, their audio, and the band they share."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from accentkaldi.corpus.convert import NARROW, WIDE, Converted, Converter
from accentkaldi.corpus.kaldi_data import assign_shards, speaker_id, utterance_id
from accentkaldi.corpus.listing import Clip, Listing, some
from accentkaldi.corpus.text import read_text, split_words
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.errors import UserError

STRAY_SHARE = 0.1  # up to this share of narrowband audio is skipped, to keep the rest wide
MAX_WORDS_A_SECOND = 12
NO_TEXT = "it has no text; give --text FILE, or put a .txt or .lab of the same name beside it"

Words = tuple[str, ...]


@dataclass
class Prepared:
    utterances: list[Utterance] = field(default_factory=list)
    rate: int = WIDE
    skipped: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)  # each of these stops a run

    @property
    def summary(self) -> str:
        speakers = len({u.speaker for u in self.utterances})
        minutes = sum(u.duration for u in self.utterances) / 60
        counts = f"Speakers: {speakers}. Utterances: {len(self.utterances)}."
        return f"{counts} Audio: {minutes:.1f} minutes at {self.rate // 1000} kHz."


def read_passage(path: Path, vocabulary: Container[str] | None) -> Words:
    if not (words := split_words(read_text(path), vocabulary)):
        raise UserError(f"{path} holds no words. --text is the passage that everyone reads.")
    return words


def with_new_names(listing: Listing, taken: Iterable[str]) -> Listing:
    """Rename the speakers whose names are taken."""
    old, speakers = set(taken), {clip.speaker for clip in listing.clips}
    names: dict[str, str] = {}
    for speaker in sorted(speakers & old):
        names[speaker] = speaker
        while names[speaker] in old or names[speaker] in speakers:
            names[speaker] += "_new"
        speakers.add(names[speaker])
    clips = [replace(c, speaker=names.get(c.speaker, c.speaker)) for c in listing.clips]
    note = f"The run already has these names, so the new speakers are {some(names.values())}."
    return replace(listing, clips=clips, notes=listing.notes + [note] * bool(names))


def prepare(
    listing: Listing,
    passage: Words | None,
    vocabulary: Container[str] | None,
    converter: Converter,
    rate: int | None = None,
    thorough: bool = False,
) -> Prepared:
    """`rate` is that of an earlier run. Unless `thorough`, the first mistake ends the work."""
    result = Prepared([], WIDE, [*listing.skipped], [*listing.notes], [*listing.mistakes])
    split = cache(lambda text: split_words(text, vocabulary) if text is not None else passage)
    clips = {}
    for clip in listing.clips:
        if words := split(clip.text):
            clips[utterance_id(clip)] = clip
        else:
            result.skipped.append((clip.label, NO_TEXT if words is None else "its text is empty"))
    if result.mistakes and not thorough:
        return result

    audio: dict[str, Converted] = {}
    for key, converted in converter.convert(clips, rate):
        clip, count = clips[key], len(split(clips[key].text))
        if converted.too_long:
            result.mistakes.append(f"{clip.label}: {converted.problem}.")
            if not thorough:
                return result
        elif converted.problem:
            result.skipped.append((clip.label, converted.problem))
        elif count > MAX_WORDS_A_SECOND * converted.duration:
            reason = f"{converted.duration:.1f} s is too short for its {count} words"
            result.skipped.append((clip.label, f"{reason}; it is truncated, or of another text"))
        else:
            audio[key] = converted

    usable = _share_band(result, {key: clips[key] for key in audio}, audio, rate)
    audio = dict(converter.convert(usable, result.rate))
    seconds: Counter[str] = Counter()
    for key in sorted(usable):
        if audio[key].problem:
            raise UserError(f"{usable[key].label} changed while it was being read. Start again.")
        seconds[speaker_id(usable[key].speaker)] += round(audio[key].duration * 100)
    shards = assign_shards({speaker: count / 100 for speaker, count in seconds.items()})
    result.utterances = [
        Utterance(
            id=key,
            speaker_id=speaker_id(clip.speaker),
            speaker=clip.speaker,
            name=clip.name,
            file=clip.source.file,
            start=clip.start,
            duration=audio[key].duration,
            words=split(clip.text),
            digest=audio[key].digest,
            shard=shards[speaker_id(clip.speaker)],
        )
        for key, clip in sorted(usable.items())
    ]
    result.skipped.sort()
    return result


def _share_band(
    result: Prepared, clips: dict[str, Clip], audio: dict[str, Converted], rate: int | None
) -> dict[str, Clip]:
    """Set the rate at which all are analysed, and return the clips that fill its band."""
    narrow = {key for key in clips if audio[key].widest == NARROW}
    result.rate = rate or (NARROW if len(narrow) > STRAY_SHARE * len(clips) else WIDE)
    if result.rate == WIDE:
        others = "the run" if rate else "the rest of the corpus"
        reason = f"it is narrowband (as from a telephone or at 8 kHz), and {others} is wideband"
        advice = "make the run from 8 kHz copies" if rate else "convert all to 8 kHz"
        result.skipped += [(clips[key].label, f"{reason}; to use it, {advice}") for key in narrow]
        return {key: clip for key, clip in clips.items() if key not in narrow}
    if len(narrow) < len(clips):
        cause = "The run is" if rate else f"{len(narrow)} of {len(clips)} recordings are"
        result.notes.append(
            f"{cause} narrowband, so all audio is analysed at 8 kHz, in the band up to 4 kHz "
            "that it shares. Otherwise bandwidth would pass for accent."
        )
    return clips
