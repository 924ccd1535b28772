"""Train monophone GMM-HMMs from first word times, and from them the passage HMM."""

from pathlib import Path

from accentkaldi.corpus.utterances import Shard
from accentkaldi.kaldi import viterbi
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.first_times import read_times
from accentkaldi.kaldi.lab.directory import find_mfcc_config, find_phones
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline.stage import HERE, Run, Stage, utterances_of
from accentkaldi.pipeline.starting_point import find_first_times
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances, write_passage
from accentkaldi.store.settings import Settings


def train(run: Run) -> None:
    utterances, lang = read_utterances(run.out), Lang.read(run.out / paths.LANG)
    timed, start = find_first_times(run, utterances, lang)
    mono, passage_hmm = _trainer(run, paths.MONO), _trainer(run, paths.PASSAGE_HMM)
    write_passage(run.out, viterbi.train_models(mono, passage_hmm, lang, utterances, timed, start))


def _trainer(run: Run, folder: str) -> viterbi.Trainer:
    def gather(number: int, shards: list[Shard], source: viterbi.Source) -> None:
        log = paths.log(folder, f"acc.{number}")
        run.spread(log, _accumulate, shards, folder=folder, source=source)

    return viterbi.Trainer(run.out / folder, run.out / paths.MFCC, run.settings.seed, gather)


def _accumulate(shard: Shard, folder: str, source: viterbi.Source) -> None:
    features, times = read_features(HERE / paths.MFCC, *shard), {}
    if source == "times":
        times = read_times(HERE / paths.FIRST_TIMES, shard[0])
    utterances = utterances_of(shard)
    viterbi.accumulate(HERE / folder, HERE / paths.MONO, source, utterances, features, times)


def _lab_files(settings: Settings) -> list[Path]:
    """What a lab's recipe keeps outside its model directory."""
    model = settings.align_model
    return list(filter(None, [find_mfcc_config(model), find_phones(model)])) if model else []


STAGE = Stage(
    "train",
    "train GMM-HMMs",
    train,
    reads=(paths.UTTERANCES, paths.OWN_TIMES, paths.LANG, paths.MFCC),
    writes=(paths.FIRST_TIMES, paths.LAB_TIMES, paths.MONO, paths.PASSAGE_HMM),
    options=("align_model", "seed"),
    outside=_lab_files,
)
