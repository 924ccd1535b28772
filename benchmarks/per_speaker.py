"""What `identify --per-speaker` saves and changes, on a corpus in which each speaker says much.

python benchmarks/per_speaker.py LibriSpeech/test-clean 60 [MORE OPTIONS OF identify]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import accentkaldi

from accentkaldi.store.identified import Identified


def identify(*options):
    with TemporaryDirectory() as out:
        cost = accentkaldi("identify", corpus, "--out", out, *options, *more)
        return cost.cpu, Identified.read(Path(out))


corpus, seconds, *more = sys.argv[1:]
(slow, whole), (quick, part) = identify(), identify("--per-speaker", seconds)
accents = whole.speakers["accent"]
changed = (accents != part.speakers["accent"].reindex(accents.index)).sum()
print(f"{len(accents)} speakers, and {60 * whole.accents['hours'].sum():.1f} minutes")
print(f"All of it takes {slow:.0f} CPU s, and {seconds} s of each speaker {quick:.0f}")
print(f"That is {slow / quick:.1f} times as fast. Accents that change: {changed}")
