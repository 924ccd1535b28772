"""How speakers say their sounds: where their vowels lie, which variants they use, and how fast.

Distances say how far apart accents are. This says in which direction, in a phonetician's units.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.inference import SMALLEST_GROUP, wilson_interval
from accentkaldi.analysis.sessions import in_session_order
from accentkaldi.analysis.speaker_sets import MOST_GROUPS
from accentkaldi.corpus.utterances import FRAME_SECONDS, Corpus, Utterance
from accentkaldi.errors import first_few
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.phonetics import lexical_sets
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.sound_changes import FAMILIES, Change
from accentkaldi.sounds import normalisation
from accentkaldi.sounds.calibration import confirmation, transcribed_tokens
from accentkaldi.sounds.listed_forms import ListedForms
from accentkaldi.sounds.measures import (
    KEY,
    SCALED,
    can_be_tested,
    observe,
    well_aligned,
    with_directions,
)
from accentkaldi.sounds.native_norms import NativeNorms, accent_for
from accentkaldi.sounds.signed_differences import Differences, Means, Norms, compare_groups
from accentkaldi.sounds.variants import Variants

FORMANTS = [f"f{n}{at}" for at in ("", "_20", "_35", "_65", "_80") for n in (1, 2, 3)]
GLIDES = ["f1_20", "f2_20", "f1_80", "f2_80"]
SESSION = ["speaker", "session"]
LEAST_RATE_VARIANCE = 0.05  # of a token: that of a variant which is heard one time in twenty
WEAK_VARIANTS = (
    "MFCCs hear variants poorly: a dropped r fairly, and th or dh hardly better than chance. "
    "The default --features hear them better."
)


@dataclass(frozen=True, repr=False)
class Description:
    """docs/results.md gives the columns."""

    tokens: pd.DataFrame  # more columns for the same rows
    vowels: pd.DataFrame
    variants: pd.DataFrame
    measures: pd.DataFrame  # a row for each speaker and measure, with its `value` and `tokens`
    differences: pd.DataFrame  # the same rows, beside what is expected of each
    observed: pd.DataFrame  # the values behind them, as `NativeNorms` take them
    session_vowels: pd.DataFrame
    session_variants: pd.DataFrame


@dataclass(frozen=True)
class Sounds:
    word_classes: dict[str, str]  # the user's own
    variants: Variants | None
    listed_forms: ListedForms | None
    vowel_effects: pd.DataFrame  # by vowel, the logs of SCALED in an average speaker
    measures: pd.DataFrame  # the KEY of each measure in the norms
    norms: Norms | None
    native_norms: tuple[NativeNorms, ...] = ()  # the extractor's, to be handed on
    natives: NativeNorms | None = None  # the one of those that serves, if there are no `norms`

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        tokens: Tokens,
        phones: PhoneModel,
        earlier: Variants | None,
        parameters: Parameters,
        evaluation: Evaluation,
        native_norms: tuple[NativeNorms, ...] = (),
    ) -> Self:
        """The `earlier` detectors and the `native_norms` are those of the run's extractor.

        Speakers are compared with the reference speakers, or else with natives, or with everyone.
        """
        classes, lexicon = corpus.word_classes or {}, corpus.lexicon or {}
        said = transcribed_tokens(tokens, corpus.ipa, lexicon)
        variants = Variants.fit(phones, tokens, lexicon, said, earlier, parameters.seed)
        forms = ListedForms.fit(tokens, lexicon)
        if said is not None:  # the natives were not heard as these transcripts teach
            native_norms = tuple(norms.without_variants() for norms in native_norms)
        unnormed = replace(
            cls.of_vowels(tokens, classes),
            variants=variants,
            listed_forms=forms,
            native_norms=native_norms,
        )
        names = tokens.speakers.index
        found = unnormed.describe(tokens)
        if variants and said is not None:
            evaluation.add(
                "variants_speaker_open", confirmation(found.tokens["heard"], said, tokens)
            )
        elif variants and tokens.cepstra:
            evaluation.notes.append(WEAK_VARIANTS)
        if unspoken := sorted(set(classes.values()) - set(found.vowels["vowel"])):
            evaluation.notes.append(f"Nobody says a word of these classes: {first_few(unspoken)}.")
        accent = accent_for(tokens.front_end.language)
        natives = next((norms for norms in native_norms if norms.accent == accent), None)
        if natives and names.isin(corpus.reference_speakers).sum() < SMALLEST_GROUP:
            return replace(unnormed, natives=natives)
        reference = names.intersection(list(corpus.reference_speakers) or names)
        if len(reference) < SMALLEST_GROUP:
            return unnormed
        measures = found.measures[found.measures["speaker"].isin(reference)]
        keys = measures[KEY].drop_duplicates(ignore_index=True)
        norms = Norms.fit(_means(measures, reference, keys), _least_variance(keys))
        return replace(unnormed, measures=keys, norms=norms)

    @classmethod
    def of_vowels(
        cls, tokens: Tokens, word_classes: dict[str, str], natives: NativeNorms | None = None
    ) -> Self:
        """With no variants and no reference speakers."""
        means = _vowel_tokens(tokens, word_classes).groupby(["speaker", "vowel"])[SCALED].mean()
        effects = normalisation.vowel_effects(means)
        return cls(word_classes, None, None, effects, pd.DataFrame(), None, natives=natives)

    def describe(self, tokens: Tokens, utterances: Iterable[Utterance] = ()) -> Description:
        """No speaker's description depends on who else is described.

        The `utterances` say which session each token is from.
        """
        table, inventory = tokens.table, Inventory.of(tokens.table["phone"].unique())
        vowels = self._normalised(_vowel_tokens(tokens, self.word_classes))
        labels, variants = self._heard(tokens)
        observed = observe(tokens, vowels, variants)
        grouped = observed.groupby(["speaker", *KEY])["value"]
        measures = grouped.agg(value="mean", tokens="size", variance="var").reset_index()
        names = _lasting_names(self.variants, inventory)
        observed = _renamed(well_aligned(observed, tokens), names)
        columns = table[["stress"]].assign(vowel=vowels["vowel"], duration=_milliseconds(table))
        columns = columns.join([table[FORMANTS], labels])
        sessions = {u.id: u.session for u in utterances if u.session}
        by_session = _variant_table(_with_sessions(variants, sessions), SESSION)
        low, high = wilson_interval(by_session["count"], by_session["tokens"])
        return Description(
            columns,
            _vowel_table(vowels, inventory, ["speaker"]),
            _variant_table(variants, ["speaker"]),
            measures,
            self._differences(measures, observed, names),
            observed,
            in_session_order(_vowel_table(_with_sessions(vowels, sessions), inventory, SESSION)),
            in_session_order(by_session.assign(ci_low=low, ci_high=high).round(3)),
        )

    def reference_means(self, found: Description) -> pd.DataFrame:
        """The `mean` and `sd` on each measure of those who are compared with, and their `norm`.

        The natives' depend on the words, so they are averaged over the speakers who were `found`.
        """
        table = pd.DataFrame(columns=[*KEY, "mean", "sd"])
        if self.norms:
            table = self.measures.assign(mean=self.norms.mean, sd=np.sqrt(self.norms.variance))
        elif self.natives:
            means = found.differences.groupby(KEY)[["expected", "sd"]].mean()
            table = means.rename(columns={"expected": "mean"}).reset_index()
        return table.dropna().assign(norm=self.natives.accent if self.natives else "")

    def _differences(
        self, measures: pd.DataFrame, observed: pd.DataFrame, names: dict[str, str]
    ) -> pd.DataFrame:
        table, cell = measures.drop(columns="variance"), ["speaker", *KEY]
        if self.natives:
            compared = with_directions(self.natives.compare(observed))
            ours = {lasting: name for name, lasting in names.items()}
            return table.merge(_renamed(compared, ours), how="left", on=cell)
        if not self.norms:
            return table
        speakers = pd.Index(measures["speaker"].unique(), name="speaker")
        found = self.norms.compare(_means(measures, speakers, self.measures))
        rows = _tabulate(found, speakers.to_frame(index=False), self.measures)
        usual = self.measures.assign(expected=self.norms.mean, sd=np.sqrt(self.norms.variance))
        tested = rows.merge(table[can_be_tested(table)][cell])
        return table.merge(usual, how="left", on=KEY).merge(tested, how="left", on=cell)

    def _heard(self, tokens: Tokens) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each token's label, and a row for each chance that a speaker had to use a variant."""
        table = tokens.table
        if self.variants:
            labels, uses = self.variants.hear(tokens)
        else:
            labels = pd.DataFrame({"heard": table["phone"], "heard_probability": np.nan})
            uses = pd.DataFrame({"row": 0, "variant": "", "used": False, "probability": 0.0}, [])
        if self.listed_forms:
            uses = pd.concat([uses, self.listed_forms.uses(tokens)])
        at = table[["speaker", "utterance", "word"]].iloc[uses["row"]].reset_index(drop=True)
        return labels, at.join(uses.reset_index(drop=True))

    def _normalised(self, vowels: pd.DataFrame) -> pd.DataFrame:
        means = vowels.groupby(["speaker", "vowel"])[SCALED].mean()
        scales = normalisation.speaker_scales(means, self.vowel_effects).reindex(vowels["speaker"])
        scale = {name: scales[name.partition("_")[0]].to_numpy() for name in SCALED + GLIDES}
        return vowels.assign(**{f"{name}_normalised": vowels[name] / scale[name] for name in scale})


def between_groups(measures: pd.DataFrame, group: pd.Series, stratum: pd.Series) -> pd.DataFrame:
    """A row for each pair of groups and each measure. Both series are indexed by speaker."""
    sizes = group.value_counts()
    names = sorted(sizes[sizes >= SMALLEST_GROUP].nlargest(MOST_GROUPS).index)
    if len(names) < 2 or measures.empty:
        return pd.DataFrame()
    keys, pairs = measures[KEY].drop_duplicates(), list(combinations(range(len(names)), 2))
    values, counts, _ = _means(measures, group.index, keys)
    usual_count = counts.sum(0) / np.maximum((counts > 0).sum(0), 1)
    least = _least_variance(keys) / np.maximum(usual_count, 1)
    codes = pd.Index(names).get_indexer(group), pd.factorize(stratum[group.index])[0]
    rows = pd.DataFrame(combinations(names, 2), columns=["group_a", "group_b"])
    table = _tabulate(compare_groups(values, *codes, pairs, least), rows, keys)
    totals = measures.groupby([measures["speaker"].map(group), *KEY]).agg(
        mean=("value", "mean"), speakers=("tokens", "size"), tokens=("tokens", "sum")
    )
    for side in ("_a", "_b"):
        table = table.join(totals.add_suffix(side), on=[f"group{side}", *KEY])
    return table


def _lasting_names(variants: Variants | None, inventory: Inventory) -> dict[str, str]:
    """A name for each variant that holds in any alphabet, and tells apart those of listed words."""

    if not variants:
        return {}
    spelling = inventory.english | variants.phones.spelling

    def lasting(change: Change) -> str:
        phone, heard = next(iter(change.heard.items()))
        phones = " ".join(spelling.get(p, p) for p in [phone, ">", *heard.split()])
        return change.name if change.name in FAMILIES else ", ".join([phones, *change.only[:1]])

    return {change.name: lasting(change) for change in variants.changes}


def _renamed(table: pd.DataFrame, variants: dict[str, str]) -> pd.DataFrame:
    """A variant that has no new name is left out."""
    sound = table["sound"].mask(table["measure"] == "variant", table["sound"].map(variants))
    return table.assign(sound=sound).dropna(subset="sound")


def _least_variance(keys: pd.DataFrame) -> np.ndarray:
    """Of one token, on each measure."""
    return LEAST_RATE_VARIANCE * (keys["measure"] == "variant").to_numpy()


def _vowel_tokens(tokens: Tokens, word_classes: dict[str, str]) -> pd.DataFrame:
    """The tokens that have a class. The user's class goes to a word's most stressed vowel."""
    table = tokens.table
    vowels = table[table["phone"].isin(Inventory.of(table["phone"].unique()).vowels)]
    weakness = vowels["stress"].map({1: 0, 2: 1}).fillna(2)
    strongest = weakness.groupby([vowels["utterance"], vowels["position"]]).idxmin()
    given = vowels["word"].map(word_classes).where(vowels.index.isin(strongest))
    classes = given.astype(object).fillna(vowels["vowel"])
    return vowels.assign(vowel=classes, duration=_milliseconds(vowels))[classes != ""]


def _milliseconds(table: pd.DataFrame) -> pd.Series:
    return (table["end"] - table["start"]) * round(1000 * FRAME_SECONDS)


def _with_sessions(table: pd.DataFrame, sessions: dict[str, str]) -> pd.DataFrame:
    """The rows whose utterances are in a session."""
    rows = table[table["utterance"].isin(sessions)]
    return rows.assign(session=rows["utterance"].map(sessions).astype(str))


def _vowel_table(vowels: pd.DataFrame, inventory: Inventory, by: list[str]) -> pd.DataFrame:
    keys = [*by, "vowel"]
    numbers = ["f1", "f2", "f3", "duration", *vowels.filter(like="_normalised"), "ceiling"]
    spelt = vowels["vowel"].map(lexical_sets.SYMBOLS).astype(object)
    spelt = vowels.assign(ipa=spelt.fillna(vowels["phone"].map(inventory.symbols)))
    columns = {
        "ipa": _commonest(spelt, keys, "ipa"),
        "example": _commonest(vowels, keys, "word"),
        "tokens": vowels.groupby(keys)["f1"].count(),
    }
    table = pd.DataFrame(columns).join(vowels.groupby(keys)[numbers].mean().round())
    return table.reset_index().assign(normalisation=normalisation.METHOD)


def _variant_table(variants: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    keys = [*by, "variant"]
    table = variants.groupby(keys).agg(
        tokens=("used", "size"),
        count=("used", "sum"),
        rate=("used", "mean"),
        probability=("probability", "mean"),
    )
    examples = _commonest(variants[variants["used"]], keys, "word")
    table.insert(0, "example", examples.combine_first(_commonest(variants, keys, "word")))
    return table.round(3).reset_index()


def _commonest(table: pd.DataFrame, keys: list[str], column: str) -> pd.Series:
    counts = table.groupby([*keys, column]).size().sort_values(ascending=False, kind="stable")
    return counts.index.to_frame(index=False).groupby(keys)[column].first()


def _means(measures: pd.DataFrame, speakers: pd.Index, keys: pd.DataFrame) -> Means:
    """The rows of `measures` that are of these speakers and keys, as arrays."""
    row = speakers.get_indexer(measures["speaker"])
    column = pd.MultiIndex.from_frame(keys).get_indexer(pd.MultiIndex.from_frame(measures[KEY]))
    wide, known = np.full((3, len(speakers), len(keys)), np.nan), (row >= 0) & (column >= 0)
    for array, name in zip(wide, ("value", "tokens", "variance"), strict=True):
        array[row[known], column[known]] = measures[name].to_numpy(float)[known]
    return Means(wide[0], np.nan_to_num(wide[1]), wide[2])


def _tabulate(found: Differences, rows: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """A row for each test that could be made."""
    names = ("difference", "ci_low", "ci_high", "p_corrected", "size")
    numbers = {name: array.ravel() for name, array in zip(names, found, strict=True)}
    table = rows.merge(keys, how="cross").assign(**numbers).dropna(subset="p_corrected")
    return with_directions(table)
