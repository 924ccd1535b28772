"""Numbers for the page's scripts, in little room."""

import base64

import numpy as np


def pack(integers: np.ndarray) -> dict[str, str]:
    """For `unpack` in static/data.js."""
    low, high = integers.min(initial=0), integers.max(initial=0)
    kind = np.min_scalar_type(min(int(low), -int(high) - 1) if low < 0 else int(high))
    data = base64.b64encode(integers.astype(kind.newbyteorder("<")).tobytes())
    return {"type": kind.name, "bytes": data.decode()}


def short(value: float) -> float | None:
    return float(f"{value:.5g}") if np.isfinite(value) else None
