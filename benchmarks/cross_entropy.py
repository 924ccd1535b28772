"""The cross entropy of two full-size models, against scipy's quadrature on a sample of its terms.

python benchmarks/cross_entropy.py
"""

import time

import numpy as np
from scipy.integrate import quad

from accentkaldi.metrics.cross_entropy import Mixtures, cross_entropy

PHONES, STATES, COMPONENTS, DIMENSIONS = 44, 3, 20, 39


def random_model(random: np.random.Generator) -> Mixtures:
    shape = (PHONES, STATES, COMPONENTS, DIMENSIONS)
    weights = random.dirichlet(np.ones(COMPONENTS), shape[:2])
    return Mixtures(weights, random.normal(0, 0.7, shape), random.lognormal(-0.8, 0.6, shape))


def by_quadrature(a: Mixtures, b: Mixtures, dimension: int) -> float:
    def density(mixture: Mixtures, x: float) -> float:
        means, variances = mixture.means[:, dimension], mixture.variances[:, dimension]
        bells = np.exp(-((x - means) ** 2) / variances / 2) / np.sqrt(2 * np.pi * variances)
        return float(mixture.weights @ bells)

    def integrand(x: float) -> float:
        p, q = density(a, x), density(b, x)
        return float((p - q) * np.log2(p / q) / 2)

    return float(quad(integrand, -12, 12)[0])


def main() -> None:
    random = np.random.default_rng(0)
    a, b = random_model(random), random_model(random)
    began = time.process_time()
    ours = cross_entropy(a, b)
    seconds = time.process_time() - began
    sample = [by_quadrature(a[0, 0], b[0, 0], dimension) for dimension in range(DIMENSIONS)]
    baseline = (time.process_time() - began - seconds) * PHONES * STATES
    print(f"{PHONES} phones of {COMPONENTS} components: {seconds:.2f} CPU-seconds")
    print(f"{baseline / seconds:.0f} times faster than scipy's quad")
    print(f"largest relative difference: {np.abs(ours[0, 0] / sample - 1).max():.1e}")


if __name__ == "__main__":
    main()
