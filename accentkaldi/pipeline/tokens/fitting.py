"""Fit the accent model to a run's tokens, and keep it for the later stages."""

from pathlib import Path

from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.reference.reference import fit_model
from accentkaldi.model.storage import records, schema
from accentkaldi.pipeline.extractors import read_extractor
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_independent_speakers, read_tokens


def fit(run: Run) -> None:
    settings, start = run.settings, read_extractor(run.out)
    tokens = read_tokens(settings).select(read_independent_speakers(run.out))
    records.save(fit_model(tokens, start, settings.parameters), run.out / paths.MODEL)


def read_model(out: Path) -> AccentModel:
    return schema.load_model(out / paths.MODEL)
