"""Pruning by the adaptive Lasso, with BIC evaluated at the knots of its path.

BIC is minimal at a knot, and the grid of λ in `statscope.sparse` can miss one. Here the exact path
is computed by sweeping the correlation matrix, at a cost that does not grow with the rows.
"""

import math

import numpy as np

from statscope.checks import FloatArray, IntArray
from statscope.compute.jit import kernel

MIN_RESIDUAL_VARIANCE = 1e-10  # as a fraction of a variable's variance; less means collinearity
KNOTS_PER_PREDICTOR = 20  # far more than a path has; guards against cycling from rounding errors


@kernel
def _apply_sweep(table: FloatArray, size: int, pivot: int) -> None:
    """The sweep operator: toggle ``pivot`` as a predictor of the first ``size`` variables."""
    inverse = 1 / table[pivot, pivot]
    for j in range(size):
        table[pivot, j] *= inverse
    for i in range(size):
        if i != pivot:
            factor = table[i, pivot]
            for j in range(size):
                table[i, j] -= factor * table[pivot, j]
            table[i, pivot] = -factor * inverse
    table[pivot, pivot] = inverse


@kernel
def _select_by_bic(path: FloatArray, k: int, full: FloatArray, n: int, kept: FloatArray) -> None:
    """Write to ``kept`` the least-squares coefficients of the predictors that BIC selects for k.

    ``path`` starts as the correlations, and ``full`` has all k predictors swept. ``signed_weights``
    holds each active predictor's sign over its weight. At penalty λ, ``path[j, k] − λ slope`` is
    j's coefficient if it is active, and else its covariance with the residual.
    """
    signed_weights, precision, best_bic = np.zeros(k), (n - k - 1) / full[k, k], np.inf
    for _ in range(KNOTS_PER_PREDICTOR * k):
        penalty, next_index, shrinkage = 0.0, -1, 0.0
        for j in range(k):
            slope = 0.0
            for m in range(k):
                slope += path[j, m] * signed_weights[m]
            shrinkage += signed_weights[j] * slope
            if signed_weights[j] == 0:
                knot = abs(path[j, k]) / (
                    math.copysign(1.0, path[j, k]) * slope + 1 / abs(full[j, k])
                )
            else:
                knot = path[j, k] / slope if signed_weights[j] * path[j, k] < 0 else 0.0
            if knot > penalty:
                penalty, next_index = knot, j
        bic = precision * (path[k, k] + penalty * penalty * shrinkage)
        is_leaving = next_index >= 0 and signed_weights[next_index] != 0
        if is_leaving:
            _apply_sweep(path, k + 1, next_index)
            signed_weights[next_index] = 0.0
        for j in range(k):
            bic += math.log(n) * (signed_weights[j] != 0)
        if bic < best_bic:
            best_bic = bic
            for j in range(k):
                kept[j] = path[j, k] if signed_weights[j] != 0 else 0.0
        if next_index < 0:
            return
        if not is_leaving:
            signed_weights[next_index] = math.copysign(1 / full[next_index, k], path[next_index, k])
            _apply_sweep(path, k + 1, next_index)


@kernel
def prune_edges(
    correlation: FloatArray, deviation: FloatArray, order: IntArray, n: int, effects: FloatArray
) -> bool:
    """Fill the zeroed ``effects`` (pruned and unpruned, effect, cause). False if collinear."""
    p = len(order)
    full, path, kept = np.empty((p, p)), np.empty((p, p)), np.zeros(p)
    for i in range(p):
        for j in range(p):
            full[i, j] = correlation[order[i], order[j]]
    for k in range(1, p):
        _apply_sweep(full, p, k - 1)
        if not full[k, k] > MIN_RESIDUAL_VARIANCE:
            return False
        for i in range(k + 1):
            for j in range(k + 1):
                path[i, j] = correlation[order[i], order[j]]
        _select_by_bic(path, k, full, n, kept)
        for j in range(k):
            units = deviation[order[k]] / deviation[order[j]]
            effects[0, order[k], order[j]] = kept[j] * units
            effects[1, order[k], order[j]] = full[j, k] * units
    return True
