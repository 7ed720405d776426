import numpy as np
import pytest

from statscope import generalized_auc, iilasso_path
from statscope.estimators import IILassoClassifier
from statscope.preprocessing.classes import find_case, order_classes

EVIDENT = [
    (0, 1),
    (9, 10),
    (False, True),
    ("control", "case"),
    ("No", "Yes"),
    ("Healthy", "AD"),
    ("stable", "Died"),
    ("no relapse", "early relapse"),
    ("non-responder", "responder"),
    ("unexposed", "exposed"),
    ("normal", "abnormal"),
]


@pytest.mark.parametrize(("control", "case"), EVIDENT)
def test_every_method_picks_the_same_case(control, case):
    assert find_case([control, case]) == find_case([case, control]) == case
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = [case if value > 0 else control for value in X[:, 0] + np.cos(np.arange(60))]
    assert generalized_auc(X, y, generator="linear").case == case
    assert iilasso_path(X, y, family="binomial", n_lambdas=3).coef[-1, 0] > 0
    assert IILassoClassifier().fit(X, y).score(X, y) > 0.7


def test_neutral_labels_go_by_their_spelling():
    assert find_case(["ALL", "AML"]) is None
    assert order_classes(["AML", "ALL"]) == order_classes(["ALL", "AML"]) == ("ALL", "AML")
