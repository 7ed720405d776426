"""Empirical localization: a fit that sums over the observed states only."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.linalg import qr

from statscope.checks import FloatArray, Table, as_frame, as_matrix, check_number, require_complete
from statscope.errors import InputError
from statscope.robust.discrete.result import DiscreteFit
from statscope.robust.discrete.solve import SparseDataError, minimise_loss

DEFAULT_ALPHA, DEFAULT_ALPHA_PRIME = 1.01, 0.01
MAX_SINGLETON_SHARE = 0.01


class Statistics(Protocol):
    """The sufficient statistics T of the observed states, not necessarily stored as a matrix."""

    @property
    def names(self) -> pd.Index: ...
    def compute_energy(self, theta: FloatArray) -> FloatArray: ...
    def compute_weighted_sum(self, weights: FloatArray) -> FloatArray: ...
    def get_rows(self, selection: slice) -> FloatArray: ...


@dataclass(frozen=True)
class _MatrixStatistics:
    values: FloatArray
    names: pd.Index

    def compute_energy(self, theta: FloatArray) -> FloatArray:
        return self.values @ theta

    def compute_weighted_sum(self, weights: FloatArray) -> FloatArray:
        return weights @ self.values

    def get_rows(self, selection: slice) -> FloatArray:
        return self.values[selection]


def empirical_localization(
    X: Table,
    statistic: Callable[[pd.DataFrame], Table],
    *,
    alpha: float = DEFAULT_ALPHA,
    alpha_prime: float = DEFAULT_ALPHA_PRIME,
) -> DiscreteFit:
    """Fit q(x) = exp(θ'T(x)) on a discrete space, with no normalising constant.

    It needs repeated states, and warns in ``notes`` if over 1% of rows are singletons.

    Parameters
    ----------
    X : table of shape (n_rows, n_variables)
        Each row is a state. Its cells may be numbers or labels.
    statistic : callable
        Takes a DataFrame of the distinct states, and returns T with a row for each.
    alpha : float, default 1.01
        The first exponent of the localization loss, above 1.
    alpha_prime : float, default 0.01
        The second exponent of the localization loss, below 1.

    Returns
    -------
    DiscreteFit
        The estimate of θ.

    Raises
    ------
    InputError
        If ``X`` is empty or has missing values, or ``statistic`` returns the wrong row count.
    ConvergenceError
        If no state repeats, or the statistics are linearly dependent on the observed states.

    References
    ----------
    Takenouchi and Kanamori (2015). Empirical localization of homogeneous divergences on discrete
    sample spaces. Advances in Neural Information Processing Systems 28.

    Examples
    --------
    Counts from a geometric distribution have T(x) = x and θ = log(1 − p):

    >>> counts = np.random.default_rng(0).geometric(0.5, 100_000)
    >>> empirical_localization(counts, lambda states: states).theta.round(2)
    array([-0.69])
    """
    frame = as_frame(X)
    if frame.empty:
        raise InputError("The table is empty. Give a row for each observed state.")
    require_complete(frame)
    codes = np.column_stack([pd.factorize(column, sort=True)[0] for _, column in frame.items()])
    _, first_indices, counts = np.unique(codes, axis=0, return_index=True, return_counts=True)
    table = as_matrix(statistic(frame.iloc[first_indices].reset_index(drop=True)))
    if len(table.rows) != len(counts):
        raise InputError(
            f"statistic returned {len(table.rows):,} rows for {len(counts):,} states. "
            "Return one row for each."
        )
    # Orthonormal statistics make the tolerances free of units, and the loss well conditioned.
    centred = table.values - np.average(table.values, axis=0, weights=counts)
    _require_identified(_MatrixStatistics(centred, table.columns), len(counts))
    to_theta = np.linalg.inv(np.linalg.qr(centred * np.sqrt(counts / len(frame))[:, None], "r"))
    fit = fit_localization(
        _MatrixStatistics(centred @ to_theta, table.columns), counts, alpha, alpha_prime
    )
    return replace(fit, theta=to_theta @ fit.theta)


def fit_localization(
    statistics: Statistics, counts: np.ndarray, alpha: float, alpha_prime: float
) -> DiscreteFit:
    """Minimise the localized loss, given the count of each observed state."""
    alpha = check_number(alpha, "alpha", 1.001, 10)
    alpha_prime = check_number(alpha_prime, "alpha_prime", -10, 0.999)
    if counts.min() == counts.max() == 1:
        raise SparseDataError(
            f"All {len(counts):,} rows differ, and localization learns only from states that "
            "repeat. Use pseudo-likelihood, or fewer variables."
        )
    _require_identified(statistics, len(counts))
    log_frequencies = np.log(counts / counts.sum())

    def compute_loss(theta: FloatArray) -> tuple[float, FloatArray]:
        energy = statistics.compute_energy(theta)
        log_u, u = compute_softmax(alpha * log_frequencies + (1 - alpha) * energy)
        log_v, v = compute_softmax(alpha_prime * log_frequencies + (1 - alpha_prime) * energy)
        value = log_u / (alpha - 1) + log_v / (1 - alpha_prime)
        return value / (alpha - alpha_prime), statistics.compute_weighted_sum(v - u) / (
            alpha - alpha_prime
        )

    theta, singleton_share = (
        minimise_loss(compute_loss, np.zeros(len(statistics.names))),
        compute_singleton_share(counts),
    )
    notes = [
        f"{singleton_share:.1%} of rows are in a state seen only once, which biases "
        "localization towards zero. Pseudo-likelihood does not need states to repeat."
    ] * (singleton_share > MAX_SINGLETON_SHARE)
    n_rows = int(counts.sum())
    return DiscreteFit(
        theta, statistics.names, "localization", n_rows, len(counts), singleton_share, tuple(notes)
    )


def compute_singleton_share(counts: np.ndarray) -> float:
    return float(np.sum(counts == 1) / counts.sum())


def compute_softmax(logs: FloatArray) -> tuple[float, FloatArray]:
    """Return the log-sum-exp and the softmax of ``logs``, which is overwritten."""
    maximum = logs.max()
    shares = np.exp(np.subtract(logs, maximum, out=logs), out=logs)
    total = shares.sum()
    shares /= total
    return float(maximum + np.log(total)), shares


def _require_identified(statistics: Statistics, n_states: int) -> None:
    """Raise if the statistics are linearly dependent. A subset of states usually suffices."""
    size = len(statistics.names)
    step, factor = max(1, n_states // (4 * size + 100)), np.zeros((size + 1, size + 1))
    for start in range(step):
        values = statistics.get_rows(slice(start, None, step))
        factor = qr(np.vstack([np.insert(values, 0, 1, axis=1), factor]), mode="r")[0][: size + 1]
        pivots = np.abs(factor.diagonal())
        dependent = np.flatnonzero(pivots <= 1e-9 * np.linalg.norm(factor, axis=0))
        if not len(dependent):
            return
    name = statistics.names[dependent[0] - 1]
    raise SparseDataError(
        f"On the {n_states:,} observed states, the statistic '{name}' "
        "is constant or follows from those before it. Leave it out, or add rows."
    )
