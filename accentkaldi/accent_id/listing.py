"""The clips of one or several corpora, the ids that they go by, and what became of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from accentkaldi.accent_id.hearing import Hearing
from accentkaldi.corpus.audio.convert import unused_notes
from accentkaldi.corpus.audio.sources import show_failures
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.utterances import as_keys
from accentkaldi.errors import UserError, first_few
from accentkaldi.pipeline.clips.voices import SEVERAL_VOICES
from accentkaldi.store.settings import Settings


def list_clips(
    corpora: Sequence[Path], settings: Settings, findings: Findings, keep_copies: bool = False
) -> list[Clip]:
    """They have texts only if there are hypotheses to score.

    Speakers of one name in several corpora are told apart by their paths.
    """
    listed = {}
    for path in dict.fromkeys(corpora):
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        if len(corpora) > 1 and (path / "wav.scp").exists():
            raise UserError("Give one Kaldi data directory, which combine_data.sh can make.")
        request = replace(settings, corpus=path.resolve()).request(None)
        request = replace(request, ignore_texts=not settings.hypotheses, keep_copies=keep_copies)
        listed[path] = list_corpus(request, findings)
    findings.stop_at_mistakes()
    places = Counter(name for clips in listed.values() for name in {clip.speaker for clip in clips})
    return [
        clip if places[clip.speaker] == 1 else replace(clip, speaker=f"{path}: {clip.speaker}")
        for path, clips in listed.items()
        for clip in clips
    ]


def clip_keys(clips: Collection[Clip]) -> dict[Clip, str]:
    """A Kaldi directory's own ids, or else the recordings' names."""
    names = {c: c.key or f"{c.name}-{c.segment}".removesuffix("-") for c in clips}
    counts = Counter(names.values())
    names = {
        clip: name if counts[name] == 1 else f"{clip.speaker}-{name}-{clip.start:.2f}"
        for clip, name in names.items()
    }
    keys = as_keys(names.values())
    return {clip: keys[name] for clip, name in names.items()}


def account_for(hearing: Hearing, findings: Findings) -> None:
    """Tell the user of all that was not heard as it was listed."""
    for clip, reason in hearing.skipped.items():
        findings.skip(clip.label, reason)
    show_failures((clip.source, reason) for clip, reason in hearing.skipped.items())
    findings.notes += unused_notes(hearing.unused.items())
    if hearing.divided:
        findings.notes.append(f"{SEVERAL_VOICES}: {first_few(c.name for c in hearing.divided)}.")
    if lost := [f"{c.name} ({seconds:.0f} s)" for c, seconds in hearing.doubtful_seconds.items()]:
        note = "Speech that overlaps, or that may be someone else's, is left out"
        findings.notes.append(f"{note}: {first_few(lost)}.")
