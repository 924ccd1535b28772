"""Why a recording is skipped."""

NOT_AUDIO = "it is not audio, has no header, or is damaged; export or copy it again"
MISSING_SECONDS = 0.5  # headers and codecs disagree on a length by less than this


class Unusable(Exception):
    """Why a recording, or a stretch of it, is skipped."""


class Unavailable(Unusable):
    """It may be usable the next time, though its file is the same. So this is never cached."""


def truncated(found: float, promised: float) -> Unusable:
    return Unusable(f"it is truncated: {found:.1f} s of {promised:.1f} s are there; copy it again")
