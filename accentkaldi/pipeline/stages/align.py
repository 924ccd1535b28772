"""Align every utterance, and cut it into the phone tokens that later stages measure."""

import logging
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from accentkaldi.kaldi.word_times import Times, gather_times, read_times, write_times
from accentkaldi.pipeline.own_times import read_own_times
from accentkaldi.pipeline.stage import HERE, Run, Stage, utterances_of
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_passage, read_utterances

if TYPE_CHECKING:  # the jobs import this module, and start faster without pandas
    import pandas as pd

log = logging.getLogger(__name__)

SHOWN = 10
UNMEASURED = "none of its words is in the lexicon, in the measured text, and free of other voices"


def align(run: Run, units: "pd.DataFrame | None" = None) -> None:
    """Without the `units` of a reference, the corpus decides them."""
    from accentkaldi.tokens.alignment_files import write_ctm, write_textgrids
    from accentkaldi.tokens.units import tabulate

    out, results = run.out, _run_jobs(run)
    times = gather_times(out / paths.ALI, results)
    words = {u: times.get(u.id, []) for u in results}
    known = {u: [word for word in own if _is_measured(word, u)] for u, own in words.items()}
    quality = {u: (r["snr_db"], r["fit"]) for u, r in results.items() if "fit" in r}
    tokens = tabulate(known, quality, read_passage(out), units)
    measured = set(tokens.table["utterance"])
    faults = {u: r.get("fault", UNMEASURED) for u, r in results.items() if u.id not in measured}
    _report_skipped(out, faults, any_left=bool(measured))

    automatic = tokens.speakers.index.isin({u.speaker for u in results if u.automatic})
    speakers = tokens.speakers.assign(automatic_text=automatic).reset_index()
    for path, table in zip(paths.ALIGNED, (tokens.table, tokens.units, speakers), strict=True):
        write_table(out / path, table)
    spoken = {u: own for u, own in words.items() if u.id in measured}
    write_ctm(out / paths.CTM, spoken)
    write_textgrids(out / paths.TEXTGRIDS, spoken)
    log.info(
        "  Aligned %d of %d utterances, and %d of their %d words.",
        *(len(spoken), len(results)),
        *(sum(map(len, spoken.values())), sum(len(u.words) for u in spoken)),
    )


def _is_measured(word: SpokenWord, utterance: Utterance) -> bool:
    start, end = utterance.start + word.start, utterance.start + word.end
    is_overlapped = any(a < end and start < b for a, b in utterance.overlaps)
    return NOISE not in word.pronunciation and not is_overlapped


def _run_jobs(run: Run) -> dict[Utterance, dict[str, Any]]:
    utterances, folder = read_utterances(run.out), run.out / paths.ALI
    shards, given = into_shards(utterances), bool(run.settings.align_model)
    run.spread(paths.log(paths.ALI, "align"), _align_shard, shards, given=given)
    write_text(folder / "num_jobs", f"{len(shards)}\n")
    for name in ("final.mdl", "tree", "phones.txt", "cmvn_opts"):
        write_bytes(folder / name, (run.out / paths.MONO / name).read_bytes())
    results = {k: v for n, _ in shards for k, v in read_json(folder / f"scores.{n}.json").items()}
    return {u: results[u.id] for u in sorted(utterances, key=lambda u: (u.speaker, u.id))}


def _align_shard(shard: Shard, given: bool) -> None:
    number, aligner = shard[0], _aligner()
    features, times = (
        read_features(HERE / paths.MFCC, number),
        read_times(HERE / paths.SEED_TIMES, number),
    )
    snr = read_index(HERE / paths.MFCC, number)["snr_db"]
    transcribed = read_own_times(HERE, number, aligner.aligners[0].lang)
    transition_ids = {}
    words: Times = {}
    results: dict[str, dict[str, Any]] = {}
    for u in utterances_of(shard):
        own = features[u.id]
        if given:
            outcome = aligner.follow(u.words, own, times.get(u.id))
        elif u.id in transcribed:
            outcome = aligner.follow(u.words, own, transcribed[u.id])
        else:
            outcome = aligner.find(u.words, own, u.automatic)
        if isinstance(outcome, str):
            results[u.id] = {"fault": outcome}
            continue
        transition_ids[u.id] = outcome[0].transition_ids
        words[u.id] = outcome[0].words
        results[u.id] = {"fit": outcome[1], "snr_db": snr[u.id]}
    write_alignments(HERE / paths.ALI / f"ali.{number}.ark", transition_ids)
    write_times(HERE / paths.ALI, number, words)
    write_json(HERE / paths.ALI / f"scores.{number}.json", results, indent=None)


def read_aligner(out: Path, lang: Lang) -> FinalAligner:
    return FinalAligner.read(out / paths.MONO, out / paths.MFCC_CONFIG, lang, read_passage(out))


@cache
def _aligner() -> FinalAligner:
    return read_aligner(HERE, Lang.read(HERE / paths.LANG))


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
    align,
    reads=(
        *(paths.UTTERANCES, paths.UNUSABLE, paths.LANG, paths.MFCC),
        *(paths.SEED_TIMES, paths.OWN_TIMES, paths.MONO),
    ),
    writes=(paths.ALI, paths.CTM, paths.TEXTGRIDS, paths.SKIPPED),
    drafts=(paths.TEXTGRIDS,),
)
