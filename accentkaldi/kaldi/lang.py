"""The lang directory: phones, words, HMM topology and the lexicon as a transducer."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Self

import pywrapfst as fst

from accentkaldi.corpus.text.lexicon import Lexicon, Pronunciation, phones_of
from accentkaldi.files import write_bytes, write_text
from accentkaldi.phonetics.respelling import in_ipa, nearest

SILENCE, NOISE = "SIL", "SPN"  # NOISE stands for unknown words and fillers
SILENCE_ID, NOISE_ID = 1, 2
UNKNOWN = "<unk>"
STATES = 3
PAUSE_PROBABILITY = 0.5


@dataclass(frozen=True)
class Lang:
    phones: tuple[str, ...]  # phone i has the id i + 1; SILENCE and NOISE come first
    lexicon: Lexicon

    @classmethod
    def of(cls, lexicon: Lexicon, more_phones: Iterable[str] = ()) -> Self:
        used = {*phones_of(lexicon), *more_phones} - {SILENCE, NOISE}
        return cls((SILENCE, NOISE, *sorted(used)), lexicon)

    @classmethod
    def read(cls, directory: Path) -> Self:
        symbols = [row[0] for row in _rows(directory / "phones.txt")]
        lexicon: dict[str, list[Pronunciation]] = {}
        for word, *phones in _rows(directory / "lexicon.txt"):
            lexicon.setdefault(word, []).append(tuple(phones))
        return cls(tuple(takewhile(lambda symbol: symbol != "#0", symbols[1:])), lexicon)

    @cached_property
    def phone_id(self) -> dict[str, int]:
        """A phone that only the lexicon has is aligned as the nearest that the model has."""
        ids = {phone: number for number, phone in enumerate(self.phones, 1)}
        if lacking := sorted(phones_of(self.lexicon) - ids.keys()):
            ipa = in_ipa([*self.phones[2:], *lacking])
            known = {phone: ipa[phone] for phone in self.phones if phone in ipa}
            ids |= {p: ids[nearest(ipa[p], known) if p in ipa else NOISE] for p in lacking}
        return ids

    def extended(self, more: Lexicon) -> Self:
        """The same phones, with more words."""
        return type(self)(self.phones, {**more, **self.lexicon})

    def choices(self, words: Iterable[str]) -> tuple[tuple[Pronunciation, ...], ...]:
        """The ways to say each word."""
        return tuple(tuple(self.lexicon.get(word, [(NOISE,)])) for word in words)

    def spell(self, form: Pronunciation) -> list[list[int]]:
        return [[self.phone_id[phone]] for phone in form]

    def write_for_model(self, directory: Path) -> None:
        """Just what `read` needs, to keep beside a model."""
        _write_symbols(directory / "phones.txt", list(self.phones))
        entries = [(word, *form) for word, forms in self.lexicon.items() for form in forms]
        _write_rows(directory / "lexicon.txt", entries)

    def write(self, directory: Path) -> None:
        """Write what Kaldi's prepare_lang.sh writes for position-independent phones."""
        self.write_for_model(directory)
        write_text(directory / "topo", topology(len(self.phones)))
        words = sorted([UNKNOWN, *self.lexicon])
        entries = [
            (word, tuple(self.phones[self.phone_id[phone] - 1] for phone in form))
            for word in words
            for form in self.choices([word])[0]
        ]
        marked, marks = _disambiguate(entries)
        phone_ids = _write_symbols(directory / "phones.txt", [*self.phones, *marks])
        word_ids = _write_symbols(directory / "words.txt", [*words, "#0", "<s>", "</s>"])
        write_text(directory / "oov.txt", f"{UNKNOWN}\n")
        write_text(directory / "oov.int", f"{word_ids[UNKNOWN]}\n")
        self._write_phone_sets(directory / "phones", marks, phone_ids, word_ids)

        plain = _lexicon_fst(entries, [SILENCE], phone_ids, word_ids)
        determinisable = _lexicon_fst(marked, [SILENCE, marks[-1]], phone_ids, word_ids)
        determinisable.add_arc(1, fst.Arc(phone_ids["#0"], word_ids["#0"], 0, 1))
        for name, transducer in (("L.fst", plain), ("L_disambig.fst", determinisable)):
            write_bytes(directory / name, transducer.arcsort("olabel").write_to_string())

    def _write_phone_sets(
        self, directory: Path, marks: list[str], phone_ids: dict[str, int], word_ids: dict[str, int]
    ) -> None:
        silent, spoken = self.phones[:2], self.phones[2:]
        lists = {
            "silence": silent,
            "context_indep": silent,
            "nonsilence": spoken,
            "optional_silence": [SILENCE],
            "disambig": marks,
        }
        for name, phones in lists.items():
            write_text(
                directory / f"{name}.csl", ":".join(str(phone_ids[p]) for p in phones) + "\n"
            )
        tables: dict[str, Sequence[Sequence[str]]] = {
            **{name: [[phone] for phone in phones] for name, phones in lists.items()},
            "sets": [[phone] for phone in self.phones],
            "extra_questions": [silent, spoken],
        }
        for name, rows in tables.items():
            _write_rows(directory / f"{name}.txt", rows)
            _write_rows(directory / f"{name}.int", [[phone_ids[p] for p in row] for row in rows])
        for suffix, names in (("txt", self.phones), ("int", range(1, len(self.phones) + 1))):
            _write_rows(directory / f"roots.{suffix}", [("shared", "split", n) for n in names])
        write_text(directory / "wdisambig.txt", "#0\n")
        write_text(directory / "wdisambig_phones.int", f"{phone_ids['#0']}\n")
        write_text(directory / "wdisambig_words.int", f"{word_ids['#0']}\n")


def _disambiguate(
    entries: list[tuple[str, Pronunciation]],
) -> tuple[list[tuple[str, Pronunciation]], list[str]]:
    """End homophones and prefixes with #1, #2, ...; the last mark is kept for silence."""
    repeats = Counter(form for _, form in entries)
    prefixes = {form[:length] for form in repeats for length in range(1, len(form))}
    used: Counter[Pronunciation] = Counter()
    marked = []
    for word, form in entries:
        if repeats[form] > 1 or form in prefixes:
            used[form] += 1
            form = (*form, f"#{used[form]}")
        marked.append((word, form))
    return marked, [f"#{number}" for number in range(max(used.values(), default=0) + 2)]


def _lexicon_fst(
    entries: list[tuple[str, Pronunciation]],
    pause: list[str],
    phone_ids: dict[str, int],
    word_ids: dict[str, int],
) -> fst.VectorFst:
    transducer = fst.VectorFst()
    between_words, before_word = transducer.add_state(), transducer.add_state()
    transducer.set_start(between_words).set_final(before_word)
    transducer.add_arc(between_words, fst.Arc(0, 0, -math.log(1 - PAUSE_PROBABILITY), before_word))
    pause_ids = [phone_ids[phone] for phone in pause]
    _add_path(transducer, between_words, before_word, pause_ids, 0, -math.log(PAUSE_PROBABILITY))
    for word, form in entries:
        ids = [phone_ids[phone] for phone in form]
        _add_path(transducer, before_word, between_words, ids, word_ids[word])
    return transducer


def _add_path(
    transducer: fst.VectorFst, start: int, end: int, inputs: list[int], output: int, cost: float = 0
) -> None:
    """Join two states by a chain of arcs; the first carries the output and the cost."""
    states = [start, *(transducer.add_state() for _ in inputs[1:]), end]
    for state, following, label in zip(states, states[1:], inputs, strict=False):
        transducer.add_arc(state, fst.Arc(label, output, cost, following))
        output, cost = 0, 0


def topology(phones: int) -> str:
    states = "".join(
        f"<State> {s} <PdfClass> {s} <Transition> {s} 0.75 <Transition> {s + 1} 0.25 </State>\n"
        for s in range(STATES)
    )
    ids = " ".join(map(str, range(1, phones + 1)))
    return (
        f"<Topology>\n<TopologyEntry>\n<ForPhones>\n{ids}\n</ForPhones>\n"
        f"{states}<State> {STATES} </State>\n</TopologyEntry>\n</Topology>\n"
    )


def _write_symbols(path: Path, symbols: list[str]) -> dict[str, int]:
    ids = {symbol: number for number, symbol in enumerate(["<eps>", *symbols])}
    _write_rows(path, ids.items())
    return ids


def _write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    write_text(path, "".join(" ".join(map(str, row)) + "\n" for row in rows))


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text("utf-8").splitlines()]
