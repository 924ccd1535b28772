"""Look up the corpus's words, and write Kaldi's lang directory."""

import logging
from collections import Counter
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.lexicon import look_up, unknown_words
from accentkaldi.errors import first_few
from accentkaldi.files import write_bytes, write_table
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

log = logging.getLogger(__name__)


def prepare_lang(run: Run) -> None:
    words, lexicons = count_words(run.out), run.settings.lexicons
    if own := lexicons.pop(None, None):
        write_bytes(run.out / paths.OWN_LEXICON, own.read_bytes())
    more_phones = [p for path in lexicons.values() for p in Lang.of(look_up(path, words)).phones]
    write_lang(run.out, Lang.of(look_up(own, words), more_phones), words)


def count_words(out: Path) -> Counter[str]:
    return Counter(word for utterance in read_utterances(out) for word in utterance.words)


def write_lang(out: Path, lang: Lang, words: Counter[str]) -> None:
    unknown = unknown_words(words, lang.lexicon)
    if unknown:
        log.warning("  Not in the lexicon, so not measured: %s", first_few(unknown))
    write_table(out / paths.UNKNOWN_WORDS, pd.DataFrame(unknown.items(), columns=["word", "count"]))
    lang.write(out / paths.LANG)


STAGE = Stage(
    "lang",
    "lexicon and lang directory",
    prepare_lang,
    reads=(paths.UTTERANCES,),
    writes=(paths.LANG, paths.OWN_LEXICON, paths.UNKNOWN_WORDS),
    options=("lexicons",),
)
