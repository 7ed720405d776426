"""Paths against R, scikit-learn, a reference implementation and the stationarity conditions."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, lasso_path

import statscope
import statscope_data
from statscope import iilasso_path, sparse_path
from statscope.sparse import solver
from tests.sparse import naive
from tests.sparse.references import read_data, read_json

FILES = ("linear_iilasso", "linear_comparators", "blocks_paths", "logistic_paths")
FITS = [
    pytest.param(file, fit, id=f"{name}-{number}-{fit['penalty']}")
    for name in FILES
    for file in [read_json(name)]
    for number, fit in enumerate(file["fits"])
]
both_families = pytest.mark.parametrize("family", ["gaussian", "binomial"])


def make_penalty(fit, y_scale):
    strength = fit.get("alpha", 0) * y_scale
    match fit["penalty"]:
        case "iilasso":
            return statscope.IILasso(strength, fit["similarity"], fit["diagonal"], fit["start"])
        case "exclusive_group":
            return statscope.ExclusiveGroupLasso(strength, fit["groups"])
        case "uncorrelated":
            return statscope.UncorrelatedLasso(strength)
        case "lasso":
            return statscope.Lasso()
    return {"scad": statscope.SCAD, "mcp": statscope.MCP}[fit["penalty"]](fit["gamma"])


@pytest.mark.parametrize(("file", "fit"), FITS)
def test_paths_match_r_where_solvers_agree_and_are_stationary_everywhere(file, fit):
    X, y = read_data(file["data"])
    logistic = file["family"] == "binomial"
    penalty = make_penalty(fit, 1 if logistic else y.std(ddof=0))
    path = sparse_path(X, y, penalty, family=file["family"], lambdas=fit["lambdas"], tolerance=1e-9)
    agreed, scale = np.array(fit["order_independent"]), X.std(ddof=0).to_numpy()
    assert_allclose((path.coef * scale)[agreed], (fit["coef"] * scale)[agreed], atol=1e-6)
    assert_allclose(path.intercept[agreed], np.array(fit["intercept"])[agreed], atol=1e-5)
    assert path.converged.all() and path.size[-1] > 0
    assert naive.compute_violations(path, X, y, logistic=logistic).max() < 2e-9


@pytest.mark.parametrize("fit", read_json("linear_iilasso")["fits"])
def test_the_reference_implementation_matches_r_at_every_lambda(fit):
    X, y = (part.to_numpy() for part in read_data("gaussian"))
    settings = (fit[name] for name in ("lambdas", "alpha", "similarity", "diagonal", "start"))
    assert_allclose(naive.fit_reference_path(X, y, *settings), fit["coef"], atol=1e-6)


def test_a_convex_path_matches_the_reference_on_wide_data():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(17, 70)), rng.normal(size=17)
    path = iilasso_path(X, y, similarity="squared", diagonal=1, n_lambdas=6, min_ratio=0.1)
    expected = naive.fit_reference_path(X, y, path.lambdas, 1 / y.std(), "squared", 1, "previous")
    assert_allclose(path.coef, expected, atol=1e-5)


@both_families
@pytest.mark.parametrize("option", ["weights", "unpenalized", "factors", "raw", "elastic"])
def test_options_match_glmnet(family, option):
    X, y = read_data(family)
    n, p = X.shape
    options = {
        "weights": {"weights": np.arange(1, n + 1) % 4},
        "unpenalized": {"unpenalized": list(X.columns[:2])},
        "factors": {"penalty_factors": 2 * np.arange(1, p + 1) / (p + 1)},
        "raw": {"standardize": False},
    }.get(option, {})
    penalty = statscope.ElasticNet(0.4) if option == "elastic" else statscope.Lasso()
    path = sparse_path(
        X, y, penalty, family=family, lambdas=[0.1, 0.03, 0.01], tolerance=1e-9, **options
    )
    expected = np.reshape(read_json("glmnet_options")[f"{family} {option}"], (3, p + 1))
    assert_allclose(np.column_stack([path.intercept, path.coef]), expected, atol=2e-6)


def test_no_correlation_penalty_is_scikit_learns_lasso():
    X, y, _ = statscope.block_data(40, n_blocks=30, correlation=0.5, rng=1)
    Z = (X - X.mean()) / X.std(ddof=0)
    path = iilasso_path(Z, y, correlation_penalty=0, n_lambdas=15, tolerance=1e-9)
    expected = lasso_path(Z, y - y.mean(), alphas=path.lambdas, tol=1e-12, max_iter=10**6)[1]
    assert path.size[-1] > 20
    assert_allclose(path.coef, expected.T, atol=1e-6)


@st.composite
def generate_problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, p = draw(st.integers(12, 70)), draw(st.integers(3, 200))
    shared = rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) * draw(st.sampled_from([0, 1, 10]))
    X = (rng.normal(size=(n, p)) + shared) * rng.lognormal(0, 2, p) + rng.normal(0, 10, p)
    y = X[:, 1] / X[:, 1].std() - X[:, 2] / X[:, 2].std() + rng.normal(size=n)
    strength, logistic = draw(st.sampled_from([0.1, 1, 30, 1000])), draw(st.booleans())
    custom = rng.random((p, p))
    penalties = [
        statscope.IILasso(strength),
        statscope.IILasso(strength, "absolute", 0.5, "previous"),
        statscope.IILasso(strength, custom + custom.T),
        statscope.Lasso(),
        statscope.ElasticNet(0.1),
        statscope.SCAD(),
        statscope.MCP(),
        statscope.ExclusiveGroupLasso(strength, np.arange(p) % 4),
        statscope.UncorrelatedLasso(strength),
    ]
    factors = np.r_[float(logistic), 1, rng.uniform(1, 3, p - 2)]
    return X, y > np.median(y) if logistic else y, penalties, rng.uniform(0.2, 2, n), factors


@given(generate_problems())
def test_every_point_is_stationary_and_reports_its_true_violation(problem):
    X, y, penalties, weights, factors = problem
    logistic = y.dtype == bool
    for penalty in penalties:
        path = sparse_path(
            X, y, penalty, family="binomial" if logistic else "gaussian", weights=weights,
            penalty_factors=factors, n_lambdas=12, min_ratio=0.01,
        )  # fmt: skip
        diverges = isinstance(penalty, statscope.SCAD | statscope.MCP) & path.separated
        assert (path.converged | diverges).all(), penalty
        violations = naive.compute_violations(path, X, y, weights, factors, logistic)[
            path.converged
        ]
        assert violations.max() < 1.1e-6, penalty
        if not isinstance(penalty, statscope.ElasticNet):  # whose unit is λ times l1_ratio
            assert_allclose(violations, path.violation[path.converged], atol=1e-7)
        assert path.size[0] == np.sum(factors == 0) < path.size[1]


@pytest.mark.parametrize(("name", "family"), [("golub", "binomial"), ("gasoline", "gaussian")])
@pytest.mark.parametrize("cache_cells", [2**25, 2000])
def test_real_data_are_stationary_even_with_a_tiny_cache(name, family, cache_cells, monkeypatch):
    monkeypatch.setattr(solver, "MAX_CACHE_CELLS", cache_cells)
    data = statscope_data.load(name)
    X, y = data.iloc[:, :-1].iloc[:, :1000], data.iloc[:, -1]
    path = iilasso_path(X, y, family=family, min_ratio=1e-3, n_lambdas=40)
    y = y == "AML" if family == "binomial" else y
    assert naive.compute_violations(path, X, y, logistic=family == "binomial").max() < 1.1e-6


def test_the_path_is_equivariant_to_units():
    X, y, _ = statscope.block_data(rng=2)
    kilograms, grams = iilasso_path(X, y), iilasso_path(X * 7 + 1e4, 1000 * y)
    assert_array_equal(kilograms.coef != 0, grams.coef != 0)
    assert_allclose(grams.coef * 7 / 1000, kilograms.coef, atol=1e-4)
    assert_allclose(grams.lambdas, 1000 * kilograms.lambdas)


def test_the_lasso_start_ignores_the_grid():
    X, y, _ = statscope.block_data(rng=3)
    fine = iilasso_path(X, y, tolerance=1e-10)
    coarse = iilasso_path(X, y, lambdas=fine.lambdas[9::10], tolerance=1e-10)
    assert_allclose(coarse.coef, fine.coef[9::10], atol=1e-6)


@both_families
def test_integer_weights_equal_repeated_rows(family):
    X, y = (part.to_numpy() for part in read_data(family))
    counts = np.arange(len(y)) % 3
    options = {"family": family, "n_lambdas": 20, "min_ratio": 0.01, "tolerance": 1e-9}
    weighted = iilasso_path(X, y, weights=counts, **options)
    repeated = iilasso_path(X.repeat(counts, axis=0), y.repeat(counts), **options)
    assert_allclose(weighted.coef, repeated.coef, atol=1e-6)


def test_a_similarity_table_is_aligned_by_name():
    X, y = read_data("gaussian")
    R = X.corr().abs() - np.eye(X.shape[1])
    custom = iilasso_path(X, y, similarity=R.clip(lower=0).iloc[::-1, ::-1])
    assert_allclose(custom.coef, iilasso_path(X, y, similarity="absolute").coef, atol=1e-5)


def test_the_working_set_grows_up_to_its_limit(monkeypatch):
    X, y, _ = statscope.block_data(10, n_blocks=40, rng=1)
    path = sparse_path(X, y, statscope.ElasticNet(0.01), n_lambdas=10)
    assert path.size[-1] > 200 and naive.compute_violations(path, X, y).max() < 1e-6
    monkeypatch.setattr(solver, "MAX_ACTIVE", 100)
    with pytest.raises(ValueError, match="More than 100 variables"):
        sparse_path(X, y, statscope.ElasticNet(0.01), n_lambdas=10)


def test_wide_data_need_no_square_matrix():
    X = np.random.default_rng(0).normal(size=(30, 40_000))
    tracemalloc.start()
    path = iilasso_path(X, X[:, 0] - X[:, 1], n_lambdas=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and list(path.support(-1)) == [0, 1]


@both_families
def test_the_selected_table_matches_direct_computation(family):
    X, y = read_data(family)
    path = iilasso_path(X, y, family=family)
    table, r = path.selected(30, close=0.6), X.corr()
    assert len(table) == path.size[30] > 1 and table["n_left_out"].any()
    assert_allclose(table["effect"], table["coef"] * X.std(ddof=0)[table.index])
    assert_allclose(
        path.correlations(30).loc[table.index, table.index], r.loc[table.index, table.index]
    )
    for name, row in table.iterrows():
        if family == "gaussian":
            slope = np.polyfit(X[name], y, 1)[0]
        else:
            model = LogisticRegression(C=1e12, tol=1e-10, solver="newton-cholesky")
            slope = model.fit(X[[name]], y).coef_[0, 0]
        assert row["slope_alone"] == pytest.approx(slope, rel=1e-5)
        close = r[name].drop(table.index).abs().loc[lambda sizes: sizes >= 0.6]
        assert row["n_left_out"] == len(close)
        assert row["left_out"].startswith(close.idxmax() if len(close) else "")
    assert path.selected(0).empty and path.largest_correlation(0) == 0
    assert_allclose(path.predict(X.iloc[:, ::-1]), path.predict(X.to_numpy()))
    assert_allclose(path.predict(X).mean(axis=0), y.mean(), atol=1e-6)
    assert "IILasso path" in repr(path)
