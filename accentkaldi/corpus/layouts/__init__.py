"""The ways in which people lay out a corpus.

Each has a `read` that returns clips, and accounts for the files that it reads.
"""

from collections import Counter
from dataclasses import replace
from itertools import compress

from accentkaldi.corpus.layouts import folder, kaldi_directory, manifest
from accentkaldi.corpus.layouts.conversation import on_own_channels, without_overlap
from accentkaldi.corpus.layouts.inventory import (
    MANIFESTS,
    is_recording,
    list_files,
    name_unused,
    why_unused,
)
from accentkaldi.corpus.listing import EXCLUDED, Clip, Findings, Request, check_size
from accentkaldi.corpus.spelling import composed, fold
from accentkaldi.corpus.text.words import is_mark, split_words
from accentkaldi.errors import UserError, first_few

MAX_SPEAKERS = 100_000


def list_corpus(request: Request, findings: Findings) -> list[Clip]:
    """Who says what in which recording, on which channel, and free of other voices."""
    everyone = _with_sessions(_in_one_form(_read(request, findings)))
    if (speakers := len({clip.speaker for clip in everyone})) > MAX_SPEAKERS + len(request.exclude):
        raise UserError(
            f"{request.corpus} has {speakers:,} speakers, and the limit is {MAX_SPEAKERS:,}. Run "
            "on a part of them, and add the rest with `accentkaldi place`."
        )
    if not request.ignore_texts:  # a rough count is quick, and reading the words is not
        kept = (clip for clip in everyone if clip.speaker not in request.exclude)
        check_size(sum(len(c.text.split() if c.text else request.passage or ()) for c in kept))
    clips = everyone = on_own_channels(everyone, findings)
    for name in dict.fromkeys(request.exclude):
        clips = _without(name, clips, findings)
    clips = without_overlap(clips, everyone, findings)
    # A turn of only {LG} or [cough] spoils another's speech, but is itself no loss.
    has_speech = list(map(_has_speech, clips))
    spoken = {clip.source for clip in compress(clips, has_speech)}
    clips = [c for c, keep in zip(clips, has_speech, strict=True) if keep or c.source not in spoken]
    return [replace(c, text=None, times=()) for c in clips] if request.ignore_texts else clips


def _read(request: Request, findings: Findings) -> list[Clip]:
    corpus, skipped = request.corpus, len(findings.skipped)
    files = list_files(corpus, findings)
    if (corpus / "wav.scp").exists():
        clips, other = kaldi_directory.read(request, findings), kaldi_directory.NOT_READ
    elif manifests := manifest.find_manifests(request, files):
        clips, other = manifest.read(manifests, request, files, findings), manifest.NOT_READ
    elif corpus.is_dir() or (corpus.is_file() and is_recording(corpus)):
        clips, other = folder.read(request, files, findings), ""
    else:
        hint = f" Such files are not used, as {why_unused(corpus)}." if corpus.is_file() else ""
        raise UserError(
            f"{corpus} is not a folder or an audio file. Give recordings, a Kaldi data directory, "
            f"or a manifest ({', '.join(MANIFESTS)}).{hint}"
        )
    unused = name_unused(files, request, findings, other)
    if not clips and len(findings.skipped) == skipped:
        advice = "Give a folder of audio files, or one with a wav.scp."
        raise UserError("\n".join([f"{corpus} holds no recordings. {advice}", *unused]))
    findings.notes += unused
    return clips


def _in_one_form(clips: list[Clip]) -> list[Clip]:
    """A name in two Unicode forms is one speaker."""
    forms = {composed(clip.speaker): clip.speaker for clip in clips}
    return [replace(clip, speaker=forms[composed(clip.speaker)]) for clip in clips]


def _with_sessions(clips: list[Clip]) -> list[Clip]:
    """Where people take turns in several long recordings, each recording is a session."""
    heard = {(clip.speaker, clip.name) for clip in clips if clip.segment}
    are_long = any(clip.tiers for clip in clips) or len(clips) > 2 * len(heard)
    recurs = max(Counter(speaker for speaker, _ in heard).values(), default=0) > 1
    if are_long and recurs and not any(clip.session for clip in clips):
        return [replace(clip, session=clip.name) for clip in clips]
    return clips


def _without(name: str, clips: list[Clip], findings: Findings) -> list[Clip]:
    kept = []
    for clip in clips:
        if fold(name) in map(fold, (clip.speaker, *clip.tiers)):
            part = f" [{clip.tier or clip.speaker}]" if clip.segment else ""
            findings.skip(clip.source.label + part, EXCLUDED)
        else:
            kept.append(clip)
    if len(kept) == len(clips):
        names = first_few(sorted({clip.tier or clip.speaker for clip in clips}))
        findings.mistakes.append(f"--exclude {name}: no such speaker or tier. There are {names}.")
    return kept


def _has_speech(clip: Clip) -> bool:
    return not clip.tiers or clip.text is None or not all(map(is_mark, split_words(clip.text)))
