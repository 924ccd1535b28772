"""The variants that the aligner chose, where texts differ and a word has several pronunciations.

Each spoken word is compared with the commonest of its pronunciations. So `store` aligned without
its R counts as r dropped, though it has no token of R to be heard.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.corpus.text.lexicon import Lexicon, phones_of
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import FAMILIES, Site, facing, listed_name, usual_changes
from accentkaldi.sounds.sites import Sites


@dataclass(frozen=True)
class ListedForms:
    phones: list[str]  # commonest first
    forms: dict[str, list[tuple[str, ...]]]  # of each word that has several, commonest first

    @classmethod
    def fit(cls, tokens: Tokens, lexicon: Lexicon) -> Self | None:
        if tokens.one_passage:  # the aligner holds to one pronunciation, and `Variants` choose
            return None
        sites = Sites.of(tokens.table)
        said = Counter(dict(zip(sites.distinct, np.bincount(sites.of_token), strict=True)))
        words = sorted(w for w in tokens.shared_words if len(lexicon.get(w, ())) > 1)
        forms = {w: sorted(lexicon[w], key=lambda form: -said[Site(w, form, 0)]) for w in words}
        return cls(tokens.table["phone"].value_counts().index.to_list(), forms)

    def uses(self, tokens: Tokens) -> pd.DataFrame:
        """The `row` where a word starts, a `variant` that it could have, and if that was `used`."""
        sites = Sites.of(tokens.table)
        chosen = pd.DataFrame(self._choices(sites.distinct), columns=["site", "variant", "used"])
        rows = pd.DataFrame({"site": sites.of_token}).reset_index(names="row")
        return rows.merge(chosen.astype({"site": int, "used": bool})).drop(columns="site")

    def _choices(self, sites: list[Site]) -> Iterator[tuple[int, str, bool]]:
        inventory = Inventory.of([*self.phones, *phones_of(self.forms)])
        families = [c for c in usual_changes(self.phones, inventory) if c.name in FAMILIES]
        for number, (word, phones, place) in enumerate(sites):
            if place or word not in self.forms:
                continue
            usual = self.forms[word][0]
            listed = zip(*(facing(usual, form) for form in self.forms[word]), strict=True)
            for index, (said, others) in enumerate(zip(facing(usual, phones), listed, strict=True)):
                site = Site(word, usual, index)
                applying = (c for c in families if c.applies(site, inventory.vowels))
                family = {change.heard[site.phone]: change.name for change in applying}
                for heard in sorted(set(others) - {site.phone}):
                    if heard not in family:
                        yield number, listed_name(site.phone, heard, inventory), said == heard
                    elif said == heard:  # else the phone has a token, which `Variants` hear
                        yield number, family[heard], True
