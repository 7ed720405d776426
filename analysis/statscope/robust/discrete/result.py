"""The result class of fits on a discrete space."""

from dataclasses import dataclass

import pandas as pd

from statscope.checks import FloatArray
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class DiscreteFit(PrintableResult):
    """The fitted model q(x) = exp(θ'T(x)), up to its normalising constant.

    Attributes
    ----------
    theta : ndarray of shape (n_statistics,)
        For a Boltzmann machine, the biases and then the pairwise couplings in row-major order.
    names : Index
        The names of the statistics.
    method : str
        The estimator.
    n_rows, n_states : int
        The numbers of rows and of distinct states.
    seen_once : float
        The share of rows whose state occurs only once.
    notes : tuple of str
        Warnings about the fit.

    Examples
    --------
    >>> from statscope import empirical_localization
    >>> empirical_localization([0, 0, 0, 1, 1], lambda states: states).n_states
    2
    """

    theta: FloatArray
    names: pd.Index
    method: str
    n_rows: int
    n_states: int
    seen_once: float
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        """The estimate of each parameter."""
        return pd.DataFrame({"theta": self.theta}, self.names)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"Fitted by {self.method} to {self.n_rows:,} rows in {self.n_states:,} states; "
            f"{self.seen_once:.1%} of rows are seen once.",
            *self.notes,
        ], self.table
