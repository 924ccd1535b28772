"""The two forms in which groups' phones are compared: cepstra, and the accent model's residuals."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.analysis.confounds import LEAST, scaled, sensitivities
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.cross_entropy.aligned_frames import AlignedFrames
from accentkaldi.files import read_table
from accentkaldi.kaldi.features import stream_features
from accentkaldi.metrics.cross_entropy import Mixtures, PhoneStates
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.pipeline.tokens.augmenting import augmentations_of, augmented_utterances
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments, read_changes
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings


@dataclass(frozen=True)
class ComparedPhones:
    tokens: pd.DataFrame
    phones: PhoneStates
    dimensions: list[str]
    own_lexicon: set[str]  # the groups whose phones come from one
    conditions: pd.DataFrame  # of each speaker's recordings and voice
    bits: pd.Series  # that each condition is worth
    regrouped: Callable[[pd.Series], PhoneStates]  # the same, if the tokens had these speakers


def cepstral_phones(
    settings: Settings,
    tokens: Tokens,
    aligned: AlignedFrames,
    common: Mapping[str, Mixtures],
    phones: PhoneStates,
    design: Design,
) -> ComparedPhones:
    """The paper's form: `phones` are the statistics of the frames under the `common` model."""
    out, cepstra = settings.out, range(aligned.features.shape[1] // 3)
    names = [f"{kind}c{number}" for kind in ("", "delta ", "delta-delta ") for number in cepstra]

    def statistics(frames: AlignedFrames) -> PhoneStates:
        return frames.statistics({p: model for p, model in common.items() if p in frames.phones})

    def regrouped(speakers: pd.Series) -> PhoneStates:
        said = set(aligned.tokens["utterance"])
        utterances = [u for u in read_utterances(out) if u.id in said]
        table = aligned.tokens.assign(speaker=speakers)
        return statistics(_aligned(table, stream_features(out / paths.MFCC, utterances)))

    # In cepstra, degradation cannot be told from accent.
    conditions, changes = (
        scaled(table.assign(degradation=0.0)) for table in (tokens.speakers, read_changes(out))
    )
    shares = aligned.tokens["phone"].value_counts(normalize=True)
    both = statistics(_before_and_after(out, settings.seed))
    bits = sensitivities(both, shares, changes, design.set_size)
    own_lexicon = {group for group in settings.lexicons if group}
    return ComparedPhones(aligned.tokens, phones, names, own_lexicon, conditions, bits, regrouped)


def residual_phones(
    model: AccentModel, tokens: Tokens, speakers: pd.Index, texts_differ: bool = False
) -> ComparedPhones:
    """In the space that the map is about to be drawn from, which owes nothing to the groups."""
    tokens = tokens.select(speakers)
    residuals, accents = model.measure(tokens)
    degradation = residuals.means(residuals.degradation, tokens.speaker)

    def gaussians(found: Speakers) -> PhoneStates:
        return (model.in_any_words(found) if texts_differ else found).gaussians(model.variance)

    def regrouped(owners: pd.Series) -> PhoneStates:
        names = pd.DataFrame(index=np.unique(owners))
        dealt = replace(tokens, table=tokens.table.assign(speaker=owners), speakers=names)
        return gaussians(model.measure(dealt)[1])

    return ComparedPhones(
        tokens.table,
        gaussians(accents.select(accents.names.get_indexer(speakers))),
        dimensions=["sound", "duration"],
        own_lexicon=set(),
        conditions=scaled(tokens.speakers.assign(degradation=degradation)),
        bits=pd.Series(model.sensitivities, LEAST.index, float).fillna(0),
        regrouped=regrouped,
    )


def _before_and_after(out: Path, seed: int) -> AlignedFrames:
    plan, after = augmentations_of(out, seed), read_table(out / paths.AUGMENTED_TOKENS)
    before = read_alignments(out).table.iloc[after["original"]]
    before = before.assign(speaker="before " + after["speaker"].to_numpy())
    originals = {u.id: u for one in plan for u in one.originals}
    features = chain(
        stream_features(out / paths.MFCC, originals.values()),
        stream_features(out / paths.AUGMENTED_MFCC, augmented_utterances(out, plan)),
    )
    return _aligned(pd.concat([before, after], ignore_index=True), features)


def _aligned(table: pd.DataFrame, features: Iterable[tuple[str, np.ndarray]]) -> AlignedFrames:
    return AlignedFrames.of(table, pd.Index(sorted(table["speaker"].unique())), features)
