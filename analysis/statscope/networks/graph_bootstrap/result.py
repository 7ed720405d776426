"""What `graph_bootstrap` returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import FloatArray
from statscope.networks.graph_bootstrap.network import Network
from statscope.networks.graph_bootstrap.schemes import (
    FEW_TRIANGLES,
    compute_limits,
    compute_moments,
    get_interval_type,
)
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class GraphBootstrapResult(PrintableResult):
    """A network statistic with its uncertainty under one or more schemes.

    Attributes
    ----------
    statistic, estimate
        The statistic's name, and its value on the whole network.
    replicates : dict of arrays
        By scheme, NaN where undefined. The jackknife's are its leave-one-out values, stretched
        about the estimate so that their SD is its standard error.
    leave_one_out : Series or None
        The value without each node, if the jackknife was run.
    tally : array
        The numbers of triangles and of connected triples; NaN for a function of your own.
    bounds : tuple
        The statistic's range, to which intervals are cut.
    """

    statistic: str
    estimate: float
    replicates: dict[str, FloatArray]
    leave_one_out: pd.Series | None
    network: Network
    tally: FloatArray
    bounds: tuple[float, float]
    level: float
    seed: int
    progress: float

    @property
    def table(self) -> pd.DataFrame:
        return self.report()

    @property
    def se(self) -> float:
        """The standard error by the first scheme."""
        return float(self.table["se"].iloc[0])

    @property
    def interval(self) -> tuple[float, float]:
        """The normal interval by the first scheme."""
        lower, upper = self.table[["lower", "upper"]].iloc[0]
        return lower, upper

    def report(self, level: float | None = None, interval: str = "normal") -> pd.DataFrame:
        """A row per scheme. ``centre`` is the mean of its replicates.

        Parameters
        ----------
        level : float
            The confidence level.
        interval : str, default "normal"
            The type of interval. The jackknife always gives a normal one.

        Returns
        -------
        DataFrame
        """
        level, rows = self.level if level is None else level, {}
        for scheme, values in self.replicates.items():
            kind = get_interval_type(scheme, interval)
            centre, se = map(float, compute_moments(values))
            ends = compute_limits(scheme, self.estimate, values, self.tally, level, interval)
            lower, upper = np.clip(ends, *self.bounds)
            rows[scheme] = self.estimate, se, lower, upper, kind, centre, np.isfinite(values).sum()
        columns = ["estimate", "se", "lower", "upper", "interval", "centre", "replicates"]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="scheme"), columns)

    @property
    def notes(self) -> list[str]:
        notes = list(self.network.notes)
        if self.tally[0] <= FEW_TRIANGLES:
            notes.append(
                f"With so few triangles ({self.tally[0]:.0f}) a standard error says little. "
                "The jackknife's interval reaches at least to the Poisson limit for that count."
            )
        for scheme, values in self.replicates.items():
            if undefined := np.isnan(values).sum():
                notes.append(f"Undefined '{scheme}' replicates left out: {undefined:,}.")
        if "merged-edges" in self.replicates:
            notes.append("Merging drops 37% of the edges, which shifts that scheme's replicates.")
        return notes

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        lines = [
            f"The {self.statistic} of {len(self.network.nodes):,} nodes and "
            f"{len(self.network.ends):,} edges, with {100 * self.level:g}% intervals"
        ]
        if "jackknife" in self.replicates:
            lines.append("The node jackknife is conservative: its interval tends to be too wide.")
        return [*lines, *self.notes], self.table.round(4)
