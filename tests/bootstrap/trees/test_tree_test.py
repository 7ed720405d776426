from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm

import statscope_data
from statscope import stream_tree_test, tree_test
from statscope.compute.rng import draw_row_counts

MAMMALS, NEWICK = statscope_data.load("mammals"), statscope_data.newick("mammals")
QUARTETS = ["((a,b),c,d);", "((a,c),b,d);", "((a,d),b,c);"]


def make_noise(n=200, trees=3, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(-5, 0.2, (n, trees)))


@pytest.fixture(scope="module")
def mammals():
    return tree_test(MAMMALS, newick=NEWICK, rng=1)


def test_matches_iqtree():
    expected = pd.read_csv(Path(__file__).parent / "reference" / "mammals_iqtree.csv", index_col=0)
    actual = tree_test(MAMMALS, n_resamples=100_000, rng=1).table  # as many as its run
    is_untied = actual["tied_with"].map(len) == 0
    expected.loc["Tree57", "sh"] = actual.loc["Tree57", "sh"]  # it prints 1 for the best tree
    for name in ("bp", "kh", "sh", "wkh", "wsh", "elw"):
        assert (actual[name] - expected[name])[is_untied].abs().max() < 0.02, name
    assert (actual["au"] - expected["au"])[
        is_untied & (actual["status"] == "ok")
    ].abs().max() < 0.04


def test_counts_match_a_naive_loop():
    X = MAMMALS.iloc[:400, [56, 28, 98, 42, 99, 30]].to_numpy()
    newick = np.array(NEWICK.split())[[56, 28, 98, 42, 99, 30]].tolist()
    result = tree_test(X, newick=newick, n_resamples=300, relative_sizes=[0.5, 1], rng=3)
    assert len(result.rell.leaders) == 6
    counts, observed = np.empty(400), X.sum(axis=0)
    for scale, size in enumerate((200, 400)):
        totals = np.array([draw_row_counts(3, size, k, counts) or counts @ X for k in range(300)])
        assert (
            result.counts[:, scale].tolist() == np.bincount(totals.argmax(1), minlength=6).tolist()
        )
    centred = totals - observed
    for tree, row in enumerate(result.table.itertuples()):
        others = np.arange(6) != tree
        for pair, overall, sd in [
            ("kh", "sh", 1),
            ("wkh", "wsh", (X[:, others] - X[:, [tree]]).std(axis=0)),
        ]:
            difference = (observed[others] - observed[tree]) / sd
            null_differences = (centred[:, others] - centred[:, [tree]]) / sd
            assert getattr(row, pair) == np.mean(
                null_differences[:, difference.argmax()] >= difference.max()
            )
            assert getattr(row, overall) == np.mean(
                null_differences.max(axis=1) >= difference.max()
            )
    assert result.table["elw"].tolist() == pytest.approx(
        softmax(totals, axis=1).mean(axis=0), abs=1e-5
    )
    for has_edge, edge in zip(result.topologies.has_edge.T, result.edges.itertuples(), strict=True):
        if not has_edge.all():
            null_differences = (
                centred[:, ~has_edge].max(axis=1, keepdims=True) - centred[:, has_edge]
            )
            assert (
                edge.sh
                == (null_differences >= observed[~has_edge].max() - observed[has_edge])
                .mean(axis=0)
                .max()
            )


def test_two_trees_reduce_to_a_z_test():
    X = make_noise(2000, 2, seed=4)
    gains = X[0] - X[1]
    expected = norm.cdf(gains.sum() / gains.std() / np.sqrt(2000))
    row = tree_test(X, rng=1).table.iloc[0]
    assert [row.au, row.bp, row.kh, row.sh] == pytest.approx([expected] * 4, abs=0.025)


@pytest.mark.parametrize("fit", ["narrow", "binomial", "wide"])
def test_si_supports_only_the_best_tree_and_doubles_au_for_a_single_competitor(fit):
    X = make_noise(500, 2, seed=3)
    X[1] += (X[0] - X[1]).mean() - 0.01
    result = tree_test(X, newick=QUARTETS[:2], fit=fit, n_resamples=3000, rng=1)
    assert result.edges["observed"].tolist() == [True, False]
    for table in (result.table, result.edges):
        best, other = table["au"]
        assert table["si"].tolist() == pytest.approx([2 * best - 1, 2 * other], abs=0.04)


def test_si_neither_supports_a_marginally_best_tree_nor_rejects_the_others():
    X = make_noise(trees=4)
    X += -5 - X.mean() + [1e-4, 0, 0, 0]
    for seed in range(8):
        winner, *rest = tree_test(X, n_resamples=500, rng=seed).table["si"]
        assert winner < 0.5 < min(rest)


def test_counts_are_independent_of_threads_and_resuming():
    uninterrupted = tree_test(MAMMALS, n_resamples=700, rng=2, workers=1)
    checkpoint = tree_test(MAMMALS, n_resamples=333, rng=2)
    *_, extended = stream_tree_test(MAMMALS, n_resamples=700, extend=checkpoint, workers=3)
    pd.testing.assert_frame_equal(extended.table, uninterrupted.table, check_exact=True)
    with pytest.raises(ValueError, match="other data"):
        tree_test(MAMMALS.iloc[::-1], extend=checkpoint)


@pytest.mark.parametrize("jitter", [0, 1e-5])
def test_copies_of_the_best_tree_change_nothing(jitter):
    X = make_noise()
    best = X.sum().idxmax()
    copies = {f"copy{k}": X[best] + jitter * make_noise(seed=k + 1)[0].add(5) for k in range(4)}
    without_copies, result = tree_test(X, rng=1).table, tree_test(X.assign(**copies), rng=1)
    columns = ["au", "bp", "kh", "sh", "wsh"]
    expected = without_copies.loc[[0, 1, 2, *[best] * 4], columns].to_numpy()
    np.testing.assert_allclose(result.table[columns], expected, atol=0.003)
    expected_weights = without_copies["elw"] / np.where(without_copies.index == best, 5, 1)
    np.testing.assert_allclose(
        result.table["elw"], expected_weights[[0, 1, 2, *[best] * 4]], atol=0.003
    )
    assert result.confidence_sets().loc[list(copies)].all(axis=None)
    assert "rounding noise" in result.notes[1]


def test_one_topology_written_twice_is_one_tree():
    result = tree_test(
        make_noise(), newick=[*QUARTETS[:2], "((d:1,c:2)90:1,(b,a));"], n_resamples=50
    )
    assert result.table["tied_with"].tolist() == [(2,), (), (0,)]


def test_an_unresolved_edge_gets_partial_support():
    X = make_noise(trees=1)[[0, 0, 0]].set_axis(range(3), axis=1)
    result = tree_test(X, newick=QUARTETS, n_resamples=900, rng=1)
    assert result.edges["bp"].tolist() == pytest.approx([1 / 3] * 3, abs=0.01)
    assert result.confidence_sets().all(axis=None)


def test_the_selection_error_grows_from_zero_to_one_minus_bp(mammals):
    selection_error = mammals.luck()[1998]
    assert selection_error.is_monotonic_increasing and selection_error.iloc[0] == pytest.approx(
        0, abs=1e-12
    )
    assert selection_error.iloc[-1] == pytest.approx(
        1 - mammals.table.loc["Tree57", "bp"], abs=0.015
    )


@given(st.integers(5, 40), st.integers(2, 6), st.integers(0, 2), st.integers(0, 99))
def test_any_small_table_gives_probabilities_and_keeps_its_best(n, trees, digits, seed):
    result = tree_test(make_noise(n, trees, seed).round(digits), n_resamples=100, rng=seed)
    assert result.table[["bp", "kh", "sh", "wkh", "wsh", "elw"]].stack().between(0, 1).all()
    assert result.table["elw"].sum() == pytest.approx(1)
    assert result.confidence_sets().loc[result.table["delta"].idxmin()].all()


@given(st.integers(5, 12), st.integers(0, 1), st.integers(0, 99), st.permutations(range(3)))
def test_the_columns_order_changes_nothing_even_with_ties(n, digits, seed, order):
    X = (3 * make_noise(n, 3, seed)).round(digits)
    names = ["au", "bp", "kh", "sh", "wkh", "wsh", "elw"]
    original, permuted = (
        tree_test(X[columns], newick=[QUARTETS[k] for k in columns], n_resamples=200, rng=seed)
        for columns in ([0, 1, 2], list(order))
    )
    np.testing.assert_allclose(
        permuted.table.loc[original.table.index, names], original.table[names], atol=1e-6
    )
    if not original.table["tied_with"].map(len).any():  # exact copies win in round-robin order
        edges = [np.sort(result.edges[names[:4]], axis=0) for result in (original, permuted)]
        np.testing.assert_allclose(*edges, atol=1e-6)


def test_trees_that_tie_in_many_resamples_share_those_wins():
    X = np.full((20, 2), -5.0)
    X[[0, 1], [0, 1]] = -4.9  # each is better at one site, and a third of the resamples tie
    result = tree_test(X, n_resamples=4000, rng=1)
    assert result.table["bp"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize(
    ("X", "newick", "message"),
    [
        (make_noise(trees=1), None, "too few columns"),
        (-make_noise(), None, "Every total is positive"),
        (make_noise().assign(count=1), None, "'count' is not a tree"),
        (make_noise().mask(make_noise() < -5.6), None, "missing value in row"),
        (make_noise(), QUARTETS[:2], "holds 2 trees, but 3 were scored"),
        (make_noise(), [*QUARTETS[:2], "((a,e),b,c);"], "trees 1 and 3 do not share the taxa d, e"),
        (make_noise(), [*QUARTETS[:2], "((a,d),b,c"], "cannot be read"),
    ],
)
def test_invalid_input_raises_a_specific_error(X, newick, message):
    with pytest.raises(ValueError, match=message):
        tree_test(X, newick=newick)
