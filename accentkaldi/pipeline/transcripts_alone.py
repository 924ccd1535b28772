"""`accentkaldi transcripts`: distances, a tree and a map with no audio."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.analysis.projection import faithfulness, project
from accentkaldi.corpus.ipa import read_ipa
from accentkaldi.corpus.speakers import SpeakerFiles
from accentkaldi.corpus.text import read_text, split_words
from accentkaldi.errors import UserError
from accentkaldi.files import write_json, write_matrix, write_table, write_text
from accentkaldi.pipeline import directory
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.settings import Settings
from accentkaldi.pipeline.stages.transcripts.reference import (
    against_ratings,
    in_words,
    measure_words,
    strengths,
)
from accentkaldi.report.figures.common import MOST_LEAVES
from accentkaldi.report.transcript_figures import draw_transcript_map
from accentkaldi.report.trees import draw_dendrogram, newick

log = logging.getLogger(__name__)

MARKER = ".accentkaldi-transcripts"
MOST_SPEAKERS = 10_000


def run_transcripts(settings: Settings) -> None:
    if settings.ratings and not settings.reference_speakers:
        raise UserError("--ratings needs --reference-speakers, to measure accent strength from.")
    passage = split_words(read_text(settings.text)) if settings.text else None
    table = read_ipa(settings.corpus, passage)
    if not 2 <= len(table) <= MOST_SPEAKERS:
        raise UserError(f"Give from 2 to {MOST_SPEAKERS:,} transcripts, not {len(table):,}.")
    words, notes = measure_words(table, settings)
    distances = pd.DataFrame(words.mean(), words.speakers, words.speakers)
    files = SpeakerFiles(words.speakers, notes)
    speakers, figures = pd.DataFrame(index=distances.index), {}
    if settings.reference_speakers:
        reference = files.reference(settings.reference_speakers)["speaker"]
        speakers["strength"] = strengths(distances, reference)
        if settings.ratings:
            ratings = files.ratings(settings.ratings).set_index("speaker")["rating"]
            figures["transcripts_vs_ratings"] = against_ratings(
                distances, reference, ratings, settings.seed
            )
    if distances.isna().any(axis=None):
        notes.append("Speakers who share no word are drawn as far apart as any others.")
    with _claim(settings):
        _write(settings.out, distances, speakers, figures | {"notes": notes})
    for line in [*notes, *map(in_words, figures.values())]:
        log.info("  %s", line)
    log.info("Compared %d speakers. The results are in %s", len(table), settings.out)


@contextmanager
def _claim(settings: Settings) -> Iterator[None]:
    """Hold a new or empty folder, or one that this command filled before."""
    out = settings.out
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} holds other files. Give --out a new or empty folder.")
    with directory.claim(Run(settings)):
        (out / MARKER).touch()
        yield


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
        for path in pictures:
            path.unlink(missing_ok=True)
        log.info("  A tree of over %d speakers is not drawn. Open tree.nwk.", MOST_LEAVES)
