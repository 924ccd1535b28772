"""Align every utterance, and cut it into the phone tokens that later stages measure."""

import logging
from functools import cache
from pathlib import Path

from accentkaldi.corpus.utterances import Shard, SpokenWord, Utterance, into_shards
from accentkaldi.errors import UserError
from accentkaldi.files import (
    read_json,
    read_table,
    write_bytes,
    write_json,
    write_table,
    write_text,
)
from accentkaldi.kaldi.archives import write_alignments
from accentkaldi.kaldi.features import read_features, read_index
from accentkaldi.kaldi.final_alignment import FinalAligner
from accentkaldi.kaldi.lang import NOISE, Lang
from accentkaldi.kaldi.word_times import gather_times, read_times, write_times
from accentkaldi.pipeline.alignment.own_times import read_own_times
from accentkaldi.pipeline.alignment.phone_posteriors import PhonePosteriors
from accentkaldi.pipeline.clips.encoding import Encoding
from accentkaldi.pipeline.stage import HERE, Run, Stage, utterances_of
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_passage, read_utterances

log = logging.getLogger(__name__)

SHOWN = 10
FEWEST_TO_CHECK = 40  # speakers whom a phone classifier must have heard, to help judge a text
UNMEASURED = "none of its words is in the lexicon, in the measured text, and free of other voices"


def align(run: Run) -> None:
    """With no reference, the corpus decides the units in which speakers are compared."""
    from accentkaldi.model.tokens.alignment_files import write_ctm, write_textgrids
    from accentkaldi.model.tokens.units import tabulate

    units = run.reference.speakers.units if run.reference else None
    out, utterances = run.out, sorted(read_utterances(run.out), key=lambda u: (u.speaker, u.id))
    shards, given = into_shards(utterances), bool(run.settings.align_model)
    if not given and (out / paths.EXTRACTOR).exists():
        _prepare_posteriors(run, utterances)
    run.spread(paths.log(paths.ALI, "align"), _align_shard, shards, given=given)
    write_text(out / paths.ALI / "num_jobs", f"{len(shards)}\n")
    for name in ("final.mdl", "tree", "phones.txt", "cmvn_opts"):
        write_bytes(out / paths.ALI / name, (out / paths.MONO / name).read_bytes())

    times = gather_times(out / paths.ALI, utterances)
    results = {k: v for n, _ in shards for k, v in read_json(out / _results_file(n)).items()}
    words = {u: [w for w in times[u.id] if _is_measured(w, u)] for u in utterances if u.id in times}
    tokens = tabulate(words, {u: results[u.id] for u in words}, read_passage(out), units)
    measured = set(tokens.table["utterance"])
    faults = {u: results[u.id] for u in utterances if u.id not in measured}
    _report_skipped(
        out, {u: f if isinstance(f, str) else UNMEASURED for u, f in faults.items()}, bool(measured)
    )

    automatic = tokens.speakers.index.isin({u.speaker for u in utterances if u.automatic})
    speakers = tokens.speakers.assign(automatic_text=automatic).reset_index()
    for path, table in zip(paths.ALIGNED, (tokens.table, tokens.units, speakers), strict=True):
        write_table(out / path, table)
    spoken = {u: times[u.id] for u in utterances if u.id in measured}
    write_ctm(out / paths.CTM, spoken)
    write_textgrids(out / paths.TEXTGRIDS, spoken)
    found, said = sum(map(len, spoken.values())), sum(len(u.words) for u in spoken)
    summary = "  Aligned %d of %d utterances, and %d of their %d words."
    log.info(summary, len(spoken), len(utterances), found, said)


def read_aligner(out: Path, lang: Lang) -> FinalAligner:
    return FinalAligner.read(out / paths.MONO, out / paths.MFCC_CONFIG, lang, read_passage(out))


def _prepare_posteriors(run: Run, utterances: list[Utterance]) -> None:
    from accentkaldi.pipeline.extractors import checkpoint_of, read_extractor

    start = read_extractor(run.out)
    checkpoint = checkpoint_of(run.settings, start)
    if not (start and checkpoint and (classifier := start.front_end.classifier)):
        return
    if start.model.factors.speakers >= FEWEST_TO_CHECK:
        PhonePosteriors.prepare(Encoding(run, checkpoint), classifier, utterances)


def _is_measured(word: SpokenWord, utterance: Utterance) -> bool:
    start, end = utterance.start + word.start, utterance.start + word.end
    is_overlapped = any(a < end and start < b for a, b in utterance.overlaps)
    return NOISE not in word.pronunciation and not is_overlapped


def _results_file(shard: int) -> str:
    """Of each utterance: its signal-to-noise ratio and fit, or its fault."""
    return f"{paths.ALI}/results.{shard}.json"


def _align_shard(shard: Shard, given: bool) -> None:
    number, (lang, aligner, posteriors) = shard[0], _models()
    features, snr = (
        read_features(HERE / paths.MFCC, number),
        read_index(HERE / paths.MFCC, number)["snr_db"],
    )
    timed = (
        read_times(HERE / paths.SEED_TIMES, number) if given else read_own_times(HERE, number, lang)
    )
    found, results = {}, dict[str, object]()
    for u in utterances_of(shard):
        frames = features[u.id]
        if given or u.id in timed:
            outcome = aligner.follow(u.words, frames, timed.get(u.id))
        else:
            heard = posteriors(u, len(frames)) if posteriors else None
            only_to_check = bool(posteriors and not posteriors.classifier.aligns)
            outcome = aligner.find(u.words, frames, heard, u.automatic, only_to_check)
        if isinstance(outcome, str):
            results[u.id] = outcome
        else:
            found[u.id], results[u.id] = outcome[0], (snr[u.id], outcome[1])
    folder = HERE / paths.ALI
    write_alignments(folder / f"ali.{number}.ark", {k: a.transition_ids for k, a in found.items()})
    write_times(folder, number, {key: alignment.words for key, alignment in found.items()})
    write_json(HERE / _results_file(number), results, indent=None)


@cache
def _models() -> tuple[Lang, FinalAligner, PhonePosteriors | None]:
    lang = Lang.read(HERE / paths.LANG)
    return lang, read_aligner(HERE, lang), PhonePosteriors.read(HERE)


def _report_skipped(out: Path, faults: dict[Utterance, str], any_left: bool) -> None:
    import pandas as pd

    rows = [
        (u.file, (f"from {u.start:.1f} s: " if u.start else "") + fault)
        for u, fault in faults.items()
    ]
    earlier = read_table(out / paths.UNUSABLE).to_numpy().tolist()
    write_table(out / paths.SKIPPED, pd.DataFrame(earlier + rows, columns=["file", "reason"]))
    lines = [f"Skipped {file}: {reason}" for file, reason in rows[:SHOWN]]
    if not any_left:
        raise UserError("\n  ".join(["No recording could be aligned.", *lines]))
    for line in lines:
        log.warning("  %s", line)


STAGE = Stage(
    "align",
    "forced alignment",
    (align,),
    reads=(
        paths.UTTERANCES, paths.UNUSABLE, paths.LANG, paths.MFCC,
        paths.SEED_TIMES, paths.OWN_TIMES, paths.MONO, paths.EXTRACTOR,
    ),
    writes=(paths.ALI, paths.CTM, paths.TEXTGRIDS, paths.SKIPPED),
    drafts=(paths.TEXTGRIDS,),
)  # fmt: skip
