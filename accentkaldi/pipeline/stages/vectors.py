"""A vector for each phone token, each recording's conditions, and the accent model."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import write_arrays, write_blocks, write_json, write_table
from accentkaldi.kaldi.features import mfcc_options, stream_features, write_features
from accentkaldi.kaldi.lang import Lang
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.pipeline.extractors import checkpoint_of, read_extractor
from accentkaldi.pipeline.frame_cache import FrameCache
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.stages.align import read_aligner
from accentkaldi.pipeline.vowel_columns import measure_vowels
from accentkaldi.reference import schema, storage
from accentkaldi.reference.reference import fit_model
from accentkaldi.store import paths
from accentkaldi.store.inputs import (
    read_alignments,
    read_independent_speakers,
    read_sample,
    read_tokens,
)
from accentkaldi.store.prepared import read_band, read_utterances
from accentkaldi.tokens import conditions
from accentkaldi.tokens.augmentations import (
    Augmentation,
    augmented_tokens,
    plan_augmentations,
    realigned,
)
from accentkaldi.tokens.phone_classifier import PhoneClassifier
from accentkaldi.tokens.states import state_means

BLOCK_TOKENS = 100_000
CLASSIFIER_TOKENS = 30_000  # are enough to learn the phones from


def augment(run: Run) -> None:
    """Write the degraded audio and its MFCCs. It is too little work to be worth a job."""
    out, plan = run.out, _planned(run)
    options = mfcc_options(out / paths.MFCC_CONFIG, *read_band(out))
    for one in plan:
        one.write(out / paths.WAVS, out / paths.AUGMENTED_WAVS)
    for shard, utterances in groupby(augmented_utterances(out, plan), lambda u: u.shard):
        write_features(
            out / paths.AUGMENTED_MFCC, shard, [*utterances], out / paths.AUGMENTED_WAVS, options
        )


def fit(run: Run) -> None:
    settings, start = run.settings, read_extractor(run.out)
    tokens = read_tokens(settings).select(read_independent_speakers(run.out))
    storage.save(fit_model(tokens, start, settings.parameters), schema.MODEL, run.out / paths.MODEL)


def read_model(out: Path) -> AccentModel:
    model: AccentModel = storage.load(schema.MODEL, out / paths.MODEL)
    return model


def augmentations_of(out: Path, seed: int) -> list[Augmentation]:
    measured = set(read_sample(out).table["utterance"])
    return plan_augmentations([u for u in read_utterances(out) if u.id in measured], seed)


def augmented_utterances(out: Path, plan: Sequence[Augmentation]) -> list[Utterance]:
    return [utterance for one in plan for utterance in one.utterances(out / paths.AUGMENTED_WAVS)]


def measure_tokens(run: Run) -> None:
    """With no speech model, a token's vector is made of its MFCCs."""
    out, tokens, plan = run.out, read_alignments(run.out), _planned(run)
    prepared, measured = read_utterances(out), set(tokens.table["utterance"])
    utterances = [u for u in prepared if u.id in measured]
    augmented = augmented_utterances(out, plan)
    start = read_extractor(out)
    checkpoint = checkpoint_of(run.settings, start)
    cache = FrameCache(run, checkpoint) if checkpoint else None
    if cache:
        cache.keep_only([*prepared, *augmented])
        cache.fill({paths.WAVS: utterances, paths.AUGMENTED_WAVS: [] if start else augmented})
        used = {name: value for name, value in asdict(cache.checkpoint).items() if name != "folder"}
        write_json(out / paths.SPEECH_MODEL, used | {"bits": cache.bits})
        known = start.front_end.classifier if start else None
        (known or _fit_classifier(cache, tokens.table, utterances)).write(
            out / paths.PHONE_CLASSIFIER
        )

    stored = paths.NEURAL_VECTORS if cache else paths.MFCC_VECTORS
    parts = [(stored, tokens.table, utterances, paths.MFCC)]
    recordings = conditions.measure_recordings(out / paths.WAVS, utterances)
    if plan:
        table = augmented_tokens(tokens.table, plan)
        if not (start or run.settings.align_model):
            aligner = read_aligner(out, Lang.read(out / paths.LANG))
            table = realigned(
                table, plan, aligner, stream_features(out / paths.AUGMENTED_MFCC, augmented)
            )
        if not start:
            parts.append((paths.AUGMENTED_VECTORS, table, augmented, paths.AUGMENTED_MFCC))
        degraded = conditions.measure_recordings(out / paths.AUGMENTED_WAVS, augmented)
        write_table(out / paths.AUGMENTED_TOKENS, table)
        write_table(out / paths.AUGMENTED_CHANGES, conditions.changes(plan, recordings, degraded))
    for path, table, sources, mfcc in parts:
        write_blocks(out / path, len(table), _pooled(table, sources, cache, out / mfcc))

    measure_vowels(run)
    voices = conditions.measure_voices(out / paths.WAVS, tokens)
    speakers = voices.join(conditions.speaker_means(recordings))
    write_arrays(out / paths.VOICES, **{str(name): column for name, column in speakers.items()})
    write_table(out / paths.CONDITIONS, recordings.join(voices, on="speaker"), float_format="%.7g")


def _fit_classifier(
    cache: FrameCache, table: pd.DataFrame, utterances: Sequence[Utterance]
) -> PhoneClassifier:
    sample, rows = utterances[:: len(table) // CLASSIFIER_TOKENS + 1], table.groupby("utterance")
    aligned = ((cache.read(u), rows.get_group(u.id)) for u in sample)
    phones = table["phone"][table["utterance"].isin([u.id for u in sample])]
    return PhoneClassifier.fit(pd.Index(sorted(phones.unique())), aligned)


def _pooled(
    table: pd.DataFrame, utterances: Sequence[Utterance], cache: FrameCache | None, mfcc: Path
) -> Iterator[np.ndarray]:
    """The tokens' vectors, a block at a time, since a large corpus has gigabytes of them."""
    by_id = {u.id: u for u in utterances}
    for start in range(0, len(table), BLOCK_TOKENS):
        block = table.iloc[start : start + BLOCK_TOKENS]
        said = [by_id[key] for key in block["utterance"].unique()]
        yield cache.pool(block, said) if cache else state_means(block, stream_features(mfcc, said))


def _planned(run: Run) -> list[Augmentation]:
    """An extractor has heard degraded speech already. Then only the groups' cepstra need any."""
    is_needed = run.settings.group_by or not (run.out / paths.EXTRACTOR).exists()
    return augmentations_of(run.out, run.settings.seed) if is_needed and not run.reference else []


STAGE = Stage(
    "vectors",
    "a vector for each phone token, formants and the accent model",
    (augment, measure_tokens, fit),
    fits=(augment, fit),
    reads=(
        paths.UTTERANCES, paths.SAMPLE, paths.MFCC, paths.MONO,
        paths.LANG, paths.OWN_LEXICON, paths.EXTRACTOR, *paths.ALIGNED,
    ),
    writes=(*paths.VECTORS, paths.AUGMENTED, paths.CONDITIONS, paths.MODEL),
    options=("features", "neural_model", "neural_layer", "seed", "has_groups"),
)  # fmt: skip
