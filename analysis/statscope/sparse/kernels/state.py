"""The arrays that the kernels work on. Rows of length n, or of the set's capacity, are padded."""

from typing import NamedTuple

import numpy as np

INTERCEPT = -1  # the intercept's value in `WorkingSet.column_index`


class KernelData(NamedTuple):
    """``factor`` multiplies a column's penalty: 0 exempts the column and infinity excludes it."""

    values: np.ndarray  # (n, p), as the user gave them
    mean: np.ndarray
    scale: np.ndarray
    columns32: np.ndarray  # (p, n): the unit columns in float32
    root_weight: np.ndarray  # their squares add up to 1
    response: np.ndarray  # 0 or 1; or standardised, and times root_weight
    factor: np.ndarray
    logistic: bool
    n_rows: int
    n_columns: int


class InverseHessian(NamedTuple):
    """The inverse of the objective's Hessian, by slot. It is zero wherever ``regime`` is."""

    matrix: np.ndarray
    regime: np.ndarray
    pair_weight: np.ndarray  # scalar: the value for which the inverse was built
    sweeps: np.ndarray  # scalar: coordinate sweeps since the inverse was last used


class WorkingSet(NamedTuple):
    """The columns being fitted, each in a slot, and a quadratic model of the loss on them."""

    capacity: int  # in slots
    length: int  # of a padded column
    size: np.ndarray  # scalar, as is `age`
    age: np.ndarray  # steps since `curvature` was recomputed
    is_active: np.ndarray  # 0 or 1, by column
    column_index: np.ndarray  # the column in each slot
    order: np.ndarray  # the slots, by rising column
    factor: np.ndarray
    coef: np.ndarray
    gradient: np.ndarray  # of minus the loss
    similarity_sums: np.ndarray  # similarity @ |coef|
    columns: np.ndarray
    hessian: np.ndarray
    similarity: np.ndarray  # times both factors
    curvature: np.ndarray  # by row, as is `residual`
    residual: np.ndarray
    loss: np.ndarray  # scalar: logistic only, and NaN when `residual` is stale
    inverse: InverseHessian


class Scratch(NamedTuple):
    """Temporary vectors indexed by slot, and four ``rows`` of length n."""

    direction: np.ndarray
    negative_gradient: np.ndarray
    sign: np.ndarray
    loss_product: np.ndarray
    pair_product: np.ndarray
    saved: np.ndarray
    rows: np.ndarray


class ScreeningState(NamedTuple):
    """Each column's last computed gradient, and a ring buffer of the corresponding residuals."""

    history_length: int  # how many residuals are kept
    check_count: np.ndarray  # scalar: the number of full checks so far
    gradient: np.ndarray
    epoch: np.ndarray
    residuals: np.ndarray
    squares: np.ndarray
    projection: np.ndarray
    distance: np.ndarray
    residual32: np.ndarray
    candidates: np.ndarray
    candidate_gradient: np.ndarray  # by candidate
    threshold: np.ndarray  # by candidate: a lower bound on its threshold, per unit of factor
    order: np.ndarray  # two buffers for sorting the candidates
    watched: np.ndarray  # the columns near their threshold at the last full check


class PairCache(NamedTuple):
    """float32 similarities of candidates (rows) to once-active columns (entries); 0 if unknown."""

    n_rows: int
    n_entries: int
    used: np.ndarray  # the numbers of rows and entries in use
    row_of: np.ndarray  # 0 for none, as in `entry_of`
    entry_of: np.ndarray
    table: np.ndarray  # entries by rows; row 0 stays unknown, for candidates without a row
    entries: np.ndarray  # by slot, as is `scaled_coef`
    scaled_coef: np.ndarray  # factor times |coef|
    unknown: np.ndarray  # the slots whose similarity to the current candidate is not cached
    similarity_sums: np.ndarray  # by row: the cached part of the sum


class PathOutput(NamedTuple):
    coef: np.ndarray  # per unit of the user's columns
    intercept: np.ndarray
    violation: np.ndarray
    separated: np.ndarray
