"""Speech rate and rhythm, from each two vowels that follow one another without a pause."""

import pandas as pd

from accentkaldi.corpus.utterances import FRAME_SECONDS


def timing(table: pd.DataFrame, vowels: frozenset[str]) -> pd.DataFrame:
    """A row for each such pair. A speaker's means are their speech rate and their nPVI.

    `speech_rate` is in syllables a second. `npvi` is the normalised pairwise variability index of
    Grabe and Low, "Durational Variability in Speech and the Rhythm Class Hypothesis".
    """
    before = table[["utterance", "end"]].shift()
    stretch = (
        (table["utterance"] != before["utterance"]) | (table["start"] > before["end"])
    ).cumsum()
    nuclei = table[table["phone"].isin(vowels)].assign(length=table["end"] - table["start"])
    earlier = nuclei[["start", "length"]].groupby(stretch).shift().dropna()
    nuclei = nuclei.loc[earlier.index]
    seconds = (nuclei["start"] - earlier["start"]) * FRAME_SECONDS
    rate = 1 / seconds.groupby(nuclei["speaker"]).transform("mean")
    change = (nuclei["length"] - earlier["length"]).abs() / (
        (nuclei["length"] + earlier["length"]) / 2
    )
    # The mean of 1 / seconds would overstate the rate. Its tangent at the mean does not.
    columns = {"speech_rate": rate * (2 - rate * seconds), "npvi": 100 * change}
    return pd.DataFrame({"speaker": nuclei["speaker"], **columns})
