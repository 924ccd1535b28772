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
from accentkaldi.reference.parameters import Parameters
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


def cepstral_sounds(
    settings: Settings, speech: Speech, phones: Phones, common: Mapping[str, Mixtures]
) -> Sounds:
    """The paper's form. `phones` are the statistics of the `speech` under the `common` model."""
    cepstra = range(speech.features.shape[1] // 3)
    names = [f"{kind}c{number}" for kind in ("", "delta ", "delta-delta ") for number in cepstra]
    copied = _copied_speech(settings.out, settings.seed)
    copies = copied.statistics({p: model for p, model in common.items() if p in copied.phones})
    return Sounds(speech.tokens, phones, copies, names, {g for g in settings.lexicons if g})


def mapped_sounds(
    space: AccentSpace, tokens: Tokens, speakers: pd.Index, parameters: Parameters
) -> Sounds:
    """In the space that the map is about to be drawn from, which owes nothing to the groups."""
    points = space.locate(tokens)
    variance = float(np.square(points).mean()) or 1.0
    accents = Accents.of(tokens, points, space.voice)
    accents = accents.select(tokens.speakers.index.get_indexer(speakers))
    copies = zip(tokens.before_and_after(), space.locate_copies(tokens, parameters), strict=True)
    before, after = (Accents.of(own, located, space.voice) for own, located in copies)
    table = tokens.table[tokens.table["speaker"].isin(speakers)]
    both = _by_phone(before.followed_by(after), variance)
    return Sounds(table, _by_phone(accents, variance), both, ["sound", "duration"], set())


def recording_conditions(
    out: Path, space: AccentSpace, tokens: Tokens
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those of each speaker, and how degrading changed those of each copy."""

    def wear(own: Tokens) -> pd.Series:
        return pd.Series(space.wear(own)).groupby(own.table["speaker"]).mean()

    before, after = map(wear, tokens.before_and_after())
    changes = read_table(out / paths.COPY_CHANGES).set_index("speaker").loc[after.index]
    speakers = tokens.speakers.assign(wear=wear(tokens))
    return scaled(speakers), scaled(changes.assign(wear=after - before))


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
