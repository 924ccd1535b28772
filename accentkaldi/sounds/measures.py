"""The measures on which speakers are compared, and the site at which each value was observed."""

import pandas as pd

from accentkaldi.model.tokens.table import Tokens
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.sounds.timing import timing

SCALED = ["f1", "f2", "duration"]  # of a vowel; they grow with a speaker's size or slowness
KEY = ["measure", "sound"]
SITE = ["band", "word", "before", "after", "stress"]
# What a smaller and a larger value of each measure mean
DIRECTIONS = {
    "f1": ("higher", "lower"),
    "f2": ("backer", "fronter"),
    "duration": ("shorter", "longer"),
    "variant": ("rarer", "commoner"),
    "speech_rate": ("slower", "faster"),
    "npvi": ("more even", "less even"),
}


def observe(tokens: Tokens, vowels: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure of each token: its `speaker`, `phone`, KEY, `value` and SITE.

    The normalised `vowels` are indexed as the tokens are, and `variants` have their `row`.
    """
    table, inventory = tokens.table, Inventory.of(tokens.table["phone"].unique())
    rhythm = timing(table, inventory.vowels).drop(columns="speaker")
    uses = variants.set_index("row")
    found: list[tuple[str, pd.Series | str, pd.Series]] = [
        *((name, vowels["vowel"], vowels[f"{name}_normalised"]) for name in SCALED),
        ("variant", uses["variant"], uses["used"]),
        *((name, "", values) for name, values in rhythm.items()),
    ]
    values = pd.concat(
        pd.DataFrame({"measure": measure, "sound": sound, "value": value.astype(float)})
        for measure, sound, value in found
    )
    # A neighbour goes by its ARPAbet name, whatever the lexicon's alphabet. A pause has none.
    phone = table["phone"].map(inventory.english).fillna(table["phone"])
    joined = (table["utterance"] == table["utterance"].shift()) & (
        table["start"] <= table["end"].shift()
    )
    sites = table[["speaker", "word"]].assign(
        phone=phone,
        band=tokens.front_end.rate,
        before=phone.shift().where(joined, ""),
        after=phone.where(joined, "").shift(-1, fill_value=""),
        stress=table["stress"].fillna(-1).astype(int),
    )
    return values.dropna().join(sites).reset_index(drop=True)


def well_aligned(observed: pd.DataFrame, tokens: Tokens) -> pd.DataFrame:
    """Without the vowels that the aligner's phone classifier never heard, which it cuts short.

    That does no harm among the speakers of one run, but the natives may have been aligned better.
    """
    if not ((classifier := tokens.front_end.classifier) and classifier.aligns):
        return observed
    unheard = observed["phone"].isin(set(arpabet.IPA).difference(classifier.phones))
    return observed[~(unheard & observed["measure"].isin(SCALED))]


def can_be_tested(means: pd.DataFrame) -> pd.Series:
    """Of speakers' means. One token of a vowel may be a slip of the formant tracker."""
    return ~means["measure"].isin(SCALED) | (means["tokens"] > 1)


def with_directions(table: pd.DataFrame) -> pd.DataFrame:
    """A `direction` is given where the interval leaves out zero."""
    signs = zip(table["measure"], (table["difference"] > 0).to_list(), strict=True)
    words = pd.Series([DIRECTIONS[measure][up] for measure, up in signs], table.index, object)
    return table.assign(direction=words.where(table["ci_low"] * table["ci_high"] > 0))
