"""Look up the corpus's words, write Kaldi's lang directory, and choose an extractor."""

import logging
from collections import Counter
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.text.lexicon import Lexicon, look_up, phones_of
from accentkaldi.corpus.text.pronunciations import Dictionary
from accentkaldi.errors import first_few
from accentkaldi.files import write_bytes, write_table
from accentkaldi.kaldi.lang import Lang
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.respelling import is_arpabet
from accentkaldi.pipeline.dictionaries import dictionary_of
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

log = logging.getLogger(__name__)


def keep_lexicon(run: Run) -> None:
    if lexicon := run.settings.lexicons.get(None):
        write_bytes(run.out / paths.OWN_LEXICON, lexicon.read_bytes())


def prepare_lang(run: Run) -> None:
    """A reference's phones and words are kept, and the new words added."""
    words = Counter(word for utterance in read_utterances(run.out) for word in utterance.words)
    lexicon = pronounce(run.out, dictionary_of(run), words)
    if run.reference:
        Lang.read(run.out / paths.MONO).extended(lexicon).write(run.out / paths.LANG)
        return
    others = (path for group, path in run.settings.lexicons.items() if group)
    more_phones = [phone for path in others for phone in phones_of(look_up(path, words))]
    if is_arpabet(phones := phones_of(lexicon)) and phones & arpabet.IPA.keys():
        more_phones += arpabet.IPA  # for whatever is placed later
    Lang.of(lexicon, more_phones).write(run.out / paths.LANG)


def copy_extractor(run: Run) -> None:
    if run.settings.uses_model or run.settings.extractor:
        from accentkaldi.pipeline.extractors import choose_extractor

        choose_extractor(run.settings)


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
    "lexicon, lang directory and extractor",
    (keep_lexicon, prepare_lang, copy_extractor),
    fits=(keep_lexicon, copy_extractor),
    fitted=(paths.OWN_LEXICON, paths.EXTRACTOR),
    reads=(paths.UTTERANCES, paths.BAND),
    writes=(paths.LANG, paths.OWN_LEXICON, paths.UNKNOWN_WORDS, paths.EXTRACTOR),
    options=("lexicons", "language", "features", "neural_model", "neural_layer", "extractor"),
)
