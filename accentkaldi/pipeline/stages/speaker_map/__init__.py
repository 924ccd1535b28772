"""Measure every speaker against every other, and draw the map, tree and clusters from that.

For `place`, the old speakers come first, and all that was fitted is read from the base.
"""

import logging

from accentkaldi.corpus.utterances import UTTERANCES
from accentkaldi.files import write_json
from accentkaldi.pipeline.aligned import ALIGNED
from accentkaldi.pipeline.run import Run, Stage

log = logging.getLogger(__name__)


def make_map(run: Run) -> None:
    from accentkaldi.pipeline.stages.speaker_map import checks, describe, grouping, learning
    from accentkaldi.pipeline.stages.speaker_map.acoustic import acoustic_profiles
    from accentkaldi.pipeline.stages.speaker_map.speakers import measure

    speakers = measure(run)
    profiles = acoustic_profiles(speakers)
    acoustic = speakers.write_distances(
        f"distances/{run.settings.features}.csv", profiles[speakers.new].distances(profiles)
    )
    improved = learning.learn(speakers, profiles)
    rows = improved[speakers.new].distances(improved) if improved else acoustic[speakers.new]
    distances = speakers.write_distances("speaker_distances.csv", rows)

    groups = grouping.predict_groups(speakers)
    summary = describe.describe(speakers, improved or profiles, distances, groups)
    if not run.base:
        summary["self_check"] = checks.self_check(speakers, distances)
        checks.evaluate(speakers, summary, acoustic, distances, learned=bool(improved))
    summary |= {"method": run.settings.features, "learned": bool(improved)}
    write_json(run.out / describe.SUMMARY, summary)
    evaluation = speakers.figures | {"notes": speakers.notes}
    write_json(run.out / "exp/speaker_map/evaluation.json", evaluation)
    for note in speakers.notes:
        log.info("  %s", note)


STAGE = Stage(
    "speaker distances, map and tree",
    make_map,
    reads=(
        *(UTTERANCES, *ALIGNED, "exp/mfcc", "exp/neural/tokens.npy", "exp/transcripts/words.npz"),
        *(f"data/{table}.csv" for table in ("speakers", "ratings", "reference_speakers")),
    ),
    writes=(
        *("exp/speaker_map", "results/map", "results/speaker_open/best.csv"),
        *(f"results/{table}.csv" for table in ("speaker_distances", "speakers", "tokens")),
        *(f"results/distances/{method}.csv" for method in ("wav2vec2", "mfcc", "predicted_ipa")),
    ),
    options=("features", "group_by", "clusters", "seed"),
)
