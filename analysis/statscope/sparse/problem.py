"""A regression problem, validated once so that the folds can share it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from statscope.checks import (
    FloatArray,
    IntArray,
    LabelledMatrix,
    Table,
    as_matrix,
    as_paired_series,
    check_choice,
)
from statscope.checks.pairing import AxisName
from statscope.errors import InputError
from statscope.preprocessing.classes import (
    CaseControlGroups,
    factorize_two_classes,
    order_classes,
    split_by_case,
)
from statscope.preprocessing.design import (
    as_design,
    get_indicator_names,
)
from statscope.preprocessing.folds import make_folds
from statscope.results import format_truncated_list

FAMILIES = ("gaussian", "binomial")
MAX_CELLS = 250_000_000  # 2 GB as given; the solver adds at most as much again for wide data


@dataclass(frozen=True, eq=False)
class Problem:
    """``classes`` is (control, case) in a logistic problem, whose ``y`` is then 0 or 1."""

    X: LabelledMatrix
    y: FloatArray
    weights: FloatArray
    factors: FloatArray
    standardize: bool
    classes: tuple[Any, Any] | None

    @property
    def logistic(self) -> bool:
        return self.classes is not None

    def score_constant_fit(self, held_out: "Problem") -> float | None:
        """The squared error on ``held_out`` if ``y`` is constant, and otherwise None.

        The intercept alone fits a constant response exactly, so no path is needed.
        """
        values = self.y[self.weights > 0]
        if values.min() != values.max():
            return None
        return float(np.average((held_out.y - values[0]) ** 2, weights=held_out.weights))

    def make_folds(
        self, folds: int | ArrayLike, groups: IntArray, rng: np.random.Generator
    ) -> IntArray:
        """Each row's fold, stratified by class in a logistic problem."""
        classes = CaseControlGroups.from_mask(*self.classes, self.y == 1) if self.classes else None
        return make_folds(self.X, folds, groups, classes, self.weights > 0, rng)

    def take(self, rows: np.ndarray) -> "Problem":
        return replace(self, X=self.X.take(rows), y=self.y[rows], weights=self.weights[rows])

    def compute_losses(self, link: FloatArray) -> FloatArray:
        """The squared error or deviance of each row, for linear predictors of shape (n, fits)."""
        y = self.y[:, None]
        return 2 * np.logaddexp(0, (1 - 2 * y) * link) if self.logistic else (y - link) ** 2

    def apply_inverse_link(self, link: FloatArray) -> FloatArray:
        return expit(link) if self.logistic else link


def make_problem(
    X: Table,
    y: Table,
    *,
    family: str = "gaussian",
    standardize: bool = True,
    weights: ArrayLike | None = None,
    unpenalized: Sequence[Hashable] = (),
    penalty_factors: ArrayLike | None = None,
    case: Any = None,
) -> Problem:
    check_choice(family, "family", FAMILIES)
    table = as_design(X, min_rows=2)
    if table.values.size > MAX_CELLS:
        raise InputError(
            f"The table has {table.values.size:,} cells, and at most {MAX_CELLS:,} fit. With "
            f"these rows, keep {MAX_CELLS // len(table.rows):,} columns or fewer."
        )
    response = as_paired_series(y, "y", table)
    if family == "binomial":
        values, classes = _as_binary_response(response, case)
    else:
        values, classes = _as_numeric_response(response), None
    factors = _as_nonnegative_vector(penalty_factors, "penalty_factors", table, "column")
    for name in [unpenalized] if isinstance(unpenalized, str) else unpenalized:
        if name in table.levels:
            factors[table.columns.isin(get_indicator_names(name, table.levels[name]))] = 0
            continue
        if name not in table.columns:
            raise InputError(
                f"unpenalized names '{name}', but the columns are "
                f"{format_truncated_list(table.columns)}."
            )
        factors[table.columns.get_loc(name)] = 0
    row_weights = _as_nonnegative_vector(weights, "weights", table, "row")
    if not row_weights.any():
        raise InputError("All the weights are zero. Give some rows a positive weight.")
    return Problem(table, values, row_weights, factors, bool(standardize), classes)


def _as_numeric_response(series: pd.Series) -> FloatArray:
    if series.dtype.kind in "biuf":
        values = series.to_numpy(float)
        if np.isfinite(values).all():
            return values
    elif series.nunique() == 2 and pd.to_numeric(series.astype(object), errors="coerce").hasnans:
        raise InputError(
            f"Column '{series.name}' holds the labels {format_truncated_list(series.unique())}. "
            "For two classes, choose the logistic model (family='binomial')."
        )
    return as_matrix(series).values[:, 0]


def _as_binary_response(series: pd.Series, case: Any) -> tuple[FloatArray, tuple[Any, Any]]:
    labels, is_second = factorize_two_classes(series, "Choose the linear model for a measurement")
    groups = split_by_case(labels, is_second, order_classes(labels)[1] if case is None else case)
    return groups.is_case.astype(float), (groups.control, groups.case)


def _as_nonnegative_vector(
    data: Any, name: str, table: LabelledMatrix, item: AxisName
) -> FloatArray:
    if data is None:
        return np.ones(len(table.rows if item == "row" else table.columns))
    checked = as_matrix(as_paired_series(data, name, table, item))
    values = checked.values[:, 0].copy()
    for index in np.flatnonzero(values < 0)[:1]:
        raise InputError(
            f"{name} cannot be negative, but {item} '{checked.rows[index]}' has {values[index]:g}."
        )
    return values
