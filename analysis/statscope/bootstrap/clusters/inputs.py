"""Validation of the table to cluster, and notes on its data quality."""

import numpy as np

from statscope.checks import (
    FloatArray,
    LabelledMatrix,
    Table,
    as_matrix,
    check_choice,
    find_constant_columns,
    require_variation,
)
from statscope.errors import InputError
from statscope.results import format_truncated_list

MIN_ROWS = 5
MIN_COLUMNS = 3
MAX_COLUMNS = 5_000
SMALL_SAMPLE_ROWS = 30
MISSING = ("pairwise", "complete", "error")


def validate_table(data: Table, distance: str, missing: str) -> tuple[LabelledMatrix, list[str]]:
    """Validate ``data``, and return the rows to resample with notes on data quality."""
    check_choice(missing, "missing", MISSING)
    table = as_matrix(
        data, min_rows=MIN_ROWS, min_columns=MIN_COLUMNS, allow_missing=missing != "error"
    )
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(
            f"The table has {len(table.columns):,} columns to cluster, and {MAX_COLUMNS:,} would "
            "fit in memory. Transpose it if the items are in its rows, or keep fewer columns."
        )
    notes = []
    is_missing = np.isnan(table.values)
    for position in np.flatnonzero(is_missing.all(axis=0)):
        raise InputError(f"Column {table.column(position)} is empty. Leave it out.")
    dropped = (
        is_missing.any(1)
        if missing == "complete" or distance == "uncentered"
        else is_missing.all(1)
    )
    if dropped.any():
        if (~dropped).sum() < MIN_ROWS:
            raise InputError(
                f"Only {(~dropped).sum()} rows have no missing values, and {MIN_ROWS} are needed. "
                f"Column {table.column(is_missing.sum(axis=0).argmax())} has the most missing "
                "values."
            )
        notes.append(
            f"Rows dropped for missing values: {format_truncated_list(table.rows[dropped])}."
        )
        table = table.take(np.flatnonzero(~dropped))
    if distance in ("correlation", "abscor"):
        require_variation(table)
    elif len(constant := find_constant_columns(table.values)):
        notes.append(f"Constant columns: {format_truncated_list(table.columns[constant])}.")
    if len(table.rows) < SMALL_SAMPLE_ROWS:
        notes.append(f"Only {len(table.rows)} rows are resampled, so the p-values are rough.")
    return table, notes


def check_distances(upper: FloatArray, table: LabelledMatrix) -> list[str]:
    """Reject undefined distances, and return a note on columns at distance zero."""
    for i, j in np.argwhere(~np.isfinite(upper))[:1]:
        shared_count = np.isfinite(table.values[:, [i, j]]).all(axis=1).sum()
        cause = (
            f"one is constant or zero in the {shared_count} rows that they share"
            if shared_count
            else "they have no rows in common"
        )
        raise InputError(
            f"Columns {table.column(i)} and {table.column(j)} have no distance: {cause}. "
            "Leave one of them out."
        )
    identical = np.triu(upper == 0, 1)
    duplicates = table.columns[identical.any(axis=0) | identical.any(axis=1)]
    return (
        [f"Columns at distance zero from another: {format_truncated_list(duplicates)}."]
        if len(duplicates)
        else []
    )
