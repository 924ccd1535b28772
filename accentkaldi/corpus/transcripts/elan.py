"""ELAN's .eaf files."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from accentkaldi.corpus.spelling import fold
from accentkaldi.corpus.transcripts.turns import ANNOTATION, SPEECH, Tier, Turn, tidy
from accentkaldi.errors import UserError, first_few


def read_elan(path: Path, recording: str) -> list[Tier]:
    try:
        document = ElementTree.parse(path)
        origin = _time_origin(document.getroot(), fold(recording))
        times = {
            slot.get("TIME_SLOT_ID"): (float(slot.attrib["TIME_VALUE"]) + origin) / 1000
            for slot in document.iterfind(".//TIME_SLOT[@TIME_VALUE]")
        }
    except (ElementTree.ParseError, ValueError, LookupError):
        raise UserError("is damaged; open it in ELAN and save it again") from None
    notes = {note.get("ANNOTATION_ID"): note for note in document.iterfind(".//ANNOTATION/*")}
    tiers, parents = {}, {}
    for tier in document.iterfind("TIER"):
        name, parent, texts = tier.get("TIER_ID", ""), tier.get("PARENT_REF"), defaultdict(list)
        for note in tier.iterfind("ANNOTATION/*"):
            timed = note
            for _ in range(10):  # a chain of references leads to the annotation that has times
                timed = notes.get(timed.get("ANNOTATION_REF", ""), timed)
            start, end = (times.get(timed.get(f"TIME_SLOT_REF{n}")) for n in (1, 2))
            if start is not None and end is not None:
                texts[start, end].append(note.findtext("ANNOTATION_VALUE", ""))
            elif not parent:
                raise UserError(f"has turns with no times in {name}; align them")
        turns = [Turn(*span, " ".join(parts)) for span, parts in texts.items()]
        tiers[name] = Tier(name, turns, tier.get("PARTICIPANT", ""), bool(parent))
        parents[name] = parent
    for name, root in [(name, tier) for name, tier in tiers.items() if not tier.depends]:
        below = [t for t in tiers.values() if parents[t.name] == name and tidy(t.turns)]
        below = [t for t in below if not ANNOTATION.fullmatch(t.name)]
        # Projects often hang the text from a tier that only numbers the turns, or is empty.
        if below and all(re.fullmatch(r"|.{0,60}\d\W*", turn.text.strip()) for turn in root.turns):
            owner = below[0].participant or root.participant or name.partition("@")[2]
            tiers[below[0].name] = replace(below[0], participant=owner, depends=False)
            tiers[name] = replace(root, depends=True)
        elif not tidy(root.turns):
            tiers[name] = replace(root, turns=[turn._replace(text=SPEECH) for turn in root.turns])
    return list(tiers.values())


def _time_origin(document: ElementTree.Element, recording: str) -> float:
    """How many milliseconds into the recording ELAN's clock starts."""
    origins = {
        fold(Path(unquote(media.get("MEDIA_URL", ""))).name): float(media.get("TIME_ORIGIN", 0))
        for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    }
    same_stem = {ms for name, ms in origins.items() if Path(name).stem == Path(recording).stem}
    found = {origins[recording]} if recording in origins else same_stem or set(origins.values())
    if len(found) > 1:
        raise UserError(f"has different offsets for {first_few(origins)}; link it to the recording")
    return min(found, default=0)
