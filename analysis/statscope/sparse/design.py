"""A problem in the solver's units: unit-norm columns, and a response with standard deviation 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statscope.checks import BoolArray, FloatArray, IntArray
from statscope.errors import InputError
from statscope.sparse.kernels.columns import (
    TILE_COLUMNS,
    TILE_ROWS,
    add_moments,
    write_unit_columns,
)
from statscope.sparse.kernels.simd import allocate_aligned, pad_length
from statscope.sparse.problem import Problem

DUPLICATE_TOLERANCE = 1e-10  # unit columns closer than this are duplicates
_SAFE_SCALES = 1e-140, 1e140  # their squares neither underflow nor overflow


@dataclass(frozen=True, eq=False)
class StandardizedDesign:
    """``problem`` excludes the rows of weight zero. A constant column has ``scale`` 1."""

    problem: Problem
    row_weights: FloatArray  # they sum to 1
    mean: FloatArray
    scale: FloatArray
    constant: BoolArray
    signature: FloatArray  # a hash: equal for duplicates, and rarely otherwise
    y_mean: float
    y_scale: float  # 1 in the logistic model

    def get_unit_columns(self, indices: np.ndarray | slice) -> FloatArray:
        """Shape (n, k), scaled so that the dot product of two columns is their correlation."""
        centred = self.problem.X.values[:, indices] - self.mean[indices]
        return centred / self.scale[indices] * np.sqrt(self.row_weights)[:, None]

    def compute_correlations(self, indices: np.ndarray) -> FloatArray:
        columns = self.get_unit_columns(indices)
        return np.clip(columns.T @ columns, -1, 1)

    @cached_property
    def columns32(self) -> np.ndarray:
        """All the unit columns, as padded float32 rows."""
        values = self.problem.X.values
        columns32 = allocate_aligned((values.shape[1], pad_length(len(values))), np.float32)
        roots, tile = np.sqrt(self.row_weights), np.empty((TILE_ROWS, TILE_COLUMNS), np.float32)
        write_unit_columns(values, self.mean, 1 / self.scale, roots, tile, columns32)
        return columns32

    @cached_property
    def factors(self) -> FloatArray:
        """The multiplier of each standardised coefficient in the penalty."""
        return self.problem.factors / (1 if self.problem.standardize else self.scale)

    @cached_property
    def duplicates(self) -> IntArray:
        """Columns that equal, up to scale, one that is penalised less or has a lower index."""
        if not (np.diff(np.sort(self.signature)) < DUPLICATE_TOLERANCE).any():
            return np.empty(0, np.int64)
        order = np.argsort(self.signature)[: np.count_nonzero(~self.constant)]
        close = np.flatnonzero(np.diff(self.signature[order]) < DUPLICATE_TOLERANCE)
        left, right = self.get_unit_columns(order[close]), self.get_unit_columns(order[close + 1])
        distances = np.linalg.norm(left - right * np.sign((left * right).sum(axis=0)), axis=0)
        starts_run = np.ones(len(order), bool)
        starts_run[close[distances < DUPLICATE_TOLERANCE] + 1] = False
        ranked = order[np.lexsort((order, self.factors[order], starts_run.cumsum()))]
        return np.sort(ranked[~starts_run])


def make_design(problem: Problem) -> StandardizedDesign:
    if not problem.weights.all():
        problem = problem.take(problem.weights > 0)
    values, y = problem.X.values, problem.y
    row_weights = problem.weights / problem.weights.sum()
    if y.min() == y.max():
        description = (
            f"one class, '{problem.classes[int(y[0])]}'" if problem.classes else f"{y[0]:g}"
        )
        raise InputError(
            f"The response is constant ({description}), so there is nothing to predict."
        )

    # Differences from one row are exactly zero in a constant column, and lose no precision to a
    # large offset.
    origin, sums = values[row_weights.argmax()].copy(), np.zeros((3, values.shape[1]))
    hash_weights = np.sin(np.arange(1.0, len(y) + 1) ** 2)
    add_moments(
        values, row_weights, row_weights * (hash_weights - row_weights @ hash_weights), origin, sums
    )
    with np.errstate(over="ignore", invalid="ignore"):
        scale = np.sqrt(sums[1] - sums[0] ** 2)
        y_mean = float(row_weights @ y)
        y_scale = 1.0 if problem.logistic else float(np.sqrt(row_weights @ (y - y_mean) ** 2))
    constant = ~((scale > _SAFE_SCALES[0]) & (scale < _SAFE_SCALES[1]))
    unsafe = np.flatnonzero(constant)[(values[:, constant] != origin[constant]).any(axis=0)]
    if len(unsafe) or not _SAFE_SCALES[0] < y_scale < _SAFE_SCALES[1]:
        name = f"Column {problem.X.column(unsafe[0])}" if len(unsafe) else "The response"
        raise InputError(f"{name} has a spread beyond 1e-140 to 1e140. Change its units.")
    scale[constant] = 1
    signature = np.where(constant, np.nan, np.abs(sums[2]) / scale)
    return StandardizedDesign(
        problem, row_weights, origin + sums[0], scale, constant, signature, y_mean, y_scale
    )
