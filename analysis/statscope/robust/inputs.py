"""Validation and robust standardisation of the input tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray, LabelledMatrix, make_constant_error
from statscope.errors import InputError
from statscope.robust.problem import Problem

MAX_COLUMNS = 100
MIN_VARIABLE_SCALE = 1e-6  # relative to a variable's spread; a smaller scale indicates a hyperplane
MIN_RESIDUAL_SCALE = 1e-10
ROUNDING_TOLERANCE = 100 * np.finfo(float).eps
MAX_STANDARDISED_VALUE = 1e60  # in units of spread; squares of such values do not overflow


@dataclass(frozen=True, eq=False)
class StandardisedData:
    """``problem`` holds (value − centre) / spread, and ``sample`` the subsample for the search."""

    problem: Problem
    sample: Problem
    centre: FloatArray
    spread: FloatArray
    names: list[object]
    rows: pd.Index

    def to_original_units(self, frame: FloatArray) -> FloatArray:
        scaled = frame.copy()
        scaled[1:] *= self.spread[:, None]
        scaled[1:, 0] += self.centre
        return scaled


def standardise_tables(
    responses: LabelledMatrix, predictors: LabelledMatrix | None = None
) -> StandardisedData:
    """Centre and scale the tables.

    The fit is affine equivariant, so the units affect only rounding and ``min_scale``.
    """
    tables = [responses] if predictors is None else [predictors, responses]
    names = [name for table in tables for name in table.columns.tolist()]
    n, response_start = len(responses.rows), 1 + len(names) - len(responses.columns)
    _require_shape(n, len(names), predictors is not None)
    data = np.empty((1 + len(names), n))
    data[0], data[response_start:] = 1.0, responses.values.T
    if predictors is not None:
        data[1:response_start] = predictors.values.T
    values, search_rows = data[1:], _sample_search_rows(n, len(names))

    middle = len(search_rows) // 2
    sample = values.take(search_rows, axis=1)
    centre = np.partition(sample, middle, axis=1)[:, middle]
    spread = np.partition(np.abs(sample - centre[:, None]), middle, axis=1)[:, middle]
    values -= centre[:, None]
    for column in np.flatnonzero(spread <= ROUNDING_TOLERANCE * np.abs(centre)):
        deviations = np.abs(values[column])
        deviations = deviations[deviations > ROUNDING_TOLERANCE * abs(centre[column])]
        if not len(deviations):
            raise make_constant_error(names[column])
        spread[column] = np.quantile(deviations, 0.25, method="lower")
    max_deviation = np.maximum(values.max(axis=1), -values.min(axis=1))
    for column in np.flatnonzero(max_deviation / MAX_STANDARDISED_VALUE > spread):
        row = np.abs(values[column]).argmax()
        raise InputError(
            f"Column '{names[column]}' has {values[column, row] + centre[column]:g} in row "
            f"'{tables[0].rows[row]}', which would overflow the computation. Remove that row."
        )
    values *= 1 / spread[:, None]

    min_scale = MIN_VARIABLE_SCALE if predictors is None else MIN_RESIDUAL_SCALE
    problem = Problem(
        data,
        response_start,
        max(min_scale, ROUNDING_TOLERANCE * np.abs(centre / spread)[response_start - 1 :].max()),
    )
    return StandardisedData(
        problem, problem.take(search_rows), centre, spread, names, tables[0].rows
    )


def _require_shape(n: int, column_count: int, regression: bool) -> None:
    count, kind = column_count - regression, "predictor" if regression else "variable"
    if count > MAX_COLUMNS:
        raise InputError(
            f"The table has {count:,} {kind}s, and a robust fit takes at most {MAX_COLUMNS}. "
            "Choose fewer columns, or use their leading principal components."
        )
    if n < column_count + 2:
        raise InputError(
            f"The table has too few rows: {n}, where a fit to {count} {kind}{'s' * (count > 1)} "
            f"needs at least {column_count + 2}, and about "
            f"{get_recommended_row_count(count + regression)} to resist "
            "outliers. Add rows, or choose fewer columns."
        )


def get_recommended_row_count(column_count: int) -> int:
    return max(20, 10 * column_count)


def _sample_search_rows(n: int, column_count: int) -> IntArray:
    """Draw a sample stratified by row index, so contiguous outliers appear in proportion."""
    m = max(500, 50 * column_count, min(n // 50, 2000))
    if n <= m:
        return np.arange(n)
    edges = np.arange(m + 1) * n // m
    return edges[:-1] + (np.random.default_rng(0).random(m) * np.diff(edges)).astype(np.int64)
