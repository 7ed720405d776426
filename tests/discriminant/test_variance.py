"""Variances against theory worked out by quadrature, the jackknife and simulation."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp
from scipy.stats import norm

import statscope_data
from statscope import (
    asymptotic_variance,
    direction_study,
    generalized_auc,
    generalized_t,
    simulate_markers,
)
from statscope.discriminant.simulation.designs import MarkerDesign

HIDDEN = {"shape": "hidden", "control_share": 0}
SUM_OF_VARIANCES = 0.685 + 1.315  # of x1 in the "subgroups" design


def compute_mixture_log_density(w, shares, means, sds):
    return logsumexp(np.log(shares) + norm.logpdf(w[..., None], means, sds), axis=-1)


def compute_difference_log_density(w):
    sds = np.sqrt(np.array([0.5, 1.25, 1.25, 2]) / SUM_OF_VARIANCES)
    means = np.array([1, 3, -1, 1]) / np.sqrt(SUM_OF_VARIANCES)
    return compute_mixture_log_density(w, [0.63, 0.27, 0.07, 0.03], means, sds)


def compute_hidden_log_density(w):
    return compute_mixture_log_density(w, [0.7, 0.3], [0, 4], [1, 0.5])


# n times the variance of a noise marker's weight: in theory, and simulated elsewhere at n = 100.
EXPECTED_VARIANCES = [
    ("auc", "linear", 1.52, 1.51),
    ("auc", "logistic", 1.38, 1.41),
    ("auc", "probit", 1.28, 1.31),
    ("auc", lambda w: compute_difference_log_density(w) - norm.logpdf(w), 0.61, 0.70),
    (
        "auc",
        lambda w: compute_difference_log_density(w) - compute_difference_log_density(-w),
        0.57,
        0.65,
    ),
    ("auc", "optimal", 0.27, 0.34),
    ("t", "linear", 2.39, 2.22),
    ("t", lambda w: compute_hidden_log_density(w) - norm.logpdf(w), 0.98, 0.92),
    ("t", "optimal", 0.49, 0.57),
]


@pytest.mark.parametrize(("statistic", "generator", "theory", "at_100"), EXPECTED_VARIANCES)
def test_variances_match_theory_and_an_independent_simulation(statistic, generator, theory, at_100):
    design = MarkerDesign(**HIDDEN) if statistic == "t" else MarkerDesign()
    controls, cases = np.split(design.draw_population()[:, 0], 2)
    variance = asymptotic_variance(controls, cases, generator=generator, statistic=statistic)
    assert len(cases) * variance == approx(theory, abs=0.015)

    fit, y = generalized_t if statistic == "t" else generalized_auc, np.repeat([0, 1], 100)
    coefs = np.array(
        [fit(design.draw_sample(100, 1, i), y, generator=generator).coef for i in range(250)]
    )
    squares = 100 * (coefs[:, 1:] ** 2).mean(axis=1) / (coefs**2).sum(axis=1)
    # Both figures have a Monte Carlo error of 4 to 5%.
    assert squares.mean() == approx(at_100, rel=0.16)


@pytest.mark.parametrize(
    ("design", "theory"),
    [
        ({"generators": ["linear", "probit", "optimal"]}, [1.52, 1.28, 0.27]),
        (HIDDEN | {"statistic": "t", "generators": ["linear", "optimal"]}, [2.39, 0.49]),
    ],
)
def test_large_samples_reach_the_theory(design, theory):
    table = direction_study(n=1000, n_resamples=150, rng=2, **design).table
    assert table["theory"].to_numpy() == approx(theory, abs=0.015)
    assert (abs(table["variance"] - theory) < 3 * table["se_variance"]).all()


@pytest.mark.parametrize("fit", [generalized_auc, generalized_t])
@pytest.mark.parametrize("generator", ["linear", "logistic", "probit"])
def test_the_sandwich_is_the_jackknife_even_without_a_and_b(fit, generator):
    X, y = (part.to_numpy()[15:] for part in simulate_markers(n=40, broken=True, rng=3))
    X, fit = X[:, :3], partial(fit, generator=generator, tolerance=1e-8)
    # Among 400 copies of the data one row is a small weight, as in the infinitesimal jackknife.
    copies, labels = np.tile(X, (400, 1)), np.tile(y, 400)
    coefs = np.array([fit(np.delete(copies, i, 0), np.delete(labels, i)).coef for i in range(65)])
    jackknife = 400**2 * sum((y == k).sum() * coefs[y == k].var(axis=0) for k in (0, 1))
    leverage = 3 / 65
    assert fit(X, y).standard_errors == approx(np.sqrt(jackknife) / (1 - leverage), rel=0.005)


def test_a_learnt_generators_errors_allow_for_the_learning():
    design, y = MarkerDesign(broken=True, n_markers=3), np.repeat([0, 1], 100)
    fits = [generalized_auc(design.draw_sample(100, 1, i), y) for i in range(200)]
    errors = np.mean([fit.standard_errors for fit in fits[:6]], axis=0)
    assert errors == approx(np.std([fit.coef for fit in fits], axis=0), rel=0.3)

    asah = statscope_data.load("asah")
    fit = generalized_auc(asah.iloc[:, :-1], asah["outcome"], case="Poor")
    assert (fit.standard_errors > 1.5 * np.sqrt(fit.sandwich_covariance.diagonal())).all()


def test_smaller_resamples_of_a_large_table_are_scaled_back():
    fit = generalized_auc(*simulate_markers(n=20_000, n_markers=2, rng=1))
    assert fit.standard_errors == approx(np.sqrt(fit.sandwich_covariance.diagonal()), rel=0.15)
