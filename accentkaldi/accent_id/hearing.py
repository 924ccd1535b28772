"""From clips to each speaker's English speech, summarised. Every clip is accounted for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import PurePath

import numpy as np

from accentkaldi.accent_id import steps
from accentkaldi.accent_id.excerpts import Speech, by_speaker, duration, excerpts, stretches
from accentkaldi.accent_id.language import Posteriors, other_languages
from accentkaldi.accent_id.work import Results, Work
from accentkaldi.corpus.audio.convert import MIN_SECONDS
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.corpus.transcripts.automatic_text import UNDIVIDED
from accentkaldi.corpus.utterances import piece_key
from accentkaldi.model.extractors.identification import Summary
from accentkaldi.phonetics import languages
from accentkaldi.phonetics.espeak import ENGLISH
from accentkaldi.pipeline.clips.voices import (
    LEAST_DOUBTFUL_SECONDS,
    NO_VOICE,
    is_one_speakers,
    voice_of,
)

NO_SPEECH, DIVIDED = "no speech was heard in it", "it holds several voices"
TWO_VOICES_SECONDS = 8  # in less, a second voice cannot say enough to be told from the first
INTERVIEW_SECONDS = 60


@dataclass(frozen=True)
class Rules:
    one_speaker: bool = False  # no recording is divided
    all_english: bool = False  # the language is not checked
    per_speaker: float = inf  # seconds


@dataclass
class Hearing:
    """Its clips have an end, unless their recording could not be opened."""

    speech: Speech = field(default_factory=dict)  # one that was not heard has no stretches
    summaries: Results = field(default_factory=dict)  # of the stretches
    posteriors: Posteriors = field(default_factory=dict)  # of those that hold speech
    skipped: dict[Clip, str] = field(default_factory=dict)
    divided: list[Clip] = field(default_factory=list)  # their turns are utterances in their stead
    doubtful_seconds: dict[Clip, float] = field(default_factory=dict)  # in no voice's turns
    unused: dict[Source, tuple[str, ...]] = field(default_factory=dict)  # as `Audio` has it

    def summary(self, utterance: Clip) -> Summary:
        return steps.as_summary([p for c in self.speech[utterance] for p in self.summaries[c]])

    def skip(self, utterance: Clip, reason: str) -> None:
        self.speech.pop(utterance, None)
        self.skipped[utterance] = reason


def hear(clips: Sequence[Clip], work: Work, rules: Rules) -> Hearing:
    hearing = _measured(clips, work)
    chosen = _sampled(hearing.speech, rules.per_speaker)
    spared = hearing.speech.keys() - chosen.keys()
    if not rules.one_speaker:
        _divide(hearing, chosen, work)
    # Each voice is a speaker, and has an allowance of its own.
    chosen = {u: parts for u, parts in hearing.speech.items() if u not in spared}
    _summarise(hearing, _sampled(chosen, rules.per_speaker), work)
    if not rules.all_english and work.models.extractor.front_end.language == ENGLISH:
        heard = {utterance: parts for utterance, parts in hearing.speech.items() if parts}
        for utterance, code in other_languages(heard, hearing.posteriors, work).items():
            hearing.skip(utterance, f"it seems to be in {languages.NAMES.get(code, code)}")
    _skip_the_rest_of_the_skipped(hearing)
    return hearing


def _measured(clips: Sequence[Clip], work: Work) -> Hearing:
    wholes = {clip.source: Clip(clip.source, "", "", None) for clip in clips}
    results, hearing, seconds = work(steps.LENGTHS, list(wholes.values())), Hearing(), {}
    for whole, [found] in results.items():
        seconds[whole.source] = float(found["seconds"])
        hearing.unused[whole.source] = tuple(found["unused"].tolist())
    for clip in clips:
        if clip.source in seconds:
            utterance = replace(clip, end=clip.end or seconds[clip.source])
            hearing.speech[utterance] = _alone(utterance)
        else:
            hearing.skip(clip, work.problems[wholes[clip.source]])
    return hearing


def _alone(clip: Clip) -> list[Clip]:
    """The stretches in which a transcript has nobody else speak."""
    if not clip.overlaps:
        return [clip]
    edges = [clip.start, *(time for span in clip.overlaps for time in span), clip.end or 0]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [replace(clip, start=a, end=b) for a, b in spans if b - a > MIN_SECONDS]


def _sampled(speech: Speech, seconds: float) -> Speech:
    return {u: c for theirs in by_speaker(speech) for u, c in excerpts(theirs, seconds).items()}


def _may_hold_several(clip: Clip) -> bool:
    """Where a folder or a manifest names the speaker, only a recording as long as an interview."""
    is_named = not clip.speaker.endswith(PurePath(clip.name).name)
    least = INTERVIEW_SECONDS if is_named else TWO_VOICES_SECONDS
    return not is_one_speakers(clip) and duration([clip]) > least


def _divide(hearing: Hearing, utterances: Iterable[Clip], work: Work) -> None:
    clips = [u for u in utterances if _may_hold_several(u)]
    results, names = work(steps.VOICES, clips), Counter(clip.name for clip in clips)
    for clip in clips:
        if clip not in results:
            hearing.skip(clip, work.problems[clip])
            continue
        [found] = results[clip]
        doubtful = float(found["doubtful_seconds"])
        turns = [
            (int(voice), replace(clip, start=clip.start + start, end=clip.start + end))
            for voice, start, end in found["turns"].tolist()
        ]
        if not turns:
            hearing.skip(clip, NO_VOICE if doubtful >= LEAST_DOUBTFUL_SECONDS else NO_SPEECH)
        elif turns[0][0] != UNDIVIDED:
            del hearing.speech[clip]
            hearing.divided.append(clip)
            name = clip.name if names[clip.name] == 1 else clip.label
            for voice, turn in turns:
                theirs = voice_of(replace(turn, name=name), voice)
                key = piece_key(theirs.segment, turn.start)
                utterance = replace(theirs, name=clip.name, segment=key, key=key)
                hearing.speech[utterance] = [utterance]
        elif doubtful >= LEAST_DOUBTFUL_SECONDS:
            hearing.speech[clip] = [turn for _, turn in turns]
        if turns and doubtful >= LEAST_DOUBTFUL_SECONDS:
            hearing.doubtful_seconds[clip] = doubtful


def _summarise(hearing: Hearing, chosen: Speech, work: Work) -> None:
    hearing.summaries = work(steps.ACCENTS, stretches(chosen))
    for clip, pieces in hearing.summaries.items():
        if any(pieces):
            hearing.posteriors[clip] = np.sum([one["posteriors"] for one in pieces if one], 0)
    for utterance in list(hearing.speech):
        clips = chosen.get(utterance, [])
        if problems := [work.problems[clip] for clip in clips if clip not in hearing.summaries]:
            hearing.skip(utterance, problems[0])
        elif (spoken := [c for c in clips if c in hearing.posteriors]) or utterance not in chosen:
            hearing.speech[utterance] = spoken
        else:
            hearing.skip(utterance, NO_SPEECH)


def _skip_the_rest_of_the_skipped(hearing: Hearing) -> None:
    """What was not heard takes its speaker's accent, so the speaker must have one."""
    reasons = {clip.speaker: reason for clip, reason in hearing.skipped.items()}
    for theirs in by_speaker(hearing.speech):
        for utterance in [] if stretches(theirs) else theirs:
            reason = reasons.get(utterance.speaker, DIVIDED)
            hearing.skip(utterance, f"it was not heard, and of its speaker's that was: {reason}")
