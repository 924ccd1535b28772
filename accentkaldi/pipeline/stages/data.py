"""The user's recordings and text become a Kaldi data directory."""

import logging
from dataclasses import replace

import pandas as pd

from accentkaldi.corpus import kaldi_data
from accentkaldi.corpus.convert import Converter
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.lexicon import read_lexicon
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.prepare import Script, new_names, prepare
from accentkaldi.corpus.text import read_passage
from accentkaldi.corpus.utterances import (
    AUDIO,
    UTTERANCES,
    common_passage,
    read_utterances,
    write_utterances,
)
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.pipeline.directory import read_record
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.stages.lang import OWN_LEXICON

log = logging.getLogger(__name__)

SKIPPED = "data/skipped.csv"
RENAMED = "data/renamed.json"  # by `place`, of speakers whose names the run has


def prepare_data(run: Run) -> None:
    settings, out, findings = run.settings, run.out, Findings()
    script, rate = _script(run), None
    for_all = settings.text or (run.base and read_record(run.base)["settings"]["text"])
    clips = list_corpus(
        settings.corpus, script.passage if for_all else None, settings.exclude, findings
    )
    if run.base:
        taken = {u.speaker for u in read_utterances(run.base)}
        names = new_names({clip.speaker for clip in clips}, taken, findings)
        clips = [replace(clip, speaker=names.get(clip.speaker, clip.speaker)) for clip in clips]
        write_json(out / RENAMED, names)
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
    writes=(
        UTTERANCES,
        AUDIO,
        SKIPPED,
        RENAMED,
        *(f"data/all/{name}" for name in kaldi_data.FILES),
    ),
    always=True,
)
