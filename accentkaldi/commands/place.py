"""`accentkaldi place`: the stages of a run, with a reference's models in place of new ones."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from accentkaldi.corpus.kaldi_data import utterance_id
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.prepare import Script, new_names
from accentkaldi.corpus.pronunciations import Dictionary
from accentkaldi.corpus.speaker_files import SpeakerFiles
from accentkaldi.corpus.text import Words, read_passage
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.errors import NO_REFERENCE, UserError
from accentkaldi.files import has_record, read_json, read_table, write_bytes, write_json
from accentkaldi.kaldi.features import mfcc_options
from accentkaldi.kaldi.lang import Lang
from accentkaldi.neural.checkpoint import Checkpoint, find_checkpoint
from accentkaldi.pipeline.checks import check_options
from accentkaldi.pipeline.conversion import converter_of
from accentkaldi.pipeline.lab_results import write_lab_results
from accentkaldi.pipeline.measuring import measure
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
from accentkaldi.pipeline.word_errors import score_hypotheses
from accentkaldi.reference.model import Reference
from accentkaldi.reference.saving import ARRAYS, DESCRIPTION
from accentkaldi.store import directory, paths
from accentkaldi.store.inputs import read_corpus, read_tokens
from accentkaldi.store.migration import open_reference
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.results import TEXT_COLUMNS
from accentkaldi.store.settings import Settings


def main(base: Path, corpus: Path | None, out: Path, **options: Any) -> None:
    """`base` is a saved reference, or a finished run."""
    if corpus is None:
        raise UserError(f"Give a reference and then the new recordings. {NO_REFERENCE}")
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
            Stage(
                "aligner", "the reference's aligner", self.unpack, reads=(), writes=paths.ALIGNER
            ),
            replace(data.STAGE, run=self.prepare_data),
            replace(tables.STAGE, run=self.match_tables),
            replace(lang.STAGE, run=self.prepare_lang, writes=(paths.LANG, paths.UNKNOWN_WORDS)),
            replace(mfcc.STAGE, run=mfcc.compute_mfcc, writes=mfcc.COMPUTED),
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
        for path in paths.ALIGNER:
            if path in self.reference.front_end.aligner:
                write_bytes(run.out / path, self.reference.front_end.aligner[path])

    def prepare_data(self, run: Run) -> None:
        settings, front_end, findings = run.settings, self.reference.front_end, Findings()
        vocabulary = _dictionary(run).vocabulary
        passage = read_passage(settings.text, vocabulary) if settings.text else None
        clips = list_corpus(settings.request(passage), findings)
        # A recording that was lost may have a transcript, which a passage would hide.
        no_texts = not findings.lost and all(clip.text is None for clip in clips)
        if front_end.text_for_all and not passage and no_texts:
            findings = Findings()  # the corpus is read as the reference's was
            clips = list_corpus(settings.request(front_end.text), findings)
        taken = set(self.reference.landmarks.names)
        names = new_names({clip.speaker for clip in clips}, taken, findings)
        write_json(run.out / paths.RENAMED, names)
        clips = [replace(clip, speaker=names.get(clip.speaker, clip.speaker)) for clip in clips]
        if front_end.text and not passage:
            clips = self._give_passage(run, clips, front_end.text)
        data.write_corpus(run, clips, Script(passage, vocabulary), findings, front_end.rate)

    def _give_passage(self, run: Run, clips: list[Clip], passage: Words) -> list[Clip]:
        """To each clip that has no text, and fits it."""
        front_end, out = self.reference.front_end, run.out
        without_text = {utterance_id(clip): clip for clip in clips if clip.text is None}
        aligner = align.read_aligner(out, Lang.read(out / paths.MONO))
        options = mfcc_options(out / paths.MFCC_CONFIG, front_end.rate, front_end.rate // 2)
        readings = set()
        for key, audio in converter_of(run).convert(without_text, front_end.rate):
            wav = wav_file(out / paths.WAVS, key)
            # Audio that is too narrow will be skipped, and is not worth transcribing.
            if not audio.problem and (
                audio.rate < front_end.rate or aligner.fits(passage, wav, options)
            ):
                readings.add(without_text[key])
        return [replace(c, text=" ".join(passage)) if c in readings else c for c in clips]

    def match_tables(self, run: Run) -> None:
        renamed = read_json(run.out / paths.RENAMED)
        as_typed = {name: typed for typed, name in renamed.items()}
        files = SpeakerFiles({as_typed.get(u.speaker, u.speaker) for u in read_utterances(run.out)})
        table = files.table(run.settings.speakers, tables.read_facts(run.out).rename(as_typed))
        both = {
            paths.SPEAKER_TABLE: table.replace({"speaker": renamed}),
            paths.LANDMARK_TABLE: self.reference.speaker_table.reset_index(names="speaker"),
        }
        utterances = read_utterances(run.out)
        both |= tables.hypotheses(run.settings, utterances, _dictionary(run), files.notes)
        tables.write_tables(run.settings, both, files.notes)

    def prepare_lang(self, run: Run) -> None:
        """The reference's phones and words, and the new words."""
        known = Lang.read(run.out / paths.MONO)
        lexicon = lang.pronounce(run.out, _dictionary(run), lang.count_words(run.out))
        known.extended(lexicon).write(run.out / paths.LANG)

    def measure(self, run: Run) -> None:
        # A reference can be published, so it does not hold what its speakers said. Their run does.
        in_run = has_record(self.base) and (self.base / paths.TOKENS).exists()
        earlier = read_table(self.base / paths.TOKENS, TEXT_COLUMNS) if in_run else None
        measure(run, self.reference, read_corpus(run.out), read_tokens(run.settings), earlier)
        write_lab_results(run.settings)
        score_hypotheses(run.settings)


def _options_of(reference: Reference, base: Path) -> dict[str, Any]:
    """Those that the reference settles."""
    options: dict[str, Any] = {
        "features": reference.front_end.features,
        "language": reference.front_end.language,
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


def _dictionary(run: Run) -> Dictionary:
    own = run.out / paths.OWN_LEXICON
    return Dictionary(own if own.exists() else None, run.settings.language)
