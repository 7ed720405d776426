"""Safe screening of columns: no test here discards a column that violates stationarity."""

import numpy as np

from statscope.sparse.kernels.products import multiply_matrix_vector
from statscope.sparse.kernels.simd import bound_dot_error, copy, dot, inner_kernel
from statscope.sparse.kernels.state import KernelData, ScreeningState, WorkingSet


@inner_kernel
def round_residual(ws: WorkingSet, screen: ScreeningState) -> float:
    """Make a float32 copy, and return a bound on the error of the gradients that it gives."""
    for i in range(ws.length):
        screen.residual32[i] = ws.residual[i]
    return bound_dot_error(ws.length) * np.sqrt(dot(ws.residual, ws.residual, ws.length))


@inner_kernel
def _compute_candidate_gradients(data: KernelData, screen: ScreeningState, count: int) -> None:
    """Compute the candidates' gradients in float32."""
    columns32 = data.columns32
    candidates = screen.candidates
    candidate_gradient = screen.candidate_gradient
    last = count - 1
    for a in range(0, count, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        four_rows = (
            columns32[candidates[a]],
            columns32[candidates[b]],
            columns32[candidates[c]],
            columns32[candidates[d]],
        )
        (
            candidate_gradient[a],
            candidate_gradient[b],
            candidate_gradient[c],
            candidate_gradient[d],
        ) = dot(four_rows, screen.residual32, data.n_rows)


@inner_kernel
def find_candidates(
    data: KernelData, screen: ScreeningState, residual: np.ndarray, lam: float, error: float
) -> int:
    """List the columns whose gradient may exceed λ, and return their number.

    If the residual is a·old + rest, a unit column's gradient is within ‖rest‖ of a times its old
    one. Only the columns that this bound does not discard are recomputed.
    """
    length, history_length = data.n_rows, screen.history_length
    square, current_epoch = dot(residual, residual, length), screen.check_count[0] % history_length
    filled = min(screen.check_count[0], history_length)
    multiply_matrix_vector(screen.projection, screen.residuals, residual, filled, length)
    for epoch in range(filled):
        inner = screen.projection[epoch]
        projection = screen.projection[epoch] = inner / screen.squares[epoch]
        screen.distance[epoch] = np.sqrt(max(square - projection * inner, 0.0)) + 2 * error
    screen.distance[current_epoch], screen.squares[current_epoch] = np.inf, max(square, 1e-300)
    copy(screen.residuals[current_epoch], residual, length)
    screen.check_count[0] += 1

    # Counting without branches: these loops run over every column, and would mispredict often.
    candidate_count = count = int(
        np.int64(0)
    )  # numba would compile a separate version for a literal 0
    for j in range(data.n_columns):
        epoch = screen.epoch[j]
        bound = abs(screen.projection[epoch] * screen.gradient[j]) + screen.distance[epoch]
        screen.candidates[candidate_count] = j
        candidate_count += bound >= lam * data.factor[j]
    _compute_candidate_gradients(data, screen, candidate_count)
    for position in range(candidate_count):
        j, gradient = screen.candidates[position], screen.candidate_gradient[position]
        screen.gradient[j], screen.epoch[j] = gradient, current_epoch
        screen.candidates[count], screen.candidate_gradient[count] = j, gradient
        count += abs(gradient) + error >= lam * data.factor[j]
    return count


@inner_kernel
def use_watched_candidates(data: KernelData, screen: ScreeningState, watched_count: int) -> None:
    """Make the watched columns the only candidates."""
    copy(screen.candidates, screen.watched, watched_count)
    _compute_candidate_gradients(data, screen, watched_count)


@inner_kernel
def rank_candidates(
    data: KernelData, ws: WorkingSet, screen: ScreeningState, lam: float, count: int
) -> tuple[np.ndarray, int]:
    """The positions of the inactive candidates, by decreasing violation, and their number."""
    order, merged, excess, kept = screen.order[0], screen.order[1], screen.candidate_gradient, 0
    for position in range(count):
        j, order[kept] = screen.candidates[position], position
        threshold = data.factor[j] * max(lam, screen.threshold[position])
        excess[position] = abs(screen.candidate_gradient[position]) / threshold
        kept += ws.is_active[j] == 0
    width = 1
    while width < kept:  # a merge sort, because it needs no branch that depends on the values
        for start in range(0, kept, 2 * width):
            middle, stop = min(start + width, kept), min(start + 2 * width, kept)
            left, right = start, middle
            for output_index in range(start, stop):
                is_larger = excess[order[right]] > excess[order[left]]
                from_right = (right < stop) & (is_larger | (left == middle))
                merged[output_index] = order[right if from_right else left]
                left, right = left + 1 - from_right, right + from_right
        order, merged, width = merged, order, 2 * width
    return order, kept
