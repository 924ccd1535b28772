"""One spelling for names and words that people type in different ways."""

import os
import re
import unicodedata
from pathlib import Path

APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´`′", "'") | dict.fromkeys("‐‑", "-") | {"İ": "i"})
INVISIBLE = re.compile("[\u00ad\u2060\ufeff\u200e\u200f]")


def fold(text: str) -> str:
    """One spelling for what differs only in case, Unicode form or the shape of apostrophes."""
    return unicodedata.normalize("NFKC", INVISIBLE.sub("", text).translate(APOSTROPHES)).lower()


def column_name(header: str) -> str:
    """Our name for a column of the user's: `Native Language` is `native_language`."""
    name = re.sub(r"[\s_-]+", "_", fold(header).strip())
    return "sex" if name == "gender" else name


def composed(name: str) -> str:
    """macOS saves é as two characters, and most programs as one."""
    return unicodedata.normalize("NFC", name)


def as_on_disk(path: Path) -> Path:
    """A list of files may have their names in another Unicode form than the disk has."""
    if str(path).isascii():
        return path
    forms = [Path(unicodedata.normalize(form, str(path))) for form in ("NFC", "NFD")]
    mixed = [folder.parent / file.name for folder in (path, *forms) for file in (path, *forms)]
    return next(filter(os.path.exists, mixed), path)
