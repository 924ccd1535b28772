#!/usr/bin/env python3
"""Whether a group is claimed that should not be: for an unlisted accent, or for other words.

It takes a finished run on the archive that had --group-by accent and --text, and only reads it.
Other words are tried only with a NEW_FOLDER.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from trust import folds

import accentkaldi
from accentkaldi import Reference
from accentkaldi.store.results import Results


def unlisted(run: Results) -> None:
    """Each first language is left out of the reference in turn, and then none is."""
    corpus = replace(run.corpus, transcripts=None, ipa=None)
    speech = replace(run.speech, table=run.speech.table.drop(columns="f1"))
    language, rows = corpus.speaker_table["native_language"].reindex(speech.speakers.index), {}
    for name in language.unique():
        others = speech.select(language.index[language != name])
        own = speech.select(language.index[language == name])
        found = Reference.fit(corpus, others, "native_language").measure(corpus, own).speakers
        rows[name] = (found["group_probability"][found["placed"]] > 0.9).mean()
    print(f"Left out, and given another with a probability over 0.9:\n{pd.Series(rows).round(3)}")
    print(f"  over all speakers: {language.map(rows).mean():.3f}")
    measured = (
        Reference.fit(corpus, old, "native_language").measure(corpus, new)
        for old, new in folds(speech)
    )
    given = pd.concat(own.speakers.query("placed")["predicted_group"] for own in measured)
    rightly = (given == language[given.index]).mean()
    print(f"With all nine in, unseen speakers who get their own: {rightly:.3f}")


def other_words(run: Results, folder: Path) -> None:
    """Half of the Americans keep the passage's first half, and the others its second."""
    accent, tokens = run.speaker_table["accent"], run.tokens
    americans = np.random.default_rng(0).permutation(accent.index[accent == "american"])
    group = accent[accent == "british"].to_dict() | dict.fromkeys(americans[::2], "first")
    group |= dict.fromkeys(americans[1::2], "second")
    rows = []
    for u in (u for u in run.corpus.utterances if u.speaker in group):
        later = tokens[(tokens["speaker"] == u.speaker) & (tokens["position"] >= len(u.words) // 2)]
        cut, middle = later["start"].min(), later["position"].min()
        start, end, words = 0, cut, u.words[:middle]
        if group[u.speaker] == "second":
            start, end, words = cut, u.duration, u.words[middle:]
        sex = run.speaker_table["sex"][u.speaker]
        rows.append((u.file, u.speaker, start, end, " ".join(words), group[u.speaker], sex))
    folder.mkdir(exist_ok=True)
    columns = ["path", "speaker", "start", "end", "text", "accent", "sex"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "manifest.csv", index=False)
    for extractor in ("none", "open"):  # the built-in one has heard these speakers
        options = {"group_by": "accent", "extractor": extractor}
        found = accentkaldi.run(folder / "manifest.csv", folder / "run", **options)
        print(extractor, found.accent_distances.round(3).to_string(index=False), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("folder", type=Path, nargs="?", metavar="NEW_FOLDER")
    given = parser.parse_args()
    if given.folder:
        other_words(accentkaldi.open_run(given.run), given.folder)
    unlisted(accentkaldi.open_run(given.run))


if __name__ == "__main__":
    main()
