"""Cross entropy (Ghorshi, Vaseghi and Yan) between single speakers, and between accent groups."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from accentkaldi.analysis.confounds import confound, text_bits, text_gaps
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.cross_entropy.aligned_frames import AlignedFrames
from accentkaldi.cross_entropy.compared_phones import (
    ComparedPhones,
    cepstral_phones,
    residual_phones,
)
from accentkaldi.cross_entropy.distances import Comparison
from accentkaldi.cross_entropy.group_lexicons import realign, tokens_of_groups
from accentkaldi.cross_entropy.group_models import read_mixtures, train_in_folder
from accentkaldi.cross_entropy.rankings import rank_dimensions, rank_phones
from accentkaldi.cross_entropy.speakers import cross_entropy_of_speakers
from accentkaldi.cross_entropy.trees import accent_tree, phone_trees
from accentkaldi.errors import first_few
from accentkaldi.files import write_json, write_matrix, write_table
from accentkaldi.kaldi.features import stream_features
from accentkaldi.pipeline.extractors import read_extractor
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.tokens.fitting import read_model
from accentkaldi.store import paths
from accentkaldi.store.inputs import (
    in_sample,
    read_members,
    read_sample,
    read_statistics,
    read_tokens,
)
from accentkaldi.store.prepared import read_utterances

log = logging.getLogger(__name__)


def measure(run: Run) -> None:
    tokens = read_sample(run.out)
    distances = cross_entropy_of_speakers(tokens, read_statistics(run.out), run.settings.map_weight)
    write_matrix(run.out / paths.distances("cross_entropy"), distances)
    notes = _between_groups(run, tokens.speakers.index) if run.settings.group_by else []
    for note in notes:
        log.info("  %s", note)
    write_json(run.out / paths.evaluation(paths.GROUPS), {"notes": notes})


def read_frames(out: Path, speakers: pd.Index) -> AlignedFrames:
    utterances = [u for u in read_utterances(out) if u.speaker in speakers]
    return AlignedFrames.of(
        tokens_of_groups(out), speakers, stream_features(out / paths.MFCC, utterances)
    )


def _between_groups(run: Run, speakers: pd.Index) -> list[str]:
    """Returns notes for the user."""
    random, members = np.random.default_rng(run.settings.seed), read_members(run.settings, speakers)
    design, left_out = members.plan(random)
    if (run.out / paths.SAMPLE).exists():
        left_out = {group: f"in the --sample, {why}" for group, why in left_out.items()}
    summary, notes = members.summary(design, left_out), members.notes(design, left_out)
    realign(run, members.group)
    if design:
        with threadpool_limits(1):  # its many small products are slower in threads
            comparison = _compare(run, design, random)
        within = [comparison.mean(comparison.by_draw, g, g).mean() for g in np.unique(design.group)]
        summary.loc[design.groups, "intra"] = within
        write_table(run.out / paths.ACCENTS / "unshared_phones.csv", comparison.unshared())
        if len(lacking := comparison.unshared()["phone"].unique()):
            notes.append(
                "The distance between two groups leaves out any phone that one of them does not "
                f"say. Some group lacks {first_few(lacking)}."
            )
    write_table(run.out / paths.ACCENTS / "groups.csv", summary.reset_index())
    return notes


def _compare(run: Run, design: Design, random: np.random.Generator) -> Comparison:
    """Write the results, and return the comparison that follows --features."""
    settings, tokens = run.settings, in_sample(run.out, read_tokens(run.settings))
    aligned = read_frames(run.out, design.speakers)
    common, *models = map(read_mixtures, _train_models(run, aligned, design))
    statistics = aligned.statistics(common)
    sounds = cepstral_phones(settings, tokens, aligned, common, statistics, design)
    comparison, tables = _tabulate(sounds, design, random)
    for name, table in tables.items():
        write_table(run.out / paths.ACCENTS / f"cepstral_{name}.csv", table)
    phonetic, cross_accent = phone_trees(models, statistics, design, random)

    if settings.uses_model:
        texts_differ = bool(text_gaps(aligned.tokens, design).any())
        # A context that only one group says has absorbed its accent in the run's own model.
        start = read_extractor(run.out) if texts_differ else None
        model = start.model.spelt_for(tokens) if start else read_model(run.out)
        sounds = residual_phones(model, tokens, design.speakers, texts_differ)
        comparison, tables = _tabulate(sounds, design, random)
    write_table(run.out / paths.ACCENT_DISTANCES, tables.pop("distances"))
    for name, table in tables.items():
        write_table(run.out / paths.ACCENTS / f"{name}.csv", table)
    trees = {
        "set_size": design.set_size,
        "set_sexes": design.quota,
        "accents": accent_tree(comparison, random),
        "phonetic": phonetic,
        "cross_accent": cross_accent,
    }
    write_json(run.out / paths.ACCENTS / "trees.json", trees)
    return comparison


def _tabulate(
    sounds: ComparedPhones, design: Design, random: np.random.Generator
) -> tuple[Comparison, dict[str, pd.DataFrame]]:
    counts = pd.crosstab(sounds.tokens["speaker"], sounds.tokens["phone"]).loc[design.speakers]
    comparison = Comparison.measure(sounds.phones, counts, design, random)
    text = text_bits(
        sounds.tokens, sounds.phones, sounds.regrouped, comparison.probabilities, design
    )
    distances = comparison.table(random)
    distances["confound"] = [
        confound(sounds.conditions, sounds.bits, text[a, b], design, a, b, distance)
        for (a, b), distance in zip(comparison.pairs, distances["adjusted"], strict=True)
    ]
    examples = sounds.tokens.groupby("phone")["word"].agg(lambda words: words.mode()[0])
    return comparison, {
        "distances": distances,
        "phones": rank_phones(comparison, examples, sounds.own_lexicon),
        "dimensions": rank_dimensions(comparison, sounds.dimensions),
    }


def _train_models(run: Run, aligned: AlignedFrames, design: Design) -> list[Path]:
    """The folder of the common model, and then that of each group's own."""
    common = f"{paths.GROUPS}/common"
    of_groups = [f"{paths.GROUPS}/mono{number + 1}" for number in range(len(design.groups))]
    index = pd.DataFrame({"group": design.groups, "folder": of_groups})
    write_table(run.out / paths.GROUPS / "models.csv", index)
    # The common model is blind to the groups, so its components favour none when they are alike.
    aligned.training_frames(np.ones(len(design.speakers)), design.set_size).write(run.out / common)
    for folder, weights in zip(of_groups, design.weights(), strict=True):
        aligned.training_frames(weights).write(run.out / folder)
    folders = [common, *of_groups]
    run.spread(paths.log(paths.GROUPS, "train"), train_in_folder, folders, seed=run.settings.seed)
    return [run.out / folder for folder in folders]


STAGE = Stage(
    "groups",
    "cross entropy between speakers and between accents",
    (measure,),
    fits=(measure,),
    reads=(
        paths.UTTERANCES, paths.SPEAKER_TABLE, paths.SAMPLE, paths.MFCC, paths.MONO,
        *paths.ALIGNED, paths.STRUCTURE, *paths.VECTORS, paths.AUGMENTED, paths.MODEL,
        paths.EXTRACTOR,
    ),
    # `mismatch` writes among these too, so its tables go when this stage is redone.
    writes=(paths.GROUPS, paths.ACCENTS, paths.ACCENT_DISTANCES, paths.distances("cross_entropy")),
    options=("group_by", "match", "features", "lexicons", "map_weight", "seed"),
)  # fmt: skip
