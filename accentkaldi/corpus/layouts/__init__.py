"""The ways in which people lay out a corpus. Each has a `read(corpus, has_passage) -> Listing`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.layouts import folder, kaldi_directory
from accentkaldi.corpus.listing import Listing, some
from accentkaldi.corpus.text import fold
from accentkaldi.errors import UserError

MAX_SPEAKERS = 5000


def list_corpus(corpus: Path, has_passage: bool, exclude: Sequence[str] = ()) -> Listing:
    """Who says what in which recording. No audio is decoded."""
    if not corpus.is_dir():
        raise UserError(
            f"{corpus} is not a folder. Give a folder of recordings or a Kaldi data directory."
        )
    layout = kaldi_directory if (corpus / "wav.scp").exists() else folder
    listing = layout.read(corpus, has_passage)
    if not listing.clips and not listing.skipped:
        raise UserError(
            f"{corpus} holds no recordings. Give a folder of audio files, or one with a wav.scp."
        )
    listing = _without(listing, exclude)
    if (speakers := len({clip.speaker for clip in listing.clips})) > MAX_SPEAKERS:
        raise UserError(
            f"{corpus} has {speakers:,} speakers, and the limit is {MAX_SPEAKERS:,}. Run on a part "
            "of them, and add the rest with `accentkaldi place`."
        )
    return listing


def _without(listing: Listing, exclude: Sequence[str]) -> Listing:
    unwanted = {fold(name) for name in exclude}
    names = [{fold(clip.speaker), fold(clip.tier)} for clip in listing.clips]
    kept = [clip for clip, own in zip(listing.clips, names, strict=True) if not own & unwanted]
    gone = {
        (clip.source.file + (f" [{clip.speaker}]" if clip.segment else ""), "left out by --exclude")
        for clip, own in zip(listing.clips, names, strict=True)
        if own & unwanted
    }
    speakers = sorted({clip.tier or clip.speaker for clip in listing.clips})
    mistakes = [
        f"--exclude {name}: no speaker or tier has this name. There are {some(speakers)}."
        for name in exclude
        if not any(fold(name) in own for own in names)
    ]
    return replace(listing, clips=kept, skipped=listing.skipped + sorted(gone), mistakes=mistakes)
