"""What the map follows: the speaker table, recording quality, transcripts and listeners."""

from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis import contrasts, evaluation
from accentkaldi.analysis.self_check import check_column
from accentkaldi.files import read_arrays, read_table
from accentkaldi.pipeline.stages.speaker_map.learning import transcribed
from accentkaldi.pipeline.stages.speaker_map.speakers import Speakers
from accentkaldi.pipeline.stages.speaker_map.tokens import PITCH
from accentkaldi.pipeline.stages.transcripts import WORDS


def self_check(speakers: Speakers, distances: np.ndarray) -> list[dict[str, Any]]:
    measured = {
        "recording quality": speakers.aligned.speakers["snr_db"],
        "voice pitch": np.log(read_arrays(speakers.run.out / PITCH)["pitch"]),
        "speaking rate": speakers.tempo,
    }
    table = pd.concat([speakers.table, pd.DataFrame(measured, speakers.names)], axis="columns")
    columns = (column for _, column in table.items())
    checks = (check_column(distances, column, speakers.run.settings.seed) for column in columns)
    return [check for check in checks if check]


def evaluate(
    speakers: Speakers,
    summary: dict[str, Any],
    acoustic: np.ndarray,
    distances: np.ndarray,
    learned: bool,
) -> None:
    speakers.add_figure(
        "map_faithfulness",
        summary["projection"]["faithfulness"],
        label="Distances on the flat map against the true ones",
        measure="r",
        protocol="all pairs of speakers",
    )
    if apart := np.triu(speakers.profiles.shared(speakers.profiles) == 0, 1).sum():
        speakers.notes.append(
            f"{apart} pairs of speakers have no sound in common. Their distances are guessed "
            "from how far each of the two is from the average speaker."
        )
    if speakers.run.settings.reference_speakers and not speakers.named_reference.any():
        speakers.notes.append(
            "No reference speaker could be aligned, so strength is measured from everyone."
        )
    if (speakers.run.out / WORDS).exists():
        _against_transcripts(speakers, acoustic, distances, learned)
    if (speakers.run.out / "data/ratings.csv").exists():
        _against_ratings(speakers, distances)


def _against_transcripts(
    speakers: Speakers, acoustic: np.ndarray, distances: np.ndarray, learned: bool
) -> None:
    rows, words = transcribed(speakers)
    reference, unused = words.mean(), "all transcribed pairs; the distance uses no transcripts"
    in_sample = "all transcribed pairs; the map learnt from these transcripts, so this flatters it"
    cases = [("map", "The map's distance", distances, in_sample if learned else unused)]
    if learned:
        cases.append(("acoustic", "The distance from the audio alone", acoustic, unused))
    for name, label, matrix, protocol in cases:
        ours = matrix[np.ix_(rows, rows)]
        speakers.add_figure(
            f"{name}_vs_transcripts",
            evaluation.correlation(ours, reference),
            label=f"{label} against transcript distance",
            measure="r",
            without_speaker_effects=evaluation.correlation_without_speaker_effects(ours, reference),
            protocol=protocol,
        )


def _against_ratings(speakers: Speakers, distances: np.ndarray) -> None:
    if not speakers.named_reference.any():
        speakers.notes.append(
            "Strength is compared with --ratings only given --reference-speakers."
        )
        return
    ratings = read_table(speakers.run.out / "data/ratings.csv").set_index("speaker")["rating"]
    ratings = ratings.reindex(speakers.names).to_numpy()
    rated = np.isfinite(ratings) & ~speakers.reference
    strength = contrasts.strength(distances, speakers.reference)[rated]
    value = evaluation.pearson(strength, ratings[rated])
    if np.isnan(value):
        speakers.notes.append(
            "Strength is not compared with the ratings: that needs three speakers with different "
            "ratings who are not reference speakers."
        )
        return
    speakers.add_figure(
        "strength_vs_ratings",
        value,
        label="Accent strength against the listeners' ratings",
        measure="r",
        ci=evaluation.pearson_interval(strength, ratings[rated], speakers.run.settings.seed),
        protocol=f"{rated.sum()} rated speakers who are not reference speakers; "
        "no rating was used to fit anything",
    )
