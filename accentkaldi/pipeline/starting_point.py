"""Where training starts: the best first word times that the corpus and the options allow."""

import logging
from pathlib import Path

from accentkaldi.corpus.utterances import Shard, Utterance, into_shards, wav_file
from accentkaldi.errors import UserError
from accentkaldi.files import has_record
from accentkaldi.kaldi import first_times
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.features import mfcc_options, read_mfccs
from accentkaldi.kaldi.first_times import read_times, write_times
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.viterbi import Start, sample_of
from accentkaldi.phonetics.nearest_english import nearest_english
from accentkaldi.pipeline.own_times import read_own_times
from accentkaldi.pipeline.stage import HERE, Run, utterances_of
from accentkaldi.store import directory, paths
from accentkaldi.store.prepared import read_band
from accentkaldi.store.stamps import Stamps

log = logging.getLogger(__name__)

LOG = paths.log(paths.FIRST_TIMES, "times")
ENGLISH_MINUTES = 5
FLAT_START_MINUTES, FLAT_START_UTTERANCES = 10, 20
LEAST_TIMED = 1 / 3  # of the utterances that are tried
LEAST_SHARED = 0.8  # of the lexicon's phones, with an earlier run
REMEDY = "give --align-model a Kaldi system, an earlier run or TextGrids."


def find_first_times(
    run: Run, utterances: list[Utterance], lang: Lang
) -> tuple[list[Utterance], Start]:
    """Write them, and return the utterances that have them."""
    start: Start
    if source := run.settings.align_model:
        start, tried = "given", utterances[:1]
        _from_user(run, source, utterances, lang)
    elif english := nearest_english(lang.phones[2:]):
        start, tried = "english", sample_of(utterances, ENGLISH_MINUTES)
        run.spread(LOG, _from_scratch, into_shards(tried), english=english)
    else:
        _check_flat_start(utterances)
        start, tried = "flat", sample_of(utterances, 2 * FLAT_START_MINUTES)
        run.spread(LOG, _from_scratch, into_shards(tried), english={})
    folder = run.out / paths.FIRST_TIMES
    timed = {key for number, _ in into_shards(utterances) for key in read_times(folder, number)}
    if len(timed) < LEAST_TIMED * len(tried):
        raise UserError(
            "No trustworthy alignment can be had: most recordings do not match their text. "
            "Check that the text is what was read, and that the lexicon is of its language. "
            + (f"Check that {source} suits these recordings." if source else f"If so, {REMEDY}")
        )
    return [utterance for utterance in utterances if utterance.id in timed], start


def _from_scratch(shard: Shard, english: dict[str, str]) -> None:
    """By the English model or, if the phones have no nearest `english` ones, by a flat start."""
    lang, mfccs = Lang.read(HERE / paths.LANG), read_mfccs(HERE / paths.MFCC, shard[0])
    times, own = {}, read_own_times(HERE, shard[0], lang)
    for u in utterances_of(shard):
        wav, mfcc = wav_file(HERE / paths.WAVS, u.id), mfccs[u.id]
        if u.id in own:
            times[u.id] = own[u.id]
        elif english:
            times[u.id] = first_times.from_english_model(u.words, wav, mfcc, lang, english)
        else:
            times[u.id] = first_times.from_equal_shares(u.words, mfcc, lang)
    write_times(HERE / paths.FIRST_TIMES, shard[0], times)


def _from_user(run: Run, source: Path, utterances: list[Utterance], lang: Lang) -> None:
    # Imported here, since it would treble the start-up time of every training job.
    from accentkaldi.pipeline.given_alignments import given_alignments

    shards = into_shards(utterances)
    if has_record(source):
        _check_earlier_run(run, source, lang)
        run.spread(LOG, _from_earlier_run, shards, folder=str(source))
    else:
        given = given_alignments(run, utterances, lang.lexicon)
        for number, keys in shards:
            write_times(run.out / paths.FIRST_TIMES, number, {k: given.get(k, []) for k in keys})


def _from_earlier_run(shard: Shard, folder: str) -> None:
    earlier, lang = Path(folder), Lang.read(HERE / paths.LANG)
    mono = Aligner.read(earlier / paths.MONO)
    aligner = Aligner(mono.model, mono.lang.extended(lang.lexicon))
    options = mfcc_options(earlier / paths.MFCC_CONFIG, *read_band(earlier))
    times = first_times.from_earlier_model(
        utterances_of(shard), HERE / paths.WAVS, aligner, options
    )
    write_times(HERE / paths.FIRST_TIMES, shard[0], times)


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
    shared = set(Lang.read(earlier / paths.MONO).phones[2:]).intersection(lang.phones)
    if len(shared) < LEAST_SHARED * len(lang.phones[2:]):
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
