"""Cross entropy (Ghorshi, Vaseghi and Yan) between single speakers, and between accent groups."""

import logging

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import UTTERANCES
from accentkaldi.files import write_json, write_matrix, write_table
from accentkaldi.metrics.cross_entropy import speaker_cross_entropy
from accentkaldi.metrics.gaussians import Statistics
from accentkaldi.pipeline.aligned import ALIGNED, Aligned, read_aligned
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.stages.groups.accents import ACCENTS, measure_accents
from accentkaldi.pipeline.stages.groups.members import Members
from accentkaldi.pipeline.stages.groups.own_lexicons import realign, tokens_of_groups
from accentkaldi.pipeline.stages.groups.speech import Speech
from accentkaldi.pipeline.stages.structure import common_model, read_statistics
from accentkaldi.pipeline.viterbi import MONO

log = logging.getLogger(__name__)


def measure(run: Run) -> None:
    aligned = read_aligned(run.out)
    distances = _between_speakers(run, aligned)
    write_matrix(run.out / "results/distances/cross_entropy.csv", distances)
    notes = _between_groups(run, aligned) if run.settings.group_by else []
    for note in notes:
        log.info("  %s", note)
    write_json(run.out / "exp/groups/evaluation.json", {"notes": notes})


def _between_speakers(run: Run, aligned: Aligned) -> pd.DataFrame:
    """Section 2.1, with one MAP-adapted Gaussian for each state of each phone."""
    by_unit = read_statistics(run.out)
    frequencies = aligned.tokens["phone"].value_counts(normalize=True).sort_index()
    of_phone = np.equal.outer(frequencies.index.to_numpy(), aligned.units["phone"].to_numpy())
    parts = vars(by_unit).values()
    by_phone = Statistics(*(np.stack([p[:, units].sum(1) for units in of_phone], 1) for p in parts))
    models = by_phone.adapt(common_model(by_phone), run.settings.map_weight)
    distances = speaker_cross_entropy(models, by_phone.count.any(-1), frequencies.to_numpy())
    return pd.DataFrame(distances, aligned.speakers.index, aligned.speakers.index)


def _between_groups(run: Run, aligned: Aligned) -> list[str]:
    random = np.random.default_rng(run.settings.seed)
    members = Members.read(run, aligned.speakers.index)
    design, left_out = members.plan(random)
    summary, notes = members.summary(design, left_out), members.notes(design, left_out)
    realign(run, members.group)
    if design:
        speech = Speech.read(run.out, tokens_of_groups(run.out, aligned), design.speakers)
        comparison, more_notes = measure_accents(run, speech, design, random)
        summary.loc[design.groups, "intra"] = comparison.by_draw.mean(0).diagonal()
        notes += more_notes
    write_table(run.out / ACCENTS / "groups.csv", summary.reset_index())
    return notes


STAGE = Stage(
    "cross entropy between speakers and between accents",
    measure,
    reads=(UTTERANCES, "data/speakers.csv", "exp/mfcc", MONO, *ALIGNED, "exp/structure"),
    writes=(
        "exp/groups",
        "results/accents",
        "results/accent_distances.csv",
        "results/distances/cross_entropy.csv",
    ),
    options=("group_by", "lexicons", "map_weight", "seed"),
    wanted=lambda run: run.base is None,
)
