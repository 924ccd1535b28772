"""Does the test for another text spare strong accents, and still catch wrong sentences?

    python recipes/speechocean762/wrong_texts.py speechocean762/train WORK

Gives some utterances the text of another, aligns the whole corpus, and counts what is skipped.
The limits of the test were chosen on every second speaker, so the wrong texts go to the others.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.cli.main import main

WRONG = 250


def read_map(path: Path) -> pd.Series:
    return pd.Series(dict(line.split(maxsplit=1) for line in path.read_text().splitlines()))


def measure(data: Path, work: Path) -> None:
    table = pd.DataFrame({name: read_map(data / name) for name in ("wav.scp", "text", "utt2spk")})
    table["wav.scp"] = [str(data.parent / path) for path in table["wav.scp"]]
    held_out = table["utt2spk"].isin(sorted(set(table["utt2spk"]))[1::2])
    random = np.random.default_rng(0)
    wrong = random.choice(table.index[held_out], WRONG, replace=False)
    for key in wrong:
        table.loc[key, "text"] = random.choice(table["text"][table["text"] != table["text"][key]])
    (work / "data").mkdir(parents=True, exist_ok=True)
    for name, column in table.items():
        lines = (f"{key} {value}\n" for key, value in column.items())
        (work / "data" / str(name)).write_text("".join(lines))

    options = ["--out", str(work / "run"), "--features", "mfcc", "--stop-stage", "5", *sys.argv[3:]]
    if main(["run", str(work / "data"), *options]):
        sys.exit(1)
    skipped = table["wav.scp"].isin(pd.read_csv(work / "run/results/skipped.csv")["file"])
    text = np.where(table.index.isin(wrong), "wrong", "right")
    speakers = np.where(held_out, "held out", "chose the limits")
    print(skipped.groupby([text, speakers]).agg(skipped="sum", of="size"))


if __name__ == "__main__":
    measure(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
