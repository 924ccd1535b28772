"""The user's recordings and text become a Kaldi data directory."""

import logging

import pandas as pd

from accentkaldi.corpus import kaldi_data
from accentkaldi.corpus.convert import Converter
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.lexicon import read_lexicon
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.prepare import Script, prepare, with_new_names
from accentkaldi.corpus.text import read_passage
from accentkaldi.corpus.utterances import (
    UTTERANCES,
    common_passage,
    read_utterances,
    write_utterances,
)
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.stages.lang import OWN_LEXICON

log = logging.getLogger(__name__)

AUDIO = "data/audio.json"
SKIPPED = "data/skipped.csv"


def prepare_data(run: Run) -> None:
    settings, out, findings = run.settings, run.out, Findings()
    script, rate = _script(run), None
    clips = list_corpus(settings.corpus, bool(settings.text), settings.exclude, findings)
    if run.base:
        clips = with_new_names(clips, {u.speaker for u in read_utterances(run.base)}, findings)
        rate = read_json(run.base / AUDIO)["sample_rate"]
    findings.stop_at_mistakes()
    converter = Converter(out, settings.nj)
    corpus = prepare(clips, script, converter, findings, rate)
    write_table(out / SKIPPED, pd.DataFrame(sorted(findings.skipped), columns=["file", "reason"]))
    skipped = findings.skipped_lines(most=5)
    if not corpus.utterances:
        raise UserError("\n  ".join(["No recording can be used.", *skipped]))

    converter.keep_only({u.id for u in corpus.utterances})
    write_utterances(out, corpus.utterances)
    kaldi_data.write_directory(out / "data/all", corpus.utterances)
    band = {"sample_rate": corpus.rate, "bandwidth": corpus.rate // 2}
    write_json(out / AUDIO, {**band, "notes": findings.notes})
    for line in [corpus.summary, *findings.notes, *skipped]:
        log.info("  %s", line)


def _script(run: Run) -> Script:
    """For `place`, the passage and the lexicon are the copies that the finished run keeps."""
    lexicon, passage = run.settings.lexicons.get(None), None
    if run.base:
        lexicon = run.base / OWN_LEXICON if (run.base / OWN_LEXICON).exists() else None
        passage = common_passage(read_utterances(run.base))
    vocabulary = read_lexicon(lexicon) if lexicon else None
    if run.settings.text:
        passage = read_passage(run.settings.text, vocabulary)
    return Script(passage, vocabulary)


STAGE = Stage(
    "recordings and their text",
    prepare_data,
    reads=(),
    writes=(UTTERANCES, AUDIO, SKIPPED, *(f"data/all/{name}" for name in kaldi_data.FILES)),
    always=True,
)
