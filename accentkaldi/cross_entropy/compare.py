"""`accentkaldi compare`: the cross entropy between two monophone systems that already exist."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.errors import UserError, first_few
from accentkaldi.files import write_table
from accentkaldi.kaldi.lab.monophones import Monophones, read_monophones
from accentkaldi.metrics.cross_entropy import cross_entropy

log = logging.getLogger(__name__)

MOST_VARIANCE_RATIO = 4  # accents and microphones differ by far less; scaling features, by far more


def main(first: Path, second: Path, out: Path | None) -> None:
    if out and out.exists():
        raise UserError(f"{out} exists. Give --out the name of a new file.")
    table = compare_systems(first, second)
    print(f"Cross entropy: {table['contribution'].sum():.3f} bits, over {len(table)} phones\n")
    print(table.to_string(index=False, float_format="{:.3f}".format))
    if out:
        write_table(out, table)


def compare_systems(first: Path, second: Path) -> pd.DataFrame:
    """A row for each shared phone, the largest contribution first. Their sum is equation 4."""
    a, b = read_monophones(first), read_monophones(second)
    shared = sorted(
        phone
        for phone in a.phones.keys() & b.phones.keys()
        if len(a.phones[phone].weights) == len(b.phones[phone].weights)
    )
    if not shared:
        raise UserError(
            f"{first} and {second} share no phone of one name and number of states. "
            f"The first has {first_few(a.phones)}; the second has {first_few(b.phones)}."
        )
    _check_features(a, b, shared)
    if others := sorted({*a.phones, *b.phones} - set(shared)):
        log.warning("Left out, as the systems do not share them: %s", " ".join(others))

    table = pd.DataFrame({"phone": shared, "probability": 1 / len(shared)})
    if a.frames and b.frames:
        frames = pd.DataFrame([a.frames, b.frames])[shared]
        table["probability"] = frames.div(frames.sum(axis=1), axis=0).mean().to_numpy()
    else:
        log.warning("Without final.occs beside both models, all phones weigh the same.")
    table["bits"] = [cross_entropy(a.phones[phone], b.phones[phone]).sum() for phone in shared]
    table["contribution"] = table["probability"] * table["bits"]
    return table.sort_values("contribution", ascending=False, kind="stable", ignore_index=True)


def _check_features(a: Monophones, b: Monophones, phones: list[str]) -> None:
    """Models of different features are far apart, whatever the accents."""
    advice = "Train both on the same features."
    one, other = _typical_variances(a, phones), _typical_variances(b, phones)
    if len(one) != len(other):
        raise UserError(f"The systems have {len(one)} and {len(other)} features. {advice}")
    if np.median(np.maximum(one / other, other / one)) > MOST_VARIANCE_RATIO:
        raise UserError(
            f"The systems' features differ in scale, as --norm-vars makes them. {advice}"
        )
    if a.features is None or b.features is None:
        log.warning("No mfcc.conf and cmvn_opts for both: their features are taken to be the same.")
    elif a.features != b.features:
        first, second = (
            " ".join(sorted(x)) for x in (a.features - b.features, b.features - a.features)
        )
        raise UserError(f"The first system has {first}, and the second {second}. {advice}")


def _typical_variances(system: Monophones, phones: list[str]) -> np.ndarray:
    rows = [system.phones[phone].variances[system.phones[phone].weights > 0] for phone in phones]
    return np.median(np.concatenate(rows), axis=0)
