"""Numba kernels for the reweighting update, shared by all scores and both models.

``data`` has one row per variable: ones, then any predictors, then the responses from index
``response_start``. The normal model is the regression of all its variables on the ones.

A fit is a lower triangular affine ``frame`` F. Its first column is the weighted mean and the rest
is a Cholesky factor, so F⁻¹x holds a one, the whitened predictors and the whitened residuals.
Moments are computed in those coordinates, where they are near the identity and well conditioned.

The kernels use explicit loops, because array expressions and ``np.linalg`` compile slowly in numba.
Constants are cast with ``np.int64``; otherwise numba would specialise the callee for each literal.
"""

import math

import numpy as np

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import FASTMATH_FLAGS, kernel

BLOCK_SIZE = 256  # rows whitened at a time, to fit in the L1 cache
MIN_PIVOT = 1e-12
SCORING_THRESHOLD = 0.1  # the change below which the longer Fisher scoring step is safe
ENLARGED = -1.0  # sentinel for holder_t: t is 0 if z ≤ 1, and 1 otherwise
CONVERGED, UNFINISHED, COLLAPSED = range(3)
DISTANCES_ONLY, USE_WEIGHTS, UPDATE_WEIGHTS = range(3)


@kernel(fastmath=FASTMATH_FLAGS)
def compute_statistics(
    data: FloatArray,
    frame: FloatArray,
    response_start: int,
    mode: int,
    gamma: float,
    distances: FloatArray,
    weights: FloatArray,
    moments: FloatArray,
    block: FloatArray,
) -> float:
    """Fill the squared ``distances``, and return the sum of the squared weights.

    Unless ``mode`` is DISTANCES_ONLY, fill the whitened, weighted ``moments`` (lower triangle).
    UPDATE_WEIGHTS first sets the weights to exp(−γD/2). ``block`` is a scratch buffer.
    """
    size, n = data.shape
    for j in range(size):
        for k in range(size):
            moments[j, k] = 0.0
    squared_weight_sum = 0.0
    for start in range(0, n, BLOCK_SIZE):
        count = min(BLOCK_SIZE, n - start)
        row_distances, weight = distances[start:], weights[start:]
        for i in range(count):
            block[0, i], row_distances[i] = 1.0, 0.0
        for j in range(1, size):
            source, centre, inverse = data[j, start:], frame[j, 0], 1.0 / frame[j, j]
            for i in range(count):
                block[j, i] = (source[i] - centre) * inverse
            for k in range(1, j):
                slope = frame[j, k] * inverse
                for i in range(count):
                    block[j, i] -= slope * block[k, i]
            if j >= response_start:
                for i in range(count):
                    row_distances[i] += block[j, i] * block[j, i]
        if mode == DISTANCES_ONLY:
            continue
        if mode == UPDATE_WEIGHTS:
            # exp(x) as exp(x/1024) squared ten times, which vectorises, unlike math.exp.
            for i in range(count):
                x = -gamma * row_distances[i] / 2048
                w = 1 / 720 + x * (1 / 5040 + x * (1 / 40320))
                w = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * w)))))
                w = w if x > -0.25 else 0.0
                for _ in range(10):
                    w *= w
                weight[i] = w
        for i in range(count):
            squared_weight_sum += weight[i] * weight[i]
        for j in range(size):
            for k in range(j + 1):
                total = 0.0
                for i in range(count):
                    total += weight[i] * block[j, i] * block[k, i]
                moments[j, k] += total
    return squared_weight_sum


@kernel
def factorise(matrix: FloatArray, start: int, response_start: int, divisor: float) -> bool:
    """Factorise ``matrix[start:, start:] / divisor`` in place (Cholesky); False on a zero pivot.

    A constant predictor keeps its scale and slope. A constant response shrinks to the limit of
    the working precision, and the next iteration tests whether its scale is zero.
    """
    definite = True
    for j in range(start, len(matrix)):
        threshold = MIN_PIVOT * max(1.0, matrix[j, j] / divisor)
        inverse = 0.0
        for i in range(j, len(matrix)):
            value = matrix[i, j] / divisor
            for k in range(start, j):
                value -= matrix[i, k] * matrix[j, k]
            if i > j:
                matrix[i, j] = value * inverse
            elif value > threshold:
                matrix[j, j] = math.sqrt(value)
                inverse = 1.0 / matrix[j, j]
            else:
                matrix[j, j] = 1.0 if j < response_start else math.sqrt(4 * threshold)
                definite = False
    return definite


@kernel
def multiply_triangular(frame: FloatArray, update: FloatArray, product: FloatArray) -> None:
    """``product = frame @ move`` for lower triangles. ``product`` may be ``frame`` itself."""
    for j in range(len(frame)):
        for k in range(j + 1):
            total = 0.0
            for i in range(k, j + 1):
                total += frame[j, i] * update[i, k]
            product[j, k] = total


@kernel
def refit_subsets(
    data: FloatArray,
    frames: FloatArray,
    response_start: int,
    subsets: IntArray,
    distances: FloatArray,
    ones: FloatArray,
    moments: FloatArray,
    block: FloatArray,
    subset_data: FloatArray,
) -> None:
    """Update each frame to maximum likelihood on its subset, and compute all rows' distances."""
    for subset_index in range(len(frames)):
        for j in range(len(subset_data)):
            for i in range(subset_data.shape[1]):
                subset_data[j, i] = data[j, np.uint64(subsets[subset_index, i])]
        frame, row_distances = frames[subset_index], distances[subset_index]
        compute_statistics(
            subset_data,
            frame,
            response_start,
            np.int64(USE_WEIGHTS),
            0.0,
            row_distances,
            ones,
            moments,
            block,
        )
        factorise(moments, np.int64(0), response_start, moments[0, 0])
        multiply_triangular(frame, moments, frame)
        compute_statistics(
            data,
            frame,
            response_start,
            np.int64(DISTANCES_ONLY),
            0.0,
            row_distances,
            ones,
            moments,
            block,
        )


@kernel
def minimise_score(
    data: FloatArray,
    frame: FloatArray,
    response_start: int,
    gamma: float,
    holder_t: float,
    min_scale: float,
    tolerance: float,
    max_steps: int,
    distances: FloatArray,
    weights: FloatArray,
    work: FloatArray,
    block: FloatArray,
    stop_flag: StopFlag,
) -> tuple[int, float]:
    """Minimise the score from ``frame``, in place. Return the status code and z.

    On return ``distances`` and ``weights`` match the final frame. ``work`` is scratch space.
    """
    size, n = data.shape
    d = size - response_start
    moments, previous_frame, target, update = work[0], work[1], work[2], work[3]
    best_score, step, z, initial_log_volume = np.inf, 1.0, 1.0, 0.0
    for iteration in range(max_steps):
        if is_stopped(stop_flag):
            break
        log_volume = 0.0
        for j in range(response_start, size):
            if not frame[j, j] > min_scale:
                return COLLAPSED, z
            log_volume += math.log(frame[j, j])
        if iteration == 0:
            initial_log_volume = log_volume
        squared_weight_sum = compute_statistics(
            data,
            frame,
            response_start,
            np.int64(UPDATE_WEIGHTS),
            gamma,
            distances,
            weights,
            moments,
            block,
        )
        total = moments[0, 0]
        z = (1 + gamma) ** (d / 2) * total / n
        t = holder_t if holder_t != ENLARGED else 1.0 if z > 1 else 0.0
        u = (1 + t * gamma) * (z - 1) + 1
        score = -math.copysign(abs(u) ** ((1 + gamma) / (1 + t * gamma)), u)
        score *= math.exp(gamma * (initial_log_volume - log_volume))
        if score > best_score + 1e-11 * (1 + abs(best_score)):
            step /= 2
        else:
            if not total * total > size * squared_weight_sum:
                return COLLAPSED, z
            best_score = score
            factorise(moments, np.int64(0), response_start, total)
            # The responses' block of the target is the change of covariance. The rest is a factor.
            trace = change = 0.0
            for j in range(size):
                for k in range(j + 1):
                    value = moments[j, k]
                    if k >= response_start:
                        value = 0.0
                        for i in range(response_start, k + 1):
                            value += (1 + gamma) * moments[j, i] * moments[k, i]
                        if k == j:
                            value += gamma * t * (1 / z - 1) - 1
                            trace += value
                    if j >= response_start:
                        change = max(change, abs(value))
                    previous_frame[j, k], target[j, k] = frame[j, k], value
            if change < tolerance:
                return CONVERGED, z
            # At a normal distribution these two factors turn the update into Newton's step.
            for j in range(response_start, size):
                target[j, j] -= trace / d * (1 - 1 / (1 + t * d * gamma * gamma / (2 * z)))
            step = 1 + gamma if change < SCORING_THRESHOLD else 1.0
        for _ in range(60):
            for j in range(size):
                for k in range(j + 1):
                    update[j, k] = target[j, k] * (step if j >= response_start else 1.0)
                if j >= response_start:
                    update[j, j] += 1.0
            if factorise(update, response_start, response_start, 1.0):
                break
            step /= 2
        if iteration < max_steps - 1:
            multiply_triangular(previous_frame, update, frame)
    return UNFINISHED, z
