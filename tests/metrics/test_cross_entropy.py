import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import logsumexp
from scipy.stats import norm

from accentkaldi.metrics.cross_entropy import (
    Mixtures,
    cross_entropy,
    cross_entropy_table,
    grid_for,
    speaker_cross_entropy,
)
from accentkaldi.metrics.gaussians import Gaussians


def random_mixtures(rng, shape, components, dimensions):
    size = (*shape, components, dimensions)
    weights = rng.dirichlet(np.ones(components), shape)
    return Mixtures(weights, rng.normal(size=size), rng.uniform(0.2, 2, size))


def closed_form(mean_a, variance_a, mean_b, variance_b):
    def directed(mean_p, variance_p, mean_q, variance_q):
        spread = (variance_p + (mean_p - mean_q) ** 2) / variance_q
        return (np.log(variance_q / variance_p) + spread - 1) / 2 / np.log(2)

    there = directed(mean_a, variance_a, mean_b, variance_b)
    return (there + directed(mean_b, variance_b, mean_a, variance_a)) / 2


@pytest.mark.parametrize("shift", [0, 5, 200])
def test_single_gaussians_match_the_closed_form_however_far_apart(shift):
    rng = np.random.default_rng(0)
    a, b = (random_mixtures(rng, (4, 3), 1, 5) for _ in "ab")
    b = Mixtures(b.weights, b.means + shift, b.variances)
    expected = closed_form(a.means, a.variances, b.means, b.variances)[:, :, 0]
    np.testing.assert_allclose(cross_entropy(a, b), expected, rtol=1e-5)


@pytest.mark.parametrize("narrowest", [1, 1e-3])
def test_mixtures_match_scipys_quadrature(narrowest):
    rng = np.random.default_rng(1)
    a, b = random_mixtures(rng, (), 20, 1), random_mixtures(rng, (), 3, 1)
    a.variances[0] *= narrowest

    def integrand(x):
        log_p, log_q = (
            logsumexp(norm.logpdf(x, m.means[:, 0], np.sqrt(m.variances[:, 0])), b=m.weights)
            for m in (a, b)
        )
        return (np.exp(log_p) - np.exp(log_q)) * (log_p - log_q) / 2 / np.log(2)

    expected = quad(integrand, -15, 15, points=a.means[0, 0] + [-0.2, 0, 0.2], epsrel=1e-6)[0]
    assert cross_entropy(a, b)[0] == pytest.approx(expected, rel=1e-3)


def test_it_is_symmetric_zero_for_a_copy_and_blind_to_units():
    rng = np.random.default_rng(2)
    a, b = random_mixtures(rng, (2, 3), 6, 4), random_mixtures(rng, (2, 3), 2, 4)
    rescaled = [Mixtures(m.weights, 30 * m.means - 7, 900 * m.variances) for m in (a, b)]
    assert (cross_entropy(a, b) > 0).all()
    assert (cross_entropy(a, a) == 0).all()
    np.testing.assert_allclose(cross_entropy(b, a), cross_entropy(a, b))
    np.testing.assert_allclose(cross_entropy(*rescaled), cross_entropy(a, b))


def test_the_table_of_padded_mixtures_matches_each_pair():
    rng = np.random.default_rng(3)
    parts = [random_mixtures(rng, (), components, 4) for components in (1, 5, 3)]
    stacked = Mixtures.stack(parts)
    table = cross_entropy_table(stacked.log_marginals(grid_for(stacked)).reshape(3, -1))
    expected = [[cross_entropy(a, b).sum() for b in parts] for a in parts]
    np.testing.assert_allclose(table, expected, rtol=1e-4, atol=1e-12)


def test_speakers_are_compared_on_the_phones_that_both_spoke():
    rng = np.random.default_rng(4)
    models = Gaussians(rng.normal(size=(3, 3, 3, 2)), rng.uniform(0.5, 2, (3, 3, 3, 2)))
    spoken = np.array([[1, 1, 1], [1, 1, 0], [0, 0, 1]], bool)
    distances = speaker_cross_entropy(models, spoken, np.array([0.2, 0.3, 0.5]))
    a, b = models[0], models[1]
    phones = closed_form(a.mean, a.variance, b.mean, b.variance).sum((1, 2))
    assert distances[0, 1] == distances[1, 0] == pytest.approx(phones @ [0.4, 0.6, 0])
    assert np.isnan(distances[1, 2])
    assert (np.diag(distances) == 0).all()
