"""Who is who in a run's results."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from accentkaldi.analysis.contrasts import FEWEST_FOR_SPREAD
from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.errors import first_few
from accentkaldi.store.results import Results

NO_GROUP = "no group"
MOST_MEASURED = 1000  # speakers, evenly spaced, from whom the usual distances are taken


class UsualDistances(NamedTuple):
    """What a distance between two speakers is read beside: medians over the training speakers."""

    nearest: float
    same_group: float
    any_pair: float


def training_speakers(results: Results) -> pd.DataFrame:
    """The speakers who shaped the map, and are the leaves of its tree. They come first."""
    return results.speakers[~results.speakers["placed"]]


def has_map(results: Results) -> bool:
    """A handful of speakers get no map, tree or heat map, whose shape would be chance."""
    return len(training_speakers(results)) >= SMALLEST_GROUP


def explored(results: Results) -> pd.DataFrame:
    """Those on the page's own map: everyone, or the sample of a large run. They come first."""
    return results.speakers.iloc[: len(results.parts["deviation"])]


def subjects(results: Results) -> pd.DataFrame:
    """Those whom the page is about: everyone in a run, and the new speakers of `place`."""
    return results.speakers[results.speakers["placed"]] if results.base else results.speakers


def group_column(results: Results) -> pd.Series | None:
    return results.speaker_table.get(results.settings.group_column)


def group_sizes(groups: pd.Series) -> list[tuple[str, int]]:
    """Largest first. Speakers with no group are counted as if that were one."""
    sizes = groups.fillna(NO_GROUP).value_counts().sort_index()
    return list(sizes.sort_values(ascending=False, kind="stable").items())


def usual_distances(results: Results) -> UsualDistances:
    names, groups = training_speakers(results).index, group_column(results)
    nearest = results.neighbours[results.neighbours["speaker"].isin(names)]
    names = names[:: -(-len(names) // MOST_MEASURED)]
    a, b = np.triu_indices(len(names), 1)
    pairs = pd.Series(results.distances.loc[names, names].to_numpy()[a, b])
    codes = np.full(len(names), -1) if groups is None else pd.factorize(groups[names])[0]
    return UsualDistances(
        nearest.groupby("speaker")["distance"].min().median(),
        pairs[(codes[a] == codes[b]) & (codes[a] >= 0)].median(),
        pairs.median(),
    )


def named_groups(results: Results, names: pd.Index) -> str:
    """Such as: ": american (24), no group (8)". Empty if the run has no groups."""
    if (groups := group_column(results)) is None:
        return ""
    sizes = sorted(group_sizes(groups[names]), key=lambda row: row[0] == NO_GROUP)
    return ": " + first_few(f"{name} ({size:,})" for name, size in sizes)


def yardstick(results: Results) -> tuple[str, int]:
    """Whose words and phones a single speaker's are compared with, and how many."""
    if named := results.map["reference"]:
        return "reference speakers", len(named)
    whom = "earlier speakers" if results.base else "run's speakers"
    return whom, len(training_speakers(results))


def compares_parts(results: Results) -> bool:
    """With fewer speakers, nothing shows how far from the others a usual word or phone lies."""
    return yardstick(results)[1] >= FEWEST_FOR_SPREAD


def native_norm(results: Results) -> str:
    """Such as: American norm. Empty unless the extractor's natives stand in for a reference."""
    accents = results.reference_means.get("norm", pd.Series()).dropna()
    return f"{accents.iloc[0].capitalize()} norm" if len(accents) else ""


def sound_yardstick(results: Results) -> str:
    """What a single speaker's vowels, variants and timing are compared with."""
    return native_norm(results) or yardstick(results)[0]


def standard_speakers(results: Results) -> str:
    """Whom strength is measured from. They average 1."""
    if results.map.get("standard") == "extractor":
        return "the extractor's standard speakers (Americans, in the built-in one)"
    return "the reference speakers" if results.map["reference"] else "the most typical speakers"
