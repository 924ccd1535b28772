"""Phonetic notations of dialect atlases, as IPA."""

import re
from collections.abc import Callable

# The Linguistic Atlas of the Middle and South Atlantic States has arrowheads for raised, lowered,
# fronted and backed. A weak {sound} becomes an extra short one, and $ only parts words.
LAMSAS = str.maketrans("˄˅˂˃·}", "\u031d\u031e\u031f\u0320ˑ\u0306", "{$")

# Wells, "Computer-coding the IPA: a proposed extension of SAMPA". Small letters stay as they are.
DIACRITICS = (
    "\u031f\u0320\u031d\u031e\u0308\u033d\u0306\u0325\u032c\u0329\u032f\u0303"
    "\u031a\u0334\u0339\u031c\u0318\u0319\u032a\u033a\u033b\u0324\u0330\u033c"
)
TONES = "\u030f\u0300\u0304\u0301\u030b\u030c\u0302"
X_SAMPA = {
    **dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ɑβçðɛɱɣɥɪɲɬʎɯŋɔʋɒʁʃθʊʌʍχʏʒ", strict=True)),
    **dict(zip("@{}123456789&?:\"%'=~`", "əæʉɨøɜɾɫɐɤɵœɶʔːˈˌʲ\u0329\u0303˞", strict=True)),
    **{f"{a}\\": b for a, b in zip("hjlprsvxz@3:?<>!=", "ɦʝɺɸɹɕʋɧʑɘɞˑʕʢʡǃǂ", strict=True)},
    **{f"{a}\\": b for a, b in zip("BGHIJKLMNORUX", "ʙɢʜᵻɟɮʟɰɴʘʀᵿħ", strict=True)},
    **{f"{a}`": b for a, b in zip([*"dlnrstz", "r\\"], "ɖɭɳɽʂʈʐɻ", strict=True)},
    **{f"_{a}": b for a, b in zip([*"hjwGnl>", "?\\"], "ʰʲʷˠⁿˡʼˤ", strict=True)},
    **{f"_{a}": b for a, b in zip('+-ro"xX0v=^~}eOcAqdamtkN', DIACRITICS, strict=True)},
    **{f"_{a}": b for a, b in zip("BLMHTRF", TONES, strict=True)},
    "-\\": "", "-": "", "_": "",  # links, separators and ties
}  # fmt: skip
X_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(X_SAMPA, key=len, reverse=True))))


def find_notation(text: str) -> tuple[str, Callable[[str], str]] | None:
    """Its name and its conversion, if the text has signs that only that notation uses."""
    if re.search("[˄˅˂˃]", text):
        return "the notation of LAMSAS", lambda cell: cell.translate(LAMSAS)
    if text.isascii() and re.search(r"[a-zA-Z@:]\\|\w_[h0~=X]", text):
        return "X-SAMPA", lambda cell: X_SAMPA_SYMBOL.sub(lambda found: X_SAMPA[found[0]], cell)
    return None
