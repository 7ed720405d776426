import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from statscope import bayesian_direction, lingam, parce_lingam, simulate_causal
from statscope.networks.causal import independence
from statscope.networks.causal.bayes import compute_mixture_log_likelihood
from statscope.networks.causal.inputs import as_sample
from statscope.networks.causal.lingam import fit_sample
from statscope.networks.causal.order_kernels import compute_negentropy
from statscope.networks.causal.simulate import transform_normals
from tests.networks.causal import naive

REFERENCE = Path(__file__).parent / "reference"
EXPECTED = json.loads((REFERENCE / "lingam_expected.json").read_text())
few_examples = settings(max_examples=25)


def load_reference(name):
    return pd.read_csv(REFERENCE / f"lingam_{name}.csv").to_numpy()


def make_random_table(seed, n, p):
    rng = np.random.default_rng(seed)
    B = np.tril(rng.uniform(-1.5, 1.5, (p, p)) * (rng.random((p, p)) < 0.6), -1)
    return np.linalg.solve(np.eye(p) - B, rng.exponential(size=(p, n))).T[:, rng.permutation(p)]


@pytest.mark.parametrize(
    ("case", "method", "names"),
    [
        ("direct", lingam, ["data"]),
        ("two_groups", lingam, ["data", "group2"]),
        ("confounded_direct", lingam, ["confounded"]),
        ("confounded_parce", parce_lingam, ["confounded"]),
    ],
)
def test_orders_and_coefficients_match_the_lingam_package(case, method, names):
    tables = list(map(load_reference, names))
    groups = {"groups": np.repeat(names, list(map(len, tables)))} if len(names) > 1 else {}
    result = method(np.vstack(tables), **groups)
    assert result.order == EXPECTED[case]["order"]
    assert_allclose(result.adjacency, np.array(EXPECTED[case]["B"], float), rtol=0, atol=1e-8)


@few_examples
@given(
    st.integers(0, 10**6), st.integers(2, 6), st.lists(st.integers(20, 700), min_size=1, max_size=3)
)
def test_the_order_matches_the_naive_implementation(seed, p, sizes):
    tables = [make_random_table(seed + k, n, p) for k, n in enumerate(sizes)]
    groups = np.repeat(range(len(sizes)), sizes)
    mixed = np.random.default_rng(seed).permutation(len(groups))
    assert lingam(np.vstack(tables)[mixed], groups=groups[mixed]).order == naive.find_order(tables)


def test_pruning_is_scikit_learns_also_when_a_variable_leaves_the_path():
    drops = 0
    for seed in range(30):
        X, order = make_random_table(seed, 16 + 3 * seed, 11), list(range(11))
        expected, dropped = naive.prune_edges(X, order)
        assert_allclose(fit_sample(as_sample(X), np.array(order)).adjacency, expected, atol=1e-8)
        drops += dropped
    assert drops > 3


def test_the_vectorised_entropy_is_exact_with_an_extreme_outlier():
    x = np.random.default_rng(0).standard_t(3, size=2501)
    for u in map(naive.standardise, (x, np.r_[x, 1e6])):
        assert compute_negentropy(u, 1.0, u, 0.0) == pytest.approx(
            -naive.compute_entropy(u), rel=1e-10
        )


@few_examples
@given(st.integers(0, 10**6), st.integers(-150, 150))
def test_units_offsets_and_the_columns_order_change_nothing(seed, exponent):
    X, rng = make_random_table(seed, 100, 4), np.random.default_rng(seed)
    units, shuffle = rng.uniform(-3, 3, 4) * 10.0**exponent, rng.permutation(4)
    original, transformed = lingam(X), lingam(pd.DataFrame((X + 1000) * units)[shuffle])
    assert transformed.order == original.order
    expected = (original.adjacency * units[:, None] / units)[np.ix_(shuffle, shuffle)]
    assert_allclose(transformed.adjacency, expected, rtol=1e-6)
    assert_allclose(
        *(r.assumptions.table["gaussian_p"] for r in (original, transformed)), rtol=1e-4
    )


def test_hsic_from_features_is_that_of_the_whole_kernel_matrices():
    x, noise = np.random.default_rng(0).uniform(-1, 1, size=(2, 300))
    y = x**2 + noise
    exact = naive.compute_hsic(x, y, map(independence.estimate_bandwidth, (x, y)))
    assert independence.compute_hsic(*map(independence.compute_features, (x, y))) == pytest.approx(
        exact, rel=1e-4
    )


def test_the_test_of_residuals_holds_its_level_on_skewed_errors():
    tables = np.random.default_rng(0).exponential(size=(400, 150, 2)).cumsum(axis=2)
    p_values = [lingam(X).assumptions.table["independent_p"].min() for X in tables]
    assert 0.02 < np.mean(np.less(p_values, 0.05)) < 0.08


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        ({}, ""),
        ({"shape": 0}, "Too Gaussian"),
        ({"shape": 1, "confounding": 1, "n_rows": 2000}, "Too dependent"),
        ({"autocorrelation": 0.8}, "set a block length"),
    ],
)
def test_a_violated_assumption_is_reported(design, expected):
    notes = " ".join(lingam(simulate_causal(rng=1, **design).X).notes)
    assert expected in notes and bool(notes) == bool(expected)


def test_unordered_variables_show_the_dependence_that_left_them_so():
    result = parce_lingam(simulate_causal("pair", shape=1, confounding=1, n_rows=2000, rng=1).X)
    assert result.unordered == ["x", "y"]
    assert (result.assumptions.table["independent_p"] < 0.01).all()
    assert not result.assumptions.dependent  # no order is claimed, so none is refuted


def test_two_groups_find_the_order_more_often_than_one():
    correct_counts = np.zeros(2)
    for seed in range(200):
        data = simulate_causal("pair", n_rows=20, difference=0.0, rng=seed)
        fits = lingam(data.X[:20]), lingam(data.X, groups=data.groups)
        correct_counts += [fit.order == ["x", "y"] for fit in fits]
    assert correct_counts[1] > correct_counts[0] + 10


def test_edges_are_scored_against_a_reference_with_a_cycle():
    result = lingam(pd.DataFrame(load_reference("data"), columns=list("abcde")))
    known = [("b", "c"), ("c", "d"), ("d", "b"), ("e", "absent")]
    verdicts = result.compare(known).set_index(["cause", "effect"])["verdict"]
    assert [verdicts[e] for e in [("b", "c"), ("d", "c"), ("d", "b")]] == [
        "right",
        "reversed",
        "missed",
    ]
    assert (verdicts == "extra").sum() == 4 and len(verdicts) == 7


@pytest.mark.parametrize("shape", [-0.9, 0, 1])
def test_errors_have_scipys_generalised_normal_quantiles(shape):
    z, law = np.linspace(-3, 3, 12), stats.gennorm(2 / (1 + shape))
    assert_allclose(transform_normals(z, shape), law.ppf(special.ndtr(z)) / law.std())


@pytest.mark.parametrize("power", [1.0, 2.0, 4.0])
def test_the_mixture_kernel_is_a_log_sum_exp(power):
    (x, y), (f, g) = np.random.default_rng(0).standard_t(2, size=(2, 2, 77))
    costs = np.abs(x[:, None] - f) ** power + np.abs(y[:, None] - g) ** power
    expected = special.logsumexp(-costs, axis=1, b=1 / 77).sum()
    assert compute_mixture_log_likelihood(x, y, f, g, power) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("shape", [-1, 1])
def test_the_bayesian_direction_is_right_for_light_and_heavy_tails_and_symmetric(shape):
    X = simulate_causal("pair", shape=shape, rng=2).X
    result, mirrored = bayesian_direction(X), bayesian_direction(X[["y", "x"]] * [-3, 0.1])
    assert result.order == ["x", "y"] and result.table["probability"].max() > 0.99
    assert_allclose(result.table["log_evidence"], mirrored.table["log_evidence"][::-1])
    assert "Experimental" in repr(result)


def test_the_bayesian_evidence_on_gaussian_data_is_near_the_gaussian_likelihood():
    X = simulate_causal("pair", shape=0, rng=2).X
    z = naive.standardise(X.to_numpy())
    likelihood = stats.multivariate_normal(cov=X.corr()).logpdf(z).sum()
    assert_allclose(bayesian_direction(X).table["log_evidence"], likelihood, atol=2)


def test_the_bayesian_direction_beats_lingam_under_many_small_confounders():
    design = {"shape": 1, "confounding": 1, "n_hidden": 6, "n_rows": 1000}
    tables = [simulate_causal("pair", rng=seed, **design).X for seed in range(16)]
    bayes, original = (
        sum(m(X).order[0] == "x" for X in tables) for m in (bayesian_direction, lingam)
    )
    assert bayes >= 13 and bayes > original + 2


VALID_TABLE = simulate_causal(n_rows=60, rng=0).X


@pytest.mark.parametrize("method", [lingam, parce_lingam])
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (VALID_TABLE.assign(C=0.1), "'C' is constant"),
        (VALID_TABLE.assign(C=0.0), "'C' is constant"),
        (
            VALID_TABLE.assign(F=VALID_TABLE.A - 2 * VALID_TABLE.D + 1),
            "'A', 'D', 'F' are collinear",
        ),
        (VALID_TABLE.assign(F=VALID_TABLE.B), "'B', 'F' are collinear"),
        (VALID_TABLE.assign(C="tall"), "'C' is not numeric"),
        (
            VALID_TABLE.assign(C=VALID_TABLE.C.mask(VALID_TABLE.index == 7)),
            "'C' has a missing value in row '7'",
        ),
        (VALID_TABLE[:8], "Too few rows in the table: 8"),
        (VALID_TABLE[["A"]], "too few columns"),
        (np.ones((300, 201)), "at most 200"),
        (np.ones((5000, 200)), "at most 3,750 rows"),
    ],
)
def test_an_invalid_table_raises_a_specific_error(method, X, message):
    with pytest.raises(ValueError, match=message):
        method(X)


GROUP_LABELS = np.repeat(["well", "ill"], 30)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (VALID_TABLE, {"groups": ["a"] * 56 + ["b"] * 4}, "group 'b': 4, where at least 10"),
        (VALID_TABLE, {"groups": ["a"] * 59 + [None]}, "'groups' has a missing value in row '59'"),
        (VALID_TABLE, {"groups": GROUP_LABELS[1:]}, "one per row"),
        (VALID_TABLE, {"groups": pd.Series(GROUP_LABELS)[::-1]}, "in another order"),
        (
            VALID_TABLE.assign(C=VALID_TABLE.C.where(GROUP_LABELS == "well", 1)),
            {"groups": GROUP_LABELS},
            "'C' is constant in group 'ill'",
        ),
        (VALID_TABLE, {"block_length": 7}, "Shorten the blocks"),
    ],
)
def test_invalid_groups_and_blocks_raise_a_specific_error(X, options, message):
    with pytest.raises(ValueError, match=message):
        lingam(X, **options)


def test_discrete_and_nearly_collinear_columns_give_finite_answers():
    rng = np.random.default_rng(0)
    flag, rare, noise = rng.random(200) < 0.5, np.arange(200) == 3, rng.uniform(size=200)
    X = np.column_stack([flag, rare, flag + noise, flag + noise + 1e-4 * rng.uniform(size=200)])
    for result in (lingam(X), parce_lingam(X)):
        assert np.isfinite(result.assumptions.table[["gaussian_p", "independent_p"]]).all(axis=None)
    for pair in (X[:, :2], X[:, 2:]):
        result = bayesian_direction(pair)
        assert np.isfinite(result.table["probability"]).all() and not np.isnan(result.profile).any()


def test_a_binary_variable_is_named_as_violating_the_model():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 10, 300)
    table = pd.DataFrame({"dose": dose, "response": dose - 5 > rng.logistic(size=300)})
    assert "Binary variables cannot support an order: response." in lingam(table).notes[0]
