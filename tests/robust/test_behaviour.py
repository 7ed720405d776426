"""Statistical claims, by simulation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope import robust_normal, robust_regression


def simulate_normal(n, d, share, spread, seed):
    """A standard normal, and a cluster 10 sd away in a random direction."""
    rng = np.random.default_rng(seed)
    X, direction, outlier_count = rng.normal(size=(n, d)), rng.normal(size=d), round(n * share)
    X[:outlier_count] = spread * X[:outlier_count] + 10 * direction / np.linalg.norm(direction)
    return rng.permutation(X)


def simulate_regression(n, p, share, spread, seed, leverage=10, residual=-15):
    """Every slope is 1."""
    data, outlier_count = np.random.default_rng(seed).normal(size=(n, p + 1)), round(n * share)
    data[:outlier_count] *= spread
    data[:outlier_count, [0, -1]] += leverage, residual
    return data[:, :-1], data.sum(axis=1)


@pytest.mark.parametrize("share", [0.3, 0.4, 0.45])
@pytest.mark.parametrize(
    ("n", "d", "spread", "min_successes"),
    [(200, 1, 1, 20), (200, 2, 1, 20), (200, 2, 0.1, 17), (500, 10, 1, 20), (500, 10, 0.1, 20),
     (1000, 20, 1, 20)],
)  # fmt: skip
def test_mean_is_robust_to_heavy_contamination(n, d, spread, min_successes, share):
    fits = [robust_normal(simulate_normal(n, d, share, spread, seed)) for seed in range(20)]
    successful_fits = [fit for fit in fits if np.linalg.norm(fit.mean) < 0.6]
    assert len(successful_fits) >= (min_successes if share == 0.3 else 20)
    assert np.mean([fit.contamination for fit in successful_fits]) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("share", [0.3, 0.4, 0.45])
@pytest.mark.parametrize(
    ("n", "p", "spread", "leverage"),
    [(200, 2, 1, 0), (200, 2, 1, 10), (200, 2, 0.1, 10), (500, 10, 1, 10), (500, 10, 0.1, 10)],
)
def test_regression_is_robust_to_heavy_contamination(n, p, spread, leverage, share):
    fits = [
        robust_regression(*simulate_regression(n, p, share, spread, seed, leverage))
        for seed in range(20)
    ]
    assert max(np.linalg.norm(fit.coef - 1) for fit in fits) < 0.6
    assert np.mean([fit.contamination for fit in fits]) == pytest.approx(share, abs=0.02)


@given(st.integers(0, 999), st.integers(1, 5), st.integers(-8, 8), st.sampled_from(["auto", 0.3]))
def test_the_normal_fit_is_affine_equivariant(seed, d, power, gamma):
    X, rng = simulate_normal(300, d, 0.2, 1, seed), np.random.default_rng(seed + 1)
    A = (rng.normal(size=(d, d)) + 3 * np.eye(d)) * 10.0 ** (power * np.linspace(1, -1, d))[:, None]
    b = A @ rng.normal(size=d) * 50
    fit, transformed = (robust_normal(Z, gamma=gamma, tolerance=1e-10) for Z in (X, X @ A.T + b))
    assert transformed.weights == pytest.approx(fit.weights, abs=1e-8)
    assert transformed.contamination == pytest.approx(fit.contamination, abs=1e-8)
    assert transformed.mean == pytest.approx(A @ fit.mean + b, rel=1e-7, abs=0)
    assert transformed.covariance == pytest.approx(A @ fit.covariance @ A.T, rel=1e-5, abs=0)


@given(st.integers(0, 999), st.integers(1, 4), st.integers(-8, 8))
def test_regression_is_equivariant(seed, p, power):
    (X, y), rng = simulate_regression(200, p, 0.2, 1, seed), np.random.default_rng(seed + 1)
    A, slope_shift, unit = (
        rng.normal(size=(p, p)) + 3 * np.eye(p),
        30 * rng.normal(size=p),
        10.0**power,
    )
    fit = robust_regression(X, y, tolerance=1e-10)
    transformed = robust_regression(X @ A + 7, unit * (y + X @ slope_shift + 3), tolerance=1e-10)
    assert transformed.weights == pytest.approx(fit.weights, abs=1e-8)
    assert A @ transformed.coef / unit == pytest.approx(fit.coef + slope_shift)
    assert transformed.scale / unit == pytest.approx(fit.scale)


def test_fit_is_deterministic_and_does_not_modify_input():
    X = simulate_normal(5000, 3, 0.3, 1, 0)
    X.flags.writeable = False
    assert (robust_normal(X).weights == robust_normal(np.asfortranarray(X)).weights).all()


@pytest.mark.parametrize(("n", "d"), [(50, 1), (50, 2), (200, 5), (1000, 10)])
def test_clean_data_get_almost_no_flags(n, d):
    samples = np.random.default_rng(0).normal(size=(60, n, d + 1))
    assert np.mean([robust_normal(X[:, 1:]).outliers for X in samples]) < 0.006
    assert np.mean([robust_regression(X[:, 1:], X[:, 0]).outliers for X in samples]) < 0.006


@pytest.mark.parametrize("refit", [False, True])
def test_the_variance_is_consistent(refit):
    fit = robust_normal(simulate_normal(400_000, 2, 0.2, 1, 0), gamma=0.5, refit=refit)
    assert fit.covariance == pytest.approx(np.eye(2), abs=0.008)
    assert fit.contamination == pytest.approx(0.2, abs=0.003)


def test_selected_gamma_increases_as_outlier_distance_decreases():
    def compute_median_gamma(distance):
        samples = np.random.default_rng(0).normal(size=(15, 500))
        samples[:, :100] += distance
        return np.median([robust_normal(x).gamma for x in samples])

    assert compute_median_gamma(0) < 0.1 < compute_median_gamma(10) < compute_median_gamma(5)


@pytest.mark.parametrize("errors", ["model", "sandwich"])
@pytest.mark.parametrize("share", [0, 0.25])
def test_confidence_intervals_have_nominal_coverage(errors, share):
    def compute_coverage(tables, truth):
        table = pd.concat(tables)
        return ((table["lower_95"] < truth) & (truth < table["upper_95"])).mean()

    options = {"gamma": 0.4, "errors": errors}
    means = (
        robust_normal(simulate_normal(200, 3, share, 1, s), **options).table for s in range(250)
    )
    slopes = (
        robust_regression(*simulate_regression(200, 3, share, 1, s), **options).table[1:]
        for s in range(250)
    )
    assert 0.92 < compute_coverage(means, 0) < 0.975
    assert 0.92 < compute_coverage(slopes, 1) < 0.975


@pytest.mark.parametrize("code", [-9999, 1e15, 3.4e38])
def test_missing_value_sentinels_do_not_bias_the_fit(code):
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[:60] = code
    assert np.abs(robust_normal(X).mean).max() < 0.2
    assert np.abs(robust_regression(X[:, 1:], X[:, 0]).coef).max() < 0.2


def test_small_residual_scale_does_not_raise_exact_fit():
    time = 100.0 * np.arange(1000)
    fit = robust_regression(time, time + np.random.default_rng(0).normal(0, 1e-3, 1000))
    assert fit.scale == pytest.approx(1e-3, rel=0.1)


@pytest.mark.parametrize("n", [300, 30_000])
def test_rare_levels_of_a_factor_keep_their_effects(n):
    effects = np.array([30, -40, 20, 50, 1])
    for seed in range(10):
        rng = np.random.default_rng(seed)
        levels = np.r_[np.arange(24) % 3, rng.integers(3, 5, n - 24)]
        X = np.column_stack([np.eye(5)[levels, 1:], rng.normal(size=n)])
        y = X @ effects + rng.normal(size=n) + 15 * (np.arange(n) % 5 == 0)
        assert robust_regression(X, y).coef == pytest.approx(effects, abs=2.5)


def test_small_clean_samples_seldom_get_a_flag():
    samples = np.random.default_rng(0).normal(size=(600, 30))
    assert np.mean([robust_normal(x).outliers.any() for x in samples]) < 0.065
