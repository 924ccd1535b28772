"""What the cells of a manifest or a timed transcript hold: times, channels and prose."""

import math
import re
from collections.abc import Collection
from statistics import median

from accentkaldi.errors import UserError

TIME = re.compile(r"(?:\d+:){0,2}(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]\d+)?s?")
TIMECODE = re.compile(r"\d\d?[:;]\d\d[:;]\d\d[:;]\d\d(?!\d)")  # its last part counts frames
FRAME_RATES = (25, 30, 50, 60)  # 24 is as good as 25 within a second
LONGEST_UNSURE_SECONDS = 300  # by then, 29.97 frames a second are 0.3 s behind 30
CHANNEL = re.compile(r"(?:ch(?:an(?:nel)?)?[ _-]?)?(?:(\d+)(?:\.0)?|([a-h])|(l|left)|r|right)")


def seconds(time: str) -> float:
    if not TIME.fullmatch(time):
        return math.nan
    parts = time.replace(",", ".").removesuffix("s").split(":")
    return round(sum(float(part) * 60**power for power, part in enumerate(parts[::-1])), 6)


def timecodes_in_seconds(codes: Collection[str]) -> dict[str, str]:
    """Video editors do not state the frame rate, so it is the lowest that has all these frames."""
    parts = {code: [int(part) for part in re.split("[:;]", code)] for code in codes}
    highest = max((frame for *_, frame in parts.values()), default=0)
    rate = next((rate for rate in FRAME_RATES if highest < rate), 100)
    times = {c: 3600 * h + 60 * m + s + frame / rate for c, (h, m, s, frame) in parts.items()}
    keeps_time = highest in (24, 49, 99) or any(";" in code for code in codes)  # ; drops frames
    if not keeps_time and max(times.values(), default=0) > LONGEST_UNSURE_SECONDS:
        raise UserError(
            f"counts its times in frames ({max(codes)}), at a rate that it does not state; "
            "export it as SRT"
        )
    return {code: f"{time:.3f}" for code, time in times.items()}


def channel_number(label: str) -> int | None:
    """0 for `A` and `left`. A number, as in `1` or `ch_1`, is returned as it is written."""
    if not (found := CHANNEL.fullmatch(label.lower())):
        return None
    number, letter, left = found.groups()
    return int(number) if number else ord(letter) - ord("a") if letter else int(not left)


def is_times(cells: list[str]) -> bool:
    return sum(bool(TIME.fullmatch(cell)) for cell in cells) > len(cells) / 2


def is_prose(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    words = median([len(cell.split()) for cell in filled] or [0])
    return words > 3 and len(set(filled)) > len(filled) / 2
