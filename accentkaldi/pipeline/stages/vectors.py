"""A vector for each phone token. The stage's other steps are in ../tokens/."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import write_blocks, write_json, write_table
from accentkaldi.kaldi.features import stream_features
from accentkaldi.kaldi.lang import Lang
from accentkaldi.model.tokens.augmentations import (
    augmented_tokens,
    realigned,
)
from accentkaldi.model.tokens.phone_classifier import PhoneClassifier
from accentkaldi.model.tokens.states import state_means
from accentkaldi.pipeline.clips.encoding import Encoding
from accentkaldi.pipeline.extractors import checkpoint_of, read_extractor
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.stages.align import read_aligner
from accentkaldi.pipeline.tokens.augmenting import augment, augmented_utterances, planned
from accentkaldi.pipeline.tokens.fitting import fit
from accentkaldi.pipeline.tokens.recordings import measure_conditions
from accentkaldi.pipeline.tokens.vowel_columns import measure_vowels
from accentkaldi.store import paths
from accentkaldi.store.inputs import (
    read_alignments,
)
from accentkaldi.store.prepared import read_utterances

BLOCK_TOKENS = 100_000
CLASSIFIER_TOKENS = 30_000  # are enough to learn the phones from


def measure_tokens(run: Run) -> None:
    """With no speech model, a token's vector is made of its MFCCs."""
    out, tokens, plan = run.out, read_alignments(run.out), planned(run)
    prepared, measured = read_utterances(out), set(tokens.table["utterance"])
    utterances = [u for u in prepared if u.id in measured]
    augmented = augmented_utterances(out, plan)
    start = read_extractor(out)
    checkpoint = checkpoint_of(run.settings, start)
    encoding = Encoding(run, checkpoint) if checkpoint else None
    if encoding:
        encoding.cache.keep_only(map(encoding.cache.file, [*prepared, *augmented]))
        encoding.fill({paths.WAVS: utterances, paths.AUGMENTED_WAVS: [] if start else augmented})
        used = {
            name: value for name, value in asdict(encoding.checkpoint).items() if name != "folder"
        }
        write_json(out / paths.SPEECH_MODEL, used | {"bits": encoding.bits})
        known = start.front_end.classifier if start else None
        (known or _fit_classifier(encoding, tokens.table, utterances)).write(
            out / paths.PHONE_CLASSIFIER
        )

    stored = paths.NEURAL_VECTORS if encoding else paths.MFCC_VECTORS
    parts = [(stored, tokens.table, utterances, paths.MFCC)]
    if plan:
        table = augmented_tokens(tokens.table, plan)
        if not (start or run.settings.align_model):
            aligner = read_aligner(out, Lang.read(out / paths.LANG))
            table = realigned(
                table, plan, aligner, stream_features(out / paths.AUGMENTED_MFCC, augmented)
            )
        if not start:
            parts.append((paths.AUGMENTED_VECTORS, table, augmented, paths.AUGMENTED_MFCC))
        write_table(out / paths.AUGMENTED_TOKENS, table)
    for path, table, sources, mfcc in parts:
        write_blocks(out / path, len(table), _pooled(table, sources, encoding, out / mfcc))


def _fit_classifier(
    encoding: Encoding, table: pd.DataFrame, utterances: Sequence[Utterance]
) -> PhoneClassifier:
    sample, rows = utterances[:: len(table) // CLASSIFIER_TOKENS + 1], table.groupby("utterance")
    aligned = ((encoding.read(u), rows.get_group(u.id)) for u in sample)
    phones = table["phone"][table["utterance"].isin([u.id for u in sample])]
    return PhoneClassifier.fit(pd.Index(sorted(phones.unique())), aligned)


def _pooled(
    table: pd.DataFrame, utterances: Sequence[Utterance], encoding: Encoding | None, mfcc: Path
) -> Iterator[np.ndarray]:
    """The tokens' vectors, a block at a time, since a large corpus has gigabytes of them."""
    by_id = {u.id: u for u in utterances}
    for start in range(0, len(table), BLOCK_TOKENS):
        block = table.iloc[start : start + BLOCK_TOKENS]
        said = [by_id[key] for key in block["utterance"].unique()]
        yield (
            encoding.pool(block, said)
            if encoding
            else state_means(block, stream_features(mfcc, said))
        )


STAGE = Stage(
    "vectors",
    "a vector for each phone token, formants and the accent model",
    (augment, measure_tokens, measure_vowels, measure_conditions, fit),
    fits=(augment, fit),
    reads=(
        paths.UTTERANCES, paths.SAMPLE, paths.MFCC, paths.MONO,
        paths.LANG, paths.OWN_LEXICON, paths.EXTRACTOR, *paths.ALIGNED,
    ),
    writes=(*paths.VECTORS, paths.AUGMENTED, paths.CONDITIONS, paths.MODEL),
    options=("features", "neural_model", "neural_layer", "seed", "has_groups"),
)  # fmt: skip
