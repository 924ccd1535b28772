"""The words of IPA transcripts: their phones, their phonemes, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.errors import UserError
from accentkaldi.metrics.articulation import articulatory_costs
from accentkaldi.metrics.gaussians import Statistics
from accentkaldi.metrics.phone_distances import PhoneTable
from accentkaldi.metrics.phones import Pronunciation, split_phones
from accentkaldi.metrics.structure import unit_distance
from accentkaldi.metrics.transcript_distance import (
    WordDistances,
    response_distances,
    word_distances,
)
from accentkaldi.model.tokens.states import BACK_OFF
from accentkaldi.phonetics.phonemes import PHONEME_OF, phonemiser

NOT_ENGLISH = "The phonemic baselines are left out: they need a lexicon in CMUdict's phones."


def responses_of(table: pd.DataFrame) -> list[list[list[Pronunciation]]]:
    """For each row of what `read_ipa` gives, and each word, the phones of each response."""
    rows = table.fillna("").to_numpy()[:, 1:]
    return [[list(map(split_phones, cell.split("/"))) for cell in row] for row in rows]


def measure_words(
    table: pd.DataFrame, path: Path | None, mfcc_config: Path
) -> tuple[WordDistances, list[str]]:
    """Word distances by the --phone-distances at `path`, and notes for the user."""
    speakers, transcripts = table["speaker"].to_list(), responses_of(table)
    if not path:
        return response_distances(speakers, transcripts, articulatory_costs), []
    phones = read_phone_distances(path, mfcc_config)
    letters = sorted({p[0] for cells in transcripts for c in cells for word in c for p in word})
    absent = set(letters) - {phone[0] for phone in phones.phones}
    swaps = [f"{a} as {b}" for a in letters if a in absent and (b := phones.stand_in(a))]
    note = f"{path.name} lacks some phones, so the nearest stand in: {', '.join(swaps)}."
    return response_distances(speakers, transcripts, phones.costs), [note] if swaps else []


def read_phone_distances(path: Path, mfcc_config: Path) -> PhoneTable:
    from accentkaldi.structures import ipa_phones

    if not path.is_dir():
        return ipa_phones.read_phone_table(path)

    from accentkaldi.kaldi.features import DITHER, compute_mfcc, mfcc_options
    from accentkaldi.metrics.phone_distances import hmm_distances, split_at_pauses

    files = ipa_phones.list_phone_recordings(path)
    audio = {
        file: ipa_phones.read_phone_recording(file) for paths in files.values() for file in paths
    }
    bandwidth = min(ipa_phones.SAMPLE_RATE, *(rate for _, rate in audio.values())) / 2
    options = mfcc_options(mfcc_config, ipa_phones.SAMPLE_RATE, bandwidth)

    def tokens(file: Path) -> list[np.ndarray]:
        samples = audio[file][0]
        dither = DITHER * np.random.default_rng(len(samples)).standard_normal(len(samples))
        mfcc = compute_mfcc((samples + dither).astype(np.float32), options)
        if not len(mfcc) or not (found := split_at_pauses(mfcc)):
            raise UserError(f"{file} holds no sound of 30 ms or more. Record it again.")
        return found

    by_phone = [[token for file in paths for token in tokens(file)] for paths in files.values()]
    return PhoneTable(list(files), hmm_distances(by_phone))


@dataclass(frozen=True)
class Phonemes:
    """The run's phonemes, with the distances between their HMMs over all speakers."""

    distances: pd.DataFrame

    @classmethod
    def of(cls, unit_table: pd.DataFrame, speakers: Statistics) -> Self | None:
        """The oracle baseline's phonemes; None unless they are English."""
        units = unit_table.groupby("phone").indices
        if not set(units) <= set(PHONEME_OF.values()):
            return None
        everyone = speakers.pooled()
        pooled = [vars(everyone[rows].pooled()).values() for rows in units.values()]
        statistics = Statistics(*map(np.array, zip(*pooled, strict=True)))
        hmms = statistics.adapt(everyone.pooled((0, 1)).estimate(), BACK_OFF)
        return cls(pd.DataFrame(unit_distance(hmms[:, None], hmms[None]), list(units), list(units)))

    def transcripts(
        self, table: pd.DataFrame, speakers: Sequence[str]
    ) -> list[list[Pronunciation]]:
        """These speakers' first responses in what `read_ipa` gives, in phonemes."""
        convert = phonemiser(set(self.distances.index))
        rows = dict(zip(table["speaker"], responses_of(table), strict=True))
        return [[convert(cell[0]) for cell in rows[speaker]] for speaker in speakers]

    def compare(self, transcripts: Sequence[Sequence[Pronunciation]]) -> np.ndarray:
        def costs(phonemes: Sequence[str]) -> np.ndarray:
            return self.distances.loc[phonemes, phonemes].to_numpy()

        return word_distances([""] * len(transcripts), transcripts, costs).mean()
