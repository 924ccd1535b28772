"""PLDA against closed forms and Kaldi's own scoring, and the back end on made-up accents."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, multivariate_t
from sklearn.metrics import roc_auc_score

from accentkaldi.model.back_end import OTHER, BackEnd, embeddings, held_out_log_odds
from accentkaldi.model.extractors.enrolment import PARAMETERS
from accentkaldi.model.parameters import DEFAULTS, Parameters
from accentkaldi.model.plda import Plda

BETWEEN, WIDTH = np.array([3, 1, 0.2]), 24
ACCENTS = np.random.default_rng(0).standard_normal((12, WIDTH)) * (np.arange(WIDTH) < 12)
CORPORA = np.random.default_rng(1).standard_normal((5, WIDTH)) * (np.arange(WIDTH) >= 22) * 2


def plda(freedom=1e9):
    return Plda(np.zeros(3), np.ones(3), np.zeros(3), np.eye(3), BETWEEN, freedom)


def speakers(accents, each, corpora=(0, 1, 2), variance=0.05, seed=2):
    """Points and examples. A corpus moves a vector as far as an accent does."""
    rows = [(a, c) for a in accents for c in corpora for _ in range(each)]
    accent, corpus = np.array(rows).T
    noise = np.random.default_rng(seed).standard_normal((len(rows), WIDTH))
    vectors = ACCENTS[accent] + CORPORA[corpus] + noise * 0.4 * (1 + 20 * variance) ** 0.5
    examples = pd.DataFrame({"accent": accent.astype(str), "corpus": corpus})
    points = np.c_[vectors, np.full(len(rows), variance), np.zeros(len(rows))]
    return points, examples.assign(speaker=range(len(rows)))


def named(back_end, points):
    return back_end.probabilities(back_end.log_odds(points)).idxmax(axis="columns")


@pytest.fixture(scope="module")
def back_end():
    return BackEnd.fit(None, None, *speakers(range(8), 10, corpora=range(4)), PARAMETERS)


def test_a_log_ratio_is_that_of_two_joint_gaussians():
    (a, b), (of_a, of_b) = np.random.default_rng(0).standard_normal((2, 3)), np.array([1.5, 0.4])
    apart = np.diag(np.r_[BETWEEN + of_a, BETWEEN + of_b])
    together = apart + np.kron([[0, 1], [1, 0]], np.diag(BETWEEN))
    same, other = (multivariate_normal(cov=c).logpdf(np.r_[a, b]) for c in (together, apart))
    assert plda().log_ratios(a, of_a, b, of_b) == pytest.approx(same - other, abs=1e-5)


def test_heavy_tails_are_students():
    z, mean = np.random.default_rng(1).standard_normal((2, 3))
    same = multivariate_t(mean, 2 * np.eye(3), df=5).logpdf(z)
    other = multivariate_t(0 * mean, np.diag(BETWEEN + 2), df=5).logpdf(z)
    assert plda(5).log_ratios(z, np.array(2), mean, np.array(0)) == pytest.approx(same - other)


def test_scores_are_those_of_kaldis_program(tmp_path):
    def row(values):
        return " ".join(map(str, values))

    mean, z = np.random.default_rng(2).standard_normal((2, 3))
    files = {
        "plda": f"<Plda> [ 0 0 0 ]\n [\n 1 0 0\n 0 1 0\n 0 0 1 ]\n [ {row(BETWEEN)} ]\n</Plda> ",
        "train": f"accent [ {row(mean)} ]\n",
        "test": f"speaker [ {row(z)} ]\n",
        "counts": "accent 6\n",
        "trials": "accent speaker\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = "ivector-plda-scoring --normalize-length=false --num-utts=ark:counts"
    command += " plda ark:train ark:test trials -"
    theirs = subprocess.check_output(command.split(), cwd=tmp_path).split()[-1]
    ours = plda().log_ratios(z, np.array(1), mean, np.array(1 / 6))
    assert ours == pytest.approx(float(theirs), abs=1e-4)


def test_the_transform_makes_both_covariances_diagonal():
    points, examples = speakers(range(8), 400)
    labels, ones = examples["accent"].astype(int).to_numpy(), np.ones(len(points))
    plain = Parameters(within_loading=0, prior_accents=0)
    found = Plda.fit(points[:, :-2], ones, labels, ones, plain)
    z = pd.DataFrame(found(points[:, :-2]))
    means = z.groupby(labels).transform("mean")
    assert (z - means).cov().to_numpy() == pytest.approx(np.eye(WIDTH), abs=0.02)
    assert means.cov(ddof=0).to_numpy() == pytest.approx(np.diag(found.between), abs=1e-4)


def test_an_unheard_corpus_is_named_and_strangers_are_not(back_end):
    points, examples = speakers(range(12), 30, corpora=[4], seed=3)
    found, is_listed = named(back_end, points), examples["accent"].astype(int) < 8
    assert (found == examples["accent"])[is_listed].mean() > 0.95 - PARAMETERS.members_turned_away
    assert (found[~is_listed] == OTHER).mean() > 0.7


def test_less_speech_gives_less_certainty(back_end):
    long = speakers(range(8), 5)[0]
    short = long + np.eye(WIDTH + 2)[WIDTH] * 0.5
    sure, unsure = (back_end.probabilities(back_end.log_odds(p)).max(axis=1) for p in (long, short))
    assert unsure.median() < 0.8 < sure.median()
    assert (back_end.precision(short) < back_end.precision(long)).all()


def test_embeddings_and_pairs_follow_the_accent_and_not_the_corpus(back_end):
    points, examples = speakers(range(8), 4, corpora=[0, 4], seed=4)
    a, b = np.triu_indices(len(points), 1)
    accent, corpus = (
        examples[c].to_numpy()[a] == examples[c].to_numpy()[b] for c in examples.columns[:2]
    )
    hard = accent != corpus

    def auc(vectors):
        return roc_auc_score(accent[hard], (vectors @ vectors.T).to_numpy()[a, b][hard])

    assert auc(embeddings(back_end, points, examples.index)) > 0.99
    assert auc(embeddings(None, points, examples.index)) < 0.9
    same = back_end.same_accent(points[a], points[b])
    assert same == pytest.approx(back_end.same_accent(points[b], points[a]))
    assert roc_auc_score(accent[hard], same[hard]) > 0.9 and same[accent].mean() > 0.5


@pytest.mark.parametrize("first", ["0", OTHER])
def test_six_speakers_teach_a_new_accent_and_a_class_named_other_changes_nothing(back_end, first):
    points, examples = speakers([0, 1, 9], 6, corpora=[4])
    taught = back_end.enrolled(points, examples.replace({"accent": {"0": first}}), PARAMETERS)
    assert taught.plda is back_end.plda
    points, examples = speakers([1, 9, 3, 4, 5], 30, corpora=[4], seed=5)
    truth = examples["accent"].where(examples["accent"].isin(["1", "9"]), OTHER)
    assert (named(taught, points) == truth).groupby(truth).mean().min() > 0.85


def test_hundreds_of_speakers_refit_the_plda():
    """The first PLDA has heard two accents, and so knows one direction."""
    start = BackEnd.fit(None, None, *speakers(range(2), 30))
    (points, examples), (test, truth) = speakers(range(12), 12), speakers(range(12), 9, seed=6)
    few = examples["speaker"] % 3 == 0
    kept, refitted = start.enrolled(points[few], examples[few]), start.enrolled(points, examples)
    assert kept.plda is start.plda and refitted.plda.between[5] > 2 * start.plda.between[5]
    assert (named(refitted, test) == truth["accent"]).mean() > 0.9


def test_no_speakers_label_touches_their_own_prediction(back_end):
    points, examples = speakers([0], 30, corpora=[0])
    examples["accent"] = list("abc") * 10
    ratios = held_out_log_odds(back_end, points, examples, DEFAULTS)
    inside = back_end.enrolled(points, examples).log_odds(points)
    labels = np.arange(30) % 3
    assert (ratios.argmax(1) == labels).mean() < 0.5 < (inside.argmax(1) == labels).mean()
