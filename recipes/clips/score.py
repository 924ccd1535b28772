#!/usr/bin/env python3
"""Accents in ordinary talk: by `identify`, in a run with no text, and placed on other corpora.

CLIPS holds clips of 10 s whose names start with american_, british_ or indian_. ARCHIVE_RUN had
--group-by accent, and LEARNERS_RUN is a run on speechocean762. Both are only read.
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import accentkaldi
from accentkaldi.store.results import Results

SECONDS = (2, 5, 10, 20, 30)
ONE_EACH = {"layout": "{speaker}"}


def accent_of(names: pd.Index) -> pd.Series:
    return pd.Series(names.str.partition("_").get_level_values(0), names)


def auc(distances: pd.DataFrame) -> float:
    """How often two clips of different accents are further apart than two of one accent."""
    accent, (a, b) = accent_of(distances.index).to_numpy(), np.triu_indices(len(distances), 1)
    return roc_auc_score(accent[a] != accent[b], distances.to_numpy()[a, b])


def named_rightly(named: pd.Series) -> float:
    """Of the Americans and Britons."""
    truth = accent_of(named.index)
    return (named == truth)[truth != "indian"].mean()


def by_seconds(clips: Path, spoken: pd.Index, work: Path) -> None:
    """A shorter clip is the middle of one. A longer one joins clips with neighbouring numbers."""
    order = sorted(spoken, key=lambda name: int(name.rpartition("_")[2]))
    accents, rows = accent_of(pd.Index(order)), {}
    for seconds in SECONDS:
        (folder := work / f"{seconds}s").mkdir(exist_ok=True)
        count, trim = max(seconds // 10, 1), ["trim", str(5 - seconds / 2), str(seconds)]
        for names in accents.groupby(accents).groups.values():
            for first in range(0, len(names) - count + 1, count):
                files = [clips / f"{name}.wav" for name in names[first : first + count]]
                command = [
                    "sox",
                    "-V1",
                    *files,
                    folder / files[0].name,
                    *(trim if seconds < 10 else []),
                ]
                subprocess.run(command, check=True)
        found = accentkaldi.identify(folder, work / f"{seconds}s_out", **ONE_EACH).speakers
        truth = accent_of(found.index).replace("indian", "other")
        right, sure = found["accent"] == truth, found["probability"] > 0.9
        rows[seconds] = {
            "clips": len(found),
            "answered": found["accent"].notna().mean(),
            "natives right": named_rightly(found["accent"].dropna()),
            "Indians other": right[(truth == "other") & found["accent"].notna()].mean(),
            "over 0.9": sure.mean(),
            "of those, right": right[sure].mean(),
        }
    print(pd.DataFrame(rows).T.round(3).to_string())


def mixed_corpora(archive: Results, learners: Results, folder: Path) -> Path:
    """A reference of eight Americans and eight Britons of the archive, and eight adult learners."""
    adults = learners.speaker_table.index[learners.speaker_table["age"].astype(int) >= 18]
    natives = archive.speaker_table["accent"][lambda own: own.isin(["american", "british"])]
    groups = pd.concat([natives, pd.Series("mandarin", adults)])
    groups = groups.groupby(groups).sample(8, random_state=0)
    rows = [
        (u.file, u.speaker, " ".join(u.words), groups[u.speaker])
        for u in (*archive.corpus.utterances, *learners.corpus.utterances)
        if u.speaker in groups
    ]
    folder.mkdir(exist_ok=True)
    table = pd.DataFrame(rows, columns=["path", "speaker", "text", "accent"])
    table.to_csv(folder / "manifest.csv", index=False)
    options = {"group_by": "accent", "band": "narrow"}
    return accentkaldi.run(folder / "manifest.csv", folder / "run", **options).directory


def placed(title: str, reference: Path, clips: Path, out: Path) -> None:
    found = accentkaldi.place(reference / "reference", clips, out, **ONE_EACH)
    new = found.speakers[found.speakers["placed"]]
    likeliest = found.table("map/group_probabilities").set_index("speaker").idxmax(axis="columns")
    print(f"{title}: {len(new)} placed, AUC {auc(found.distances.loc[new.index, new.index]):.3f}")
    for given in (new["predicted_group"].fillna("none"), likeliest[new.index].rename("likeliest")):
        print(pd.crosstab(accent_of(new.index), given).to_string())
    print(found.skipped["reason"].str[-50:].value_counts().to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("clips", "archive_run", "learners_run", "work"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    given = parser.parse_args()
    clips, work = given.clips, given.work
    run = accentkaldi.run(clips, work / "run", **ONE_EACH)
    print(f"A run: {len(run.speakers)} measured, AUC {auc(run.distances):.3f}")
    print(run.skipped["reason"].str[-50:].value_counts().to_string())
    print(run.speakers["strength"].groupby(accent_of(run.speakers.index)).mean().round(2))

    found = accentkaldi.identify(clips, work / "identified", **ONE_EACH)
    heard = found.speakers.dropna(subset="accent")
    among = found.distances.loc[heard.index, heard.index]
    print(f"identify: {len(heard)} named, AUC {auc(among):.3f}")
    print(pd.crosstab(accent_of(heard.index), heard["accent"]).to_string())
    print(heard["strength"].groupby(accent_of(heard.index)).mean().round(2))
    by_seconds(clips, heard.index.intersection([u.name for u in run.corpus.utterances]), work)

    archive, learners = map(accentkaldi.open_run, (given.archive_run, given.learners_run))
    placed("On the archive", archive.directory, clips, work / "on_archive")
    placed(
        "On two corpora", mixed_corpora(archive, learners, work / "mixed"), clips, work / "on_mixed"
    )


if __name__ == "__main__":
    main()
