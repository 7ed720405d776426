import pandas as pd
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from statscope import sir
from statscope.estimators.reduction import SlicedInverseRegression


@parametrize_with_checks([SlicedInverseRegression(), SlicedInverseRegression(method="save")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_gives_the_scores_of_sir(athletes):
    X, y = athletes
    for response in (y, pd.qcut(y, 20, labels=False).astype("category")):
        scores = (
            SlicedInverseRegression(2).set_output(transform="pandas").fit_transform(X, response)
        )
        assert scores.index.equals(X.index)
        assert_allclose(scores, sir(X, response, n_directions=2).scores, atol=1e-10)


def test_classifies_text_labels_in_a_pipeline(penguins):
    pipeline = make_pipeline(SlicedInverseRegression(2), KNeighborsClassifier())
    assert cross_val_score(pipeline, *penguins).mean() > 0.97
