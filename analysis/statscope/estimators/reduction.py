"""Sliced inverse regression as a scikit-learn transformer."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from statscope.checks import FloatArray, Table
from statscope.estimators.inputs import attach_feature_names, validate_data
from statscope.reduction.moments.sir import sir


class SlicedInverseRegression(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Project X on the directions that carry its information about y.

    The scores have mean 0 and variance 1 on the training data.

    Parameters
    ----------
    n_directions, n_slices, method, alpha, ridge, n_components
        As in `statscope.sir`.

    Attributes
    ----------
    directions_ : ndarray of shape (p, d)
        Unit vectors, in the data's units.
    eigenvalues_ : ndarray
        By decreasing absolute value.
    result_ : SirResult
        With the test of dimension, the slices, and notes on any dropped columns.

    Examples
    --------
    >>> import statscope
    >>> X, y, _ = statscope.simulate_index(rng=1)
    >>> SlicedInverseRegression(1).fit_transform(X, y).shape
    (200, 1)
    """

    def __init__(
        self,
        n_directions: int | None = None,
        *,
        n_slices: int | None = None,
        method: str = "sir",
        alpha: float = 0.05,
        ridge: float = 0.0,
        n_components: int | None = None,
    ) -> None:
        self.n_directions = n_directions
        self.n_slices = n_slices
        self.method = method
        self.alpha = alpha
        self.ridge = ridge
        self.n_components = n_components

    def fit(self, X: Table, y: Table) -> Self:
        """Find the directions.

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
        values, target = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=3)
        table = attach_feature_names(self, values)
        # Validation turns a category of numbers into plain numbers, which would be sliced.
        is_category = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        response = pd.Series(target, dtype="category" if is_category else None)
        self.result_ = sir(table, response, **self.get_params())
        self.directions_, self.eigenvalues_ = self.result_.directions, self.result_.eigenvalues
        self._n_features_out = self.result_.n_directions
        return self

    def transform(self, X: Table) -> FloatArray:
        """Compute each row's scores.

        Parameters
        ----------
        X : table of shape (n, p)
            The features.

        Returns
        -------
        ndarray of shape (n, d)
        """
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        return self.result_.transform(values).to_numpy(copy=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
