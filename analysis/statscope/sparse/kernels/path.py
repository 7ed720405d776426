"""The path over λ: solve the working set, add the columns that violate, and repeat."""

import numpy as np

from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.sparse.kernels.descent import set_coefficient
from statscope.sparse.kernels.fitting import MAX_CURVATURE, solve_working_set
from statscope.sparse.kernels.penalty import (
    NO_PAIRS,
    PenaltyParameters,
    SimilaritySpec,
    has_pairs,
    minimize_coordinate,
)
from statscope.sparse.kernels.pointers import as_pointer
from statscope.sparse.kernels.screening import (
    find_candidates,
    rank_candidates,
    round_residual,
    use_watched_candidates,
)
from statscope.sparse.kernels.simd import (
    add_multiple,
    dot,
    entry_kernel,
    inlined_kernel,
    inner_kernel,
)
from statscope.sparse.kernels.similarity_screening import screen_by_similarity
from statscope.sparse.kernels.state import (
    KernelData,
    PairCache,
    PathOutput,
    Scratch,
    ScreeningState,
    WorkingSet,
)
from statscope.sparse.kernels.working_set import (
    activate_column,
    compute_column_similarities,
    compute_weighted_hessian_row,
    copy_working_set,
    drop_zero_coefficients,
    load_column,
)

MAX_ROUNDS = 500
COARSE_TOLERANCE = 3e-2  # enough while columns are still entering
SET_IS_FULL = -1.0


@inlined_kernel
def _add_violators(
    data: KernelData,
    ws: WorkingSet,
    screen: ScreeningState,
    work: Scratch,
    pairs: SimilaritySpec,
    rule: PenaltyParameters,
    lam: float,
    tolerance: float,
    count: int,
) -> float:
    """Take a coordinate step for each violator, largest first. Return the largest violation.

    The residual is updated after each step, so a column's close correlates need not enter too.
    """
    worst, error, pair_weight = 0.0, 0.0, lam * rule.strength
    loss_curvature = MAX_CURVATURE if data.logistic else 1.0
    order, count = rank_candidates(data, ws, screen, lam, count)
    for rank in range(count):
        position = order[rank]
        j = screen.candidates[position]
        if error and not rule.signed:  # the residual has moved, and thresholds have only risen
            gradient32 = dot(data.columns32[j], screen.residual32, ws.length)
            if abs(gradient32) + error < data.factor[j] * max(lam, screen.threshold[position]):
                continue
        slot = ws.size[0]
        load_column(data, ws, np.int64(j))
        target, level = ws.gradient[slot], lam * ws.factor[slot]
        if abs(target) <= level and not rule.signed:
            continue
        if has_pairs(pairs) or not data.logistic:
            compute_column_similarities(ws, pairs, rule.signed)
        if rule.signed:
            target -= pair_weight * ws.similarity_sums[slot]
        else:
            level += pair_weight * ws.similarity_sums[slot]
        violation = (abs(target) - level) / lam
        worst = max(worst, violation)
        if violation <= tolerance:
            continue
        if slot + 1 == ws.capacity:
            break
        if data.logistic:
            compute_weighted_hessian_row(ws, slot, work.rows[0])
        activate_column(ws, pairs)
        curvature = loss_curvature + pair_weight * ws.similarity[slot][slot]
        coef = np.copysign(minimize_coordinate(rule, level, abs(target), curvature, 0.0), target)
        set_coefficient(ws, rule, slot, coef)
        add_multiple(ws.residual, -loss_curvature * coef, ws.columns[slot], ws.length)
        error = round_residual(ws, screen)
        ws.loss[0] = np.nan if data.logistic else 0.0
    return worst


@inlined_kernel
def _solve_at_lambda(
    data: KernelData,
    ws: WorkingSet,
    screen: ScreeningState,
    cache: PairCache,
    work: Scratch,
    pairs: SimilaritySpec,
    rule: PenaltyParameters,
    lam: float,
    tolerance: float,
    stop_flag: StopFlag,
) -> float:
    """Make every column stationary at one λ. Returns the violation, or `SET_IS_FULL`."""
    uses_similarity = rule.strength > 0 and pairs.kind != NO_PAIRS
    inner_tolerance = max(tolerance, COARSE_TOLERANCE) if uses_similarity else tolerance
    watched_count = int(np.int64(0))  # numba would compile each callee again for a literal 0
    for _ in range(MAX_ROUNDS):
        if is_stopped(stop_flag):
            break
        inner_violation = solve_working_set(data, ws, work, rule, lam, inner_tolerance)
        drop_zero_coefficients(ws, work.loss_product, has_pairs(pairs))
        size, slack = ws.size[0], max(tolerance, inner_violation)
        for _ in range(2):  # the watched columns and then, if none violates, all columns
            error, is_full_check = round_residual(ws, screen), not watched_count
            if is_full_check:
                # A signed penalty can activate a column whose own gradient is small.
                count = find_candidates(
                    data, screen, ws.residual, 0.0 if rule.signed else lam, error
                )
            else:
                count = watched_count
                use_watched_candidates(data, screen, watched_count)
            if uses_similarity:
                count, watched_count = screen_by_similarity(
                    data, ws, screen, cache, pairs, rule, lam, error, count, watched_count
                )
            outer_violation = _add_violators(data, ws, screen, work, pairs, rule, lam, slack, count)
            if outer_violation > slack:
                if ws.size[0] == size:
                    return SET_IS_FULL
                break
            if inner_violation > tolerance and inner_tolerance > tolerance:
                inner_tolerance = tolerance
                break
            if is_full_check:
                return max(inner_violation, outer_violation)
            watched_count = 0
    return np.inf


@inner_kernel
def _store_solution(
    data: KernelData, ws: WorkingSet, y_scale: float, out: PathOutput, point: int
) -> None:
    out.intercept[point] = ws.coef[0] * y_scale
    for slot in range(1, ws.size[0]):
        j = ws.column_index[slot]
        out.coef[point, j] = ws.coef[slot] * y_scale / data.scale[j]
        out.intercept[point] -= out.coef[point, j] * data.mean[j]
    out.separated[point] = data.logistic
    if data.logistic:
        for i in range(data.n_rows):
            if abs(ws.residual[i]) >= 0.499 * data.root_weight[i]:
                out.separated[point] = False


@entry_kernel
def solve_path(
    data: KernelData,
    sets: tuple[WorkingSet, WorkingSet],
    screens: tuple[ScreeningState, ScreeningState],
    cache: PairCache,
    work: Scratch,
    pairs: SimilaritySpec,
    rules: tuple[PenaltyParameters, PenaltyParameters],
    stages: int,
    lambdas: np.ndarray,
    tolerance: float,
    y_scale: float,
    out: PathOutput,
    stop_flag: StopFlag,
) -> bool:
    """Solve for the first rule at each λ, warm-started. A second stage restarts from that solution.

    With one stage, both sets are the same object. Returns False if the working set's capacity is
    too small. Once ``stop_flag`` is set, no further λ is solved.
    """
    data_pointer, pair_cache, scratch = as_pointer(data), as_pointer(cache), as_pointer(work)
    similarities = as_pointer(pairs)
    # A rule goes by value: LLVM 15 fails on vector loops that read one through a pointer.
    first = as_pointer(sets[0]), as_pointer(screens[0]), rules[0]
    second = as_pointer(sets[1]), as_pointer(screens[1]), rules[1]
    for point in range(len(lambdas)):
        for stage in range(stages):
            ws, screen, rule = second if stage else first
            if stage:
                copy_working_set(ws, first[0])
            lam = lambdas[point]
            out.violation[point] = _solve_at_lambda(
                data_pointer,
                ws,
                screen,
                pair_cache,
                scratch,
                similarities,
                rule,
                lam,
                tolerance,
                stop_flag,
            )
            if out.violation[point] == SET_IS_FULL:
                return False
        _store_solution(data_pointer, second[0], y_scale, out, point)
    return True
