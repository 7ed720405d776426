"""Against networkx, dense matrix formulas and SciPy."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import statscope_data
from statscope import RandomGraph, graph_bootstrap, graph_coverage, stream_graph_bootstrap
from statscope.compute.rng import draw_row_counts
from statscope.networks.graph_bootstrap import kernels, measures, schemes
from statscope.networks.graph_bootstrap.network import as_network

KARATE = statscope_data.load("karate")


def weighted_clustering(adjacency):
    W = adjacency.toarray()
    triples = (W.sum(axis=1) ** 2 - (W**2).sum(axis=1)).sum()
    return np.trace(W @ W @ W) / triples if triples else np.nan


def node_weighted_clustering(A, c):
    triples = np.einsum("ij,ik,jk,i,j,k", A, A, 1 - np.eye(len(A)), c, c, c)
    return np.einsum("ij,ik,jk,i,j,k", A, A, A, c, c, c) / triples if triples else np.nan


def counts(seed, size, index):
    drawn = np.empty(size)
    draw_row_counts(seed, size, index, drawn)
    return drawn


def test_the_default_is_the_jackknife_of_networkx_transitivity():
    graph, result = nx.karate_club_graph(), graph_bootstrap(KARATE)
    left_out = [nx.transitivity(nx.restricted_view(graph, [node], [])) for node in graph]
    se = np.sqrt(33 * np.var(left_out))
    assert list(result.table.index) == ["jackknife"] and "conservative" in repr(result)
    assert result.estimate == pytest.approx(nx.transitivity(graph))
    np.testing.assert_allclose(result.leave_one_out, left_out)
    assert result.se == pytest.approx(se)
    assert result.interval == pytest.approx(stats.norm.interval(0.95, result.estimate, se))


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=50), st.integers(0, 99))
def test_every_scheme_equals_its_dense_formula(pairs, seed):
    network = as_network([(0, 1), (1, 2), *pairs])
    fast, A = measures.Clustering(network), network.adjacency().toarray()
    n, m = len(A), len(network.ends)
    values = schemes.resample(fast, list(schemes.SCHEMES)[1:], seed, range(5, 9))
    for lane, index in enumerate(range(5, 9)):
        drawn = counts(seed, m, index)
        expected = [
            node_weighted_clustering(A, counts(seed, n, index)),
            weighted_clustering(network.adjacency(drawn)),
            weighted_clustering(network.adjacency(drawn > 0)),
        ]
        np.testing.assert_allclose([v[lane] for v in values.values()], expected)
    slow = measures.CustomStatistic(network, weighted_clustering)
    np.testing.assert_allclose(fast.leave_one_out(range(n)), slow.leave_one_out(range(n)))


def test_a_function_gets_the_same_resamples():
    options = {"scheme": "all", "n_resamples": 40, "rng": 3}
    own = graph_bootstrap(KARATE, statistic=weighted_clustering, **options)
    built_in = graph_bootstrap(KARATE, **options)
    for scheme in ("jackknife", "weighted-edges", "merged-edges"):
        np.testing.assert_allclose(own.replicates[scheme], built_in.replicates[scheme])
    total = graph_bootstrap(KARATE, statistic=lambda A: A.sum(), **options).replicates["nodes"]
    A = own.network.adjacency()
    np.testing.assert_allclose(total, [counts(3, 34, i) @ A @ counts(3, 34, i) for i in range(40)])


def test_a_function_can_be_studied():
    model, options = RandomGraph(20, 0.5, None), {"n_graphs": 10, "n_resamples": 10, "rng": 0}
    own = graph_coverage(model, statistic=weighted_clustering, **options)
    np.testing.assert_allclose(own.estimates, graph_coverage(model, **options).estimates)


def test_percentiles_skip_undefined_replicates():
    values = np.random.default_rng(0).normal(size=(6, 50))
    values[values > 1] = np.nan
    found = schemes.compute_limits("nodes", 0.0, values, np.ones(2), 0.9, "percentile")
    np.testing.assert_allclose(found, np.nanquantile(values, [0.05, 0.95], axis=1))
    np.testing.assert_allclose(
        schemes.compute_moments(values)[1], np.nanstd(values, axis=1, ddof=1)
    )


def test_no_triangle_still_gives_an_interval():
    result = graph_bootstrap(list(nx.cycle_graph(40).edges))
    assert result.interval == pytest.approx((0, 3 * -np.log(0.025) / 40))
    assert "Poisson" in result.notes[1]


def test_a_seed_fixes_the_run_on_any_threads_and_length(monkeypatch):
    monkeypatch.setattr("statscope.compute.progress.YIELD_INTERVAL_SECONDS", -1)
    *early, last = stream_graph_bootstrap(KARATE, scheme="nodes", n_resamples=300, rng=7, workers=3)
    short = graph_bootstrap(KARATE, scheme="all", n_resamples=128, rng=7, workers=1)
    assert [result.progress for result in (*early, last)] == [128 / 300, 256 / 300, 1]
    np.testing.assert_array_equal(early[0].replicates["nodes"], short.replicates["nodes"])


def test_triangles_are_listed_once(monkeypatch):
    rooms, walk = [], kernels.walk_triangles
    monkeypatch.setattr(
        kernels, "walk_triangles", lambda *a: (rooms.append(a[-2].shape[1]), walk(*a))
    )
    graph_bootstrap(KARATE, scheme="all", n_resamples=2000, workers=4)
    assert rooms == [0, 45]  # one walk counts them, and one lists them


def test_a_hub_of_100_000_edges_overflows_nothing():
    n = 100_000
    rim = np.arange(1, n + 1)
    wheel = np.r_[np.c_[0 * rim, rim], np.c_[rim, np.roll(rim, 1)]]
    result = graph_bootstrap(wheel, scheme="all", n_resamples=10, rng=0)
    assert result.estimate == pytest.approx(3 * n / (n * (n - 1) / 2 + 3 * n))
    assert result.table.loc["weighted-edges", "centre"] == pytest.approx(result.estimate, rel=0.02)


@pytest.mark.parametrize(
    ("model", "ratios"),
    [
        (RandomGraph(100, 0.1, None), [1.7, 2.4, 2.4, 1.0]),
        (RandomGraph(), [1.4, 1.7, 1.5, 0.67]),
        (RandomGraph(fixed_nodes=True), [2.0, 2.5, 2.2, 1.0]),
    ],
)
def test_standard_errors_against_the_true_sd(model, ratios):
    study = graph_coverage(model, rng=5)
    np.testing.assert_allclose(study.table["se_ratio"], ratios, rtol=0.15)
    assert study.table.loc["jackknife", "coverage"] > 0.96
    assert study.report(interval="percentile").loc["merged-edges", "coverage"] < 0.01


def test_the_uniform_model_has_its_link_chance_as_truth():
    assert graph_coverage(RandomGraph(60, 0.3, None), rng=0).truth == pytest.approx(0.3, abs=0.003)


@pytest.mark.parametrize("link_chance", [0.015, 0.025, 0.03, 0.04])
def test_the_jackknife_covers_with_few_triangles(link_chance):
    study = graph_coverage(RandomGraph(100, link_chance, None), n_graphs=1000, rng=2)
    assert study.table.loc["jackknife", "coverage"] > 0.95


def test_weighted_edges_are_too_narrow_on_a_large_graph():
    model = RandomGraph(600)
    ratios = graph_coverage(model, n_graphs=100, n_resamples=32, rng=0).table["se_ratio"]
    assert ratios["weighted-edges"] < 0.9 < ratios["jackknife"]
