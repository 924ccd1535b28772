"""Measure the groups of a design, and write the results."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.accent_distances import Comparison, Phones
from accentkaldi.analysis.accent_trees import accent_tree, phone_trees
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.corpus.listing import some
from accentkaldi.errors import UserError
from accentkaldi.files import write_json, write_table
from accentkaldi.kaldi.group_models import read_mixtures
from accentkaldi.metrics.reestimation import StateStatistics
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.stages.groups.models import train_job, write_examples
from accentkaldi.pipeline.stages.groups.rankings import rank_dimensions, rank_phones
from accentkaldi.pipeline.stages.groups.speech import Speech

ACCENTS = "results/accents"
COMMON = "exp/groups/common"


def measure_accents(
    run: Run, speech: Speech, design: Design, random: np.random.Generator
) -> tuple[Comparison, list[str]]:
    """Returns the comparison, and notes for the user."""
    probabilities, unshared = shared_phones(speech, design)
    folders = [f"exp/groups/mono{number + 1}" for number in range(len(design.groups))]
    write_table(
        run.out / "exp/groups/models.csv", pd.DataFrame({"group": design.groups, "folder": folders})
    )
    # The common model is blind to the groups, so its components favour none when they are alike.
    write_examples(run.out / COMMON, speech, np.ones(len(design.speakers)), design.set_size)
    for folder, weights in zip(folders, design.weights(), strict=True):
        write_examples(run.out / folder, speech, weights)
    run.spread("exp/groups/log/train", train_job, [COMMON, *folders], seed=run.settings.seed)

    phones = gather_statistics(run.out / COMMON, speech)
    comparison = Comparison.measure(phones, probabilities, design, random)
    examples = speech.tokens.groupby("phone")["word"].agg(lambda words: words.mode()[0])
    own_lexicon = {group for group in run.settings.lexicons if group}
    models = [read_mixtures(run.out / folder) for folder in folders]
    phonetic, cross_accent = phone_trees(models, phones, design, random)
    trees: dict[str, Any] = {
        "set_size": design.set_size,
        "set_sexes": design.quota,
        "accents": accent_tree(comparison, random),
        "phonetic": phonetic,
        "cross_accent": cross_accent,
    }

    results = run.out / ACCENTS
    write_table(run.out / "results/accent_distances.csv", comparison.table(random))
    write_table(
        results / "phones.csv", rank_phones(comparison, probabilities, examples, own_lexicon)
    )
    write_table(results / "dimensions.csv", rank_dimensions(comparison))
    write_table(results / "unshared_phones.csv", unshared)
    write_json(results / "trees.json", trees)
    names = some(unshared["phone"].unique())
    note = f"Accent distances leave out the phones that some group does not say: {names}."
    return comparison, [note] if len(unshared) else []


def gather_statistics(common_model: Path, speech: Speech) -> Phones:
    return {
        phone: [
            StateStatistics.gather(
                mixtures[state].trimmed(),
                speech.features[frames],
                speech.speaker[frames],
                speech.equal_say,
            )
            for state, frames in enumerate(speech.frames_of[phone])
        ]
        for phone, mixtures in read_mixtures(common_model).items()
    }


def shared_phones(speech: Speech, design: Design) -> tuple[pd.Series, pd.DataFrame]:
    """The probabilities of phones that two speakers of every group say, and who lacks the rest."""
    counts = speech.token_counts
    lacking = (counts > 0).groupby(np.array(design.groups)[design.group]).sum() < 2
    if lacking.any().all():
        raise UserError("The groups have no phone in common. Give their lexicons one phone set.")
    frequencies = counts.div(counts.sum(axis=1), axis=0).sum()[~lacking.any()]
    pairs = lacking.rename_axis("group").T.stack()
    return frequencies / frequencies.sum(), pairs[pairs].index.to_frame(index=False)
