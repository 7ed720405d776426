import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import statscope
from statscope import IILasso, Lasso, iilasso_cv, iilasso_path, sparse_comparison, sparse_cv
from statscope.sparse.problem import make_problem
from tests.sparse.references import read_data, read_json


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_curve_and_choices_match_cv_glmnet(family):
    X, y = read_data(family)
    rows = np.arange(1, len(y) + 1)
    result = sparse_cv(
        X, y, Lasso(), family=family, lambdas=0.2 * 0.7 ** np.arange(12), weights=1 + rows % 3,
        folds=rows % 7, tolerance=1e-9,
    )  # fmt: skip
    error, se, chosen = read_json("glmnet_options")[f"{family} cv"]
    assert_allclose([result.error[0], result.se[0]], [error, se], rtol=1e-5)
    assert_allclose([result.choose(rule).lam for rule in ("min", "1se")], chosen)


def test_folds_are_fitted_independently_on_any_number_of_threads():
    X, y = read_data("gaussian")
    penalties, options = [IILasso(0.1), IILasso(10)], {"folds": 4, "rng": 1, "n_lambdas": 15}
    steps = list(statscope.stream_sparse_cv(X, y, penalties, workers=1, **options))
    assert [step.progress for step in steps] == [0.25, 0.5, 0.75, 1]
    result, test = steps[-1], steps[-1].folds == 2
    fold_path = iilasso_path(
        X[~test], y[~test], correlation_penalty=10, lambdas=result.paths[0].lambdas
    )
    errors = (fold_path.predict(X[test]) - y[test].to_numpy()[:, None]) ** 2
    assert_allclose(result.fold_errors[2, 1], errors.mean(axis=0))
    assert_array_equal(sparse_cv(X, y, penalties, workers=3, **options).error, result.error)
    assert "optimistic" in repr(result) and len(result.curves) == 30


def test_the_path_is_extended_when_its_last_lambda_is_best():
    X, y, _ = statscope.block_data(80, noise=0.1, rng=0)
    steps = list(statscope.stream_sparse_cv(X, y, IILasso(), folds=3, rng=0, n_lambdas=20))
    lambdas = steps[-1].paths[0].lambdas
    assert lambdas[-1] == pytest.approx(1e-4 * lambdas[0]) and steps[-1].choose().point > 19
    assert (np.diff([step.progress for step in steps]) > 0).all() and steps[-1].progress == 1


@given(st.integers(0, 1000), st.integers(2, 6), st.integers(1, 4))
def test_folds_keep_groups_whole_and_spread_the_classes(seed, count, visits):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.arange(24).repeat(visits))
    problem = make_problem(rng.normal(size=len(patients)), patients < 7, family="binomial")
    folds = problem.make_folds(count, patients, rng)
    assert pd.Series(folds).groupby(patients).nunique().max() == 1
    for label in (0, 1):
        assert np.ptp(np.bincount(folds[problem.y == label], minlength=count)) <= visits


def test_grouped_folds_prevent_leakage_from_repeated_patients():
    rng = np.random.default_rng(0)
    patients = np.arange(20).repeat(3)
    X, y = rng.normal(size=(20, 60))[patients], rng.normal(size=20)[patients]
    options = {"correlation_penalties": [0], "folds": 5, "rng": 0, "n_lambdas": 15}
    assert iilasso_cv(X, y, **options).choose().error < 0.3 * y.var()
    assert iilasso_cv(X, y, groups=patients, **options).choose().error > 0.7 * y.var()
    with pytest.raises(ValueError, match="30 folds need 30 groups, not 20"):
        iilasso_cv(X, y, groups=patients, folds=30)
    with pytest.raises(ValueError, match="split a group"):
        iilasso_cv(X, y, groups=patients, folds=np.arange(60) % 2)


def test_nested_scores_use_rows_excluded_from_tuning():
    X, y = read_data("binomial")
    folds = np.arange(len(y)) % 3
    result = sparse_comparison(
        X, y, family="binomial", folds=folds, inner_folds=3, rng=0, n_lambdas=8
    )
    assert len(result.table) == 7 and result.contenders[0] == result.table["error"].idxmin()
    row = result.scores.query("method == 'Lasso' and fold == 1").iloc[0]
    train, test = folds != 1, folds == 1
    fit = statscope.sparse_path(
        X[train], y[train], Lasso(), family="binomial", lambdas=[row["lambda"]]
    )
    probability = fit.predict(X[test])[:, 0]
    deviance = -2 * np.log(np.where(y[test], probability, 1 - probability)).mean()
    assert row["error"] == pytest.approx(deviance, rel=1e-5)
    assert row["misclassified"] == pytest.approx(np.mean((probability > 0.5) != y[test]))
    assert (row["size"], row["largest_correlation"]) == (fit.size[0], fit.largest_correlation(0))


def test_on_noise_the_tuned_error_is_optimistic_and_the_nested_is_not():
    tuned, nested = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(30, 80)), rng.normal(size=30)
        options = {"folds": 5, "rng": seed, "n_lambdas": 10, "min_ratio": 0.05}
        tuned.append(iilasso_cv(X, y, **options).choose().error / y.var())
        table = sparse_comparison(X, y, methods=["IILasso"], **options).table
        nested.append(table.loc["IILasso", "error"] / y.var())
    assert np.mean(nested) > max(1, np.mean(tuned) + 0.1)


def test_a_fold_with_a_constant_training_response_is_fitted_by_the_intercept():
    X, y = np.random.default_rng(0).normal(size=(30, 3)), 2.0 * (np.arange(30) == 7)
    result = statscope.sparse_cv(X, y, [statscope.Lasso()], rng=1)
    assert np.isfinite(result.error).all()
    assert result.fold_errors[result.folds[7]] == pytest.approx(2.0**2 / 3)
    comparison = statscope.sparse_comparison(X, y, methods=["Lasso"], rng=1)
    assert np.isfinite(comparison.table.loc["Lasso", "error"])
