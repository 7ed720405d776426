"""The graphical lasso with a penalty per pair, by block coordinate descent on the covariance.

Each column is a lasso regression on the others. It is solved on its few non-zero coefficients,
and only as exactly as the outer iteration has earned.
"""

import numpy as np
from numpy.typing import NDArray

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import FASTMATH_FLAGS, kernel

Positions = NDArray[np.uint32]  # unsigned, so that numba need not allow for negative indices
CONVERGED, SINGULAR, UNFINISHED = range(3)
MAX_SWEEPS = 2000
PLAIN_SWEEPS = 10
MAX_ROUNDS = 200
MIN_VARIANCE = 1e-10  # a variable with less of its own is an exact function of the others
ROUNDING = 1e-14
INNER_SHARE = 0.01  # a regression's tolerance, as a share of the last sweep's change


@kernel
def solve(
    correlation: FloatArray,
    penalty: FloatArray,
    tolerance: float,
    precision: FloatArray,
    stop_flag: StopFlag,
) -> tuple[int, int]:
    """Fill the zeroed ``precision``. Returns a status, and the variable that it concerns.

    Variables that no correlation above its penalty connects are independent in the solution,
    so each connected block is solved alone. The diagonal is not penalised.
    """
    p = len(correlation)
    waiting, queue = np.ones(p, np.bool_), np.empty(p, np.int64)
    for first in range(p):
        if not waiting[first]:
            continue
        waiting[first], queue[0] = False, first
        done, size = 0, 1
        while done < size:
            j = queue[done]
            done += 1
            for k in range(first, p):
                if abs(correlation[j, k]) > penalty[j, k] and waiting[k]:
                    waiting[k], queue[size] = False, k
                    size += 1
        status, where = _solve_block(
            correlation, penalty, tolerance, queue[:size], precision, stop_flag
        )
        if status != CONVERGED:
            return status, queue[where]
    return CONVERGED, 0


@kernel(fastmath=FASTMATH_FLAGS)
def _solve_block(
    correlation: FloatArray,
    penalty: FloatArray,
    tolerance: float,
    members: IntArray,
    precision: FloatArray,
    stop_flag: StopFlag,
) -> tuple[int, int]:
    p = len(members)
    target, bound = np.empty((p, p)), np.empty((p, p))
    shrink = 1.0
    for j in range(p):
        for k in range(p):
            target[j, k] = correlation[members[j], members[k]]
            bound[j, k] = penalty[members[j], members[k]] if j != k else np.inf
            if shrink * abs(target[j, k]) > bound[j, k]:
                shrink = bound[j, k] / abs(target[j, k])
    # As near the identity as the penalties allow: positive definite even with few rows.
    covariance, coef = np.empty((p, p)), np.zeros((p, p))
    variance, fitted = np.empty(p), np.empty(p)
    for j in range(p):
        for k in range(p):
            covariance[j, k] = (1 - shrink) * target[j, k]
        covariance[j, j], variance[j] = 1.0, shrink
    active, work = np.empty(p, np.uint32), np.empty(p * p)
    slack, change, fewest_skipped = 1e-3, 1.0, p
    for sweep in range(MAX_SWEEPS):
        # With no penalty, any step under twice the exact one still gains, and long ones converge
        # far sooner on nearly collinear columns.
        stretch = max(1.0, 2 * sweep / (sweep + PLAIN_SWEEPS)) if shrink == 0 else 1.0
        # Were the slack only to follow the change, each could keep the other up for ever.
        slack, change = min(INNER_SHARE * change, slack / 2), 0.0
        n_skipped, skipped = 0, 0
        for j in range(p):
            if is_stopped(stop_flag):
                return UNFINISHED, 0
            row, beta, left, moved = covariance[j], coef[j], 0.0, 0.0
            if _regress_column(
                covariance,
                target[j],
                bound[j],
                slack * variance[j],
                beta,
                fitted,
                active,
                work,
                stop_flag,
            ):
                fitted[j] = left = 1.0
                for k in range(p):
                    left -= fitted[k] * beta[k]
            # With no penalty, a hub with more edges than rows must wait for its neighbours' turn.
            if not left > MIN_VARIANCE:
                n_skipped, skipped = n_skipped + 1, j
                continue
            for k in range(p):
                moved = max(moved, abs(fitted[k] - row[k]))
                row[k] = covariance[k, j] = fitted[k] + (stretch - 1) * (fitted[k] - row[k])
            variance[j], change = left, max(change, (moved - ROUNDING) / left)
        if n_skipped:
            if n_skipped >= fewest_skipped:
                return SINGULAR, skipped
            fewest_skipped, change = n_skipped, 1.0
        elif change <= tolerance and slack <= 10 * tolerance:
            for j in range(p):
                for k in range(p):
                    if coef[j, k] != 0:
                        half = coef[j, k] / variance[j] / 2
                        precision[members[j], members[k]] -= half
                        precision[members[k], members[j]] -= half
                precision[members[j], members[j]] = 1 / variance[j]
            return CONVERGED, 0
    return UNFINISHED, int(np.argmin(variance))


@kernel(fastmath=FASTMATH_FLAGS)
def _regress_column(
    covariance: FloatArray,
    target: FloatArray,
    bound: FloatArray,
    slack: float,
    beta: FloatArray,
    fitted: FloatArray,
    active: Positions,
    work: FloatArray,
    stop_flag: StopFlag,
) -> bool:
    """Improve ``beta``, and set ``fitted`` to ``covariance @ beta``. False if singular."""
    p = len(beta)
    slack = max(slack, ROUNDING / 10)
    for _ in range(MAX_ROUNDS):
        size = 0
        for k in range(p):
            fitted[k] = 0.0
            if beta[k] != 0 or bound[k] == 0:
                active[size] = k
                size += 1
        if not _solve_active(
            covariance, target, bound, slack, beta, active[:size], work, stop_flag
        ):
            return False
        for k in active[:size]:
            _add_scaled(fitted, beta[k], covariance[k])
        largest = 0.0
        for k in range(p):
            gradient = target[k] - fitted[k]
            if abs(gradient) > bound[k] and beta[k] == 0:
                beta[k] = _soft_threshold(gradient, bound[k])
                _add_scaled(fitted, beta[k], covariance[k])
                largest = max(largest, abs(beta[k]))
        if largest <= slack:
            break
    return True


@kernel(fastmath=FASTMATH_FLAGS)
def _solve_active(
    covariance: FloatArray,
    target: FloatArray,
    bound: FloatArray,
    slack: float,
    beta: FloatArray,
    active: Positions,
    work: FloatArray,
    stop_flag: StopFlag,
) -> bool:
    """Coordinate descent on ``active``, and exact steps where that crawls. False if singular."""
    size = len(active)
    gradient, free = np.empty(size), True
    for a in range(size):
        k = active[a]
        total, free = target[k], free and bound[k] == 0
        row = work[a * size :]
        for b in range(size):
            row[b] = entry = covariance[k, active[b]]
            total -= entry * beta[active[b]]
        gradient[a] = total
    if free:
        return _take_exact_step(work, gradient, bound, beta, active, stop_flag) != SINGULAR
    exact_step_interval = 6 + size // 4  # cycles that cost about as much as an exact step
    for cycle in range(1, MAX_ROUNDS * exact_step_interval):
        if is_stopped(stop_flag):
            return False
        largest = 0.0
        for a in range(size):
            k = active[a]
            step = _soft_threshold(gradient[a] + beta[k], bound[k]) - beta[k]
            if step != 0:
                beta[k] += step
                _add_scaled(gradient, -step, work[a * size :])
                largest = max(largest, abs(step))
        if largest <= slack:
            break
        if cycle % exact_step_interval == 0:
            status = _take_exact_step(work, gradient, bound, beta, active, stop_flag)
            if status != UNFINISHED:
                return status == CONVERGED
    return True


@kernel(fastmath=FASTMATH_FLAGS)
def _take_exact_step(
    gram: FloatArray,
    gradient: FloatArray,
    bound: FloatArray,
    beta: FloatArray,
    active: Positions,
    stop_flag: StopFlag,
) -> int:
    """Head for the optimum with the present signs, as far as the first coefficient that dies."""
    size = len(active)
    lower, step = np.zeros((size, size)), np.zeros(size)
    for a in range(size):  # Cholesky and forward substitution; a zero coefficient stays put
        k = active[a]
        if beta[k] == 0 and bound[k] > 0:
            continue
        if is_stopped(stop_flag):
            return SINGULAR
        rest = gradient[a] - (bound[k] if beta[k] > 0 else -bound[k])
        for b in range(a + 1):
            total = gram[a * size + b]
            for c in range(b):
                total -= lower[a, c] * lower[b, c]
            if b < a:
                lower[a, b] = total * lower[b, b]
                rest -= lower[a, b] * step[b]
            elif total > MIN_VARIANCE:
                lower[a, a] = 1 / np.sqrt(total)  # the diagonal is kept inverted
            else:
                return SINGULAR
        step[a] = rest * lower[a, a]
    share, dying = 1.0, -1
    for a in range(size - 1, -1, -1):
        k = active[a]
        step[a] *= lower[a, a]
        _add_scaled(step[:a], -step[a], lower[a])
        if bound[k] > 0 and beta[k] * (beta[k] + share * step[a]) < 0:
            share, dying = -beta[k] / step[a], a
    for a in range(size):
        beta[active[a]] += share * step[a]
        _add_scaled(gradient, -share * step[a], gram[a * size :])
    if dying < 0:
        return CONVERGED
    beta[active[dying]] = 0.0
    return UNFINISHED


@kernel(fastmath=FASTMATH_FLAGS, forceinline=True)
def _add_scaled(total: FloatArray, factor: float, values: FloatArray) -> None:
    for k in range(len(total)):
        total[k] += factor * values[k]


@kernel
def _soft_threshold(value: float, threshold: float) -> float:
    return value - min(max(value, -threshold), threshold)
