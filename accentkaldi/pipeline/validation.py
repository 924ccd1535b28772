"""The checks of a run's first stages, carried on past each mistake."""

from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from accentkaldi.analysis.speaker_sets import SMALLEST_GROUP
from accentkaldi.corpus.convert import Converter
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.lexicon import Lexicon, read_lexicon, unknown_words
from accentkaldi.corpus.listing import Clip, Findings, some
from accentkaldi.corpus.prepare import Script, prepare
from accentkaldi.corpus.tables import column_name
from accentkaldi.corpus.text import read_passage
from accentkaldi.corpus.units import words_of_transcripts
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.kaldi.options import read_mfcc_options
from accentkaldi.pipeline.given_alignments import check_align_model
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.runner import check_settings
from accentkaldi.pipeline.settings import Settings
from accentkaldi.pipeline.stages.tables import read_tables

UNKNOWN = (
    "These words are not in the lexicon, and would not be measured. "
    "Mend their spelling, or give a --lexicon that has them."
)
UNREADABLE = ("<unreadable>",)  # stands in for the passage, so that the audio is still checked


def validate(settings: Settings) -> Findings:
    findings = Findings()
    lexicons, passage = {}, None
    clips: list[Clip] = []
    for group, path in {None: None, **settings.lexicons}.items():
        with findings.catching():
            lexicons[group] = read_lexicon(path)
    vocabulary = lexicons.get(None) if None in settings.lexicons else None
    with findings.catching():
        passage = read_passage(settings.text, vocabulary) if settings.text else None
    script = Script(passage or (UNREADABLE if settings.text else None), vocabulary)
    with findings.catching():
        clips = list_corpus(settings.corpus, script.passage, settings.exclude, findings)

    corpus = prepare(clips, script, Converter(None, max(settings.nj, 1)), findings)
    if corpus.utterances:
        findings.notes.insert(0, corpus.summary)
        if script.passage != UNREADABLE:
            passage = words_of_transcripts(corpus.utterances)
            with findings.catching():
                if lexicon := lexicons.get(None):
                    findings.notes += _list_unknown(corpus.utterances, lexicon, settings.text)
    elif findings.skipped:
        findings.mistakes.append("No recording can be used.")
    if clips:
        tables = read_tables(Run(settings), {clip.speaker for clip in clips}, passage, findings)
        groups = tables.get("speakers", {}).get(column_name(settings.group_by or ""))
        findings.notes += [] if groups is None else _list_groups(groups)
    if not findings.mistakes:  # else a missing file would be named twice
        with findings.catching():
            check_settings(settings)
            read_mfcc_options(settings.mfcc_config)
            check_align_model(settings.align_model)
    return findings


def _list_groups(groups: pd.Series) -> list[str]:
    sizes = groups[groups != ""].value_counts()
    small = some(sizes.index[sizes < SMALLEST_GROUP])
    return [
        f"Groups: {some((f'{name} ({size})' for name, size in sizes.items()), 30)}.",
        *[f"With under {SMALLEST_GROUP} speakers, these get no distance: {small}."] * bool(small),
    ]


def _list_unknown(utterances: list[Utterance], lexicon: Lexicon, text: Path | None) -> list[str]:
    unknown = unknown_words(Counter(word for u in utterances for word in u.words), lexicon)
    names = defaultdict(set)
    for utterance in utterances:
        for word in unknown.keys() & utterance.words:
            names[word].add(utterance.name)
    lines = [f"  {w} ({n}) in {text or some(sorted(names[w]), 3)}" for w, n in unknown.items()]
    return [UNKNOWN, *lines] if lines else []
