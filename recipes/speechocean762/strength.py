"""Does strength follow the experts' scores, in a run and on the archive's reference?

    python recipes/speechocean762/strength.py SCORES.csv RUN_DIR [ARCHIVE_RUN NEW_FOLDER]

SCORES.csv has each utterance's speaker and phone_scores, and RUN_DIR is a run on the train half.
Given a run on the Speech Accent Archive too, the adults are placed on its reference.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import accentkaldi
from accentkaldi.model.reference.measurement import Measurement
from accentkaldi.store.results import Results

ADULT = 18


def agreement(name: str, results: Results | Measurement, scores: pd.DataFrame) -> None:
    """The sign is turned, so that more is better."""
    speakers = results.speakers["strength"].corr(scores.groupby("speaker")["score"].mean())
    utterances = results.utterances.set_index("utterance")["strength"].corr(scores["score"])
    print(f"{name}: speakers {-speakers:.3f}, utterances {-utterances:.3f}")


def place(run: Results, adults: pd.Index, archive: Results, folder: Path) -> Results:
    own = [u for u in run.corpus.utterances if u.speaker in adults]
    rows = [(u.file, u.speaker, " ".join(u.words)) for u in own]
    (folder / "adults").mkdir(parents=True, exist_ok=True)
    for name, column in (("wav.scp", 0), ("utt2spk", 1), ("text", 2)):
        lines = (f"{u.name} {row[column]}\n" for u, row in zip(own, rows, strict=True))
        (folder / "adults" / name).write_text("".join(lines))
    return accentkaldi.place(archive.directory / "reference", folder / "adults", folder / "placed")


def measure(archive: Results, placed: Results, scores: pd.DataFrame) -> None:
    """Against the archive's speakers, grouped by their native languages."""
    corpus, speech = replace(archive.corpus, transcripts=None), archive.speech
    speech = replace(speech, table=speech.table.drop(columns="f1"))  # so no time goes on vowels
    reference = accentkaldi.Reference.fit(corpus, speech, "native_language")
    measured = reference.measure(placed.corpus, placed.speech)
    agreement("adults, on the archive's reference", measured, scores)
    groups = measured.group_probabilities[measured.speakers["placed"]].drop(columns="other")
    likeliest = groups.dropna().idxmax(axis="columns")
    print(likeliest.value_counts(normalize=True).round(3).to_string())


def read_scores(path: str | Path) -> pd.DataFrame:
    scores = pd.read_csv(path, dtype=str, index_col="utterance")
    return scores.assign(
        score=[np.array(own.split(), float).mean() for own in scores["phone_scores"]]
    )


def few_sentences(run: Results, scores: pd.DataFrame) -> None:
    """A reference is fitted to each speaker's first eight, as a run on those alone would."""
    speech = replace(run.speech, table=run.speech.table.drop(columns="f1"))
    number = speech.table.groupby("speaker")["utterance"].transform(lambda own: own.factorize()[0])
    speech = speech.where((number < 8).to_numpy())
    found = accentkaldi.Reference.fit(run.corpus, speech).measure(run.corpus, speech)
    agreement("eight sentences each", found, scores)


def main(scores_file: str, run_folder: str, *more: str) -> None:
    scores = read_scores(scores_file)
    run = accentkaldi.open_run(run_folder)
    adults = run.speakers.index[run.speaker_table["age"].astype(int) >= ADULT]
    is_adult = scores["speaker"].isin(adults)
    for name, rows in (("everyone", slice(None)), ("adults", is_adult), ("children", ~is_adult)):
        agreement(name, run, scores[rows])
    few_sentences(run, scores)
    if more:
        archive = accentkaldi.open_run(more[0])
        measure(archive, place(run, adults, archive, Path(more[1])), scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
