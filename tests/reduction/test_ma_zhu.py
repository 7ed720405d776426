import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from statscope import ma_zhu, simulate_index, sir, subspace_distance
from statscope.reduction.equation import roots
from statscope.reduction.equation.smoothing_kernels import compute_kernel_smooth, evaluate_equation
from tests.reduction import naive

REFERENCE = Path(__file__).parent / "reference"
ROOTS = json.loads((REFERENCE / "paradox_roots.json").read_text())
SAMPLE = pd.read_csv(REFERENCE / "paradox.csv")
X, Y = SAMPLE.drop(columns="y").to_numpy(), SAMPLE["y"].to_numpy()
KNOWN = {"conditional_mean": "known", "mean": np.zeros(6), "covariance": np.eye(6)}


@pytest.mark.parametrize(
    ("name", "options"), [("known", KNOWN), ("plug_in", {"conditional_mean": "plug-in"})]
)
def test_closed_forms_match_the_reference(name, options):
    assert_allclose(ma_zhu(X, Y, g=Y, **options).coef[:, 0], [1, *ROOTS[name]], atol=1e-9)


@pytest.mark.parametrize(("centring", "bandwidth"), [("double", 1), ("single", 0.75)])
def test_kernel_roots_match_the_full_weight_matrix(centring, bandwidth):
    start, expected = np.array(ROOTS["plug_in"]), ROOTS[f"nw_{centring}_c{bandwidth}"]
    exact, se = naive.fit_kernel(X, Y[:, None], start, bandwidth, centring == "double")
    fit = ma_zhu(X, Y, g=Y, centring=centring, bandwidth=bandwidth)
    assert_allclose(exact, expected, atol=1e-6)
    assert_allclose(fit.coef[1:, 0], expected, atol=1e-3)
    assert_allclose(fit.se[1:, 0], se, rtol=0.02)


def test_two_directions_match_the_full_weight_matrix():
    X, y, _ = simulate_index("ratio", noise=0.2, rng=0)
    X = X.to_numpy() * [1, 3, 0.1, 10, 1, 2]
    fit = ma_zhu(X, y, n_directions=2, anchors=[0, 1])
    exact, se = naive.fit_kernel(X, fit.g, fit.coef[2:].T.ravel())
    assert (np.abs(fit.coef[2:].T.ravel() - exact) < 0.05 * se).all()
    assert_allclose(fit.se[2:].T.ravel(), se, rtol=0.05)


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("d", [1, 2])
def test_linear_standard_errors_match_a_numerical_sandwich(known, d):
    rng = np.random.default_rng(3)
    mix = np.eye(5) + 0.3 * rng.normal(size=(5, 5))
    X = rng.normal(size=(300, 5)) @ mix
    y = X[:, 0] + np.exp(X[:, 1] / 2) + rng.normal(size=300)
    g = np.column_stack([y, y**2])[:, :d]
    moments = {"conditional_mean": "known", "mean": np.zeros(5), "covariance": mix.T @ mix}
    options = moments if known else {"conditional_mean": "plug-in"}
    fit = ma_zhu(X, y, g=g, n_directions=d, anchors=range(d), **options)

    def compute_residuals(free):
        beta = np.vstack([np.eye(d), free.reshape(d, -1).T])
        t, with_t = X @ beta, mix.T @ mix @ beta
        if known:
            r, e = g, X - t @ np.linalg.solve(beta.T @ with_t, with_t.T)
        else:
            design = np.column_stack([np.ones(300), t])
            r, e = (z - design @ np.linalg.lstsq(design, z)[0] for z in (g, X))
        return r, e[:, d:]

    def compute_terms(free):
        r, e = compute_residuals(free)
        return (r[:, :, None] * e[:, None]).reshape(300, -1)

    root = fit.coef[d:].T.ravel()
    assert_allclose(compute_terms(root).mean(axis=0), 0, atol=1e-10)
    expected = naive.compute_sandwich_se(
        compute_terms, root, naive.compute_leverage(compute_residuals(root)[1])
    )
    assert_allclose(fit.se[d:].T.ravel(), expected, rtol=1e-3)


@given(st.integers(0, 10**6), st.integers(1, 2), st.integers(10, 150), st.floats(0.05, 3))
def test_binning_follows_the_exact_smoother(seed, d, n, width):
    rng = np.random.default_rng(seed)
    t, g, a = rng.standard_t(3, (d, n)), rng.uniform(-1, 1, (d, n)), rng.uniform(-1, 1, (3, n))
    exact = naive.compute_weights(t.T, width)
    assert_allclose(compute_kernel_smooth(t, a, width), a @ exact.T, atol=0.005 * d**2)
    expected = (g - g @ exact.T) @ (a - a @ exact.T).T / n
    assert_allclose(evaluate_equation(t, g, a, width, True), expected.ravel(), atol=0.002 * d**2)


@pytest.mark.parametrize(
    ("link", "bend", "count"), [("wave", 0, 150), ("quadratic", 0.3, 150), ("ratio", 0, 50)]
)
def test_default_fits_beat_sir_and_their_intervals_cover(link, bend, count):
    rows = []
    for seed in range(count):
        X, y, truth = simulate_index(link, noise=0.3, bend=bend, rng=seed)
        d = truth.shape[1]
        fit, sir_fit = ma_zhu(X, y, n_directions=d), sir(X, y, n_directions=d)
        errors = fit.coef - truth @ np.linalg.inv(truth[fit.order[:d]])
        covered = (np.abs(errors) < 1.96 * fit.se)[fit.order[d:]].mean()
        rows.append([covered, *(subspace_distance(f.directions, truth) for f in (fit, sir_fit))])
    coverage, distance, sir_distance = np.mean(rows, axis=0)
    assert 0.9 < coverage < 0.98
    assert distance < 0.75 * sir_distance


def test_a_very_skewed_response_loses_little():
    X, y, truth = simulate_index(n=500, rng=0)
    assert subspace_distance(ma_zhu(X, np.exp(5 * y)).coef, truth) < 0.07


@pytest.mark.parametrize("d", [1, 2])
def test_real_data_ignore_row_order_units_and_constants(athletes, penguins, d):
    for X, y in (athletes, penguins):
        fit, units = ma_zhu(X, y, n_directions=d), 10.0 ** np.arange(X.shape[1])
        other = ma_zhu((X * units + 5).assign(flat=1)[::-1], y[::-1], n_directions=d)
        assert other.anchors.equals(fit.anchors) and "flat" in repr(other)
        for expected, actual in zip(
            fit.standardised_intervals, other.standardised_intervals, strict=True
        ):
            assert_allclose(actual[:-1], expected, atol=1e-4)
        assert subspace_distance(fit.index, sir(X, y, n_directions=d).scores) < 0.55


def test_influence_parts_give_the_three_variances_in_linear_memory():
    X, y, _ = simulate_index(n=100_000, rng=0)
    tracemalloc.start()
    fit = ma_zhu(X, y, g=y)
    parts, peak = fit.influence, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.to_numpy().nbytes
    squares = parts.table.loc[["u + v", "u + v + w", "u"], "squared_length"]
    assert_allclose(squares, [17.03, 5.03, 1.86], rtol=0.04)
    unadjusted = parts.u.T @ parts.u / len(X) ** 2  # leverage, of order 1/n, is all that it lacks
    assert_allclose(unadjusted, fit.covariance, atol=1e-3 * unadjusted.max())
    for pair in (("u", "v"), ("u", "w"), ("w", "v + w")):
        assert parts.compute_angle(*pair) == pytest.approx(90, abs=1)


def test_a_fit_that_does_not_converge_raises(monkeypatch):
    monkeypatch.setattr(roots, "MAX_STEPS", 1)
    with pytest.raises(ValueError, match="did not converge"):
        ma_zhu(X, Y)


def test_a_missing_direction_is_refused_or_noted():
    with pytest.raises(ValueError, match=r"identifies nothing.*SAVE"):
        ma_zhu(*simulate_index("symmetric", rng=1)[:2])
    assert "little evidence" in repr(ma_zhu(X, Y, n_directions=2, conditional_mean="plug-in"))


@pytest.mark.parametrize("separation", [2.5, 4, 12])
def test_separated_classes_are_refused(separation):
    label = np.arange(200) % 2
    with pytest.raises(ValueError, match=r"(?i)use SIR,? or the plug-in"):
        ma_zhu(X + separation * label[:, None], label)


def test_too_many_variables_are_refused_at_once():
    with pytest.raises(ValueError, match="up to 40 variables, not 41"):
        ma_zhu(np.eye(200, 41), Y, n_directions=2)


def test_a_grid_that_would_not_fit_is_refused():
    with pytest.raises(ValueError, match="too far from the rest"):
        compute_kernel_smooth(np.eye(2, 1000), np.ones((1, 1000)), 1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conditional_mean": "known"}, "true mean and the true covariance"),
        ({"mean": np.zeros(6)}, "take neither"),
        (KNOWN | {"covariance": -np.eye(6)}, "positive definite"),
        (KNOWN | {"mean": np.zeros(5)}, "mean must have shape"),
        ({"n_directions": 3}, "from 1 to 2"),
        ({"n_directions": 2, "g": np.column_stack([Y, 2 * Y])}, "2 independent columns"),
        ({"anchors": [9]}, "anchors must name 1"),
        ({"start": np.zeros(6)}, "another start"),
        ({"bandwidth": 0}, "bandwidth must be"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        ma_zhu(X, Y, **options)


def test_starts_from_a_sample_of_rows_lead_to_the_same_root(monkeypatch):
    X, y, _ = simulate_index(n=4000, bend=0.5, rng=1)
    from_all = ma_zhu(X, y).coef
    monkeypatch.setattr("statscope.reduction.equation.roots.MAX_SEARCH_ROWS", 1000)
    np.testing.assert_allclose(ma_zhu(X, y).coef, from_all, atol=1e-5)
