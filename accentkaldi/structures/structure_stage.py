"""Adapt the passage HMM to each speaker, and compare their pronunciation structures."""

import pandas as pd

from accentkaldi.files import write_arrays, write_matrix
from accentkaldi.kaldi.features import stream_features
from accentkaldi.metrics.structure import absolute_distances, structural_distances
from accentkaldi.model.tokens.states import speaker_models, unit_statistics
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_sample
from accentkaldi.store.prepared import read_utterances

DISTANCES = {
    paths.distances("structure_d1"): structural_distances,
    paths.distances("structure_d2"): absolute_distances,
}


def make_structures(run: Run) -> None:
    tokens = read_sample(run.out)
    utterances = [u for u in read_utterances(run.out) if u.speaker in tokens.speakers.index]
    features = stream_features(run.out / paths.MFCC, utterances)
    statistics = unit_statistics(tokens, features)
    write_arrays(run.out / paths.STATE_STATISTICS, **vars(statistics))
    models, spoken = speaker_models(statistics, run.settings.map_weight)
    del statistics  # gigabytes in a large run
    names = tokens.speakers.index
    for path, distances in DISTANCES.items():
        write_matrix(run.out / path, pd.DataFrame(distances(models, spoken), names, names))


STAGE = Stage(
    "structure",
    "pronunciation structures",
    (make_structures,),
    fits=(make_structures,),
    reads=(paths.UTTERANCES, paths.SAMPLE, paths.MFCC, *paths.ALIGNED),
    writes=(paths.STRUCTURE, *DISTANCES),
    options=("map_weight",),
)
