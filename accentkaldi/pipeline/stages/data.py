"""The user's recordings and text become a Kaldi data directory."""

import logging
from pathlib import Path

from accentkaldi.corpus import kaldi_data
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.prepare import Script, prepare
from accentkaldi.corpus.tables.speaker_files import speaker_facts
from accentkaldi.corpus.text.words import read_passage
from accentkaldi.errors import UserError
from accentkaldi.files import write_json, write_table
from accentkaldi.model.tokens.alignment_files import write_automatic_text
from accentkaldi.phonetics.espeak import check_language
from accentkaldi.pipeline.alignment.own_times import write_own_times
from accentkaldi.pipeline.clips.conversion import converter_of
from accentkaldi.pipeline.clips.transcription import with_text
from accentkaldi.pipeline.dictionaries import dictionary_of
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.prepared import write_utterances

log = logging.getLogger(__name__)


def prepare_data(run: Run) -> None:
    settings, vocabulary = run.settings, dictionary_of(run).vocabulary
    passage = read_passage(settings.text, vocabulary) if settings.text else None
    if run.reference:
        from accentkaldi.pipeline.clips.newcomers import list_newcomers

        clips, findings = list_newcomers(run, run.reference, passage)
    else:
        clips = list_corpus(settings.request(passage), findings := Findings())
    rate = run.reference.front_end.rate if run.reference else settings.rate
    _write_corpus(run, clips, Script(passage, vocabulary), findings, rate)


def _write_corpus(
    run: Run, clips: list[Clip], script: Script, findings: Findings, rate: int | None
) -> None:
    """Without a `rate`, the audio decides."""
    findings.stop_at_mistakes()
    findings.notes += check_language(run.settings.language)
    out, clips = run.out, with_text(run, clips, script, findings)
    write_automatic_text(out / paths.AUTOMATIC_TEXT, clips)
    converter = converter_of(run)
    corpus = prepare(clips, script, converter, findings, rate)
    write_table(out / paths.UNUSABLE, findings.skipped_table())
    skipped = findings.skipped_lines(most=5)
    if not corpus.utterances:
        raise UserError("\n  ".join(["No recording can be used.", *skipped]))

    converter.keep_only({u.id for u in corpus.utterances})
    write_utterances(out, corpus.utterances)
    write_own_times(out, clips, corpus.utterances)
    write_table(out / paths.FACTS, speaker_facts(clips, findings.notes).reset_index())
    kaldi_data.write_directory(out / paths.KALDI_DATA, corpus.utterances, Path(paths.WAVS))
    band = {"sample_rate": corpus.rate, "bandwidth": corpus.rate // 2}
    write_json(out / paths.BAND, {**band, "notes": findings.notes})
    for line in [corpus.summary, *findings.notes, *skipped]:
        log.info("  %s", line)


STAGE = Stage(
    "data",
    "recordings and their text",
    (prepare_data,),
    reads=(),
    writes=(
        paths.UTTERANCES, paths.BAND, paths.UNUSABLE, paths.RENAMED, paths.AUTOMATIC_TEXT,
        paths.FACTS, paths.OWN_TIMES,
        *(f"{paths.KALDI_DATA}/{name}" for name in kaldi_data.FILES),
    ),
    always=True,
)  # fmt: skip
