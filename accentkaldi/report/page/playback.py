"""Where words lie in the run's audio, which the page links to and does not hold."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS, wav_file
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.report.page.packing import pack
from accentkaldi.report.people import explored
from accentkaldi.report.prose.examples import Example, Examples, Sound, with_word_times
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.results import Results

OWN_RUN = ".."


@dataclass(frozen=True)
class Playback:
    results: Results
    examples: Examples
    files: dict[tuple[str, str], int] = field(default_factory=dict)  # by run and utterance

    def example(self, speaker: str, sound: Sound) -> list[Any] | None:
        """A word in which the speaker shows that sound, and its file, start and length."""
        found = self.examples.of_speakers.get(speaker, {}).get(sound)
        return self.clip(found) if found else None

    def clip(self, said: Example) -> list[Any]:
        return [said.word, self._number(OWN_RUN, said.utterance), said.start, said.end - said.start]

    def for_page(self) -> dict[str, Any]:
        """The same for each speaker and part. It lists the files, so it comes after all examples.

        Links are relative. A base run's audio is linked only if the two runs lie side by side.
        """
        results, base = self.results, self.results.base_run
        names, parts = explored(results).index, results.map["parts"]
        clips = [self._clips(OWN_RUN, results.alignments)]
        if base and base.parent == results.directory.parent:
            clips.append(self._clips(f"../../{base.name}", read_alignments(base)))
        keys = pd.Index(parts["slots" if parts["kind"] == "word" else "labels"])
        table = pd.concat(clips).drop_duplicates(["speaker", "part"])
        table = table[table["part"].isin(keys)].assign(frames=lambda t: t["end"] - t["start"])
        cells = names.get_indexer(table["speaker"]), keys.get_indexer(table["part"])

        def grid(column: str) -> dict[str, str]:
            filled = np.zeros((len(names), len(keys)), int)
            filled[cells] = table[column]
            return pack(filled)

        return {
            "files": [str(wav_file(Path(run, paths.WAVS), key)) for run, key in self.files],
            "frameSeconds": FRAME_SECONDS,
            **{column: grid(column) for column in ("file", "start", "frames")},
        }

    def _clips(self, run: str, aligned: Tokens) -> pd.DataFrame:
        """A part is a word of the passage, or a phone, which is played in a word that holds it."""
        tokens = aligned.table[aligned.table["speaker"].isin(explored(self.results).index)]
        slots = aligned.units["slot"].to_numpy()[tokens["unit"]]
        part = slots if self.results.map["parts"]["kind"] == "word" else tokens["phone"]
        clips = with_word_times(tokens).assign(part=part).drop_duplicates(["speaker", "part"])
        return clips.assign(file=[self._number(run, key) for key in clips["utterance"].to_list()])

    def _number(self, run: str, utterance: str) -> int:
        return self.files.setdefault((run, utterance), len(self.files))
