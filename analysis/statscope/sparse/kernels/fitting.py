"""Making the working set stationary for the true loss, linear or logistic."""

import numpy as np

from statscope.sparse.kernels.descent import compute_max_violation, minimize_model
from statscope.sparse.kernels.logistic import compute_logistic_loss
from statscope.sparse.kernels.newton import reset_inverse
from statscope.sparse.kernels.penalty import PenaltyParameters, compute_penalty
from statscope.sparse.kernels.products import multiply_matrix_vector, multiply_vector_matrix
from statscope.sparse.kernels.simd import copy, dot, inner_kernel
from statscope.sparse.kernels.state import KernelData, Scratch, WorkingSet

MAX_STEPS = 300
MAX_CURVATURE = 0.25  # bounds the logistic loss's curvature, so a step with it descends
MIN_CURVATURE = 1e-9
MIN_HESSIAN_AGE, SLOTS_PER_STEP = 2, 5  # a Hessian on m slots is reused for 2 + m / 5 steps
INNER_TOLERANCE_RATIO = 0.05  # a stale Hessian does not justify a more exact inner solve


@inner_kernel
def _recompute_similarity_sums(
    ws: WorkingSet, rule: PenaltyParameters, scaled_coef: np.ndarray
) -> None:
    if rule.strength > 0:
        size = ws.size[0]
        for slot in range(size):
            scaled_coef[slot] = ws.coef[slot] if rule.signed else abs(ws.coef[slot])
        multiply_vector_matrix(ws.similarity_sums, scaled_coef, ws.similarity, size, size)


@inner_kernel
def _evaluate_loss(data: KernelData, ws: WorkingSet) -> None:
    """Recompute the residual, the loss and the gradient from the coefficients."""
    residual, loss = ws.residual, 0.0
    multiply_vector_matrix(residual, ws.coef, ws.columns, ws.size[0], ws.length)
    if data.logistic:
        loss = compute_logistic_loss(residual, data.response, data.root_weight, data.n_rows)
    else:
        for i in range(data.n_rows):
            residual[i] = data.response[i] - residual[i]
    ws.loss[0] = loss
    multiply_matrix_vector(ws.gradient, ws.columns, residual, ws.size[0], ws.length)


@inner_kernel
def _compute_total_penalty(ws: WorkingSet, rule: PenaltyParameters, lam: float) -> float:
    total = 0.0
    for slot in range(ws.size[0]):
        coef = ws.coef[slot]
        total += compute_penalty(rule, lam * ws.factor[slot], abs(coef))
        total += (
            lam
            * rule.strength
            / 2
            * ws.similarity_sums[slot]
            * (coef if rule.signed else abs(coef))
        )
    return total


@inner_kernel
def _recompute_hessian(
    data: KernelData, ws: WorkingSet, work: Scratch, min_curvature: float
) -> None:
    for i in range(data.n_rows):
        residual_size = abs(ws.residual[i]) / data.root_weight[i]
        ws.curvature[i] = max(residual_size * (1 - residual_size), min_curvature)
    hessian, rows, last = ws.hessian, work.rows, ws.size[0] - 1
    for a in range(0, last + 1, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for slot in range(a, d + 1):
            for i in range(ws.length):
                rows[slot - a][i] = ws.columns[slot][i] * ws.curvature[i]
        four_rows = rows[0], rows[b - a], rows[c - a], rows[d - a]
        for k in range(d + 1):
            values = dot(four_rows, ws.columns[k], ws.length)
            hessian[a][k], hessian[b][k], hessian[c][k], hessian[d][k] = values
            hessian[k][a], hessian[k][b], hessian[k][c], hessian[k][d] = values
    reset_inverse(ws.inverse, ws.size[0])
    ws.age[0] = ws.inverse.sweeps[0] = 0


@inner_kernel
def solve_working_set(
    data: KernelData,
    ws: WorkingSet,
    work: Scratch,
    rule: PenaltyParameters,
    lam: float,
    tolerance: float,
) -> float:
    """Descend until the working set is stationary, and return the remaining violation.

    The logistic Hessian is reused for several steps, and across λ. A step that raises the objective
    is reverted, and retried with a new Hessian and then with an increasing curvature floor.
    """
    min_curvature, previous_objective, failed = MIN_CURVATURE, np.inf, False
    for _ in range(MAX_STEPS if data.logistic else 3):
        if np.isnan(ws.loss[0]):
            _evaluate_loss(data, ws)
        _recompute_similarity_sums(ws, rule, work.sign)
        objective = ws.loss[0] + _compute_total_penalty(ws, rule, lam) if data.logistic else 0.0
        if not objective <= previous_objective + 1e-13:
            copy(ws.coef, work.saved, ws.size[0])
            if ws.age[0] == 1:
                min_curvature = min(max(30 * min_curvature, 1e-5), MAX_CURVATURE)
            ws.loss[0], previous_objective, failed = np.nan, np.inf, True
            continue
        violation = compute_max_violation(ws, rule, lam)
        if violation <= tolerance:
            return violation
        if data.logistic and (failed or ws.age[0] > MIN_HESSIAN_AGE + ws.size[0] // SLOTS_PER_STEP):
            _recompute_hessian(data, ws, work, min_curvature)
        min_curvature = min_curvature if failed else max(min_curvature / 3, MIN_CURVATURE)
        copy(work.saved, ws.coef, ws.size[0])
        minimize_model(
            ws,
            work,
            rule,
            lam,
            max(tolerance / 2, data.logistic * INNER_TOLERANCE_RATIO * violation),
        )
        ws.loss[0], previous_objective, failed = np.nan, objective, False
        ws.age[0] += 1
    _evaluate_loss(data, ws)
    _recompute_similarity_sums(ws, rule, work.sign)
    return compute_max_violation(ws, rule, lam)
