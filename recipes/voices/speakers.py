"""How many single speakers a run splits into voices, or takes for another language.

    python recipes/voices/speakers.py OUT RECORDING_OR_FOLDER...

Each argument is one person. The recordings in a folder are joined into one, and no text is given.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from accentkaldi.corpus.listing import AUDIO_SUFFIXES
from accentkaldi.files import read_json, read_table
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances


def main(out: Path, *people: Path) -> None:
    corpus, run = out / "corpus", out / "run"
    corpus.mkdir(parents=True, exist_ok=True)
    for path in people:
        files = [f for f in sorted(path.glob("*")) if f.suffix.lower() in AUDIO_SUFFIXES] or [path]
        if not (joined := corpus / f"{path.stem}.wav").exists():
            subprocess.run(["sox", "-R", "-V1", *files, joined], check=True)
    options = "--layout", "{speaker}", "--features", "mfcc", "--stop-stage", "0", "--nj", "1"
    failed = subprocess.call(["accentkaldi", "run", corpus, "--out", run, *options], stdout=2)

    utterances = [] if failed else read_utterances(run)  # it stops if all are skipped
    reasons = read_table(run / paths.UNUSABLE)["reason"]
    found = [read_json(file) for file in (run / paths.RECOGNISED).glob("*.json")]
    lost = sum(own[1] for own in found) / sum(own[0] for own in found)
    print(f"Speakers: {len(list(corpus.iterdir()))}. Left out as doubtful: {lost:.1%} of the time.")
    print("Split:", len({u.name for u in utterances if u.speaker != u.name}))
    print("Skipped:", dict(Counter(re.split(r"\. ", reason)[0] for reason in reasons)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
