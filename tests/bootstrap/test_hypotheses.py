import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, norm

from statscope import cluster_bootstrap, multiscale_bootstrap
from tests.bootstrap import naive

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(60, 4)), columns=list("abcd"))


def test_au_is_uniform_for_means_on_a_flat_boundary():
    data = np.random.default_rng(1).normal(size=(100, 600))
    table = multiscale_bootstrap(data, lambda rows: rows.mean(axis=0) <= 0, rng=1).table
    assert kstest(table["au"], "uniform").pvalue > 0.05


def test_on_a_sphere_au_holds_its_level_and_bp_does_not():
    n, problems = 100, 600
    data = np.random.default_rng(2).normal([3 / np.sqrt(n), 0, 0, 0], size=(n, problems, 4))

    def is_inside(rows):
        return n * (rows.mean(axis=0) ** 2).sum(axis=1) <= 9

    table = multiscale_bootstrap(data.astype(np.float32), is_inside, n_resamples=2000, rng=1).table
    assert (table["au"] < 0.1).mean() == pytest.approx(0.1, abs=0.035)
    assert (table["bp"] < 0.1).mean() > 0.27


def test_sets_count_as_the_cluster_bootstrap_does_on_any_number_of_threads():
    def find_clusters(rows):
        return set(naive.find_clusters(naive.compute_distances(rows, "correlation"), "average"))

    options = {"n_resamples": 40, "relative_sizes": [0.5, 1, 1.5], "rng": 1}
    one, three = (
        multiscale_bootstrap(X.to_numpy(), find_clusters, workers=k, **options) for k in (1, 3)
    )
    assert (one.hypotheses, one.counts.tolist()) == (three.hypotheses, three.counts.tolist())
    assert sum(one.observed) == 3 < len(one.hypotheses)
    clusters = cluster_bootstrap(X.to_numpy(), **options)
    by_name = dict(zip(one.hypotheses, one.counts.tolist(), strict=True))
    assert [by_name[frozenset(m)] for m in clusters.table["members"]] == clusters.counts.tolist()


def test_labels_reach_the_table_and_rows_stay_together():
    def has_positive_mean(data):
        rows, y = data
        assert (rows["a"].to_numpy() == y).all()
        return (rows.mean() > 0).sample(frac=1)

    table = multiscale_bootstrap(
        (X, X["a"].to_numpy()), has_positive_mean, n_resamples=100, rng=1
    ).table
    assert table["observed"].to_dict() == (X.mean() > 0).to_dict()
    assert table["bp"].sort_index().tolist() == pytest.approx(
        norm.cdf(X.mean() / X.sem()), abs=0.06
    )


def test_groups_keep_their_proportions():
    labels = np.array(list("xyyy") * 10)
    result = multiscale_bootstrap(
        labels,
        lambda rows: abs(np.sum(rows == "x") - len(rows) / 4) <= 0.5,
        groups=labels,
        n_resamples=30,
    )
    assert (result.counts == 30).all()


def test_blocks_allow_for_autocorrelation():
    series = np.convolve(np.random.default_rng(3).normal(size=4009), np.ones(10) / 10, "valid")
    series += 1 / np.sqrt(4000) - series.mean()  # one true standard error above zero
    independent, blocks = (
        multiscale_bootstrap(
            series, lambda rows: rows.mean() > 0, block_length=k, n_resamples=400, rng=1
        )
        for k in (1, 80)
    )
    assert independent.table["bp"].item() > 0.99
    assert blocks.table["bp"].item() == pytest.approx(norm.cdf(1), abs=0.04)


def test_invalid_resamples_are_excluded_from_the_denominator():
    result = multiscale_bootstrap(
        np.arange(10), lambda rows: True if 0 in rows else None, n_resamples=50
    )
    assert result.counts[0].tolist() == result.n_valid.tolist() != [50] * 10
    assert "gave no answer" in result.notes[0]


@pytest.mark.parametrize(
    ("hypothesis", "options", "message"),
    [
        (lambda rows: rows.mean(), {}, "returned float64 values"),
        (lambda rows: rows["a"].to_numpy() > 0, {}, "another shape"),
        (lambda rows: True, {"groups": [1, 2]}, "each of the 60 rows"),
        (lambda rows: True, {"groups": range(60)}, "changes nothing"),
        (lambda rows: True, {"groups": (X["a"] > 0)[::-1]}, "in another order"),
        (lambda rows: True, {"block_length": 31}, "from 1 to 30"),
    ],
)
def test_invalid_input_raises_a_specific_error(hypothesis, options, message):
    with pytest.raises(ValueError, match=message):
        multiscale_bootstrap(X, hypothesis, **options)


@pytest.mark.parametrize("output", [True, {True: True, False: True}, {None}])
def test_a_certain_hypothesis_prints_its_bound_under_any_label(output):
    result = multiscale_bootstrap(np.arange(20), lambda rows: output, n_resamples=100, rng=1)
    assert (result.summary()[1]["au"] == ">0.970").all()


def test_si_neither_supports_a_marginal_maximum_nor_rejects_the_others():
    X = np.random.default_rng(0).normal(size=(100, 5))
    X += [1e-6, 0, 0, 0, 0] - X.mean(axis=0)
    for seed in range(4):
        table = multiscale_bootstrap(
            X, lambda rows: {int(rows.mean(axis=0).argmax())}, n_resamples=300, rng=seed
        ).table
        assert table["observed"].tolist() == [True, False, False, False, False]
        assert table["si"].iloc[0] < 0.4 and table["si"].iloc[1:].min() > 0.6


def test_masked_values_are_passed_as_nan_and_masked_groups_are_rejected():
    x = np.ma.masked_less([*range(1, 20), -999], 0)
    result = multiscale_bootstrap(x, lambda rows: np.nanmin(rows) > 0, n_resamples=20, rng=1)
    assert result.table["bp"].item() == 1
    with pytest.raises(ValueError, match="one label, not missing"):
        multiscale_bootstrap(x.data, lambda rows: True, groups=x % 2)
