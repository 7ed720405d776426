import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from sklearn.utils.estimator_checks import check_estimator

import statscope
from statscope.estimators import (
    IILassoClassifier,
    IILassoClassifierCV,
    IILassoRegressor,
    IILassoRegressorCV,
)
from tests.sparse.references import read_data


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "kind", [IILassoRegressor, IILassoClassifier, IILassoRegressorCV, IILassoClassifierCV]
)
def test_scikit_learns_checks(kind):
    check_estimator(kind())


@pytest.mark.parametrize("start", ["lasso", "previous"])
def test_an_estimator_gives_the_paths_fit(start):
    X, y = read_data("binomial")
    labels, options = y.map({0: "no", 1: "yes"}), {"start": start, "unpenalized": [X.columns[1]]}
    path = statscope.iilasso_path(X, y, family="binomial", min_ratio=0.03, **options)
    model = IILassoClassifier(path.lambdas[-1], **options).fit(X, labels)
    assert_allclose(model.predict_proba(X)[:, 1], path.predict(X)[:, -1], atol=1e-5)


def test_splitters_become_folds():
    X, y = read_data("gaussian")
    groups = np.arange(60) % 3
    model = IILassoRegressorCV(cv=GroupKFold(3), rule="1se").fit(X, y, groups=groups)
    choice = statscope.iilasso_cv(X, y, folds=groups).choose("1se")
    assert_allclose(model.predict(X), choice.predict(X))
    assert model.correlation_penalty_ == choice.penalty.correlation_penalty
    with pytest.raises(ValueError, match="test each row once"):
        IILassoRegressorCV(cv=TimeSeriesSplit()).fit(X, y)
