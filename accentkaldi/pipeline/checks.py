"""Mistakes in the options and the files that they name, found before anything is written."""

from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from accentkaldi.analysis.speaker_sets import SMALLEST_GROUP
from accentkaldi.corpus.convert import Converter
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.lexicon import Lexicon, read_lexicon, unknown_words
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.passage import words_of_transcripts
from accentkaldi.corpus.prepare import NO_TEXT, Script, prepare
from accentkaldi.corpus.text import read_passage
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import has_record
from accentkaldi.jobs import launchers
from accentkaldi.kaldi.options import read_mfcc_options
from accentkaldi.pipeline.given_alignments import check_align_model
from accentkaldi.pipeline.stages import NAMES
from accentkaldi.pipeline.stages.tables import read_tables
from accentkaldi.store import paths
from accentkaldi.store.settings import LEAST, Settings

UNKNOWN = (
    "These words are not in the lexicon, and would not be measured. "
    "Mend their spelling, or give a --lexicon that has them."
)
UNREADABLE = ("<unreadable>",)  # stands in for the passage, so that the audio is still checked


def check_options(settings: Settings) -> None:
    """The checks that take no time."""
    last = len(NAMES) - 1
    stop = last if settings.stop_stage is None else min(settings.stop_stage, last)
    if not 0 <= (settings.stage or 0) <= stop:
        raise UserError(f"Stages go from 0 to {last}, and --stage comes before --stop-stage.")
    for name, least in LEAST.items():
        if (value := getattr(settings, name)) is not None and not value >= least:
            raise UserError(f"--{name.replace('_', '-')} must be at least {least}.")
    given = [*vars(settings).items(), *(("lexicon", p) for p in settings.lexicons.values())]
    for name, path in given:
        if isinstance(path, Path) and name != "out":
            _check_input(path, f"--{name.replace('_', '-')}", settings.out)
    launchers.parse(settings.cmd)


def find_mistakes(settings: Settings, listen: bool) -> Findings:
    """The checks of the first stages, carried on past each mistake. `listen` decodes the audio."""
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
        clips = list_corpus(settings.request(script.passage), findings)

    if not listen:
        if clips and not any(map(script.words, clips)):
            findings.mistakes.append(f"No recording can be used: {NO_TEXT}.")
    elif (corpus := prepare(clips, script, Converter(max(settings.nj, 1)), findings)).utterances:
        findings.notes.insert(0, corpus.summary)
        if script.passage != UNREADABLE:
            passage = words_of_transcripts(corpus.utterances)
            with findings.catching():
                if lexicon := lexicons.get(None):
                    findings.notes += _list_unknown(corpus.utterances, lexicon, settings.text)
    elif findings.skipped:
        findings.mistakes.append("No recording can be used.")
    if clips:
        tables = read_tables(settings, {clip.speaker for clip in clips}, passage, findings)
        groups = tables.get(paths.SPEAKER_TABLE, {}).get(settings.group_column)
        findings.notes += [] if groups is None else _list_groups(groups)
    if not findings.mistakes:  # else a missing file would be named twice
        with findings.catching():
            check_options(settings)
            read_mfcc_options(settings.mfcc_config)
            check_align_model(settings.align_model)
    return findings


def _check_input(path: Path, option: str, out: Path) -> None:
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path given for {option}.")
    rewritten = any(path.is_relative_to(out / part) for part in paths.REWRITTEN)
    if (rewritten or path == out) and has_record(out):
        raise UserError(
            f"{option} {path} is part of --out, where this run would overwrite it. "
            "Copy it elsewhere, or choose another --out."
        )


def _list_groups(groups: pd.Series) -> list[str]:
    sizes = groups[groups != ""].value_counts()
    small = first_few(sizes.index[sizes < SMALLEST_GROUP])
    return [
        f"Groups: {first_few((f'{name} ({size})' for name, size in sizes.items()), 30)}.",
        *[f"With under {SMALLEST_GROUP} speakers, these get no distance: {small}."] * bool(small),
    ]


def _list_unknown(utterances: list[Utterance], lexicon: Lexicon, text: Path | None) -> list[str]:
    unknown = unknown_words(Counter(word for u in utterances for word in u.words), lexicon)
    names = defaultdict(set)
    for utterance in utterances:
        for word in unknown.keys() & utterance.words:
            names[word].add(utterance.name)
    lines = [f"  {w} ({n}) in {text or first_few(sorted(names[w]), 3)}" for w, n in unknown.items()]
    return [UNKNOWN, *lines] if lines else []
