"""The ways in which a speaker may depart from the lexicon, and where in a word each can happen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from accentkaldi.phonetics.inventory import Inventory

Where = Literal["anywhere", "not before a vowel", "after the last vowel"]
# How often the accents of English have a change
Kind = Literal["common", "occasional", "rare", "vowel", "rare vowel", "listed"]

R_DROPPED, DEVOICED = "r dropped", "final devoicing"
# Several phones that change together: what is heard for each, and where.
FAMILIES: dict[str, tuple[str, Where]] = {
    R_DROPPED: ("R> ER>AH", "not before a vowel"),
    DEVOICED: ("B>P D>T G>K V>F DH>TH Z>S ZH>SH JH>CH", "after the last vowel"),
}
SINGLE: dict[Kind, str] = {
    "common": "DH>D",
    "occasional": "TH>T TH>S HH> NG>N",
    "rare": "TH>F DH>Z V>W W>V L>R R>L",
    "vowel": "IH>IY IY>IH UH>UW AE>AA AE>EH AA>AO AO>AA AO>OW",
    "rare vowel": "EH>AE EH>IH EY>EH AH>AA UW>UH OW>AO",
}


class Site(NamedTuple):
    """One phone of one pronunciation of a word."""

    word: str
    phones: tuple[str, ...]
    place: int

    @property
    def phone(self) -> str:
        return self.phones[self.place]

    @property
    def name(self) -> str:
        return " ".join([self.word, *self.phones, str(self.place)])


@dataclass(frozen=True)
class Change:
    name: str
    heard: dict[str, str]  # for each phone that it affects: none, one, or several with spaces
    kind: Kind = "listed"
    where: Where = "anywhere"
    only: tuple[str, ...] = ()  # the names of its sites, if the lexicon lists it word by word

    def applies(self, site: Site, vowels: frozenset[str]) -> bool:
        if site.phone not in self.heard or (self.only and site.name not in self.only):
            return False
        reach = {"anywhere": 0, "not before a vowel": 1, "after the last vowel": None}[self.where]
        return vowels.isdisjoint(site.phones[site.place + 1 :][:reach])


def usual_changes(phones: Sequence[str], inventory: Inventory) -> Iterator[Change]:
    """Those that need no listing, as far as `phones`, commonest first, can spell them."""
    english = {phone: inventory.english.get(phone) for phone in phones}
    symbol = {"": ""} | {name: phone for phone, name in reversed(english.items()) if name}

    def spelt(rules: str) -> dict[str, str]:
        pairs = [rule.split(">") for rule in rules.split()]
        return {p: symbol[b] for a, b in pairs for p in phones if english[p] == a and b in symbol}

    for name, (rules, where) in FAMILIES.items():
        if heard := spelt(rules):
            yield Change(name, heard, "common", where)
    for kind, rules in SINGLE.items():
        for heard in filter(None, map(spelt, rules.split())):
            yield Change(change_name(*next(iter(heard.items())), inventory), heard, kind)


def listed_changes(
    sites: Iterable[Site],
    lexicon: Mapping[str, Sequence[Sequence[str]]],
    usual: Sequence[Change],
    inventory: Inventory,
) -> Iterator[Change]:
    """What the lexicon's other pronunciations put at these sites, unless a family does already."""
    found = defaultdict(set)
    families = [change for change in usual if change.name in FAMILIES]
    for site in sites:
        others = {facing(site.phones, form)[site.place] for form in lexicon.get(site.word, ())}
        known = {c.heard[site.phone] for c in families if c.applies(site, inventory.vowels)}
        for heard in others - {site.phone, *known}:
            found[site.phone, heard].add(site)
    for (phone, heard), places in sorted(found.items()):
        only = tuple(sorted(site.name for site in places))
        yield Change(listed_name(phone, heard, inventory), {phone: heard}, only=only)


def change_name(phone: str, heard: str, inventory: Inventory) -> str:
    """Such as: θ as s"""
    a, *b = (inventory.symbols.get(symbol, symbol) for symbol in (phone, *heard.split()))
    return f"{a} as {''.join(b)}" if b else f"{a} dropped"


def listed_name(phone: str, heard: str, inventory: Inventory) -> str:
    return f"{change_name(phone, heard, inventory)} in listed words"


def facing(phones: Sequence[str], other: Sequence[str]) -> list[str]:
    """The part of `other` that faces each of `phones`. An extra phone joins the one before it."""
    parts: list[list[str]] = [[] for _ in phones]
    for _, a0, a1, b0, b1 in SequenceMatcher(None, phones, other, autojunk=False).get_opcodes():
        for step, phone in enumerate(other[b0:b1]):
            parts[max(min(a0 + step, a1 - 1), 0)].append(phone)
    return [" ".join(part) for part in parts]
