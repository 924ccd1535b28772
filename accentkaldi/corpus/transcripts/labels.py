"""Speakers' labels and time stamps in a transcript. Neither is a word.

A label is known by its structure: it begins turns, in one form, and it recurs or looks like a name.
"""

from collections import Counter
from statistics import fmean

import regex

from accentkaldi.corpus.spelling import fold
from accentkaldi.corpus.text.words import EVENT
from accentkaldi.errors import UserError, first_few

ROLE = (  # the same in every interview, whoever is speaking
    r"speaker|spkr?|participant|subject|informant|interviewe[er]|respondent|researcher|fieldworker"
    r"|experimenter|moderator|host|guest|caller|agent|teacher|student|child|mother|father|unknown"
    r"|voice"
)
NUMBERED = rf"(?i:{ROLE})[ _#-]*(?:\d+|\p{{Lu}}\b)"
TITLE = regex.compile(
    rf"{NUMBERED}|(?i:{ROLE})|\p{{Lu}}\p{{Ll}}[\w.'’-]*(?: \p{{Lu}}[\w.'’-]*){{0,2}}"
)
NAME = regex.compile(rf"{TITLE.pattern}|(?:(?:[\p{{Lu}}\p{{Lo}}\d]\S*|[(\[].*[)\]]) ?){{1,4}}")
OWN_LINE = regex.compile(rf"\s*{NUMBERED} *\n")  # a label, though it does not recur

BEGIN = r"^[ \t*>–-]*"
SHORT = r"(?P<name>[^\s:：!?]{1,40}(?: [^\s:：!?]{1,40}){0,6}?)"
SPEECH = r"(?=\W*\w)"
COLON = regex.compile(
    rf"{BEGIN}(?!<[^>]*:){SHORT}\** ?(?::\**(?=\s)|：|(?<=\D):(?=\p{{Lu}})){SPEECH}", regex.M
)
SIGNED = r"[«‹《「](?P<name>[^»›》」\n]{1,40}).|[@#$](?P<name>\w+)|(?P<name>\p{Lu}\d*)[.)-]"
OTHER_FORMS = {  # of a label, with what it must look like unless it recurs
    rf"[(\[<{{（【]{SHORT}(?<![\]>].*)[)\]>}}）】](?![ \t]*[)\]])": NAME,
    rf"(?P<name>{NUMBERED})\W": TITLE,
    rf"{SHORT}(?: [-–—] | ?[|\t]|(?<!>) ?>+)": TITLE,
    rf"{SHORT}(?<![.,;…])[ \t*]*\n(?=\s*\S+ \S)": TITLE,
    rf"(?:{SIGNED}|(?P<name>\p{{Lu}}{{2,}}\d*)(?= .*\p{{Ll}})) ": None,  # Q. and A., TOM and ANN
}
FORMS = {COLON: NAME} | {
    regex.compile(BEGIN + form + SPEECH, regex.M): looks for form, looks in OTHER_FORMS.items()
}
CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?"
SPAN = rf"{CLOCK}(?: *(?:-+>?|–) *{CLOCK})?"
NAME_AND_TIME = regex.compile(
    rf"^(?|{SHORT}[ \t]+[\[(]?{SPAN}(?: [AP]M)?[\])]?(?::|[ \t]*$)"
    rf"|[\[(]?{SPAN}[\])]?[ \t]+(?P<name>{NUMBERED})[ \t]*$)",
    regex.M,
)
STAMP = regex.compile(
    rf"[\[(<]{SPAN}[\])>]|#{CLOCK}-\d#|\b\d\d:\d\d:\d\d(?:[.,]\d+)?|^[ \t]*{SPAN}(?=\s|$)"
    r"|\A0 \d{4,} ",  # TIMIT's
    regex.M,
)
DECIMAL = r"(?:\d+\.\d+|\d+,\d\d?\b|\d{5,})"
TIMED_LINE = regex.compile(rf"\W*(?:\d+\.\d+|\d+\W+\d{{3,}})\s|.*?{DECIMAL}\D.*?{DECIMAL}")
MOSTLY = 0.8

Said = list[tuple[str, str]]  # each label, and what follows it. What comes before any has "".


def split_at_labels(texts: list[str], turns: int) -> list[Said]:
    """The texts are those of one transcript, in order, and hold about so many turns."""
    texts = [text.replace("\u00a0", " ") for text in texts]
    for form, looks in FORMS.items():
        found = [[m for m in form.finditer(text) if not EVENT.search(m[0])] for text in texts]
        counts = Counter(fold(_name(label)) for labels in found for label in labels)
        # Where nearly every turn begins in the same way, even an odd name is one.
        is_everywhere = counts.total() >= max(2, MOSTLY * turns)
        kept = [
            [
                label
                for label in labels
                if (looks and looks.fullmatch(_name(label)))
                or (counts[fold(_name(label))] > 1 and (form is COLON or is_everywhere))
                or (is_everywhere and looks is NAME)
            ]
            for labels in found
        ]
        total, first = sum(map(len, kept)), next((n for n, labels in enumerate(kept) if labels), 0)
        opens = total > 0 and not regex.search(r"\w", _unmarked(texts[:first], kept[first][0]))
        if form is COLON:  # a line of prose may begin with `Remember:`
            is_labelled = opens or total > max(turns / 10 + 1, 2)
        else:
            are_plain = all(OWN_LINE.fullmatch(label[0]) for labels in kept for label in labels)
            is_labelled = opens and (
                are_plain or total >= max(2, turns / 3 if looks is TITLE else 0)
            )
            is_labelled &= bool(looks) or 1 < len(counts) <= total / 2
        if is_labelled:
            for every, sure in zip(found, kept, strict=True):
                if form is COLON and (odd := [m for m in every if m not in sure and _is_short(m)]):
                    raise UserError(
                        f"begins a line with `{odd[0][0].strip()}`, which may be a speaker or "
                        "words; take out the colon, or write it as a name"
                    )
            return list(map(_split, texts, kept))
    return [[("", text)] for text in texts]


def spoken_part(text: str) -> str:
    """What one speaker says. Without times for their turns, several cannot be told apart."""
    if timecode := regex.search(r"\b\d\d([:;]\d\d){3}\b", text):
        raise UserError(f"counts its times in frames ({timecode[0]}); export it as SRT")
    text = STAMP.sub("", NAME_AND_TIME.sub(r"\g<name>: ", text))
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) > 1 and fmean(bool(TIMED_LINE.match(line[:200])) for line in lines) > 0.5:
        raise UserError(
            "has times on its lines, but no tabs around a start and an end; give each line a "
            "speaker, a start and an end in seconds, and the text, with tabs between them"
        )
    if 1 < len(set(lines)) <= len(lines) / 2 and all(TITLE.fullmatch(n.strip()) for n in lines):
        raise UserError("holds only names; if they are what is said, write them in small letters")
    paragraphs = len(regex.split(r"\n\s*\n", text.strip()))
    (said,) = split_at_labels([text], paragraphs if paragraphs > 1 else len(lines))
    inline = regex.findall(rf"(?<=[.?!] +)({TITLE.pattern}|\p{{Lu}}\d?):\s", text)
    names = [name for name, _ in said if name]
    if len(who := {fold(n): n for n in names + inline}) > 1 and (names or len(inline) > 3):
        raise UserError(
            f"has turns of several speakers ({first_few(who.values(), 4)}), with no start and end "
            "for each; mark them in Praat or ELAN, or save them as subtitles"
        )
    return "".join(part for _, part in said)


def _name(label: regex.Match[str]) -> str:
    return regex.sub(r"^[(\[<{（【]([^()]*)[)\]>}）】]$", r"\1", label["name"]).strip()


def _is_short(label: regex.Match[str]) -> bool:
    return len(label["name"].split()) < 3


def _unmarked(before: list[str], label: regex.Match[str]) -> str:
    """What comes before a label, without remarks such as [Music]."""
    return regex.sub(r"\[.*?\]|\(.*?\)", "", " ".join([*before, label.string[: label.start()]]))


def _split(text: str, labels: list[regex.Match[str]]) -> Said:
    starts = [0, *(label.end() for label in labels)]
    ends = [*(label.start() for label in labels), len(text)]
    parts = zip(["", *map(_name, labels)], starts, ends, strict=True)
    return [(name, text[start:end]) for name, start, end in parts if text[start:end].strip()]
