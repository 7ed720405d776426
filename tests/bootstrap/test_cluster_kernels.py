import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from statscope import cluster_bootstrap
from statscope.bootstrap.clusters.dendrogram import LINKAGES
from statscope.bootstrap.clusters.distances import DISTANCES, BuiltInDistance
from statscope.bootstrap.clusters.gram_kernels import compute_weighted_gram, pad_width
from tests.bootstrap import naive
from tests.bootstrap.references import load_reference

R = load_reference("options")
R_TABLE = np.array(R["columns"]).reshape(9, 40).T.copy()


def make_table(n, p, missing_rate=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 3))[:, rng.integers(3, size=p)]
    return np.where(rng.random((n, p)) < missing_rate, np.nan, X)


def compute_condensed(X, name, counts=None, power=3):
    metric = BuiltInDistance(X, name, power)
    upper = metric.compute_matrix(np.ones(len(X)) if counts is None else counts.astype(float))
    return squareform(upper, checks=False) * metric.unit


def assert_counts_match_naive(X, distance, linkage, n_resamples=12):
    result = cluster_bootstrap(
        X, distance=distance, linkage=linkage, power=3, n_resamples=n_resamples,
        relative_sizes=[0.5, 1.3], rng=5,
    )  # fmt: skip
    hits, valid = naive.count_hits(X, distance, linkage, result.tally.sizes, n_resamples, 5)
    assert result.n_valid.tolist() == valid.tolist()
    assert result.counts.tolist() == hits.tolist()
    return result


@pytest.mark.parametrize("name", R["distances"])
def test_distances_match_r(name):
    X = R_TABLE[~np.isnan(R_TABLE).any(axis=1)] if name == "uncentered" else R_TABLE
    assert compute_condensed(X, name) == pytest.approx(R["distances"][name], rel=1e-9)


def test_minkowski_matches_r():
    assert compute_condensed(R_TABLE, "minkowski") == pytest.approx(R["minkowski3"], rel=1e-9)


def test_minkowski_matches_its_formula_at_every_power():
    X = make_table(40, 5, missing_rate=0.1)
    for power in [*np.arange(1, 21) / 2, 2.7]:
        pairs = zip(*np.triu_indices(5, 1), strict=True)
        expected = [
            naive.compute_pair_distance(X[:, i], X[:, j], "minkowski", power) for i, j in pairs
        ]
        assert compute_condensed(X, "minkowski", power=power) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", R["heights"])
def test_linkages_match_r(name):
    linkage = {"centroid": "centroid.D", "median": "median.D"}.get(name, name)
    result = cluster_bootstrap(R_TABLE, distance="euclidean", linkage=linkage, n_resamples=1)
    assert result.linkage[:, 2] == pytest.approx(R["heights"][name], rel=1e-9)


def test_complete_rows_match_r_and_are_reported():
    result = cluster_bootstrap(R_TABLE, missing="complete", n_resamples=5, rng=1)
    assert result.linkage[:, 2] == pytest.approx(R["complete_rows"], rel=1e-9)
    assert "Rows dropped" in result.notes[0]


@given(
    st.sampled_from(sorted(DISTANCES.keys() - {"uncentered"})),
    st.sampled_from([6, 40, 700]),
    st.sampled_from([0, 0.2]),
    st.sampled_from([(0, 1), (1e6, 1), (0, 1e-25), (0, 1e25)]),
    st.integers(0, 99),
)
def test_weighted_distances_match_the_naive_implementation(
    name, n, missing_rate, offset_and_scale, seed
):
    offset, scale = offset_and_scale
    X = offset + scale * make_table(n, 5, missing_rate, seed).round(1)
    counts = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n))
    expected = naive.compute_distances(np.repeat(X, counts, axis=0), name)
    tolerance = 1e-9 * np.nanmax([*expected, 0]) + (1e-12 if "cor" in name else 0)
    assert compute_condensed(X, name, counts) == pytest.approx(
        expected, rel=1e-7, abs=tolerance, nan_ok=True
    )


@pytest.mark.parametrize("linkage", LINKAGES)
def test_every_linkage_matches_the_naive_counts(linkage):
    assert_counts_match_naive(make_table(40, 19, missing_rate=0.03), "euclidean", linkage)


@pytest.mark.parametrize("distance", sorted(DISTANCES.keys() - {"binary"}))
def test_every_distance_matches_the_naive_counts(distance):
    assert_counts_match_naive(
        make_table(60, 7, 0 if distance == "uncentered" else 0.05), distance, "average"
    )


@pytest.mark.parametrize("distance", ["correlation", "euclidean"])
def test_a_huge_outlier_does_not_cancel_the_moments(distance):
    X = make_table(30, 6, missing_rate=0.05)
    X[3, 2], X[3, 4] = 1e6, np.nan
    counts = np.r_[1, 2, 1, 0, np.ones(26, int)]
    for weights in (counts, counts + 1):
        expected = naive.compute_distances(np.repeat(X, weights, axis=0), distance)
        assert compute_condensed(X, distance, weights) == pytest.approx(expected, rel=1e-8)


def test_replicates_with_a_constant_column_leave_the_denominator():
    X = make_table(20, 5)
    X[:, 0] = np.r_[0.7, 0.3, np.full(18, 0.1)]
    result = assert_counts_match_naive(X, "correlation", "average", 60)
    assert 0 < result.n_valid[0] < 60
    assert result.scaling.n_resamples.tolist() == result.n_valid.tolist()
    assert "undefined distance" in result.notes[-1]


def test_a_distance_function_gives_the_built_in_counts():
    X, options = make_table(30, 8), {"n_resamples": 30, "rng": 3}
    custom = cluster_bootstrap(X, distance=lambda rows: pdist(rows.T, "cityblock"), **options)
    built_in = cluster_bootstrap(X, distance="manhattan", **options)
    assert custom.counts.tolist() == built_in.counts.tolist()
    assert custom.linkage == pytest.approx(built_in.linkage)


@given(st.integers(1, 300), st.integers(1, 90), st.integers(0, 99))
def test_the_gram_kernel_matches_numpy(n, p, seed):
    rng = np.random.default_rng(seed)
    rows, counts = rng.normal(size=(n, pad_width(p))), rng.multinomial(n, np.full(n, 1 / n)) * 1.0
    gram = np.full((pad_width(p), pad_width(p)), np.nan)
    compute_weighted_gram(rows, counts, np.flatnonzero(counts), gram, np.zeros(1, np.uint8))
    np.testing.assert_allclose(np.triu(gram), np.triu(rows.T * counts @ rows), atol=1e-11)
