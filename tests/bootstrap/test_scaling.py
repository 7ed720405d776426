import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import binom, norm

from statscope import fit_scaling
from statscope.bootstrap.resampling import NARROW_SIZES, WIDE_SIZES, compute_resample_sizes
from statscope.bootstrap.wide_models import MODELS, RIDGE, _minimise_loss
from tests.bootstrap.references import load_reference

CASES = {case["name"]: case for case in load_reference("msfit")}


def fit_case(name):
    case = CASES[name]
    return fit_scaling(case["counts"], n_resamples=case["nboot"], relative_sizes=case["r"])


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["df"]])
def test_matches_msfit(name):
    fit, case = fit_case(name), CASES[name]
    for value in ("au", "bp", "si"):
        assert getattr(fit, value) == pytest.approx(case["p"][value], abs=1e-8)
        assert getattr(fit, f"se_{value}") == pytest.approx(case["se"][value], abs=1e-8)
    expected = case["coef"]["v"], case["coef"]["c"], case["pchi"]
    assert (fit.distance, fit.curvature, fit.pchi) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["all_zero", "all_B", "two_usable", "on_eps"])
def test_extreme_counts_get_pvclusts_limit_but_print_as_a_bound(name):
    fit = fit_case(name)
    assert {"si": fit.si, "au": fit.au, "bp": fit.bp} == CASES[name]["p"]
    assert fit.status == f"near {fit.au:.0f}"
    assert fit.bound == pytest.approx(3 / 1000, rel=0.01)
    assert fit.se_au > 0
    assert (">0.997" if fit.au else "<0.003") in repr(fit)


def test_one_scale_gives_the_raw_bp_and_no_au():
    fit = fit_case("single_scale")
    assert (fit.bp, fit.status) == (0.7, "too few scales")
    assert np.isnan(fit.au)


def test_unreliable_fits_are_flagged():
    statuses = [fit_case(name).status for name in ("sparse_noise", "bad_fit", "moderate")]
    assert statuses == ["sparse", "poor fit", "ok"]


def test_sizes_are_not_shortened_by_rounding():
    assert compute_resample_sizes(45, [1.4]).tolist() == [63]


@pytest.mark.parametrize("v", [-0.5, 0.5])
@pytest.mark.parametrize(("fit", "sizes"), [("narrow", NARROW_SIZES), ("wide", WIDE_SIZES)])
def test_standard_errors_match_the_simulated_spread(fit, sizes, v):
    scales = 1 / np.array(sizes)
    probabilities = norm.sf((v + 0.25 * scales) / np.sqrt(scales))
    counts = np.random.default_rng(1).binomial(5000, probabilities, (2000, len(scales)))
    result = fit_scaling(counts, n_resamples=5000, relative_sizes=sizes, observed=v < 0, fit=fit)
    assert result.au.mean() == pytest.approx(norm.cdf(0.25 - v), abs=0.003)
    assert result.au.std() == pytest.approx(result.se_au.mean(), rel=0.2)
    assert result.si.std() == pytest.approx(result.se_si.mean(), rel=0.2)


@pytest.mark.parametrize("fit", ["narrow", "binomial", "wide"])
def test_si_conditions_on_what_was_observed_whatever_the_fitted_side(fit):
    scales, c = 1 / np.array(NARROW_SIZES), 0.9
    v = np.array([-0.5, 0.05, 0.5, -0.05])
    counts = np.round(1e8 * norm.sf((v[:, None] + c * scales) / np.sqrt(scales)))
    observed = [True, True, False, False]
    result = fit_scaling(
        counts, n_resamples=1e8, relative_sizes=NARROW_SIZES, observed=observed, fit=fit
    )
    expected = [1 - norm.cdf(v[0] - c) / norm.cdf(-c), 0, norm.cdf(c - v[2]) / norm.cdf(c), 1]
    assert result.si == pytest.approx(expected, abs=1e-3)
    with pytest.raises(ValueError, match="each of the 4 hypotheses"):
        fit_scaling(counts, n_resamples=1e8, relative_sizes=NARROW_SIZES, observed=[True, False])


def test_wide_fit_recovers_a_singular_law():
    scales = 1 / np.array(WIDE_SIZES)

    def psi(s):
        return 0.8 + 0.4 * s / (1 + 0.6 * (np.sqrt(s) - 1))

    counts = np.round(1e8 * norm.sf(psi(scales) / np.sqrt(scales)))
    fit = fit_scaling(counts, n_resamples=1e8, relative_sizes=WIDE_SIZES, fit="wide")
    parabola = np.polyfit([0.999, 1, 1.001], psi(np.array([0.999, 1, 1.001])), 2)
    assert fit.model == "sing.3"
    assert fit.au == pytest.approx(norm.sf(np.polyval(parabola, -1)), abs=1e-5)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_wide_solver_matches_scipy(model):
    hits, scales = np.array([CASES["wide_scales"]["counts"]], float), 1 / np.array(WIDE_SIZES)

    def compute_loss(beta):
        probabilities = norm.sf(model.compute_psi(beta[None], scales)[0] / np.sqrt(scales))
        return (
            beta**2 @ RIDGE - binom.logpmf(hits, 2000, probabilities.clip(1e-300, 1 - 1e-16)).sum()
        )

    beta = _minimise_loss(model, np.zeros((1, 3)), hits, np.full(13, 2000.0), scales)[0][0]
    bounds = list(zip(*model.bounds, strict=True))
    assert (
        compute_loss(beta)
        <= minimize(compute_loss, np.zeros(3), bounds=bounds, method="Powell").fun + 1e-6
    )


@given(st.lists(st.integers(0, 200), min_size=10, max_size=10), st.sampled_from(["narrow", "wide"]))
def test_any_counts_give_probabilities_or_a_failure_status(counts, fit):
    result = fit_scaling(counts, n_resamples=200, relative_sizes=NARROW_SIZES, fit=fit)
    values = np.array([result.au, result.bp, result.si])
    assert result.status == "too few scales" or ((values >= 0) & (values <= 1 + 1e-12)).all()


@pytest.mark.parametrize(
    ("counts", "sizes", "message"),
    [
        ([1, 2], [0.5, 1, 2], "one count per size"),
        ([1, 2, 300], [0.5, 1, 2], "not 300"),
        ([0.1, 0.2, 0.3], [0.5, 1, 2], "whole numbers"),
        ([1, 2, 3], [0, 1, 2], "above 0"),
        ([1, 2, 3], [1, 1, 2], "repeats"),
    ],
)
def test_invalid_counts_raise_a_specific_error(counts, sizes, message):
    with pytest.raises(ValueError, match=message):
        fit_scaling(counts, n_resamples=100, relative_sizes=sizes)
