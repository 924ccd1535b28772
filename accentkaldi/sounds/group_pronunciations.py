"""How each group says each word, for a Kaldi lexicon with probabilities.

A variant is heard now and then in anyone's speech, by mistake. So it enters a group's lexicon only
if more of that group's speakers use it, in that word, than of the group that uses it least.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from accentkaldi.analysis.inference import discoveries
from accentkaldi.corpus.text.lexicon import Lexicon, Pronunciation
from accentkaldi.sounds.sites import Sites

FEWEST_USERS = 3  # speakers; a rarer variant cannot pass, and would only add to the tests

Probabilities = dict[str, dict[Pronunciation, float]]  # by word


def group_lexicons(
    tokens: pd.DataFrame, group: pd.Series, lexicon: Lexicon
) -> dict[str, Probabilities]:
    """`tokens` are rows of tokens.csv, and `group` is "" for the speakers who have none."""
    sites = Sites.of(tokens)
    table = pd.DataFrame({"speaker": tokens["speaker"], "heard": tokens["heard"].fillna("")})
    table = table.assign(site=sites.of_token, group=table["speaker"].map(group))
    accepted = significant_variants(table, (table["heard"] != tokens["phone"]).to_numpy())
    counts: dict[tuple[str, str], Counter[Pronunciation]] = defaultdict(Counter)
    form: list[str] = []
    for name, number, heard in table[["group", "site", "heard"]].itertuples(index=False):
        site = sites.distinct[number]
        form = form if site.place else []
        form += heard.split() if (name, number, heard) in accepted else [site.phone]
        if (
            form
            and site.place == len(site.phones) - 1
            and site.phones in lexicon.get(site.word, ())
        ):
            counts[name, site.word][tuple(form)] += 1
    return {
        name: {word: _probabilities(counts[name, word], lexicon[word]) for word in lexicon}
        for name in sorted(set(table["group"]) - {""})
    }


def significant_variants(table: pd.DataFrame, changed: np.ndarray) -> set[tuple[str, int, str]]:
    """Each group, site and what is heard there, with false discoveries controlled.

    Fisher's exact test counts speakers, each of whom uses a variant in half their tokens or not.
    """
    who = ["site", "group", "speaker"]
    chances = table.groupby(who).size()
    times = table[changed].groupby([*who, "heard"]).size()
    uses = times[2 * times >= chances.reindex(times.index.droplevel("heard")).to_numpy()]
    speakers = chances.groupby(["site", "group"]).size().unstack(fill_value=0)
    users = uses.groupby(["site", "heard", "group"]).size().unstack(fill_value=0)
    users = users[users.sum(axis="columns") >= FEWEST_USERS]
    if users.empty or speakers.shape[1] < 2:
        return set()
    k = users.reindex(columns=speakers.columns, fill_value=0).to_numpy()
    n = speakers.loc[users.index.get_level_values("site")].to_numpy()
    p = np.ones(k.shape)
    for other_k, other_n in zip(k.T[..., None], n.T[..., None], strict=True):
        more = k * other_n > other_k * n
        test = (a[more] for a in (k - 1, n + other_n, k + other_k, n))
        p[more] = np.minimum(p[more], scipy.stats.hypergeom.sf(*test) * (k.shape[1] - 1))
    rows, groups = np.nonzero(discoveries(p.ravel()).reshape(p.shape))
    return {(speakers.columns[g], *users.index[row]) for row, g in zip(rows, groups, strict=True)}


def _probabilities(
    counts: Counter[Pronunciation], listed: Sequence[Pronunciation]
) -> dict[Pronunciation, float]:
    """As in Kaldi's dict_dir_add_pronprobs.sh: one is added to each count, and the best gets 1."""
    smoothed = {form: counts[form] + 1 for form in (*listed, *counts)}
    return {form: count / max(smoothed.values()) for form, count in smoothed.items()}
