"""The prepared corpus, as every later stage sees it."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from accentkaldi.files import read_json, write_json

UTTERANCES = "data/utterances.json"
AUDIO = "data/audio.json"  # the sample rate and bandwidth that they share


@dataclass(frozen=True)
class Utterance:
    id: str  # safe for Kaldi and for file names; starts with speaker_id
    speaker_id: str
    speaker: str  # the user's own name for the speaker
    name: str  # the user's own name for the recording, which segments share
    file: str  # where the user keeps the recording
    start: float  # seconds into that recording
    duration: float
    words: tuple[str, ...]
    digest: str  # of the prepared audio
    shard: int  # 1, 2, ...: a few minutes of whole speakers, the unit of parallel work

    @property
    def wav(self) -> Path:
        """Mono 16-bit audio at the run's rate, relative to the run directory."""
        return Path("data/wav") / f"{self.id}.wav"


def write_utterances(out: Path, utterances: list[Utterance]) -> None:
    write_json(out / UTTERANCES, [asdict(u) for u in sorted(utterances, key=lambda u: u.id)])


def read_utterances(out: Path) -> list[Utterance]:
    rows = read_json(out / UTTERANCES)
    return [Utterance(**{**row, "words": tuple(row["words"])}) for row in rows]


def common_passage(utterances: list[Utterance]) -> tuple[str, ...] | None:
    """The text of most utterances, if most have the same."""
    words, count = Counter(u.words for u in utterances).most_common(1)[0]
    return words if count > len(utterances) / 2 else None
