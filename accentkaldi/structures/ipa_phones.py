"""What `--phone-distances` names: a table of distances, or recordings of isolated phones."""

import logging
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.audio.decoding import Unusable, open_audio
from accentkaldi.corpus.audio.signal import to_mono
from accentkaldi.corpus.layouts.inventory import is_recording
from accentkaldi.corpus.listing import Source
from accentkaldi.corpus.tables.spreadsheets import read_rows
from accentkaldi.errors import UserError, first_few
from accentkaldi.metrics.phone_distances import PhoneTable
from accentkaldi.metrics.phones import split_phones

log = logging.getLogger(__name__)

SAMPLE_RATE = 16000
LONGEST_SECONDS = 300


def read_phone_table(path: Path) -> PhoneTable:
    """A square or triangular table with phones as its labels, or rows of phone, phone, distance."""
    rows = [row for row in read_rows(path) if sum(map(bool, row)) > 1]
    while rows and not any(row[0] for row in rows):
        rows = [row[1:] for row in rows]
    if rows and len(rows[-1]) > 2 and rows[-1][1] and np.isnan(_number(rows[-1][1])):
        cells = [(row[0], row[1], "".join(row[2:3])) for row in rows]
        cells = cells[1:] if np.isnan(_number(cells[0][2])) else cells  # a header
    else:
        cells = [
            (row[0], b, cell)
            for row in rows[1:]
            for b, cell in zip(rows[0][1:], row[1:], strict=False)
        ]
    phone_of = _single_phones(path, {label for a, b, cell in cells if cell for label in (a, b)})
    entries = []
    for a, b, cell in cells:
        if cell and a in phone_of and b in phone_of:
            if not 0 <= (distance := _number(cell)) < np.inf or (a == b and distance):
                raise UserError(
                    f"{path}: {cell!r} cannot be the distance from {a} to {b}. "
                    "Give numbers from 0 up, and 0 between a phone and itself."
                )
            entries += [(phone_of[a], phone_of[b], distance), (phone_of[b], phone_of[a], distance)]
    table = pd.DataFrame(entries, columns=["a", "b", "distance"]).groupby(["a", "b"]).mean()
    square = table["distance"].unstack()
    phones, distances = list(square.index), square.to_numpy(float, copy=True)
    np.fill_diagonal(distances, 0)
    if len(phones) < 2:
        raise UserError(f"{path} is not a table of distances between IPA phones.")
    if missing := [
        f"{phones[i]} to {phones[j]}" for i, j in np.argwhere(np.isnan(distances)) if i < j
    ]:
        raise UserError(f"{path} lacks the distance from {first_few(missing)}. Give every pair.")
    return PhoneTable(phones, distances)


def list_phone_recordings(folder: Path) -> dict[str, list[Path]]:
    """Each phone's files: those in a folder named after it, or named like `tʰ_01.wav`."""
    labelled = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if not path.name.startswith(".") and is_recording(path):
            label = path.stem if path.parent == folder else path.parent.name
            labelled[re.sub(r"[\s_-]*\d*$", "", label)].append(path)
    recordings: dict[str, list[Path]] = defaultdict(list)
    for label, phone in _single_phones(folder, set(labelled)).items():
        recordings[phone] += labelled[label]
    if len(recordings) < 2:
        raise UserError(
            f"{folder} needs recordings of two phones or more, named like tʰ/01.wav or tʰ_01.wav."
        )
    return dict(sorted(recordings.items()))


def read_phone_recording(path: Path) -> tuple[np.ndarray, int]:
    """Samples at `SAMPLE_RATE` on the 16-bit scale, and the rate that it was recorded at."""
    try:
        with open_audio(Source(str(path.resolve())), LONGEST_SECONDS) as audio:
            if audio.seconds > LONGEST_SECONDS:
                raise Unusable(f"it is over {LONGEST_SECONDS} s long; cut it into parts")
            samples = to_mono(audio.read(0, audio.seconds, SAMPLE_RATE)[:, audio.speech_channels])
            if not samples.any():
                raise Unusable("it is silent")
            return 32768 * samples, audio.rate
    except Unusable as reason:
        raise UserError(f"{path} cannot be used: {reason}.") from None


def _single_phones(path: Path, labels: set[str]) -> dict[str, str]:
    phones = {label: split_phones(label.strip("[]/")) for label in sorted(labels)}
    if others := [label for label in phones if len(phones[label]) != 1]:
        log.warning(
            "  %s: left out, since transcripts are compared letter by letter: %s",
            path.name, first_few(others),
        )  # fmt: skip
    return {label: parts[0] for label, parts in phones.items() if len(parts) == 1}


def _number(cell: str) -> float:
    return float(pd.to_numeric(cell.replace(",", "."), errors="coerce"))
