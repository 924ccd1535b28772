"""The one exception that users are meant to see, and help in wording it."""

from collections.abc import Iterable

NO_REFERENCE = (
    "One speaker alone gets vowels, speech rate and rhythm. Accent strength, variants and a place "
    "on a map need a reference, which is made from other speakers. "
    "Make one with `accentkaldi run FOLDER_OF_RECORDINGS --out archive`, and then use "
    "`accentkaldi place archive/reference RECORDING --out me`."
)


class UserError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""


def first_few(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
