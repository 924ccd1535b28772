"""Kaldi's option files, such as mfcc.conf and cmvn_opts."""

from pathlib import Path
from typing import Any

from _kalpy import feat

from accentkaldi.corpus.spelling import read_text
from accentkaldi.errors import UserError

TRUTH = {"": True, "true": True, "false": False}
ABOUT_FILES = ("allow-downsample", "allow-upsample", "channel", "min-duration", "verbose")
RENAMED = {
    "samp_freq": "sample-frequency",
    "frame_shift_ms": "frame-shift",
    "frame_length_ms": "frame-length",
    "preemph_coeff": "preemphasis-coefficient",
    "num_bins": "num-mel-bins",
}


def read_options(path: Path) -> dict[str, str]:
    """The `--name=value` words of a file, if it exists."""
    lines = read_text(path).splitlines() if path.exists() else []
    tight = ("=".join(map(str.strip, line.partition("#")[0].split("="))) for line in lines)
    pairs = (word.removeprefix("--").partition("=") for line in tight for word in line.split())
    return {name.replace("_", "-"): value for name, _, value in pairs}


def read_mfcc_options(config: Path) -> feat.MfccOptions:
    options = feat.MfccOptions()
    for name, text in read_options(config).items():
        try:
            if name not in ABOUT_FILES:
                owner, field = _fields(options)[name]
                kind = type(getattr(owner, field))
                setattr(owner, field, TRUTH[text.lower()] if kind is bool else kind(text))
        except (KeyError, ValueError):
            raise UserError(f"{config}: --{name}={text} is not a valid MFCC option.") from None
    return options


def describe(options: feat.MfccOptions) -> str:
    """The options in full, as a file for `compute-mfcc-feats --config`."""
    values = {name: getattr(*place) for name, place in _fields(options).items()}
    return "".join(
        f"--{name}={f'{value:g}' if isinstance(value, float) else str(value).lower()}\n"
        for name, value in values.items()
    )


def _fields(options: feat.MfccOptions) -> dict[str, tuple[Any, str]]:
    """Where each of Kaldi's command-line options is kept."""
    return {
        RENAMED.get(field, field.replace("_", "-")): (owner, field)
        for owner in (options, options.frame_opts, options.mel_opts)
        for field in dir(owner)
        if not field.startswith("_") and field not in ("frame_opts", "mel_opts", "htk_mode")
    }
