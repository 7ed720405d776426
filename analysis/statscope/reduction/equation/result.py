"""The result of `ma_zhu`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray
from statscope.compute.normal import Z_95
from statscope.reduction.equation.influence import Influence, split_influence
from statscope.reduction.equation.roots import Root
from statscope.reduction.equation.smoothing_kernels import compute_kernel_smooth
from statscope.reduction.subspaces import normalize_directions
from statscope.results import PrintableResult, format_truncated_list


@dataclass(frozen=True, repr=False, eq=False)
class MaZhuResult(PrintableResult):
    """A root of the estimating equation, from `ma_zhu`.

    Attributes
    ----------
    conditional_mean : str
        The estimator of E(X | t).
    coef, se : ndarray of shape (p, d)
        In the data's units. The `anchors` have the identity as their coefficients, which makes the
        others unique; they and any dropped columns have standard error 0.
    covariance : ndarray
        Of the coefficients of the `free` variables, those of the first direction first.
    index : ndarray of shape (n, d)
        t = (X − mean) @ coef.
    g : ndarray of shape (n, d)
        The function of the response that the equation used.
    sd, variables
        Each variable's standard deviation and name.
    order : ndarray of int
        The indices of the columns in use, anchors first.
    root : Root
        The solver's root, with the terms of its influence function.
    width : float
        The kernel's bandwidth, in standard deviations of t.
    notes : tuple of str
        Warnings about the data and the fit.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> statscope.ma_zhu(X, y).anchors.tolist()
    ['x1']
    """

    conditional_mean: str
    coef: FloatArray
    se: FloatArray
    covariance: FloatArray
    index: FloatArray
    g: FloatArray
    sd: FloatArray
    variables: pd.Index
    order: IntArray
    root: Root
    width: float
    notes: tuple[str, ...]

    @property
    def anchors(self) -> pd.Index:
        return self.variables[self.order[: self.coef.shape[1]]]

    @property
    def free(self) -> pd.Index:
        return self.variables[self.order[self.coef.shape[1] :]]

    @property
    def directions(self) -> FloatArray:
        """``coef`` in the convention of `sir`: length 1, largest entry positive."""
        return normalize_directions(self.coef)

    @property
    def standardised_intervals(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """``coef`` for variables of standard deviation 1, and its lower and upper 95% limits."""
        scale = self.sd[:, None] / self.sd[self.order[: self.coef.shape[1]]]
        coef, margin = self.coef * scale, Z_95 * self.se * scale
        return coef, coef - margin, coef + margin

    @property
    def table(self) -> pd.DataFrame:
        """Coefficients and standard errors, with a row per variable."""
        columns: dict[str, FloatArray] = {}
        for k in range(self.coef.shape[1]):
            columns |= {f"coef_{k + 1}": self.coef[:, k], f"se_{k + 1}": self.se[:, k]}
        return pd.DataFrame(columns, self.variables)

    @cached_property
    def influence(self) -> Influence:
        """The parts u, v and w at this root, with E(g | t) estimated by the kernel smooth."""
        t, g = (np.ascontiguousarray(columns.T) for columns in (self.index, self.g))
        design = np.column_stack([np.ones(len(self.g)), self.index / self.index.std(axis=0)])
        line = design @ np.linalg.lstsq(design, self.g)[0]
        return split_influence(self.root, self.g, compute_kernel_smooth(t, g, self.width).T, line)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"Ma-Zhu estimating equation, {self.conditional_mean} conditional mean, "
            f"{len(self.g):,} rows",
            f"Coefficients are relative to {format_truncated_list(self.anchors)}.",
            *self.notes,
        ], self.table
