"""Fitting a regularisation path."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import BoolArray, FloatArray, Table, as_matrix, check_integer, check_number
from statscope.compute.blas import limit_blas_threads
from statscope.errors import InputError
from statscope.sparse.design import StandardizedDesign, make_design
from statscope.sparse.kernels.penalty import L1
from statscope.sparse.kernels.state import PathOutput
from statscope.sparse.notes import format_data_notes, format_fit_notes
from statscope.sparse.path import SparsePath
from statscope.sparse.penalties import IILasso, Penalty, PenaltySpec
from statscope.sparse.problem import MAX_CELLS, make_problem
from statscope.sparse.solver import Solver

N_LAMBDAS, MAX_LAMBDAS = 100, 10_000
TOLERANCE = 1e-6
WIDE_RATIO, TALL_RATIO = 1e-2, 1e-4


def iilasso_path(
    X: Table,
    y: Table,
    *,
    correlation_penalty: float = 1.0,
    similarity: str | ArrayLike | pd.DataFrame = "ratio",
    diagonal: float = 0.0,
    start: str = "lasso",
    lambdas: ArrayLike | None = None,
    n_lambdas: int = N_LAMBDAS,
    min_ratio: float | None = None,
    tolerance: float = TOLERANCE,
    family: str = "gaussian",
    standardize: bool = True,
    weights: ArrayLike | None = None,
    unpenalized: Sequence[Hashable] = (),
    penalty_factors: ArrayLike | None = None,
    case: Any = None,
) -> SparsePath:
    """Fit the Independently Interpretable Lasso, which penalises correlated pairs.

    It minimises loss + λ (Σ|b_j| + α/2 ΣΣ R_jk |b_j| |b_k|) over the standardised coefficients b.
    That is not convex: each point is stationary, but need not be the global minimum.

    Parameters
    ----------
    X : table of shape (n, p)
        The predictors. Categorical columns become indicator variables.
    y : column of length n
        The response: numbers, or two labels for the logistic model.
    correlation_penalty : float, default 1
        Unitless: α is this divided by sd(y) in the linear model, and this itself in the logistic
        model. 0 gives the Lasso.
    similarity : {"ratio", "absolute", "squared"} or matrix of shape (p, p), default "ratio"
        R_jk is |r|/(1 − |r|), |r| or r² for the correlation r, or comes from a symmetric matrix.
    diagonal : float, default 0
        R_jj, for a named similarity.
    start : {"lasso", "previous"}, default "lasso"
        Descend from the Lasso's solution at the same λ, or from the solution at the previous λ.
    lambdas : array, optional
        Positive values of λ, which are sorted in decreasing order. By default they are log-spaced,
        from the λ at which the first variable enters.
    n_lambdas : int, default 100
        The length of the default grid.
    min_ratio : float, optional
        The ratio of its last λ to its first: by default 0.01 if p > n, and otherwise 0.0001.
    tolerance : float, default 1e-6
        The allowed violation of stationarity, as a fraction of λ.
    family : {"gaussian", "binomial"}, default "gaussian"
        The loss is half the mean squared error, or the mean logistic loss.
    standardize : bool, default True
        If False, the penalty is on the coefficients in the data's units.
    weights : column of length n, optional
        A weight of 2 counts a row twice.
    unpenalized : list of column labels, default ()
        Covariates that are always in the model, and exempt from both penalty terms.
    penalty_factors : array of length p, optional
        Multipliers of the coefficients inside the penalty.
    case : label, optional
        The class whose probability is modelled. By default it is the larger number, the label that
        names an event ("case", "yes"), or else the label that sorts last.

    Returns
    -------
    SparsePath

    Raises
    ------
    InputError
        If the data or an option is invalid.

    References
    ----------
    Takada, Suzuki and Fujisawa (2018). Independently Interpretable Lasso. AISTATS.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.iilasso_path(X, y).selected(40).index.tolist()
    ['x1', 'x11']
    """
    return sparse_path(
        X,
        y,
        IILasso(correlation_penalty, similarity, diagonal, start),
        lambdas=lambdas,
        n_lambdas=n_lambdas,
        min_ratio=min_ratio,
        tolerance=tolerance,
        family=family,
        standardize=standardize,
        weights=weights,
        unpenalized=unpenalized,
        penalty_factors=penalty_factors,
        case=case,
    )


def sparse_path(
    X: Table,
    y: Table,
    penalty: Penalty,
    *,
    lambdas: ArrayLike | None = None,
    n_lambdas: int = N_LAMBDAS,
    min_ratio: float | None = None,
    tolerance: float = TOLERANCE,
    family: str = "gaussian",
    standardize: bool = True,
    weights: ArrayLike | None = None,
    unpenalized: Sequence[Hashable] = (),
    penalty_factors: ArrayLike | None = None,
    case: Any = None,
) -> SparsePath:
    """Fit the regularisation path of any penalty.

    Parameters
    ----------
    X : table of shape (n, p)
        The predictors. Categorical columns become indicator variables.
    y : column of length n
        The response: numbers, or two labels for the logistic model.
    penalty : Penalty
        Such as ``Lasso()`` or ``MCP(3)``.
    lambdas, n_lambdas, min_ratio, tolerance
        The grid of λ and the convergence criterion, as in `iilasso_path`.
    family, standardize, weights, unpenalized, penalty_factors, case
        The model, as in `iilasso_path`.

    Returns
    -------
    SparsePath

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.sparse_path(X, y, statscope.MCP(), n_lambdas=10).coef.shape
    (10, 20)
    """
    with limit_blas_threads():
        solver = Solver(
            make_design(
                make_problem(
                    X,
                    y,
                    family=family,
                    standardize=standardize,
                    weights=weights,
                    unpenalized=unpenalized,
                    penalty_factors=penalty_factors,
                    case=case,
                )
            )
        )
        return fit_path(solver, penalty, lambdas, n_lambdas, min_ratio, tolerance)


def fit_path(
    solver: Solver,
    penalty: Penalty,
    lambdas: ArrayLike | None = None,
    n_lambdas: int = N_LAMBDAS,
    min_ratio: float | None = None,
    tolerance: float = TOLERANCE,
) -> SparsePath:
    """Fit a path to data that are already validated and standardised."""
    if not isinstance(penalty, Penalty):
        raise InputError(f"Expected a penalty such as statscope.Lasso(), not {penalty!r}.")
    design, spec = solver.design, penalty.build_spec(solver.design)
    grid = (
        _make_lambda_grid(solver, spec, n_lambdas, min_ratio)
        if lambdas is None
        else _check_lambdas(lambdas)
    )
    require_path_memory(len(grid), len(design.scale))
    out = solver.solve(spec, grid, check_number(tolerance, "tolerance", 1e-12, 0.1))
    unbounded = _find_unbounded_fits(design, spec, grid, out)
    converged = (out.violation <= tolerance) & ~unbounded
    notes = (
        *format_data_notes(design, spec),
        *format_fit_notes(grid, out.separated, converged, unbounded),
    )
    return SparsePath(
        grid,
        out.coef,
        out.intercept,
        out.violation,
        converged,
        out.separated,
        penalty,
        design,
        notes,
    )


def require_path_memory(fits: int, variables: int) -> None:
    if fits * variables > MAX_CELLS:
        raise InputError(
            f"{fits:,} fits of {variables:,} variables would not fit in memory. Ask for at most "
            f"{MAX_CELLS // variables:,}, with fewer lambdas or penalties."
        )


def get_default_ratio(design: StandardizedDesign) -> float:
    n, p = design.problem.X.values.shape
    return WIDE_RATIO if p > n else TALL_RATIO


def _make_lambda_grid(
    solver: Solver, spec: PenaltySpec, count: int, ratio: float | None
) -> FloatArray:
    ratio = (
        get_default_ratio(solver.design)
        if ratio is None
        else check_number(ratio, "min_ratio", 1e-8, 0.99)
    )
    largest = solver.find_largest_lambda(spec)
    if largest == 0:
        raise InputError(
            "No penalised column is correlated with the response: they are constant, or the "
            "unpenalised columns leave nothing to explain. Add columns that vary."
        )
    return largest * ratio ** np.linspace(0, 1, check_integer(count, "n_lambdas", 1, MAX_LAMBDAS))


def _check_lambdas(lambdas: ArrayLike) -> FloatArray:
    values = as_matrix(pd.Series(np.ravel(lambdas), name="lambdas")).values[:, 0]
    if values.min() <= 0:
        raise InputError(f"lambdas must be positive, not {values.min():g}.")
    return -np.sort(-values)


def _find_unbounded_fits(
    design: StandardizedDesign, spec: PenaltySpec, lambdas: FloatArray, out: PathOutput
) -> BoolArray:
    """Flag separating fits on the constant part of the penalty: scaling them up lowers the loss."""
    if spec.rule.shape == L1 or not out.separated.any():
        return np.zeros(len(lambdas), bool)
    flat = np.abs(out.coef) * design.scale >= spec.rule.gamma * np.outer(lambdas, design.factors)
    return out.separated & (flat | (out.coef == 0)).all(axis=1)
