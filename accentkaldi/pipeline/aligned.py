"""The alignments, as every later stage sees them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from accentkaldi.files import read_table

ALIGNED = ("exp/ali/tokens.csv", "exp/ali/units.csv", "exp/ali/speakers.csv")


@dataclass(frozen=True)
class Aligned:
    """Speakers are compared unit by unit.

    With one passage, a unit is one phone of one word of it. Otherwise it is a phone type.
    """

    # One row for each spoken phone of a word in the lexicon, in time order within an utterance:
    # utterance (id), speaker, position (of the word in the utterance's text), word, phone, unit,
    # and the frames start <= second <= third <= end that bound its three states.
    tokens: pd.DataFrame
    # Row i is unit i: slot (of its word in the passage, or -1), word (or an example), phone.
    units: pd.DataFrame
    # Indexed by name, in the order of every speaker matrix: seconds (of speech), snr_db, fit.
    speakers: pd.DataFrame

    @property
    def one_passage(self) -> bool:
        return bool((self.units["slot"] >= 0).all())


def read_aligned(out: Path) -> Aligned:
    tokens, units, speakers = (read_table(out / name) for name in ALIGNED)
    return Aligned(tokens, units, speakers.set_index("speaker"))
