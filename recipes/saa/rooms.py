#!/usr/bin/env python3
"""Whether a bad recording passes for an accent, from the audio on.

It takes a finished run on the archive that had --group-by accent and --reference-speakers. The
Americans are dealt into four sets, and three are degraded in ways that a run's own copies never
are. The sets are then compared as groups beside the Britons, and placed on a reference that was
fitted without them. The run is only read.
"""

import argparse
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

import accentkaldi
from accentkaldi.corpus.audio.signal import speech_level
from accentkaldi.store import paths
from accentkaldi.store.results import Results

KINDS = ("babble", "reverb", "mp3")
VOICES, BABBLE_DB = 6, 15


def degrade(kind: str, source: str, stem: Path, others: pd.Series) -> None:
    if kind == "reverb":
        command = ["sox", "-v", "0.5", source, f"{stem}.wav", "reverb", "60", "50", "80"]
        subprocess.run(command, check=True)
    elif kind == "mp3":
        command = ["ffmpeg", "-v", "error", "-i", source, "-b:a", "16k", f"{stem}.mp3"]
        subprocess.run(command, check=True)
    else:
        samples, rate = soundfile.read(source)
        random = np.random.default_rng(len(samples))
        voices = (soundfile.read(file)[0] for file in others.sample(VOICES, random_state=random))
        babble = sum(
            np.resize(np.roll(voice, random.integers(len(voice))), len(samples)) / voice.std()
            for voice in voices
        )
        samples += babble / babble.std() * speech_level(samples, rate) / 10 ** (BABBLE_DB / 20)
        soundfile.write(f"{stem}.wav", samples / abs(samples).max() * 0.9, rate)


def make_corpus(run: Results, folder: Path) -> pd.DataFrame:
    """Returns the speaker table, in which a degraded speaker's `accent` is the kind."""
    table = run.speaker_table[["accent", "sex"]].query("accent in ('american', 'british')")
    americans = table.query("accent == 'american'").sample(frac=1, random_state=0)
    americans = americans.sort_values("sex", kind="stable").index
    table.loc[americans, "accent"] = np.resize(["american", *KINDS], len(americans))
    files = pd.Series({u.speaker: u.file for u in run.corpus.utterances})
    for part in ("all", "degraded"):
        (folder / part).mkdir(parents=True)
    for name, kind in table["accent"].items():
        if kind in KINDS:
            degrade(
                kind, files[name], folder / "degraded" / f"{name}_{kind}", files.drop(table.index)
            )
        else:
            shutil.copy(files[name], folder / "all")
    shutil.copytree(folder / "degraded", folder / "all", dirs_exist_ok=True)
    suffix = ("_" + table["accent"]).where(table["accent"].isin(KINDS), "")
    table.set_axis(table.index + suffix).to_csv(folder / "speakers.csv", index_label="speaker")
    return table


def share_frames(source: Path, target: Path) -> None:
    """The speech model need not hear the same audio again."""
    if (source / paths.FRAME_CACHE).exists() and not (target / paths.FRAME_CACHE).exists():
        shutil.copytree(
            source / paths.FRAME_CACHE, target / paths.FRAME_CACHE, copy_function=os.link
        )
        (target / ".accentkaldi.lock").touch()


def as_groups(run: Results, folder: Path) -> None:
    share_frames(run.directory, folder / "run")
    options = {"text": run.settings.text, "features": run.settings.features, "group_by": "accent"}
    options["extractor"] = "none"  # the built-in one has heard these speakers
    found = accentkaldi.run(
        folder / "all", folder / "run", speakers=folder / "speakers.csv", **options
    )
    for name in ("accent_distances", "accents/cepstral_distances"):
        table = found.table(name).query("group_a == 'american'").set_index("group_b")
        table["share"] = table["adjusted"] / table["adjusted"]["british"]
        print(f"{name}, from clean Americans:")
        print(table[["adjusted", "share", "p_corrected", "confound"]].round(3).to_string())


def placed(run: Results, folder: Path, kinds: pd.Series) -> None:
    share_frames(folder / "run", folder / "placed")
    new = accentkaldi.place(run.directory / paths.REFERENCE, folder / "degraded", folder / "placed")
    corpus, clean, table = (
        replace(run.corpus, transcripts=None, ipa=None),
        run.speech,
        run.speaker_table,
    )
    for kind in KINDS:
        names = kinds.index[kinds == kind]
        reference = accentkaldi.Reference.fit(corpus, clean.select(table.index.difference(names)))
        before = reference.measure(corpus, clean.select(names)).speakers["strength"]
        after = reference.measure(new.corpus, new.speech.select(names + f"_{kind}"))
        learners = before[table["native_language"] != "english"].mean()
        rises = after.speakers["strength"][names + f"_{kind}"].to_numpy() - before[names]
        rises /= learners - before[table["accent"] == "american"].mean()
        print(
            f"{kind}: strength rises by {rises.mean():.3f} gaps (standard error {rises.sem():.3f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("folder", type=Path, metavar="NEW_FOLDER")
    given = parser.parse_args()
    run = accentkaldi.open_run(given.run)
    kinds = make_corpus(run, given.folder)["accent"]
    as_groups(run, given.folder)
    placed(run, given.folder, kinds)


if __name__ == "__main__":
    main()
