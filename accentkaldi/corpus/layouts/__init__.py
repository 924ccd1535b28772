"""The ways in which people lay out a corpus.

Each has a `read(request, findings)` that returns clips, and decodes no audio.
"""

from accentkaldi.corpus.layouts import folder, kaldi_directory
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, EXCLUDED, Clip, Findings, Request
from accentkaldi.corpus.spelling import fold
from accentkaldi.errors import UserError, first_few

MAX_SPEAKERS = 5000


def list_corpus(request: Request, findings: Findings) -> list[Clip]:
    """Who says what in which recording."""
    corpus = request.corpus
    if not corpus.is_dir() and not (corpus.is_file() and corpus.suffix.lower() in AUDIO_SUFFIXES):
        raise UserError(
            f"{corpus} is not a folder. Give a folder of recordings or a Kaldi data directory."
        )
    layout = kaldi_directory if (corpus / "wav.scp").exists() else folder
    clips = layout.read(request, findings)
    if not clips and not findings.skipped:
        raise UserError(
            f"{corpus} holds no recordings. Give a folder of audio files, or one with a wav.scp."
        )
    for name in dict.fromkeys(request.exclude):
        clips = _without(name, clips, findings)
    if (speakers := len({clip.speaker for clip in clips})) > MAX_SPEAKERS:
        raise UserError(
            f"{corpus} has {speakers:,} speakers, and the limit is {MAX_SPEAKERS:,}. Run on a part "
            "of them, and add the rest with `accentkaldi place`."
        )
    return clips


def _without(name: str, clips: list[Clip], findings: Findings) -> list[Clip]:
    gone = {clip for clip in clips if fold(name) in (fold(clip.speaker), fold(clip.tier))}
    if not gone:
        names = first_few(sorted({clip.tier or clip.speaker for clip in clips}))
        findings.mistakes.append(f"--exclude {name}: no such speaker or tier. There are {names}.")
    for clip in gone:
        part = f" [{clip.tier or clip.speaker}]" if clip.segment else ""
        findings.skip(clip.source.label + part, EXCLUDED)
    return [clip for clip in clips if clip not in gone]
