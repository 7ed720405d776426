"""The robust regression and the robust normal model as scikit-learn estimators."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from statscope.checks import FloatArray, IntArray, Table, check_integer
from statscope.estimators.inputs import attach_feature_names, validate_data
from statscope.robust.degenerate import ExactFit
from statscope.robust.inference import compute_count_cutoff
from statscope.robust.robust_fit import Gamma, robust_normal, robust_regression


class _RobustEstimator(BaseEstimator):
    def __init__(
        self,
        *,
        gamma: Gamma = "auto",
        scoring_rule: str = "enlarged",
        holder_t: float = 0.5,
        refit: bool = False,
        flag: str = "fdr",
    ) -> None:
        self.gamma = gamma
        self.scoring_rule = scoring_rule
        self.holder_t = holder_t
        self.refit = refit
        self.flag = flag

    def _get_options(self) -> dict[str, Any]:
        shared = {name: getattr(self, name) for name in ("gamma", "holder_t", "refit", "flag")}
        return shared | {"score": self.scoring_rule}


class RobustRegressor(RegressorMixin, _RobustEstimator):
    """Linear regression that is robust to outliers, by `statscope.robust_regression`.

    If over half the rows lie exactly on one plane, it warns and predicts with that plane.

    Parameters
    ----------
    gamma, scoring_rule, holder_t, refit, flag
        As in `statscope.robust_regression`, where ``scoring_rule`` is called ``score``.

    Attributes
    ----------
    coef_, intercept_, scale_, contamination_, outliers_
        As in the result.
    result_ : RobustRegression or None
        None after an exact fit.

    Examples
    --------
    >>> X, y = np.split(np.random.default_rng(0).normal(size=(100, 3)), [2], axis=1)
    >>> RobustRegressor().fit(X, y.ravel()).coef_.shape
    (2,)
    """

    def fit(self, X: Table, y: Table) -> Self:
        """Fit the regression and flag its outliers.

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
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        try:
            fit = robust_regression(attach_feature_names(self, X), y, **self._get_options())
        except ExactFit as exact:
            warnings.warn(f"{exact} Predictions use that equation.", stacklevel=2)
            self.result_, self.coef_, self.intercept_ = None, exact.coef, exact.intercept
            self.scale_, self.outliers_ = 0.0, ~exact.rows
            self.contamination_ = float(self.outliers_.mean())
            return self
        self.result_, self.coef_, self.intercept_ = fit, fit.coef, fit.intercept
        self.scale_, self.outliers_ = fit.scale, fit.outliers
        self.contamination_ = fit.contamination
        return self

    def predict(self, X: Table) -> FloatArray:
        """Predict the response's mean.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_ + self.intercept_


class RobustOutlierDetector(OutlierMixin, _RobustEstimator):
    """Outlier detection by `statscope.robust_normal`, which estimates the contamination.

    Parameters
    ----------
    gamma, scoring_rule, holder_t, refit, flag
        As in `statscope.robust_normal`, where ``scoring_rule`` is called ``score``.
    min_outliers : int, default 0
        Flag at least this many of the farthest rows. With 0, the flags are exactly those of the
        result. scikit-learn's ``check_estimator`` needs 1, since it expects flags in clean data.

    Attributes
    ----------
    location_, covariance_, contamination_
        As in the result.
    offset_ : float
        Minus the Mahalanobis distance beyond which a row is an outlier.
    result_ : RobustNormal
        The library's fit.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 2))
    >>> RobustOutlierDetector().fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        *,
        gamma: Gamma = "auto",
        scoring_rule: str = "enlarged",
        holder_t: float = 0.5,
        refit: bool = False,
        flag: str = "fdr",
        min_outliers: int = 0,
    ) -> None:
        super().__init__(
            gamma=gamma, scoring_rule=scoring_rule, holder_t=holder_t, refit=refit, flag=flag
        )
        self.min_outliers = min_outliers

    def fit(self, X: Table, y: None = None) -> Self:
        """Estimate the mean, the covariance and the outlier threshold.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        X = validate_data(self, X, ensure_min_samples=2)
        min_outliers = check_integer(self.min_outliers, "min_outliers", 0, len(X) // 2)
        fit = self.result_ = robust_normal(attach_feature_names(self, X), **self._get_options())
        self.location_, self.covariance_ = fit.mean, fit.covariance
        self.contamination_, self.offset_ = fit.contamination, -fit.cutoff
        if fit.outliers.sum() < min_outliers:
            self.offset_ = -compute_count_cutoff(fit.distances, min_outliers)
        return self

    def score_samples(self, X: Table) -> FloatArray:
        """Compute minus the Mahalanobis distance of each row.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        check_is_fitted(self)
        return -self.result_.distance(validate_data(self, X, reset=False))

    def decision_function(self, X: Table) -> FloatArray:
        """Compute a score that is negative for an outlier.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self.score_samples(X) - self.offset_

    def predict(self, X: Table) -> IntArray:
        """Label each row: −1 for an outlier, and otherwise 1.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        return np.where(self.decision_function(X) < 0, -1, 1)
