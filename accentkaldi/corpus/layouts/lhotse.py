"""Lhotse's cuts, or its supervisions with their recordings, as the table of a manifest."""

from decimal import Decimal
from pathlib import Path
from typing import Any

from accentkaldi.corpus.listing import COPY, Findings
from accentkaldi.corpus.tables.clip_tables import Table
from accentkaldi.errors import UserError

Item = dict[str, Any]  # with numbers as they are written
FACTS = ("speaker", "text", "gender", "language")


def is_lhotse(items: list[Any]) -> bool:
    keys = set(items[0]) if items and isinstance(items[0], dict) else set()
    return bool(keys & {"supervisions", "tracks"} and "type" in keys) or (
        {"id", "duration"} <= keys
        and bool(keys & {"recording_id", "sources"})
        and "path" not in keys
    )


def partner(path: Path) -> Path:
    """The recordings that go with these supervisions, or the other way round."""
    one, other = "supervisions", "recordings"
    return path.with_name(
        path.name.replace(one, other) if one in path.name else path.name.replace(other, one)
    )


def read_lhotse(path: Path, items: list[Item], findings: Findings) -> Table:
    """`items` are cuts, or else both supervisions and recordings."""
    rows = []
    try:
        recordings = {item["id"]: item for item in items if "sources" in item}
        cuts = [item for item in items if "type" in item]
        for said in (item for item in items if "recording_id" in item):
            recording = recordings.get(said["recording_id"])
            cuts.append({"id": said["id"], "recording": recording, "supervisions": [said]})
        for cut in cuts or [{"id": key, "recording": item} for key, item in recordings.items()]:
            try:
                rows += _rows(cut)
            except UserError as error:
                findings.skip(f"{path} [{cut['id']}]", error)
    except (LookupError, TypeError, AttributeError, ArithmeticError):
        raise UserError(
            f"{path} is not as lhotse writes it. Check it with lhotse validate."
        ) from None
    headers = dict.fromkeys(key for row in rows for key, value in row.items() if value)
    return {header: [row.get(header, "") for row in rows] for header in ("path", *headers)}


def _rows(cut: Item) -> list[dict[str, str]]:
    if "tracks" in cut:  # padding is no other sound
        cut, *others = (t["cut"] for t in cut["tracks"] if t.get("type") != "PaddingCut")
        if others:
            raise UserError("it is a mixture of recordings; give the cuts that it was made from")
    if not (recording := cut.get("recording")):
        raise UserError("its recording is not listed; put the manifest of recordings beside it")
    if any(change["name"] != "Resample" for change in recording.get("transforms") or ()):
        raise UserError(COPY)
    rows = []
    for said in cut.get("supervisions") or [{"duration": cut.get("duration")}]:
        start = Decimal(cut.get("start", 0)) + Decimal(said.get("start", 0))
        facts = {key: said.get(key) for key in FACTS} | (said.get("custom") or {})
        row = {key: value.strip() for key, value in facts.items() if isinstance(value, str)}
        row |= _audio(recording, said.get("channel", cut.get("channel")))
        rows.append(row | {"start": f"{start:f}", "duration": said["duration"] or ""})
    return rows


def _audio(recording: Item, channels: Any) -> dict[str, str]:
    """A recording may have a file for each channel."""
    wanted = channels if isinstance(channels, list) else [channels]
    source = next(
        (s for s in recording["sources"] if wanted[0] in s["channels"]), recording["sources"][0]
    )
    if source["type"] != "file":
        raise UserError(f"its audio is of lhotse's type {source['type']}; save it with save_audios")
    is_part = len(wanted) == 1 < len(source["channels"]) and wanted[0] in source["channels"]
    channel = str(source["channels"].index(wanted[0])) if is_part else ""
    return {"path": source["source"], "channel": channel}
