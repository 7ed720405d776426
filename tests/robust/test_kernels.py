"""The kernels against plain NumPy, and the closed forms against the fits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from statscope import gamma_for_efficiency, robust_normal, robust_regression
from statscope.robust import theory
from statscope.robust.inference import flag_outliers
from statscope.robust.problem import Problem


def fit_naive_normal(X, gamma, t):
    """The plain reweighting update, in half steps, from the standard normal."""
    d = X.shape[1]
    mean, covariance = np.zeros(d), np.eye(d)
    for _ in range(300):
        r = X - mean
        w = np.exp(-gamma * np.sum(r @ np.linalg.inv(covariance) * r, axis=1) / 2)
        z = (1 + gamma) ** (d / 2) * w.mean()
        c = min(z, 1) if t is None else t + (1 - t) * z
        mean, spread = w @ X / w.sum(), np.cov(X.T, aweights=w, ddof=0)
        covariance = ((1 + gamma) * spread + (1 + gamma * (c / z - 1)) * covariance) / 2
    return mean, covariance, w


@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from(theory.SCORES), st.floats(0.2, 0.5))
def test_minimisation_matches_naive_reweighting(seed, d, score, gamma):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(200, 700), d))
    X[: 30 * (seed % 2)] += 12
    mean, covariance, w = fit_naive_normal(X, gamma, theory.get_holder_t(score, 0.5))
    fit = robust_normal(X, gamma=gamma, score=score, tolerance=1e-9)
    assert fit.mean == pytest.approx(mean, abs=1e-7)
    assert fit.covariance == pytest.approx(covariance, abs=1e-7)
    assert fit.weights == pytest.approx(w, abs=1e-7)


@given(st.integers(0, 999), st.integers(1, 4))
def test_subsets_get_their_mean_covariance_and_least_squares(seed, d):
    rng = np.random.default_rng(seed)
    data = np.vstack([np.ones(600), rng.normal(size=(d, 600))])
    subsets = rng.random((3, 600)).argsort()[:, :300]
    for subset, frame, distances in zip(
        subsets, *Problem(data, 1, 0).refit_subsets(subsets), strict=True
    ):
        part = data[1:, subset]
        assert (frame @ frame.T)[1:, 1:] == pytest.approx(part @ part.T / 300)
        r = data[1:].T - part.mean(axis=1)
        precision = np.linalg.inv(np.atleast_2d(np.cov(part, ddof=0)))
        assert distances == pytest.approx(np.sum(r @ precision * r, axis=1))
    squares = Problem(data, d, 0).refit_subsets(subsets)[1][0]
    r = data[-1] - np.linalg.lstsq(data[:-1, subsets[0]].T, data[-1, subsets[0]])[0] @ data[:-1]
    assert squares == pytest.approx(r**2 / np.mean(r[subsets[0]] ** 2))


@given(st.integers(0, 999), st.integers(1, 6), st.integers(0, 80))
def test_default_flags_are_benjamini_hochberg(seed, d, outlier_count):
    squares = np.random.default_rng(seed).chisquare(d, 200)
    squares[:outlier_count] *= 5
    tails = stats.f.sf(squares / d * 199 / 201, d, d * 199)
    expected = stats.false_discovery_control(tails) <= 0.05
    assert (flag_outliers(squares, d, "fdr", 0)[0] == expected).all()


def test_refit_is_least_squares_on_the_inliers():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 500))
    y[:100] += 10
    kept = robust_regression(x, y, gamma=0.5).distances ** 2 <= stats.chi2.ppf(0.999, 1)
    fit, reference = (
        robust_regression(x, y, gamma=0.5, refit=True),
        stats.linregress(x[kept], y[kept]),
    )
    assert [fit.intercept, *fit.coef] == pytest.approx([reference.intercept, reference.slope])
    assert fit.se_coef == pytest.approx(reference.stderr, rel=0.01)
    assert (fit.weights == kept).all()


@pytest.mark.parametrize("t", [0, 0.5, 1])
@pytest.mark.parametrize("x", [0.5, 2, 9])
def test_influence_is_the_effect_of_adding_a_point(x, t):
    n, options = 20_000, {"gamma": 0.5, "score": "holder", "holder_t": t, "tolerance": 1e-10}
    sample = stats.norm.ppf((np.arange(n) + 0.5) / n)
    before, after = robust_normal(sample, **options), robust_normal([*sample, x], **options)
    assert n * (after.mean - before.mean) == pytest.approx(
        theory.compute_mean_influence(x, 0.5), abs=0.01
    )
    change = n * (after.sd**2 - before.sd**2)
    assert change == pytest.approx(theory.compute_variance_influence(x, 0.5, t), abs=0.01)


@given(st.floats(0, 1.5), st.floats(0, 1), st.integers(1, 20))
def test_efficiency_follows_from_influence(gamma, t, d):
    x, w = np.polynomial.hermite_e.hermegauss(150)
    w /= w.sum()
    assert 1 / (w @ theory.compute_mean_influence(x, gamma) ** 2) == pytest.approx(
        theory.compute_mean_efficiency(gamma)
    )
    assert 2 / (w @ theory.compute_variance_influence(x, gamma, t) ** 2) == pytest.approx(
        theory.compute_scale_efficiency(gamma, t)
    )
    assert theory.compute_mean_efficiency(gamma_for_efficiency(0.8, d), d) == pytest.approx(0.8)
