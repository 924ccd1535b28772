"""The perturbed copies with which recipes augment training data. A copy is no new speaker."""

import re
from collections.abc import Collection, Mapping

from accentkaldi.corpus.listing import Findings, Request
from accentkaldi.errors import first_few

SPEED = re.compile(r"(?<![^\W_])sp(\d\.\d+)-|_sp(\d\.\d+)(?!\d)")  # Kaldi's, and lhotse's
# As Kaldi's recipes name them. Elsewhere, ann-noise may be Ann in a noisy room.
NOISE = re.compile(r"^(rev|reverb|noise|music|babble)\d+[-_]|-(reverb|noise|music|babble)$")


def find_copies(
    names: Collection[str],
    request: Request,
    findings: Findings,
    utt2uniq: Mapping[str, str] | None = None,
) -> set[str]:
    """Those to leave out. `utt2uniq` is given for a Kaldi data directory, even if it has none."""
    present = set(names)

    def is_copy(name: str) -> bool:
        originals = {SPEED.sub("", name)}
        if utt2uniq is not None:
            originals |= {utt2uniq.get(name, name), NOISE.sub("", name)}
        speeds = [float(kaldi or lhotse) for kaldi, lhotse in SPEED.findall(name)]
        return bool((originals - {name}) & present) or any(speed != 1 for speed in speeds)

    copies = set(filter(is_copy, present))
    if copies and (request.keep_copies or copies == present):
        findings.notes.append(
            f"These are perturbed copies, and count as speech of their own: "
            f"{first_few(sorted(copies), 3)}."
        )
        return set()
    return copies
