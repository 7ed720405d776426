"""The result of `sir`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, Levels, Table
from statscope.errors import InputError
from statscope.preprocessing.design import (
    as_new_rows,
)
from statscope.reduction.moments.matrices import Spectrum
from statscope.reduction.moments.slicing import Slices
from statscope.reduction.response import Response
from statscope.reduction.subspaces import get_direction_names
from statscope.results import PrintableResult, format_truncated_list

METHOD_NAMES = {
    "sir": "SIR",
    "save": "SAVE",
    "directional": "Directional regression",
    "phd": "pHd",
    "phdy": "pHd of the response",
}


@dataclass(frozen=True, repr=False, eq=False)
class SirResult(PrintableResult):
    """Directions that carry the information about a response, from `sir`.

    Attributes
    ----------
    method, alpha
        As given to `sir`.
    directions : ndarray of shape (p, d)
        In the data's units, at length 1, with the largest absolute entry positive. They are not
        orthogonal; their scores are uncorrelated. The `dropped` columns have zeros.
    eigenvalues : ndarray
        All of them, by decreasing absolute value.
    leading_scores : ndarray
        `scores`, with a second column for plots if a second direction is identified.
    score_weights : ndarray
        ``leading_scores`` is ``(X - mean) @ score_weights``.
    mean, sd : ndarray of shape (p,)
        The variables' moments.
    response : Response
        The validated response.
    slices : Slices or None
        None for pHd, which does not slice.
    spectrum : Spectrum
        The eigendecomposition, with the statistics of the test of dimension.
    variables, levels, rows
        The column labels, the levels of categorical columns, and the row labels.
    used : ndarray of int
        The indices of the columns that are neither constant nor collinear.
    notes : tuple of str
        Warnings about the data and the fit.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> statscope.sir(X, y).scores.shape
    (200, 1)
    """

    method: str
    directions: FloatArray
    eigenvalues: FloatArray
    leading_scores: FloatArray
    score_weights: FloatArray
    mean: FloatArray
    sd: FloatArray
    response: Response
    slices: Slices | None
    spectrum: Spectrum
    alpha: float
    variables: pd.Index
    levels: Levels
    rows: pd.Index
    used: np.ndarray
    notes: tuple[str, ...]

    @property
    def n_directions(self) -> int:
        return self.directions.shape[1]

    @property
    def dropped(self) -> pd.Index:
        return self.variables.delete(self.used)

    @property
    def table(self) -> pd.DataFrame:
        """The directions, with a row per variable."""
        return pd.DataFrame(self.directions, self.variables, get_direction_names(self.n_directions))

    @property
    def scores(self) -> pd.DataFrame:
        """Each row's position along the directions, with mean 0 and variance 1."""
        scores = self.leading_scores[:, : self.n_directions]
        return pd.DataFrame(scores, self.rows, get_direction_names(self.n_directions))

    @property
    def loadings(self) -> FloatArray:
        """The change in each leading score per standard deviation of each variable."""
        return self.score_weights * self.sd[:, None]

    def nearest_loadings(self, truth: FloatArray) -> FloatArray:
        """Project each column of `loadings` on the true span, keeping its length.

        Parameters
        ----------
        truth : ndarray of shape (p, k)
            The true directions.

        Returns
        -------
        ndarray
            Of the shape of `loadings`.
        """
        basis = np.linalg.qr(truth * self.sd[:, None]).Q
        nearest = basis @ (basis.T @ self.loadings)
        return nearest * np.linalg.norm(self.loadings, axis=0) / np.linalg.norm(nearest, axis=0)

    @property
    def test(self) -> pd.DataFrame:
        """The χ² test that there are only d directions, for normal predictors. It may be empty."""
        spectrum = self.spectrum
        columns = {
            "statistic": spectrum.statistics,
            "df": spectrum.df,
            "p_value": spectrum.p_values,
        }
        return pd.DataFrame(columns).rename_axis("d")

    @property
    def dimension(self) -> int | None:
        """The first d that the test does not reject at ``alpha``; None where there is no test."""
        return self.spectrum.estimate_dimension(self.alpha)

    @property
    def slice_table(self) -> pd.DataFrame:
        """Each slice's size, its class or range of the response, and its mean leading scores."""
        if self.slices is None:
            raise InputError("pHd does not slice the response. Use another method to see slices.")
        slices, classes = self.slices, self.response.classes
        table = pd.DataFrame({"size": slices.sizes}, np.arange(1, len(slices) + 1))
        if classes is None:
            table["lowest"], table["highest"] = slices.lowest, slices.highest
            table["mean"] = slices.compute_means(self.response.values[:, None])[:, 0]
        else:
            table["class"] = classes
        means = slices.compute_means(self.leading_scores)
        table[get_direction_names(means.shape[1])] = means
        return table.rename_axis("slice")

    def transform(self, X: Table) -> pd.DataFrame:
        """Compute the scores of new rows.

        Parameters
        ----------
        X : table of shape (m, p)
            New rows. A data frame's columns are matched by name, if the fit had names.

        Returns
        -------
        DataFrame of shape (m, d)
        """
        table = as_new_rows(X, self.variables, self.levels)
        scores = (table.values - self.mean) @ self.score_weights[:, : self.n_directions]
        return pd.DataFrame(scores, table.rows, get_direction_names(self.n_directions))

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        lines = [
            f"{METHOD_NAMES[self.method]}: '{self.response.name}' on {len(self.variables):,} "
            f"variables, {len(self.rows):,} rows",
            "Eigenvalues: " + format_truncated_list([f"{x:.4g}" for x in self.eigenvalues], 8),
        ]
        if self.slices is not None:
            lines.insert(
                1,
                f"{len(self.slices)} slices, of sizes "
                f"{format_truncated_list(self.slices.sizes, 12)}",
            )
        if self.dimension is not None:
            p_values = format_truncated_list([f"{p:.3g}" for p in self.spectrum.p_values])
            lines.append(
                f"Dimension at level {self.alpha:g}: {self.dimension} (p for 0, 1, ...: {p_values})"
            )
        lines.append("Directions are in the data's units, at length 1, largest entry positive.")
        return [*lines, *self.notes], self.table
