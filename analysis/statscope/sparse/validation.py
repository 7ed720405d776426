"""Cross-validation over λ and the penalty."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, IntArray, Table, check_integer
from statscope.compute.batches import run_batches
from statscope.compute.blas import limit_blas_threads
from statscope.compute.progress import run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.preprocessing.folds import encode_groups, name_fold_in_errors
from statscope.sparse.cv_result import SparseCV
from statscope.sparse.design import make_design
from statscope.sparse.penalties import IILasso, Penalty
from statscope.sparse.problem import Problem, make_problem
from statscope.sparse.solver import Solver
from statscope.sparse.sparse_path import (
    MAX_LAMBDAS,
    N_LAMBDAS,
    TALL_RATIO,
    TOLERANCE,
    fit_path,
    get_default_ratio,
    require_path_memory,
)

CORRELATION_PENALTIES = (0, 0.1, 1, 10, 100, 1000)
FIRST_PASS_PROGRESS = 0.9  # of the progress bar, when the path may yet be extended


def iilasso_cv(
    X: Table,
    y: Table,
    *,
    correlation_penalties: Sequence[float] = CORRELATION_PENALTIES,
    similarity: str | ArrayLike | pd.DataFrame = "ratio",
    diagonal: float = 0.0,
    start: str = "lasso",
    folds: int | ArrayLike = 10,
    groups: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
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
    progress: bool | None = None,
) -> SparseCV:
    """Cross-validate IILasso over λ and the correlation penalty.

    Parameters
    ----------
    X : table of shape (n, p)
        The predictors. Categorical columns become indicator variables.
    y : column of length n
        The response: numbers, or two labels for the logistic model.
    correlation_penalties : sequence of float, default (0, 0.1, 1, 10, 100, 1000)
        The values of ``correlation_penalty`` to compare.
    similarity : {"ratio", "absolute", "squared"} or matrix of shape (p, p), default "ratio"
        R_jk is |r|/(1 − |r|), |r| or r² for the correlation r, or comes from a symmetric matrix.
    diagonal : float, default 0
        R_jj, for a named similarity.
    start : {"lasso", "previous"}, default "lasso"
        Descend from the Lasso's solution at the same λ, or from the solution at the previous λ.
    folds : int or column of length n, default 10
        The number of random folds, stratified by class; or each row's fold label.
    groups : column of length n, optional
        Rows with the same label, such as a patient's, stay in one fold.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    workers : int, optional
        The number of threads; by default all cores. It does not affect the result.
    lambdas, n_lambdas, min_ratio, tolerance
        As in `iilasso_path`. Without ``lambdas`` or ``min_ratio``, a path whose last λ has the
        minimum error is extended to 0.0001 of its first.
    family, standardize, weights, unpenalized, penalty_factors, case
        The model, as in `iilasso_path`.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    SparseCV

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.iilasso_cv(X, y, folds=3, rng=1).error.shape
    (6, 100)
    """
    strengths = np.ravel(correlation_penalties).tolist()
    penalties = [IILasso(strength, similarity, diagonal, start) for strength in strengths]
    return sparse_cv(
        X,
        y,
        penalties,
        folds=folds,
        groups=groups,
        rng=rng,
        workers=workers,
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
        progress=progress,
    )


def sparse_cv(
    X: Table,
    y: Table,
    penalties: Penalty | Sequence[Penalty],
    *,
    folds: int | ArrayLike = 10,
    groups: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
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
    progress: bool | None = None,
) -> SparseCV:
    """Cross-validate any penalties over λ. Each fold recomputes means, scales and similarities.

    Parameters
    ----------
    X : table of shape (n, p)
        The predictors. Categorical columns become indicator variables.
    y : column of length n
        The response: numbers, or two labels for the logistic model.
    penalties : Penalty or list of Penalty
        They share the folds.
    folds : int or column of length n, default 10
        The number of random folds, stratified by class; or each row's fold label.
    groups : column of length n, optional
        Rows with the same label, such as a patient's, stay in one fold.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    workers : int, optional
        The number of threads; by default all cores. It does not affect the result.
    lambdas, n_lambdas, min_ratio, tolerance
        As in `iilasso_path`. Without ``lambdas`` or ``min_ratio``, a path whose last λ has the
        minimum error is extended to 0.0001 of its first.
    family, standardize, weights, unpenalized, penalty_factors, case
        The model, as in `iilasso_path`.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    SparseCV

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.sparse_cv(X, y, statscope.Lasso(), folds=3, rng=1).choose().penalty
    Lasso()
    """
    return run_to_completion(
        stream_sparse_cv(
            X,
            y,
            penalties,
            folds=folds,
            groups=groups,
            rng=rng,
            workers=workers,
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
        ),
        progress,
        "Folds",
    )


def stream_sparse_cv(
    X: Table,
    y: Table,
    penalties: Penalty | Sequence[Penalty],
    *,
    folds: int | ArrayLike = 10,
    groups: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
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
) -> Iterator[SparseCV]:
    """Yield partial results of `sparse_cv`, which describes the parameters.

    Yields
    ------
    SparseCV
        After every fold, so that two streams on the same folds can be zipped.

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> [cv.progress for cv in statscope.stream_sparse_cv(X, y, statscope.Lasso(), folds=2, rng=1)]
    [0.5, 1.0]
    """
    problem = make_problem(
        X,
        y,
        family=family,
        standardize=standardize,
        weights=weights,
        unpenalized=unpenalized,
        penalty_factors=penalty_factors,
        case=case,
    )
    seed = to_seed(rng)
    assigned = problem.make_folds(
        folds, encode_groups(problem.X, groups), np.random.default_rng(seed)
    )
    yield from cross_validate(
        problem,
        as_penalty_list(penalties),
        assigned,
        seed,
        workers,
        lambdas,
        n_lambdas,
        min_ratio,
        tolerance,
    )


def as_penalty_list(penalties: Penalty | Sequence[Penalty]) -> list[Penalty]:
    listed = list(penalties) if np.iterable(penalties) else [penalties]
    if not listed:
        raise InputError("Give at least one penalty to try.")
    return listed


def cross_validate(
    problem: Problem,
    penalties: list[Penalty],
    folds: IntArray,
    seed: int,
    workers: int | None,
    lambdas: ArrayLike | None = None,
    n_lambdas: int = N_LAMBDAS,
    min_ratio: float | None = None,
    tolerance: float = TOLERANCE,
) -> Iterator[SparseCV]:
    """Cross-validate a checked problem on given folds."""
    n_lambdas = check_integer(n_lambdas, "n_lambdas", 1, MAX_LAMBDAS // 2)  # it may be doubled
    solver = Solver(make_design(problem))
    run_pass = partial(
        _stream_folds, problem, solver, penalties, folds, seed, workers, tolerance, lambdas
    )
    ratio = get_default_ratio(solver.design)
    extensible = lambdas is None and min_ratio is None and ratio > TALL_RATIO
    for result in run_pass(n_lambdas, min_ratio):
        finished = not extensible or (result.progress == 1 and not result.best_is_last)
        yield (
            result if finished else replace(result, progress=FIRST_PASS_PROGRESS * result.progress)
        )
    if not finished:
        # Twice the log range at the same spacing, so that the first lambdas are unchanged.
        for result in run_pass(2 * n_lambdas - 1, ratio**2):
            yield replace(result, progress=1 - (1 - FIRST_PASS_PROGRESS) * (1 - result.progress))


def _stream_folds(
    problem: Problem,
    solver: Solver,
    penalties: list[Penalty],
    folds: IntArray,
    seed: int,
    workers: int | None,
    tolerance: float,
    lambdas: ArrayLike | None,
    n_lambdas: int,
    min_ratio: float | None,
) -> Iterator[SparseCV]:
    length = n_lambdas if lambdas is None else np.size(lambdas)
    require_path_memory(len(penalties) * length, len(problem.X.columns))
    with limit_blas_threads():
        paths = tuple(
            fit_path(solver, penalty, lambdas, n_lambdas, min_ratio, tolerance)
            for penalty in penalties
        )

    def score_fold(fold: int) -> tuple[FloatArray, np.ndarray]:
        held_out, errors, converged = problem.take(folds == fold), [], []
        training = problem.take(folds != fold)
        if (error := training.score_constant_fit(held_out)) is not None:
            shape = len(paths), len(paths[0].lambdas)
            return np.full(shape, error), np.ones(shape, bool)
        with name_fold_in_errors(fold):
            fold_solver = Solver(make_design(training))
            for path in paths:
                fit = fit_path(fold_solver, path.penalty, path.lambdas, tolerance=tolerance)
                losses = held_out.compute_losses(fit.link(held_out.X.values))
                errors.append(held_out.weights @ losses / held_out.weights.sum())
                converged.append(fit.converged)
        return np.array(errors), np.array(converged)

    weights = np.bincount(folds, problem.weights).astype(float)
    errors = np.empty((len(weights), len(paths), len(paths[0].lambdas)))
    converged = np.ones(errors.shape[1:], bool)
    for count, (error, fold_converged) in enumerate(
        run_batches(score_fold, range(len(weights)), workers), 1
    ):
        errors[count - 1], converged = error, converged & fold_converged
        yield SparseCV(
            paths, errors[:count], weights[:count], converged, folds, seed, count / len(weights)
        )
