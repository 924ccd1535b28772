"""What the transcripts stage would refuse, found before any training."""

import os
from math import comb

from accentkaldi.errors import UserError
from accentkaldi.pipeline.settings import Settings
from accentkaldi.pipeline.stages.transcripts.reference import read_phone_distances

FEWEST_SPEAKERS, MOST_SPEAKERS = 6, 1000  # for the SVR
FEWEST_PAIRS = 100
BYTES_A_CELL = 12  # of the kernel: ours in single precision, and libsvm's in double


def check_options(settings: Settings, transcribed: int) -> None:
    check_pairs(settings.svr_pairs, transcribed)
    if settings.phone_distances and settings.phone_distances.is_file():
        read_phone_distances(settings.phone_distances, settings.mfcc_config)


def check_pairs(size: int, transcribed: int) -> None:
    if size and size < FEWEST_PAIRS:
        raise UserError(f"--svr-pairs must be {FEWEST_PAIRS} or more, or 0 for all pairs.")
    every_pair = comb(min(transcribed, MOST_SPEAKERS), 2)
    pairs = min(size or every_pair, every_pair)
    needed = BYTES_A_CELL * pairs**2
    if needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise UserError(
            f"An SVR on {pairs:,} pairs needs {needed / 1e9:.0f} GB, which is more "
            "than this machine has. Give a smaller --svr-pairs."
        )
