import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import statscope_data
from statscope import graphical_model, graphical_path, simulate_graph
from statscope.networks.graphical import fit, kernels
from statscope.networks.graphical.sample import as_sample
from tests.networks.graphical import naive

REFERENCE = Path(__file__).parent / "reference"
TALL = pd.read_csv(REFERENCE / "glasso_data.csv")


def wide(name):
    return np.loadtxt(REFERENCE / f"wide_{name}.csv", delimiter=",")


def assert_optimal(X, strength):
    """The conditions that define the graphical lasso's solution."""
    precision = graphical_model(X, strength=strength, hub_preference=0).precision
    assert np.linalg.eigvalsh(precision)[0] > 0
    gap = np.linalg.inv(precision) - np.corrcoef(X, rowvar=False)
    signs = np.sign(precision) - np.eye(len(gap))
    assert_allclose(gap[precision != 0], strength * signs[precision != 0], atol=1e-6)
    assert np.abs(gap).max() <= strength + 1e-6


@pytest.mark.parametrize(("key", "preference", "edges"), [("lasso", 0, 23), ("reweighted", 1, 27)])
def test_it_matches_r(key, preference, edges):
    expected = json.loads((REFERENCE / "glasso_expected.json").read_text())[key]
    model = graphical_model(TALL, strength=0.2, hub_preference=preference)
    assert_allclose(model.precision, expected, rtol=0, atol=1e-6)
    assert len(model.edges) == edges == model.table["degree"].sum() / 2


@pytest.mark.parametrize(("name", "strength"), [("dense", 0.05), ("sparse", 0.6)])
def test_it_matches_r_with_more_variables_than_rows(name, strength):
    model = graphical_model(wide("data"), strength=strength, hub_preference=0)
    assert len(model.edges) > 30
    assert_allclose(model.precision, wide(name), rtol=0, atol=1e-6)


def test_ebic_is_that_of_the_refit_by_r():
    path = graphical_path(wide("data"), strengths=[0.6], hub_preference=0, ebic_gamma=0.3)
    correlation = np.corrcoef(wide("data"), rowvar=False)
    charge = np.count_nonzero(np.triu(wide("sparse"), 1)) * (np.log(15) + 1.2 * np.log(30))
    for name, found in (("refitted", path.ebic), ("sparse", path.plain_ebic)):
        misfit = np.trace(correlation @ wide(name)) - np.linalg.slogdet(wide(name))[1]
        assert_allclose(found, 15 * misfit + charge, atol=1e-4)


def test_a_hub_with_more_edges_than_rows_is_refitted():
    sample, star = as_sample(wide("data")[:6]), np.zeros((30, 30), bool)
    star[0] = star[:, 0] = True
    # A tree's likelihood is a product over its edges.
    expected = 6 * (30 + np.log(1 - sample.correlation[0, 1:] ** 2).sum())
    assert fit.compute_deviance(sample, fit.refit_unpenalized(sample, star)) == pytest.approx(
        expected
    )


def test_two_variables_have_a_closed_form():
    X = TALL[["x0", "x1"]]
    r = X.corr().iloc[0, 1]
    edge = graphical_model(X, strength=0.1, hub_preference=0).edges.iloc[0]
    assert edge.tolist() == ["x0", "x1", pytest.approx(r), pytest.approx(r - 0.1 * np.sign(r))]


@pytest.mark.parametrize("n_rows", [8, 60])
def test_the_kernel_matches_admm_with_a_penalty_per_pair(n_rows):
    rng = np.random.default_rng(n_rows)
    correlation = np.corrcoef(rng.normal(size=(n_rows, 12)), rowvar=False)
    penalty = rng.choice([0, 0.05, 0.2, np.inf], (12, 12), p=[0.15, 0.45, 0.3, 0.1])
    penalty, precision = np.maximum(penalty, penalty.T), np.zeros((12, 12))
    assert (
        kernels.solve(correlation, penalty, 1e-9, precision, np.zeros(1, np.uint8))[0]
        == kernels.CONVERGED
    )
    assert_allclose(
        precision, naive.graphical_lasso(correlation, np.minimum(penalty, 1e9)), atol=1e-6
    )


@given(
    st.integers(4, 40), st.integers(2, 25), st.floats(0.005, 1), st.floats(0, 5), st.integers(0, 99)
)
def test_the_solution_is_optimal(n, p, strength, shared, seed):
    rng = np.random.default_rng(seed)
    assert_optimal(rng.normal(size=(n, p)) + shared * rng.normal(size=(n, 1)), strength)


@pytest.mark.parametrize("strength", [0.5, 0.001])
def test_nearly_collinear_measurements_converge(strength):
    assert_optimal(statscope_data.load("breast_cancer").iloc[:, :30], strength)
    assert_optimal(statscope_data.load("gasoline").iloc[:, 1::10], strength)


def test_the_path_does_not_step_over_the_graph_of_a_spectrum():
    path = graphical_path(statscope_data.load("gasoline").iloc[:, 1:121])
    assert 0 < path.ebic.argmin() < len(path.ebic) - 1
    neighbours = np.diff(path.best.ends) == 1
    assert neighbours.sum() > 119 / 2  # most pairs of adjacent wavelengths


@given(st.integers(0, 99), st.floats(0, 1))
def test_units_and_order_do_not_matter(seed, preference):
    rng = np.random.default_rng(seed)
    order, units = rng.permutation(12), 10.0 ** rng.integers(-200, 200, 12)
    plain, changed = (
        graphical_model(X, strength=0.15, hub_preference=preference).precision
        for X in (TALL, ((TALL + 50) * units).iloc[:, order])
    )
    assert_allclose(changed, plain[np.ix_(order, order)], atol=1e-6)


@pytest.mark.parametrize(
    ("preference", "penalty"),
    [(0.5, lambda u: 4 * (np.sqrt(1 + u / 2) - 1)), (1, lambda u: 2 * np.log1p(u / 2))],
)
def test_each_pass_lowers_the_objective(preference, penalty):
    def objective(n_passes):
        options = {"hub_preference": preference, "hub_scale": 2, "n_passes": n_passes}
        model = graphical_model(TALL, strength=0.2, **options)
        misfit = fit.compute_deviance(as_sample(TALL), model.precision) / len(TALL)
        return misfit + 0.2 * penalty(model.table["soft_degree"]).sum()

    assert (np.diff([objective(n_passes) for n_passes in range(1, 6)]) < 0).all()


def test_the_path_starts_empty_and_holds_the_single_fits():
    path = graphical_path(TALL)
    assert path.table["edges"].iloc[0] == 0 < len(path.best.edges)
    assert path.progress == 1 and not path.notes
    alone = graphical_model(TALL, strength=path.best.strength)
    assert_allclose(path.best.precision, alone.precision, rtol=0, atol=0)
    assert graphical_model(TALL).strength == path.best.strength
    assert "chooses strength" in repr(path) and "x0" in repr(alone)


def test_stopping_early_keeps_the_best_graph():
    X = simulate_graph("tree", n_variables=30, n_rows=300, rng=3).X
    path = graphical_path(X)
    longer = graphical_path(X, strengths=[*path.strengths, *np.geomspace(0.002, 0.08, 15)])
    assert longer.best.strength == path.best.strength


def test_graphs_too_dense_to_refit_are_not_chosen():
    path = graphical_path(wide("data"), strengths=[0.05, 0.6])
    assert np.isfinite(path.ebic).tolist() == [True, False]
    assert "could not score" in path.best.notes[0] and "end of the path" in path.best.notes[1]
    with pytest.raises(ValueError, match="No graph on the path can be refitted"):
        graphical_path(wide("data"), strengths=[0.05])


def test_an_unconverged_fit_is_refused(monkeypatch):
    monkeypatch.setattr(kernels, "solve", lambda *_: (kernels.UNFINISHED, 3))
    with pytest.raises(ValueError, match=r"did not converge.*'x3'.*larger strength"):
        graphical_model(TALL, strength=0.2)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (TALL.assign(k=2.5), {}, "'k' is constant"),
        (TALL.assign(k="a"), {}, "'k' is not numeric"),
        (TALL.assign(k=TALL.x1.shift()), {}, "'k' has a missing value in row '0'"),
        (TALL.assign(k=1 - 3 * TALL.x4), {}, "'x4' and 'k' are collinear: their correlation is -1"),
        (TALL.assign(k=TALL.x4)[:6], {}, "'x4' and 'k' are collinear"),
        (TALL.assign(k=TALL.x2 + TALL.x7), {}, "'k' is collinear with 'x2', 'x7':"),
        (wide("data"), {"strength": 0.01, "hub_preference": 1}, "runs away. Use a larger strength"),
        (TALL[:3], {}, "too few rows"),
        (TALL.x0, {}, "too few columns"),
        (np.ones((4, 4001)), {}, "at most 4,000"),
        (TALL, {"strength": 0}, "strength must be from"),
        (TALL, {"strength": "EBIC"}, "must be one of"),
        (TALL, {"hub_preference": 2}, "hub_preference must be from 0 to 1"),
        (TALL, {"n_passes": 1.5}, "whole number"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        graphical_model(X, **options)


def test_repeated_rows_are_not_taken_for_collinear_columns():
    once, twice = (graphical_model(X, strength=0.3) for X in (TALL[:9], pd.concat([TALL[:9]] * 2)))
    assert_allclose(once.precision, twice.precision, atol=1e-6)


def test_skewed_columns_are_named():
    assert "normal data: x3." in graphical_model(TALL.assign(x3=np.exp(3 * TALL.x3))).notes[0]


def test_partial_correlations_are_those_of_the_unpenalised_fit_on_the_graph():
    X = np.random.default_rng(0).normal(size=(500, 4)).cumsum(axis=1)
    edges = graphical_model(X, strength=0.45, hub_preference=0).edges.set_index(["first", "second"])
    # On a decomposable graph the estimate adds up the inverses of its cliques and separators.
    assert set(edges.index) == {(0, 1), (1, 2), (2, 3), (0, 2), (1, 3)}
    correlation, precision = np.corrcoef(X.T), np.zeros((4, 4))
    for sign, members in ((1, [0, 1, 2]), (1, [1, 2, 3]), (-1, [1, 2])):
        block = np.ix_(members, members)
        precision[block] += sign * np.linalg.inv(correlation[block])
    expected = [
        -precision[i, j] / np.sqrt(precision[i, i] * precision[j, j]) for i, j in edges.index
    ]
    assert edges["partial_correlation"].tolist() == pytest.approx(expected, abs=1e-4)
    assert edges["partial_correlation"].abs().is_monotonic_decreasing


def test_a_graph_with_no_unpenalised_fit_has_no_partial_correlations():
    X = np.random.default_rng(0).normal(size=(5, 20))
    model = graphical_model(X, strength=0.02, hub_preference=0)
    assert model.edges["partial_correlation"].isna().all()
    assert model.edges["penalized_partial_correlation"].notna().all()
    assert "no unpenalised fit" in model.notes[-1]
