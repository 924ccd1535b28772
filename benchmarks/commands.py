"""The CPU time of every command and Python call, for some speakers and for ten times as many.

    python benchmarks/commands.py ARCHIVE [SPEAKERS]

ARCHIVE is as recipes/saa takes it. The speakers, 20 by default, are drawn from its largest accents.
A ratio over 10 means that the time grows faster than the corpus.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from measure import accentkaldi

from accentkaldi import Reference, open_run

TABLES = "speakers distances tokens utterances vowels variants embeddings utterance_embeddings"


def choose(archive: Path, size: int, folder: Path) -> None:
    """Links to their recordings, and their rows of the transcripts."""
    table = pd.read_csv(archive / "speakers.csv").sample(frac=1, random_state=0)
    table["turn"] = table.groupby(["accent", "sex"], dropna=False).cumcount()
    largest = table["accent"].value_counts().index[:2]
    table["is_late"] = ~table["accent"].isin(largest) | (table["turn"] >= size / 4)
    names = set(table.sort_values(["is_late", "turn"])["speaker"].head(size))
    (folder / "audio").mkdir()
    for file in (archive / "audio").iterdir():
        if file.stem in names:
            (folder / "audio" / file.name).symlink_to(file.resolve())
    ipa = pd.read_csv(archive / "ipa.tsv", sep="\t", dtype=str)
    ipa[ipa.iloc[:, 0].isin(names)].to_csv(folder / "ipa.tsv", sep="\t", index=False)


def commands(archive: Path, folder: Path) -> dict[str, float]:
    audio, ipa, run = folder / "audio", folder / "ipa.tsv", folder / "run"
    text = "--text", archive / "passage.txt"
    tables = *text, "--speakers", archive / "speakers.csv", "--group-by", "accent", "--ipa", ipa
    lines = {
        "validate": (audio, *tables),
        "run": (audio, *tables, "--out", run),
        "run, unchanged": (audio, *tables, "--out", run),
        "stage": ("report", run, "--redo"),
        "place": (run / "reference", audio, "--out", folder / "placed"),
        "identify": (audio, "--out", folder / "identified"),
        "select": (run, "--hours", 0.1, "--balanced"),
        "transcripts": (ipa, *text, "--out", folder / "transcripts"),
        "compare": (run / "exp/groups/mono1", run / "exp/groups/mono2"),
        "mismatch": (run,),
        "sweep": (run,),
    }
    return {name: accentkaldi(name.split(",")[0], *rest).cpu for name, rest in lines.items()}


def calls(folder: Path) -> dict[str, float]:
    seconds = {}

    def timed(name, call):
        began = time.process_time()
        result = call()
        seconds[name] = time.process_time() - began
        return result

    results = open_run(folder / "run")
    timed("open_run, with its tables", lambda: [getattr(results, name) for name in TABLES.split()])
    corpus, speech = timed("corpus and speech", lambda: (results.corpus, results.speech))
    reference = timed("Reference.fit", lambda: Reference.fit(corpus, speech, "accent"))
    timed("save", lambda: reference.save(folder / "saved"))
    timed("Reference.load", lambda: Reference.load(folder / "saved"))
    timed("measure", lambda: reference.measure(corpus, speech))
    return seconds


def main(archive: str, speakers: str = "20") -> None:
    seconds = {}
    for size in (int(speakers), 10 * int(speakers)):
        with TemporaryDirectory() as scratch:
            choose(Path(archive), size, Path(scratch))
            seconds[size] = commands(Path(archive), Path(scratch)) | calls(Path(scratch))
    table = pd.DataFrame(seconds)
    print(table.assign(ratio=table.iloc[:, 1] / table.iloc[:, 0]).round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
