"""Seed alignments, for monophones that cannot start from the English ones."""

import logging
from pathlib import Path

import numpy as np

from accentkaldi.corpus.text.lexicon import phones_of
from accentkaldi.corpus.utterances import FRAME_SECONDS, Shard, SpokenWord, Utterance, into_shards
from accentkaldi.errors import UserError
from accentkaldi.files import has_record
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.english import FOLDERS, english_model
from accentkaldi.kaldi.features import compute_features, near_speech, read_mfccs
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.options import read_mfcc_options
from accentkaldi.kaldi.viterbi import FULL_MINUTES, sample_of
from accentkaldi.kaldi.word_times import gather_times, write_times
from accentkaldi.pipeline.alignment.own_times import read_own_times
from accentkaldi.pipeline.stage import HERE, Run, utterances_of
from accentkaldi.store import directory, paths
from accentkaldi.store.prepared import read_band
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)

LOG = paths.log(paths.SEED_TIMES, "times")
FLAT_START_MINUTES, FLAT_START_UTTERANCES = 10, 20
LEAST_SHARED_PHONES = 0.8  # share of the lexicon's, with an earlier run
REMEDY = "give --align-model a Kaldi system, an earlier run or TextGrids."


def from_user(run: Run, source: Path, utterances: list[Utterance], lang: Lang) -> list[Utterance]:
    """Like the next two, it writes the seed alignments and returns the utterances that have one."""
    # Imported here, since it would treble the start-up time of every training job.
    from accentkaldi.pipeline.alignment.given_alignments import given_alignments

    shards = into_shards(utterances)
    if has_record(source):
        _check_earlier_run(run, source, lang)
        run.spread(LOG, _align_shard, shards, earlier=str(source))
    else:
        given = given_alignments(run, utterances, lang.lexicon)
        for number, keys in shards:
            write_times(run.out / paths.SEED_TIMES, number, {k: given.get(k, []) for k in keys})
    return _seeded(run, utterances, f"Check that {source} suits these recordings.")


def from_english_model(run: Run, utterances: list[Utterance]) -> list[Utterance]:
    run.spread(LOG, _align_shard, into_shards(sample_of(utterances, FULL_MINUTES)), earlier="")
    return _seeded(run, utterances, f"If so, {REMEDY}")


def from_equal_shares(run: Run, utterances: list[Utterance]) -> list[Utterance]:
    minutes = sum(utterance.duration for utterance in utterances) / 60
    if minutes < FLAT_START_MINUTES or len(utterances) < FLAT_START_UTTERANCES:
        raise UserError(
            "No trustworthy alignment can be had. The phones are neither IPA nor ARPAbet, "
            f"so training must start from nothing, which takes {FLAT_START_MINUTES} minutes in "
            f"{FLAT_START_UTTERANCES} utterances; there are {minutes:.1f} in {len(utterances)}. "
            f"Write the lexicon in IPA, add recordings, or {REMEDY}"
        )
    log.info("  The phones are neither IPA nor ARPAbet, so training starts from nothing.")
    sample = sample_of(utterances, 2 * FLAT_START_MINUTES)
    run.spread(LOG, _share_shard, into_shards(sample))
    return sample


def _seeded(run: Run, utterances: list[Utterance], advice: str) -> list[Utterance]:
    if not (times := gather_times(run.out / paths.SEED_TIMES, utterances)):
        raise UserError(
            "No trustworthy alignment can be had: the recordings do not match their text. "
            f"Check that the text is what was read, and the lexicon of its language. {advice}"
        )
    return [utterance for utterance in utterances if utterance.id in times]


def _align_shard(shard: Shard, earlier: str) -> None:
    """With an earlier run's monophones, or else the English ones, on the features they take."""
    lang, utterances = Lang.read(HERE / paths.LANG), utterances_of(shard)
    if earlier:
        mono, config = Aligner.read(Path(earlier, paths.MONO)), Path(earlier, paths.MFCC_CONFIG)
        aligner = Aligner(mono.model, mono.lang.extended(lang.lexicon))
    else:
        config = FOLDERS[read_band(HERE)[0]] / "mfcc.conf"
        english = english_model(lang.phones, config)
        assert english
        aligner = Aligner(english, lang)
    options = read_mfcc_options(config)
    features = compute_features(utterances, HERE / paths.WAVS, options)
    found = {u.id: aligner.align(u.words, aligner.scores(features[u.id])) for u in utterances}
    write_times(HERE / paths.SEED_TIMES, shard[0], {k: a.words for k, a in found.items() if a})


def _share_shard(shard: Shard) -> None:
    """Every phone gets an equal share of the time that someone is speaking."""
    lang, mfccs = Lang.read(HERE / paths.LANG), read_mfccs(HERE / paths.MFCC, shard[0])
    seeds = {}
    for u in utterances_of(shard):
        times = np.flatnonzero(near_speech(mfccs[u.id], 5)) * FRAME_SECONDS
        phones = np.cumsum([0, *(len(forms[0]) for forms in lang.choices(u.words))])
        edges = phones * (len(times) - 1) // phones[-1]
        ends = times[edges[1:] - 1] + FRAME_SECONDS
        seeds[u.id] = list(map(SpokenWord, u.words, times[edges], ends))
    write_times(HERE / paths.SEED_TIMES, shard[0], seeds | read_own_times(HERE, shard[0], lang))


def _check_earlier_run(run: Run, earlier: Path, lang: Lang) -> None:
    directory.read_record(earlier)
    if not Stamps(earlier).has_finished("train"):
        raise UserError(
            f"The run in {earlier} has no trained model. Give --align-model one that has."
        )
    ours, theirs = read_band(run.out)[1], read_band(earlier)[1]
    if ours < theirs:
        raise UserError(
            f"The run in {earlier} uses sound up to {theirs} Hz, and these recordings stop at "
            f"{ours} Hz. Leave out --align-model, or name a run on recordings like these."
        )
    shared = set(Lang.read(earlier / paths.MONO).phones[2:]).intersection(phones_of(lang.lexicon))
    if len(shared) < LEAST_SHARED_PHONES * len(phones_of(lang.lexicon)):
        raise UserError(
            f"The run in {earlier} lacks this lexicon's phones. Give --lexicon the one it used."
        )
