"""Look up the corpus's words, and write Kaldi's lang directory."""

import logging
from collections import Counter
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.lexicon import Lexicon, look_up, phones_of
from accentkaldi.corpus.pronunciations import Dictionary
from accentkaldi.errors import first_few
from accentkaldi.files import write_bytes, write_table
from accentkaldi.kaldi.lang import Lang
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.respelling import is_arpabet
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

log = logging.getLogger(__name__)


def prepare_lang(run: Run) -> None:
    words, lexicons = count_words(run.out), run.settings.lexicons
    if own := lexicons.pop(None, None):
        write_bytes(run.out / paths.OWN_LEXICON, own.read_bytes())
    more_phones = [p for path in lexicons.values() for p in phones_of(look_up(path, words))]
    lexicon = pronounce(run.out, Dictionary(own, run.settings.language), words)
    if is_arpabet(phones := phones_of(lexicon)) and phones & arpabet.IPA.keys():
        more_phones += arpabet.IPA  # for whatever is placed later
    Lang.of(lexicon, more_phones).write(run.out / paths.LANG)


def count_words(out: Path) -> Counter[str]:
    return Counter(word for utterance in read_utterances(out) for word in utterance.words)


def pronounce(out: Path, dictionary: Dictionary, words: Counter[str]) -> Lexicon:
    """Also lists the words that the lexicon lacks."""
    found = dictionary.pronounce(words)
    if found.generated:
        log.info("  Not in the lexicon, so pronounced by espeak-ng: %s", first_few(found.generated))
    if found.missing:
        log.warning("  Not in the lexicon, so not measured: %s", first_few(found.missing))
    rows = [
        (word, count, " ".join(found.generated.get(word, ())))
        for word, count in words.most_common()
        if word in found.generated or word not in found.lexicon
    ]
    write_table(
        out / paths.UNKNOWN_WORDS, pd.DataFrame(rows, columns=["word", "count", "generated"])
    )
    return found.lexicon


STAGE = Stage(
    "lang",
    "lexicon and lang directory",
    prepare_lang,
    reads=(paths.UTTERANCES,),
    writes=(paths.LANG, paths.OWN_LEXICON, paths.UNKNOWN_WORDS),
    options=("lexicons", "language"),
)
