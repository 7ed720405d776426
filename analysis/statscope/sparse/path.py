"""The result of a regularisation path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import (
    BoolArray,
    FloatArray,
    IntArray,
    Table,
    check_integer,
    check_number,
)
from statscope.preprocessing.design import (
    as_new_rows,
)
from statscope.results import PrintableResult
from statscope.sparse.design import StandardizedDesign
from statscope.sparse.marginal import compute_marginal_slopes
from statscope.sparse.penalties import Penalty

CLOSE_CORRELATION = 0.8
MAX_LISTED_CORRELATES = 5


@dataclass(frozen=True, repr=False, eq=False)
class SparsePath(PrintableResult):
    """A fit for each λ, from `iilasso_path` or `sparse_path`.

    Attributes
    ----------
    lambdas : ndarray of shape (L,)
        Decreasing. Paths can be discontinuous, so do not interpolate between them.
    coef : ndarray of shape (L, p)
        In the data's units.
    intercept : ndarray of shape (L,)
        In the response's units, or log odds.
    violation : ndarray of shape (L,)
        The largest violation of the stationarity conditions, as a fraction of λ.
    converged : ndarray of bool, of shape (L,)
        Whether the violation is within the tolerance, and the coefficients do not diverge.
    separated : ndarray of bool, of shape (L,)
        Whether a logistic fit classifies every row correctly.
    penalty : Penalty
        The penalty that was fitted.
    design : StandardizedDesign
        The validated data, with their means and scales.
    notes : tuple of str
        Warnings about the data and the fit.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.iilasso_path(X, y).selected(40).index.tolist()
    ['x1', 'x11']
    """

    lambdas: FloatArray
    coef: FloatArray
    intercept: FloatArray
    violation: FloatArray
    converged: BoolArray
    separated: BoolArray
    penalty: Penalty
    design: StandardizedDesign
    notes: tuple[str, ...]

    @property
    def variables(self) -> pd.Index:
        return self.design.problem.X.columns

    @cached_property
    def size(self) -> IntArray:
        """The number of nonzero coefficients at each λ."""
        return np.count_nonzero(self.coef, axis=1)

    @cached_property
    def entered(self) -> IntArray:
        """The indices of the variables that are selected at any λ."""
        return np.flatnonzero(self.coef.any(axis=0))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Coefficient times standard deviation, by λ, for the variables that ever enter."""
        values = self.coef[:, self.entered] * self.design.scale[self.entered]
        return pd.DataFrame(values, self.table.index, self.variables[self.entered])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each λ."""
        columns = {"lambda": self.lambdas, "size": self.size, "violation": self.violation}
        return pd.DataFrame(columns | {"converged": self.converged}).rename_axis("point")

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        n, p = self.design.problem.X.values.shape
        model = "logistic" if self.design.problem.logistic else "linear"
        title = f"{self.penalty.name} path, {model} model: {n:,} rows, {p:,} variables"
        return [title, *self.notes], self.table.iloc[:: max(1, len(self.lambdas) // 10)]

    def nearest(self, lam: float) -> int:
        """Find the λ closest to a value, on a log scale.

        Parameters
        ----------
        lam : float
            A positive value.

        Returns
        -------
        int
            An index into ``lambdas``.
        """
        return int(np.abs(np.log(self.lambdas) - np.log(check_number(lam, "lam", 1e-300))).argmin())

    def support(self, point: int) -> IntArray:
        """Get the indices of the selected variables.

        Parameters
        ----------
        point : int
            An index into ``lambdas``.

        Returns
        -------
        ndarray of int
        """
        count = len(self.lambdas)
        return np.flatnonzero(self.coef[check_integer(point, "point", -count, count - 1)])

    def correlations(self, point: int) -> pd.DataFrame:
        """Compute the correlation matrix of the selected variables.

        Parameters
        ----------
        point : int
            An index into ``lambdas``.

        Returns
        -------
        DataFrame
        """
        names = self.variables[support := self.support(point)]
        return pd.DataFrame(self.design.compute_correlations(support), names, names)

    def largest_correlation(self, point: int) -> float:
        """Compute the largest absolute correlation between two selected variables.

        Parameters
        ----------
        point : int
            An index into ``lambdas``.

        Returns
        -------
        float
            0 if fewer than two are selected.
        """
        magnitudes = np.abs(self.design.compute_correlations(self.support(point)))
        return float(np.triu(magnitudes, 1).max(initial=0))

    def selected(self, point: int, *, close: float = CLOSE_CORRELATION) -> pd.DataFrame:
        """Tabulate the selected variables, the largest effect first.

        Parameters
        ----------
        point : int
            An index into ``lambdas``.
        close : float, default 0.8
            The absolute correlation from which an unselected variable is listed.

        Returns
        -------
        DataFrame
            ``coef`` and ``slope_alone`` (from a univariate model) are per unit; ``effect`` and
            ``effect_alone`` are per standard deviation. ``left_out`` names the most correlated
            unselected variables, and ``n_left_out`` counts them all. A variable that alone
            separates the classes has an infinite slope.
        """
        design, support = self.design, self.support(point)
        coef, scale = self.coef[point, support], design.scale[support]
        slopes = compute_marginal_slopes(design, support)
        left_out = self._list_unselected_correlates(support, check_number(close, "close", 0.01, 1))
        table = pd.DataFrame(
            {
                "coef": coef,
                "effect": coef * scale,
                "slope_alone": slopes / scale,
                "effect_alone": slopes,
                "n_left_out": np.array([count for count, _ in left_out], int),
                "left_out": pd.array([text for _, text in left_out], "str"),
            },
            self.variables[support].rename("variable"),
        )
        return table.iloc[np.argsort(-np.abs(coef * scale), kind="stable")]

    def _list_unselected_correlates(self, support: IntArray, close: float) -> list[tuple[int, str]]:
        correlates, columns = [], self.design.columns32
        for block in np.array_split(support, 1 + len(support) // 64):
            correlations = columns[block] @ columns.T
            correlations[:, support] = 0
            for row in correlations:
                others = np.flatnonzero(np.abs(row) >= close - 1e-6)
                closest = others[
                    np.argsort(-np.abs(row[others]), kind="stable")[:MAX_LISTED_CORRELATES]
                ]
                text = ", ".join(f"{self.variables[j]} ({row[j]:.2f})" for j in closest)
                omitted_count = len(others) - len(closest)
                correlates.append(
                    (len(others), text + f" and {omitted_count:,} more" * bool(omitted_count))
                )
        return correlates

    def link(self, values: FloatArray) -> FloatArray:
        """Compute the linear predictor, without validating the input.

        Parameters
        ----------
        values : ndarray of shape (m, p)
            Rows in the order of `variables`.

        Returns
        -------
        ndarray of shape (m, L)
        """
        return values[:, self.entered] @ self.coef[:, self.entered].T + self.intercept

    def predict(self, X: Table) -> FloatArray:
        """Predict the response's mean, or the probability of the case, at each λ.

        Parameters
        ----------
        X : table of shape (m, p)
            New rows. A data frame's columns are matched by name.

        Returns
        -------
        ndarray of shape (m, L)
        """
        values = as_new_rows(X, self.variables, self.design.problem.X.levels).values
        return self.design.problem.apply_inverse_link(self.link(values))
