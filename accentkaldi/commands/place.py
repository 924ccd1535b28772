"""`accentkaldi place`: the stages of a run, with a reference's models in place of new ones."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.layouts.kaldi_directory import speaker_facts
from accentkaldi.corpus.lexicon import look_up, read_lexicon
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.prepare import Script, new_names
from accentkaldi.corpus.speaker_files import SpeakerFiles
from accentkaldi.corpus.text import read_passage
from accentkaldi.errors import UserError
from accentkaldi.files import has_record, read_json, read_table, write_bytes, write_json
from accentkaldi.kaldi.lang import Lang
from accentkaldi.neural.checkpoint import Checkpoint, find_checkpoint
from accentkaldi.pipeline.checks import check_options
from accentkaldi.pipeline.runner import run_stages
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.stages import (
    align,
    data,
    lang,
    mfcc,
    report,
    speaker_map,
    tables,
    vectors,
)
from accentkaldi.reference.model import Reference
from accentkaldi.reference.saving import ARRAYS, DESCRIPTION
from accentkaldi.store import directory, paths
from accentkaldi.store.inputs import read_corpus, read_tokens
from accentkaldi.store.migration import open_reference
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.results import TEXT_COLUMNS
from accentkaldi.store.settings import Settings

UNPACKED = tuple(path for path in paths.ALIGNER if path != paths.MFCC_CONFIG)


def main(base: Path, corpus: Path, out: Path, **options: Any) -> None:
    """`base` is a saved reference, or a finished run."""
    base = base.resolve()
    reference = open_reference(base)
    if out.resolve().is_relative_to(base):
        raise UserError(f"--out must be outside {base}, which `place` never changes.")
    settings = Settings(corpus, out, **_options_of(reference, base) | options).absolute()
    check_options(settings)
    stages = Placing(reference, base, _checkpoint(reference, settings)).stages()
    run_stages(Run(settings, base), stages, [stage.name for stage in stages])


@dataclass(frozen=True)
class Placing:
    reference: Reference
    base: Path
    checkpoint: Checkpoint | None

    def stages(self) -> list[Stage]:
        stages = [
            Stage("aligner", "the reference's aligner", self.unpack, reads=(), writes=UNPACKED),
            replace(data.STAGE, run=self.prepare_data),
            replace(tables.STAGE, run=self.match_tables),
            replace(lang.STAGE, run=self.prepare_lang, writes=(paths.LANG, paths.UNKNOWN_WORDS)),
            replace(mfcc.STAGE, run=self.make_mfcc),
            replace(align.STAGE, run=lambda run: align.align(run, self.reference.landmarks.units)),
            replace(vectors.STAGE, run=lambda run: vectors.listen(run, self.checkpoint)),
            replace(speaker_map.STAGE, title="measuring against the reference", run=self.measure),
            report.STAGE,
        ]
        # A run's stamps change whenever anything in it does.
        parts = (paths.STAMPS, paths.REFERENCE) if has_record(self.base) else (DESCRIPTION, ARRAYS)
        files = [self.base / part for part in parts]
        return [replace(stage, outside=lambda _: files) for stage in stages]

    def unpack(self, run: Run) -> None:
        for path in UNPACKED:
            if path in self.reference.front_end.aligner:
                write_bytes(run.out / path, self.reference.front_end.aligner[path])

    def prepare_data(self, run: Run) -> None:
        settings, front_end, findings = run.settings, self.reference.front_end, Findings()
        lexicon = _own_lexicon(run)
        vocabulary = read_lexicon(lexicon) if lexicon else None
        passage = read_passage(settings.text, vocabulary) if settings.text else front_end.text
        for_all = passage if settings.text or front_end.text_for_all else None
        clips = list_corpus(settings.request(for_all), findings)
        taken = set(self.reference.landmarks.names)
        names = new_names({clip.speaker for clip in clips}, taken, findings)
        write_json(run.out / paths.RENAMED, names)
        clips = [replace(clip, speaker=names.get(clip.speaker, clip.speaker)) for clip in clips]
        data.write_corpus(run, clips, Script(passage, vocabulary), findings, front_end.rate)

    def match_tables(self, run: Run) -> None:
        renamed = read_json(run.out / paths.RENAMED)
        as_typed = {name: typed for typed, name in renamed.items()}
        files = SpeakerFiles({as_typed.get(u.speaker, u.speaker) for u in read_utterances(run.out)})
        table = files.table(run.settings.speakers, speaker_facts(run.settings.corpus))
        both = {
            paths.SPEAKER_TABLE: table.replace({"speaker": renamed}),
            paths.LANDMARK_TABLE: self.reference.speaker_table.reset_index(names="speaker"),
        }
        tables.write_tables(run.out, both, files.notes)

    def prepare_lang(self, run: Run) -> None:
        """The reference's lang, with any new words that its phones can spell."""
        known, words = Lang.read(run.out / paths.MONO), lang.count_words(run.out)
        if not words.keys() <= known.lexicon.keys():
            known = known.extended(look_up(_own_lexicon(run), words))
        lang.write_lang(run.out, known, words)

    def make_mfcc(self, run: Run) -> None:
        write_bytes(
            run.out / paths.MFCC_CONFIG, self.reference.front_end.aligner[paths.MFCC_CONFIG]
        )
        mfcc.compute_mfcc(run)

    def measure(self, run: Run) -> None:
        measured = self.reference.measure(read_corpus(run.out), read_tokens(run.settings))
        # A reference can be published, so it does not hold what its speakers said. Their run does.
        if has_record(self.base) and (self.base / paths.TOKENS).exists():
            earlier = read_table(self.base / paths.TOKENS, TEXT_COLUMNS)
            measured = replace(measured, tokens=pd.concat([earlier, measured.tokens]))
        speaker_map.write_measurement(run.out, measured, self.reference.evaluation)


def _options_of(reference: Reference, base: Path) -> dict[str, Any]:
    """Those that the reference settles."""
    options: dict[str, Any] = {
        "features": reference.front_end.features,
        "group_by": next(iter(reference.speaker_table), None),
        "seed": reference.metric.parameters.seed,
    }
    if model := reference.front_end.speech_model:
        # Only the run knows where a model's folder is, since a reference holds no path.
        in_run = not model.on_hub and has_record(base)
        source = directory.stored_settings(base).neural_model if in_run else model.name
        options |= {"neural_model": source, "neural_layer": model.layer}
    return options


def _checkpoint(reference: Reference, settings: Settings) -> Checkpoint | None:
    if not (model := reference.front_end.speech_model):
        return None
    source = str(settings.neural_model)
    if not model.on_hub and not Path(source).is_dir():
        raise UserError(
            f"The reference was made with the speech model in a folder named {model.name}. "
            "Give --neural-model that folder, or a copy of it."
        )
    found = find_checkpoint(source, model.layer)
    if found.digest != model.digest:
        raise UserError(
            f"The model {source} has changed since the reference was made, or is another. "
            f"Give --neural-model the files of {model.name}, or make the reference again."
        )
    return replace(found, eight_bits=model.eight_bits)


def _own_lexicon(run: Run) -> Path | None:
    return run.out / paths.OWN_LEXICON if (run.out / paths.OWN_LEXICON).exists() else None
