"""The forms in which a program can hand over a recording."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Number, Real
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from accentkaldi.corpus.audio.convert import MAX_RECORDING_SECONDS, NARROW
from accentkaldi.corpus.audio.decoding import Audio, open_audio
from accentkaldi.corpus.listing import Source
from accentkaldi.errors import UserError

HIGHEST_RATE = 768_000
MOST_CHANNELS = 2  # more would more likely be a batch of recordings
FORMS = "a path, an array with its rate, a Hugging Face audio dict, or a list of those"


def is_list(given: Any) -> bool:
    """Of recordings, and not of samples."""
    return isinstance(given, list) and not (given and isinstance(given[0], Number))


@contextmanager
def opened(given: Any, rate: Any) -> Iterator[Audio]:
    """A file that cannot be read is `Unusable`, and any other fault is a `UserError`."""
    if isinstance(given, tuple) and len(given) == 2:
        given, rate = given
    elif hasattr(given, "get_all_samples"):  # the decoder that `datasets` gives from version 4
        decoded = given.get_all_samples()
        given, rate = decoded.data, decoded.sample_rate
    elif isinstance(given, Mapping) and given.get("array") is not None:
        given, rate = given["array"], given.get("sampling_rate", rate)
    elif isinstance(given, Mapping):  # a column that `datasets` has not decoded
        given = given.get("bytes") or given.get("path")

    if isinstance(given, bytes):
        with TemporaryDirectory(prefix="accentkaldi-") as scratch:
            Path(scratch, "audio").write_bytes(given)
            with opened(Path(scratch, "audio"), None) as audio:
                yield audio
    elif isinstance(given, (str, PathLike)):
        with open_audio(Source(fspath(given)), MAX_RECORDING_SECONDS) as audio:
            yield audio
    else:
        yield Audio.of(_samples(given), _rate(rate))


def _samples(given: Any) -> np.ndarray:
    """Floats (samples, channels)."""
    try:
        samples = np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:  # such as a tensor on a GPU
        raise UserError(f"The samples cannot be made an array: {error}") from None
    if samples.ndim == 0:
        raise UserError(f"A recording must be {FORMS}, and not {type(given).__name__}.")
    if samples.dtype.kind not in "fi":
        raise UserError(f"Samples must be floats or signed integers, and not {samples.dtype}.")
    shape = samples.shape
    if samples.ndim > 2 or not samples.size or (samples.ndim == 2 and min(shape) > MOST_CHANNELS):
        raise UserError(
            f"The samples have the shape {shape}. Give (samples,), or with one or two channels "
            "(samples, channels) or (channels, samples). Several recordings go in a list."
        )
    if not np.isfinite(samples).all():
        raise UserError("Some samples are NaN or infinite.")
    by_channel = samples.reshape(shape[0], -1).astype(np.float64)
    by_channel = by_channel.T if shape[0] < by_channel.shape[1] else by_channel
    # The level does not matter, so integers of any width need only be brought into range.
    return (by_channel / max(np.abs(by_channel).max(), 1)).astype(np.float32)


def _rate(rate: Any) -> int:
    if not isinstance(rate, Real) or not NARROW <= float(rate) <= HIGHEST_RATE or float(rate) % 1:
        raise UserError(
            f"An array needs its rate, as a whole number of Hz from {NARROW} to {HIGHEST_RATE}. "
            f"It was given {rate!r}."
        )
    return int(float(rate))
