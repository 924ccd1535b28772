"""Cross entropy (Ghorshi, Vaseghi and Yan) between single speakers, and between accent groups."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.analysis.accent_distances import Comparison, shared_phones
from accentkaldi.analysis.accent_rankings import rank_dimensions, rank_phones
from accentkaldi.analysis.accent_trees import accent_tree, phone_trees
from accentkaldi.analysis.members import Members
from accentkaldi.analysis.speaker_sets import Design
from accentkaldi.errors import first_few
from accentkaldi.files import write_json, write_matrix, write_table
from accentkaldi.kaldi.features import stream_features
from accentkaldi.kaldi.group_models import read_mixtures, train_on_examples
from accentkaldi.pipeline.group_lexicons import realign, tokens_of_groups
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.inputs import (
    read_alignments,
    read_independent_speakers,
    read_speaker_table,
    read_statistics,
)
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings
from accentkaldi.tokens.speech import Speech
from accentkaldi.tokens.states import cross_entropy_of_speakers

log = logging.getLogger(__name__)


def measure(run: Run) -> None:
    tokens = read_alignments(run.out)
    distances = cross_entropy_of_speakers(tokens, read_statistics(run.out), run.settings.map_weight)
    write_matrix(run.out / paths.distances("cross_entropy"), distances)
    notes = _between_groups(run, tokens.speakers.index) if run.settings.group_by else []
    for note in notes:
        log.info("  %s", note)
    write_json(run.out / paths.evaluation(paths.GROUPS), {"notes": notes})


def read_members(settings: Settings, speakers: pd.Index) -> Members:
    speakers = speakers.intersection(read_independent_speakers(settings.out), sort=False)
    return Members.of(read_speaker_table(settings.out), settings.group_column or "", speakers)


def read_speech(out: Path, speakers: pd.Index) -> Speech:
    utterances = [u for u in read_utterances(out) if u.speaker in speakers]
    return Speech.of(tokens_of_groups(out), speakers, stream_features(out / paths.MFCC, utterances))


def _between_groups(run: Run, speakers: pd.Index) -> list[str]:
    """Returns notes for the user."""
    random, members = np.random.default_rng(run.settings.seed), read_members(run.settings, speakers)
    design, left_out = members.plan(random)
    summary, notes = members.summary(design, left_out), members.notes(design, left_out)
    realign(run, members.group)
    if design:
        comparison, unshared = _compare(run, read_speech(run.out, design.speakers), design, random)
        summary.loc[design.groups, "intra"] = comparison.by_draw.mean(0).diagonal()
        if len(unshared):
            names = first_few(unshared["phone"].unique())
            notes.append(
                f"Accent distances leave out the phones that some group does not say: {names}."
            )
    write_table(run.out / paths.ACCENTS / "groups.csv", summary.reset_index())
    return notes


def _compare(
    run: Run, speech: Speech, design: Design, random: np.random.Generator
) -> tuple[Comparison, pd.DataFrame]:
    """Write the results. Returns the comparison, and the phones that some group lacks."""
    probabilities, unshared = shared_phones(speech.token_counts, design)
    common, *models = map(read_mixtures, _train_models(run, speech, design))
    phones = speech.statistics(common)
    comparison = Comparison.measure(phones, probabilities, design, random)
    phonetic, cross_accent = phone_trees(models, phones, design, random)
    trees = {
        "set_size": design.set_size,
        "set_sexes": design.quota,
        "accents": accent_tree(comparison, random),
        "phonetic": phonetic,
        "cross_accent": cross_accent,
    }
    examples = speech.tokens.groupby("phone")["word"].agg(lambda words: words.mode()[0])
    own_lexicon = {group for group in run.settings.lexicons if group}
    ranking = rank_phones(comparison, probabilities, examples, own_lexicon)

    folder = run.out / paths.ACCENTS
    write_table(run.out / paths.ACCENT_DISTANCES, comparison.table(random))
    write_table(folder / "phones.csv", ranking)
    write_table(folder / "dimensions.csv", rank_dimensions(comparison))
    write_table(folder / "unshared_phones.csv", unshared)
    write_json(folder / "trees.json", trees)
    return comparison, unshared


def _train_models(run: Run, speech: Speech, design: Design) -> list[Path]:
    """The folder of the common model, and then that of each group's own."""
    common = f"{paths.GROUPS}/common"
    own = [f"{paths.GROUPS}/mono{number + 1}" for number in range(len(design.groups))]
    index = pd.DataFrame({"group": design.groups, "folder": own})
    write_table(run.out / paths.GROUPS / "models.csv", index)
    # The common model is blind to the groups, so its components favour none when they are alike.
    speech.examples(np.ones(len(design.speakers)), design.set_size).write(run.out / common)
    for folder, weights in zip(own, design.weights(), strict=True):
        speech.examples(weights).write(run.out / folder)
    folders = [common, *own]
    run.spread(paths.log(paths.GROUPS, "train"), train_on_examples, folders, seed=run.settings.seed)
    return [run.out / folder for folder in folders]


STAGE = Stage(
    "groups",
    "cross entropy between speakers and between accents",
    measure,
    reads=(
        *(paths.UTTERANCES, paths.SPEAKER_TABLE, paths.MFCC, paths.MONO),
        *(*paths.ALIGNED, paths.STRUCTURE),
    ),
    # `mismatch` writes among these too, so its tables go when this stage is redone.
    writes=(paths.GROUPS, paths.ACCENTS, paths.ACCENT_DISTANCES, paths.distances("cross_entropy")),
    options=("group_by", "lexicons", "map_weight", "seed"),
)
