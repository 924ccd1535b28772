"""Subtitles, and other text that is divided by lines with a start and an end."""

import html
import re
from itertools import pairwise

from accentkaldi.corpus.tables.cells import TIME, TIMECODE, seconds, timecodes_in_seconds
from accentkaldi.corpus.transcripts.headings import CREDIT
from accentkaldi.corpus.transcripts.labels import TITLE
from accentkaldi.corpus.transcripts.turns import Tier, Turn, by_labels
from accentkaldi.errors import UserError

CLOCK = r"(?:\d+:){1,2}\d+(?:[.,]\d+)?"
CUE = re.compile(  # its start, its end, and the rest of the line, which has any label and text
    rf"^(?:([^\n]{{0,40}}?) ?[\[(] *| *)(?=\S+ *-+>|{CLOCK} *[-–,] *{CLOCK}(?!,))"
    rf"({TIME.pattern}) *(?:-+>|[-–,]) *({TIME.pattern})[\])]?:?(?: +[a-zXY\d]+:\S+)*",
    re.MULTILINE,
)
FRAME_CUE = re.compile(rf"^ *({TIMECODE.pattern}) *(?:-+>?|–) *({TIMECODE.pattern})", re.MULTILINE)
AFTER_CUE = re.compile(r"\n\s*\n(?:(?:NOTE|STYLE)\b(?s:.*?)\n\s*\n)*(.*)\n\Z|\n(\d+) *\n\Z")
VOICE = re.compile(r"<v(?:\.[\w.]+)?\s+([^>]+)>")
MARKUP = re.compile(r"</?(?:[ibuvc]|font|lang|ruby|rt|\d[\d:.]+)(?:[ .][^<>]*)?>|\{\\[^{}]*\}")
NEW_VOICE = re.compile(r"^\s*(?:[-–]\s*(?=[^\W\d])|>>)|\[SPEAKER_TURN\]", re.MULTILINE)
MOST_WORDS_A_SECOND = 8


def has_cues(text: str) -> bool:
    cues = len(CUE.findall(text)) + len(FRAME_CUE.findall(text))
    return text.lstrip().startswith("WEBVTT") or cues > max(text.strip().count("\n") / 8, 0)


def read_subtitles(text: str) -> list[Tier]:
    """SubRip, WebVTT, SubViewer, and what recognisers print: any text that times divide."""
    times = timecodes_in_seconds({code for cue in FRAME_CUE.findall(text) for code in cue})
    text = FRAME_CUE.sub(lambda cue: f"{times[cue[1]]} --> {times[cue[2]]}", text)
    head, *fields = CUE.split(text)
    if not fields or len(fields) / 4 < text.count("-->"):
        raise UserError("has cues that cannot be read; save it as SRT or WebVTT")
    bodies = [f"\n{head}", *fields[3::4]]
    between = [AFTER_CUE.search(body) for body in bodies[:-1]]
    ids = [((found and found[1]) or "").strip() for found in between]
    are_names = all(map(TITLE.fullmatch, ids)) or (
        len(set(ids)) < len(ids) and all(re.search(r"[^\W\d]", name) for name in ids)
    )
    turns = []
    for n, (before, start, end, body) in enumerate(zip(*[iter(fields)] * 4, strict=True)):
        if n + 1 < len(between) and (following := between[n + 1]):
            body = body[: following.start()] if body[: following.start()].strip() else body
        body = html.unescape(
            MARKUP.sub("", VOICE.sub(r"\n\1: ", re.sub(r"\n\nNOTE(?s:.*)", "", body)))
        )
        name = before or (ids[n] if are_names else "")
        turns.append(
            Turn(seconds(start), seconds(end), f"{name}: {body}" if name else body.strip())
        )
    credits = {turn.text for turn in turns if CREDIT.fullmatch(turn.text)}
    tiers = by_labels(_once([turn for turn in turns if turn.text and turn.text not in credits]))
    if [t.name for t in tiers] == [""] and any(NEW_VOICE.search(turn.text) for turn in turns):
        raise UserError("marks changes of speaker, but names nobody; write `Ann:`")
    # A cue may stay on the screen while the next is spoken.
    for tier in tiers:
        for n, (turn, later) in enumerate(pairwise(tier.turns)):
            tier.turns[n] = turn._replace(end=min(turn.end, later.start))
    return tiers + [Tier.unread("credits")] * bool(credits)


def _once(cues: list[Turn]) -> list[Turn]:
    """Rolling captions repeat the end of the cue before, and highlighted ones all of it."""
    words = [cue.text.split() for cue in cues]
    repeated = [0] + [
        next(n for n in range(min(len(a), len(b)), -1, -1) if a[len(a) - n :] == b[:n])
        for a, b in pairwise(words)
    ]
    # One word can recur by chance, unless it is a whole line.
    repeated = [
        n if n != 1 or len(before.text.rpartition("\n")[2].split()) == 1 else 0
        for before, n in zip(cues[:1] + cues, repeated, strict=False)
    ]
    signs = [
        n > 1 and (n < len(said) or len(said) > MOST_WORDS_A_SECOND * (cue.end - cue.start))
        for cue, said, n in zip(cues, words, repeated, strict=True)
    ]
    if sum(signs) < max(2, len(cues) / 4):
        return cues
    kept: list[Turn] = []
    for cue, tokens, n in zip(cues, words, repeated, strict=True):
        if n < len(tokens):
            kept.append(cue._replace(text=cue.text.split(None, n)[-1]))
        else:
            kept[-1] = kept[-1]._replace(end=cue.end)
    return kept
