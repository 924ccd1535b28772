"""Compute MFCCs, and each speaker's statistics for normalising them."""

from collections import defaultdict
from pathlib import Path

from accentkaldi.corpus.utterances import AUDIO, UTTERANCES, read_utterances
from accentkaldi.files import read_json, write_json, write_text
from accentkaldi.kaldi import archives, features
from accentkaldi.kaldi.features import CONFIG
from accentkaldi.kaldi.options import describe
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.shards import HERE, Shard, into_shards, utterances_of


def make_mfcc(run: Run) -> None:
    audio = read_json(run.out / AUDIO)
    options = features.mfcc_options(
        run.settings.mfcc_config, audio["sample_rate"], audio["bandwidth"]
    )
    write_text(run.out / CONFIG, describe(options))
    shards = into_shards(read_utterances(run.out))
    run.spread("exp/mfcc/log/mfcc", _compute, shards)
    for table, name in (("feats", "raw_mfcc"), ("cmvn", "cmvn")):
        offsets = {
            key: f"{run.out}/exp/mfcc/{name}.{number}.ark:{offset}"
            for number, _ in shards
            for key, offset in read_json(run.out / f"exp/mfcc/index.{number}.json")[name].items()
        }
        lines = (f"{key} {place}\n" for key, place in sorted(offsets.items()))
        write_text(run.out / f"data/all/{table}.scp", "".join(lines))


def _compute(shard: Shard) -> None:
    number, audio = shard[0], read_json(HERE / AUDIO)
    options = features.mfcc_options(HERE / CONFIG, audio["sample_rate"], audio["bandwidth"])
    mfccs, snr, speaker, by_speaker = {}, {}, {}, defaultdict(list)
    for utterance in utterances_of(shard):
        samples, rate = features.read_samples(utterance.wav)
        mfccs[utterance.id] = features.compute_mfcc(samples, options)
        snr[utterance.id] = features.signal_to_noise(samples, rate)
        speaker[utterance.id] = utterance.speaker_id
        by_speaker[utterance.speaker_id].append(mfccs[utterance.id])
    cmvn = {key: features.cmvn_statistics(parts) for key, parts in by_speaker.items()}
    index: dict[str, object] = {"speaker": speaker, "snr_db": snr}
    for name, matrices in (("raw_mfcc", mfccs), ("cmvn", cmvn)):
        archives.write_matrices(Path(f"exp/mfcc/{name}.{number}.ark"), matrices)
        index[name] = archives.matrix_offsets(matrices)
    write_json(Path(f"exp/mfcc/index.{number}.json"), index)


STAGE = Stage(
    "MFCC features",
    make_mfcc,
    reads=(UTTERANCES, AUDIO),
    writes=("exp/mfcc", "data/all/feats.scp", "data/all/cmvn.scp"),
    options=("mfcc_config", "location"),
)
