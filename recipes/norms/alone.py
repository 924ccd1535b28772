#!/usr/bin/env python3
"""Give each speaker a run of their own, as a user with one recording would, and count who differs.

They are the Americans of ALLSSTAR and VCTK, and every eighth learner of the archive. It takes what
fit.py takes, after fit.py, and uses those runs' words and frames again.
"""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from fit import read_run

from accentkaldi.cli.main import main as accentkaldi
from accentkaldi.files import read_table, write_table
from accentkaldi.store import paths

EVERY = 8


def differences(run, speaker, scratch):
    said = [u for u in read_run(run)[0].utterances if u.speaker == speaker]
    rows = [(u.file, speaker, " ".join(u.words), u.start, u.start + u.duration) for u in said]
    manifest, out = scratch / f"{speaker}.csv", scratch / speaker
    write_table(manifest, pd.DataFrame(rows, columns=["path", "speaker", "text", "start", "end"]))
    command = ["run", str(manifest), "--out", str(out), "--nj", "1", "--stop-stage"]
    assert accentkaldi([*command, "0"]) == 0
    (out / paths.FRAME_CACHE).mkdir(parents=True, exist_ok=True)
    for digest in {u.digest for u in said}:
        for file in (run / paths.FRAME_CACHE).glob(f"{digest}*"):
            (out / paths.FRAME_CACHE / file.name).symlink_to(file.resolve())
    assert accentkaldi([*command, "10"]) == 0
    return read_table(out / paths.SPEAKER_DIFFERENCES)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("archive", type=Path, metavar="ARCHIVE_RUN")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    for run in (given.work / "allsstar", given.work / "vctk", given.archive):
        corpus, tokens = read_run(run)
        names = tokens.speakers.index
        if run == given.archive:
            names = names[corpus.speaker_table["native_language"][names] != "english"][::EVERY]
        with TemporaryDirectory() as scratch:
            found = pd.concat(differences(run, name, Path(scratch)) for name in names)
        clear = found.dropna(subset="direction")
        tested = found.dropna(subset="p_corrected")["speaker"].nunique()
        print(f"{run.name}: {clear['speaker'].nunique()} of {tested} have a clear difference")
        print("  In:", clear["sound"].fillna(clear["measure"]).value_counts().to_dict(), flush=True)


if __name__ == "__main__":
    main()
