"""Which recordings of a run are degraded, and their audio and MFCCs."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.kaldi.features import mfcc_options, write_features
from accentkaldi.model.tokens.augmentations import (
    Augmentation,
    plan_augmentations,
)
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_sample
from accentkaldi.store.prepared import read_band, read_utterances


def augment(run: Run) -> None:
    """Write the degraded audio and its MFCCs. It is too little work to be worth a job."""
    out, plan = run.out, planned(run)
    options = mfcc_options(out / paths.MFCC_CONFIG, *read_band(out))
    for one in plan:
        one.write(out / paths.WAVS, out / paths.AUGMENTED_WAVS)
    for shard, utterances in groupby(augmented_utterances(out, plan), lambda u: u.shard):
        write_features(
            out / paths.AUGMENTED_MFCC, shard, [*utterances], out / paths.AUGMENTED_WAVS, options
        )


def augmentations_of(out: Path, seed: int) -> list[Augmentation]:
    measured = set(read_sample(out).table["utterance"])
    return plan_augmentations([u for u in read_utterances(out) if u.id in measured], seed)


def augmented_utterances(out: Path, plan: Sequence[Augmentation]) -> list[Utterance]:
    return [utterance for one in plan for utterance in one.utterances(out / paths.AUGMENTED_WAVS)]


def planned(run: Run) -> list[Augmentation]:
    """An extractor has heard degraded speech already. Then only the groups' cepstra need any."""
    is_needed = run.settings.group_by or not (run.out / paths.EXTRACTOR).exists()
    return augmentations_of(run.out, run.settings.seed) if is_needed and not run.reference else []
