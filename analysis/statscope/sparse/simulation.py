"""Simulated correlated blocks, and each method's performance on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, check_integer
from statscope.compute.batches import run_batches
from statscope.compute.progress import accumulate_results, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.results import PrintableResult
from statscope.sparse.blocks import BLOCK_SIZE, BlockModel
from statscope.sparse.comparison import Methods, as_methods
from statscope.sparse.design import make_design
from statscope.sparse.incoherence import incoherence
from statscope.sparse.penalties import ExclusiveGroupLasso, Penalty
from statscope.sparse.problem import Problem, make_problem
from statscope.sparse.solver import Solver
from statscope.sparse.sparse_path import fit_path

N_LAMBDAS, MIN_RATIO = 60, 3e-4
INCOHERENCE_PENALTIES = (0, 0.1, 0.3, 1, 3, 10, 30, 100)
MEASURES = ("prediction_error", "estimation_error", "size", "sign_recovery", "recovery_on_path")


class BlockData(NamedTuple):
    """A sample from `block_data`.

    Attributes
    ----------
    X : DataFrame of shape (n, p)
        The predictors x1, x2, ...
    y : Series of length n
        The response.
    coef : Series of length p
        The true coefficients.

    Examples
    --------
    >>> import statscope
    >>> statscope.block_data(rng=1).X.shape
    (50, 100)
    """

    X: pd.DataFrame
    y: pd.Series
    coef: pd.Series


def block_data(
    n: int = 50,
    *,
    n_blocks: int = 10,
    correlation: float = 0.95,
    noise: float = 1.0,
    family: str = "gaussian",
    rng: Rng = None,
) -> BlockData:
    """Simulate independent blocks of ten equicorrelated standard normal variables.

    The first variables of the first ten blocks have coefficients 10, −9, ..., −1.

    Parameters
    ----------
    n : int, default 50
        The number of rows.
    n_blocks : int, default 10
        The number of blocks of ten variables.
    correlation : float, default 0.95
        The correlation within a block.
    noise : float, default 1
        The error's standard deviation. In the logistic model it divides the coefficients.
    family : {"gaussian", "binomial"}, default "gaussian"
        The linear or the logistic model.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.

    Returns
    -------
    BlockData
        The tuple (X, y, coef).

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> truth[truth != 0].to_dict()
    {'x1': 10.0, 'x11': -9.0}
    """
    blocks = BlockModel(n, n_blocks, correlation, noise, family)
    X, y = blocks.draw_sample(np.random.default_rng(to_seed(rng)))
    names = pd.Index([f"x{j + 1}" for j in range(X.shape[1])])
    response = pd.Series(y.astype(int) if family == "binomial" else y, name="y")
    return BlockData(pd.DataFrame(X, columns=names), response, pd.Series(blocks.coef, names))


@dataclass(frozen=True, repr=False, eq=False)
class SparseStudy(PrintableResult):
    """Each method's scores in each replicate of `sparse_study`.

    Attributes
    ----------
    methods : tuple of str
        The methods' names.
    scores : ndarray of shape (replicates, methods, 5)
        The expected squared error or misclassification on a new row; ‖β̂ − β‖₂; the model size;
        whether all signs are correct, zeros included; and whether they are at any λ and setting.
    incoherence : DataFrame
        Of each replicate's design (rows), at several correlation penalties (columns).
    best_error : float
        The prediction error of the true coefficients.
    logistic : bool
        Whether the model is logistic.
    seed : int
        The seed that reproduces the run.
    progress : float
        The completed fraction of the run.

    Examples
    --------
    >>> import statscope
    >>> statscope.sparse_study(methods=["Lasso"], n_replicates=2, rng=1).best_error
    1.0
    """

    methods: tuple[str, ...]
    scores: FloatArray
    incoherence: pd.DataFrame
    best_error: float
    logistic: bool
    seed: int
    progress: float

    @cached_property
    def table(self) -> pd.DataFrame:
        """Means over replicates, with their Monte Carlo standard errors."""
        columns: dict[str, pd.Series] = {}
        for measure, scores in zip(MEASURES, np.moveaxis(self.scores, 2, 0), strict=True):
            frame = pd.DataFrame(scores, columns=list(self.methods))
            columns |= {measure: frame.mean(), f"se_{measure}": frame.sem()}
        return pd.DataFrame(columns).rename_axis("method")

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        median = self.incoherence.median()
        return [
            f"Block simulation, {len(self.scores):,} replicates (seed {self.seed})",
            f"Median incoherence: {median[0]:.2f} for the Lasso, {median[1]:.2f} at penalty 1",
        ], self.table


def sparse_study(
    n: int = 50,
    *,
    n_blocks: int = 10,
    correlation: float = 0.95,
    noise: float = 1.0,
    family: str = "gaussian",
    methods: Methods | Sequence[str] | None = None,
    n_replicates: int = 100,
    rng: Rng = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> SparseStudy:
    """Score sparse methods on replicates of `block_data`, each tuned on n validation rows.

    The Exclusive Group Lasso is given the true blocks. A replicate's data depend only on the seed
    and its index.

    Parameters
    ----------
    n : int, default 50
        The number of rows.
    n_blocks : int, default 10
        The number of blocks of ten variables.
    correlation : float, default 0.95
        The correlation within a block.
    noise : float, default 1
        The error's standard deviation. In the logistic model it divides the coefficients.
    family : {"gaussian", "binomial"}, default "gaussian"
        The linear or the logistic model.
    methods : list of str, or dict from a name to a list of penalties, optional
        The methods, with the penalties to tune over. By default "IILasso", "Lasso", "Elastic net",
        "SCAD", "MCP", "Exclusive Group" and "Uncorrelated".
    n_replicates : int, default 100
        The number of simulated data sets.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    workers : int, optional
        The number of threads; by default all cores. It does not affect the result.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    SparseStudy

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> statscope.sparse_study(methods=["Lasso"], n_replicates=2, rng=1).scores.shape
    (2, 1, 5)
    """
    return run_to_completion(
        stream_sparse_study(
            n,
            n_blocks=n_blocks,
            correlation=correlation,
            noise=noise,
            family=family,
            methods=methods,
            n_replicates=n_replicates,
            rng=rng,
            workers=workers,
        ),
        progress,
        "Replicates",
    )


def stream_sparse_study(
    n: int = 50,
    *,
    n_blocks: int = 10,
    correlation: float = 0.95,
    noise: float = 1.0,
    family: str = "gaussian",
    methods: Methods | Sequence[str] | None = None,
    n_replicates: int = 100,
    rng: Rng = None,
    workers: int | None = None,
) -> Iterator[SparseStudy]:
    """Yield partial results of `sparse_study`, which describes the parameters.

    Yields
    ------
    SparseStudy
        The replicates so far, about ten times a second.

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> len(next(statscope.stream_sparse_study(methods=["Lasso"], rng=1)).scores)
    1
    """
    blocks, seed = BlockModel(n, n_blocks, correlation, noise, family), to_seed(rng)
    count, grids = check_integer(n_replicates, "n_replicates", 2, 100_000), as_methods(methods)
    best_error = blocks.compute_prediction_error(0, blocks.coef)

    def build_result(replicates: list[tuple[FloatArray, FloatArray]]) -> SparseStudy:
        scores, incoherences = map(np.array, zip(*replicates, strict=True))
        return SparseStudy(
            tuple(grids),
            scores,
            pd.DataFrame(incoherences, columns=INCOHERENCE_PENALTIES),
            best_error,
            family == "binomial",
            seed,
            len(scores) / count,
        )

    outputs = run_batches(partial(_run_replicate, blocks, grids, seed), range(count), workers)
    yield from accumulate_results(outputs, count, build_result)


def _run_replicate(
    blocks: BlockModel, grids: dict[str, list[Penalty]], seed: int, index: int
) -> tuple[FloatArray, FloatArray]:
    generator = np.random.default_rng([seed, index])
    training, validation = (
        make_problem(*blocks.draw_sample(generator), family=blocks.family) for _ in range(2)
    )
    solver = Solver(make_design(training))
    X, y_scale = training.X.values, solver.design.y_scale
    scores = [_tune_and_score(blocks, solver, validation, grid) for grid in grids.values()]
    incoherences = [
        incoherence(X, blocks.coef, correlation_penalty=strength, response_sd=y_scale)
        if blocks.n > np.count_nonzero(blocks.coef)
        else np.inf
        for strength in INCOHERENCE_PENALTIES
    ]
    return np.array(scores, float), np.array(incoherences)


def _tune_and_score(
    blocks: BlockModel, solver: Solver, validation: Problem, grid: list[Penalty]
) -> list[float]:
    candidates, on_path = [], False
    for penalty in grid:
        if isinstance(penalty, ExclusiveGroupLasso) and penalty.groups is None:
            penalty = replace(penalty, groups=np.arange(len(blocks.coef)) // BLOCK_SIZE)
        path = fit_path(solver, penalty, None, N_LAMBDAS, MIN_RATIO)
        errors = validation.compute_losses(path.link(validation.X.values)).mean(axis=0)
        point = np.where(path.converged, errors, np.inf).argmin()
        has_true_signs = (np.sign(path.coef) == np.sign(blocks.coef)).all(axis=1) & path.converged
        candidates.append(
            (errors[point], path.intercept[point], path.coef[point], has_true_signs[point])
        )
        on_path |= bool(has_true_signs.any())
    _, intercept, coef, recovered = min(candidates, key=lambda candidate: candidate[0])
    distance = float(np.linalg.norm(coef - blocks.coef))
    size = float(np.count_nonzero(coef))
    return [blocks.compute_prediction_error(intercept, coef), distance, size, recovered, on_path]
