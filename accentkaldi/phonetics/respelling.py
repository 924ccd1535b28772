"""Write the sounds of one phone set in another."""

from collections.abc import Collection, Mapping, Sequence

from accentkaldi.metrics.articulation import LETTERS, articulatory_costs, letter_cost
from accentkaldi.metrics.phones import split_phones
from accentkaldi.phonetics import arpabet

LEAST_KNOWN_PHONES = 0.8
AS_VOWELS = str.maketrans("jw", "iu")
# Where espeak-ng's English is narrower than ARPAbet, which has a symbol for each phoneme.
ARPABET_ALLOPHONES = {
    "ɾ": "t", "ʔ": "t", "r": "ɹ", "x": "k", "ɬ": "l", "n̩": "ʌ n", "ᵻ": "ɪ",
    "ə": "ʌ", "ɐ": "ʌ", "əl": "ʌ l", "iə": "i ʌ", "aɪə": "aɪ ʌ", "oː": "ɔ", "oːɹ": "ɔ ɹ",
}  # fmt: skip


def is_arpabet(phones: Collection[str]) -> bool:
    known = [phone for phone in phones if phone.upper() in arpabet.IPA]
    return len(known) >= LEAST_KNOWN_PHONES * len(phones) and any(len(p) > 1 for p in known)


def in_ipa(phones: Collection[str]) -> dict[str, str]:
    """The IPA of each phone that has one. Empty unless the set is ARPAbet or IPA."""
    if is_arpabet(phones):
        return {p: arpabet.IPA[p.upper()] for p in phones if p.upper() in arpabet.IPA}
    known = {p: p for p in phones if letters(p) and set(letters(p)) <= LETTERS}
    return known if len(known) >= LEAST_KNOWN_PHONES * len(phones) else {}


def letters(ipa: str) -> str:
    """Without length and other marks."""
    return "".join(part[0] for part in split_phones(ipa))


def nearest(ipa: str, among: Mapping[str, str]) -> str:
    """The phone that begins and ends most like this sound. `among` gives each phone's IPA."""

    def cost(phone: str) -> tuple[float, bool, str]:
        a, b = letters(ipa), letters(among[phone])
        ends = (a[0], b[0]), (a[-1], b[-1])
        apart = sum(
            min(letter_cost(x, y), 0.5 + letter_cost(*(x + y).translate(AS_VOWELS)))
            for x, y in ends
        )
        apart += abs(len(a) - len(b)) / 2
        return apart, split_phones(ipa) != split_phones(among[phone]), phone

    return min(among, key=cost)


def respell(sounds: Sequence[str], among: Mapping[str, str]) -> tuple[str, ...]:
    """Each sound as its nearest phone, or as several if no one phone has all its letters."""
    single = {letters(ipa) for ipa in among.values()}
    phones = []
    for sound in sounds:
        parts = split_phones(sound)
        while parts:
            sizes = range(len(parts), 1, -1)
            size = next((n for n in sizes if letters("".join(parts[:n])) in single), 1)
            phones.append(nearest("".join(parts[:size]), among))
            parts = parts[size:]
    return tuple(phones)


def in_arpabet(sounds: Sequence[str]) -> tuple[str, ...]:
    """espeak-ng's English, as CMUdict would write it."""
    broad = " ".join(ARPABET_ALLOPHONES.get(sound, sound) for sound in sounds).replace("ɚ", "ɝ")
    phones = respell(broad.split(), arpabet.IPA)
    return tuple(
        p for p, last in zip(phones, ("", *phones), strict=False) if (last, p) != ("ER", "R")
    )


def nearest_english(phones: Sequence[str]) -> dict[str, str]:
    """The English phone most like each one; empty unless they are ARPAbet or IPA."""
    if is_arpabet(phones):
        return {phone: phone.upper() for phone in phones if phone.upper() in arpabet.IPA}
    exact = {ipa: name for name, ipa in arpabet.IPA.items()} | {
        "ə": "AH",
        "a": "AA",
        "o": "OW",
        "e": "EY",
    }
    simple = [ipa for ipa in exact if len(ipa) == 1]
    english = {}
    for phone in in_ipa(phones):
        nearest = simple[articulatory_costs([letters(phone)[0], *simple])[0, 1:].argmin()]
        english[phone] = exact.get(letters(phone), exact[nearest])
    return english
