import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import eigh, subspace_angles
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from statscope import simulate_index, sir, subspace_distance
from statscope.reduction.moments.result import METHOD_NAMES
from tests.reduction import naive

DR = json.loads((Path(__file__).parent / "reference/athletes_dr.json").read_text())
seeds, methods = st.integers(0, 10**6), st.sampled_from(list(METHOD_NAMES))


@pytest.mark.parametrize("case", DR.values(), ids=DR)
def test_matches_r_dr(athletes, case):
    method = case["method"].replace("phdres", "phd")
    fit = sir(*athletes, method=method, n_slices=case.get("nslices_asked"), n_directions=3)
    assert_allclose(fit.eigenvalues, case["eigenvalues"], rtol=0, atol=1e-8)
    assert_allclose(fit.directions.T, case["directions"], rtol=0, atol=1e-8)
    if "slice_sizes" in case:
        assert fit.slice_table["size"].tolist() == case["slice_sizes"]
    if "test" in case:
        expected = np.transpose([case["test"][name] for name in ("statistic", "df", "p")])
        assert_allclose(fit.test[:3], expected, rtol=0, atol=1e-8)
    else:
        assert fit.test.empty and fit.dimension is None


def test_defaults_are_drs_and_the_result_is_labelled(athletes):
    X, y = athletes
    fit = sir(X, y)
    assert fit.slices.sizes.tolist() == DR["sir_11"]["slice_sizes"]
    assert fit.dimension == fit.n_directions == 2
    assert fit.table.index.equals(X.columns) and fit.scores.index.equals(X.index)
    assert_allclose(np.cov(fit.scores.T, ddof=0), np.eye(2), atol=1e-10)
    assert_allclose(fit.transform(X[X.columns[::-1]]), fit.scores, atol=1e-10)
    assert "log_Wt" in repr(fit) and "11 slices" in fit._repr_html_()


def test_classes_give_fishers_discriminants(penguins):
    fit, fisher = sir(*penguins), LinearDiscriminantAnalysis().fit(*penguins).scalings_
    assert fit.slice_table["class"].tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    for k in range(2):
        assert subspace_distance(fit.directions[:, k], fisher[:, k]) < 1e-8


def test_directional_regression_matches_its_definition_over_pairs(athletes):
    fit = sir(*athletes, method="directional", n_slices=4)
    values, vectors = naive.fit_directional_regression(athletes[0].to_numpy(), fit.slices.of_row)
    assert_allclose(fit.eigenvalues, values, atol=1e-8)
    assert subspace_distance(fit.directions, vectors[:, :2]) < 1e-8


@given(seeds, methods, st.integers(2, 12), st.sampled_from([0.25, 1, 10]))
def test_row_order_and_units_change_nothing(seed, method, n_slices, fineness):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(90, 4))
    y, order = np.round(fineness * (3 * X[:, 0] + X[:, 1] ** 2)), rng.permutation(90)
    mix = rng.normal(size=(4, 4)) * 10.0 ** rng.integers(-4, 5, 4)
    options = {"method": method, "n_slices": n_slices, "n_directions": 1}
    fit, shuffled = sir(X, y, **options), sir(X[order], y[order], **options)
    assert_allclose(shuffled.directions, fit.directions, atol=1e-9)
    assert_allclose(sir((X + 100) @ mix, y, **options).eigenvalues, fit.eigenvalues, atol=1e-7)


@given(st.lists(st.integers(0, 30), min_size=20, max_size=80), st.integers(2, 10))
def test_slices_are_ordered_and_keep_ties_together(values, n_slices):
    y = np.array([*values, -1.0])
    slices = sir(np.random.default_rng(0).normal(size=(len(y), 2)), y, n_slices=n_slices).slices
    assert len(slices) >= 2 and (slices.highest[:-1] < slices.lowest[1:]).all()
    assert (slices.lowest[slices.of_row] <= y).all() and (y <= slices.highest[slices.of_row]).all()
    assert np.bincount(slices.of_row).tolist() == slices.sizes.tolist()


def test_a_large_tie_at_the_top_is_cut_just_below():
    X, y = np.random.default_rng(0).normal(size=(100, 2)), np.minimum(np.arange(100), 10)
    assert sir(X, y, n_slices=4).slices.sizes.tolist() == [10, 90]


@pytest.mark.parametrize(("n", "ridge"), [(30_000, 0.0), (60, 0.3), (15, 0.3)])
def test_matches_a_generalised_eigenproblem_when_large_or_ridged(n, ridge):
    X = np.random.default_rng(1).normal(size=(n, 20)) + 1e4
    fit = sir(X, X[:, 0] - X[:, 1], n_slices=4, n_directions=1, ridge=ridge)
    means = pd.DataFrame(X).groupby(fit.slices.of_row).transform("mean")
    total = np.cov(X.T) + ridge * np.diag(X.var(axis=0, ddof=1))
    values, vectors = eigh(np.cov(means.T), total)
    assert_allclose(fit.eigenvalues[:3], values[:-4:-1], atol=1e-8)
    assert subspace_distance(fit.directions, vectors[:, -1]) < 1e-8
    assert fit.scores.std(ddof=0).item() == pytest.approx(1)
    assert fit.test.empty == bool(ridge)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_principal_components_equal_a_fit_on_scikit_learns(method):
    X = np.random.default_rng(2).normal(size=(40, 100))
    y, components = X[:, 0], PCA(4).fit_transform(X / X.std(axis=0))
    fit = sir(X, y, method=method, n_components=4)
    assert_allclose(fit.eigenvalues, sir(components, y, method=method).eigenvalues, atol=1e-8)
    assert fit.dimension is None


@pytest.mark.parametrize(
    ("method", "link"), [("sir", "wave"), ("save", "symmetric"), ("phd", "symmetric")]
)
def test_the_test_of_dimension_has_power_and_keeps_its_level(method, link):
    samples = (simulate_index(link, n=400, rng=seed) for seed in range(400))
    dimensions = np.array([sir(X, y, method=method, n_slices=5).dimension for X, y, _ in samples])
    assert np.mean(dimensions == 0) < 0.01
    assert 0.015 < np.mean(dimensions > 1) < 0.085


def test_only_sir_fails_on_a_symmetric_link():
    X, y, truth = simulate_index("symmetric", n=2000, rng=0)
    for method in METHOD_NAMES:
        distance = subspace_distance(sir(X, y, method=method, n_directions=1).directions, truth)
        assert distance > 0.5 if method == "sir" else distance < 0.12


def test_collinear_and_constant_columns_are_named_and_left_out(athletes):
    X, y = athletes
    wide = X.assign(copy=X["log_Wt"], flat=0.1, bmi=X["log_Wt"] - 2 * X["log_Ht"])
    fit, plain = sir(wide, y), sir(X, y)
    assert fit.dropped.tolist() == ["copy", "flat", "bmi"]
    assert "Constant columns left out: flat." in repr(fit) and "ones: copy, bmi." in repr(fit)
    assert_allclose(fit.directions, np.vstack([plain.directions, np.zeros((3, 2))]), atol=1e-9)
    assert_allclose(fit.test, plain.test, atol=1e-7)


def test_nearly_collinear_columns_keep_their_precision():
    X, y, _ = simulate_index(rng=0)
    close = X.assign(x2=X["x1"] + 1e-6 * X["x2"])
    assert_allclose(sir(close, y).eigenvalues, sir(X, y).eigenvalues, atol=1e-8)


@pytest.mark.parametrize("method", METHOD_NAMES)
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_units_of_the_response_change_nothing(athletes, method, unit):
    X, y = athletes
    fit, scaled = sir(X, y, method=method), sir(X, y * unit, method=method)
    assert_allclose(scaled.directions, fit.directions, atol=1e-9)


def test_every_direction_may_be_asked_for(athletes):
    assert sir(*athletes, n_directions=8).directions.shape == (8, 8)


def test_the_result_shares_no_memory_with_the_input():
    X = np.random.default_rng(0).normal(size=(50, 3))
    y = X[:, 0].copy()
    assert not np.shares_memory(sir(X, y).response.values, y)


@pytest.mark.parametrize(
    ("transform", "options", "message"),
    [
        (lambda X, y: (X[:8], y[:8]), {}, "8 variables and only 8 rows.*components.*ridge"),
        (lambda X, y: (X, y > 60), {"n_directions": 2}, "2 classes give SIR only 1"),
        (lambda X, y: (X, y), {"n_slices": 3, "n_directions": 3}, "3 slices give SIR only 2"),
        (lambda X, y: (X, y), {"n_directions": 9}, "only 8 independent variables"),
        (lambda X, y: (X, y), {"n_directions": 0}, "n_directions must be"),
        (lambda X, y: (X, y), {"n_slices": 150}, "at most 101 slices"),
        (lambda X, y: (X, y), {"method": "sav"}, "Did you mean 'save'"),
        (lambda X, y: (X, y * 0), {}, "'LBM' is constant"),
        (lambda X, y: (X * 0, y), {}, "Every column is constant"),
        (lambda X, y: (X * 1e200, y), {}, "'log_SSF'.*Change its units"),
        (lambda X, y: (X * 1e-200, y), {}, "'log_SSF'.*Change its units"),
        (lambda X, y: (X, y[1:]), {}, "201 values, but X has 202 rows"),
        (lambda X, y: (X, y[::-1]), {}, "in another order"),
        (lambda X, y: (X, X), {}, "one column, not 8"),
        (lambda X, y: (X, y.mask(y.index == 5)), {}, "'LBM' has a missing value in row '5'"),
        (
            lambda X, y: (X, y.astype(str).mask(y.index == 5, "6o")),
            {},
            "row '5' holds the text '6o'",
        ),
        (lambda X, y: (X, ["a", None] * 101), {}, "'y' has a missing value in row '2'"),
        (lambda X, y: (X, [f"id{i}" for i in y.index]), {}, "202 classes in 202 rows"),
        (lambda X, y: (X, pd.cut(y, 3)), {"method": "phd"}, "pHd needs a numeric response"),
        (lambda X, y: (X, X["log_Wt"]), {"method": "phd"}, "exactly linear"),
        (lambda X, y: (np.eye(3, 2001), y[:3]), {}, "limit is 2,000"),
        (lambda X, y: ([-2, -1, 1, 2], [4, 1, 1, 4]), {}, "every eigenvalue is zero"),
    ],
)
def test_bad_input_is_explained(athletes, transform, options, message):
    with pytest.raises(ValueError, match=message):
        sir(*transform(*athletes), **options)


@given(seeds, st.integers(1, 3))
def test_distance_follows_scipys_principal_angles(seed, d):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, 6, d))
    sines = np.sin(subspace_angles(a, b))
    assert subspace_distance(a, b) == pytest.approx(np.sqrt(np.mean(sines**2)))
    assert subspace_distance(a, a @ rng.normal(size=(d, d))) < 1e-10


def test_distance_rejects_rank_deficient_input():
    for bad in (np.zeros(3), np.ones((3, 2))):
        with pytest.raises(ValueError, match="zero or linearly dependent"):
            subspace_distance(bad, np.ones(3))
