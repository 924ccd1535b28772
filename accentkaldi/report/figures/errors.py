"""A recogniser's word errors, by group and against accent strength and noise."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from pandas import DataFrame

from accentkaldi.report.figures import style
from accentkaldi.report.figures.common import dot_area, saved
from accentkaldi.store.results import Results

MOST_GROUPS, MOST_SPEAKERS = 30, 2000
AGAINST = {"strength": "accent strength", "noise_db": "noise (dB, relative to the speech)"}


def draw_errors(results: Results) -> None:
    speakers, groups = results.table("errors/speakers"), results.table("errors/groups")
    if len(groups) > 1:
        groups = groups.nlargest(MOST_GROUPS, "speakers").sort_values("wer")
        with saved(results, "errors_by_group", 0.6 + 0.22 * len(groups)) as canvas:
            _plot_groups(canvas.add_subplot(xlabel="word error rate"), groups)
    if len(speakers) > 1:
        against = {name: label for name, label in AGAINST.items() if speakers[name].notna().any()}
        shown = speakers.sample(min(len(speakers), MOST_SPEAKERS), random_state=0)
        with saved(results, "errors_by_speaker", 2.6) as canvas:
            panels = canvas.subplots(1, len(against) or 1, sharey=True, squeeze=False)[0]
            for axes, (column, label) in zip(panels, against.items(), strict=False):
                rates = shown["wer"].clip(upper=1)
                axes.scatter(shown[column], rates, dot_area(3 * len(shown)), alpha=0.7, lw=0)
                axes.set_xlabel(label)
            panels[0].set_ylabel("word error rate")
            panels[0].yaxis.set_major_formatter(PercentFormatter(1))


def _plot_groups(axes: Axes, groups: DataFrame) -> None:
    rows = np.arange(len(groups))
    axes.hlines(rows, groups["ci_low"], groups["ci_high"], linewidth=1.2)
    axes.plot(groups["wer"], rows, "o", markersize=4)
    labels = [f"{style.shorten(name)} ({n:,})" for name, n in groups[["group", "speakers"]].values]
    axes.set_yticks(rows, labels=labels)
    axes.set_ylim(-0.6, len(groups) - 0.4)
    axes.set_xlim(0, min(axes.get_xlim()[1], 1.05 * max(1, groups["wer"].max())))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
