"""`accentkaldi transcripts`: distances, a tree and a map with no audio."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.projection import faithfulness, project
from accentkaldi.analysis.ratings import mean_distance, transcripts_against_ratings
from accentkaldi.corpus.tables.speaker_files import SpeakerFiles
from accentkaldi.corpus.text.words import read_passage
from accentkaldi.corpus.transcripts.ipa import read_ipa
from accentkaldi.errors import UserError
from accentkaldi.files import write_json, write_matrix, write_table, write_text
from accentkaldi.report.figures.common import MOST_LEAVES
from accentkaldi.report.trees import draw_dendrogram, newick
from accentkaldi.store import directory
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps
from accentkaldi.structures.figures import draw_transcript_map
from accentkaldi.structures.ipa_words import measure_words

log = logging.getLogger(__name__)

MARKER = ".accentkaldi-transcripts"
WRITES = (
    "distances.csv", "speakers.csv", "evaluation.json", "tree.nwk",
    "map.svg", "map.pdf", "tree.svg", "tree.pdf",
)  # fmt: skip
MOST_SPEAKERS = 10_000


def main(file: Path, out: Path, **options: Any) -> None:
    settings = Settings(file, out, **options)
    if settings.ratings and not settings.reference_speakers:
        raise UserError("--ratings needs --reference-speakers, to measure accent strength from.")
    passage = read_passage(settings.text, None) if settings.text else None
    table = read_ipa(file, passage)
    if not 2 <= len(table) <= MOST_SPEAKERS:
        raise UserError(f"Give from 2 to {MOST_SPEAKERS:,} transcripts, not {len(table):,}.")
    words, notes = measure_words(table, settings.phone_distances, settings.mfcc_config)
    distances = pd.DataFrame(words.mean(), words.speakers, words.speakers)
    files = SpeakerFiles(words.speakers, notes)
    speakers, evaluation = pd.DataFrame(index=distances.index), Evaluation(notes=notes)
    if settings.reference_speakers:
        reference = list(files.reference(settings.reference_speakers)["speaker"])
        speakers["strength"] = mean_distance(distances, reference)
        if settings.ratings:
            ratings = files.ratings(settings.ratings).set_index("speaker")["rating"]
            score = transcripts_against_ratings(distances, reference, ratings, settings.seed)
            evaluation.add("transcripts_vs_ratings", score)
    if distances.isna().any(axis=None):
        notes.append("Speakers who share no word are drawn as far apart as any others.")
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} holds other files. Give --out a new or empty folder.")
    with directory.lock(out), Stamps(out).replacing("transcripts", WRITES, inputs=None):
        (out / MARKER).touch()
        _write(out, distances, speakers, evaluation.document())
    for line in evaluation.lines():
        log.info("  %s", line)
    log.info("Compared %d speakers. The results are in %s", len(table), settings.out)


def _write(
    out: Path, distances: pd.DataFrame, speakers: pd.DataFrame, evaluation: dict[str, Any]
) -> None:
    names = list(distances.index)
    complete = np.nan_to_num(distances.to_numpy(), nan=distances.max(axis=None))
    linkage, positions = average_linkage(complete), project(complete)
    speakers[["x", "y"]] = positions
    write_matrix(out / "distances.csv", distances)
    write_table(out / "speakers.csv", speakers.reset_index(names="speaker"))
    write_json(out / "evaluation.json", evaluation)
    write_text(out / "tree.nwk", newick(linkage, names))
    fit = faithfulness(positions, complete)
    draw_transcript_map(speakers, fit, out / "map.svg", out / "map.pdf")
    pictures = out / "tree.svg", out / "tree.pdf"
    if len(names) <= MOST_LEAVES:
        draw_dendrogram(linkage, names, *pictures, axis="transcript distance")
    else:
        log.info("  A tree of over %d speakers is not drawn. Open tree.nwk.", MOST_LEAVES)
