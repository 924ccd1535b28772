"""From the table of transcripts to word distances, and their agreement with listeners."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import pearson, pearson_interval
from accentkaldi.corpus.listing import some
from accentkaldi.errors import UserError
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.metrics.articulation import articulatory_costs
from accentkaldi.metrics.phone_table import PhoneTable
from accentkaldi.metrics.phones import split_phones
from accentkaldi.metrics.transcript_distance import Word, WordDistances, word_distances
from accentkaldi.pipeline.settings import Settings

WORDS = "exp/transcripts/words.npz"


def phones_of(table: pd.DataFrame) -> list[list[Word]]:
    """For each row of what `read_ipa` gives, the phones of each word."""
    return [[split_phones(word) for word in row] for row in table.fillna("").to_numpy()[:, 1:]]


def measure_words(table: pd.DataFrame, settings: Settings) -> tuple[WordDistances, list[str]]:
    """Word distances by the costs that `--phone-distances` chooses, and notes for the user."""
    speakers, transcripts = table["speaker"].to_list(), phones_of(table)
    if not (path := settings.phone_distances):
        return word_distances(speakers, transcripts, articulatory_costs), []
    phones = read_phone_distances(path, settings.mfcc_config)
    letters = sorted({phone[0] for words in transcripts for word in words for phone in word})
    absent = set(letters) - {phone[0] for phone in phones.phones}
    swaps = [f"{a} as {b}" for a in letters if a in absent and (b := phones.stand_in(a))]
    note = f"{path.name} lacks some phones, so the nearest stand in: {some(swaps, len(swaps))}."
    return word_distances(speakers, transcripts, phones.costs), [note] if swaps else []


def read_phone_distances(path: Path, mfcc_config: Path) -> PhoneTable:
    from accentkaldi.corpus import ipa_phones

    if not path.is_dir():
        return ipa_phones.read_phone_table(path)

    from accentkaldi.kaldi.features import DITHER, compute_mfcc, mfcc_options
    from accentkaldi.metrics.phone_hmms import hmm_distances, split_at_pauses

    files = ipa_phones.list_phone_recordings(path)
    audio = {file: ipa_phones.read_phone_recording(file) for own in files.values() for file in own}
    bandwidth = min(ipa_phones.SAMPLE_RATE, *(rate for _, rate in audio.values())) / 2
    options = mfcc_options(mfcc_config, ipa_phones.SAMPLE_RATE, bandwidth)

    def tokens(file: Path) -> list[np.ndarray]:
        samples = audio[file][0]
        dither = DITHER * np.random.default_rng(len(samples)).standard_normal(len(samples))
        mfcc = compute_mfcc((samples + dither).astype(np.float32), options)
        if not len(mfcc) or not (found := split_at_pauses(mfcc)):
            raise UserError(f"{file} holds no sound of 30 ms or more. Record it again.")
        return found

    by_phone = [[token for file in own for token in tokens(file)] for own in files.values()]
    return PhoneTable(list(files), hmm_distances(by_phone))


def write_word_distances(out: Path, words: WordDistances) -> None:
    tables = {f"slot{slot}": table for slot, table in enumerate(words.tables)}
    write_arrays(out / WORDS, speakers=np.array(words.speakers), forms=words.forms, **tables)


def read_word_distances(out: Path) -> WordDistances:
    """Of everyone who has a transcript, with or without a recording."""
    arrays = read_arrays(out / WORDS)
    tables = [arrays[f"slot{slot}"] for slot in range(arrays["forms"].shape[1])]
    return WordDistances(arrays["speakers"].tolist(), arrays["forms"], tables)


def strengths(distances: pd.DataFrame, reference: Sequence[str]) -> pd.Series:
    """Each speaker's mean distance to the reference speakers other than themselves."""
    others = distances.mask(np.eye(len(distances), dtype=bool))
    return others.loc[:, others.columns.isin(reference)].mean(axis=1)


def against_ratings(
    distances: pd.DataFrame, reference: Sequence[str], ratings: pd.Series, seed: int
) -> dict[str, Any]:
    strength = strengths(distances, reference).drop(list(reference), errors="ignore")
    ours, theirs = pd.concat([strength, ratings], axis=1).dropna().to_numpy(float).T
    return {
        "label": "Transcript distance from the reference speakers, against listeners' ratings",
        "measure": "r",
        "value": pearson(ours, theirs),
        "ci": pearson_interval(ours, theirs, seed),
        "protocol": f"{len(ours)} rated speakers, none a reference; nothing is fitted to ratings",
    }


def in_words(figure: dict[str, Any]) -> str:
    """A correlation for the log, never without its baseline."""
    baseline = figure.get("baseline")
    beside = f" ({baseline['name']}, {baseline['value']:.3f})" if baseline else ""
    return f"{figure['label']}: r = {figure['value']:.3f}{beside}"
