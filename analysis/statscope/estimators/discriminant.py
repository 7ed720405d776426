"""The generalized AUC and t-statistic as a scikit-learn classifier."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from statscope.checks import FloatArray, Table
from statscope.discriminant.evaluation.roc import roc
from statscope.discriminant.generalized_auc import fit_sample
from statscope.discriminant.generators import GeneratorChoice
from statscope.discriminant.inputs import read_labelled_markers
from statscope.discriminant.path import DiscriminantPath, select_markers
from statscope.discriminant.result import DiscriminantResult
from statscope.discriminant.sample import build_sample
from statscope.estimators.inputs import attach_feature_names, find_binary_classes, validate_data


class GeneralizedAucClassifier(ClassifierMixin, BaseEstimator):
    """A linear classifier of two classes, thresholded at Youden's point of the training scores.

    The case is ``classes_[1]``, as everywhere in scikit-learn.

    Parameters
    ----------
    generator, statistic, width, centre, select, n_folds
        As in `statscope.cross_validated_auc`.
    random_state : int or RandomState, optional
        The seed of the folds, with ``select``.

    Attributes
    ----------
    coef_ : ndarray of shape (1, p)
        The direction, in the data's units.
    intercept_ : ndarray of shape (1,)
        Minus the threshold.
    result_ : DiscriminantResult, or DiscriminantPath with ``select``
        The library's fit.

    Examples
    --------
    >>> import statscope
    >>> GeneralizedAucClassifier().fit(*statscope.simulate_markers(rng=1)).coef_.shape
    (1, 5)
    """

    def __init__(
        self,
        generator: GeneratorChoice | None = None,
        *,
        statistic: str = "auc",
        width: float = 0.25,
        centre: float | None = None,
        select: bool = False,
        n_folds: int = 5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.generator = generator
        self.statistic = statistic
        self.width = width
        self.centre = centre
        self.select = select
        self.n_folds = n_folds
        self.random_state = random_state

    def fit(self, X: Table, y: Table) -> Self:
        """Find the direction and the threshold.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.
        y : column of length n
            The target, paired with ``X`` by position.

        Returns
        -------
        self
        """
        values, target = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        self.classes_ = find_binary_classes(target)
        table = attach_feature_names(self, values.copy())  # the result reads it later
        sample = build_sample(
            *read_labelled_markers(table, target, self.classes_[-1]), self.statistic
        )
        self.result_: DiscriminantResult | DiscriminantPath
        if self.select:
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            self.result_ = select_markers(
                sample, self.generator or "probit", seed, self.n_folds,
                width=self.width, centre=self.centre,
            )  # fmt: skip
            coef = self.result_.best_coef
        else:
            generator = self.generator or "optimal"
            self.result_ = fit_sample(sample, generator, width=self.width, centre=self.centre)
            coef = self.result_.coef
        threshold = roc(values @ coef, sample.groups.is_case).curve.youden.threshold
        self.coef_, self.intercept_ = coef[None], np.array([-threshold])
        return self

    def decision_function(self, X: Table) -> FloatArray:
        """Compute each row's score minus the threshold: positive for ``classes_[1]``.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        return values @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: Table) -> np.ndarray:
        """Predict each row's class.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        is_case = self.decision_function(X) > 0
        return self.classes_[is_case.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
