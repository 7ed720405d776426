import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statscope
from statscope import iilasso_cv, iilasso_path, sparse_path
from tests.sparse import naive
from tests.sparse.references import read_data

X, Y = read_data("gaussian")
LABELS = pd.Series(np.where(Y.median() < Y, "sick", "healthy"), name="state")


def test_a_constant_column_is_zero_and_named():
    path = iilasso_path(X.assign(flat=0.1), Y)
    assert not path.coef[:, -1].any() and "flat" in path.notes[0]
    assert_allclose(path.coef[:, :-1], iilasso_path(X, Y).coef, atol=1e-9)


def test_a_column_may_be_constant_in_one_fold():
    result = iilasso_cv(X.assign(once=np.arange(60) == 3), Y, folds=3, rng=0, n_lambdas=10)
    assert np.isfinite(result.error).all() and result.fold_converged.all()


@pytest.mark.parametrize("penalty", [statscope.IILasso(), statscope.Lasso(), statscope.MCP()])
def test_the_first_of_duplicates_is_chosen_and_lists_the_other(penalty):
    best = sparse_path(X, Y, penalty).selected(20).index[0]
    doubled = X.assign(twin=3 - 2 * X[best])
    path = sparse_path(doubled, Y, penalty)
    assert not path.coef[:, -1].any() and "twin" in path.notes[0]
    assert path.selected(20).loc[best, "left_out"].startswith("twin (-1.00)")
    assert naive.compute_violations(path, doubled, Y).max() < 1.1e-6


def test_the_elastic_net_shares_between_duplicates():
    path = sparse_path(X.assign(twin=X.iloc[:, 0]), Y, statscope.ElasticNet(), tolerance=1e-10)
    assert path.coef[:, 0].any()
    assert_allclose(path.coef[:, 0], path.coef[:, -1], atol=1e-7)


def test_a_note_names_the_case_of_text_labels():
    sick = iilasso_path(X, LABELS, family="binomial", n_lambdas=10)
    healthy = iilasso_path(X, LABELS, family="binomial", n_lambdas=10, case="healthy")
    assert "'sick' against 'healthy'" in sick.notes[0]
    assert_allclose(sick.coef, -healthy.coef, atol=1e-6)


def test_separation_is_finite_or_flagged():
    separable = X.assign(tell=(LABELS == "sick") * 1.0)
    path = iilasso_path(separable, LABELS, family="binomial")
    assert path.converged.all() and "separated" in path.notes[-1]
    assert path.selected(50).loc["tell", "slope_alone"] == np.inf
    mcp_path = sparse_path(separable, LABELS, statscope.MCP(), family="binomial")
    assert len(mcp_path.lambdas) == 100 and not mcp_path.converged[-1]
    assert "no finite minimum" in mcp_path.notes[-1]
    for separator in (separable["tell"], separable["tell"] * (np.arange(60) < 20)):
        with pytest.raises(ValueError, match=r"\(tell\) separate the classes"):
            iilasso_path(X.assign(tell=separator), LABELS, family="binomial", unpenalized=["tell"])


def test_a_rare_class_is_spread_over_folds_or_rejected():
    result = iilasso_cv(X, np.arange(60) < 3, family="binomial", rng=0, n_lambdas=8, folds=5)
    assert len(set(result.folds[:3])) == 3 and "rare (3 of 60" in " ".join(result.notes)
    with pytest.raises(ValueError, match="class 'True' is too rare"):
        iilasso_cv(X, np.arange(60) < 1, family="binomial")


def test_an_unreachable_tolerance_is_flagged():
    path = iilasso_path(X, Y, lambdas=[1, 1e-9], tolerance=1e-12)
    assert list(path.converged) == [True, False] and "did not converge" in path.notes[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"X": X.assign(gap=X.iloc[:, 0].mask(X.index == 7))},
            "'gap' has a missing value in row '7'",
        ),
        ({"X": X.assign(huge=X.iloc[:, 0] * 1e200)}, "'huge' has a spread"),
        ({"X": X * 0}, "they are constant"),
        ({"y": Y.mask(Y.index == 4)}, "'y' has a missing value in row '4'"),
        ({"y": Y.mask(Y.index == 4, np.inf)}, "infinite value in row '4'"),
        ({"y": Y[:-1]}, "59 values, but X has 60 rows"),
        ({"y": Y[::-1]}, "another order"),
        ({"y": np.full(60, 0.1)}, r"constant \(0.1\)"),
        ({"y": LABELS}, "choose the logistic model"),
        ({"y": LABELS, "family": "binomial", "case": "ill"}, "case must be one of"),
        ({"family": "binomial"}, "'y' has 60 different values .* two classes are required"),
        ({"family": "binomal"}, "Did you mean 'binomial'"),
        ({"weights": np.arange(60) - 1}, "row '0' has -1"),
        ({"weights": np.zeros(60)}, "weights are zero"),
        ({"unpenalized": ["age"]}, "names 'age'"),
        ({"correlation_penalty": -1}, "correlation_penalty must be from 0"),
        ({"similarity": np.triu(np.ones((20, 20)))}, "symmetric"),
        ({"similarity": np.eye(3)}, "each of the 20 variables"),
        ({"lambdas": [1, 0]}, "positive"),
        ({"X": np.tile(X, 1500), "n_lambdas": 10_000}, "would not fit in memory"),
    ],
)
def test_bad_input_is_explained(changes, message):
    arguments = {"X": X, "y": Y} | changes
    with pytest.raises(ValueError, match=message):
        iilasso_path(**arguments)
