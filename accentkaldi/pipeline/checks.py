"""Mistakes in the options and the files that they name, found before anything is written."""

from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.corpus.audio.convert import Converter
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.prepare import Script, prepare
from accentkaldi.corpus.tables.speaker_files import speaker_facts
from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.text.passage import words_of_transcripts
from accentkaldi.corpus.text.pronunciations import Dictionary
from accentkaldi.corpus.text.words import is_mark, read_passage
from accentkaldi.corpus.utterances import Utterance, by_speaker
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import has_record
from accentkaldi.kaldi.options import read_mfcc_options
from accentkaldi.phonetics.espeak import check_language
from accentkaldi.pipeline.alignment.given_alignments import check_align_model
from accentkaldi.pipeline.jobs import launchers
from accentkaldi.pipeline.stages import NAMES
from accentkaldi.pipeline.stages.tables import hypotheses, read_tables
from accentkaldi.store import paths
from accentkaldi.store.settings import LEAST, Settings

UNKNOWN = (
    "These words are not in the lexicon, and would not be measured. "
    "Mend their spelling, or give a --lexicon that has them."
)
GENERATED = "These words are not in the lexicon, and would get espeak-ng's pronunciation."
UNREADABLE = ("<unreadable>",)  # stands in for the passage, so that the audio is still checked


def check_options(settings: Settings) -> None:
    """The checks that need no recording."""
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
    launchers.check_jobs(settings)
    check_language(settings.language)
    check_align_model(settings.align_model)


def find_mistakes(settings: Settings, listen: bool) -> Findings:
    """The checks of the first stages, carried on past each mistake. `listen` decodes the audio."""
    findings = Findings()
    dictionary = Dictionary(settings.lexicons.get(None), settings.language)
    vocabulary, passage = None, None
    clips: list[Clip] = []
    for path in dict.fromkeys(settings.lexicons.values()):
        with findings.catching():
            read_lexicon(path)
    if has_lexicon := not findings.mistakes:
        vocabulary = dictionary.vocabulary
    with findings.catching():
        passage = read_passage(settings.text, vocabulary) if settings.text else None
    script = Script(passage or (UNREADABLE if settings.text else None), vocabulary)
    with findings.catching():
        clips = list_corpus(settings.request(script.passage), findings)

    if listen:
        with_text = [clip for clip in clips if script.words(clip) is not None]
        converter = Converter(max(settings.nj, 1))
        corpus = prepare(with_text, script, converter, findings, settings.rate)
        if len(with_text) < len(clips):
            names = first_few(sorted({c.label for c in clips if script.words(c) is None}))
            findings.notes.append(f"These have no text, and would be transcribed: {names}.")
        elif findings.skipped and not corpus.utterances:
            findings.mistakes.append("No recording can be used.")
        if corpus.utterances:
            findings.notes[:0] = [corpus.summary, *_list_speakers(corpus.utterances)]
        if corpus.utterances and script.passage != UNREADABLE:
            passage = words_of_transcripts(corpus.utterances)
            with findings.catching():
                if has_lexicon:
                    findings.notes += _list_unknown(corpus.utterances, dictionary, settings.text)
                    hypotheses(settings, corpus.utterances, dictionary, findings.notes)
    if clips:
        speakers, facts = {clip.speaker for clip in clips}, speaker_facts(clips, findings.notes)
        tables = read_tables(settings, speakers, facts, passage, findings)
        groups = tables.get(paths.SPEAKER_TABLE, {}).get(settings.group_column)
        findings.notes += [] if groups is None else _list_groups(groups)
    if not findings.mistakes:  # else a missing file would be named twice
        with findings.catching():
            check_options(settings)
            findings.notes += check_language(settings.language)
            read_mfcc_options(settings.mfcc_config)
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


def _list_speakers(utterances: list[Utterance]) -> list[str]:
    lines = []
    for speaker, said in sorted(by_speaker(utterances).items()):
        seconds = sum(u.duration - sum(end - start for start, end in u.overlaps) for u in said)
        count = f"{len(said)} utterance{'s' if len(said) > 1 else ''}"
        sessions = first_few(sorted({u.session for u in said} - {""}))
        sessions = sessions and f"; sessions {sessions}"
        lines.append(f"  {speaker}: {seconds:.1f} s in {count}{sessions}")
    return lines


def _list_groups(groups: pd.Series) -> list[str]:
    sizes = groups[groups != ""].value_counts()
    lines = [f"Groups: {first_few((f'{name} ({size})' for name, size in sizes.items()), 30)}."]
    if small := first_few(sizes.index[sizes < SMALLEST_GROUP]):
        lines.append(f"With under {SMALLEST_GROUP} speakers, these get no distance: {small}.")
    return lines


def _list_unknown(
    utterances: list[Utterance], dictionary: Dictionary, text: Path | None
) -> list[str]:
    counts = Counter(word for u in utterances for word in u.words)
    found, names = dictionary.pronounce(counts), defaultdict(set)
    for utterance in utterances:
        for word in utterance.words:
            names[word].add(utterance.name)

    def line(word: str) -> str:
        return f"  {word} ({counts[word]}) in {text or first_few(sorted(names[word]), 3)}"

    lines = []
    if generated := found.generated.items():
        lines += [GENERATED, *(f"{line(word)}: {' '.join(form)}" for word, form in generated)]
    if found.missing:
        lines += [UNKNOWN, *map(line, found.missing)]
    if marks := [f"{word} ({n})" for word, n in counts.most_common() if is_mark(word)]:
        lines.append(f"These marks and false starts would not be measured: {first_few(marks, 30)}.")
    return lines
