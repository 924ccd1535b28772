"""Choose the best seed that the corpus and the options allow."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from accentkaldi.corpus import arpabet
from accentkaldi.corpus.utterances import AUDIO, Utterance
from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.kaldi.lang import Lang
from accentkaldi.metrics.articulation import articulatory_costs
from accentkaldi.metrics.phones import split_phones, unknown_symbols
from accentkaldi.pipeline import directory, seed
from accentkaldi.pipeline.given_alignments import given_alignments
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.shards import into_shards

log = logging.getLogger(__name__)

SEED_MINUTES = 5
FLAT_START_MINUTES, FLAT_START_UTTERANCES = 10, 20
LEAST_KNOWN_PHONES = 0.8
# In English, the right text scores -2 to -5 and a wrong one about -6. Other languages fit worse.
LEAST_SCORE = {True: -5.5, False: -6.5}
LEAST_SEEDED = 1 / 3
REMEDY = "give --align-model a Kaldi system, an earlier run or TextGrids."

Kind = Literal["given", "english", "flat"]


def make_seed(run: Run, utterances: list[Utterance], lang: Lang) -> tuple[list[Utterance], Kind]:
    """Write exp/seed, and return the utterances that it covers."""
    kind: Kind
    if source := run.settings.align_model:
        kind, tried = "given", utterances[:1]
        _from_user(run, source, utterances, lang)
    elif english := nearest_english(lang.phones[2:]):
        kind = "english"
        tried = spread_over(utterances, SEED_MINUTES)
        is_english = all(phone.upper() == nearest for phone, nearest in english.items())
        options = {"english": english, "least_score": LEAST_SCORE[is_english]}
        run.spread("exp/seed/log/seed", seed.from_english_model, into_shards(tried), **options)
    else:
        kind = "flat"
        _check_flat_start(utterances)
        tried = spread_over(utterances, 2 * FLAT_START_MINUTES)
        run.spread("exp/seed/log/seed", seed.from_flat_start, into_shards(tried))
    covered = {key for n, _ in into_shards(utterances) for key in seed.read_seed(run.out, n)}
    if len(covered) < LEAST_SEEDED * len(tried):
        raise UserError(
            "No trustworthy alignment can be had: most recordings do not match their text. "
            "Check that the text is what was read, and that the lexicon is of its language. "
            + (f"Check that {source} suits these recordings." if source else f"If so, {REMEDY}")
        )
    return [utterance for utterance in utterances if utterance.id in covered], kind


def spread_over(utterances: Sequence[Utterance], minutes: float) -> list[Utterance]:
    """About so many minutes, as a random sample that stays much the same if the corpus changes."""
    shuffled = sorted(utterances, key=lambda utterance: (utterance.digest, utterance.id))
    before = np.cumsum([0, *(utterance.duration for utterance in shuffled[:-1])])
    return sorted(shuffled[: np.searchsorted(before, 60 * minutes)], key=lambda u: u.id)


def nearest_english(phones: Sequence[str]) -> dict[str, str]:
    """The English phone most like each one; empty unless they are ARPAbet or IPA."""
    english = {phone: phone.upper() for phone in phones if phone.upper() in arpabet.IPA}
    if len(english) >= LEAST_KNOWN_PHONES * len(phones) and any(len(p) > 1 for p in english):
        return english
    exact = {ipa: name for name, ipa in arpabet.IPA.items()} | {
        "ə": "AH",
        "a": "AA",
        "o": "OW",
        "e": "EY",
    }
    simple = [ipa for ipa in exact if len(ipa) == 1]
    english = {}
    for phone in phones:
        letters = "".join(part[0] for part in split_phones(phone))
        if letters and not unknown_symbols(phone):
            nearest = simple[articulatory_costs([letters[0], *simple])[0, 1:].argmin()]
            english[phone] = exact.get(letters, exact[nearest])
    return english if len(english) >= LEAST_KNOWN_PHONES * len(phones) else {}


def _from_user(run: Run, source: Path, utterances: list[Utterance], lang: Lang) -> None:
    shards = into_shards(utterances)
    if (source / directory.RECORD).exists():
        _check_earlier_run(run, source, lang)
        run.spread("exp/seed/log/seed", seed.from_earlier_run, shards, directory=str(source))
    else:
        given = given_alignments(run, utterances, lang.lexicon)
        for number, keys in shards:
            seed.write_seed(run.out, number, {key: given.get(key, []) for key in keys})


def _check_earlier_run(run: Run, earlier: Path, lang: Lang) -> None:
    directory.read_record(earlier)
    if not (earlier / "exp/stamps/train.json").exists():
        raise UserError(
            f"The run in {earlier} has no trained model. Give --align-model one that has."
        )
    ours, theirs = (read_json(d / AUDIO)["bandwidth"] for d in (run.out, earlier))
    if ours < theirs:
        raise UserError(
            f"The run in {earlier} uses sound up to {theirs} Hz, and these recordings stop at "
            f"{ours} Hz. Leave out --align-model, or name a run on recordings like these."
        )
    known = Lang.read(earlier / "exp/mono").extended(lang.lexicon).lexicon
    if len(known.keys() & lang.lexicon.keys()) < LEAST_KNOWN_PHONES * len(lang.lexicon):
        raise UserError(
            f"The run in {earlier} lacks this lexicon's phones. Give --lexicon the one it used."
        )


def _check_flat_start(utterances: list[Utterance]) -> None:
    minutes = sum(utterance.duration for utterance in utterances) / 60
    if minutes < FLAT_START_MINUTES or len(utterances) < FLAT_START_UTTERANCES:
        raise UserError(
            "No trustworthy alignment can be had. The phones are neither IPA nor ARPAbet, "
            f"so training must start from nothing, which takes {FLAT_START_MINUTES} minutes in "
            f"{FLAT_START_UTTERANCES} utterances; there are {minutes:.1f} in {len(utterances)}. "
            f"Write the lexicon in IPA, add recordings, or {REMEDY}"
        )
    log.info("  The phones are neither IPA nor ARPAbet, so training starts from nothing.")
