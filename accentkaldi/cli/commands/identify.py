"""`accentkaldi identify`: accent, strength and vectors, with no text and no training."""

import logging
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from accentkaldi.accent_id import error_rates, tables
from accentkaldi.accent_id.identifier import Identifier
from accentkaldi.accent_id.jobs import cached_work
from accentkaldi.accent_id.listing import account_for, clip_keys, list_clips
from accentkaldi.corpus.listing import Findings
from accentkaldi.errors import UserError, first_few, printable
from accentkaldi.model.back_end import OTHER
from accentkaldi.model.extractors.extractor import SHIPPED, Extractor
from accentkaldi.model.extractors.identification import LEAST_SECONDS, same_accent
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import directory
from accentkaldi.store.identified import ERRORS, FILES, Identified
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)

MOST_COMPARED, MOST_PRINTED = 6, 200  # speakers


def main(
    corpus: Sequence[Path],
    out: Path | None,
    extractor: str,
    per_speaker: float | None,
    one_speaker: bool,
    all_english: bool,
    **options: Any,
) -> None:
    _check(out, per_speaker, options)
    with TemporaryDirectory(prefix="accentkaldi-") as scratch:
        settings = Settings(corpus[0], out or Path(scratch), **options).absolute()
        identifier = Identifier(
            extractor,
            one_speaker=one_speaker,
            all_english=all_english,
            device="cpu",  # GPUs are given to jobs
            threads=settings.nj,
            neural_model=settings.neural_model,
        )
        log.info("%s", identifier.extractor.licence)
        found, points = _identify(corpus, settings, identifier, per_speaker)
    if identifier.extractor.lacks:
        log.warning("%s", identifier.extractor.lacks)
    standard = "Americans" if extractor in SHIPPED else "The extractor's standard speakers"
    if identifier.extractor.scorer:
        log.info("%s have a strength of 1. Intervals are 95%%. Pauses are not counted.", standard)
    lines = [*_table(found, everyone=not out), *_verdicts(found, points, identifier.extractor)]
    print("\n".join(map(printable, lines)))


def _check(out: Path | None, per_speaker: float | None, options: dict[str, Any]) -> None:
    if not out and options.get("cmd", "local") != "local":
        raise UserError("--cmd needs an --out that the jobs can reach.")
    if not out and options.get("hypotheses"):
        raise UserError("--hypotheses needs an --out for the tables of errors.")
    if out:
        directory.check_owner(out, "identify")
    if per_speaker is not None and not per_speaker > LEAST_SECONDS:
        raise UserError(f"--per-speaker must be more than {LEAST_SECONDS:g} second. Try 60.")


def _identify(
    corpora: Sequence[Path], settings: Settings, identifier: Identifier, per_speaker: float | None
) -> tuple[Identified, pd.DataFrame]:
    findings, out, errors = Findings(), settings.out, None
    # nnet3 needs an ivector for each speed-perturbed copy too.
    clips = list_clips(corpora, settings, findings, keep_copies=True)
    if settings.hypotheses:
        errors = error_rates.count_errors(settings.hypotheses, clips, findings)
    with cached_work(Run(settings), identifier) as work:
        hearing = identifier.hear(clips, work, per_speaker)
        account_for(hearing, findings)
        if not hearing.speech:
            raise UserError("\n  ".join(["No recording can be used.", *findings.skipped_lines(5)]))
        keys = clip_keys([*hearing.speech, *hearing.skipped, *hearing.divided])
        found, points = tables.tabulate(identifier.extractor, hearing, keys, findings)
        with Stamps(out).replacing("identify", FILES, inputs=None):
            found.write(out, tables.listed_ids(hearing, keys, settings.corpus))
            if errors is not None:
                rates = error_rates.write_errors(out / ERRORS, errors, found.speakers["accent"])
                by_accent = (f"{name} {100 * rate:.1f}%" for name, rate in rates["wer"].items())
                log.info("Word error rates: %s.", first_few(by_accent, 20))
    for line in [*findings.notes, *findings.skipped_lines(most=5)]:
        log.warning("%s", line)
    return found, points


def _table(found: Identified, everyone: bool) -> Iterator[str]:
    speakers = found.speakers
    shown = speakers if everyone else speakers.head(MOST_PRINTED)
    low, high = (shown[f"strength_{end}"].map("{:.2f}".format) for end in ("low", "high"))
    flags = shown["flags"].copy()
    for name in flags.index[flags == tables.UNSURE]:
        others = found.probabilities.loc[name].drop(speakers["accent"][name])
        flags[name] += f"; next is {others.idxmax()}, at {others.max():.2f}"
    table = shown[["accent", "probability", "strength"]].assign(
        interval=(low + " to " + high).where(shown["strength"].notna()),
        seconds=shown["seconds"].map("{:.1f}".format),
        flags=flags,
    )
    table = table.reset_index().map(lambda cell: printable(cell) if isinstance(cell, str) else cell)
    text = table.to_string(index=False, na_rep="-", float_format="{:.2f}".format)
    yield from map(str.rstrip, text.splitlines())
    if len(shown) < len(speakers):
        counts = speakers["accent"].value_counts()
        yield f"All {len(speakers)} are in speakers.csv: " + first_few(
            (f"{count} {accent}" for accent, count in counts.items()), 20
        )


def _verdicts(found: Identified, points: pd.DataFrame, extractor: Extractor) -> Iterator[str]:
    accent = found.speakers["accent"].dropna()

    def are_alike(a: str, b: str) -> bool:
        """Two who are not surely named may still share an accent."""
        [probability] = same_accent(extractor, points.loc[[a]], points.loc[[b]])
        is_named = accent[a] != OTHER and (found.speakers["flags"][[a, b]] != tables.UNSURE).all()
        return accent[a] == accent[b] and (is_named or probability > 0.5)

    if 1 < len(accent) <= MOST_COMPARED:
        pairs = [pair for pair in combinations(accent.index, 2) if are_alike(*pair)]
        yield ""
        yield from (f"{a} and {b} seem to have the same accent." for a, b in pairs)
        if not pairs:
            yield "No two of them clearly have the same accent."
