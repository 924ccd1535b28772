"""Run thousands of speakers to a report: copies of a corpus, each played at its own speed.

python benchmarks/scale.py CORPUS PASSAGE SPEAKERS.csv IPA.tsv GROUP_COLUMN NEW_FOLDER

The run uses MFCCs. Then made-up pooled vectors stand in for the neural model's, and the map and
the report are made again from those.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from measure import accentkaldi

from accentkaldi.files import write_json
from accentkaldi.pipeline.stages import NAMES
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.paths import NEURAL_VECTORS, SPEECH_MODEL

WIDTH = 768


def copy_recordings(corpus: Path, folder: Path, size: int) -> pd.Series:
    """Returns the original of each copy."""
    folder.mkdir(parents=True)
    files, random, originals = sorted(corpus.iterdir()), np.random.default_rng(0), {}
    for number in range(size):
        file = files[number % len(files)]
        samples, rate = soundfile.read(file, dtype="float32")
        faster = soxr.resample(samples, rate, rate * random.uniform(0.93, 1.07))
        soundfile.write(folder / f"{file.stem}_{number}.wav", 0.8 * faster, rate)
        originals[f"{file.stem}_{number}"] = file.stem
    return pd.Series(originals)


def copy_table(source: Path, target: Path, originals: pd.Series, separator: str) -> None:
    table = pd.read_csv(source, sep=separator, index_col=0, dtype=str, quoting=3, na_filter=False)
    known = originals[originals.isin(table.index)]
    table.loc[known].set_axis(known.index).to_csv(target, sep=separator, index_label="speaker")


def make_up_vectors(out: Path) -> None:
    shape, random = (len(read_alignments(out).table), WIDTH), np.random.default_rng(0)
    (out / NEURAL_VECTORS).parent.mkdir(exist_ok=True)
    vectors = np.lib.format.open_memmap(out / NEURAL_VECTORS, "w+", np.float16, shape)
    for block in np.array_split(vectors, 100):
        block[:] = random.standard_normal(block.shape, np.float32)
    vectors.flush()
    model = {"source": "made-up", "digest": "", "layer": 0, "eight_bits": False}
    write_json(out / SPEECH_MODEL, model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "passage", "speakers", "ipa", "column", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--size", type=int, default=4000)
    given = parser.parse_args()
    folder, out = given.folder, given.folder / "run"
    if not folder.exists():
        originals = copy_recordings(given.corpus, folder / "audio", given.size)
        copy_table(given.speakers, folder / "speakers.csv", originals, ",")
        copy_table(given.ipa, folder / "ipa.tsv", originals, "\t")

    run = [
        *("run", folder / "audio", "--out", out, "--text", given.passage),
        *("--speakers", folder / "speakers.csv", "--ipa", folder / "ipa.tsv"),
        *("--group-by", given.column),
    ]
    for stage in NAMES:
        cost = accentkaldi(*run, "--features", "mfcc", "--stages", stage)
        print(f"{stage}: {cost}", flush=True)
    make_up_vectors(out)
    cost = accentkaldi(*run, "--stages", "speaker_map report")
    print(f"map and report from made-up vectors: {cost}")


if __name__ == "__main__":
    main()
