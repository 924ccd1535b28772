"""`accentkaldi place`: the stages of a run that apply, with a reference for those that fit."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from accentkaldi.errors import NO_REFERENCE, UserError
from accentkaldi.files import has_record, write_bytes, write_table
from accentkaldi.model.reference.reference import Reference
from accentkaldi.model.storage import schema
from accentkaldi.model.storage.records import ARRAYS, DESCRIPTION
from accentkaldi.pipeline.checks import check_options
from accentkaldi.pipeline.extractors import checkpoint_for
from accentkaldi.pipeline.runner import run_stages
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.stages import NAMES, stage_named
from accentkaldi.store import directory, paths
from accentkaldi.store.migration import open_reference
from accentkaldi.store.settings import Settings

UNPACKED = (*paths.ALIGNER, paths.EXTRACTOR, paths.REFERENCE_TABLE)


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
    if model := reference.front_end.speech_model:
        source = checkpoint_for(model, settings.neural_model).source
        settings = replace(settings, neural_model=source).absolute()
    first = Stage("aligner", "the reference's aligner", (unpack,), reads=(), writes=UNPACKED)
    stages = [first, *(stage_named(name).applied() for name in NAMES)]
    # A run's stamps change whenever anything in it does.
    parts = (paths.STAMPS, paths.REFERENCE) if has_record(base) else (DESCRIPTION, ARRAYS)
    files = [base / part for part in parts]
    stages = [replace(stage, outside=lambda _: files) for stage in stages if stage.steps]
    run_stages(Run(settings, base, reference), stages)


def unpack(run: Run) -> None:
    reference = run.reference
    assert reference
    schema.save_extractor(reference.extractor, run.out / paths.EXTRACTOR)
    write_table(
        run.out / paths.REFERENCE_TABLE, reference.speaker_table.reset_index(names="speaker")
    )
    for path in paths.ALIGNER:
        if path in reference.front_end.aligner:
            write_bytes(run.out / path, reference.front_end.aligner[path])


def _options_of(reference: Reference, base: Path) -> dict[str, Any]:
    """Those that the reference settles."""
    options: dict[str, Any] = {
        "features": reference.front_end.features,
        "language": reference.front_end.language,
        "group_by": next(iter(reference.speaker_table), None),
        "seed": reference.metric.parameters.seed,
    }
    if model := reference.front_end.speech_model:
        # The user's own run says where its model is. A reference from elsewhere is not trusted to.
        source = directory.stored_settings(base).neural_model if has_record(base) else None
        is_folder = source and not model.on_hub and Path(source).is_dir()
        options |= {"neural_model": source if is_folder else None, "neural_layer": model.layer}
    return options
