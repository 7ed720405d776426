import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import ndtr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from statscope import UFunction, generalized_auc, generalized_t, simulate_markers
from statscope.discriminant.generators import (
    FIXED_GENERATORS,
    LEARNT_GENERATORS,
    make_fixed_generator,
)
from statscope.discriminant.inputs import suggest_case_labels
from statscope.discriminant.kernels import add_gram
from statscope.discriminant.optimization import normalize_vector
from statscope.discriminant.pairs import AucObjective

REFERENCE = Path(__file__).parent / "reference"
OPTIMA = json.loads((REFERENCE / "mixture_optimum.json").read_text())
X = pd.read_csv(REFERENCE / "mixture.csv")
y = X.pop("y")
FITS = {"generalized_auc": generalized_auc, "generalized_t": generalized_t}
both_statistics = pytest.mark.parametrize("fit", FITS.values())


@pytest.mark.parametrize(("name", "generator"), [(n, g) for n in OPTIMA for g in OPTIMA[n]])
def test_optima_match_r(name, generator):
    expected, generator = OPTIMA[name][generator], generator.split("_")[0]
    tight = FITS[name](X, y, generator=generator, tolerance=1e-8)
    assert tight.coef == approx(expected["beta"], abs=1e-6)
    assert tight.objective == approx(expected["objective"], abs=1e-6)
    assert tight.training_auc == approx(expected["empirical_auc"])
    assert FITS[name](X, y, generator=generator).coef == approx(expected["beta"], abs=3e-4)


@given(st.integers(0, 999), st.sampled_from(["probit", "logistic", "sigmoid"]), st.floats(-30, 30))
def test_the_grid_equals_the_sum_over_pairs(seed, name, outlier):
    rng, U = np.random.default_rng(seed), make_fixed_generator(name)
    controls, cases = rng.normal(size=40), np.append(rng.normal(1, size=25), outlier)
    pairs, differences = AucObjective(controls, cases, U), np.subtract.outer(cases, controls)
    assert pairs.value == approx(U(differences).mean(), abs=1e-5)
    for order, error in ((1, 5e-5), (2, 5e-3)):
        direct = U.derivative(differences, order)
        assert pairs.compute_case_derivatives(order) == approx(direct.mean(1), abs=error)
        assert pairs.compute_control_derivatives(order) == approx(direct.mean(0), abs=error)
        assert pairs.compute_case_derivatives(order, controls) == approx(
            direct @ controls / 40, abs=error
        )


@both_statistics
def test_a_users_generator_needs_no_derivative(fit):
    expected = fit(X, y, generator="probit")
    for custom in (ndtr, UFunction(ndtr, scale=0.2)):
        assert fit(X, y, generator=custom).table.to_numpy() == approx(expected.table, abs=1e-3)
    with pytest.raises(ValueError, match="not finite at -"):
        fit(X, y, generator=lambda w: np.where(w < 0, np.nan, w))
    with pytest.raises(ValueError, match="U of each element"):
        fit(X, y, generator=np.sum)


@both_statistics
@pytest.mark.parametrize("generator", LEARNT_GENERATORS)
def test_a_learnt_slope_is_the_derivative(fit, generator):
    U, w = fit(X, y, generator=generator).generator, np.linspace(-3, 6, 5000)
    assert U.derivative(w) == approx(UFunction(U).derivative(w), abs=1e-4)


def test_the_quadratic_gives_fishers_direction():
    fisher = normalize_vector(LinearDiscriminantAnalysis().fit(X, y).coef_[0])
    result = generalized_t(X, y, generator="quadratic")
    assert normalize_vector(result.coef) == approx(fisher, abs=1e-6)
    again = generalized_t(X, y, generator=result.generator, tolerance=1e-7)  # from another start
    assert normalize_vector(again.coef) == approx(fisher, abs=1e-5)


def test_multistart_escapes_a_local_minimum():
    # -E(D - c)²/2 is greatest where the mean difference is c.
    result = generalized_auc(X, y, generator="quadratic", centre=0.5)
    assert result.objective == approx(-0.5, abs=1e-6)


def test_a_sharp_sigmoid_gets_several_starts():
    gains, options = [], {"generator": "sigmoid", "width": 0.02}
    for data in (simulate_markers(n=25, rng=seed) for seed in range(8)):
        one = generalized_auc(*data, n_starts=1, **options)
        gains.append(generalized_auc(*data, **options).objective - one.objective)
    assert min(gains) >= 0 and max(gains) > 1e-3


@both_statistics
@given(st.integers(0, 999), st.sampled_from(FIXED_GENERATORS + LEARNT_GENERATORS))
def test_scores_ignore_units_offsets_and_row_order(fit, seed, generator):
    rng = np.random.default_rng(seed)
    transformed = (X @ np.triu(rng.uniform(1, 2, (3, 3))) + [0, 1e6, 0]) * 10.0 ** rng.integers(
        -9, 9, 3
    )
    order = rng.permutation(len(y))
    result = fit(transformed.iloc[order], y.iloc[order], generator=generator).score(transformed)
    assert result.to_numpy() == approx(fit(X, y, generator=generator).score(X), abs=0.01)


def test_the_case_is_stated_and_chosen():
    words = y.map({0: "well", 1: "ill"})
    with pytest.raises(ValueError, match="Say which is the case"):
        generalized_auc(X, y.map({0: "left", 1: "right"}))
    assert generalized_auc(X, words).case == "ill"
    ill, well = (generalized_auc(X, words, case=c, generator="probit") for c in ("ill", "well"))
    assert ill.coef == approx(-well.coef, abs=1e-5)
    assert "50 cases ('ill')" in repr(ill) and "Training AUC" in repr(ill)
    assert not hasattr(ill, "auc") and not hasattr(ill.training_roc, "interval")
    assert generalized_auc(X, y == 1).case is True
    assert suggest_case_labels(words) == ("well", "ill")
    assert suggest_case_labels(["case", "case", "control"]) == ("control", "case")


@pytest.mark.parametrize(
    ("markers", "labels", "message"),
    [
        (X, y * 0, "Column 'y' has only one class"),
        (X, np.arange(120) % 3, r"3 different values \(0, 1, 2\)"),
        (X, y.where(y.index != 7), "missing value in row '7'"),
        (X, y[:50:-1], "69 values, but X has 120 rows"),
        (X, y[::-1], "in another order"),
        (X, np.arange(120) == 0, "at least 2 rows"),
        (X.assign(leak=y), y, "'leak' is constant within each group"),
        (X.assign(leak=X.x1 + y), y, "'leak' is a linear combination .* separates them"),
        (X.assign(big=X.x1**2 * 1e200), y, "'big' .* Change its units"),
        (X * 0, y, "Every column is constant"),
        (np.eye(120), y, "at most 118, or select markers"),
        (np.eye(120, 4001), y, "at most 4,000"),
    ],
)
def test_bad_input_is_named(markers, labels, message):
    with pytest.raises(ValueError, match=message):
        generalized_auc(markers, labels)


@both_statistics
def test_redundant_columns_are_left_out_by_name(fit):
    result = fit(X.assign(one=0.1, total=X.x1 + X.x2), y, generator="logistic")
    assert result.coef == approx([*fit(X, y, generator="logistic").coef, 0, 0])
    assert "left out: one." in result.notes[0] and "earlier ones: total." in result.notes[1]
    with pytest.raises(ValueError, match="'spike' is constant among the controls"):
        generalized_t(X.assign(spike=y * X.x2), y)


@both_statistics
@pytest.mark.parametrize("generator", FIXED_GENERATORS + LEARNT_GENERATORS)
def test_separation_and_outliers_are_noted_and_one_marker_keeps_its_sign(fit, generator):
    separated = fit(X.assign(x1=X.x1 + 1000 * y), y, generator=generator)
    assert separated.training_auc == 1 and "perfectly" in " ".join(separated.fit_notes)
    with_outlier = X.assign(x2=X.x2.where(X.index != 100, 1e6))
    assert (
        "Row '100' holds 1e+06 in column 'x2'"
        in fit(with_outlier, y, generator=generator).fit_notes[0]
    )
    assert fit(-X.x1, y, generator=generator).coef[0] < 0


def test_notes_report_flat_objectives_and_missing_standard_errors():
    hidden = simulate_markers(n=2000, shape="hidden", control_share=0, rng=1)
    assert "H is near zero" in repr(generalized_t(*hidden, generator="probit"))
    assert not generalized_t(*hidden, generator="linear").notes
    wide = simulate_markers(n=15, n_markers=25, rng=1)
    assert "no standard errors" in repr(generalized_auc(*wide))


def test_a_table_changed_after_the_fit_is_noticed():
    values = np.ascontiguousarray(X)
    result = generalized_auc(values, y)
    values *= 2
    with pytest.raises(ValueError, match="changed in place"):
        _ = result.table


@both_statistics
@pytest.mark.parametrize("columns", [["x1", "x2"], ["x1", "x2", "x3"]])
def test_the_fit_maximises_the_objective_in_its_plane(fit, columns):
    result = fit(X[columns], y, generator="probit")
    assert result.plane.angles[result.plane.objective.argmax()] == result.plane.fitted
    assert result.plane.objective.max() == approx(result.objective)
    assert result.score(X.iloc[:, ::-1]).equals(result.score(X[columns]))


def test_gram_matches_numpy():
    rows, gram = np.random.default_rng(0).normal(size=(7, 4)), np.ones((4, 4))
    add_gram(rows, gram)
    np.testing.assert_allclose(np.triu(gram), np.triu(1 + rows.T @ rows))
