"""Cross-validate the word recogniser: a fold's network and models come from the other folds."""

import shutil
from collections.abc import Container, Mapping, Sequence

from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi.features import stream_features
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.metrics.phones import Pronunciation
from accentkaldi.pipeline.stage import HERE, Run
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_passage, read_utterances
from accentkaldi.structures.word_recogniser import WithFeatures, WordRecogniser, word_network

WORK = HERE / paths.SWEEP / "folds"


def recognise(
    run: Run, transcripts: Mapping[str, Sequence[Pronunciation]], folds: Mapping[str, int]
) -> list[list[Pronunciation]]:
    """What is heard in each speaker's words, in the order of their phonemic `transcripts`."""
    numbers, work = sorted(set(folds.values())), run.out / WORK
    for fold in numbers:
        theirs = {
            speaker: words for speaker, words in transcripts.items() if folds[speaker] == fold
        }
        write_json(work / f"transcripts.{fold}.json", theirs)
    run.spread(paths.log(paths.SWEEP, "acc"), _accumulate, numbers)
    arguments = {"folds": numbers, "seed": run.settings.seed}
    run.spread(paths.log(paths.SWEEP, "decode"), _decode, numbers, **arguments)
    heard = {k: v for fold in numbers for k, v in read_json(work / f"heard.{fold}.json").items()}
    shutil.rmtree(work)
    return [list(map(tuple, heard[speaker])) for speaker in transcripts]


def _accumulate(fold: int) -> None:
    said = _transcripts(fold)
    _recogniser().accumulate(_speech(said), said).write(WORK / f"{fold}.acc")


def _decode(fold: int, folds: list[int], seed: int) -> None:
    others = [other for other in folds if other != fold]
    recogniser = _recogniser().reestimated([WORK / f"{other}.acc" for other in others], seed)
    network = word_network([words for other in others for words in _transcripts(other).values()])
    write_json(WORK / f"heard.{fold}.json", recogniser.decode(_speech(_transcripts(fold)), network))


def _recogniser() -> WordRecogniser:
    model, passage = AcousticModel.read(HERE / paths.MONO / "final.mdl"), read_passage(HERE)
    assert passage
    return WordRecogniser(model, Lang.read(HERE / paths.LANG), passage)


def _speech(speakers: Container[str]) -> WithFeatures:
    utterances = {u.id: u for u in read_utterances(HERE) if u.speaker in speakers}
    features = stream_features(HERE / paths.MFCC, utterances.values())
    return ((utterances[key], frames) for key, frames in features)


def _transcripts(fold: int) -> dict[str, list[Pronunciation]]:
    rows = read_json(WORK / f"transcripts.{fold}.json")
    return {speaker: list(map(tuple, words)) for speaker, words in rows.items()}
