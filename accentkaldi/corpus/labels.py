"""Speakers' labels and time stamps in a plain transcript. Neither is a word."""

import regex

from accentkaldi.corpus.spelling import fold
from accentkaldi.errors import UserError, first_few

ROLE = (  # the same in every interview, whoever is speaking
    r"speaker|spkr?|participant|subject|informant|interviewe[er]|respondent|researcher|fieldworker"
    r"|experimenter|moderator|host|guest|caller|agent|teacher|student|child|mother|father|unknown"
)
NAME = r"\p{Lu}[\w.'’-]*(?: [\p{Lu}\d][\w.'’-]*){0,2}"
CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?"
LABEL = regex.compile(rf"^[ \t*>-]*(\[?(?:{NAME}|(?i:{ROLE})[ _]?\w{{0,2}})\]?):(?=\s)", regex.M)
NAME_AND_TIME = regex.compile(rf"^({NAME})[ \t]+[\[(]?{CLOCK}[\])]?:?[ \t]*(?:$|(?<=: ))", regex.M)
STAMP = regex.compile(
    rf"[\[(<]{CLOCK}(?: *(?:-+>?|–) *{CLOCK})?[\])>]|#{CLOCK}-\d#|\b\d\d:\d\d:\d\d(?:[.,]\d+)?"
    rf"|^[ \t]*{CLOCK}(?: *(?:-+>?|–) *{CLOCK})?(?=\s|$)|\A0 \d{{4,}} ",  # the last is TIMIT's
    regex.M,
)


def spoken_part(text: str, file: str) -> str:
    """What one speaker says. Without times for their turns, several cannot be told apart."""
    text = STAMP.sub("", NAME_AND_TIME.sub(r"\1: ", text))
    if not LABEL.match(text.lstrip()) and len(LABEL.findall(text)) < 3:
        return text  # a line of prose may begin with `Remember:`
    inline = regex.findall(rf"(?<=[.?!] +)((?i:{ROLE})[ _]?\w{{0,2}}|\p{{Lu}}\d?):\s", text)
    if len(names := {fold(name): name for name in LABEL.findall(text) + inline}) > 1:
        raise UserError(
            f"{file} has turns of several speakers ({first_few(names.values(), 4)}), with no start "
            "and end for each; mark them in Praat or ELAN, or save them as subtitles"
        )
    return LABEL.sub("", text)
