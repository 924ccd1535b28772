"""One spelling for names and words that people type in different ways."""

import re
import unicodedata

APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´`′", "'") | dict.fromkeys("‐‑", "-"))
INVISIBLE = re.compile("[\u00ad\u2060\ufeff\u200e\u200f]")


def fold(text: str) -> str:
    """One spelling for what differs only in case, Unicode form or the shape of apostrophes."""
    return unicodedata.normalize("NFKC", INVISIBLE.sub("", text).translate(APOSTROPHES)).lower()


def column_name(header: str) -> str:
    """Our name for a column of the user's: `Native Language` is `native_language`."""
    name = re.sub(r"[\s_-]+", "_", fold(header).strip())
    return "sex" if name == "gender" else name
