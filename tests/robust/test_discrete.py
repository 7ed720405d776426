import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

from statscope import boltzmann_machine, boltzmann_study, empirical_localization
from statscope.robust.discrete.boltzmann import BOLTZMANN_METHODS, simulate_boltzmann


def compute_pairwise_statistics(states):
    x = np.asarray(states, float)
    pairs = itertools.combinations(range(x.shape[1]), 2)
    return np.column_stack([x, *(x[:, j] * x[:, k] for j, k in pairs)])


@pytest.mark.parametrize("method", BOLTZMANN_METHODS)
def test_a_saturated_model_has_a_closed_form(method):
    states, counts = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]), np.array([10, 25, 40, 7])
    fit = boltzmann_machine(np.repeat(states > 0, counts, axis=0), method=method)
    assert fit.theta == pytest.approx(
        compute_pairwise_statistics(states).T @ np.log(counts) / 4, abs=1e-6
    )
    assert fit.table.index.tolist() == ["0", "1", "0 × 1"]


def test_likelihood_matches_the_observed_moments():
    X, _ = simulate_boltzmann(2000, 5, rng=0)
    all_statistics = compute_pairwise_statistics(list(itertools.product([-1, 1], repeat=5)))
    p = special.softmax(all_statistics @ boltzmann_machine(X, method="likelihood").theta)
    assert p @ all_statistics == pytest.approx(
        compute_pairwise_statistics(X).mean(axis=0), abs=1e-7
    )


def test_pseudo_likelihood_is_a_stacked_logistic_regression():
    X, _ = simulate_boltzmann(500, 4, rng=0)
    changes = []
    for j in range(4):
        up, down = X.copy(), X.copy()
        up[:, j], down[:, j] = 1, -1
        changes.append(compute_pairwise_statistics(up) - compute_pairwise_statistics(down))
    reference = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10)
    reference.fit(np.vstack(changes), X.T.ravel())
    assert boltzmann_machine(X).theta == pytest.approx(reference.coef_[0], abs=1e-6)


@pytest.mark.parametrize(("a", "b"), [(1.01, 0.01), (2, -1), (1.5, 0.5)])
def test_localization_minimises_its_definition(a, b):
    X, _ = simulate_boltzmann(400, 4, rng=1)
    states, counts = np.unique(X, axis=0, return_counts=True)

    def loss(theta):
        q = np.exp(compute_pairwise_statistics(states) @ theta)
        u, v = (np.sum((counts / 400) ** power * q ** (1 - power)) for power in (a, b))
        return np.log(u) / (a - 1) + np.log(v) / (1 - b)

    best, options = optimize.minimize(loss, np.zeros(10)).x, {"alpha": a, "alpha_prime": b}
    built_in = boltzmann_machine(X, method="localization", **options)
    assert built_in.theta == pytest.approx(best, abs=1e-4)
    assert empirical_localization(X, compute_pairwise_statistics, **options).theta == pytest.approx(
        best, abs=1e-4
    )


def test_localization_accepts_scaled_statistics_and_string_states():
    counts = np.random.default_rng(0).geometric(0.5, 100_000)
    fit = empirical_localization(counts, lambda states: 1e6 * states)
    assert 1e6 * fit.theta == pytest.approx(np.log(0.5), abs=0.01)
    colours = pd.DataFrame({"colour": ["red"] * 30 + ["blue"] * 10})
    assert empirical_localization(colours, lambda s: s == "red").theta == pytest.approx(np.log(3))


def test_localization_is_efficient_with_repeated_states_and_warns_otherwise():
    table = boltzmann_study(dimensions=[8, 16], rng=0).table
    assert table.loc[8, "localization"] == pytest.approx(table.loc[8, "likelihood"], rel=0.05)
    assert table.loc[16, "localization"] > 5 * table.loc[16, "likelihood"]
    assert table["pseudo-likelihood"].tolist() == pytest.approx(table["likelihood"].tolist(), 0.05)
    assert table["likelihood"].max() < 0.012
    sparse = boltzmann_machine(simulate_boltzmann(2000, 12, rng=0)[0], method="localization")
    assert f"{sparse.seen_once:.1%} of rows" in sparse.notes[0] and "Pseudo" in repr(sparse)


def test_study_has_a_note_for_each_missing_value():
    study = boltzmann_study(60, dimensions=[16], rng=0)
    assert study.table[list(BOLTZMANN_METHODS)].isna().to_numpy().sum() == len(study.notes) > 0


def test_inestimable_models_raise_specific_errors():
    wide = np.random.default_rng(0).integers(2, size=(300, 40))
    with pytest.raises(ValueError, match="All 300 rows differ"):
        boltzmann_machine(wide, method="localization")
    with pytest.raises(ValueError, match="at most 24 variables, not 40"):
        boltzmann_machine(wide, method="likelihood")
    with pytest.raises(ValueError, match="Columns '0' and '2' never take"):
        boltzmann_machine(wide[:, [0, 1, 0]])
    with pytest.raises(ValueError, match="must take two values"):
        boltzmann_machine(wide[:, :3] + wide[:, 3:6])
    with pytest.raises(ValueError, match="statistic '1' is constant or follows"):
        empirical_localization(wide[:, :3], lambda states: states.to_numpy()[:, [0, 0]])
    never_all_equal = wide[np.ptp(wide[:, :3], axis=1) > 0, :3]
    for method in ("likelihood", "pseudo-likelihood"):
        with pytest.raises(ValueError, match="no finite estimate"):
            boltzmann_machine(never_all_equal, method=method)


@pytest.mark.parametrize("method", ["likelihood", "pseudo-likelihood"])
def test_separation_is_distinguished_from_a_rare_state(method):
    for seed in range(10):
        X = np.random.default_rng(seed).integers(2, size=(20_000, 3 + seed % 4))
        separated = X[np.ptp(X[:, :3], axis=1) > 0]
        with pytest.raises(ValueError, match="no finite estimate"):
            boltzmann_machine(separated, method=method)
        with_one_exception = np.vstack([separated, np.ones(X.shape[1])])
        assert -2.5 < boltzmann_machine(with_one_exception, method=method).theta.min() < -1.5
