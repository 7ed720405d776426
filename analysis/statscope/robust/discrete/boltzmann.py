"""The fully visible Boltzmann machine: q(x) = exp(Σ b_j x_j + Σ_{j<k} W_jk x_j x_k), x = ±1."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from statscope.checks import (
    FloatArray,
    LabelledMatrix,
    Table,
    as_matrix,
    check_choice,
    check_integer,
    make_constant_error,
)
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.robust.discrete.localization import (
    DEFAULT_ALPHA,
    DEFAULT_ALPHA_PRIME,
    compute_singleton_share,
    compute_softmax,
    fit_localization,
)
from statscope.robust.discrete.result import DiscreteFit
from statscope.robust.discrete.solve import Loss, SparseDataError, find_finite_minimum

BOLTZMANN_METHODS = ("likelihood", "pseudo-likelihood", "localization")
MAX_ENUMERATED = 24  # 2**24 probabilities take 134 MB
MAX_VARIABLES = {"likelihood": MAX_ENUMERATED, "pseudo-likelihood": 200, "localization": 50}


class _SpinStatistics:
    """The sufficient statistics of ``states``, computed without storing a column per pair."""

    def __init__(self, states: FloatArray, columns: pd.Index) -> None:
        self.states, self.pairs = states, np.triu_indices(len(columns), 1)
        labels = [str(name) for name in columns]
        self.names = pd.Index(
            labels + [f"{labels[j]} × {labels[k]}" for j, k in zip(*self.pairs, strict=True)]
        )

    def compute_energy(self, theta: FloatArray) -> FloatArray:
        return _compute_energy(self.states, *_unpack_parameters(theta, self.states.shape[1]))

    def compute_weighted_sum(self, weights: FloatArray) -> FloatArray:
        return np.append(weights @ self.states, _compute_products(self.states, weights)[self.pairs])

    def get_rows(self, selection: slice) -> FloatArray:
        states = self.states[selection]
        return np.hstack([states, states[:, self.pairs[0]] * states[:, self.pairs[1]]])


def boltzmann_machine(
    X: Table,
    *,
    method: str = "pseudo-likelihood",
    alpha: float = DEFAULT_ALPHA,
    alpha_prime: float = DEFAULT_ALPHA_PRIME,
) -> DiscreteFit:
    """Fit a fully visible Boltzmann machine to binary columns.

    Parameters
    ----------
    X : table of shape (n_rows, n_variables)
        Each column takes two values: the lower is coded as −1 and the higher as +1.
    method : {"pseudo-likelihood", "likelihood", "localization"}, default "pseudo-likelihood"
        The exact likelihood sums over all 2^d states, so it takes at most 24 variables.
        Localization needs repeated states. Pseudo-likelihood has neither restriction.
    alpha : float, default 1.01
        The first exponent of the localization loss, above 1.
    alpha_prime : float, default 0.01
        The second exponent of the localization loss, below 1.

    Returns
    -------
    DiscreteFit
        The biases, followed by the pairwise couplings.

    Raises
    ------
    InputError
        If a column is not binary, or there are too many variables for ``method``.
    ConvergenceError
        If the data are too sparse for a finite estimate.

    Examples
    --------
    >>> X = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [40, 10, 20, 30], axis=0)
    >>> boltzmann_machine(X).theta.round(2)
    array([ 0.1 , -0.25,  0.45])
    """
    check_choice(method, "method", BOLTZMANN_METHODS)
    table = as_matrix(X, min_rows=2)
    n, d = table.values.shape
    if d > (max_variables := MAX_VARIABLES[method]):
        raise InputError(
            f"The {method} takes at most {max_variables} variables, not {d}. Choose fewer columns"
            + (", or use pseudo-likelihood." if d <= MAX_VARIABLES["pseudo-likelihood"] else ".")
        )
    states, counts = _count_states(table)
    spins = _SpinStatistics(states, table.columns)
    if method == "localization":
        return fit_localization(spins, counts, alpha, alpha_prime)
    _require_all_value_pairs(states, table)
    loss = (_make_likelihood_loss if method == "likelihood" else _make_pseudo_likelihood_loss)(
        spins, counts / n
    )
    theta = find_finite_minimum(loss, len(spins.names), n)
    return DiscreteFit(theta, spins.names, method, n, len(counts), compute_singleton_share(counts))


def simulate_boltzmann(n: int, dimension: int, *, rng: Rng = None) -> tuple[FloatArray, FloatArray]:
    """Return exact samples from a machine with N(0, 0.25/d) parameters, and the parameters."""
    d = check_integer(dimension, "dimension", 1, MAX_ENUMERATED)
    generator = np.random.default_rng([to_seed(rng), d])
    theta = generator.normal(0, 0.5 / np.sqrt(d), d * (d + 1) // 2)
    probabilities = _enumerate_probabilities(theta, d)[1]
    state_indices = generator.choice(2**d, check_integer(n, "n", 1, 10**6), p=probabilities.ravel())
    left, right = np.divmod(state_indices, probabilities.shape[1])
    return np.hstack([_enumerate_states(d // 2)[left], _enumerate_states(d - d // 2)[right]]), theta


def _count_states(table: LabelledMatrix) -> tuple[FloatArray, np.ndarray]:
    low, high = table.values.min(axis=0), table.values.max(axis=0)
    is_high = table.values == high
    for row, column in np.argwhere(~is_high & (table.values != low))[:1]:
        raise InputError(
            f"Column {table.column(column)} must take two values, but has {low[column]:g}, "
            f"{high[column]:g} and, in row '{table.rows[row]}', {table.values[row, column]:g}. "
            "Recode it, or leave it out."
        )
    for column in np.flatnonzero(low == high):
        raise make_constant_error(table.columns[column])
    packed = np.packbits(is_high, axis=1)
    keys = packed.view(f"S{packed.shape[1]}")[:, 0]
    _, first_indices, counts = np.unique(keys, return_index=True, return_counts=True)
    return 2.0 * is_high[first_indices] - 1, counts


def _require_all_value_pairs(states: FloatArray, table: LabelledMatrix) -> None:
    is_high = (states > 0).astype(float)
    indicators = np.hstack([is_high, 1 - is_high])
    for j, k in np.argwhere(indicators.T @ indicators == 0) % len(table.columns):
        if j != k:
            raise SparseDataError(
                f"Columns {table.column(j)} and {table.column(k)} never take one of their four "
                "pairs of values, so their coupling is infinite. Leave one out, or add rows."
            )


def _make_likelihood_loss(spins: _SpinStatistics, frequencies: FloatArray) -> Loss:
    d, observed = spins.states.shape[1], spins.compute_weighted_sum(frequencies)
    left, right = _enumerate_states(d // 2), _enumerate_states(d - d // 2)

    def compute_loss(theta: FloatArray) -> tuple[float, FloatArray]:
        log_constant, p = _enumerate_probabilities(theta, d)
        p_left, p_right, cross_products = p.sum(axis=1), p.sum(axis=0), left.T @ p @ right
        products = np.block(
            [
                [_compute_products(left, p_left), cross_products],
                [cross_products.T, _compute_products(right, p_right)],
            ]
        )
        expected = np.concatenate([p_left @ left, p_right @ right, products[spins.pairs]])
        return log_constant - float(theta @ observed), expected - observed

    return compute_loss


def _make_pseudo_likelihood_loss(spins: _SpinStatistics, frequencies: FloatArray) -> Loss:
    states = spins.states

    def compute_loss(theta: FloatArray) -> tuple[float, FloatArray]:
        biases, couplings = _unpack_parameters(theta, states.shape[1])
        conditionals = expit(2 * states * (states @ (couplings + couplings.T) + biases))
        field_gradient = 2 * (conditionals - 1) * states * frequencies[:, None]
        products = states.T @ field_gradient
        value = -frequencies @ np.log(np.maximum(conditionals, 1e-300)).sum(axis=1)
        return value, np.append(field_gradient.sum(axis=0), (products + products.T)[spins.pairs])

    return compute_loss


def _enumerate_probabilities(theta: FloatArray, d: int) -> tuple[float, FloatArray]:
    """Return the log partition function, and state probabilities indexed by both halves."""
    (biases, couplings), k = _unpack_parameters(theta, d), d // 2
    left, right = _enumerate_states(k), _enumerate_states(d - k)
    energy = left @ couplings[:k, k:] @ right.T
    energy += _compute_energy(left, biases[:k], couplings[:k, :k])[:, None]
    energy += _compute_energy(right, biases[k:], couplings[k:, k:])
    return compute_softmax(energy)


def _unpack_parameters(theta: FloatArray, d: int) -> tuple[FloatArray, FloatArray]:
    couplings = np.zeros((d, d))
    couplings[np.triu_indices(d, 1)] = theta[d:]
    return theta[:d], couplings


def _compute_energy(states: FloatArray, biases: FloatArray, couplings: FloatArray) -> FloatArray:
    return np.einsum("ij,ij->i", states @ couplings, states) + states @ biases


def _compute_products(states: FloatArray, weights: FloatArray) -> FloatArray:
    return (states.T * weights) @ states


@cache
def _enumerate_states(d: int) -> FloatArray:
    return 2.0 * (np.arange(2**d)[:, None] >> np.arange(d) & 1) - 1
