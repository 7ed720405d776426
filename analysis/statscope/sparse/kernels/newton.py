"""Newton steps on the nonzero coefficients, with their signs fixed.

The inverse of their Hessian is reused between steps, and for the Lasso between lambdas: a
coefficient is added or removed by a rank-one update. The inverse only proposes directions, and each
step length comes from the model itself, so its rounding errors do not affect the solution.
"""

import numpy as np

from statscope.sparse.kernels.penalty import PenaltyParameters, get_penalty_piece
from statscope.sparse.kernels.products import multiply_vector_matrix
from statscope.sparse.kernels.simd import (
    LANES,
    add_multiple,
    clear,
    copy,
    dot,
    inlined_kernel,
    inner_kernel,
)
from statscope.sparse.kernels.state import InverseHessian, Scratch, WorkingSet

MIN_PIVOT = 1e-10  # relative to the diagonal entry
MAX_DRIFT = 1e-3  # the inverse is rebuilt if the optimal step length differs this much from 1


@inner_kernel
def reset_inverse(inverse: InverseHessian, size: int) -> None:
    for slot in range(size):
        if inverse.regime[slot]:
            clear(inverse.matrix[slot], 0, size)
            inverse.regime[slot] = 0


@inner_kernel
def _add_outer(inverse: InverseHessian, vector: np.ndarray, factor: float, size: int) -> None:
    for slot in range(size):
        if vector[slot] != 0:
            add_multiple(inverse.matrix[slot], factor * vector[slot], vector, size)


@inner_kernel
def _multiply_padded(
    target: np.ndarray, weights: np.ndarray, matrix: np.ndarray, size: int
) -> None:
    """``target = weights @ matrix``, with zeros in its padding."""
    multiply_vector_matrix(target, weights, matrix, size, size)
    clear(target, size, size + LANES)


@inner_kernel
def remove_from_inverse(inverse: InverseHessian, slot: int, size: int, buffer: np.ndarray) -> None:
    copy(buffer, inverse.matrix[slot], size + LANES)
    _add_outer(inverse, buffer, -1 / buffer[slot], size)
    for other in range(size):
        inverse.matrix[slot][other] = inverse.matrix[other][slot] = 0.0
    inverse.regime[slot] = 0


@inner_kernel
def _get_regime(ws: WorkingSet, rule: PenaltyParameters, lam: float, slot: int) -> int:
    """A code for all that a coefficient's Hessian row depends on; 0 if the coefficient is zero."""
    coef = ws.coef[slot]
    regime = 2 if get_penalty_piece(rule, lam * ws.factor[slot], abs(coef))[1] else 1
    return (
        0
        if coef == 0
        else -regime
        if coef < 0 and rule.strength > 0 and not rule.signed
        else regime
    )


@inner_kernel
def count_pending_updates(ws: WorkingSet, rule: PenaltyParameters, lam: float) -> int:
    count = 0
    for slot in range(ws.size[0]):
        count += _get_regime(ws, rule, lam, slot) != ws.inverse.regime[slot]
    return count


@inlined_kernel
def _find_direction(ws: WorkingSet, work: Scratch, rule: PenaltyParameters, lam: float) -> bool:
    """Update the inverse, write the Newton direction to ``work.direction`` and return True.

    If a pivot is not positive, write its direction of zero or negative curvature and return False.
    """
    inverse, size, pair_weight = ws.inverse, ws.size[0], lam * rule.strength
    direction, row, extent = work.direction, work.loss_product, 0
    for slot in range(size):
        coef = ws.coef[slot]
        if inverse.regime[slot] and inverse.regime[slot] != _get_regime(ws, rule, lam, slot):
            remove_from_inverse(inverse, slot, size, row)
        if inverse.regime[slot]:
            extent = slot + 1
        sign = work.sign[slot] = 1.0 if rule.signed else np.copysign(1.0, coef)
        slope = np.copysign(get_penalty_piece(rule, lam * ws.factor[slot], abs(coef))[0], coef)
        work.negative_gradient[slot] = (
            ws.gradient[slot] - slope - pair_weight * sign * ws.similarity_sums[slot]
        )
    for slot in range(size):
        if ws.coef[slot] == 0 or inverse.regime[slot]:
            continue
        extent, signed_pair_weight = max(extent, slot + 1), pair_weight * work.sign[slot]
        copy(row, ws.hessian[slot], extent)
        if pair_weight > 0:
            similarity = ws.similarity[slot]
            for other in range(extent):
                row[other] += signed_pair_weight * work.sign[other] * similarity[other]
        _multiply_padded(direction, row, inverse.matrix, extent)
        pivot = row[slot] + get_penalty_piece(rule, lam * ws.factor[slot], abs(ws.coef[slot]))[1]
        pivot -= dot(direction, row, extent)
        direction[slot] = -1.0
        if not pivot > MIN_PIVOT * row[slot]:
            clear(direction, extent, size + LANES)
            return False
        _add_outer(inverse, direction, 1 / pivot, extent)
        inverse.regime[slot] = _get_regime(ws, rule, lam, slot)
    _multiply_padded(direction, work.negative_gradient, inverse.matrix, size)
    return True


@inner_kernel
def take_newton_steps(ws: WorkingSet, work: Scratch, rule: PenaltyParameters, lam: float) -> None:
    """Step within the penalty's current piece, and repeat if a coefficient reached zero."""
    size, pair_weight, direction = ws.size[0], lam * rule.strength, work.direction
    while True:
        is_newton_direction = _find_direction(ws, work, rule, lam)
        _multiply_padded(work.loss_product, direction, ws.hessian, size)
        decrease = dot(direction, work.negative_gradient, size)
        curvature = dot(direction, work.loss_product, size)
        if pair_weight > 0:
            for slot in range(size):
                work.sign[slot] *= direction[slot]
            _multiply_padded(work.pair_product, work.sign, ws.similarity, size)
            curvature += pair_weight * dot(work.pair_product, work.sign, size)
        orientation, max_step, zeroed = np.copysign(1.0, decrease), np.inf, -1
        for slot in range(size):
            coef = ws.coef[slot]
            growth = orientation * direction[slot] * np.copysign(1.0, coef)
            if ws.factor[slot] > 0 and growth != 0:
                _, second_derivative, low, high = get_penalty_piece(
                    rule, lam * ws.factor[slot], abs(coef)
                )
                curvature += second_derivative * growth * growth
                end = high if growth > 0 else low
                if (end - abs(coef)) / growth < max_step:
                    max_step, zeroed = (end - abs(coef)) / growth, slot if end == 0 else -1
        best = abs(decrease) / curvature if curvature > 0 else np.inf
        if is_newton_direction and not abs(orientation * best - 1) < MAX_DRIFT:
            reset_inverse(ws.inverse, size)
        step = orientation * min(best, max_step)
        if not abs(step) < np.inf:
            return
        add_multiple(ws.coef, step, direction, size)
        add_multiple(ws.gradient, -step, work.loss_product, size)
        if pair_weight > 0:
            add_multiple(ws.similarity_sums, step, work.pair_product, size)
        if best < max_step or zeroed < 0:
            return
        ws.coef[zeroed] = 0.0
