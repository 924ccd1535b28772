"""Which words and phones set a speaker, a pair of speakers or a cluster apart."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr

from accentkaldi.analysis.inference import ALPHA, discoveries
from accentkaldi.analysis.profiles import TINY, Profiles, norms

SKETCH_AXES, SKETCH_ROUNDS = 7, 3
FEWEST_FOR_SPREAD = 3
PRIOR_SPEAKERS = 10  # of all items' spread, in each item's own


def reference_centres(vectors: np.ndarray, reference_speakers: np.ndarray) -> np.ndarray:
    """For each speaker, the mean vector of the reference speakers other than themselves."""
    total = vectors[reference_speakers].sum(0, dtype=np.float32)
    others = np.maximum(reference_speakers.sum() - reference_speakers, 1).astype(np.float32)
    centres = (total - vectors * reference_speakers[:, None]) / others[:, None]
    return centres if reference_speakers.sum() > 1 else np.broadcast_to(total, vectors.shape)


def deviations(profiles: Profiles, reference_speakers: np.ndarray, old: int) -> np.ndarray:
    """(speakers, items): distance from the reference, where a reference speaker's is about 1.

    Where too few of the reference said an item, the first `old` speakers set that scale.
    """
    result = np.full(profiles.spoken.shape, np.nan, np.float32)
    for item, (vectors, said) in enumerate(zip(profiles.vectors, profiles.spoken.T, strict=True)):
        models = reference_speakers & said
        away = norms(vectors - reference_centres(vectors, models))
        usual = away[models] if models.sum() >= FEWEST_FOR_SPREAD else away[:old][said[:old]]
        result[said, item] = away[said] / (usual.mean() if usual.any() else 1)
    return result


def marked(deviations: np.ndarray, reference_speakers: np.ndarray, old: int) -> np.ndarray:
    """(speakers, items): whether an item lies further out than the reference speakers' do.

    False discoveries are controlled over all items of the first `old` speakers together, and over
    each later speaker's own, so that nobody's depend on who else is new.
    """
    logs = pd.DataFrame(np.log(np.maximum(deviations, TINY)))
    usual = logs[reference_speakers]
    count = usual.count().where(lambda count: count >= FEWEST_FOR_SPREAD)
    freedom = count - 1 + (prior := np.minimum(count, PRIOR_SPEAKERS))
    variance = (usual.var() * (count - 1) + prior * usual.var().mean()) / freedom
    scores = (logs - usual.mean()) / (np.sqrt(variance * (1 + 1 / count)) + TINY)
    p = np.nan_to_num(stdtr(freedom.to_numpy(), -scores.to_numpy()), nan=1)
    return np.vstack([discoveries(p[:old].ravel()).reshape(old, -1), discoveries(p[old:])])


def cluster_effects(profiles: Profiles, clusters: np.ndarray) -> np.ndarray:
    """(clusters, items): the share of an item's variance that lies between a cluster and the rest.

    The share that chance gives is taken off (omega squared). It is zero unless an F test,
    corrected for the number of clusters and items, finds it.
    """
    members = (clusters == np.unique(clusters)[:, None]).astype(np.float32)
    effects = np.zeros((len(members), len(profiles.vectors)))
    for item, (vectors, said) in enumerate(zip(profiles.vectors, profiles.spoken.T, strict=True)):
        if said.sum() > 2:
            centred, inside = vectors[said] - vectors[said].mean(0), members[:, said].sum(1)
            pairs = np.maximum(inside * (said.sum() - inside), 1)
            between = ((members[:, said] @ centred) ** 2).sum(1) * said.sum() / pairs
            total = (centred**2).sum() + TINY
            noise = (total - between) / (said.sum() - 2)
            spread = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
            dimensions = total**2 / (np.square(spread).sum() + TINY)
            p = fdtrc(dimensions, dimensions * (said.sum() - 2), between / (noise.clip(0) + TINY))
            found = p * effects.size < ALPHA
            effects[:, item] = found * np.maximum(between - noise, 0) / (total + noise)
    return effects


def sketch(profiles: Profiles, old: int) -> tuple[np.ndarray, np.ndarray]:
    """Eight bytes for each speaker and item, from which any pair's distance can be estimated.

    They hold the principal axes of the first `old` speakers, then the length of what is left.
    Returns int8 (speakers, items, 8) and each item's step, in units of a typical pair's distance.
    """
    codes = np.zeros((*profiles.spoken.shape, SKETCH_AXES + 1), np.int8)
    steps = np.zeros(len(profiles.vectors))
    for item, (vectors, said) in enumerate(zip(profiles.vectors, profiles.spoken.T, strict=True)):
        if not vectors[:old].any():
            continue
        centred = (vectors - vectors[:old][said[:old]].mean(0)) * said[:, None]
        known = centred[:old][said[:old]]
        axes = known[:SKETCH_AXES]
        for _ in range(SKETCH_ROUNDS):  # of subspace iteration
            axes = np.linalg.qr(known.T @ (known @ axes.T)).Q.T
        values = np.zeros(codes[:, item].shape)
        values[:, : len(axes)] = centred @ axes.T
        values[:, -1] = np.sqrt(np.maximum((centred**2).sum(1) - (values**2).sum(1), 0))
        step = max(np.abs(values).max() / 127, TINY)
        codes[:, item] = np.round(values / step)
        steps[item] = step / (np.sqrt(2 * (known**2).sum() / max(len(known) - 1, 1)) or 1)
    return codes, steps


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the largest positive values, largest first."""
    order = np.argsort(-values, kind="stable")[:count]
    return order[values[order] > 0]
