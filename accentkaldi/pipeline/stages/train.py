"""Train monophone GMM-HMMs, by adapting the English ones wherever that is possible."""

from pathlib import Path

from accentkaldi.corpus.utterances import Shard
from accentkaldi.kaldi import viterbi
from accentkaldi.kaldi.english import english_model
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.lab.directory import find_mfcc_config, find_phones
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.word_times import read_times
from accentkaldi.phonetics.respelling import in_ipa
from accentkaldi.pipeline.alignment import seed_alignments as seeds
from accentkaldi.pipeline.stage import HERE, Run, Stage, utterances_of
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances, write_passage
from accentkaldi.store.settings import Settings


def train(run: Run) -> None:
    def gather(number: int, shards: list[Shard], source: viterbi.AlignedBy) -> None:
        run.spread(paths.log(paths.MONO, f"acc.{number}"), _accumulate, shards, source=source)

    out, features = run.out, run.out / paths.MFCC
    utterances, lang = read_utterances(out), Lang.read(out / paths.LANG)
    trainer = viterbi.Trainer(out / paths.MONO, lang, utterances, run.settings.seed, gather)
    given = run.settings.align_model
    seeded = seeds.from_user(run, given, utterances, lang) if given else []
    if english := english_model(lang.phones, out / paths.MFCC_CONFIG):
        trainer.adapt(english, "seeds" if given else "model", seeded or utterances)
    elif given or in_ipa(lang.phones[2:]):
        trainer.follow_seeds(features, seeded or seeds.from_english_model(run, utterances))
    else:
        trainer.flat_start(features, seeds.from_equal_shares(run, utterances))
    write_passage(out, trainer.finish())


def _accumulate(shard: Shard, source: viterbi.AlignedBy) -> None:
    features = read_features(HERE / paths.MFCC, *shard)
    times = read_times(HERE / paths.SEED_TIMES, shard[0])
    viterbi.accumulate(HERE / paths.MONO, source, utterances_of(shard), features, times)


def _lab_files(settings: Settings) -> list[Path]:
    """What a lab's recipe keeps outside its model directory."""
    model = settings.align_model
    return list(filter(None, [find_mfcc_config(model), find_phones(model)])) if model else []


STAGE = Stage(
    "train",
    "train GMM-HMMs",
    (train,),
    fits=(train,),
    reads=(paths.UTTERANCES, paths.OWN_TIMES, paths.LANG, paths.MFCC),
    writes=(paths.SEED_TIMES, paths.LAB_TIMES, paths.MONO),
    options=("align_model", "seed"),
    outside=_lab_files,
)
