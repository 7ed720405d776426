"""The mean lies on the boundary. A larger sample is a flatter boundary: radius or h0 is √n."""

import warnings

import numpy as np

from benchmarks.accuracy.study import QUIET, Study, count_rejections
from statscope import Hyperbola, Region, Sphere, region_test


def run_boundary_trial(region, mean, seed, **options):
    result = region_test(np.random.default_rng(seed).normal(mean), region, **options)
    return {f"`{name}` rejects": count_rejections(p) for name, p in result.p_values.items()}


def run_hyperbola_trial(n, seed):
    return run_boundary_trial(Hyperbola(n**0.5), [0, -(n**0.5)], seed)


def run_sphere_trial(n, seed):
    return run_boundary_trial(Sphere(n**0.5), [n**0.5, 0, 0, 0], seed)


def run_disc_trial(n, seed):
    disc = Region(
        lambda y: y[:, 0] ** 2 + y[:, 1] ** 2 <= n, lambda y: n**0.5 * y / np.linalg.norm(y)
    )
    # The few results that warn of being unreliable are counted like the rest.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return run_boundary_trial(disc, [n**0.5, 0], seed, n_resamples=1000, rng=seed, **QUIET)


STUDIES = [
    Study("Vertex of a hyperbola, h0² = {}", (0, 16), 2000, run_hyperbola_trial),
    Study("Sphere in four dimensions, radius² = {}", (4, 36), 2000, run_sphere_trial),
    Study("A disc as a `Region`, radius² = {}", (4, 36), 300, run_disc_trial),
]
