"""The passage that everyone reads, if there is one, and where each utterance lies in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from statistics import fmean

from accentkaldi.corpus.utterances import Text, Utterance, common_passage

LONGEST_PASSAGE = 400  # words; structures grow as its square, and phone types do well by then
MOST_READ_WORDS = 400_000  # its words times the speakers; memory grows with this
SAME_TEXT = 0.8  # share of its words that an edited transcript has in common with the passage
COVERED = 0.9  # share of the corpus's words that the passage must account for


@dataclass(frozen=True)
class Passage:
    """What everyone reads, in one recording or several. Its words are numbered by slots."""

    texts: tuple[Text, ...]
    pronunciations: dict[str, tuple[str, ...]] = field(default_factory=dict)  # one for each word

    @property
    def words(self) -> list[str]:
        return [word for text in self.texts for word in text]

    def slots(self, words: Text) -> dict[int, int]:
        """The slot of each position in `words` that has one."""
        best: dict[int, int] = {}
        first = 0
        for text in self.texts:
            if text == words:
                return {position: first + position for position in range(len(words))}
            found = {i: first + j for i, j in matches(words, text).items()}
            best = max(best, found, key=len)
            first += len(text)
        return best if len(best) >= SAME_TEXT * len(words) else {}


def find_passage(utterances: Sequence[Utterance]) -> Passage | None:
    readers: dict[Text, dict[str, int]] = defaultdict(dict)  # and when each of them reads it
    read_so_far: Counter[str] = Counter()
    for utterance in sorted(utterances, key=_reading_order):
        readers[utterance.words].setdefault(utterance.speaker, read_so_far[utterance.speaker])
        read_so_far[utterance.speaker] += 1
    if (speakers := len(read_so_far)) < 2:  # one speaker's words may be private
        return None
    common = [text for text in readers if len(readers[text]) > speakers / 2]
    common.sort(key=lambda text: fmean(readers[text].values()))
    passage = Passage(tuple(common or [max(readers, key=lambda text: len(readers[text]))]))
    if len(passage.words) > min(LONGEST_PASSAGE, MOST_READ_WORDS / speakers):
        return None
    covered = {text: len(passage.slots(text)) for text in readers}
    total = sum(len(utterance.words) for utterance in utterances)
    return passage if sum(covered[u.words] for u in utterances) >= COVERED * total else None


def words_of_transcripts(utterances: list[Utterance]) -> Text | None:
    """The words that IPA transcripts are matched to, numbered as the passage's slots are."""
    passage = find_passage(utterances)
    return tuple(passage.words) if passage else common_passage(utterances)


def _reading_order(utterance: Utterance) -> tuple[str, float]:
    """By the recording's name, with 2 before 10, and then by time."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), utterance.name), utterance.start


def matches(a: Sequence[str], b: Sequence[str], substitutes: bool = False) -> dict[int, int]:
    """For indices of `a`, the index of the same item in `b`, or of one that stands in for it."""
    steps = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    return {
        i: j
        for kind, a0, a1, b0, b1 in steps
        if kind == "equal" or substitutes
        for i, j in zip(range(a0, a1), range(b0, b1), strict=False)
    }
