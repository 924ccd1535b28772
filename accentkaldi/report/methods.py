"""Every method's speaker distances side by side: does it follow accent, or voice?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import correlation
from accentkaldi.analysis.projection import project
from accentkaldi.analysis.self_check import same_neighbour
from accentkaldi.report.naming import METHODS
from accentkaldi.report.people import explored, group_column, has_map
from accentkaldi.store.results import Results

MOST_SPEAKERS = 1000  # of a larger run, a random sample is compared


@dataclass(frozen=True)
class Method:
    name: str
    positions: pd.DataFrame  # x and y, by speaker
    r_transcripts: float  # NaN without transcripts
    neighbours: dict[str, float]  # for each column, the share whose nearest speaker has their value


def compare_methods(results: Results) -> list[Method]:
    """Only methods that saw no transcript, so that none is scored on what it learnt from."""
    names = explored(results).index
    if not has_map(results) or results.base:
        return []
    drawn = np.random.default_rng(results.settings.seed).permutation(len(names))[:MOST_SPEAKERS]
    names = names[np.sort(drawn)]

    def matrix(method: str) -> np.ndarray:
        return results.distances_by(method).reindex(index=names, columns=names).to_numpy()

    reference = matrix("ipa") if "ipa" in results.methods else np.full((len(names),) * 2, np.nan)
    columns = {str(column.name): column[names] for column in compared_columns(results)}
    compared = []
    for method in (method for method in METHODS if method in results.methods):
        distances = matrix(method)
        filled = np.nan_to_num(distances, nan=np.nanmax(distances))  # pairs that share no unit
        positions = pd.DataFrame(project(filled), index=names, columns=["x", "y"])
        neighbours = {name: _same_neighbour(filled, column) for name, column in columns.items()}
        compared.append(Method(method, positions, correlation(distances, reference), neighbours))
    return compared


def compared_columns(results: Results) -> list[pd.Series]:
    """The groups, which a map should follow, and sex, which it should not."""
    columns = (group_column(results), results.speaker_table.get("sex"))
    return list({c.name: c for c in columns if c is not None and c.nunique() > 1}.values())


def _same_neighbour(distances: np.ndarray, column: pd.Series) -> float:
    known = np.flatnonzero(column.notna())
    if len(known) < 2:
        return np.nan
    return same_neighbour(distances[np.ix_(known, known)], column.to_numpy()[known])
