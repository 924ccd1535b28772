"""The one exception that users are meant to see, and help in wording it."""

import re
from collections.abc import Iterable

NO_REFERENCE = (
    "A place on a map needs a reference, which is made from other speakers. "
    "Make one with `accentkaldi run FOLDER_OF_RECORDINGS --out archive`, and then use "
    "`accentkaldi place archive/reference RECORDING --out me`."
)


class UserError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""


def printable(text: str) -> str:
    """Safe for a terminal, which would obey the escape codes in a name or a note."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: repr(code[0])[1:-1], text)


def first_few(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
