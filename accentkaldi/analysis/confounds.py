"""Whether something other than accent differs between two groups enough to explain their distance.

The augmentations show how many bits a change in noise, say, is worth. The speakers' own
recordings show how far the groups differ in noise. The text is treated in the same way.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.metrics.cross_entropy import PhoneStates

# The least difference between two groups' means that matters, on the scales of `scaled`.
QUALITY = "sound quality"  # the degradation that the speech model hears, whatever its cause
LEAST = pd.Series(
    {"noise": 6.0, "reverberation": 0.1, "clipping": 0.03, "voice size": 0.05, QUALITY: 0.08}
)
STANDARD_ERRORS = 2.5  # by which the means must differ too
EXPLAINED = 1 / 3  # of the distance; an augmentation is not the real room, so its bits run low
TEXT, LEAST_TEXT = "text", 0.25  # where 0 is the same words, and 1 is no word in common
# Of a group's bits from the average speaker, which other words could change. It is over EXPLAINED,
# since a group whose words nobody else says has its accent taken for theirs, and so seems average.
TEXT_SHARE = 0.5
NAMED = 0.2  # of what is explained, for a condition to be named


def scaled(speakers: pd.DataFrame) -> pd.DataFrame:
    """The conditions, on scales along which they move speech about evenly."""
    columns = [speakers[name] for name in ("noise_db", "reverberation", "clipping")]
    return pd.concat(
        [*columns, np.log(speakers["voice_size"]), speakers["degradation"]],
        axis="columns",
        keys=LEAST.index,
    )


def sensitivities(
    phones: PhoneStates, probabilities: pd.Series, changes: pd.DataFrame, set_size: int
) -> pd.Series:
    """For each condition, the bits between two groups that differ in it by 1.

    The speakers of the `phones` are the originals and then their augmentations, and `changes`
    holds what each did to its original's conditions. It is a least-squares fit. Poor quality has
    many causes and so no one direction: it goes by how far each augmentation moved by itself.
    """
    causes, worse = (changes - changes.mean()).drop(columns=QUALITY), changes[QUALITY].to_numpy()
    alone = np.eye(len(worse)) / np.sqrt(worse @ worse + 1e-9)
    slopes = np.vstack([np.linalg.pinv(causes.to_numpy(), rcond=1e-6), alone])
    contrasts = np.hstack([-slopes, slopes])
    bits = (contrasts @ _products(phones, probabilities, set_size) * contrasts).sum(1)
    count = causes.shape[1]
    return pd.Series([*bits[:count], bits[count:].sum()], changes.columns)


def text_gaps(tokens: pd.DataFrame, design: Design) -> np.ndarray:
    """(groups, groups): how far their words differ, or 0 if that is too little to matter."""
    speaker, word = design.speakers.get_indexer(tokens["speaker"]), pd.factorize(tokens["word"])[0]
    counts = csr_array((np.ones(len(word)), (speaker, word)))
    roots = (counts / counts.sum(1)[:, None]).sqrt()
    alike = _between_speakers((roots @ roots.T).toarray(), np.eye(len(design.groups))[design.group])
    gaps = 1 - 2 * alike / (np.add.outer(alike.diagonal(), alike.diagonal()) + 1e-9)
    return gaps * (gaps >= LEAST_TEXT)


def text_bits(
    tokens: pd.DataFrame,
    phones: PhoneStates,
    regrouped: Callable[[pd.Series], PhoneStates],
    probabilities: pd.Series,
    design: Design,
) -> np.ndarray:
    """(groups, groups): the bits that their different words would alone put between them.

    Each speaker's words are dealt into two vocabularies, which show what other words are worth.
    Some words also show more of an accent than others, so a share of each accent is in doubt.
    """
    speaker, gaps = design.speakers.get_indexer(tokens["speaker"]), text_gaps(tokens, design)
    members, side = np.eye(len(design.groups))[design.group], pd.factorize(tokens["word"])[0] % 2
    if not gaps.any():
        return gaps
    accents = _between_speakers(
        _products(phones, probabilities, design.set_size), members
    ).diagonal()
    bits = TEXT_SHARE * np.add.outer(accents, accents)
    if len(set(2 * speaker + side)) == 2 * len(members):
        owners = pd.Series(side * len(members) + speaker, tokens.index).map("{:09}".format)
        contrasts = np.hstack([np.eye(len(members)), -np.eye(len(members))])
        products = _products(regrouped(owners), probabilities, design.set_size)
        moves = contrasts @ products @ contrasts.T
        bits = np.maximum(bits, _between_speakers(moves, members).diagonal().mean())
    return bits * gaps


def _products(phones: PhoneStates, probabilities: pd.Series, set_size: int) -> np.ndarray:
    """(speakers, speakers), over all states of all phones."""
    shared = probabilities.index.intersection(list(phones))
    each = (probabilities[p] * state.similarities(set_size) for p in shared for state in phones[p])
    return np.asarray(sum(each))


def _between_speakers(products: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(groups, groups): the mean over pairs of two speakers, so that nobody's own noise counts."""
    pairs = 1 - np.eye(len(products))
    return (members.T @ (products * pairs) @ members) / (members.T @ pairs @ members)


def confound(
    conditions: pd.DataFrame,
    bits: pd.Series,
    text: float,
    design: Design,
    a: int,
    b: int,
    distance: float,
) -> str:
    """Names the conditions that would alone put the groups about so far apart, or is empty."""
    values, weights = conditions.loc[design.speakers].to_numpy(), design.weights()
    cells = pd.DataFrame(values).groupby([design.group, design.stratum])
    gaps = np.abs((weights[a] - weights[b]) @ values)
    errors = np.sqrt((weights[a] + weights[b]) ** 2 @ cells.transform("var").to_numpy())
    explained = bits * gaps**2 * (gaps >= np.maximum(LEAST, STANDARD_ERRORS * errors))
    explained[TEXT] = max(text, 0)
    causes = explained.drop(QUALITY)
    if not explained.any() or max(causes.sum(), explained[QUALITY]) < EXPLAINED * distance:
        return ""
    named = causes[causes > NAMED * causes.sum()].sort_values(ascending=False)
    return ", ".join(named.index) or QUALITY
