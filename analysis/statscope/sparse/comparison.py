"""Comparing methods by nested cross-validation, which tunes each without its test rows."""

from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import Table, check_choice
from statscope.compute.batches import run_batches
from statscope.compute.progress import accumulate_results, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.preprocessing.folds import encode_groups, name_fold_in_errors
from statscope.results import PrintableResult
from statscope.sparse import penalties
from statscope.sparse.cv_result import SELECTION_RULES, compute_mean_and_se, format_tuned_setting
from statscope.sparse.penalties import Penalty
from statscope.sparse.problem import make_problem
from statscope.sparse.validation import CORRELATION_PENALTIES, as_penalty_list, cross_validate

Methods = Mapping[str, Penalty | Sequence[Penalty]]

_GRIDS: list[list[Penalty]] = [
    [penalties.IILasso(strength) for strength in CORRELATION_PENALTIES[1:]],
    [penalties.Lasso()],
    [penalties.ElasticNet(l1_ratio) for l1_ratio in (0.5, 0.9)],
    [penalties.SCAD(gamma) for gamma in (2.5, 3.7, 10, 20, 100, 1000)],
    [penalties.MCP(gamma) for gamma in (1.5, 3, 10, 20, 100, 1000)],
    [penalties.ExclusiveGroupLasso(strength) for strength in (0.1, 1, 10)],
    [penalties.UncorrelatedLasso(strength) for strength in (0.1, 1)],
]
DEFAULT_METHODS: Methods = {grid[0].name: tuple(grid) for grid in _GRIDS}
"""Each method, with the settings that tuning chooses among."""


def as_methods(methods: Methods | Sequence[str] | None) -> dict[str, list[Penalty]]:
    if not isinstance(methods, Mapping):
        names = DEFAULT_METHODS if methods is None else methods
        methods = {
            name: DEFAULT_METHODS[check_choice(name, "method", DEFAULT_METHODS)] for name in names
        }
    if not methods:
        raise InputError(f"Give at least one method, such as {list(DEFAULT_METHODS)}.")
    return {name: as_penalty_list(grid) for name, grid in methods.items()}


@dataclass(frozen=True, repr=False, eq=False)
class SparseComparison(PrintableResult):
    """The held-out performance of several sparse methods, from `sparse_comparison`.

    Attributes
    ----------
    scores : DataFrame
        A row for each outer fold and method. `table` averages them.
    logistic : bool
        Whether the error is the deviance rather than the squared error.
    seed : int
        The seed that reproduces the run.
    progress : float
        The completed fraction of the run.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.sparse_comparison(X, y, methods=["Lasso"], folds=2, rng=1).scores["fold"].tolist()
    [0, 1]
    """

    scores: pd.DataFrame
    logistic: bool
    seed: int
    progress: float

    @property
    def loss_name(self) -> str:
        return "deviance" if self.logistic else "squared error"

    @cached_property
    def table(self) -> pd.DataFrame:
        """Held-out error, size and largest correlation, each with its standard error over folds.

        Folds share training rows, so those standard errors are only a guide.
        """
        measures = ["error", *["misclassified"] * self.logistic, "size", "largest_correlation"]
        rows = {}
        for method, scores in self.scores.groupby("method", sort=False):
            statistics = compute_mean_and_se(
                scores[measures].to_numpy(float), scores["weight"].to_numpy()
            )
            rows[method] = np.column_stack(statistics).ravel()
        columns = [name for measure in measures for name in (measure, f"se_{measure}")]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("method")

    @property
    def contenders(self) -> list[str]:
        """The best method, then those within two standard errors of it, paired by fold."""
        errors = self.scores.pivot(index="fold", columns="method", values="error")
        errors = errors[self.table["error"].sort_values(kind="stable").index].dropna()
        weights = self.scores.groupby("fold")["weight"].first()[errors.index].to_numpy()
        excess_error, se = compute_mean_and_se(
            errors.to_numpy() - errors.to_numpy()[:, :1], weights
        )
        return errors.columns[~(excess_error > 2 * se)].tolist()

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        folds = self.scores["fold"].nunique()
        title = f"Held-out {self.loss_name} over {folds} outer folds (seed {self.seed})"
        return [title], self.table


def sparse_comparison(
    X: Table,
    y: Table,
    *,
    methods: Methods | Sequence[str] | None = None,
    folds: int | ArrayLike = 5,
    inner_folds: int = 5,
    groups: ArrayLike | None = None,
    rule: str = "min",
    n_lambdas: int = 30,
    min_ratio: float | None = None,
    rng: Rng = None,
    workers: int | None = None,
    family: str = "gaussian",
    standardize: bool = True,
    weights: ArrayLike | None = None,
    unpenalized: Sequence[Hashable] = (),
    penalty_factors: ArrayLike | None = None,
    case: Any = None,
    progress: bool | None = None,
) -> SparseComparison:
    """Compare sparse methods by nested cross-validation.

    Parameters
    ----------
    X : table of shape (n, p)
        The predictors. Categorical columns become indicator variables.
    y : column of length n
        The response: numbers, or two labels for the logistic model.
    methods : list of str, or dict from a name to a list of penalties, optional
        The methods, with the penalties to tune over. By default "IILasso", "Lasso", "Elastic net",
        "SCAD", "MCP", "Exclusive Group" and "Uncorrelated".
    folds : int or column of length n, default 5
        The outer folds, as in `sparse_cv`.
    inner_folds : int, default 5
        The number of folds that tune each method within an outer training set.
    groups : column of length n, optional
        Rows with the same label stay in one fold, in the inner folds too.
    rule : {"min", "1se"}, default "min"
        How the inner folds select a fit; see `SparseCV.choose`.
    n_lambdas : int, default 30
        The length of each path.
    min_ratio : float, optional
        The ratio of the smallest λ to the largest, as in `sparse_cv`.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    workers : int, optional
        The number of threads; by default all cores. It does not affect the result.
    family, standardize, weights, unpenalized, penalty_factors, case
        The model, as in `iilasso_path`.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    SparseComparison

    Raises
    ------
    InputError
        If the data or an option is invalid.
    ConvergenceError
        If no λ gives converged fits in every inner fold.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.sparse_comparison(X, y, methods=["Lasso", "MCP"], rng=1).table.index.tolist()
    ['Lasso', 'MCP']
    """
    return run_to_completion(
        stream_sparse_comparison(
            X,
            y,
            methods=methods,
            folds=folds,
            inner_folds=inner_folds,
            groups=groups,
            rule=rule,
            n_lambdas=n_lambdas,
            min_ratio=min_ratio,
            rng=rng,
            workers=workers,
            family=family,
            standardize=standardize,
            weights=weights,
            unpenalized=unpenalized,
            penalty_factors=penalty_factors,
            case=case,
        ),
        progress,
        "Nested folds",
    )


def stream_sparse_comparison(
    X: Table,
    y: Table,
    *,
    methods: Methods | Sequence[str] | None = None,
    folds: int | ArrayLike = 5,
    inner_folds: int = 5,
    groups: ArrayLike | None = None,
    rule: str = "min",
    n_lambdas: int = 30,
    min_ratio: float | None = None,
    rng: Rng = None,
    workers: int | None = None,
    family: str = "gaussian",
    standardize: bool = True,
    weights: ArrayLike | None = None,
    unpenalized: Sequence[Hashable] = (),
    penalty_factors: ArrayLike | None = None,
    case: Any = None,
) -> Iterator[SparseComparison]:
    """Yield partial results of `sparse_comparison`, which describes the parameters.

    Yields
    ------
    SparseComparison
        From the end of the first outer fold, about ten times a second.

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> *_, last = statscope.stream_sparse_comparison(X, y, methods=["Lasso"], rng=1)
    >>> last.progress
    1.0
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
    grids = as_methods(methods)
    check_choice(rule, "rule", SELECTION_RULES)
    generator, group_codes = np.random.default_rng(seed), encode_groups(problem.X, groups)
    outer, inner = problem.make_folds(folds, group_codes, generator), []
    for fold in range(outer.max() + 1):
        with name_fold_in_errors(fold):
            rows = outer != fold
            inner.append(problem.take(rows).make_folds(inner_folds, group_codes[rows], generator))

    def score_method(task: tuple[int, str]) -> dict[str, Any]:
        fold, method = task
        training, held_out = problem.take(outer != fold), problem.take(outer == fold)
        row = {"fold": fold, "method": method, "weight": held_out.weights.sum()}
        if (error := training.score_constant_fit(held_out)) is not None:
            return row | {"error": error, "size": 0, "largest_correlation": 0.0}
        with name_fold_in_errors(fold):
            cv_results = cross_validate(
                training, grids[method], inner[fold], seed, 1, None, n_lambdas, min_ratio
            )
            choice = deque(cv_results, 1)[0].choose(rule)
        link = choice.path.link(held_out.X.values)[:, [choice.point]]
        row_weights = held_out.weights / held_out.weights.sum()
        misclassification = {"misclassified": row_weights @ ((link[:, 0] > 0) != held_out.y)}
        return row | {
            "error": row_weights @ held_out.compute_losses(link)[:, 0],
            **(misclassification if problem.logistic else {}),
            "size": choice.path.size[choice.point],
            "largest_correlation": choice.path.largest_correlation(choice.point),
            "lambda": choice.lam,
            "setting": format_tuned_setting(choice.penalty),
        }

    def build_result(rows: list[dict[str, Any]]) -> SparseComparison:
        return SparseComparison(pd.DataFrame(rows), problem.logistic, seed, len(rows) / len(tasks))

    tasks = list(product(range(len(inner)), grids))
    yield from accumulate_results(
        run_batches(score_method, tasks, workers), len(tasks), build_result, min_count=len(grids)
    )
