import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from statscope import causal_bootstrap, lingam, multiscale_bootstrap, simulate_causal
from statscope.bootstrap import multiscale_run
from statscope.bootstrap.checkpoint import CheckpointMismatchError
from statscope.networks.causal.bootstrap_result import adjust_holm
from statscope.networks.causal.equal_slopes import compute_equal_slopes_p

FAST_OPTIONS = {"n_resamples": 100, "relative_sizes": [0.5, 0.7, 1, 1.4, 2], "workers": 1}


def bootstrap_simulation(seed, graph="pair", block_length=1, **design):
    data = simulate_causal(graph, rng=seed, **design)
    return causal_bootstrap(
        data.X, groups=data.groups, block_length=block_length, rng=seed, **FAST_OPTIONS
    )


def test_counts_are_those_of_refitting_each_resample_in_groups_and_blocks():
    data = simulate_causal(n_rows=60, shape=0.5, difference=0.3, rng=3)
    options = {"groups": data.groups, "block_length": 3, "n_resamples": 30, "rng": 5}
    options["relative_sizes"] = [1]  # where a plain refit has the same BIC
    result = causal_bootstrap(data.X, **options)
    full, (earlier, later) = result.model, result.model.pairs

    def evaluate_hypotheses(resample):
        fit = lingam(resample[0], groups=resample[1])
        rank = np.argsort(fit.positions)
        kept = [
            fit.adjacency[g, i, j] * full.adjacency[g, i, j] > 0
            for g, j, i in zip(*full.edges, strict=True)
        ]
        differences = np.subtract(*fit.unpruned) * np.subtract(*full.unpruned)
        return np.r_[rank[earlier] < rank[later], kept, differences[later, earlier] > 0]

    expected = multiscale_bootstrap((data.X, data.groups), evaluate_hypotheses, **options).counts
    assert_array_equal(result.tally.hits, expected)
    assert len(np.unique(expected)) > 5


def test_counts_are_independent_of_threads_resuming_and_pickling(monkeypatch):
    X = simulate_causal(n_rows=80, rng=0).X
    full = causal_bootstrap(X, n_resamples=120, rng=1, workers=1)
    part = causal_bootstrap(X, n_resamples=70, rng=1, workers=3)
    stream = multiscale_run.stream_hit_counts

    def stream_after_pickling(count_hits, *arguments, **options):
        return stream(pickle.loads(pickle.dumps(count_hits)), *arguments, **options)

    monkeypatch.setattr(multiscale_run, "stream_hit_counts", stream_after_pickling)
    pd.testing.assert_frame_equal(
        causal_bootstrap(X, n_resamples=120, extend=part).table, full.table
    )
    with pytest.raises(CheckpointMismatchError, match="other data"):
        causal_bootstrap(X * [1, 1, 1, 1, 2], extend=part)


def test_gaussian_errors_seldom_give_a_confident_order_or_a_selective_one():
    orders = pd.concat(bootstrap_simulation(seed, shape=0, n_rows=60).orders for seed in range(100))
    assert (orders["au"] >= 0.95).mean() < 0.1
    assert not (orders["si"] > orders["au"]).any()


def test_a_difference_is_near_its_level_and_near_the_wald_test():
    results = [bootstrap_simulation(seed, n_rows=150, difference=0.0) for seed in range(100)]
    table = pd.concat(result.differences for result in results)
    assert (table["adjusted_p"] <= 0.05).mean() <= 0.1
    wald = 2 * stats.norm.sf((table["first"] - table["second"]).abs() / np.sqrt(2 / 150))
    assert np.median(np.abs(table["p"] - wald)) < 0.1


def test_small_equal_groups_keep_the_level_that_au_alone_exceeds():
    table = pd.concat(
        bootstrap_simulation(seed, n_rows=30, difference=0.0).differences for seed in range(100)
    )
    assert (table["p"] <= 0.05).mean() <= 0.05 < (table["au"] >= 0.975).mean()


def test_the_t_test_of_slopes_has_the_variance_of_leaving_each_row_out():
    data = simulate_causal(n_rows=25, difference=0.3, rng=2)
    model, expected = lingam(data.X, groups=data.groups), []
    for earlier, later in zip(*np.triu_indices(5, 1), strict=True):
        slopes, variances = [], []
        for X in np.split(data.X.to_numpy()[:, model.positions], 2):
            A, y = np.c_[X[:, :later], np.ones(25)], X[:, later]
            kept = [np.arange(25) != row for row in range(-1, 25)]
            fits = np.array([np.linalg.lstsq(A[rows], y[rows])[0][earlier] for rows in kept])
            slopes.append(fits[0])
            variances.append(((fits - fits[0]) ** 2).sum())
        sds = np.sqrt(25 * np.array(variances))
        welch = stats.ttest_ind_from_stats(slopes[0], sds[0], 25, slopes[1], sds[1], 25, False)
        expected.append(welch.pvalue)
    assert_allclose(compute_equal_slopes_p(model), expected)


def test_only_the_changed_edge_differs_and_its_p_value_is_not_zero():
    table = bootstrap_simulation(1, "network", n_rows=600, difference=0.4).differences
    significant = table[table["adjusted_p"] <= 0.05]
    assert significant[["cause", "effect"]].to_numpy().tolist() == [["A", "B"]]
    assert (significant["status"] == "near 1").all() and (significant["p"] > 0).all()


def test_an_edge_pruned_from_the_smaller_group_is_no_difference():
    x, noise = np.random.default_rng(2).uniform(size=(2, 3040))
    X, groups = np.column_stack([x, 0.25 * x + noise]), np.arange(3040) >= 3000
    result = causal_bootstrap(X, groups=groups, rng=1, **FAST_OPTIONS)
    assert result.table["group"].tolist() == [False]
    assert result.differences["p"].item() > 0.1


def test_blocks_remove_the_false_differences_of_a_time_series():
    design = {"n_rows": 500, "difference": 0.0, "autocorrelation": 0.8}
    rows, blocks = (
        sum(
            bootstrap_simulation(s, block_length=k, **design).differences["p"].item() <= 0.05
            for s in range(30)
        )
        for k in (1, 20)
    )
    assert blocks <= 4 and rows >= blocks + 4


def test_holm_matches_a_worked_example():
    assert_allclose(
        adjust_holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6])), [0.04, 0.09, 0.09, 0.025, 0.6]
    )


def test_degenerate_resamples_are_excluded_and_small_groups_rejected():
    X = simulate_causal(n_rows=60, rng=0).X
    result = causal_bootstrap(X.assign(rare=X.index == 3), rng=1, **FAST_OPTIONS)
    assert_allclose(result.n_valid / 100, 1 - np.exp(-result.relative_sizes), atol=0.13)
    assert "constant or collinear" in result.notes[-1]
    with pytest.raises(ValueError, match="exactly two groups"):
        _ = result.differences
    with pytest.raises(ValueError, match="group 'b': 12, where at least 18"):
        causal_bootstrap(X, groups=["a"] * 48 + ["b"] * 12)
