"""The three estimators of a Boltzmann machine, compared as its dimension grows."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import pandas as pd

from statscope.checks import check_integer
from statscope.compute.progress import accumulate_results, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.results import PrintableResult
from statscope.robust.discrete.boltzmann import (
    BOLTZMANN_METHODS,
    MAX_ENUMERATED,
    boltzmann_machine,
    simulate_boltzmann,
)
from statscope.robust.discrete.localization import DEFAULT_ALPHA, compute_singleton_share
from statscope.robust.discrete.solve import SparseDataError

STUDY_DIMENSIONS = (4, 6, 8, 10, 12, 14, 16, 18, 20)
_Comparison = tuple[dict[str, float], dict[str, float], tuple[str, ...]]


@dataclass(frozen=True, repr=False, eq=False)
class BoltzmannStudy(PrintableResult):
    """The errors and times of three estimators, on one simulated machine per dimension.

    Attributes
    ----------
    table : DataFrame
        By dimension: the root mean squared error of each method's parameters, that of the
        all-``zero`` estimate, and the share of rows whose state is ``seen_once``.
    seconds : DataFrame
        The CPU time of each fit.
    n_rows : int
        The sample size.
    seed : int
        The seed that reproduces the study.
    progress : float
        The completed fraction of the dimensions.
    notes : tuple of str
        The reason for each missing value in ``table``.

    Examples
    --------
    >>> boltzmann_study(500, dimensions=[3], rng=0).seconds.columns.tolist()
    ['likelihood', 'pseudo-likelihood', 'localization']
    """

    table: pd.DataFrame
    seconds: pd.DataFrame
    n_rows: int
    seed: int
    progress: float
    notes: tuple[str, ...]

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [f"Parameter error from {self.n_rows:,} rows", *self.notes], self.table


def stream_boltzmann_study(
    n: int = 20_000,
    *,
    dimensions: Sequence[int] = STUDY_DIMENSIONS,
    alpha: float = DEFAULT_ALPHA,
    rng: Rng = None,
) -> Iterator[BoltzmannStudy]:
    """Yield partial results of `boltzmann_study`, which documents the parameters."""
    sizes = [check_integer(d, "A dimension", 1, MAX_ENUMERATED) for d in dimensions]
    if not sizes:
        raise InputError("dimensions is empty. Give at least one.")
    import_module("scipy.optimize")  # exclude the import from the first fit's time
    seed = to_seed(rng)

    def build_result(outputs: list[_Comparison]) -> BoltzmannStudy:
        errors, seconds, notes = zip(*outputs, strict=True)
        index = pd.Index(sizes[: len(outputs)], name="dimension")
        tables = pd.DataFrame(list(errors), index), pd.DataFrame(list(seconds), index)
        return BoltzmannStudy(*tables, n, seed, len(outputs) / len(sizes), sum(notes, ()))

    comparisons = (_compare_methods(n, d, alpha, seed) for d in sizes)
    yield from accumulate_results(comparisons, len(sizes), build_result)


def boltzmann_study(
    n: int = 20_000,
    *,
    dimensions: Sequence[int] = STUDY_DIMENSIONS,
    alpha: float = DEFAULT_ALPHA,
    rng: Rng = None,
    progress: bool | None = None,
) -> BoltzmannStudy:
    """Compare likelihood, pseudo-likelihood and localization on simulated Boltzmann machines.

    Parameters
    ----------
    n : int, default 20000
        The number of rows drawn from each machine.
    dimensions : sequence of int, default (4, 6, ..., 20)
        The numbers of variables, each at most 24.
    alpha : float, default 1.01
        The first exponent of the localization loss, above 1.
    rng : int or numpy.random.Generator, optional
        The random seed. By default a new one is drawn.
    progress : bool, optional
        Show a progress bar. By default it is shown only in a terminal.

    Returns
    -------
    BoltzmannStudy
        The error and CPU time of each method, by dimension.

    Raises
    ------
    InputError
        If ``dimensions`` is empty, or a parameter is out of range.

    Examples
    --------
    >>> boltzmann_study(500, dimensions=[3, 4], rng=0).table.index.tolist()
    [3, 4]
    """
    stream = stream_boltzmann_study(n, dimensions=dimensions, alpha=alpha, rng=rng)
    return run_to_completion(stream, progress, "Boltzmann machines")


def _compare_methods(n: int, d: int, alpha: float, seed: int) -> _Comparison:
    """Return the errors, CPU times and notes for one dimension."""
    X, theta = simulate_boltzmann(n, d, rng=seed)
    errors, seconds, notes = (
        dict.fromkeys(BOLTZMANN_METHODS, np.nan),
        dict.fromkeys(BOLTZMANN_METHODS, np.nan),
        [],
    )
    for method in BOLTZMANN_METHODS:
        start_time = time.thread_time()
        try:
            fit = boltzmann_machine(X, method=method, alpha=alpha)
        except SparseDataError:
            notes.append(f"With {d} variables the rows are too sparse for {method}.")
            continue
        seconds[method] = time.thread_time() - start_time
        errors[method] = _compute_rms(fit.theta - theta)
    counts = np.unique((X > 0) @ 2 ** np.arange(d), return_counts=True)[1]
    errors |= {"zero": _compute_rms(theta), "seen_once": compute_singleton_share(counts)}
    return errors, seconds, tuple(notes)


def _compute_rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))
