"""Minimising the working set's penalised quadratic model by sweeps and Newton steps."""

import numpy as np

from statscope.sparse.kernels.newton import count_pending_updates, reset_inverse, take_newton_steps
from statscope.sparse.kernels.penalty import (
    PenaltyParameters,
    get_penalty_piece,
    minimize_coordinate,
)
from statscope.sparse.kernels.simd import add_multiple, inlined_kernel, inner_kernel
from statscope.sparse.kernels.state import Scratch, WorkingSet

MAX_SWEEPS = 20_000
UPDATES_PER_SWEEP = 3  # rank-one updates of the inverse that cost as much as one sweep


@inner_kernel
def compute_max_violation(ws: WorkingSet, rule: PenaltyParameters, lam: float) -> float:
    """The working set's largest violation of stationarity, in units of λ."""
    worst = 0.0
    for slot in range(ws.size[0]):
        coef, gradient = ws.coef[slot], ws.gradient[slot]
        threshold = get_penalty_piece(rule, lam * ws.factor[slot], abs(coef))[0]
        if rule.signed:
            gradient -= lam * rule.strength * ws.similarity_sums[slot]
        else:
            threshold += lam * rule.strength * ws.similarity_sums[slot]
        if coef == 0:
            worst = max(worst, abs(gradient) - threshold)
        else:
            worst = max(worst, abs(gradient - np.copysign(threshold, coef)))
    return worst / lam


@inner_kernel
def set_coefficient(ws: WorkingSet, rule: PenaltyParameters, slot: int, coef: float) -> None:
    """Set one coefficient, and update the gradient and the similarity sums."""
    old, size = ws.coef[slot], ws.size[0]
    ws.coef[slot] = coef
    add_multiple(ws.gradient, old - coef, ws.hessian[slot], size)
    if rule.strength > 0:
        change = coef - old if rule.signed else abs(coef) - abs(old)
        add_multiple(ws.similarity_sums, change, ws.similarity[slot], size)


@inner_kernel
def _sweep_coordinates(ws: WorkingSet, rule: PenaltyParameters, lam: float) -> None:
    """Update each coefficient in column order."""
    pair_weight = lam * rule.strength
    for position in range(ws.size[0]):
        slot = ws.order[position]
        old, curvature = ws.coef[slot], ws.hessian[slot][slot]
        target, level = ws.gradient[slot] + curvature * old, lam * ws.factor[slot]
        if pair_weight > 0:
            self_similarity = ws.similarity[slot][slot]
            curvature += pair_weight * self_similarity
            if rule.signed:
                target -= pair_weight * (ws.similarity_sums[slot] - self_similarity * old)
            else:
                level += pair_weight * (ws.similarity_sums[slot] - self_similarity * abs(old))
        new = np.copysign(
            minimize_coordinate(rule, level, abs(target), curvature, abs(old)), target
        )
        if new != old:
            set_coefficient(ws, rule, slot, new)


@inlined_kernel
def minimize_model(
    ws: WorkingSet, work: Scratch, rule: PenaltyParameters, lam: float, tolerance: float
) -> None:
    """Sweep until the model is stationary, with Newton steps whenever sweeps have cost as much."""
    inverse = ws.inverse
    if inverse.pair_weight[0] != lam * rule.strength:
        reset_inverse(inverse, ws.size[0])
        inverse.pair_weight[0], inverse.sweeps[0] = lam * rule.strength, 0
    for _ in range(MAX_SWEEPS):
        _sweep_coordinates(ws, rule, lam)
        if compute_max_violation(ws, rule, lam) <= tolerance:
            return
        inverse.sweeps[0] += 1
        if inverse.sweeps[0] * UPDATES_PER_SWEEP >= count_pending_updates(ws, rule, lam):
            inverse.sweeps[0] = 0
            take_newton_steps(ws, work, rule, lam)
            if compute_max_violation(ws, rule, lam) <= tolerance:
                return
