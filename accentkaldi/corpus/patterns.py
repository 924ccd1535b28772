"""`--layout`: what the parts of a path mean, as in `{speaker}/{session}/*`."""

import re
from collections import defaultdict
from functools import cache
from pathlib import PurePath

from accentkaldi.corpus.listing import AUDIO_SUFFIXES
from accentkaldi.corpus.spelling import column_name, composed
from accentkaldi.errors import UserError

PART = re.compile(r"(\{[^{}/]+\}|\*\*/|\*)")
WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*"}

Fields = dict[str, str]  # in the pattern's order


def match(pattern: str, path: str) -> Fields | None:
    """`path` has no extension. A field takes as little as it can; one named twice takes both."""
    names, expression = _compile(pattern)
    if not (found := expression.fullmatch(composed(path))):
        return None
    values = defaultdict(list)
    for name, value in zip(names, found.groups(), strict=True):
        values[name].append(value)
    return {name: "_".join(parts) for name, parts in values.items()}


@cache
def _compile(pattern: str) -> tuple[list[str], re.Pattern[str]]:
    text = composed(pattern).removeprefix("./")
    if (suffix := PurePath(text).suffix).lower() in (*AUDIO_SUFFIXES, ".*"):
        text = text.removesuffix(suffix)
    parts = PART.split(f"{text}*" if text.endswith("/") else text)
    names = [column_name(part[1:-1]) for part in parts[1::2] if part not in WILDCARDS]
    if not names or re.search("[{}]", "".join(parts[::2])):
        raise UserError(f"--layout {pattern} needs fields in braces, as in '{{speaker}}/*'.")
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (WILDCARDS.get(part, "([^/]+?)") for part in parts[1::2])
    return names, re.compile("".join(parts))
