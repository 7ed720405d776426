"""Error messages for invalid input, and label handling for valid input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from statscope import ExactFit, robust_normal, robust_regression


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "c"])


def fit_regression(table, **options):
    return robust_regression(table.iloc[:, :-1], table.iloc[:, -1], **options)


parametrize_models = pytest.mark.parametrize("fit", [robust_normal, fit_regression])


@parametrize_models
def test_ties_raise_exact_fit(table, fit):
    table.loc[:139, "c"] = 0.3
    with pytest.raises(ExactFit, match=r"ties: 'c' = 0\.3 in 140 of 200 rows.*140, 141"):
        fit(table)
    assert fit(table, gamma=0).gamma == 0


@parametrize_models
@pytest.mark.parametrize("count", [110, 150, 199])
def test_exact_fit_reports_its_equation_and_rows(table, fit, count):
    table.loc[: count - 1, "c"] = 2 * table["a"] - 3 * table["b"] + 5
    with pytest.raises(
        ExactFit, match=f"'c' = 2 × 'a' − 3 × 'b' \\+ 5 in {count} of"
    ) as exception_info:
        fit(table)
    error = pickle.loads(pickle.dumps(exception_info.value))
    assert [error.intercept, *error.coef] == pytest.approx([5, 2, -3])
    assert np.flatnonzero(error.rows).tolist() == list(range(count))


@pytest.mark.parametrize("gamma", ["auto", 0.5, 2])
def test_a_tied_minority_does_not_collapse_the_fit(table, gamma):
    table.loc[:89, "a"] = 0.0
    assert robust_normal(table["a"], gamma=gamma).sd > 0.3


def test_a_gamma_that_collapses_is_lowered_and_reported(table):
    fit = robust_normal(table[:25], gamma=5)
    assert fit.gamma < 5 and fit.sd.min() > 0.3
    assert f"so γ = {fit.gamma:.3g} was used" in fit.notes[0]
    assert "25 rows, where 30 or more are advised" in fit.notes[1]


@parametrize_models
@pytest.mark.parametrize("gamma", ["auto", 0])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(b=7.0), "Column 'b' is constant"),
        (lambda t: t.assign(b=1 + 2 * t["a"]), r"dependent: 'b' = 2 × 'a' \+ 1 .* Leave out 'b'"),
        (lambda t: t.assign(c=t["a"] + t["b"]), r"'c' = 1 × 'a' \+ 1 × 'b' in"),
        (lambda t: t[:4], "too few rows: 4.*at least 5"),
        (lambda t: t.assign(c=t["c"].mask(t.index == 3)), "'c' has a missing value in row '3'"),
        (lambda t: t.assign(a=t["a"].mask(t.index == 3, 1e300)), r"'a' has 1e\+300 in row '3'"),
        (lambda t: pd.DataFrame(np.ones((200, 102))), "at most 100"),
    ],
)
def test_invalid_tables_raise(table, fit, gamma, change, message):
    with pytest.raises(ValueError, match=message):
        fit(change(table), gamma=gamma)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gamma": -1}, "gamma must be from 0"),
        ({"gamma": "best"}, 'gamma must be "auto"'),
        ({"score": "hoelder"}, "Did you mean 'holder'"),
        ({"flag": "all"}, "flag must be one of"),
        ({"errors": "boot"}, "errors must be one of"),
    ],
)
def test_invalid_options_raise(table, options, message):
    with pytest.raises(ValueError, match=message):
        robust_normal(table, **options)


def test_misaligned_response_raises(table):
    with pytest.raises(ValueError, match="in another order"):
        robust_regression(table[["a"]], table["c"][::-1])
    with pytest.raises(ValueError, match="100 values, but X has 200 rows"):
        robust_regression(table[["a"]], np.ones(100))


def test_results_keep_labels_and_take_new_rows_by_name(table):
    table = table.set_axis([f"r{i}" for i in range(200)])
    table.loc["r7", "c"] = 50
    line, normal = fit_regression(table), robust_normal(table)
    assert line.table.index.tolist() == ["(intercept)", "a", "b"]
    assert line.row_table.loc["r7", "outlier"] and "r7" in repr(line) and "r7" in repr(normal)
    assert line.predict(table[["c", "b", "a"]]) == pytest.approx(table["c"] - line.residuals)
    assert normal.distance(table[["c", "b", "a"]]) == pytest.approx(normal.distances)
    reference = stats.multivariate_normal(normal.mean, normal.covariance)
    assert normal.density(table) == pytest.approx(reference.pdf(table))
    r = normal.ellipse(0.9, (2, 0)).T - normal.mean[[2, 0]]
    precision = np.linalg.inv(normal.covariance[np.ix_([2, 0], [2, 0])])
    assert np.sum(r @ precision * r, axis=1) == pytest.approx(stats.chi2.ppf(0.9, 2))
    with pytest.raises(ValueError, match="lacks columns that the fit used: b"):
        line.predict(table[["a", "c"]])


def test_zero_sandwich_standard_error_raises(table):
    table["b"] = table.index == 0
    assert fit_regression(table).se_coef[1] == pytest.approx(1, abs=0.2)
    with pytest.raises(ValueError, match="level seen once"):
        fit_regression(table, errors="sandwich")
