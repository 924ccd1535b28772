"""What people type: their files as text, and one spelling for names and words."""

import gzip
import io
import json
import os
import re
import unicodedata
import zlib
from pathlib import Path

from accentkaldi.errors import UserError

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


def kind_of(path: Path) -> str:
    """Its extension, which is .jsonl for cuts.jsonl.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, most: int = -1) -> bytes:
    """Unpacked, if it is a .gz file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return stream.read(most)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is damaged or cut short. Copy it again.") from None


def read_text(path: Path) -> str:
    """The contents of a file that a user typed or saved."""
    if not path.exists() or path.is_dir():
        raise UserError(f"{path} is not a file. Check the path.")
    try:
        contents = read_bytes(path)  # UTF-8 or UTF-16, with any system's line ends
        text = io.TextIOWrapper(io.BytesIO(contents), json.detect_encoding(contents)).read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, CSV UTF-8).")
    if text.startswith("{\\rtf"):
        raise UserError(f"{path} is rich text (RTF). Save it again as plain text.")
    return text
