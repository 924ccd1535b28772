#!/usr/bin/env python3
"""Is a synthetic voice nearer to real speakers of its accent than to other synthetic voices?

VOICES holds a recording of each, whose name starts with en_US or en_GB. The real speakers are
VCTK's in WORK, and the built-in back end is fitted without that corpus.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from accents import allowed, examples_of, front_of, taught

from accentkaldi import Identifier
from accentkaldi.model.back_end import embeddings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path, metavar="VOICES")
    parser.add_argument("work", type=Path, metavar="WORK")
    given = parser.parse_args()
    front, files = front_of("builtin", given.work), sorted(given.voices.iterdir())
    table, points = examples_of(given.work, front)
    back_end = taught(front, allowed(table, "builtin").query("corpus != 'vctk'"), points).back_end
    rows = table.query("corpus == 'vctk' and kind == 'speaker'")
    real = embeddings(back_end, points[rows.index], pd.Index(rows["accent"]))
    found = Identifier(one_speaker=True, all_english=True).identify(files)
    names = pd.Index([file.stem for file in files])
    synthetic = embeddings(back_end, np.array([one.point for one in found]), names)
    similarities = (synthetic @ real.T).T.groupby(level=0).mean().loc[["american", "british"]].T
    similarities = similarities.join(synthetic @ synthetic.T)
    print(similarities.assign(named=[one.accent for one in found]).round(2).to_string())


if __name__ == "__main__":
    main()
