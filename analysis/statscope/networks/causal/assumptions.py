"""Tests of LiNGAM's assumptions: non-Gaussian, independent residuals."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from statscope.checks import FloatArray
from statscope.compute.blas import limit_blas_threads
from statscope.compute.cancellation import raise_if_cancelled
from statscope.networks.causal.independence import (
    combine_p_values,
    compute_features,
    compute_independence_p,
    thin_rows,
)
from statscope.results import format_truncated_list

ASSUMPTION_ALPHA = 0.01
SERIAL_Z = 4.0
SERIAL_CORRELATION = 0.2  # less than this barely changes a variance


@dataclass(frozen=True, eq=False)
class Assumptions:
    """Tests on each variable's residual given its predecessors: ``LingamResult.assumptions``.

    Attributes
    ----------
    table : DataFrame
        Per variable: ``gaussian_p`` (Shapiro–Wilk), and ``independent_p`` (HSIC with the residual
        of ``partner``, the least independent one, times the number of pairs). Groups are combined
        by Fisher's method.
    serial : list
        The variables whose residuals have a notable lag-1 autocorrelation.
    n_unordered : int
        The number of leading variables whose order is arbitrary. Their residuals are tested too,
        as a diagnostic, but do not count towards `dependent`.
    binary : list
        The variables with two values, which no linear model with an independent error can cause.

    Examples
    --------
    >>> from statscope import lingam, simulate_causal
    >>> lingam(simulate_causal("pair", shape=0, rng=1).X).assumptions.too_gaussian
    True
    """

    table: pd.DataFrame
    serial: list
    n_unordered: int
    binary: list

    @property
    def gaussian(self) -> list:
        """The variables for whose residuals normality is not rejected."""
        return self.table.index[self.table["gaussian_p"] > ASSUMPTION_ALPHA].tolist()

    @property
    def too_gaussian(self) -> bool:
        """Whether several residuals are Gaussian. Identifiability allows at most one."""
        return len(self.gaussian) > 1

    @property
    def dependent(self) -> bool:
        """Whether independence is rejected for the residual of any ordered variable."""
        return bool((self._ordered["independent_p"] < ASSUMPTION_ALPHA).any())

    @property
    def notes(self) -> list[str]:
        """A message for each violated assumption."""
        notes = []
        if self.binary:
            notes.append(
                f"Binary variables cannot support an order: {format_truncated_list(self.binary)}. "
                "LiNGAM needs continuous ones, and tends to put a binary effect before its "
                "cause. Leave them out, or use one as the groups."
            )
        if self.too_gaussian:
            notes.append(
                "Too Gaussian to support an order: the residuals of "
                f"{format_truncated_list(self.gaussian)} pass a test of normality, and at most "
                "one may."
            )
        if self.dependent:
            most_dependent = self._ordered.iloc[self._ordered["independent_p"].argmin()]
            notes.append(
                f"Too dependent to support an order: the residuals of {most_dependent.name} and "
                f"{most_dependent['partner']} fail a test of independence. A latent confounder, a "
                "nonlinear relation or a mixture of groups can do this, and resampling detects "
                "none of them."
            )
        if self.serial:
            notes.append(
                "Neighbouring rows have similar residuals for "
                f"{format_truncated_list(self.serial)}. If the rows are a time series, set a "
                "block length."
            )
        return notes

    @property
    def _ordered(self) -> pd.DataFrame:
        return self.table.iloc[self.n_unordered :]


@limit_blas_threads()
def check_residuals(
    residuals: list[FloatArray],
    columns: pd.Index,
    block_length: int,
    n_unordered: int,
    binary: list,
) -> Assumptions:
    """``residuals`` holds each group's variables by rows, in causal order like ``columns``."""
    from scipy.stats import shapiro

    p = len(columns)
    pairs = list(combinations(range(p), 2))
    gaussian, independent = np.ones((len(residuals), p)), np.ones((len(residuals), p, p))
    serial = np.zeros(p, bool)
    for group, errors in enumerate(residuals):
        z = errors / errors.std(axis=1, keepdims=True)
        gaussian[group] = [shapiro(x).pvalue if np.ptp(x) else 0 for x in thin_rows(z)]
        feature_maps = [compute_features(x, nonlinear=True) for x in thin_rows(z, block_length)]
        for i, j in pairs:
            raise_if_cancelled()
            independent[group, [i, j], [j, i]] = compute_independence_p(
                feature_maps[i], feature_maps[j]
            )
        lagged = (z[:, 1:] * z[:, :-1]).mean(axis=1)
        serial |= lagged > max(SERIAL_CORRELATION, SERIAL_Z / np.sqrt(z.shape[1]))
    combined = combine_p_values(independent) + np.eye(p)
    table = {
        "gaussian_p": combine_p_values(gaussian),
        "independent_p": np.minimum(combined.min(axis=1) * len(pairs), 1),
        "partner": columns[combined.argmin(axis=1)],
    }
    return Assumptions(
        pd.DataFrame(table, columns.rename("variable")),
        columns[serial].tolist() if block_length == 1 else [],
        n_unordered,
        binary,
    )
