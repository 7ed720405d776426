"""Diagnosis of degenerate data: ties, linearly dependent columns and exact fits."""

import numpy as np

from statscope.checks import BoolArray, FloatArray
from statscope.errors import InputError
from statscope.results import format_truncated_list
from statscope.robust.inputs import MIN_VARIABLE_SCALE, StandardisedData
from statscope.robust.problem import Problem


class ExactFit(InputError):
    """Over half the rows satisfy one linear equation, so their robust scale is zero.

    Attributes
    ----------
    column : label
        The left side of ``column = intercept + coef @ (the preceding columns)``.
    intercept : float
        The intercept of that equation.
    coef : ndarray of shape (n_preceding_columns,)
        Its coefficients.
    rows : ndarray of bool, of shape (n_rows,)
        The mask of the rows that satisfy it.

    Examples
    --------
    >>> from statscope import robust_normal
    >>> try:
    ...     robust_normal([3.0] * 8 + [1.0, 7.0])
    ... except ExactFit as error:
    ...     print(error.intercept, error.rows.sum())
    3.0 8
    """

    column: object
    intercept: float
    coef: FloatArray
    rows: BoolArray


def require_full_rank(inputs: StandardisedData) -> None:
    """Raise if a column is a linear function of the preceding columns."""
    if (
        _find_dependence(inputs.sample) is None
        or (slopes := _find_dependence(inputs.problem)) is None
    ):
        return
    if len(slopes) >= inputs.problem.response_start > 1:
        raise _make_exact_fit_error(inputs, slopes, np.ones(inputs.problem.n, bool))
    raise InputError(
        f"The columns are dependent: {_format_equation(inputs, slopes)[0]} in every row. "
        f"Leave out '{inputs.names[len(slopes) - 1]}'."
    )


def require_few_ties(inputs: StandardisedData) -> None:
    """Raise if a response has one value, necessarily its median, in over half the rows."""
    problem = inputs.problem
    tied = np.abs(inputs.sample.data[problem.response_start :]) <= problem.min_scale
    for column in problem.response_start + np.flatnonzero(tied.mean(axis=1) > 0.4):
        rows = np.abs(problem.data[column]) <= problem.min_scale
        if rows.sum() > problem.n / 2:
            raise _make_exact_fit_error(inputs, np.zeros(column), rows)


def require_no_exact_fit(inputs: StandardisedData, frame: FloatArray) -> None:
    """Raise if ``frame`` was collapsing onto a hyperplane that contains half the rows."""
    sample, problem = inputs.sample, inputs.problem
    nearest = np.argsort(sample.compute_distances(frame))[: max(sample.n // 3, sample.size + 1)]
    nearest_data = sample.data[:, nearest]
    for column in range(problem.response_start, problem.size):
        slopes = np.linalg.lstsq(nearest_data[:column].T, nearest_data[column])[0]
        if (
            np.abs(nearest_data[column] - slopes @ nearest_data[:column]).max()
            <= 10 * problem.min_scale
        ):
            deviations = np.abs(problem.data[column] - slopes @ problem.data[:column])
            if (rows := deviations <= 10 * problem.min_scale).sum() >= problem.half_size:
                raise _make_exact_fit_error(inputs, slopes, rows)


def _find_dependence(problem: Problem) -> FloatArray | None:
    """Return the slopes of the first variable that is linear in its predecessors, if any."""
    # Normalising each row preserves the rank, and keeps an outlier from masking the other rows.
    data = problem.data / np.abs(problem.data).max(axis=0)
    pivots = Problem(data, problem.response_start, problem.min_scale).fit_likelihood().diagonal()
    threshold = np.where(
        np.arange(problem.size) < problem.response_start, MIN_VARIABLE_SCALE, problem.min_scale
    )
    for column in np.flatnonzero(pivots <= threshold * pivots[0]):
        return np.linalg.lstsq(data[:column].T, data[column])[0]
    return None


def _format_equation(inputs: StandardisedData, slopes: FloatArray) -> tuple[str, float, FloatArray]:
    """Convert standardised slopes to text, an intercept and coefficients, in original units."""
    column = len(slopes) - 1
    slopes = np.where(np.abs(slopes) > 10 * inputs.problem.min_scale, slopes, 0.0)
    coef = slopes[1:] * inputs.spread[column] / inputs.spread[:column]
    parts = np.r_[inputs.centre[column], slopes[0] * inputs.spread[column]]
    parts = np.r_[parts, -coef * inputs.centre[:column]]
    intercept = float(parts.sum()) if abs(parts.sum()) > 1e-9 * np.abs(parts).max() else 0.0
    terms = [f"{b:.6g} × '{name}'" for b, name in zip(coef, inputs.names, strict=False) if b]
    terms += [f"{intercept:.6g}"] if intercept or not terms else []
    return f"'{inputs.names[column]}' = {' + '.join(terms)}".replace("+ -", "− "), intercept, coef


def _make_exact_fit_error(
    inputs: StandardisedData, slopes: FloatArray, rows: BoolArray
) -> ExactFit:
    text, intercept, coef = _format_equation(inputs, slopes)
    name = inputs.names[len(slopes) - 1]
    if rows.all():
        suggestion = "Check that the response is not computed from the predictors."
    else:
        suggestion = (
            f"The other rows are {format_truncated_list(inputs.rows[~rows])}. "
            "Analyse the two groups separately, "
            f"{f'leave out {str(name)!r}, ' * (inputs.problem.dimension > 1)}or set gamma to 0."
        )
    error = ExactFit(
        f"{'An exact fit' if coef.any() else 'Too many ties'}: {text} in {rows.sum():,} of "
        f"{len(rows):,} rows, which leaves no scale to estimate. {suggestion}"
    )
    error.column, error.intercept, error.coef, error.rows = name, intercept, coef, rows
    return error
