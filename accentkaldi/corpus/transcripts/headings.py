"""What programs write above and below a transcript. Nobody said it."""

import regex

from accentkaldi.corpus.listing import AUDIO_SUFFIXES
from accentkaldi.corpus.tables.cells import seconds
from accentkaldi.corpus.transcripts.labels import CLOCK, COLON, NAME_AND_TIME, TITLE

FIELD = (
    r"title|date|time|duration|length|(audio |video |source )?file( ?name)?|audio|source|recording"
    r"|recorded( \w+)?|created|language|location|place|topic|transcriber|speakers|participants"
    r"|attendees|(summary )?keywords|model"
)
HEADING = regex.compile(  # a whole line
    rf"(?i)\W*(?:(?:{FIELD})\W*:.*|audio file|(?:\w+ )?tra(?:ns|s)[ck]ri(?:pt|p?[cçz])\w*\W*"
    rf"|(?:[\w()-]+[ .]){{0,7}}[\w()-]+(?:{'|'.join(map(regex.escape, AUDIO_SUFFIXES))})\W*)|#+ .*"
)
CREDIT = regex.compile(
    r"(?i)\W*(?:(?:transcribed|transcript(?:ion)?|subtitles|captions) (?:by|with|using) .{1,100}"
    r"|end of (?:the )?(?:transcript|recording|audio)\W*|.{1,40} (?:started|stopped) transcription"
    r"|this (?:\w+ )?(?:transcript|file) (?:was|is|has been) .*(?:generated|created|minutes).*)"
)
PAGE = regex.compile(r"(?i)\W*page \d+ of \d+\W*")
STAMPED = regex.compile(rf"[ \t]*[\[(]?({CLOCK})[\])]?(?:\s|$)")
DATE = regex.compile(r"\b(?:19|20)\d\d\b|\b\d\d?/\d\d?\b")  # with the time of day, it is no stamp
ENDS_SENTENCE = regex.compile(r"[.?!…][\"”’']?\s*$")
MOST_LINES, MOST_WORDS_A_SECOND = 25, 6


def without_headings(text: str) -> tuple[str, list[str]]:
    """The text, and the lines that were taken out of it."""
    lines = text.split("\n")
    filled = [n for n, line in enumerate(lines) if line.strip()]
    dropped = {n for n in filled[:MOST_LINES] + filled[-3:] if CREDIT.fullmatch(lines[n].strip())}
    dropped.update(n for n in filled if PAGE.fullmatch(lines[n]))
    if rest := [n for n in filled if n not in dropped]:
        dropped.update(rest[: _heading_length([lines[n] for n in rest])])
    if len(dropped) == len(filled):
        return text, []
    kept = (line for n, line in enumerate(lines) if n not in dropped)
    return "\n".join(kept), [lines[n].strip() for n in sorted(dropped)]


def _heading_length(lines: list[str]) -> int:
    """It ends where turns begin, or else with the last line that looks like a part of one."""
    length = 0
    for n, line in enumerate(lines[:MOST_LINES]):
        if HEADING.fullmatch(line.strip()) and not _is_prose(lines[length:n]):
            length = n + 1
        elif _begins_turns(lines, length, n):
            return n
    # A word list may have `transcript` in it.
    return length if HEADING.fullmatch("".join(lines[:1]).strip()) or " " in lines[-1] else 0


def _begins_turns(lines: list[str], first: int, at: int) -> bool:
    """Whether this line is the first turn, so that the lines from `first` are not speech."""
    before, line, later = lines[first:at], lines[at], lines[at + 1 :]
    if DATE.search(line) and not _is_prose([line]):
        return False
    if (named := NAME_AND_TIME.match(line)) and TITLE.fullmatch(named["name"]):
        return True
    if stamp := STAMPED.match(line):
        if not first and not any(map(STAMPED.match, later)):
            return not before
        has_no_time = len(" ".join(before).split()) > MOST_WORDS_A_SECOND * seconds(stamp[1])
        return has_no_time or not _is_prose(before)
    if (label := COLON.match(line)) and TITLE.fullmatch(label["name"]):
        return not _is_prose(before) and (not before or any(map(COLON.match, later)))
    return False


def _is_prose(lines: list[str]) -> bool:
    return any(ENDS_SENTENCE.search(line) or len(line.split()) > 12 for line in lines)
