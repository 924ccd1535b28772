"""Train monophone GMM-HMMs from a seed, and from them the passage HMM."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.corpus.units import find_passage
from accentkaldi.corpus.utterances import UTTERANCES, Utterance, read_utterances
from accentkaldi.files import write_json
from accentkaldi.kaldi import passage_phones
from accentkaldi.kaldi.lab.directory import find_mfcc_config, find_phones
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.seeding import make_seed, spread_over
from accentkaldi.pipeline.viterbi import MONO, PASSAGE, PASSAGE_HMM, Trainer

# More audio than this costs time and aligns no better.
EARLY_MINUTES, FULL_MINUTES = 15, 50
FEWEST_READINGS = 30  # of the passage, to give each of its phones an HMM of its own
FEWEST_FOR_MIXTURES = 80  # speakers; with fewer, they learn the voices and fail on new speakers
FLAT_START_SIZES = (0, 0, 0, 0, 150, 200, 250, 300, 350, 400, 450, 500)


def train(run: Run) -> None:
    utterances, lang = read_utterances(run.out), Lang.read(run.out / "data/lang")
    seeded, kind = make_seed(run, utterances, lang)
    early, full = spread_over(utterances, EARLY_MINUTES), spread_over(utterances, FULL_MINUTES)

    mono = Trainer(run, MONO, mixtures=len({u.speaker for u in utterances}) >= FEWEST_FOR_MIXTURES)
    mono.start(lang, seeded)
    if kind == "given":
        mono.train("seed", spread_over(seeded, FULL_MINUTES), [250, 500])
        mono.train("seed", spread_over(seeded, FULL_MINUTES), [1000, 1000, 0])
    else:
        mono.train("seed", seeded, [0] if kind == "flat" else [250, 500, 0])
        for size in FLAT_START_SIZES if kind == "flat" else ():
            mono.train("rough", early, [size])
        mono.train("model", early, [800, 0])

    passage = find_passage(utterances)
    usual = _usual_pronunciations(lang, mono.pronunciations_heard())
    settled = {w: usual[w] for w in passage.words if w in usual} if passage else {}
    write_json(run.out / PASSAGE, passage and {"texts": passage.texts, "pronunciations": settled})
    if kind != "given":
        if passage and _words(full) >= FEWEST_READINGS * len(passage.words):
            _train_passage_hmm(run, settled, full)
        else:
            mono.train("model", full, [1200, 1200, 0])
    mono.finish()


def _train_passage_hmm(
    run: Run, settled: dict[str, Pronunciation], sample: list[Utterance]
) -> None:
    lang = Lang.of({word: [passage_phones.of_word(word, form)] for word, form in settled.items()})
    trainer = Trainer(run, PASSAGE_HMM, mixtures=False)
    trainer.start(lang, sample)
    for source in ("mono", "model", "model"):
        trainer.train(source, sample, [0])
    trainer.finish()


def _usual_pronunciations(
    lang: Lang, heard: Counter[tuple[str, Pronunciation]]
) -> dict[str, Pronunciation]:
    """One for each word, so that every reader of the passage has the same units."""
    return {w: max(forms, key=lambda form: heard[w, form]) for w, forms in lang.lexicon.items()}


def _words(utterances: Sequence[Utterance]) -> int:
    return sum(len(utterance.words) for utterance in utterances)


def _lab_files(run: Run) -> list[Path]:
    """What a lab's recipe keeps outside its model directory."""
    model = run.settings.align_model
    return list(filter(None, [find_mfcc_config(model), find_phones(model)])) if model else []


STAGE = Stage(
    "train GMM-HMMs",
    train,
    reads=(UTTERANCES, "data/lang", "exp/mfcc"),
    writes=("exp/seed", "exp/given", MONO, PASSAGE_HMM),
    options=("align_model", "seed"),
    outside=_lab_files,
    wanted=lambda run: run.base is None,
)
