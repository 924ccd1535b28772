"""The user's recordings and text become a Kaldi data directory."""

import logging

import pandas as pd

from accentkaldi.corpus import kaldi_data
from accentkaldi.corpus.convert import Converter
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.lexicon import read_vocabulary
from accentkaldi.corpus.prepare import Prepared, Words, prepare, read_passage, with_new_names
from accentkaldi.corpus.utterances import (
    UTTERANCES,
    common_passage,
    read_utterances,
    write_utterances,
)
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.pipeline.run import Run, Stage

log = logging.getLogger(__name__)

AUDIO = "data/audio.json"
SKIPPED = "data/skipped.csv"
TEXT = "data/text.json"  # how text was read, so that `place` needs none of the user's old files
SHOWN = 10


def run_stage(run: Run) -> None:
    settings, out = run.settings, run.out
    passage, vocabulary = _text_settings(run)
    listing = list_corpus(settings.corpus, bool(settings.text), settings.exclude)
    rate = None
    if run.base:
        listing = with_new_names(listing, (u.speaker for u in read_utterances(run.base)))
        listing.mistakes.clear()  # the run's --exclude need not name any of the new speakers
        rate = read_json(run.base / AUDIO)["sample_rate"]
    converter = Converter(out, settings.nj)
    corpus = prepare(listing, passage, vocabulary, converter, rate)
    if corpus.mistakes:
        raise UserError("\n".join(corpus.mistakes))
    write_table(out / SKIPPED, pd.DataFrame(corpus.skipped, columns=["file", "reason"]))
    if not corpus.utterances:
        raise UserError("\n  ".join(["No recording can be used.", *_skipped_lines(corpus)]))

    converter.keep_only({u.id for u in corpus.utterances})
    write_utterances(out, corpus.utterances)
    kaldi_data.write_directory(out / "data/all", corpus.utterances)
    band = {"sample_rate": corpus.rate, "bandwidth": corpus.rate // 2}
    write_json(out / AUDIO, {**band, "notes": corpus.notes})
    write_json(out / TEXT, {"vocabulary": vocabulary and sorted(vocabulary)})
    for line in [corpus.summary, *corpus.notes, *_skipped_lines(corpus)]:
        log.info("  %s", line)


def _text_settings(run: Run) -> tuple[Words | None, set[str] | None]:
    """The passage, and the words of the user's own lexicon."""
    passage = None
    if run.base:
        words = read_json(run.base / TEXT)["vocabulary"]
        vocabulary = set(words) if words else None
        passage = common_passage(read_utterances(run.base))
    else:
        vocabulary = read_vocabulary(run.settings.lexicons)
    if run.settings.text:
        passage = read_passage(run.settings.text, vocabulary)
    return passage, vocabulary


def _skipped_lines(corpus: Prepared) -> list[str]:
    lines = [f"Skipped {file}: {reason}" for file, reason in corpus.skipped[:SHOWN]]
    more = len(corpus.skipped) - SHOWN
    return lines + [f"Skipped {more} more, which {SKIPPED} lists."] * (more > 0)


STAGE = Stage(
    "prepare the recordings and their text",
    run_stage,
    reads=(),
    writes=(UTTERANCES, AUDIO, SKIPPED, TEXT, *(f"data/all/{name}" for name in kaldi_data.FILES)),
    always=True,
)
