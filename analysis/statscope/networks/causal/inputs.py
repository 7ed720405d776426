"""Validation of a table and its groups, with errors that name the offending columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import (
    FloatArray,
    IntArray,
    Table,
    as_matrix,
    as_paired_series,
    check_integer,
    make_constant_error,
)
from statscope.errors import InputError
from statscope.results import format_truncated_list

MIN_ROWS = 10
MIN_BLOCKS = 10
MAX_COLUMNS = 200
MAX_GROUPS = 100
MAX_OPERATIONS = 3 * 10**10  # rows × columns³, at about 10⁹ per second per core


@dataclass(frozen=True, eq=False)
class Sample:
    """``scaled`` is variables by rows, in ``units``. Rows keep their order within each group."""

    scaled: FloatArray
    units: FloatArray
    columns: pd.Index
    groups: pd.Index | None
    sizes: IntArray
    block_length: int

    @property
    def n_rows(self) -> int:
        return self.scaled.shape[1]

    @property
    def bounds(self) -> IntArray:
        return np.concatenate([[0], self.sizes.cumsum()])

    def centre_group(self, group: int) -> FloatArray:
        """One group's variables by rows, in ``units``."""
        part = self.scaled[:, self.bounds[group] : self.bounds[group + 1]]
        return part - part.mean(axis=1, keepdims=True)

    def format_group(self, group: int) -> str:
        """Return a group's name for error messages."""
        return "the table" if self.groups is None else f"group '{self.groups[group]}'"

    def equals(self, other: "Sample") -> bool:
        fields = "scaled", "units", "columns", "groups", "sizes", "block_length"
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in fields)

    def make_degeneracy_error(self) -> InputError:
        """Build the error for a failed fit, naming a constant column or the most collinear ones."""
        relations = []
        for group in range(len(self.sizes)):
            z = self.centre_group(group)
            for k in np.flatnonzero(~(z.std(axis=1) > 0) | (np.ptp(z, axis=1) == 0)):
                return make_constant_error(self.columns[k], self.format_group(group))
            variances, directions = np.linalg.eigh(np.corrcoef(z))
            relations.append((variances[0], group, np.abs(directions[:, 0])))
        _, group, weights = min(relations)
        names = [f"'{name}'" for name in self.columns[weights > 1e-4 * weights.max()]]
        return InputError(
            f"Columns {format_truncated_list(names, 10)} are collinear in "
            f"{self.format_group(group)}: one follows exactly from the rest, so it has no error "
            "of its own. Leave one of them out."
        )


def as_sample(X: Table, groups: ArrayLike | None = None, block_length: int = 1) -> Sample:
    """Validate everything except degeneracy, which the fit detects at no extra cost."""
    table = as_matrix(X, min_columns=2)
    n, p = table.values.shape
    if p > MAX_COLUMNS:
        raise InputError(f"The table has {p:,} columns. Choose at most {MAX_COLUMNS}.")
    if n * p**3 > MAX_OPERATIONS:
        raise InputError(
            f"{n:,} rows of {p} columns would take too long to order. Use at most "
            f"{MAX_OPERATIONS // p**3:,} rows, or {int((MAX_OPERATIONS / n) ** (1 / 3))} columns."
        )
    values, labels, sizes = table.values, None, np.array([n])
    if groups is not None:
        codes, labels = _encode_groups(as_paired_series(groups, "groups", table))
        values, sizes = values[np.argsort(codes, kind="stable")], np.bincount(codes)
    scaled, units = scale_columns(values)
    block_length = check_integer(block_length, "block_length", 1, n)
    sample = Sample(scaled, units, table.columns, labels, sizes, block_length)
    require_rows(sample, max(MIN_ROWS, p + 2), f"to fit {p} variables", "Use fewer columns")
    require_rows(
        sample, MIN_BLOCKS * block_length, f"for {MIN_BLOCKS} blocks", "Shorten the blocks"
    )
    return sample


def scale_columns(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Variables by rows in units of a power of two, and those units.

    Division by a power of two is exact, and keeps squares from overflowing.
    """
    units = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1])
    return np.divide(values.T, units[:, None], order="C"), units


def require_rows(sample: Sample, min_rows: int, purpose: str, remedy: str) -> None:
    """Raise `InputError` if the smallest group has fewer than ``min_rows`` rows."""
    group = int(sample.sizes.argmin())
    if sample.sizes[group] < min_rows:
        other = "add rows" if sample.groups is None else "leave that group out"
        raise InputError(
            f"Too few rows in {sample.format_group(group)}: {sample.sizes[group]}, where at least "
            f"{min_rows} are needed {purpose}. {remedy}, or {other}."
        )


def _encode_groups(groups: pd.Series) -> tuple[IntArray, pd.Index]:
    codes, labels = pd.factorize(groups)
    if len(labels) > MAX_GROUPS:
        raise InputError(
            f"There are {len(labels):,} groups ({format_truncated_list(labels, 3)}). "
            f"Choose a column with at most {MAX_GROUPS} different labels."
        )
    return codes, pd.Index(labels.tolist(), name="group", tupleize_cols=False)
