"""The two forms in which groups' phones are compared: cepstra, and points of the map's space."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.analysis.accent_distances import Phones
from accentkaldi.analysis.confounds import scaled
from accentkaldi.files import read_table
from accentkaldi.kaldi.features import stream_features
from accentkaldi.metrics.cross_entropy import Mixtures
from accentkaldi.metrics.tied_gaussians import TiedGaussians
from accentkaldi.pipeline.stages.vectors import copied_utterances, planned_copies
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.space import AccentSpace
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.settings import Settings
from accentkaldi.tokens.speech import Speech
from accentkaldi.tokens.table import Tokens


@dataclass(frozen=True)
class Sounds:
    tokens: pd.DataFrame  # of the compared speakers
    phones: Phones  # of the compared speakers
    copies: Phones  # of the degraded copies' originals, and then of the copies themselves
    dimensions: list[str]
    own_lexicon: set[str]  # the groups whose phones come from one
    conditions: pd.DataFrame  # of each speaker's recordings and voice
    changes: pd.DataFrame  # how degrading changed those of each copy


def cepstral_sounds(
    settings: Settings,
    tokens: Tokens,
    speech: Speech,
    phones: Phones,
    common: Mapping[str, Mixtures],
) -> Sounds:
    """The paper's form. `phones` are the statistics of the `speech` under the `common` model."""
    cepstra = range(speech.features.shape[1] // 3)
    names = [f"{kind}c{number}" for kind in ("", "delta ", "delta-delta ") for number in cepstra]
    copied = _copied_speech(settings.out, settings.seed)
    copies = copied.statistics({p: model for p, model in common.items() if p in copied.phones})
    # In cepstra, wear cannot be told from accent.
    conditions = (scaled(own.assign(wear=0.0)) for own in (tokens.speakers, _changes(settings.out)))
    own_lexicon = {group for group in settings.lexicons if group}
    return Sounds(speech.tokens, phones, copies, names, own_lexicon, *conditions)


def mapped_sounds(settings: Settings, tokens: Tokens, speakers: pd.Index) -> Sounds:
    """In the space that the map is about to be drawn from, which owes nothing to the groups."""
    space, both = AccentSpace.fit(tokens, settings.parameters), tokens.before_and_after()
    points = space.locate(tokens)
    variance = float(np.square(points).mean()) or 1.0
    accents = Accents.of(tokens, points, space.voice)
    accents = accents.select(tokens.speakers.index.get_indexer(speakers))
    located = zip(both, space.locate_copies(tokens, settings.parameters), strict=True)
    before, after = (Accents.of(own, found, space.voice) for own, found in located)
    wear, old, new = (
        pd.Series(space.wear(own)).groupby(own.table["speaker"]).mean() for own in (tokens, *both)
    )
    return Sounds(
        tokens.table[tokens.table["speaker"].isin(speakers)],
        _by_phone(accents, variance),
        _by_phone(before.followed_by(after), variance),
        dimensions=["sound", "duration"],
        own_lexicon=set(),
        conditions=scaled(tokens.speakers.assign(wear=wear)),
        changes=scaled(_changes(settings.out).loc[new.index].assign(wear=new - old)),
    )


def _changes(out: Path) -> pd.DataFrame:
    """Of the copies that have tokens."""
    copies = read_table(out / paths.COPY_TOKENS)["speaker"].unique()
    return read_table(out / paths.COPY_CHANGES).set_index("speaker").loc[copies]


def _by_phone(accents: Accents, variance: float) -> Phones:
    return {
        str(phone): [TiedGaussians(accents.by_unit[:, units], variance)]
        for phone, units in accents.units.groupby("phone").indices.items()
    }


def _copied_speech(out: Path, seed: int) -> Speech:
    copies, after = planned_copies(out, seed), read_table(out / paths.COPY_TOKENS)
    before = read_alignments(out).table.iloc[after["original"]]
    before = before.assign(speaker="before " + after["speaker"].to_numpy())
    table = pd.concat([before, after], ignore_index=True)
    originals = {u.id: u for copy in copies for u in copy.originals}
    features = chain(
        stream_features(out / paths.MFCC, originals.values()),
        stream_features(out / paths.COPY_MFCC, copied_utterances(out, copies)),
    )
    return Speech.of(table, pd.Index(sorted(table["speaker"].unique())), features)
