"""Where in the run's audio each speaker says each word, so that the page can play it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.corpus.intervals import FRAME_SECONDS
from accentkaldi.pipeline.aligned import Aligned, read_aligned
from accentkaldi.report.packing import pack
from accentkaldi.results import Results


def playback(results: Results, aligned: Aligned) -> dict[str, Any]:
    """Links are relative. A base run's audio is linked only if the two runs lie side by side."""
    sources = {Path(".."): aligned}
    base = results.base.directory if results.base else None
    if base and base.parent == results.directory.parent:
        sources[Path("../..", base.name)] = read_aligned(base)
    parts = results.map["parts"]
    names, keys = results.speakers.index, parts["slots" if parts["kind"] == "word" else "labels"]
    clips = pd.concat(_clips(source, parts["kind"], root) for root, source in sources.items())
    clips = clips[clips["speaker"].isin(names) & clips["part"].isin(keys)]
    clips = clips.drop_duplicates(["speaker", "part"])
    cells = names.get_indexer(clips["speaker"]), pd.Index(keys).get_indexer(clips["part"])

    def grid(values: Any) -> dict[str, str]:
        filled = np.zeros((len(names), len(keys)), int)
        filled[cells] = values
        return pack(filled)

    numbers, files = pd.factorize(clips["file"])
    return {
        "files": list(files),
        "frameSeconds": FRAME_SECONDS,
        "file": grid(numbers),
        "start": grid(clips["start"]),
        "frames": grid(clips["end"] - clips["start"]),
    }


def _clips(aligned: Aligned, kind: str, root: Path) -> pd.DataFrame:
    """A part is a word of the passage, or a phone, which is played in the word that holds it."""
    tokens = aligned.tokens
    words = tokens.groupby(["utterance", "position"])
    slots = aligned.units["slot"].to_numpy()[tokens["unit"]]
    clips = tokens.assign(
        part=slots if kind == "word" else tokens["phone"],
        start=words["start"].transform("min"),
        end=words["end"].transform("max"),
    ).drop_duplicates(["speaker", "part"])
    return clips.assign(file=f"{root}/data/wav/" + clips["utterance"].astype(str) + ".wav")
