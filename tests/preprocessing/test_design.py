"""Categorical predictors, and pairing by name for every kind of data frame."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_validate

import statscope as ss
import statscope_data
from statscope.estimators import IILassoRegressor, IILassoRegressorCV

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": RNG.normal(size=150),
        "region": pd.Categorical(RNG.choice([10, 20, 30], 150)),
        "dose": RNG.normal(size=150),
    }
)
y = X["age"] + 2 * (X["region"] == 20) + RNG.normal(size=150)
INDICATORS = pd.get_dummies(X, prefix_sep="=", drop_first=True, dtype=float)
PREDICTORS = {
    "robust": lambda X: ss.robust_regression(X, y).predict,
    "sparse": lambda X: ss.iilasso_path(X, y, n_lambdas=5).predict,
    "sir": lambda X: ss.sir(X, y).transform,
    "auc": lambda X: ss.generalized_auc(X, y > 1, generator="linear").score,
}


def to_polars(table):
    return pl.DataFrame({name: column.to_numpy() for name, column in table.items()})


@pytest.mark.parametrize("fit", PREDICTORS.values(), ids=PREDICTORS)
def test_a_category_becomes_indicators_for_new_rows_too(fit):
    predict, expected = fit(X), np.asarray(fit(INDICATORS)(INDICATORS))
    assert "compare each level with '10'" in " ".join(predict.__self__.notes)
    new_rows = X.astype({"region": int}).iloc[:2, ::-1]
    assert np.asarray(predict(new_rows)) == pytest.approx(expected[:2], abs=1e-4)
    with pytest.raises(ss.InputError, match="'region' has the level '40'"):
        predict(new_rows.assign(region=40))


def test_indicators_give_least_squares_coefficients():
    table = ss.robust_regression(X, y, gamma=0).table
    expected = LinearRegression().fit(INDICATORS, y).coef_
    assert table.loc[INDICATORS.columns, "coef"].tolist() == pytest.approx(expected)
    first_fit = ss.iilasso_path(X, y, unpenalized=["region"]).selected(0)
    assert set(first_fit.index) == {"region=20", "region=30"}


@pytest.mark.parametrize(
    "analyse",
    [
        ss.robust_normal,
        ss.cluster_bootstrap,
        ss.graphical_model,
        ss.lingam,
        lambda X: IILassoRegressor().fit(X, y),
    ],
)
def test_a_method_without_indicators_refuses_a_category(analyse):
    with pytest.raises(ss.InputError, match="'region' is categorical"):
        analyse(X)


@pytest.mark.parametrize("fit", PREDICTORS.values(), ids=PREDICTORS)
def test_polars_columns_are_paired_by_name(fit):
    expected = np.asarray(fit(INDICATORS)(INDICATORS))
    reversed_columns = to_polars(INDICATORS.iloc[:, ::-1])
    for fitted in (INDICATORS, to_polars(INDICATORS), to_polars(INDICATORS).lazy()):
        assert np.asarray(fit(fitted)(reversed_columns)) == pytest.approx(expected)


def test_a_polars_prediction_has_the_known_value():
    table = statscope_data.load("stackloss")
    fit = ss.robust_regression(table.iloc[:, :3], to_polars(table)["stack.loss"])
    assert fit.predict(to_polars(table.iloc[:, 2::-1]))[0] == pytest.approx(39.13, abs=0.005)


def test_other_names_or_another_order_of_positions_are_refused():
    with pytest.raises(ss.InputError, match="lacks columns that the fit used: age"):
        ss.robust_regression(X["age"], y).predict(X["dose"])
    unnamed = pd.DataFrame(INDICATORS.to_numpy())
    with pytest.raises(ss.InputError, match="in the order 3, 2, 1, 0"):
        ss.robust_regression(unnamed, y).predict(unnamed.iloc[:, ::-1])


def test_anndata_keeps_its_labels():
    anndata = pytest.importorskip("anndata")
    result = ss.cluster_bootstrap(anndata.AnnData(INDICATORS.rename(index=str)), n_resamples=5)
    assert set(result.table["members"].iloc[-1]) == set(INDICATORS)


def test_estimators_follow_scikit_learn_on_alphas_labels_and_groups():
    tuned = IILassoRegressorCV(alphas=20, correlation_penalties=[0]).fit(INDICATORS, y)
    assert len(tuned.cv_results_) == 20 and tuned.coef_.any()
    labelled = INDICATORS.set_axis([3, 2, 1, 0], axis=1)
    model = IILassoRegressor(alpha=100, unpenalized=[3]).fit(labelled, y)
    assert np.flatnonzero(model.coef_).tolist() == [0]
    estimator = IILassoRegressorCV(alphas=5, correlation_penalties=[0], cv=GroupKFold(3))
    with sklearn.config_context(enable_metadata_routing=True):
        params = {"groups": np.arange(150) // 10}
        scores = cross_validate(estimator, INDICATORS, y, cv=GroupKFold(2), params=params)
    assert (scores["test_score"] > 0.3).all()


def test_similar_labels_matter_only_in_a_column_in_use():
    rows = [
        f"{k % 7},{'case' if k % 2 else 'control'},{['Oslo', 'oslo'][k % 3 > 0]}" for k in range(30)
    ]
    table = ss.inspect_table("\n".join(["x,group,city", *rows]).encode()).table
    assert ss.generalized_auc(table[["x"]], table["group"]).case == "case"
    for analyse in (ss.sir, ss.generalized_auc):
        with pytest.raises(ss.InputError, match="similar_labels"):
            analyse(table[["x"]], ss.prepare_table(table, response="city").y)
