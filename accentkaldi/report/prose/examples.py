"""Example words, taken from the tokens that carry the difference which they illustrate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from accentkaldi.corpus.text.lexicon import Lexicon
from accentkaldi.files import read_rows
from accentkaldi.grouping import grouped
from accentkaldi.report.people import explored
from accentkaldi.report.prose.scope import Scope, narrow_sounds, occurrences, variant_label
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_lexicon
from accentkaldi.store.results import Results

MEASURED: dict[str, type] = {
    **dict.fromkeys(("vowel", "heard"), str),
    **dict.fromkeys(("distance", "f1", "f2", "heard_probability", "stress"), float),
}
MOST_WORDS = 5
SITE, SOUND = ["word", "phone"], ["kind", "sound"]
# For each kind of sound, the measures of a token in which a difference shows
EVIDENCE = {
    "phone": ["distance", "f1", "f2", "changed"],
    "vowel": ["f1", "f2"],
    "variant": ["changed"],
}

Sound = tuple[str, str]  # a kind, and the name of a phone, a class of vowels or a variant


class Example(NamedTuple):
    word: str
    utterance: str
    start: int  # in frames
    end: int


@dataclass(frozen=True)
class Examples:
    tokens: pd.DataFrame  # the `start` and `end` are those of the token's word
    lexicon: Lexicon

    @classmethod
    def of(cls, results: Results) -> "Examples":
        """From the speakers on the page's map whose recordings are this directory's own."""
        table = results.alignments.table
        table = with_word_times(table[table["speaker"].isin(explored(results).index)])
        measured = read_rows(results.directory / paths.TOKENS, set(table["speaker"]), MEASURED)
        # Both tables list a speaker's tokens in the same order.
        ours, theirs = (t.assign(nth=t.groupby("speaker").cumcount()) for t in (table, measured))
        tokens = ours.merge(theirs, on=["speaker", "nth"]).fillna({"heard": ""})
        was_heard = tokens["heard_probability"].notna()
        tokens = tokens.assign(changed=was_heard & (tokens["heard"] != tokens["phone"]))
        has_strength = tokens["speaker"].map(results.speakers["strength"]).notna()
        tokens["distance"] = tokens["distance"].where(has_strength)
        return cls(tokens, read_lexicon(results.directory) or {})

    @cached_property
    def narrow(self) -> dict[Sound, Scope]:
        """The sounds that only a few words have."""
        return narrow_sounds(self.tokens, self._occurrences)

    def label(self, sound: Sound) -> str:
        """For a row of a table or a figure."""
        (kind, name), scope = sound, self.narrow.get(sound)
        if kind == "variant":
            return variant_label(name, scope)
        return f"{name}{', mostly' * scope.mostly} in {scope}" if scope else name

    @cached_property
    def of_speakers(self) -> dict[str, dict[Sound, Example]]:
        """Each speaker's surest token of a variant, and their most distant one of other sounds."""
        uses = self._uses
        weight = uses["heard_probability"].where(uses["kind"] == "variant", uses["distance"])
        best = uses.iloc[np.argsort(-weight.to_numpy(), kind="stable")]
        best = best.drop_duplicates(["speaker", *SOUND])[["speaker", *SOUND, *Example._fields]]
        found: dict[str, dict[Sound, Example]] = {}
        for speaker, kind, sound, *spoken in best.to_numpy().tolist():
            found.setdefault(speaker, {})[kind, sound] = Example(*spoken)
        return found

    @cached_property
    def furthest_words(self) -> dict[str, list[Example]]:
        """By speaker, those furthest from the standard of strength, whose tokens average 1.

        The excess is in standard errors, or else the shortest words would lead by chance.
        """
        spoken = self.tokens.groupby(["speaker", *Example._fields])["distance"]
        excess = ((spoken.mean() - 1) * np.sqrt(spoken.count())).sort_values(ascending=False)
        words = excess.index[excess > 0].to_frame(index=False).drop_duplicates(["speaker", "word"])
        rows = words.groupby("speaker").head(MOST_WORDS).to_numpy().tolist()
        return {
            name: [Example(*row[1:]) for row in theirs]
            for name, theirs in grouped(rows, lambda row: row[0]).items()
        }

    def contrast(self, sides: pd.Series) -> Callable[[object, object], dict[Sound, str]]:
        """`sides` names each speaker's. For two sides, gives the word that best shows each sound.

        That is the word whose tokens differ by the most standard errors.
        """
        by_site = self._standardised.groupby(
            [self.tokens["speaker"].map(sides).rename("side"), *(self.tokens[c] for c in SITE)]
        )
        means, counts = by_site.mean().unstack("side"), by_site.count().unstack("side")
        used = self._uses.assign(side=self._uses["speaker"].map(sides))
        used = used.groupby(["side", *SOUND, *SITE]).size().rename("uses").reset_index()

        def words(a: object, b: object) -> dict[Sound, str]:
            if not {a, b} <= set(used["side"]):
                return {}
            (mean_a, count_a), (mean_b, count_b) = (
                [table.xs(side, axis=1, level="side") for table in (means, counts)]
                for side in (a, b)
            )
            gaps = (mean_a - mean_b) ** 2 / (1 / count_a + 1 / count_b)
            sites = used[used["side"].isin([a, b])].join(gaps, on=SITE)
            scores = [sites[measures].sum(axis=1) for measures in EVIDENCE.values()]
            sites["score"] = np.select([sites["kind"] == kind for kind in EVIDENCE], scores)
            best = sites.sort_values(["score", "uses"], ascending=False).drop_duplicates(SOUND)
            return best.set_index(SOUND)["word"].to_dict()

        return words

    @cached_property
    def _standardised(self) -> pd.DataFrame:
        """The evidence, with each speaker's size taken out, in units of its spread in a word."""
        tokens, logs = self.tokens, np.log(self.tokens[["f1", "f2"]])
        formants = logs - logs.groupby(tokens["speaker"]).transform("mean")
        values = tokens[["distance", "changed"]].astype(float).join(formants)
        usual = values.groupby([tokens[column] for column in SITE]).transform("mean")
        return values / (values - usual).std().clip(lower=1e-6)

    @cached_property
    def _uses(self) -> pd.DataFrame:
        """A row for each token and each sound that it is an example of."""
        return self._occurrences.query("shows").join(self.tokens).reset_index(drop=True)

    @cached_property
    def _occurrences(self) -> pd.DataFrame:
        return occurrences(self.tokens, self.lexicon)


def with_word_times(tokens: pd.DataFrame) -> pd.DataFrame:
    words = tokens.groupby(["utterance", "position"])
    return tokens.assign(start=words["start"].transform("min"), end=words["end"].transform("max"))
