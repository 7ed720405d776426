"""Result classes of the robust fits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.special import stdtr, stdtrit

from statscope.checks import BoolArray, FloatArray, Levels, Table
from statscope.preprocessing.design import as_new_rows
from statscope.results import PrintableResult, format_truncated_list


@dataclass(frozen=True, repr=False, eq=False)
class RobustFit(PrintableResult):
    """The base class of `RobustNormal` and `RobustRegression`.

    Attributes
    ----------
    score : str
        The scoring rule.
    gamma : float
        The γ used: the selected value, or less than the requested one if that fit collapsed.
    contamination : float
        1 − c, the share of the data that the model does not explain. It is biased low if outliers
        overlap the clean rows, or if they inflate the scale, as under the density-power score.
    weights : ndarray of shape (n_rows,)
        From 1 at the centre to 0 at large distances. After a refit, each is 0 or 1.
    distances : ndarray of shape (n_rows,)
        Mahalanobis distances, or absolute residuals divided by the scale. They are not squared.
    outliers : ndarray of bool, of shape (n_rows,)
        The mask of the flagged rows.
    cutoff : float
        The distance above which a row is flagged.
    degrees_of_freedom : float
        Of the t distribution used for the confidence intervals.
    rows, columns : Index
        The labels of the rows, and of the variables or predictors.
    notes : tuple of str
        Warnings about the fit.

    Examples
    --------
    >>> import statscope, statscope_data
    >>> fit = statscope.robust_normal(statscope_data.load("newcomb"))
    >>> fit.row_table.columns.tolist()
    ['distance', 'weight', 'outlier']
    """

    score: str
    gamma: float
    contamination: float
    weights: FloatArray
    distances: FloatArray
    outliers: BoolArray
    cutoff: float
    degrees_of_freedom: float
    rows: pd.Index
    columns: pd.Index
    notes: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        raise NotImplementedError

    @property
    def row_table(self) -> pd.DataFrame:
        """Each row's distance, weight and flag."""
        columns = {"distance": self.distances, "weight": self.weights, "outlier": self.outliers}
        return pd.DataFrame(columns, self.rows)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        method = f"{self.score} score, γ = {self.gamma:.3g}" if self.gamma else "maximum likelihood"
        flagged = self.rows[self.outliers]
        return [
            f"{self._format_heading()} on {len(self.rows):,} rows: {method}",
            f"Estimated contamination {self.contamination:.1%}. "
            + (
                f"Outliers ({len(flagged):,}): {format_truncated_list(flagged)}."
                if len(flagged)
                else "No outliers."
            ),
            *self.notes,
        ], self.table

    def _format_heading(self) -> str:
        raise NotImplementedError

    def _compute_intervals(self, estimate: FloatArray, se: FloatArray) -> dict[str, FloatArray]:
        margin = stdtrit(self.degrees_of_freedom, 0.975) * se
        return {"se": se, "lower_95": estimate - margin, "upper_95": estimate + margin}


@dataclass(frozen=True, repr=False, eq=False)
class RobustNormal(RobustFit):
    """A robustly fitted normal distribution. It also has the attributes of `RobustFit`.

    Attributes
    ----------
    mean, se_mean : ndarray of shape (n_variables,)
        The mean and its standard error.
    cholesky : ndarray of shape (n_variables, n_variables)
        The lower triangular factor of `covariance`.

    Examples
    --------
    >>> import statscope, statscope_data
    >>> statscope.robust_normal(statscope_data.load("newcomb")).mean.round()
    array([28.])
    """

    mean: FloatArray
    se_mean: FloatArray
    cholesky: FloatArray

    @property
    def covariance(self) -> FloatArray:
        """The covariance matrix, of shape (n_variables, n_variables)."""
        return self.cholesky @ self.cholesky.T

    @property
    def sd(self) -> FloatArray:
        """The standard deviations, of shape (n_variables,)."""
        return np.hypot.reduce(self.cholesky, axis=1)

    @property
    def table(self) -> pd.DataFrame:
        """Each variable's mean, with its standard error and interval, and standard deviation."""
        columns = {
            "mean": self.mean,
            **self._compute_intervals(self.mean, self.se_mean),
            "sd": self.sd,
        }
        return pd.DataFrame(columns, self.columns)

    def distance(self, X: Table) -> FloatArray:
        """Compute the Mahalanobis distances of new rows.

        Parameters
        ----------
        X : table of shape (n_new_rows, n_variables)
            Rows with the fitted columns.

        Returns
        -------
        ndarray of shape (n_new_rows,)
            Distances, comparable with `cutoff`.
        """
        whitened = solve_triangular(
            self.cholesky, (as_new_rows(X, self.columns).values - self.mean).T, lower=True
        )
        return np.linalg.norm(whitened, axis=0)

    def density(self, X: Table) -> FloatArray:
        """Evaluate the fitted density p. The enlarged model is (1 − contamination) · p.

        Parameters
        ----------
        X : table of shape (n_new_rows, n_variables)
            Rows with the fitted columns.

        Returns
        -------
        ndarray of shape (n_new_rows,)
            The density at each row.
        """
        log_constant = np.log(np.sqrt(2 * np.pi) * self.cholesky.diagonal()).sum()
        return np.exp(-(self.distance(X) ** 2) / 2 - log_constant)

    def ellipse(self, share: float = 0.975, pair: ArrayLike = (0, 1)) -> FloatArray:
        """Compute a probability ellipse of the marginal distribution of two variables.

        Parameters
        ----------
        share : float, default 0.975
            The probability inside the ellipse.
        pair : array-like of shape (2,), default (0, 1)
            The indices of the two variables.

        Returns
        -------
        ndarray of shape (2, 101)
            Points on the ellipse.
        """
        indices, angles = np.asarray(pair), np.linspace(0, 2 * np.pi, 101)
        factor = np.linalg.qr(self.cholesky[indices].T).R.T
        circle = np.sqrt(-2 * np.log1p(-share)) * np.array([np.cos(angles), np.sin(angles)])
        return self.mean[indices, None] + factor @ circle

    def _format_heading(self) -> str:
        return "Normal model"


@dataclass(frozen=True, repr=False, eq=False)
class RobustRegression(RobustFit):
    """A robustly fitted linear model. It also has the attributes of `RobustFit`.

    Attributes
    ----------
    coef, se_coef : ndarray of shape (n_predictors,)
        The coefficients and their standard errors.
    intercept, se_intercept : float
        The intercept and its standard error.
    scale : float
        The standard deviation of the clean rows' errors.
    residuals : ndarray of shape (n_rows,)
        The response minus the prediction.
    levels : dict
        The levels of each categorical predictor, the reference level first.

    Examples
    --------
    >>> import statscope, statscope_data
    >>> stars = statscope_data.load("stars")
    >>> statscope.robust_regression(stars["log.Te"], stars["log.light"]).table.index.tolist()
    ['(intercept)', 'log.Te']
    """

    coef: FloatArray
    se_coef: FloatArray
    intercept: float
    se_intercept: float
    scale: float
    residuals: FloatArray
    levels: Levels

    @property
    def table(self) -> pd.DataFrame:
        """Each coefficient, with its standard error, interval and two-sided p-value."""
        coef, se = np.r_[self.intercept, self.coef], np.r_[self.se_intercept, self.se_coef]
        p = 2 * stdtr(self.degrees_of_freedom, -np.abs(coef / se))
        names = ["(intercept)", *self.columns]
        return pd.DataFrame({"coef": coef, **self._compute_intervals(coef, se), "p": p}, names)

    def predict(self, X: Table) -> FloatArray:
        """Predict the response of new rows.

        Parameters
        ----------
        X : table of shape (n_new_rows, n_predictors)
            Rows with the fitted columns.

        Returns
        -------
        ndarray of shape (n_new_rows,)
            The predictions.
        """
        return self.intercept + as_new_rows(X, self.columns, self.levels).values @ self.coef

    def _format_heading(self) -> str:
        return f"Regression with scale {self.scale:.4g}"
