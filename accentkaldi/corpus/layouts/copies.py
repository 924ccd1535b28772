"""The perturbed copies with which recipes augment training data. A copy is no new speaker."""

import re
from collections.abc import Collection, Mapping

from accentkaldi.corpus.listing import Findings, Request
from accentkaldi.errors import first_few
from accentkaldi.grouping import grouped

SPEED = re.compile(r"(?<![^\W_])sp(\d\.\d+)-|[_-]sp(\d\.\d+)(?!\d)")  # Kaldi's, and lhotse's
# As Kaldi's recipes name them. Elsewhere, ann-noise may be Ann in a noisy room.
NOISE = re.compile(r"^(rev|reverb|noise|music|babble)\d+[-_]|-(reverb|noise|music|babble)$")


def find_copies(
    names: Collection[str],
    request: Request,
    findings: Findings,
    utt2uniq: Mapping[str, str] | None = None,
) -> set[str]:
    """Those at another speed, and all but one of those that have the same original.

    `utt2uniq` is given for a Kaldi data directory, even if it has no such file.
    """
    present = set(names)

    def original(name: str) -> str:
        if utt2uniq is None:
            return SPEED.sub("", name)
        return (
            utt2uniq[name]
            if utt2uniq.get(name, name) != name and utt2uniq[name] in present
            else NOISE.sub("", SPEED.sub("", name))
        )

    copies = {n for n in present if any(float(a or b) != 1 for a, b in SPEED.findall(n))}
    for first, same in grouped(sorted(present - copies), original).items():
        copies.update(set(same) - {first if first in same else min(same, key=len)})
    if copies and (request.keep_copies or copies == present):
        findings.notes.append(
            f"These are perturbed copies, and count as speech of their own: "
            f"{first_few(sorted(copies), 3)}."
        )
        return set()
    return copies
