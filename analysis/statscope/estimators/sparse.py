"""IILasso as scikit-learn regressors and classifiers."""

import warnings
from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from statscope.checks import FloatArray, check_number, to_pandas
from statscope.checks.tables import fill_masked
from statscope.errors import InputError
from statscope.estimators.inputs import find_binary_classes, validate_data
from statscope.sparse.path import SparsePath
from statscope.sparse.sparse_path import N_LAMBDAS, iilasso_path
from statscope.sparse.validation import CORRELATION_PENALTIES, iilasso_cv

DEFAULT_RATIO = 0.05
TOLERANCE = 1e-9


class _IILassoEstimator(BaseEstimator):
    family: ClassVar[str]

    def _prepare_inputs(
        self, X: Any, y: Any, weights: Any
    ) -> tuple[pd.DataFrame, Any, dict[str, Any]]:
        """The data, and the library's options that all four estimators share."""
        numeric, frame = self.family == "gaussian", to_pandas(X)
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2, y_numeric=numeric)
        if not numeric:
            self.classes_ = find_binary_classes(y)
        shared = ("similarity", "diagonal", "start", "standardize", "unpenalized")
        options = {name: getattr(self, name) for name in shared} | {
            "family": self.family,
            "weights": None if weights is None else fill_masked(weights),
            "tolerance": self.tol,
        }
        if not numeric:
            options["case"] = self.classes_[-1]
        # scikit-learn keeps only names that are strings, and ``unpenalized`` may hold any label.
        labels = frame.columns if isinstance(frame, pd.DataFrame) else None
        return pd.DataFrame(X, columns=labels, copy=False), y, options

    def _store_fit(self, path: SparsePath, point: int) -> Self:
        if not path.converged[point]:
            message = f"The violation is still {path.violation[point]:.2g} of alpha. Raise tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        points = point if self.family == "gaussian" else [point]
        self.coef_, self.intercept_ = path.coef[points].copy(), path.intercept[points]
        self.alpha_, self.violation_ = float(path.lambdas[point]), float(path.violation[point])
        return self

    def _compute_link(self, X: Any) -> FloatArray:
        check_is_fitted(self, "coef_")
        return validate_data(self, X, reset=False) @ self.coef_.ravel() + self.intercept_


class _FixedPenaltyEstimator(_IILassoEstimator):
    def __init__(
        self,
        alpha: float | None = None,
        *,
        correlation_penalty: float = 1.0,
        similarity: str | ArrayLike = "ratio",
        diagonal: float = 0.0,
        start: str = "lasso",
        standardize: bool = True,
        unpenalized: Sequence[Hashable] = (),
        tol: float = TOLERANCE,
    ) -> None:
        self.alpha, self.correlation_penalty = alpha, correlation_penalty
        self.similarity, self.diagonal, self.start = similarity, diagonal, start
        self.standardize, self.unpenalized, self.tol = standardize, unpenalized, tol

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model at one λ.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.
        y : column of length n
            The target, paired with ``X`` by position.
        sample_weight : array of length n, optional
            A weight of 2 counts a row twice.

        Returns
        -------
        self
        """
        X, y, options = self._prepare_inputs(X, y, sample_weight)
        options["correlation_penalty"] = self.correlation_penalty
        if self.alpha is None:
            return self._store_fit(iilasso_path(X, y, min_ratio=DEFAULT_RATIO, **options), -1)
        lambdas = np.array([check_number(self.alpha, "alpha", 1e-300)])
        if self.start == "previous":
            first = iilasso_path(X, y, n_lambdas=1, **options).lambdas[0]
            lambdas = np.geomspace(max(first, self.alpha), self.alpha, N_LAMBDAS)
        return self._store_fit(iilasso_path(X, y, lambdas=lambdas, **options), -1)


class _CrossValidatedEstimator(_IILassoEstimator):
    __metadata_request__fit = {"groups": True}  # as scikit-learn's group splitters request it

    def __init__(
        self,
        *,
        alphas: int | ArrayLike | None = None,
        correlation_penalties: Sequence[float] = CORRELATION_PENALTIES,
        cv: Any = 5,
        rule: str = "min",
        similarity: str | ArrayLike = "ratio",
        diagonal: float = 0.0,
        start: str = "lasso",
        standardize: bool = True,
        unpenalized: Sequence[Hashable] = (),
        tol: float = 1e-6,
        random_state: Any = 0,
        workers: int | None = 1,
    ) -> None:
        self.alphas, self.correlation_penalties = alphas, correlation_penalties
        self.cv, self.rule, self.random_state, self.workers = cv, rule, random_state, workers
        self.similarity, self.diagonal, self.start = similarity, diagonal, start
        self.standardize, self.unpenalized, self.tol = standardize, unpenalized, tol

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Select λ and the correlation penalty by cross-validation, and fit all the rows.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.
        y : column of length n
            The target, paired with ``X`` by position.
        sample_weight : array of length n, optional
            A weight of 2 counts a row twice.
        groups : array of length n, optional
            Rows with the same label stay in one fold.

        Returns
        -------
        self
        """
        X, y, options = self._prepare_inputs(X, y, sample_weight)
        groups = None if groups is None else np.asarray(groups)
        options["n_lambdas" if isinstance(self.alphas, Integral) else "lambdas"] = self.alphas
        result = iilasso_cv(
            X,
            y,
            correlation_penalties=self.correlation_penalties,
            folds=self._make_folds(X, y, groups),
            groups=groups,
            workers=self.workers,
            progress=False,
            rng=check_random_state(self.random_state).randint(2**31 - 1),
            **options,
        )
        choice = result.choose(self.rule)
        self.correlation_penalty_ = vars(choice.penalty)["correlation_penalty"]
        self.cv_results_ = result.curves
        return self._store_fit(choice.path, choice.point)

    def _make_folds(self, X: pd.DataFrame, y: Any, groups: Any) -> Any:
        if isinstance(self.cv, Integral):
            return self.cv
        folds, test_counts = np.zeros(len(y), int), np.zeros(len(y), int)
        splitter = check_cv(self.cv, y, classifier=self.family == "binomial")
        for fold, (train, test) in enumerate(splitter.split(X, y, groups)):
            folds[test] = fold
            test_counts[test] += len(train) + len(test) == len(y)
        if not (test_counts == 1).all():
            raise InputError(
                "cv must test each row once and train on all the others, as KFold does. "
                "For other splitters, use GridSearchCV with the plain estimator."
            )
        return folds


class _Regressor(RegressorMixin, _IILassoEstimator):
    family = "gaussian"

    def predict(self, X: Any) -> FloatArray:
        """Predict the response's mean.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self._compute_link(X)


class _Classifier(ClassifierMixin, _IILassoEstimator):
    family = "binomial"

    def decision_function(self, X: Any) -> FloatArray:
        """Compute the log odds of ``classes_[1]``.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self._compute_link(X)

    def predict_proba(self, X: Any) -> FloatArray:
        """Compute the probability of each class.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n, 2)
        """
        return expit(np.outer(self._compute_link(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        """Predict the more probable class.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n,)
        """
        is_case = self._compute_link(X) > 0
        return self.classes_[is_case.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class IILassoRegressor(_Regressor, _FixedPenaltyEstimator):
    """Linear IILasso at one λ.

    Parameters
    ----------
    alpha : float, optional
        λ, named as in scikit-learn's Lasso. By default 0.05 of the λ at which the first variable
        enters.
    correlation_penalty, similarity, diagonal, start, standardize, unpenalized
        As in `statscope.iilasso_path`.
    tol : float, default 1e-9
        The allowed violation of stationarity, as a fraction of λ.

    Attributes
    ----------
    coef_, intercept_
        The fit, in the data's units.
    alpha_, violation_ : float
        Its λ, and its violation of stationarity.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> IILassoRegressor().fit(X, y).coef_.shape
    (20,)
    """


class IILassoClassifier(_Classifier, _FixedPenaltyEstimator):
    """Logistic IILasso for two classes, at one λ.

    Parameters
    ----------
    alpha : float, optional
        λ, named as in scikit-learn's Lasso. By default 0.05 of the λ at which the first variable
        enters.
    correlation_penalty, similarity, diagonal, start, standardize, unpenalized
        As in `statscope.iilasso_path`.
    tol : float, default 1e-9
        The allowed violation of stationarity, as a fraction of λ.

    Attributes
    ----------
    coef_, intercept_
        The fit, in the data's units.
    alpha_, violation_ : float
        Its λ, and its violation of stationarity.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> IILassoClassifier().fit(X, y > 0).predict_proba(X).shape
    (50, 2)
    """


class IILassoRegressorCV(_Regressor, _CrossValidatedEstimator):
    """Linear IILasso, with λ and the correlation penalty chosen by `statscope.iilasso_cv`.

    Parameters
    ----------
    alphas : int or array, optional
        The values of λ, or their number; by default 100.
    correlation_penalties, similarity, diagonal, start, standardize, unpenalized
        As in `statscope.iilasso_cv`.
    cv : int or splitter, default 5
        The number of shuffled folds, or a splitter that tests each row once.
    rule : {"min", "1se"}, default "min"
        See `statscope.SparseCV.choose`.
    tol : float, default 1e-6
        The allowed violation of stationarity, as a fraction of λ.
    random_state : int or RandomState, default 0
        The seed of the folds.
    workers : int or None, default 1
        The number of threads; None uses all cores.

    Attributes
    ----------
    coef_, intercept_
        The fit, in the data's units.
    alpha_, violation_ : float
        Its λ, and its violation of stationarity.
    correlation_penalty_ : float
        The selected correlation penalty.
    cv_results_ : DataFrame
        The error at each penalty and λ.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> IILassoRegressorCV(alphas=10).fit(X, y).cv_results_.shape[0]
    60
    """


class IILassoClassifierCV(_Classifier, _CrossValidatedEstimator):
    """Logistic IILasso for two classes, tuned by cross-validated deviance.

    Parameters
    ----------
    alphas : int or array, optional
        The values of λ, or their number; by default 100.
    correlation_penalties, similarity, diagonal, start, standardize, unpenalized
        As in `statscope.iilasso_cv`.
    cv : int or splitter, default 5
        The number of shuffled folds, or a splitter that tests each row once.
    rule : {"min", "1se"}, default "min"
        See `statscope.SparseCV.choose`.
    tol : float, default 1e-6
        The allowed violation of stationarity, as a fraction of λ.
    random_state : int or RandomState, default 0
        The seed of the folds.
    workers : int or None, default 1
        The number of threads; None uses all cores.

    Attributes
    ----------
    coef_, intercept_
        The fit, in the data's units.
    alpha_, violation_ : float
        Its λ, and its violation of stationarity.
    correlation_penalty_ : float
        The selected correlation penalty.
    cv_results_ : DataFrame
        The error at each penalty and λ.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> IILassoClassifierCV(alphas=10).fit(X, y > 0).classes_.tolist()
    [False, True]
    """
