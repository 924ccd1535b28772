"""Compute MFCCs, and each speaker's statistics for normalising them."""

from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.utterances import Shard, into_shards
from accentkaldi.files import write_text
from accentkaldi.kaldi import features
from accentkaldi.kaldi.options import describe
from accentkaldi.pipeline.stage import HERE, Run, Stage, utterances_of
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_band, read_utterances

TABLES = {f"{paths.KALDI_DATA}/feats.scp": "raw_mfcc", f"{paths.KALDI_DATA}/cmvn.scp": "cmvn"}


def write_config(run: Run) -> None:
    options = features.mfcc_options(run.settings.mfcc_config, *read_band(run.out))
    write_text(run.out / paths.MFCC_CONFIG, describe(options))


def compute_mfcc(run: Run) -> None:
    """By the options that are in the run directory."""
    shards = into_shards(read_utterances(run.out))
    run.spread(paths.log(paths.MFCC, "mfcc"), _compute, shards)
    for table, archives in TABLES.items():
        places = features.locations(run.out / paths.MFCC, archives, [n for n, _ in shards])
        write_map(run.out / table, places)


def _compute(shard: Shard) -> None:
    options = features.mfcc_options(HERE / paths.MFCC_CONFIG, *read_band(HERE))
    utterances = utterances_of(shard)
    features.write_features(HERE / paths.MFCC, shard[0], utterances, HERE / paths.WAVS, options)


STAGE = Stage(
    "mfcc",
    "MFCC features",
    (write_config, compute_mfcc),
    fits=(write_config,),
    fitted=(paths.MFCC_CONFIG,),
    reads=(paths.UTTERANCES, paths.BAND),
    writes=(paths.MFCC_CONFIG, f"{paths.MFCC}/*.ark", f"{paths.MFCC}/*.json", *TABLES),
    options=("mfcc_config",),
)
