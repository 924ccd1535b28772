"""How a corpus's words are said: by a lexicon, and by espeak-ng for the words that it lacks."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from statistics import fmean

from accentkaldi.corpus.text.lexicon import Lexicon, Pronunciation, phones_of, read_lexicon
from accentkaldi.corpus.text.words import Vocabulary
from accentkaldi.errors import UserError, first_few
from accentkaldi.phonetics import espeak
from accentkaldi.phonetics.espeak import ENGLISH
from accentkaldi.phonetics.respelling import in_arpabet, in_ipa, is_arpabet, letters, respell

MOST_UNKNOWN = 0.5
SAMPLE = 300  # words of a lexicon, on which espeak-ng is tried. So many have all its phones.
LEAST_AGREEMENT = 0.7  # of their phones; with less, espeak-ng has another language in mind


@dataclass(frozen=True)
class Pronunciations:
    lexicon: Lexicon  # of the words that can be measured
    generated: Mapping[str, Pronunciation]  # for those that a lexicon lacks
    missing: list[str]  # what neither could read


@dataclass(frozen=True)
class Dictionary:
    """With no file it is CMUdict for English, and espeak-ng alone for any other language."""

    file: Path | None
    language: str

    @cached_property
    def entries(self) -> Lexicon:
        return read_lexicon(self.file) if self.file or self.language == ENGLISH else {}

    @property
    def vocabulary(self) -> Container[str] | None:
        """As `split_words` takes it."""
        is_cmudict = not self.file and self.language == ENGLISH
        return None if is_cmudict else Vocabulary(self.language.lower(), self.entries)

    def pronounce(self, counts: Counter[str]) -> Pronunciations:
        """Events such as <unk> are not words."""
        words = Counter({word: n for word, n in counts.most_common() if word[0] not in "<[#"})
        listed = {word: self.entries[word] for word in words if word in self.entries}
        lacking = [word for word in words if word not in listed]
        generated = self._generate(lacking) if lacking else {}
        missing = [word for word in lacking if word not in generated]
        # English is only the default, so a text that is mostly not in its lexicon is not English.
        doubted = lacking if self.language == ENGLISH else missing
        if sum(words[word] for word in doubted) > MOST_UNKNOWN * words.total():
            raise UserError(
                f"Most of the text is not in the lexicon: {first_few(doubted)}. Give --language "
                "the code of its language, such as nl, or --lexicon a pronouncing dictionary."
            )
        lexicon = listed | {word: [form] for word, form in generated.items()}
        return Pronunciations(lexicon, generated if self.entries else {}, missing)

    def _generate(self, words: list[str]) -> Mapping[str, Pronunciation]:
        """In the lexicon's own phones. None, if espeak-ng gets the lexicon's own words wrong."""
        sample = list(self.entries)[:: max(len(self.entries) // SAMPLE, 1)]
        sounds = espeak.pronounce({*words, *sample}, self.language)
        if not self.entries:
            return sounds
        listed = {word: self.entries[word][0] for word in sample if word in sounds}
        phones = {phone for form in listed.values() for phone in form}
        if is_arpabet(phones) and self.language.startswith(ENGLISH):
            case = str.upper if any(map(str.isupper, phones)) else str.lower
            forms = {
                word: tuple(map(case, in_arpabet(ipa_form))) for word, ipa_form in sounds.items()
            }
        elif ipa := in_ipa(phones_of(self.entries)) or _learn_ipa(listed, sounds):
            if len(self.entries) < SAMPLE:
                known = set(map(letters, ipa.values()))
                ipa |= {s: s for form in sounds.values() for s in form if letters(s) not in known}
            forms = {word: respell(form, ipa) for word, form in sounds.items()}
        else:
            return {}
        alike = [SequenceMatcher(None, forms[word], form).ratio() for word, form in listed.items()]
        agrees = alike and fmean(alike) >= LEAST_AGREEMENT
        return {word: forms[word] for word in words if word in forms} if agrees else {}


def _learn_ipa(
    listed: Mapping[str, Pronunciation], sounds: Mapping[str, Pronunciation]
) -> dict[str, str]:
    """For symbols such as SAMPA's: the sound that espeak-ng most often has in each one's place."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for word, form in listed.items():
        if len(form) == len(sounds[word]):
            for phone, sound in zip(form, sounds[word], strict=True):
                votes[phone][sound] += 1
    return {phone: heard.most_common(1)[0][0] for phone, heard in votes.items()}
