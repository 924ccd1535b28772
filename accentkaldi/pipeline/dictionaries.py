"""Where a run's pronunciations come from."""

from accentkaldi.corpus.text.pronunciations import Dictionary
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import paths


def dictionary_of(run: Run) -> Dictionary:
    """The user's lexicon, or the copy of it that a reference brought, or else the language's."""
    brought = run.out / paths.OWN_LEXICON
    file = brought if run.reference and brought.exists() else run.settings.lexicons.get(None)
    return Dictionary(file, run.settings.language)
