"""The estimated attachment function, and the network that it came from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.networks.attachment.edges import Timeline
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class AttachmentResult(PrintableResult):
    """An attachment function, relative to its first well-measured bin.

    Attributes
    ----------
    table
        A row for each bin that gained an edge: its central ``degree``, the ``attachment``
        with a 95% interval, and the ``newman``, ``uncorrected`` and ``jeong`` estimates.
    exponents
        α in A ∝ k^α by each method, with a 95% interval.
    validation
        The log-likelihood of the late edges by smoothing. Empty if that was given.
    """

    table: pd.DataFrame
    exponents: pd.DataFrame
    smoothing: float
    validation: pd.Series
    notes: tuple[str, ...]
    timeline: Timeline

    @property
    def exponent(self) -> float:
        """PAFit's α: the weighted slope of log A on log k."""
        return float(self.exponents.loc["pafit", "exponent"])

    @property
    def degrees(self) -> pd.Series:
        """Each node's final degree: its in-degree, in a directed network."""
        labels = self.timeline.labels
        degrees = np.bincount(self.timeline.gainers[0], minlength=len(labels))
        return pd.Series(degrees, labels, name="degree")

    @property
    def degree_tail(self) -> pd.Series:
        """The share of the nodes with each final degree or more."""
        return self.degrees.value_counts(normalize=True).sort_index()[::-1].cumsum()[::-1]

    @property
    def hub_share(self) -> float:
        """The share of the edges that the largest hub has gained."""
        return float(self.degrees.max() / len(self.timeline.step))

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        timeline, (exponent, lower, upper) = self.timeline, self.exponents.loc["pafit"]
        return [
            f"Attachment among {len(timeline.labels):,} nodes, from {len(timeline.step):,} edges "
            f"in {timeline.n_steps:,} steps, with smoothing {self.smoothing:g}",
            f"Exponent {exponent:.3f} (95% interval {lower:.3f} to {upper:.3f})",
            *self.notes,
        ], self.table[["degree", "attachment", "lower", "upper", "edges"]]
