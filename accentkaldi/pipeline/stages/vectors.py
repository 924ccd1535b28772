"""A vector for each phone token and for its degraded copies, and each recording's conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import write_arrays, write_blocks, write_json, write_table
from accentkaldi.kaldi.features import mfcc_options, stream_features, write_features
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, Checkpoint, find_checkpoint
from accentkaldi.pipeline.frame_cache import FrameCache
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.vowel_columns import measure_vowels
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments, read_sample
from accentkaldi.store.prepared import read_band, read_utterances
from accentkaldi.store.settings import Settings
from accentkaldi.tokens import conditions
from accentkaldi.tokens.copies import Copy, copied_tokens, plan_copies
from accentkaldi.tokens.states import state_means

BLOCK_TOKENS = 100_000


def make_vectors(run: Run) -> None:
    copies = planned_copies(run.out, run.settings.seed)
    write_copies(run.out, copies)
    listen(run, chosen_checkpoint(run.settings) if run.settings.uses_model else None, copies)


def chosen_checkpoint(settings: Settings) -> Checkpoint:
    """Fetch the model if need be, or raise UserError."""
    source = settings.neural_model or DEFAULT_MODELS[settings.features]
    return find_checkpoint(str(source), settings.neural_layer)


def planned_copies(out: Path, seed: int) -> list[Copy]:
    measured = set(read_sample(out).table["utterance"])
    return plan_copies([u for u in read_utterances(out) if u.id in measured], seed)


def copied_utterances(out: Path, copies: Sequence[Copy]) -> list[Utterance]:
    return [utterance for copy in copies for utterance in copy.utterances(out / paths.COPY_WAVS)]


def listen(run: Run, checkpoint: Checkpoint | None, copies: Sequence[Copy] = ()) -> None:
    """With no speech model, a token's vector is made of its MFCCs."""
    out, tokens = run.out, read_alignments(run.out)
    prepared, measured = read_utterances(out), set(tokens.table["utterance"])
    utterances, copied = [u for u in prepared if u.id in measured], copied_utterances(out, copies)
    cache = FrameCache(run, checkpoint) if checkpoint else None
    if cache:
        cache.keep_only([*prepared, *copied])
        cache.fill({paths.WAVS: utterances, paths.COPY_WAVS: copied})
        used = {name: value for name, value in asdict(cache.checkpoint).items() if name != "folder"}
        write_json(out / paths.SPEECH_MODEL, used | {"bits": cache.bits})

    own = paths.NEURAL_VECTORS if cache else paths.MFCC_VECTORS
    parts = [(own, tokens.table, utterances, paths.MFCC)]
    recordings = conditions.measure_recordings(out / paths.WAVS, utterances)
    if copies:
        table = copied_tokens(tokens.table, copies)
        parts.append((paths.COPY_VECTORS, table, copied, paths.COPY_MFCC))
        degraded = conditions.measure_recordings(out / paths.COPY_WAVS, copied)
        write_table(out / paths.COPY_TOKENS, table)
        write_table(out / paths.COPY_CHANGES, conditions.changes(copies, recordings, degraded))
    for path, table, sources, mfcc in parts:
        write_blocks(out / path, len(table), _pooled(table, sources, cache, out / mfcc))

    measure_vowels(run)
    voices = conditions.measure_voices(out / paths.WAVS, tokens)
    speakers = voices.join(conditions.by_speaker(recordings))
    write_arrays(out / paths.VOICES, **{str(name): column for name, column in speakers.items()})
    write_table(out / paths.CONDITIONS, recordings.join(voices, on="speaker"), float_format="%.7g")


def _pooled(
    table: pd.DataFrame, utterances: Sequence[Utterance], cache: FrameCache | None, mfcc: Path
) -> Iterator[np.ndarray]:
    """The tokens' vectors, a block at a time, since a large corpus has gigabytes of them."""
    by_id = {u.id: u for u in utterances}
    for start in range(0, len(table), BLOCK_TOKENS):
        block = table.iloc[start : start + BLOCK_TOKENS]
        own = [by_id[key] for key in block["utterance"].unique()]
        yield cache.pool(block, own) if cache else state_means(block, stream_features(mfcc, own))


def write_copies(out: Path, copies: Sequence[Copy]) -> None:
    """Their audio and its MFCCs. It is too little work to be worth a job."""
    options = mfcc_options(out / paths.MFCC_CONFIG, *read_band(out))
    for copy in copies:
        copy.write(out / paths.WAVS, out / paths.COPY_WAVS)
    for shard, utterances in groupby(copied_utterances(out, copies), lambda u: u.shard):
        write_features(out / paths.COPY_MFCC, shard, [*utterances], out / paths.COPY_WAVS, options)


STAGE = Stage(
    "vectors",
    "a vector for each phone token, degraded copies and formants",
    make_vectors,
    reads=(
        *(paths.UTTERANCES, paths.SAMPLE, paths.MFCC),
        *(paths.LANG, paths.OWN_LEXICON, *paths.ALIGNED),
    ),
    writes=(*paths.VECTORS, paths.COPIES, paths.CONDITIONS),
    options=("features", "neural_model", "neural_layer", "seed"),
)
