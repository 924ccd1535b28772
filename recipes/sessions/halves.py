"""How often a change of strength is claimed between sessions that are halves of one recording.

Usage: python recipes/sessions/halves.py RUN_DIR
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import accentkaldi
from accentkaldi.analysis import pooling
from accentkaldi.analysis.inference import ALPHA
from accentkaldi.model.reference.measurement import score_words
from accentkaldi.model.reference.reference import Reference
from accentkaldi.model.tokens.table import Tokens

DRAWS = 20
STRETCHES = (1, 8, 17)  # words in a row that go to the same session


def halved(reference: Reference, tokens: Tokens, stretch: int, seed: int) -> pd.DataFrame:
    """The words' scores, with each speaker's stretches dealt at random into two sessions."""
    speaker = tokens.table["speaker"]
    number = (tokens.word - pd.Series(tokens.word).groupby(speaker).transform("min")) // stretch
    stretches = pd.DataFrame({"speaker": speaker, "number": number})
    dealt = stretches.drop_duplicates().sample(frac=1, random_state=seed)
    dealt["session"] = (dealt.groupby("speaker").cumcount() % 2).astype(str)
    session = stretches.merge(dealt, how="left")["session"]
    table = tokens.table.assign(utterance=tokens.table["utterance"] + " " + session)
    words = score_words(reference.scorer, reference.standard, replace(tokens, table=table))[1]
    return words.assign(session=words["utterance"].str[-1]).dropna()


def claimed(words: pd.DataFrame) -> tuple[float, float]:
    """The share of speakers with a change: each as if alone in a run, and all in one run."""
    changes = pooling.changes(pooling.pool(words, ["speaker", "session"]))
    return (changes["p_value"] < ALPHA).mean(), (changes["p_corrected"] < ALPHA).mean()


def with_a_change(words: pd.DataFrame, strength: pd.Series) -> pd.DataFrame:
    """The stronger half of the speakers, whose second sessions are now those of the milder half."""
    names = strength.dropna().sort_values().index
    mild, strong = names[: len(names) // 2], names[-(len(names) // 2) :]
    first = words[words["speaker"].isin(strong) & (words["session"] == "0")]
    second = words[words["speaker"].isin(mild) & (words["session"] == "1")]
    second = second.assign(speaker=second["speaker"].map(dict(zip(mild, strong, strict=True))))
    return pd.concat([first, second])


def main(directory: str) -> None:
    results = accentkaldi.open_run(directory)
    reference, tokens, strength = results.reference, results.speech, results.speakers["strength"]
    print(f"{len(tokens.speakers)} speakers, {DRAWS} draws. Speakers with a change claimed:")
    print("words in a row   halves: alone  in one run   another speaker: alone  in one run")
    for stretch in STRETCHES:
        draws = (halved(reference, tokens, stretch, seed) for seed in range(DRAWS))
        shares = np.mean([claimed(w) + claimed(with_a_change(w, strength)) for w in draws], axis=0)
        print("{:14}{:16.1%}{:12.1%}{:25.1%}{:12.1%}".format(stretch, *shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
