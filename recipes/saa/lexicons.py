"""The variants in each group's lexicon, and how often random groups of the same speakers get any.

python recipes/saa/lexicons.py RUN_DIR, for a run that had --group-by accent
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi import open_run
from accentkaldi.kaldi.lang import Lang
from accentkaldi.sounds.group_pronunciations import group_lexicons
from accentkaldi.store import paths

SHUFFLES = 40

results, lexicon = open_run(sys.argv[1]), Lang.read(Path(sys.argv[1], paths.LANG)).lexicon
group = results.speaker_table["accent"].fillna("")


def variants(group: pd.Series) -> dict[str, list[str]]:
    return {
        name: [
            f"{word} {' '.join(form)}"
            for word, forms in words.items()
            for form in forms
            if form not in lexicon[word]
        ]
        for name, words in group_lexicons(results.tokens, group, lexicon).items()
    }


for name, own in variants(group).items():
    print(f"{name} ({(group == name).sum()} speakers): {', '.join(own) or 'none'}")
random = np.random.default_rng(0)
shuffled = (pd.Series(random.permutation(group), group.index) for _ in range(SHUFFLES))
claims = sum(any(variants(own).values()) for own in shuffled)
print(f"With the groups shuffled, any variant is claimed {claims} times in {SHUFFLES}.")
