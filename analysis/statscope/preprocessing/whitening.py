"""Whitening: the change of variables that makes the columns uncorrelated, with variance 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, svd

from statscope.checks import (
    BoolArray,
    FloatArray,
    IntArray,
    LabelledMatrix,
    format_collinear_note,
    format_constant_notes,
    make_overflow_error,
)
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError

MAX_VARIABLES = 2000
BLOCK_CELLS = 2**15  # centring by blocks avoids a copy of a large table
MIN_RESIDUAL_NORM = 1e-7  # a column with a smaller relative residual is collinear, as in R's lm
MIN_RESIDUAL_VARIANCE = 1e-11  # the same test on a covariance, as a fraction of the variance
MAX_VARIANCE_INFLATION = 1e5  # up to this total, a covariance matrix keeps 10 digits
ROUNDING_ERROR = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Whitening:
    """``matrix`` maps the variables to uncorrelated ones. Its rows outside ``used`` are zero."""

    matrix: FloatArray
    used: IntArray
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class TableWhitening(Whitening):
    """``(X - mean) @ matrix`` has the diagonal covariance ``variances``: 1, without a ridge."""

    mean: FloatArray
    sd: FloatArray
    variances: FloatArray

    def apply(self, X: FloatArray) -> FloatArray:
        return (X - self.mean) @ self.matrix


def whiten_covariance(
    table: LabelledMatrix,
    covariance: FloatArray,
    used: IntArray,
    notes: Sequence[str],
    check_dependent: Callable[[IntArray, IntArray, FloatArray], None],
) -> Whitening:
    """Whiten the ``used`` columns by a given covariance, dropping those that are collinear in it.

    ``check_dependent`` may refuse the drop. It receives the indices of the independent and of the
    dependent columns, and the coefficients that give the second from the first.
    """
    sd, independent = np.sqrt(covariance.diagonal()), np.ones(len(used), bool)
    correlation, lower = _factor_correlation(covariance, sd, used)
    if lower is None or lower.diagonal().min() ** 2 < MIN_RESIDUAL_VARIANCE:
        independent, lower = _factor_independent_columns(correlation)
        kept, dependent = used[independent], used[~independent]
        weights = lapack.dpotrs(lower, correlation[independent][:, ~independent], lower=True)[0]
        check_dependent(kept, dependent, weights * sd[dependent] / sd[kept, None])
    return _build_whitening(table, sd, used, independent, _invert_factor(lower), notes)


def whiten_table(
    table: LabelledMatrix, ridge: float = 0.0, n_components: int | None = None
) -> TableWhitening:
    """Whiten a table by its own covariance. ``notes`` names the dropped columns.

    Those are the constant and the collinear ones. With a ``ridge`` or ``n_components`` the
    variables are the principal components, and collinear columns are kept.
    """
    X, regularised = table.values, bool(ridge or n_components)
    n, p = X.shape
    if (min(n, p) if regularised else p) > MAX_VARIABLES:
        raise InputError(
            f"The table has {n:,} rows and {p:,} variables. The limit is {MAX_VARIABLES:,} "
            f"variables, or {MAX_VARIABLES:,} rows with a ridge or principal components."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        mean, covariance = _compute_moments(X, variances_only=regularised)
    sd = np.sqrt(covariance if regularised else covariance.diagonal())
    varies = _find_varying_columns(table, mean, sd)
    used, notes = varies.nonzero()[0], format_constant_notes(table, varies)
    independent, variances = np.ones(len(used), bool), None
    if regularised:
        standardised = (X[:, used] - mean[used]) / sd[used]
        factor, variances = _compute_principal_axes(standardised, ridge, n_components)
    else:
        _require_more_rows(n, len(used))
        lower = _factor_correlation(covariance, sd, used)[1]
        if (
            lower is None
            or np.vdot(factor := _invert_factor(lower), factor) > MAX_VARIANCE_INFLATION
        ):
            independent, factor = _orthogonalise((X[:, used] - mean[used]) / sd[used])
    base = _build_whitening(table, sd, used, independent, factor, notes)
    variances = np.ones(len(base.used)) if variances is None else variances
    return TableWhitening(base.matrix, base.used, base.notes, mean, sd, variances)


def _factor_correlation(
    covariance: FloatArray, sd: FloatArray, used: IntArray
) -> tuple[FloatArray, FloatArray | None]:
    """The correlation matrix of the ``used`` columns, and its Cholesky factor if it has one."""
    scale = sd[used]
    correlation = covariance.take(used, 0).take(used, 1) / scale / scale[:, None]
    raise_if_cancelled()
    lower, failed = lapack.dpotrf(correlation, lower=True)
    return correlation, None if failed else lower


def _invert_factor(lower: FloatArray) -> FloatArray:
    raise_if_cancelled()
    return lapack.dtrtri(lower, lower=True)[0].T


def _build_whitening(
    table: LabelledMatrix,
    sd: FloatArray,
    used: IntArray,
    independent: BoolArray,
    factor: FloatArray,
    notes: Sequence[str],
) -> Whitening:
    """Rescale ``factor``, which whitens the standardised independent columns, to the data."""
    if not independent.all():
        notes, used = [*notes, format_collinear_note(table, used[~independent])], used[independent]
    matrix = np.zeros((len(sd), factor.shape[1]))
    matrix[used] = factor / sd[used][:, None]
    return Whitening(matrix, used, tuple(notes))


def _factor_independent_columns(correlation: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """A mask of the independent columns, and the Cholesky factor that skips the others."""
    lower = np.zeros_like(correlation)
    for j in range(len(lower)):
        raise_if_cancelled()
        residual = correlation[j:, j] - lower[j:, :j] @ lower[j, :j]
        if residual[0] >= MIN_RESIDUAL_VARIANCE:
            lower[j:, j] = residual / np.sqrt(residual[0])
    kept = lower.diagonal() > 0
    return kept, lower[kept][:, kept]


def _compute_moments(X: FloatArray, *, variances_only: bool) -> tuple[FloatArray, FloatArray]:
    n, p = X.shape
    if variances_only:
        return X.mean(axis=0), X.var(axis=0)
    rows = max(BLOCK_CELLS // p, 256)
    mean, gram = np.ones(n) @ X / n, np.zeros((p, p))
    for start in range(0, n, rows):
        raise_if_cancelled()
        block = X[start : start + rows] - mean
        gram += block.T @ block
    return mean, gram / n


def _find_varying_columns(table: LabelledMatrix, mean: FloatArray, sd: FloatArray) -> np.ndarray:
    # The mean of a constant column is rounded, so its sd is tiny rather than zero.
    varies = (sd > 1e-8 * np.abs(mean)) & (sd > 1e-150) & (sd < 1e150)
    for index in (~varies).nonzero()[0]:
        low, high = table.values[:, index].min(), table.values[:, index].max()
        varies[index] = high / 2 - low / 2 > ROUNDING_ERROR * abs(high)
        if varies[index] and not 1e-150 < sd[index] < 1e150:
            raise make_overflow_error(table, index)
    return varies


def _require_more_rows(n: int, p: int) -> None:
    if p >= n:
        raise InputError(
            f"There are {p:,} variables and only {n:,} rows, so their covariance matrix has no "
            "inverse and some direction fits any response. Use fewer variables, or in sir() reduce "
            "them to principal components (n_components) or add a ridge (ridge); neither comes "
            "with a test of dimension."
        )


def _orthogonalise(standardised: FloatArray) -> tuple[np.ndarray, FloatArray]:
    """A mask of the independent columns, and their whitening by QR: slower, twice as precise."""
    triangle = np.asarray(np.linalg.qr(standardised / np.sqrt(len(standardised)), mode="r"))
    independent = np.zeros(len(triangle), bool)
    basis = np.empty((len(triangle), 0))
    for index, column in enumerate(triangle.T):
        raise_if_cancelled()
        for _ in range(2):  # Gram-Schmidt needs a second pass to be orthogonal
            column = column - basis @ (basis.T @ column)
        if (length := np.linalg.norm(column)) > MIN_RESIDUAL_NORM:
            independent[index] = True
            basis = np.column_stack([basis, column / length])
    return independent, np.linalg.inv(basis.T @ triangle[:, independent])


def _compute_principal_axes(
    standardised: FloatArray, ridge: float, n_components: int | None
) -> tuple[FloatArray, FloatArray]:
    n = len(standardised)
    _, singular_values, axes = svd(
        standardised / np.sqrt(n), full_matrices=False, check_finite=False
    )
    rank = int((singular_values > MIN_RESIDUAL_NORM * singular_values[0]).sum())
    max_components = rank if ridge else min(rank, n - 2)
    if n_components and n_components > max_components:
        raise InputError(
            f"n_components must be at most {max_components} for this table, not {n_components}."
        )
    variances = singular_values[: n_components or rank] ** 2
    return axes[: len(variances)].T / np.sqrt(variances + ridge), variances / (variances + ridge)
