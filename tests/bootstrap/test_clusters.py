import numpy as np
import pandas as pd
import pytest

import statscope_data
from statscope import cluster_bootstrap, fit_scaling, stream_cluster_bootstrap
from statscope.bootstrap.clusters.distances import DISTANCES
from tests.bootstrap.references import assert_near_pvclust_on_lung, load_reference

PVCLUST = load_reference("lung_pvclust")


@pytest.fixture(scope="module")
def lung():
    return cluster_bootstrap(statscope_data.load("lung"), rng=1)


def make_noise(n=60, p=8, seed=0):
    values = np.random.default_rng(seed).normal(size=(n, p))
    return pd.DataFrame(values, columns=[f"c{k}" for k in range(p)])


def test_lung_tree_is_pvclusts(lung):
    assert [set(m) for m in lung.table["members"]] == [
        set(c["members"]) for c in PVCLUST["clusters"]
    ]
    assert lung.linkage[:, 2] == pytest.approx([c["height"] for c in PVCLUST["clusters"]], abs=1e-6)
    assert lung.relative_sizes == pytest.approx(PVCLUST["r"], abs=1e-7)
    assert not lung.notes


def test_lung_support_is_pvclusts(lung):
    assert_near_pvclust_on_lung(lung.table)
    assert lung.pick(by="au", undecided=True).index.tolist() == PVCLUST["pvpick_edges"]


def test_refitting_pvclusts_counts_gives_its_values():
    clusters = PVCLUST["clusters"]
    fit = fit_scaling([c["counts"] for c in clusters], n_resamples=500, relative_sizes=PVCLUST["r"])
    assert fit.au == pytest.approx([c["au"] for c in clusters], abs=1e-5)
    assert fit.si == pytest.approx([c["si"] for c in clusters], abs=1e-5)


def test_verdicts_allow_for_monte_carlo_error(lung):
    table, verdicts = lung.table.iloc[:-1], lung.verdicts().iloc[:-1]
    assert (verdicts == "holds").equals(table["si"] - 2 * table["se_si"] >= 0.95)
    assert (verdicts == "fails").equals(table["si"] + 2 * table["se_si"] < 0.95)
    assert set(verdicts) == {"holds", "fails", "undecided"}
    picked = [name for members in lung.pick()["members"] for name in members]
    assert len(picked) == len(set(picked)) < 73


def test_counts_are_independent_of_threads_and_resuming():
    X = np.random.default_rng(0).integers(0, 2, (150, 40))  # full of ties
    options = {"distance": "euclidean", "n_resamples": 700}
    uninterrupted = cluster_bootstrap(X, rng=np.random.default_rng(4), workers=1, **options)
    streamed = list(stream_cluster_bootstrap(X, rng=uninterrupted.seed, workers=3, **options))
    assert streamed[0].progress < 1
    checkpoint = cluster_bootstrap(X, distance="euclidean", n_resamples=333, rng=uninterrupted.seed)
    for result in (streamed[-1], cluster_bootstrap(X, extend=checkpoint, **options)):
        assert result.counts.tolist() == uninterrupted.counts.tolist()


def test_a_run_extends_only_on_the_same_problem():
    checkpoint = cluster_bootstrap(make_noise(), n_resamples=10, rng=1)
    with pytest.raises(ValueError, match="other data"):
        cluster_bootstrap(make_noise(seed=1), extend=checkpoint)
    with pytest.raises(ValueError, match="other settings"):
        cluster_bootstrap(make_noise(), linkage="ward", extend=checkpoint)


def test_noise_passes_under_au_but_not_under_si():
    results = [cluster_bootstrap(make_noise(100, 30, seed), rng=seed) for seed in range(40)]
    assert sum(len(result.pick()) > 0 for result in results) <= 2
    assert sum(len(result.pick(by="au", undecided=True)) > 0 for result in results) >= 8


@pytest.mark.parametrize("linkage", ["single", "average", "complete", "ward", "median"])
def test_tied_distances_give_no_support(linkage):
    ratings = np.random.default_rng(0).integers(1, 6, (200, 12))
    result = cluster_bootstrap(ratings, distance="maximum", linkage=linkage, rng=1)
    assert result.table["bp"].iloc[:-1].max() < 0.2
    assert result.table["tied"].iloc[:-1].all()
    assert result.pick(by="au").empty


@pytest.mark.parametrize("distance", sorted(DISTANCES.keys() - {"binary"}))
def test_no_pair_of_three_copies_is_favoured(distance):
    X = make_noise()
    factors = (3.7, 0.013) if distance in ("correlation", "abscor", "uncentered") else (1, 1)
    X["c1"], X["c2"] = factors[0] * X["c0"], factors[1] * X["c0"]
    result = cluster_bootstrap(X, distance=distance, power=3, n_resamples=300, rng=1)
    assert result.table.loc[1, "bp"] == pytest.approx(1 / 3, abs=0.04)
    assert result.table.loc[1, "tied"]
    assert "distance zero from another: c0, c1, c2" in result.notes[0]


def test_wide_fit_uses_wide_scales():
    result = cluster_bootstrap(make_noise(90), fit="wide", n_resamples=500, rng=1)
    assert result.tally.sizes[[0, -1]].tolist() == [10, 810]
    assert result.table["au"].between(0, 1).all()


def test_input_is_not_mutated_and_its_memory_layout_is_irrelevant():
    X = np.asfortranarray(make_noise().to_numpy().astype(np.float32))
    X.flags.writeable = False
    first, second = (cluster_bootstrap(x, n_resamples=20, rng=1) for x in (X, X.tolist()))
    assert first.counts.tolist() == second.counts.tolist()


def test_newick_quotes_labels_and_carries_support():
    X = make_noise(p=3).set_axis(["it's", "a (b)", "細胞"], axis=1)
    result = cluster_bootstrap(X, n_resamples=200, rng=1)
    text, first = result.to_newick(), result.table.loc[1]
    assert all(label in text for label in ("'it''s':", "'a (b)':", "'細胞':"))
    assert f"){first.si:.4f}/{first.au:.4f}/{first.bp:.4f}:" in text


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda X: X.iloc[:3], "too few rows: 3"),
        (lambda X: X.iloc[:, :2], "too few columns: 2"),
        (lambda X: X.assign(c3=0.1), "'c3' is constant"),
        (lambda X: X.assign(c3="tumour"), "'c3' is not numeric: row '0' holds the text 'tumour'"),
        (
            lambda X: X.assign(c3=X.c3.mask(X.index == 7, np.inf)),
            "'c3' has an infinite value in row '7'",
        ),
        (lambda X: X.assign(c3=np.nan), "'c3' is empty"),
        (lambda X: X.assign(c1=X.c1[:30], c3=X.c3[30:]), "'c1' and 'c3' .* no rows in common"),
        (lambda X: X.rename(columns={"c3": "c1"}), "Two columns are called 'c1'"),
        (lambda X: np.zeros((6, 5001)), "5,000 would fit"),
    ],
)
def test_invalid_tables_raise_a_specific_error(corrupt, message):
    with pytest.raises(ValueError, match=message):
        cluster_bootstrap(corrupt(make_noise()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distance": "euclidian"}, "Did you mean 'euclidean'"),
        ({"linkage": "wards"}, "Did you mean 'ward'"),
        ({"n_resamples": 0}, "n_resamples must be from 1"),
        ({"relative_sizes": [0.01, 1]}, "leaves 0 of the 60 rows"),
        ({"rng": -1}, "rng must be"),
        ({"distance": lambda rows: rows @ rows.T}, "must compare the 8 columns"),
    ],
)
def test_invalid_options_raise_a_specific_error(options, message):
    with pytest.raises(ValueError, match=message):
        cluster_bootstrap(make_noise(), **options)


@pytest.mark.parametrize("fit", ["narrow", "binomial", "wide"])
def test_selection_never_raises_a_clusters_support(fit):
    X = np.random.default_rng(0).normal(size=(40, 30))
    table = cluster_bootstrap(X, fit=fit, n_resamples=300, rng=1).table
    assert (table["distance"] > 0).any()
    assert not (table["si"] > table["au"] + 1e-12).any()


def test_a_small_sample_gets_larger_resamples_and_fewer_false_clusters():
    tie = [[1, 0.7, 0.7], [0.7, 1, 0.2], [0.7, 0.2, 1]]  # neither pair is a true cluster
    tables = np.random.default_rng(0).multivariate_normal(np.zeros(3), tie, (25, 30, 8))

    def compute_false_positive_rate(**options):
        results = [cluster_bootstrap(X.reshape(30, -1), rng=1, **options) for X in tables]
        assert ("from 1 to 3" in " ".join(results[0].notes)) == bool(options)
        return np.mean([si >= 0.95 for r in results for si in r.table.query("size == 2")["si"]])

    assert (
        compute_false_positive_rate()
        < 0.08
        < compute_false_positive_rate(relative_sizes=np.linspace(0.5, 1.4, 10))
    )
