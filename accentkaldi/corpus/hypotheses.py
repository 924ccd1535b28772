"""A recogniser's output in the form of Kaldi's `text`: on each line, a name and then words."""

from collections import defaultdict
from collections.abc import Container
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.spreadsheets import match_names
from accentkaldi.corpus.text import is_mark, read_text, split_words
from accentkaldi.corpus.utterances import Utterance, as_key, utterance_keys
from accentkaldi.errors import UserError, first_few


def read_hypotheses(
    path: Path, utterances: list[Utterance], vocabulary: Container[str] | None, notes: list[str]
) -> pd.DataFrame:
    """The `words` of each line, spelt as the corpus's are, and the ids of its `utterances`."""
    lines, meant = _lines(path), _by_name(utterances)
    found = match_names((name for name, _ in lines), meant)
    if not found:
        raise UserError(
            f"{path} names none of the utterances. Each line must be a name, a space and the "
            f"words. It has {first_few((name for name, _ in lines), 3) or 'no lines'}; the corpus "
            f"has {first_few(utterance_keys(utterances).values(), 3)}."
        )
    heard: dict[tuple[str, ...], str] = {}
    line_of: dict[str, tuple[tuple[str, ...], str]] = {}
    for name, text in (line for line in lines if line[0] in found):
        ids = meant[found[name]]
        heard[ids] = " ".join(w for w in split_words(text, vocabulary) if not is_mark(w))
        if any(line_of.setdefault(key, (ids, heard[ids])) != (ids, heard[ids]) for key in ids):
            raise UserError(f"{path} has lines that differ for {name}. Keep one.")

    automatic = {u.id for u in utterances if u.automatic}
    keys = utterance_keys(utterances)
    left_out = {
        "names what is not in the corpus": [name for name, _ in lines if name not in found],
        "has no line for these, which are not scored": [keys[k] for k in keys if k not in line_of],
        "is not scored where the text is automatic": [keys[k] for k in line_of if k in automatic],
    }
    notes += [f"{path.name} {why}: {first_few(own)}." for why, own in left_out.items() if own]
    rows = [(" ".join(ids), words) for ids, words in heard.items() if automatic.isdisjoint(ids)]
    return pd.DataFrame(sorted(rows), columns=["utterances", "words"])


def _lines(path: Path) -> list[tuple[str, str]]:
    """A name with no words means that the recogniser heard none."""
    lines = [line.strip("\ufeff\u200b").split() for line in read_text(path).split("\n")]
    return [(words[0].strip('"'), " ".join(words[1:])) for words in lines if words]


def _by_name(utterances: list[Utterance]) -> dict[str, tuple[str, ...]]:
    """The ids that a name can mean. A recording of one speaker means all its parts, in order."""
    recordings = defaultdict(list)
    for utterance in sorted(utterances, key=lambda u: u.start):
        recordings[as_key(utterance.name)].append(utterance)
    whole = {
        name: tuple(u.id for u in own)
        for name, own in recordings.items()
        if len({u.speaker for u in own}) == 1
    }
    keys = utterance_keys(utterances)
    return whole | {key: (key,) for key in keys} | {name: (key,) for key, name in keys.items()}
