"""How many of each measured speaker's tokens are one person's, in a run on bare conversations.

    python recipes/voices/purity.py RUN_DIR TRUTH...

Each TRUTH is an RTTM file, or a recording's TextGrid with a tier of words for each person. A token
is a person's if they speak at its middle. It is theirs alone if nobody else does.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from praatio import textgrid

from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.files import read_table
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances


def read_turns(files: list[Path]) -> dict[str, list[tuple[float, float, str]]]:
    turns = defaultdict(list)
    for file in files:
        if file.suffix == ".rttm":
            for row in map(str.split, file.read_text().splitlines()):
                turns[row[1]].append((float(row[3]), float(row[3]) + float(row[4]), row[7]))
        else:
            for tier in textgrid.openTextgrid(str(file), False).tiers:
                words = [entry for entry in tier.entries if entry.label not in ("sil", "sp")]
                turns[file.stem] += [(*w[:2], tier.name) for w in words if "word" in tier.name]
    return turns


def main(run: Path, *truths: Path) -> None:
    turns, utterances = read_turns(list(truths)), {u.id: u for u in read_utterances(run)}
    heard = defaultdict(list)
    for token in read_table(run / paths.ALIGNED[0]).itertuples():
        utterance = utterances[token.utterance]
        time = utterance.start + (token.start + token.end) / 2 * FRAME_SECONDS
        if people := {who for start, end, who in turns[utterance.name] if start <= time < end}:
            heard[utterance.speaker].append(people)
    rows = {}
    for speaker, own in sorted(heard.items()):
        [(person, count)] = Counter(who for people in own for who in people).most_common(1)
        rows[speaker] = len(own), count, own.count({person})
    rows["all"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    print("speaker             tokens   one person's   theirs alone")
    for speaker, (total, theirs, alone) in rows.items():
        print(f"{speaker:20}{total:6}{theirs / total:15.1%}{alone / total:15.1%}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
