"""NIST's STM, CTM and RTTM. One file may have the rows of many recordings."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from accentkaldi.corpus.tables.cells import channel_number, seconds
from accentkaldi.corpus.transcripts.turns import SPEECH, Tier, Turn, own_names, stated_channels
from accentkaldi.errors import UserError
from accentkaldi.grouping import grouped

NUMBER = r"-?\d*[.,]?\d+(?:[eE][-+]?\d+)?"
LINES = {  # each form, and its description. A space stands for any white space.
    ".stm": (
        rf"(?P<file>\S+) (?P<channel>\S+) (?P<speaker>.+?) (?P<start>{NUMBER}) (?P<end>{NUMBER})"
        r"(?: <(?!unk>)[^<>]*>)?(?P<text>(?: .*)?)",
        "a file, a channel, a speaker, a start, an end and the text",
    ),
    ".ctm": (
        rf"(?P<file>\S+) (?P<channel>\S+) (?P<start>{NUMBER}) (?P<length>{NUMBER}) (?P<text>\S+)"
        r"(?: \S+(?: \S+(?: (?P<speaker>\S+))?)?)?",
        "a file, a channel, a start, a duration and a word",
    ),
    ".rttm": (
        rf"(?P<kind>\S+) (?P<file>.+?) (?P<channel>\S+) (?P<start>{NUMBER}|<NA>) "
        rf"(?P<length>{NUMBER}|<NA>) (?!{NUMBER} <NA>)(?P<text>\S+) [^\d\s]+ "
        rf"(?P<speaker><NA>|[^<]+?)(?: (?:{NUMBER}|<NA>|-)){{0,2}}",
        "SPEAKER, a file, a channel, a start, a duration, <NA>, <NA> and a speaker",
    ),
}
NIST = tuple(LINES)
TURN, WORD = "SPEAKER", "LEXEME"  # the only kinds of row in an RTTM that are someone's speech
NONE = (None, "<NA>")
NOBODY = ("inter_segment_gap", "excluded_region")
# TED-LIUM writes pauses, the number of a pronunciation, and the segment's id among the words.
NO_WORDS = re.compile(r"<sil>|(?<=\w)\(\d\)|\(\S+-\d+\.\d+-\d+\.\d+\S*\)$", re.IGNORECASE)


class Row(NamedTuple):
    kind: str
    file: str
    channel: str
    speaker: str
    turn: Turn


def read_nist(text: str, suffix: str, recording: str) -> list[Tier]:
    by_file = read_rows(text, suffix)
    rows = [row for name in sorted(own_names(by_file, recording)) for row in by_file[name]]
    turns, words = ([row for row in rows if row.kind == kind] for kind in (TURN, WORD))
    unread = {row.kind for row in rows} - {TURN, WORD, "SPKR-INFO"}
    if turns and words:
        turns = [_with_words(row, words) for row in turns]
        unread |= {WORD} if any(row.turn.text == SPEECH for row in turns) else set()
    said = turns or words
    channels = stated_channels([(row.channel, row.speaker) for row in said])
    is_divided = len({row.channel for row in said}) > 1
    found = defaultdict(list)
    for row in said:  # NeMo's CTM has the speaker in place of the channel
        is_name = is_divided or channel_number(row.channel) is None
        found[row.speaker or row.channel * is_name, channels.get(row.channel)].append(row.turn)
    tiers = [
        Tier(name if turns else "words", listed, name, is_speaker=bool(name), channel=channel)
        for (name, channel), listed in found.items()
    ]
    return tiers + [Tier.unread(f"{kind} rows") for kind in sorted(unread)]


@lru_cache(maxsize=4)
def read_rows(text: str, suffix: str) -> dict[str, list[Row]]:
    """By the name of their recording."""
    form, description = LINES[suffix]
    pattern, rows = re.compile(form.replace(" ", r"\s+")), []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith((";;", "#")):
            continue
        if not (found := pattern.fullmatch(line)):
            raise UserError(f"needs {description} on line {number}; mend it")
        cells = defaultdict(str, {k: v for k, v in found.groupdict().items() if v not in NONE})
        kind = cells["kind"].upper() or (TURN if suffix == ".stm" else WORD)
        start = 0.0 if cells["start"].startswith("-") else seconds(cells["start"])
        end = seconds(cells["end"]) if cells["end"] else round(start + seconds(cells["length"]), 6)
        if kind in (TURN, WORD) and not start <= end:
            raise UserError(f"needs a start and then an end on line {number}; mend it")
        is_untold = (suffix, kind) == (".rttm", TURN)
        said = SPEECH if is_untold else NO_WORDS.sub("", cells["text"]).strip()
        if cells["speaker"].lower() not in NOBODY:
            turn = Turn(start, end, said)
            rows.append(Row(kind, cells["file"], cells["channel"], cells["speaker"], turn))
    return grouped(rows, lambda row: row.file)


def _with_words(row: Row, words: list[Row]) -> Row:
    """A turn has a text if its speaker's words fill at least half of it."""
    start, end, _ = row.turn
    inside = sorted(
        word.turn
        for word in words
        if start <= (word.turn.start + word.turn.end) / 2 < end
        and (word.channel, word.speaker or row.speaker) == (row.channel, row.speaker)
    )
    if not inside or sum(word.end - word.start for word in inside) < (end - start) / 2:
        return row
    return row._replace(turn=Turn(start, end, " ".join(word.text for word in inside)))
