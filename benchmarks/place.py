"""How long one recording of about 30 s takes to place. Use an idle machine.

    python benchmarks/place.py REFERENCE RECORDING...

Give one recording with a .txt beside it, and one with none. Each is placed three times, in a new
folder, and the quickest is shown, so that the models and the compiled code are in the caches.
"""

import sys
from tempfile import TemporaryDirectory

from measure import accentkaldi

ROUNDS = 3


def main(reference: str, *recordings: str) -> None:
    for recording in recordings:
        with TemporaryDirectory() as scratch:
            costs = [
                accentkaldi("place", reference, recording, "--out", f"{scratch}/{number}")
                for number in range(ROUNDS)
            ]
        print(f"{recording}: {min(costs, key=lambda cost: cost.wall)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
