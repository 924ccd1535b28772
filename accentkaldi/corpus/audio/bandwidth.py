"""Which clips are narrowband. That belongs to a recording set-up, and not to one word."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from accentkaldi.corpus.audio.convert import NARROW, WIDE, Converted
from accentkaldi.corpus.listing import Clip, Findings, Source
from accentkaldi.grouping import grouped

# The spectrum of one vowel can fall by 37 dB, but that of running speech falls by under 30.
CLIFF_DB, SURE_CLIFF_DB = 30, 40
ENOUGH_SECONDS = 10
STRAY_SHARE = 0.1  # up to this share of narrowband audio is skipped, to keep the rest wide


def choose_band(
    clips: Mapping[str, Clip], audio: Mapping[str, Converted], rate: int | None, findings: Findings
) -> tuple[int, list[str]]:
    """The rate of the analysis, unless it is given, and the clips of `audio` that fill its band."""
    narrow = find_narrowband(clips, audio)
    many = _seconds(audio, narrow) > STRAY_SHARE * _seconds(audio, audio)
    if (rate or (NARROW if many else WIDE)) == WIDE:
        others, again = ("reference", "make it") if rate else ("rest of the corpus", "run")
        for key in narrow:
            findings.skip(
                clips[key].label,
                f"it is narrowband (as at 8 kHz), and the {others} is wideband; "
                f"to use it, {again} again with --band narrow",
            )
        return WIDE, sorted(audio.keys() - narrow)
    if len(narrow) < len(audio):
        found = f"Of {len(audio)} utterances, {len(narrow)} came as narrowband audio"
        findings.notes.append(
            f"{'The run is narrowband' if rate else found}, so all are analysed at 8 kHz, in the "
            "band up to 4 kHz that they share. Otherwise bandwidth would pass for accent."
        )
    return NARROW, sorted(audio)


def find_narrowband(clips: Mapping[str, Clip], audio: Mapping[str, Converted]) -> set[str]:
    """Those whose rate or spectrum leaves no doubt, and all of a set-up that mostly has a cliff."""
    narrow = {k for k, one in audio.items() if one.widest == NARROW or one.cliff > SURE_CLIFF_DB}
    for keys in _set_ups(clips, {k: one for k, one in audio.items() if one.widest == WIDE}):
        cliffs, seconds = np.array([(audio[key].cliff, audio[key].duration) for key in keys]).T
        usual = np.quantile(cliffs, 0.5, weights=seconds, method="inverted_cdf")
        if usual > (CLIFF_DB if seconds.sum() >= ENOUGH_SECONDS else SURE_CLIFF_DB):
            narrow.update(keys)
    return narrow


def _set_ups(clips: Mapping[str, Clip], audio: Mapping[str, Converted]) -> Iterable[list[str]]:
    """A speaker in one recording. Their recordings that are too short to judge count as one."""
    recordings = grouped(audio, lambda key: (clips[key].speaker, clips[key].source))
    set_ups: dict[tuple[str, Source | None], list[str]] = defaultdict(list)
    for (speaker, source), keys in recordings.items():
        set_ups[speaker, source if _seconds(audio, keys) >= ENOUGH_SECONDS else None] += keys
    return set_ups.values()


def _seconds(audio: Mapping[str, Converted], keys: Iterable[str]) -> float:
    return sum(audio[key].duration for key in keys)
