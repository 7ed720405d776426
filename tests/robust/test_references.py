"""The fits against values that were computed from the scores' definitions."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import statscope_data
from statscope import robust_normal, robust_regression
from statscope.robust.theory import SCORES, get_holder_t

REFERENCE = json.loads((Path(__file__).parent / "reference/fits.json").read_text())
NAMES = {"dp": "density-power", "ps": "pseudo-spherical", "enlarged": "enlarged"}
CASES = [(name, case) for name, entry in REFERENCE.items() for case in entry["fits"]]


def compute_score(a, b, gamma, score, holder_t=0.5):
    """A score from A, the mean of g(x)^γ over the data, and B, the integral of g^(1+γ)."""
    t, z = get_holder_t(score, holder_t), a / b
    if score == "pseudo-spherical":
        return float(-a / b ** (gamma / (1 + gamma)))
    kappa = 1 + gamma * (z > 1 if t is None else t)
    u = kappa * (z - 1) + 1
    return -math.copysign(abs(u) ** ((1 + gamma) / kappa), u) * b


def compute_normal_score(x, mean, covariance, gamma, score, holder_t=0.5):
    a = np.mean(stats.multivariate_normal(mean, covariance).pdf(x) ** gamma)
    b = np.linalg.det(2 * np.pi * covariance) ** (-gamma / 2) * (1 + gamma) ** (-len(mean) / 2)
    return compute_score(a, b, gamma, score, holder_t)


@pytest.mark.parametrize(("name", "case"), CASES)
def test_fits_match_r(name, case):
    data, gamma, score = statscope_data.load(name), case["gamma"], NAMES[case["score"]]
    assert data.sum().tolist() == pytest.approx(REFERENCE[name]["column_sums"])

    def fit_with_flag(flag):
        options = {"gamma": gamma, "score": score, "tolerance": 1e-8, "flag": flag}
        if "mean" in case:
            return robust_normal(data, **options)
        return robust_regression(data.iloc[:, :-1], data.iloc[:, -1], **options)

    fit = fit_with_flag("quantile")
    if "mean" in case:
        assert fit.mean == pytest.approx(case["mean"], rel=1e-6)
        assert fit.covariance == pytest.approx(np.array(case["cov"]), rel=1e-5)
        value = compute_normal_score(data, fit.mean, fit.covariance, gamma, score)
        assert value == pytest.approx(case["objective"], rel=1e-6)
    else:
        assert [fit.intercept, *fit.coef] == pytest.approx(case["coef"], rel=1e-5)
        assert fit.scale == pytest.approx(case["sigma"], rel=1e-5)
    assert fit.gamma == gamma
    assert fit.contamination == pytest.approx(max(0, 1 - case["z"]), abs=1e-6)
    assert fit.rows[fit.outliers].tolist() == case["rows_beyond_975"]
    if case["score"] != "dp" and name != "newcomb":  # whose rows tie
        assert fit.rows[fit_with_flag("count").outliers].tolist() == case["rows_by_count"]


def test_bushfire_fit_selects_minimum_volume_over_minimum_score():
    data, other = statscope_data.load("bushfire"), REFERENCE["bushfire"]["second_minimum"][0]
    fit = robust_normal(data, gamma=0.1, score="pseudo-spherical")
    assert compute_normal_score(data, fit.mean, fit.covariance, 0.1, fit.score) > other["objective"]
    assert np.linalg.slogdet(fit.covariance)[1] < other["log_det"]
    assert robust_normal(data).outliers[32:].all()


@pytest.mark.parametrize("t", [0, 0.3, 1])
def test_the_holder_fit_matches_a_general_optimiser(t):
    x, gamma = statscope_data.load("newcomb")["time"].to_numpy(), 0.5

    def score(p):
        b = (2 * np.pi * p[1] ** 2) ** (-gamma / 2) / np.sqrt(1 + gamma)
        z, kappa = np.mean(stats.norm.pdf(x, *p) ** gamma) / b, 1 + t * gamma
        return -((kappa * (z - 1) + 1) ** ((1 + gamma) / kappa)) * b

    best = optimize.minimize(score, [27, 5], method="Nelder-Mead", options={"xatol": 1e-7}).x
    fit = robust_normal(x, gamma=gamma, score="holder", holder_t=t)
    assert [fit.mean[0], fit.sd[0]] == pytest.approx(best, abs=1e-4)


def compute_mixture_integrals(gamma):
    def p(x):
        return 0.7 * stats.norm.pdf(x) + 0.3 * stats.norm.pdf(x, 6)

    x = np.linspace(-15, 20, 3501)
    q = stats.norm.pdf(x, 0.3, 1.2)
    return [
        integrate.simpson(y, x=x) for y in (p(x) * q**gamma, q ** (1 + gamma), -p(x) * np.log(q))
    ]


def test_density_power_at_the_best_c_is_a_power_of_pseudo_spherical():
    gamma = 0.5
    a, b, _ = compute_mixture_integrals(gamma)
    best = optimize.minimize_scalar(
        lambda c: compute_score(c**gamma * a, c ** (1 + gamma) * b, gamma, "density-power"),
        bounds=(0.1, 1),
        options={"xatol": 1e-9},
    )
    assert best.x == pytest.approx(a / b, abs=1e-6)
    assert best.fun == pytest.approx(-((-compute_score(a, b, gamma, "pseudo-spherical")) ** 1.5))
    assert best.fun == pytest.approx(compute_score(a, b, gamma, "enlarged"))
    assert best.fun == pytest.approx(-0.2966039188, abs=1e-9)


def test_the_scores_tend_to_the_cross_entropy():
    gamma = 1e-6
    a, b, entropy = compute_mixture_integrals(gamma)
    assert (compute_score(a, b, gamma, "density-power") + 1) / gamma == pytest.approx(entropy, 1e-4)
    spherical = compute_score(a, b, gamma, "pseudo-spherical")
    assert -np.log(-spherical) / gamma == pytest.approx(entropy, 1e-4)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("gamma", [0, 1e-8])
def test_gamma_zero_and_its_limit_are_maximum_likelihood(gamma, score):
    data = statscope_data.load("stackloss")
    normal = robust_normal(data, gamma=gamma, score=score, tolerance=1e-9)
    assert normal.mean == pytest.approx(data.mean().to_numpy())
    assert normal.covariance == pytest.approx(data.cov(ddof=0).to_numpy())
    line = robust_regression(data.iloc[:, :3], data["stack.loss"], gamma=gamma, score=score)
    assert line.table["coef"].tolist() == pytest.approx(
        REFERENCE["stackloss"]["least_squares"], 1e-5
    )
    assert line.contamination == pytest.approx(0, abs=1e-7)


def test_standard_errors_at_gamma_zero_are_the_classical_ones():
    x, y = statscope_data.load("stars").to_numpy().T
    fit, reference = robust_regression(x, y, gamma=0), stats.linregress(x, y)
    assert fit.table["se"].tolist() == pytest.approx([reference.intercept_stderr, reference.stderr])
    assert fit.table["p"].iloc[1] == pytest.approx(reference.pvalue)
    assert robust_normal(y, gamma=0).se_mean == pytest.approx(stats.sem(y))
    centred = x - x.mean()
    hc1 = np.sum(centred**2 * fit.residuals**2) / np.sum(centred**2) ** 2 * 47 / 45
    assert robust_regression(x, y, gamma=0, errors="sandwich").se_coef ** 2 == pytest.approx(hc1)
