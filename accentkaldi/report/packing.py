"""Arrays of integers in the least room, for `unpack` in static/data.js."""

import base64

import numpy as np


def pack(integers: np.ndarray) -> dict[str, str]:
    low, high = integers.min(initial=0), integers.max(initial=0)
    kind = np.min_scalar_type(min(int(low), -int(high) - 1) if low < 0 else int(high))
    data = base64.b64encode(integers.astype(kind.newbyteorder("<")).tobytes())
    return {"type": kind.name, "bytes": data.decode()}
