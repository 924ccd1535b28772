"""Look up the corpus's words, and write Kaldi's lang directory."""

import logging
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.lexicon import look_up, unknown_words
from accentkaldi.corpus.listing import some
from accentkaldi.corpus.utterances import UTTERANCES, read_utterances
from accentkaldi.files import atomic, write_table
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline.run import Run, Stage

log = logging.getLogger(__name__)

OWN_LEXICON = "data/local/lexicon.txt"  # the user's, kept whole for speakers placed later


def prepare_lang(run: Run) -> None:
    counts = Counter(word for utterance in read_utterances(run.out) for word in utterance.words)
    lang = _extend(run.base, counts) if run.base else _create(run, counts)
    unknown = unknown_words(counts, lang.lexicon)
    if unknown:
        log.warning("  Not in the lexicon, so not measured: %s", some(list(unknown)))
    table = pd.DataFrame(unknown.items(), columns=["word", "count"])
    write_table(run.out / "results/unknown_words.csv", table)
    lang.write(run.out / "data/lang")


def _create(run: Run, words: Counter[str]) -> Lang:
    lexicons = run.settings.lexicons
    if own := lexicons.pop(None, None):
        with atomic(run.out / OWN_LEXICON) as partial:
            shutil.copyfile(own, partial)
    of_groups = [Lang.of(look_up(path, words)).phones for path in lexicons.values()]
    return Lang.of(look_up(own, words), [phone for phones in of_groups for phone in phones])


def _extend(base: Path, words: Counter[str]) -> Lang:
    """The finished run's lang, with any new words that its phones can spell."""
    lang, own = Lang.read(base / "data/lang"), base / OWN_LEXICON
    if words.keys() <= lang.lexicon.keys():
        return lang
    return lang.extended(look_up(own if own.exists() else None, words))


STAGE = Stage(
    "lexicon and lang directory",
    prepare_lang,
    reads=(UTTERANCES,),
    writes=("data/lang", OWN_LEXICON, "results/unknown_words.csv"),
    options=("lexicons",),
)
