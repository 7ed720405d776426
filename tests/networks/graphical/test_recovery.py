import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2

from statscope import graphical_model, graphical_path, simulate_graph


@pytest.mark.parametrize(("graph", "edges"), [("stars", 23), ("tree", 24), ("chain", 24)])
def test_simulated_rows_have_the_stated_precision(graph, edges):
    data = simulate_graph(graph, n_variables=25, n_rows=40_000, rng=0)
    assert_allclose(np.linalg.inv(data.X.cov()), data.precision, atol=0.05)
    assert np.linalg.eigvalsh(data.precision)[0] == pytest.approx(0.2)
    assert len(data.edges) == edges == np.count_nonzero(np.triu(data.precision, 1))
    assert_allclose(simulate_graph(graph, n_variables=25, n_rows=9, rng=0).X, data.X[:9])


def test_edges_are_scored_whatever_their_direction():
    model = graphical_model(simulate_graph("chain", n_variables=4, n_rows=2000, rng=1).X)
    score = model.compare([("x2", "x1"), ("x1", "x2"), ("x2", "x3"), ("x4", "x1")])
    assert sorted(map(tuple, score.table.to_numpy())) == [
        ("x1", "x2", "found"),
        ("x1", "x4", "missed"),
        ("x2", "x3", "found"),
        ("x3", "x4", "false"),
    ]
    assert score.f1 == pytest.approx(2 / 3)
    assert model.compare(pd.DataFrame(columns=["a", "b"])).f1 == 0
    with pytest.raises(ValueError, match="names 'y'"):
        model.compare([("x1", "y")])


def mean_f1(graph, preference):
    """At the best strength, by plain EBIC and by refitted EBIC."""
    scores = []
    for seed in range(1, 11):
        data = simulate_graph(graph, rng=seed)
        path = graphical_path(data.X, hub_preference=preference)
        f1 = path.compare(data.edges)["f1"].to_numpy()
        scores.append((f1.max(), f1[path.plain_ebic.argmin()], f1[path.ebic.argmin()]))
    return np.mean(scores, axis=0)


@pytest.mark.parametrize(
    ("graph", "lasso", "log_penalty"),
    [
        ("stars", (0.92, 0.34, 0.91), (0.98, 0.93, 0.97)),
        ("tree", (0.68, 0.00, 0.54), (0.66, 0.18, 0.51)),
        ("chain", (0.99, 0.87, 0.99), (0.96, 0.87, 0.96)),
    ],
)
def test_the_documented_study(graph, lasso, log_penalty):
    assert_allclose([mean_f1(graph, 0), mean_f1(graph, 1)], [lasso, log_penalty], atol=0.006)


def test_independent_variables_get_the_few_edges_that_theory_expects():
    rng = np.random.default_rng(0)
    edges = sum(len(graphical_model(rng.normal(size=(100, 50))).edges) for _ in range(20))
    expected = 20 * 1225 * chi2.sf(np.log(100) + 2 * np.log(50), 1)  # 10 of 24,500 pairs
    assert abs(edges - expected) < 3 * np.sqrt(expected)
