"""Cross-validation, the L1 path and the classifier."""

import numpy as np
import pytest
from pytest import approx
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from statscope import cross_validated_auc, generalized_auc, generalized_path, simulate_markers
from statscope.compute.normal import compute_normal_density
from statscope.estimators import GeneralizedAucClassifier


def simulate_wide_markers(shift, seed=0):
    X, y = np.random.default_rng(seed).normal(size=(100, 200)), np.repeat([0, 1], 50)
    X[50:, :5] += shift
    return X, y


def test_every_method_is_refitted_as_scikit_learn_would():
    X, y = (part[30:] for part in simulate_markers(rng=4))
    result = cross_validated_auc(X, y, rng=1)
    for method, peer, error in (
        ("generalized", GeneralizedAucClassifier(), 1e-12),
        ("fisher", LinearDiscriminantAnalysis(), 1e-12),
        ("logistic-regression", LogisticRegression(C=np.inf, tol=1e-8), 0.004),
    ):
        expected = cross_val_score(peer, X, y, cv=PredefinedSplit(result.folds), scoring="roc_auc")
        assert result.fold_aucs[method].to_numpy() == approx(expected, abs=error)


def test_on_noise_only_the_training_auc_is_optimistic():
    samples, y = np.random.default_rng(0).normal(size=(40, 60, 10)), np.repeat([0, 1], 30)
    assert np.mean([generalized_auc(X, y).training_auc for X in samples]) > 0.68
    held_out = [cross_validated_auc(X, y, rng=1).cross_validated_auc for X in samples]
    assert np.mean(held_out) == approx(0.5, abs=0.04)


def test_every_fold_holds_both_groups():
    X, y = (part[:104] for part in simulate_markers(rng=1))
    assert len(cross_validated_auc(X, y, n_folds=10).fold_aucs) == 4
    with pytest.raises(ValueError, match="needs 4 of each"):
        cross_validated_auc(X[:-1], y[:-1])


def test_the_path_meets_its_optimality_conditions():
    X, y = simulate_wide_markers(0.9)
    path = generalized_path(X, y, rng=1)
    S = np.cov(X[:50].T, ddof=0) + np.cov(X[50:].T, ddof=0)
    sd = np.sqrt(S.diagonal())
    metric, Z = (S / sd / sd[:, None] + np.eye(200)) / 2, X / sd

    def compute_gradient(beta):
        slopes = compute_normal_density(np.subtract.outer(Z[50:] @ beta, Z[:50] @ beta))
        return (slopes.mean(1) @ Z[50:] - slopes.mean(0) @ Z[:50]) / 50

    largest = abs(compute_gradient(np.eye(200)[np.argmax(Z[50:].mean(0) - Z[:50].mean(0))])).max()
    for penalty, beta in zip(largest * path.penalties, path.coef * sd, strict=True):
        assert beta @ metric @ beta == approx(1)
        c = compute_gradient(beta)
        residual = c - (c @ beta - penalty * abs(beta).sum()) * metric @ beta
        assert residual[beta != 0] == approx(penalty * np.sign(beta[beta != 0]), abs=5e-4)
        assert abs(residual).max() < penalty + 5e-4
    assert (path.coef[4, :5] > 0).sum() >= 4 and np.count_nonzero(path.coef[4]) < 20
    assert "of 200 markers" in repr(path)
    with pytest.raises(ValueError, match="fixed in advance"):
        generalized_path(X, y, generator="optimal")


@pytest.mark.parametrize("statistic", ["auc", "t"])
def test_the_penalty_is_chosen_inside_each_fold(statistic):
    options = {"select": True, "statistic": statistic, "n_folds": 3, "rng": 1}
    assert cross_validated_auc(*simulate_wide_markers(0.9), **options).cross_validated_auc > 0.75
    assert cross_validated_auc(*simulate_wide_markers(0), **options).cross_validated_auc < 0.62


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("options", [{}, {"generator": "probit"}])
def test_the_classifier_passes_scikit_learns_checks(options):
    check_estimator(GeneralizedAucClassifier(**options))


def test_the_classifier_selects_among_more_markers_than_rows():
    classifier = GeneralizedAucClassifier(select=True, random_state=0).fit(
        *simulate_wide_markers(0.9)
    )
    assert classifier.score(*simulate_wide_markers(0.9, seed=1)) > 0.7
