"""Align every utterance, and cut it into the phone tokens that later stages measure."""

import logging
import shutil
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.corpus import tokens
from accentkaldi.corpus.intervals import FRAME_SECONDS
from accentkaldi.corpus.units import Passage
from accentkaldi.corpus.utterances import UTTERANCES, Utterance, read_utterances
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, read_table, write_table, write_text
from accentkaldi.kaldi.alignment import Word
from accentkaldi.kaldi.lang import NOISE
from accentkaldi.pipeline.aligned import ALIGNED
from accentkaldi.pipeline.aligning import align_shard
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.shards import into_shards
from accentkaldi.pipeline.viterbi import MONO, PASSAGE, PASSAGE_HMM
from accentkaldi.report.alignment_files import write_ctm, write_textgrids

log = logging.getLogger(__name__)

TOKENS, UNITS, SPEAKERS = ALIGNED
SHOWN = 10


def align(run: Run) -> None:
    results = _run_jobs(run)
    words = {
        u: [Word(i, tuple(phones), np.array(bounds)) for i, phones, bounds in result["words"]]
        for u, result in results.items()
        if "words" in result
    }
    table, units = _tabulate(run, words)
    measured = set(table["utterance"])
    words = {u: own for u, own in words.items() if u.id in measured}
    _report_skipped(
        run, {u: r.get("fault") for u, r in results.items() if u not in words}, bool(words)
    )

    write_table(run.out / TOKENS, table)
    write_table(run.out / UNITS, units)
    write_table(run.out / SPEAKERS, _speakers(table, {u: results[u] for u in words}))
    spoken = {u: [word.spoken(u.words) for word in own] for u, own in words.items()}
    write_ctm(run.out / "results/words.ctm", spoken)
    write_textgrids(run.out / "results/textgrids", spoken)
    found, wanted = sum(map(len, words.values())), sum(len(u.words) for u in words)
    log.info(
        "  Aligned %d of %d utterances, and %d of their %d words.",
        len(words),
        len(results),
        found,
        wanted,
    )


def _run_jobs(run: Run) -> dict[Utterance, dict[str, Any]]:
    utterances, folder = read_utterances(run.out), run.out / "exp/ali"
    shards, given = into_shards(utterances), bool(run.settings.align_model and not run.base)
    run.spread("exp/ali/log/align", align_shard, shards, trained=str(run.trained), given=given)
    write_text(folder / "num_jobs", f"{len(shards)}\n")
    for name in ("final.mdl", "tree", "phones.txt", "cmvn_opts"):
        shutil.copyfile(run.trained / MONO / name, folder / name)
    results = {k: v for n, _ in shards for k, v in read_json(folder / f"words.{n}.json").items()}
    return {u: results[u.id] for u in sorted(utterances, key=lambda u: (u.speaker, u.id))}


def _tabulate(run: Run, words: dict[Utterance, list[Word]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    known: Any = {u: [w for w in own if NOISE not in w.phones] for u, own in words.items()}
    stored = read_json(run.trained / PASSAGE)
    passage = stored and Passage(tuple(map(tuple, stored["texts"])))
    if run.base:
        units = read_table(run.base / UNITS)
    elif passage:
        units = tokens.passage_units(passage, stored["pronunciations"])
    else:
        units = tokens.phone_units(known)
    return tokens.tabulate(known, units, passage), units


def _report_skipped(run: Run, faults: dict[Utterance, str | None], any_left: bool) -> None:
    rows = []
    for utterance, fault in faults.items():
        where = f"from {utterance.start:.1f} s: " if utterance.start else ""
        reason = (
            fault or "none of its words is both in the lexicon and in the text that is measured"
        )
        rows.append((utterance.file, where + reason))
    earlier = read_table(run.out / "data/skipped.csv").to_numpy().tolist()
    write_table(
        run.out / "results/skipped.csv", pd.DataFrame(earlier + rows, columns=["file", "reason"])
    )
    lines = [f"Skipped {file}: {reason}" for file, reason in rows[:SHOWN]]
    if not any_left:
        raise UserError("\n  ".join(["No recording could be aligned.", *lines]))
    for line in lines:
        log.warning("  %s", line)


def _speakers(table: pd.DataFrame, results: dict[Utterance, dict[str, Any]]) -> pd.DataFrame:
    rows = [(u.speaker, result["snr_db"], result["fit"]) for u, result in results.items()]
    quality = pd.DataFrame(rows, columns=["speaker", "snr_db", "fit"]).groupby("speaker").mean()
    frames = (table["end"] - table["start"]).groupby(table["speaker"]).sum()
    return quality.assign(seconds=frames * FRAME_SECONDS).reset_index()


STAGE = Stage(
    "forced alignment",
    align,
    reads=(UTTERANCES, "data/skipped.csv", "data/lang", "exp/mfcc", "exp/seed", MONO, PASSAGE_HMM),
    writes=("exp/ali", "results/words.ctm", "results/textgrids", "results/skipped.csv"),
)
