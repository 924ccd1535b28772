"""`accentkaldi enroll`: teach an extractor a lab's own accents, from labelled audio alone."""

import logging
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.accent_id import steps
from accentkaldi.accent_id.excerpts import stretches
from accentkaldi.accent_id.hearing import Hearing
from accentkaldi.accent_id.identifier import Identifier
from accentkaldi.accent_id.jobs import cached_work
from accentkaldi.accent_id.listing import account_for, list_clips
from accentkaldi.accent_id.work import Step, Work, sounding_pieces
from accentkaldi.corpus.audio import signal
from accentkaldi.corpus.audio.cutting import RATE
from accentkaldi.corpus.audio.decoding import Audio
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.tables.speaker_files import SpeakerFiles, speaker_facts
from accentkaldi.errors import UserError, first_few, printable
from accentkaldi.files import write_table
from accentkaldi.grouping import grouped
from accentkaldi.model.back_end import FEWEST_SPEAKERS, OTHER, SPEAKERS_TO_REFIT, held_out_log_odds
from accentkaldi.model.extractors import enrolment
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.extractors.identification import LEAST_SECONDS, Summary
from accentkaldi.model.storage import records, schema
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import directory, paths
from accentkaldi.store.identified import NO_ACCENT
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)

SPEAKER_SECONDS = 60  # more of one voice adds next to nothing
SKIPPED = "skipped.csv"
FILES = (records.DESCRIPTION, records.ARRAYS, records.NOTICE, paths.ENROLLED, SKIPPED)

Examples = list[tuple[str, Summary]]  # each with its speaker


def main(corpus: Path, out: Path, extractor: str, **options: Any) -> None:
    directory.check_owner(out, "enroll")
    settings, findings = Settings(corpus, out, **options).absolute(), Findings()
    identifier = Identifier(
        extractor, device="cpu", threads=settings.nj, neural_model=settings.neural_model
    )
    start = identifier.extractor
    if start.is_too_small:
        raise UserError(start.lacks)
    log.info("%s", start.licence)
    clips = list_clips([corpus], settings, findings)
    labels = _labels(clips, settings, findings)
    accents = _common(labels[labels != ""], start, findings)
    with cached_work(Run(settings), identifier) as work:
        labelled = [clip for clip in clips if clip.speaker in accents.index]
        hearing = identifier.hear(labelled, work, SPEAKER_SECONDS)
        account_for(hearing, findings)
        heard = _whole_speakers(hearing)
        if len(lost := accents.index.difference([speaker for speaker, _ in heard])):
            note = "Left out, as no second of speech that is surely theirs could be used"
            findings.notes.append(f"{note}: {first_few(lost)}.")
        accents = _common(accents.drop(lost), start, findings)
        heard = [pair for pair in heard if pair[0] in accents.index]
        if len(accents) >= SPEAKERS_TO_REFIT or not start.back_end:
            heard += [pair for pair in _pieces(hearing, work) if pair[0] in accents.index]

        speakers, summaries = zip(*heard, strict=True)
        points = enrolment.as_points(start, summaries)
        examples = accents[list(speakers)].reset_index().assign(corpus="")
        taught = enrolment.enrolled(start, points, examples, enrolment.PARAMETERS)
        table = _held_out(start, taught, points, examples)
        everyone = labels.reset_index().merge(table, "left")  # those left out are named nothing
        with Stamps(settings.out).replacing("enroll", FILES, inputs=None):
            schema.save_extractor(taught, settings.out)
            write_table(settings.out / paths.ENROLLED, everyone)
            write_table(settings.out / SKIPPED, findings.skipped_table())
    for line in [*findings.notes, *findings.skipped_lines(most=5)]:
        log.warning("%s", line)
    right = (table["accent"] == table["named"]).groupby(table["accent"]).agg(["sum", "size"])
    for accent, (named, size) in right.iterrows():
        print(printable(f"{accent}: {named} of {size} speakers are named when they are held out."))
    print(printable(f"To use these accents: accentkaldi identify --extractor {out} RECORDINGS"))


def _labels(clips: list[Clip], settings: Settings, findings: Findings) -> pd.Series:
    """Each speaker's accent, which may be empty."""
    files = SpeakerFiles({clip.speaker for clip in clips}, findings.notes)
    table = files.table(settings.speakers, speaker_facts(clips, findings.notes))
    table = table.set_index("speaker").fillna("")
    if (column := settings.group_column) not in table:
        has = f"It has {first_few(table, 20)}." if len(table.columns) else "It has no columns."
        raise UserError(
            f"The speaker table has no {column}. {has} Give --speakers a table that has it, or "
            f"say where the paths have it, as in --layout '{{{column}}}/{{speaker}}'."
        )
    accents = table[column].astype(str).rename("accent")
    if len(blank := accents.index[accents == ""]):
        findings.notes.append(f"Left out, with no {column}: {first_few(blank)}.")
    if reserved := sorted(set(accents) & {NO_ACCENT, "speaker"}):
        raise UserError(f"The results give {reserved[0]} another meaning. Rename that {column}.")
    return accents


def _common(accents: pd.Series, start: Extractor, findings: Findings) -> pd.Series:
    """Those that have enough speakers. A PLDA cannot be fitted to one accent, but can take one."""
    sizes, fewest = accents.value_counts(), 1 if start.back_end else 2
    rare = sizes[sizes < FEWEST_SPEAKERS]
    counts = first_few(f"{accent} has {size}" for accent, size in rare.items())
    if len(sizes.index.difference([*rare.index, OTHER])) < fewest:
        needed = "an accent" if fewest == 1 else "two accents"
        message = f"Enrolling needs {needed} with {FEWEST_SPEAKERS} speakers, besides {OTHER}."
        causes = [*findings.notes, *findings.skipped_lines(most=5)]
        raise UserError("\n  ".join([message + f" Here {counts}." * bool(counts), *causes]))
    if len(rare):
        findings.notes.append(f"Left out, with under {FEWEST_SPEAKERS} speakers: {counts}.")
    return accents[~accents.isin(rare.index)]


def _whole_speakers(hearing: Hearing) -> Examples:
    heard = grouped((u for u, parts in hearing.speech.items() if parts), lambda u: u.speaker)
    wholes = {name: Summary.joined([*map(hearing.summary, own)]) for name, own in heard.items()}
    return [(name, whole) for name, whole in wholes.items() if whole.seconds >= LEAST_SECONDS]


def _pieces(hearing: Hearing, work: Work) -> Examples:
    step = Step("pieces", steps.ACCENTS.compute, _short_pieces, encodes=True)
    found = work(step, stretches(hearing.speech)).items()
    pieces = ((clip.speaker, steps.as_summary([p])) for clip, own in found for p in own if p)
    return [(speaker, piece) for speaker, piece in pieces if piece.seconds >= LEAST_SECONDS]


def _short_pieces(clip: Clip, audio: Audio) -> Iterator[np.ndarray]:
    for samples in sounding_pieces(clip, audio):
        for piece in enrolment.short_pieces(samples, RATE):
            yield piece
            if enrolment.is_augmented(seed := zlib.crc32(piece.tobytes())):
                copy = enrolment.degraded(piece, RATE, seed)
                yield signal.normalise(copy, RATE) / np.float32(2**15)


def _held_out(
    start: Extractor, taught: Extractor, points: np.ndarray, examples: pd.DataFrame
) -> pd.DataFrame:
    """What each speaker is named without their own label. Their first example is their whole."""
    assert taught.back_end
    log_odds = held_out_log_odds(start.vectors_by, points, examples, enrolment.PARAMETERS)
    chances = taught.back_end.probabilities(log_odds)
    table = examples.assign(named=chances.idxmax(axis=1), probability=chances.max(axis=1))
    return table.drop(columns="corpus").drop_duplicates("speaker")
