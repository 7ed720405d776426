import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import statscope_data
from statscope import robust_normal, robust_regression
from statscope.estimators import RobustOutlierDetector, RobustRegressor


@pytest.mark.filterwarnings("ignore:.*Predictions use that equation")
@parametrize_with_checks([RobustRegressor(), RobustOutlierDetector(min_outliers=1)])
def test_estimators_pass_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("flag", ["fdr", "quantile", "count"])
def test_estimators_agree_with_the_functions(flag):
    stars, options = statscope_data.load("stars"), {"gamma": 0.5, "flag": flag}
    X, y = stars[["log.Te"]], stars["log.light"]
    expected = robust_regression(X, y, **options).predict(X)
    assert RobustRegressor(**options).fit(X, y).predict(X) == pytest.approx(expected)
    flags = RobustOutlierDetector(**options).fit_predict(stars) == -1
    assert (flags == robust_normal(stars, **options).outliers).all()


def test_clean_data_get_only_min_outliers_flags():
    X = np.random.default_rng(0).uniform(size=(200, 2))
    assert (RobustOutlierDetector(min_outliers=1).fit_predict(X) == -1).sum() == 1
    assert (RobustOutlierDetector().fit_predict(X) == 1).all()


def test_regressor_predicts_from_an_exact_fit_and_warns():
    X = np.arange(20.0)[:, None]
    with pytest.warns(UserWarning, match="in 19 of 20 rows"):
        model = RobustRegressor().fit(X, np.r_[2 * X[:-1, 0] + 1, 0])
    assert model.predict([[100]]) == pytest.approx(201)
    assert (model.scale_, model.contamination_) == (0, 0.05)
