"""`accentkaldi identify`: accent, strength and vectors, with no text and no training."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.tables.speaker_files import speaker_facts
from accentkaldi.corpus.utterances import as_key
from accentkaldi.errors import UserError, first_few, printable
from accentkaldi.files import has_record
from accentkaldi.grouping import grouped, in_batches
from accentkaldi.model.extractors.extractor import BUILTIN, OTHER, Extractor
from accentkaldi.model.extractors.identification import LEAST_SECONDS, identify
from accentkaldi.model.storage import records, schema
from accentkaldi.model.tokens.flags import LITTLE_SPEECH
from accentkaldi.pipeline.clips.summaries import read_summary, summarise
from accentkaldi.pipeline.extractors import checkpoint_for
from accentkaldi.pipeline.jobs import tickets
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import directory, paths
from accentkaldi.store.identified import FILES, Identified
from accentkaldi.store.migration import open_reference
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)

BLOCK = 2000  # utterances whose summaries are read at once
MOST_COMPARED, MOST_PRINTED = 6, 200  # speakers
UNSURE, LEAST_PROBABILITY = "unsure", 0.5


def main(corpus: Sequence[Path], out: Path | None, reference: Path | None, **options: Any) -> None:
    if not out and options.get("cmd", "local") != "local":
        raise UserError("--cmd needs an --out that the jobs can reach.")
    if out and has_record(out):
        raise UserError(f"{out} holds the results of `run` or `place`. Choose another --out.")
    extractor = _extractor(reference)
    with TemporaryDirectory(prefix="accentkaldi-") as scratch:
        settings = Settings(corpus[0], out or Path(scratch), **options).absolute()
        findings = Findings()
        clips = _list(corpus, settings, findings)
        with directory.lock(settings.out):
            tickets.stop_old_jobs(settings.out)
            found = _identify(Run(settings), extractor, clips, findings)
    for line in [*findings.notes, *findings.skipped_lines(most=5)]:
        log.warning("%s", line)
    standard = "The reference's standard speakers" if reference else "Americans"
    log.info("%s have a strength of 1. Intervals are 95%%. Pauses are not counted.", standard)
    print("\n".join(map(printable, _lines(found, extractor, everyone=not out))))


def _extractor(reference: Path | None) -> Extractor:
    if not reference:
        return schema.load_extractor(BUILTIN)
    extractor = open_reference(reference).extractor
    if not extractor.front_end.classifier:
        raise UserError(
            f"The reference {reference} cannot measure speech with no text, since it has no phone "
            "classifier. Make it again, with a speech model's --features, or use `place`."
        )
    if not extractor.accents:
        log.warning("The reference has no groups that it can tell apart, so no accent is named.")
    return extractor


def _list(corpora: Sequence[Path], settings: Settings, findings: Findings) -> list[Clip]:
    """Several recordings of one name are told apart by their paths."""
    listed = {}
    for path in dict.fromkeys(corpora):
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        if len(corpora) > 1 and (path / "wav.scp").exists():
            raise UserError("Give one Kaldi data directory, which combine_data.sh can make.")
        request = replace(settings, corpus=path.resolve()).request(None)
        listed[path] = list_corpus(replace(request, ignore_texts=True), findings)
    findings.stop_at_mistakes()
    places = Counter(name for clips in listed.values() for name in {clip.speaker for clip in clips})
    return [
        clip if places[clip.speaker] == 1 else replace(clip, speaker=f"{path}: {clip.speaker}")
        for path, clips in listed.items()
        for clip in clips
    ]


def _identify(run: Run, extractor: Extractor, clips: list[Clip], findings: Findings) -> Identified:
    model, stamps = extractor.front_end.speech_model, Stamps(run.out)
    assert model
    checkpoint = checkpoint_for(model, run.settings.neural_model)
    records.save(extractor, schema.EXTRACTOR, run.out / paths.EXTRACTOR)
    files = summarise(run, checkpoint, clips)
    keys, parts = _keys(clips), []
    for block in _blocks(clips):
        rows, summaries = [], []
        for clip in block:
            if isinstance(read := read_summary(files[clip]), str):
                findings.skip(clip.label, read)
            else:
                rows.append((keys[clip], clip.speaker, clip.name, clip.start, read[1]))
                summaries.append(read[0])
        if rows:
            columns = ["utterance", "speaker", "recording", "start", "duration"]
            listed = pd.DataFrame(rows, columns=columns).set_index("utterance")
            speakers, _, vectors, _ = identify(extractor, summaries, listed["speaker"])
            utterances, _, of_utterances, _ = identify(extractor, summaries, listed.index)
            parts.append((speakers, listed.join(utterances), vectors, of_utterances))
    if not parts:
        raise UserError("\n  ".join(["No recording can be used.", *findings.skipped_lines(5)]))

    speakers, utterances, vectors, of_utterances = map(pd.concat, zip(*parts, strict=True))
    sexes = speaker_facts(clips, []).filter(["sex"])
    skipped = pd.DataFrame(sorted(findings.skipped), columns=["file", "reason"])
    speakers = _flagged(speakers).join(sexes).rename_axis("speaker")
    found = Identified(speakers, _flagged(utterances), vectors, of_utterances, skipped)
    with stamps.replacing("identify", FILES, inputs=None):
        found.write(run.out)
    return found


def _keys(clips: list[Clip]) -> dict[Clip, str]:
    """A Kaldi directory's own ids, or else the recordings' names."""
    names = {c: c.key or f"{c.name}-{c.segment}".removesuffix("-") for c in clips}
    counts = Counter(names.values())
    return {
        clip: as_key(name if counts[name] == 1 else f"{clip.speaker}-{name}-{clip.start:.2f}")
        for clip, name in names.items()
    }


def _blocks(clips: list[Clip]) -> Iterator[list[Clip]]:
    """Of whole speakers."""
    speakers = grouped(sorted(clips, key=lambda clip: clip.speaker), lambda clip: clip.speaker)
    return (list(chain(*block)) for block in in_batches(speakers.values(), len, BLOCK))


def _flagged(table: pd.DataFrame) -> pd.DataFrame:
    unsure = table["probability"] < LEAST_PROBABILITY
    flags = np.select([table["seconds"] < LEAST_SECONDS, unsure], [LITTLE_SPEECH, UNSURE], "")
    return table.assign(flags=flags, clarity=table.pop("clarity"))


def _lines(found: Identified, extractor: Extractor, everyone: bool) -> Iterator[str]:
    speakers = found.speakers
    shown = speakers if everyone else speakers.head(MOST_PRINTED)
    low, high = (shown[f"strength_{end}"].map("{:.2f}".format) for end in ("low", "high"))
    table = shown[["accent", "probability", "strength"]].assign(
        interval=(low + " to " + high).where(shown["strength"].notna()),
        seconds=shown["seconds"].map("{:.1f}".format),
        flags=shown["flags"],
    )
    table = table.reset_index().map(lambda cell: printable(cell) if isinstance(cell, str) else cell)
    text = table.to_string(index=False, na_rep="-", float_format="{:.2f}".format)
    yield from map(str.rstrip, text.splitlines())
    if len(shown) < len(speakers):
        counts = speakers["accent"].value_counts()
        yield f"All {len(speakers)} are in speakers.csv: " + first_few(
            (f"{count} {accent}" for accent, count in counts.items()), 20
        )
    heard = speakers[speakers["seconds"] >= LEAST_SECONDS]
    if extractor.accents and 1 < len(heard) <= MOST_COMPARED:
        same = extractor.accents.same_accent(
            found.embeddings.loc[heard.index].to_numpy(), heard["clarity"].to_numpy()
        )
        accent = heard["accent"].to_numpy()
        same = np.equal.outer(accent, accent) & (same | (accent != OTHER))
        pairs = [heard.index[[a, b]] for a, b in combinations(range(len(heard)), 2) if same[a, b]]
        yield ""
        yield from (f"{a} and {b} seem to have the same accent." for a, b in pairs)
        if not pairs:
            yield "No two of them clearly have the same accent."
