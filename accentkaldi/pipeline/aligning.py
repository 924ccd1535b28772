"""The job that gives each utterance its final alignment, or the reason why it has none."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.corpus.intervals import SpokenWord
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi import passage_phones
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.alignment import Alignment
from accentkaldi.kaldi.archives import write_alignments
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import Model
from accentkaldi.pipeline.seed import read_seed
from accentkaldi.pipeline.shards import HERE, Shard, utterances_of
from accentkaldi.pipeline.viterbi import MONO, PASSAGE, PASSAGE_HMM


def align_shard(shard: Shard, trained: str, given: bool) -> None:
    number, (mono, best) = shard[0], _aligners(Path(trained))
    features, seed = read_features(HERE, number), read_seed(HERE, number)
    snr = read_json(HERE / f"exp/mfcc/index.{number}.json")["snr_db"]
    transition_ids, results = {}, {}
    for utterance in utterances_of(shard):
        key = utterance.id
        scores = best.scores(features[key])
        found = (
            _follow(mono, utterance, seed.get(key), scores)
            if given
            else _find(best, utterance, scores)
        )
        result: dict[str, Any] = {"fault": found}
        if isinstance(found, Alignment):
            fit = best.fit(found, scores)
            if best is not mono:
                found = best.convert(found, mono, utterance.words, passage_phones.plain)
            transition_ids[key] = found.transition_ids
            result = {"words": found.words, "fit": fit, "snr_db": snr[key]}
        results[key] = result
    write_alignments(HERE / f"exp/ali/ali.{number}.ark", transition_ids)
    write_json(HERE / f"exp/ali/words.{number}.json", results, indent=None)


def _find(aligner: Aligner, utterance: Utterance, scores: np.ndarray) -> Alignment | str:
    alignment = aligner.align(utterance.words, scores)
    if alignment and aligner.is_convincing(alignment, utterance.words, scores):
        return alignment
    return "the speech does not match the text; check that it is a whole recording of this text"


def _follow(
    mono: Aligner, utterance: Utterance, given: list[SpokenWord] | None, scores: np.ndarray
) -> Alignment | str:
    alignment = given and follow(mono.model, mono.lang, utterance.words, given, scores)
    if alignment and alignment.covers(utterance.words):
        return alignment
    return "--align-model gave no alignment of its text"


@cache
def _aligners(trained: Path) -> tuple[Aligner, Aligner]:
    """The monophones, and the best model there is."""
    lang, passage = Lang.read(HERE / "data/lang"), read_json(trained / PASSAGE)
    settled = {w: [tuple(form)] for w, form in passage["pronunciations"].items()} if passage else {}
    mono = Aligner(
        Model.read(trained / MONO / "final.mdl"), Lang(lang.phones, {**lang.lexicon, **settled})
    )
    return mono, Aligner.read(trained / PASSAGE_HMM) if (trained / PASSAGE_HMM).exists() else mono
