"""How a column of speakers becomes colours, the same in the page and in the figures."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgba_array

from accentkaldi.report.figures.style import MISSING, look
from accentkaldi.report.people import NO_GROUP, group_column
from accentkaldi.store.results import Results

MOST_LEVELS = 21  # rarer values are drawn together, in grey
# Left to right is blue to orange, and down to up is dark to light: both survive colour blindness.
PLANE_CORNERS = ("#06215e", "#8a2f00", "#86d0ff", "#ffd23f")


@dataclass(frozen=True)
class Categories:
    name: str
    levels: list[str]
    codes: np.ndarray  # of each speaker's level, or -1
    rest: str  # what -1 stands for

    @classmethod
    def of(cls, column: pd.Series, rest: str = "not given") -> "Categories":
        """The largest come first, and so get the colours that differ most."""
        sizes = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        levels = sizes.index[:MOST_LEVELS]
        rest = rest if len(sizes) <= MOST_LEVELS else f"other, or {rest}"
        return cls(str(column.name), list(map(str, levels)), levels.get_indexer(column), rest)

    @property
    def colours(self) -> list[str]:
        return [self.look(code)[0] for code in self.codes]

    @property
    def markers(self) -> list[str]:
        return [self.look(code)[1] for code in self.codes]

    def look(self, code: int) -> tuple[str, str]:
        return look(code) if code >= 0 else (MISSING, "o")

    def look_of(self, level: str) -> tuple[str, str]:
        return self.look(self.levels.index(level) if level in self.levels else -1)

    def label(self, code: int) -> str:
        return self.levels[code] if code >= 0 else self.rest


def main_categories(results: Results, first: int | None = None) -> Categories:
    """What colours a figure: the user's groups, or else the clusters. Of all, or of the first."""
    groups = group_column(results)
    everyone = Categories.of(results.speakers["cluster"] if groups is None else groups, NO_GROUP)
    return replace(everyone, codes=everyone.codes[:first])


def plane_colours(positions: np.ndarray) -> list[str]:
    """A colour for each (x, y). A few outliers must not wash out everyone else."""
    positions = np.nan_to_num(positions)
    low, high = np.percentile(positions, [3, 97], axis=0)
    x, y = np.clip((positions - low) / np.maximum(high - low, 1e-12), 0, 1).T
    shares = np.c_[(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y]
    return [to_hex(colour) for colour in (shares @ to_rgba_array(PLANE_CORNERS)).clip(0, 1)]
