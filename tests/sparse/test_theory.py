"""Incoherence, the two-variable problem, and the block simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import statscope
from statscope.sparse.blocks import BlockModel
from statscope.sparse.design import make_design
from statscope.sparse.problem import make_problem
from statscope.sparse.similarity import cluster_columns
from tests.sparse.references import read_data

# Mean and standard error of prediction error, estimation error and size, from about 200
# replicates of an independent implementation (SCAD and MCP by R's ncvreg).
INDEPENDENT_STUDY = {
    "Lasso": [(2.65, 0.09), (4.39, 0.10), (31.2, 0.4)],
    "SCAD": [(1.50, 0.06), (1.62, 0.08), (13.8, 0.3)],
    "MCP": [(1.44, 0.02), (1.56, 0.06), (12.8, 0.3)],
    "Exclusive Group": [(2.59, 0.07), (4.32, 0.09), (31.5, 0.4)],
    "Uncorrelated": [(2.67, 0.09), (4.42, 0.10), (31.4, 0.4)],
    "IILasso": [(1.41, 0.02), (1.36, 0.06), (13.5, 0.3)],
}


def test_the_block_simulation_matches_an_independent_one():
    table = statscope.sparse_study(methods=list(INDEPENDENT_STUDY), n_replicates=60, rng=0).table
    for method, expected in INDEPENDENT_STUDY.items():
        for measure, (mean, se) in zip(table.columns[:6:2], expected, strict=True):
            error = np.hypot(se, table.loc[method, f"se_{measure}"])
            assert abs(table.loc[method, measure] - mean) < 3 * error, (method, measure)


def test_a_study_can_be_extended_on_any_number_of_threads():
    options = {"methods": ["IILasso"], "family": "binomial", "rng": 4}
    short = statscope.sparse_study(n_replicates=2, workers=1, **options)
    longer = statscope.sparse_study(n_replicates=3, workers=2, **options)
    assert_array_equal(longer.scores[:2], short.scores)
    assert "3 replicates" in repr(longer)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_the_exact_prediction_error_matches_new_rows(family):
    X, y, truth = statscope.block_data(60_000, n_blocks=2, noise=4, family=family, rng=0)
    coef = truth.to_numpy() * 0.7 + np.random.default_rng(0).normal(0, 0.4, 20)
    link = 0.5 + X @ coef
    errors = (y - link) ** 2 if family == "gaussian" else (expit(link) > 0.5) != y
    exact = BlockModel(10, 2, 0.95, 4, family).compute_prediction_error(0.5, coef)
    assert abs(errors.mean() - exact) < 3 * errors.sem()


def test_incoherence_matches_a_separate_calculation():
    X, _ = read_data("blocks.csv")
    truth = statscope.block_data().coef
    actual = [
        statscope.incoherence(X, truth, correlation_penalty=alpha, response_sd=1)
        for alpha in (0, 0.01, 0.1, 1)
    ]
    assert_allclose(actual, [1.392259, 1.115412, 0.534609, 0.306911], atol=1e-6)


def test_incoherence_decides_whether_noise_free_signs_are_recovered():
    outcomes = []
    for seed in range(25):
        X, _, truth = statscope.block_data(rng=seed)
        for strength in (0, 0.2, 2):
            path = statscope.iilasso_path(
                X, X @ truth, correlation_penalty=strength, start="previous", min_ratio=1e-6
            )
            holds = statscope.incoherence(X, truth, correlation_penalty=strength) < 1
            outcomes.append((holds, (np.sign(path.coef[-1]) == np.sign(truth)).all()))
    holds, recovered = np.transpose(outcomes)
    assert not recovered[~holds].any() and recovered[holds].mean() > 0.9


def test_automatic_groups_are_the_blocks():
    X, y, _ = statscope.block_data(rng=0)
    groups = cluster_columns(make_design(make_problem(X, y))).reshape(10, 10)
    assert (groups == groups[:, :1]).all() and len(set(groups[:, 0])) == 10


@given(st.floats(-0.95, 0.95), st.floats(0, 10), st.floats(0.02, 1), st.floats(-1, 1))
def test_two_variables_agrees_with_a_grid_search(r, strength, lam, second):
    model = statscope.two_variables(r, correlation_penalty=strength, lam=lam, estimate=(1, second))
    b = np.reshape(np.meshgrid(*[np.linspace(-2, 2, 201)] * 2), (2, -1))
    coef_error, pair_weight = b - [[1], [second]], strength * abs(r) / (1 - abs(r))
    loss = ((coef_error**2).sum(axis=0) + 2 * r * coef_error.prod(axis=0)) / 2
    objective = loss + lam * (np.abs(b).sum(axis=0) + pair_weight * np.abs(b.prod(axis=0)))
    best = model.compute_loss(model.solution) + lam * model.compute_penalty(model.solution)
    assert objective.min() - 1e-3 < best <= objective.min() + 1e-12
    assert_allclose(
        [model.compute_penalty(point) for point in model.compute_penalty_contour(0.7).T[::20]], 0.7
    )
    assert_allclose(
        [model.compute_loss(point) for point in model.compute_loss_contour(0.1).T[::20]], 0.1
    )

    errors = 1e-6 * np.array([np.cos(angles := np.linspace(0, 7, 50_000)), np.sin(angles)])
    first, other = np.abs(errors + np.array([[1], [0]]))
    allowed = errors[:, first + other + pair_weight * first * other <= 1] / 1e-6
    curvature = 1 + 2 * r * allowed.prod(axis=0)
    assert model.compute_restricted_eigenvalue() == pytest.approx(curvature.min(), abs=1e-3)
