"""From a table to its correlation matrix, refusing columns that cannot be told apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import cho_solve, lapack

from statscope.checks import FloatArray, LabelledMatrix, Table, as_matrix, require_variation
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.interrupts import run_interruptibly
from statscope.errors import InputError
from statscope.networks.graphical.kernels import MIN_VARIANCE
from statscope.results import format_truncated_list

MIN_ROWS = 4
MAX_VARIABLES = 4000  # a fit holds about eight square matrices: 1 GB here
SKEWED = 2.0
BLOCK_OPERATIONS = 10**10  # of the correlation matrix, between two cancellation points


@dataclass(frozen=True, eq=False)
class Sample:
    """All that a Gaussian graphical model uses of the data."""

    correlation: FloatArray
    n_rows: int
    names: pd.Index
    notes: tuple[str, ...]

    @property
    def largest_correlation(self) -> float:
        """The smallest strength that leaves no edge."""
        return float(np.abs(np.triu(self.correlation, 1)).max())


def as_sample(X: Table | Sample) -> Sample:
    """Check a table and summarise it."""
    if isinstance(X, Sample):
        return X
    table = as_matrix(X, min_rows=MIN_ROWS, min_columns=2)
    n, p = table.values.shape
    if p > MAX_VARIABLES:
        raise InputError(
            f"The table has {p:,} columns, and at most {MAX_VARIABLES:,} fit. Keep those that "
            "vary most, or transpose the table if its variables are in rows."
        )
    require_variation(table)
    scores = table.values - table.values.mean(axis=0)
    scores /= np.maximum(scores.max(axis=0), -scores.min(axis=0))  # squares cannot overflow now
    scores /= np.sqrt(np.einsum("ij,ij->j", scores, scores))
    blocks = np.array_split(scores, 1 + n * p**2 // BLOCK_OPERATIONS)
    correlation, is_long = blocks[0].T @ blocks[0], len(blocks) > 1
    for block in blocks[1:]:
        raise_if_cancelled()
        correlation += block.T @ block
    run_interruptibly(lambda _: _reject_collinear(table, correlation), is_long=is_long)
    np.fill_diagonal(correlation, 1.0)
    raise_if_cancelled()
    skewed = np.abs(np.einsum("ij,ij,ij->j", scores, scores, scores)) * np.sqrt(n) > SKEWED
    notes = []
    if skewed.any():
        notes.append(
            "Strongly skewed, where the model assumes normal data: "
            f"{format_truncated_list(table.columns[skewed])}."
            " Logarithms may help."
        )
    return Sample(correlation, n, table.columns, tuple(notes))


def _reject_collinear(table: LabelledMatrix, correlation: FloatArray) -> None:
    """Look for copies among all columns, and for combinations among as many as the rows allow."""
    np.fill_diagonal(correlation, 0.0)
    if max(correlation.max(), -correlation.min()) ** 2 > 1 - MIN_VARIANCE:
        first, second = sorted(np.unravel_index(np.abs(correlation).argmax(), correlation.shape))
        raise InputError(
            f"Columns {table.column(first)} and {table.column(second)} are collinear: their "
            f"correlation is {correlation[first, second]:.0f}. Leave one of them out."
        )
    np.fill_diagonal(correlation, 1.0)
    testable = len(table.values) - 2
    lower, failed = lapack.dpotrf(correlation[:testable, :testable].T, lower=True)
    pivots = lower.diagonal()[: failed - 1 if failed else None]
    column = next(iter(np.flatnonzero(pivots**2 <= MIN_VARIANCE)), len(pivots))
    # Any column is a combination of as many others as there are different rows.
    if column < len(lower) and column < len(np.unique(table.values, axis=0)) - 2:
        coef = cho_solve((lower[:column, :column], True), correlation[:column, column])
        parts = [table.column(k) for k in np.flatnonzero(np.abs(coef) > 1e-4)]
        raise InputError(
            f"Column {table.column(column)} is collinear with {format_truncated_list(parts)}: it "
            "is an exact "
            "combination of them. Leave one of these columns out."
        )
