import numpy as np
import pytest
from scipy import integrate, stats

from accentkaldi.metrics.gaussians import Gaussians, Statistics, bhattacharyya, bhattacharyya_full
from accentkaldi.metrics.structure import (
    absolute_distances,
    structural_distances,
    structure,
    structure_full,
)

SEEDS = range(8)


def random_models(seed, *shape):
    random = np.random.default_rng(seed)
    return Gaussians(random.normal(size=shape), random.uniform(0.3, 3, size=shape))


@pytest.mark.parametrize("seed", SEEDS)
def test_bhattacharyya_is_minus_the_log_of_the_overlap(seed):
    a, b = random_models(seed, 2, 1)
    p, q = (stats.norm(g.mean[0], np.sqrt(g.variance[0])) for g in (a, b))
    overlap, _ = integrate.quad(lambda x: np.sqrt(p.pdf(x) * q.pdf(x)), -30, 30)
    assert bhattacharyya(a, b) == pytest.approx(-np.log(overlap))


def test_full_covariances_agree_with_diagonal_ones():
    a, b = random_models(0, 2, 5)
    full = bhattacharyya_full(a.mean, np.diag(a.variance), b.mean, np.diag(b.variance))
    assert full == pytest.approx(bhattacharyya(a, b))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_structure_is_unchanged_by_an_affine_map_of_the_features(seed):
    random = np.random.default_rng(seed)
    frames = random.normal(size=(6, 3, 40, 4)) @ random.normal(size=(6, 3, 4, 4))
    frames += random.normal(size=(6, 3, 1, 4))

    def of(x):
        centred = x - x.mean(2, keepdims=True)
        return structure_full(x.mean(2), centred.mT @ centred / x.shape[2])

    mapped = frames @ random.normal(size=(4, 4)) + random.normal(size=4)
    np.testing.assert_allclose(of(mapped), of(frames), rtol=1e-5, atol=1e-4)
    assert not np.allclose(of(frames**3), of(frames), rtol=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_diagonal_structure_is_unchanged_by_a_map_of_each_dimension(seed):
    model = random_models(seed, 7, 3, 5)
    scale, shift = np.random.default_rng(seed + 100).normal(size=(2, 5))
    mapped = Gaussians(model.mean * scale + shift, model.variance * scale**2)
    np.testing.assert_allclose(structure(mapped), structure(model), atol=1e-7)


def test_d1_and_d2_are_equations_3_and_4():
    models, spoken = random_models(1, 3, 11, 3, 4), np.ones((3, 11), bool)
    gap = np.triu(structure(models[0]) - structure(models[2]))
    assert structural_distances(models, spoken)[0, 2] == pytest.approx(np.sqrt((gap**2).sum() / 11))
    d2 = np.sqrt(bhattacharyya(models[0], models[2]).mean(-1).sum() / 11)
    assert absolute_distances(models, spoken)[2, 0] == pytest.approx(d2)


@pytest.mark.parametrize("distances", [structural_distances, absolute_distances])
def test_a_unit_never_said_is_left_out(distances):
    models, spoken = random_models(2, 3, 6, 3, 4), np.ones((3, 6), bool)
    spoken[0, 2] = False
    before = distances(models, spoken)
    models.mean[:, 2] += np.arange(3)[:, None, None] * 10
    after = distances(models, spoken)
    np.testing.assert_allclose(after[0], before[0])
    assert after[1, 2] > before[1, 2]
    spoken[0], spoken[1] = np.arange(6) < 3, np.arange(6) >= 3
    assert np.isnan(distances(models, spoken)[0, 1])


def test_map_adaptation_moves_from_the_prior_to_the_data():
    frames = np.random.default_rng(0).normal(3, 2, size=(30, 2))
    data = Statistics(np.array(30.0), frames.sum(0), (frames**2).sum(0))
    prior = Gaussians(np.zeros(2), np.ones(2))
    np.testing.assert_allclose(data.adapt(prior, 10).mean, 0.75 * frames.mean(0))
    np.testing.assert_allclose(data.adapt(prior, 0).variance, frames.var(0))
    np.testing.assert_allclose(data.adapt(prior, 1e9).variance, prior.variance, rtol=1e-5)
