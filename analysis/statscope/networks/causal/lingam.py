"""DirectLiNGAM, for one group or several, and ParceLiNGAM."""

import numpy as np
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, IntArray, Table, check_number
from statscope.compute.blas import limit_blas_threads
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.networks.causal.fitting import fit_rows
from statscope.networks.causal.independence import (
    combine_p_values,
    compute_features,
    compute_independence_p,
    thin_rows,
)
from statscope.networks.causal.inputs import Sample, as_sample
from statscope.networks.causal.result import LingamResult

MAX_PARCE_COLUMNS = 50


def lingam(X: Table, *, groups: ArrayLike | None = None, block_length: int = 1) -> LingamResult:
    """Order the columns from cause to effect by DirectLiNGAM, and prune by the adaptive Lasso.

    The model is linear and acyclic, with independent non-Gaussian errors and no latent confounder.
    An order is always returned: check the result's ``assumptions`` before relying on it.

    Parameters
    ----------
    X : array or DataFrame, shape (rows, variables)
        From 2 to 200 continuous variables.
    groups : array, shape (rows,), optional
        A label per row. The groups share one order, and each has its own coefficients.
    block_length : int, default 1
        For a time series, the lag beyond which dependence is negligible. The fit uses every row,
        and the independence tests one row per block.

    Returns
    -------
    LingamResult

    Raises
    ------
    InputError
        If ``X`` has missing values or constant or collinear columns, or a group has too few rows.

    Examples
    --------
    >>> cause, noise = np.random.default_rng(0).uniform(size=(2, 500))
    >>> result = lingam(np.column_stack([2 * cause + noise, cause]))
    >>> result.order, result.adjacency.round().tolist()
    ([1, 0], [[0.0, 2.0], [0.0, 0.0]])
    """
    return fit_sample(as_sample(X, groups, block_length))


def parce_lingam(X: Table, *, level: float = 0.1, block_length: int = 1) -> LingamResult:
    """Order the columns from the sinks upwards, and stop at evidence of a latent confounder.

    A variable is a sink if its residual on all the others is independent of each of them. When none
    passes that test, the remaining variables are the result's ``unordered``.

    Parameters
    ----------
    X : array or DataFrame, shape (rows, variables)
        From 2 to 50 continuous variables.
    level : float, default 0.1
        The significance level. Each test uses ``level`` / (variables − 1).
    block_length : int, default 1
        As in `lingam`.

    Returns
    -------
    LingamResult

    Raises
    ------
    InputError
        If ``X`` has over 50 columns, or for the reasons given in `lingam`.

    Examples
    --------
    >>> from statscope import simulate_causal
    >>> parce_lingam(simulate_causal("pair", rng=1).X).order
    ['x', 'y']
    """
    level, sample = check_number(level, "level", 0, 1), as_sample(X, None, block_length)
    p = len(sample.columns)
    if p > MAX_PARCE_COLUMNS:
        raise InputError(f"ParceLiNGAM takes at most {MAX_PARCE_COLUMNS} columns, not {p}.")
    fit_sample(sample, np.arange(p))  # raises for constant or collinear columns
    z = sample.centre_group(0)
    remaining, sinks = _find_sinks(
        z / z.std(axis=1, keepdims=True), level / (p - 1), sample.block_length
    )
    fit = fit_sample(sample, np.array(remaining + sinks))
    fit.pruned[:, remaining] = 0
    n_unordered = len(remaining) if len(remaining) > 1 else 0
    return LingamResult(sample, fit.positions, fit.pruned, fit.unpruned, n_unordered)


def fit_sample(sample: Sample, order: IntArray | None = None) -> LingamResult:
    """Fit all the rows, in a given order or in the one that DirectLiNGAM finds."""
    fits = fit_rows(sample, np.arange(sample.n_rows)[None], order)
    if not fits.valid[0]:
        raise sample.make_degeneracy_error()
    return LingamResult(sample, fits.orders[0], fits.pruned[0], fits.unpruned[0])


@limit_blas_threads()
def _find_sinks(z: FloatArray, threshold: float, step: int) -> tuple[list[int], list[int]]:
    """Return the unordered variables, and the order of the variables that follow them."""
    correlation, tested = z @ z.T / z.shape[1], thin_rows(z, step)
    feature_maps = [compute_features(x) for x in tested]
    remaining, sinks = list(range(len(z))), list[int]()
    while len(remaining) > 1:
        raise_if_cancelled()
        # Row k of the inverse gives a multiple of k's residual on all the others.
        residuals = np.linalg.inv(correlation[np.ix_(remaining, remaining)]) @ tested[remaining]
        p_values = [
            [
                compute_independence_p(feature_maps[other], residual)
                for other in remaining
                if other != k
            ]
            for k, residual in zip(remaining, map(compute_features, residuals), strict=True)
        ]
        combined = combine_p_values(np.transpose(p_values))
        if combined.max() < threshold:
            break
        sinks.insert(0, remaining.pop(combined.argmax()))
    return remaining, sinks
