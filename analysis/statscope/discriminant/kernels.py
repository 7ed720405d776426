"""The passes over the data: moments by group, and scores to and from a grid.

A score is distributed over four nodes by a cubic B-spline. A sum over all pairs then becomes a sum
over pairs of nodes, which is smooth in the scores and whose derivatives are exact.
"""

import math

import llvmlite.binding
import numpy as np
from numba import types
from numba.extending import get_cython_function_address

from statscope.checks import BoolArray, FloatArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import kernel

BLOCK_ROWS = 128

# A named symbol, unlike a ctypes pointer, lets numba cache the kernels that call it.
llvmlite.binding.add_symbol(
    "statscope_dsyrk", get_cython_function_address("scipy.linalg.cython_blas", "dsyrk")
)
_dsyrk = types.ExternalFunction("statscope_dsyrk", types.void(*[types.voidptr] * 10))


@kernel
def add_gram(rows: FloatArray, gram: FloatArray) -> None:
    """Add ``rows.T @ rows`` to the upper triangle of ``gram``. Both are C-ordered."""
    # Fortran takes every argument by address, and sees both matrices transposed.
    flags = np.array([ord("L"), ord("N"), rows.shape[1], rows.shape[0]], np.int32)
    lower, no_transpose, width, height = flags[0:], flags[1:], flags[2:], flags[3:]
    one = np.ones(1)
    _dsyrk(
        lower.ctypes, no_transpose.ctypes, width.ctypes, height.ctypes, one.ctypes,
        rows.ctypes, width.ctypes, one.ctypes, gram.ctypes, width.ctypes,
    )  # fmt: skip


@kernel
def add_moments(
    X: FloatArray,
    is_case: BoolArray,
    origins: FloatArray,
    sums: FloatArray,
    grams: FloatArray,
    stop_flag: StopFlag,
) -> None:
    """Add each group's rows, less its origin, to its sum and its upper Gram triangle."""
    p = X.shape[1]
    blocks, filled = np.empty((2, BLOCK_ROWS, p)), np.zeros(2, np.int64)
    for row in range(len(X)):
        group = np.int64(is_case[row])
        slot = filled[group]
        for column in range(p):
            value = X[row, column] - origins[group, column]
            blocks[group, slot, column] = value
            sums[group, column] += value
        filled[group] = (slot + 1) % BLOCK_ROWS
        if slot + 1 == BLOCK_ROWS:
            add_gram(blocks[group], grams[group])
            if is_stopped(stop_flag):
                return
    for k in range(2):
        add_gram(blocks[k, : filled[k]], grams[k])


@kernel
def convert_gram_to_covariance(gram: FloatArray, mean: FloatArray, n: int) -> None:
    """Turn an upper Gram triangle into the whole covariance matrix, in place."""
    for row in range(len(gram)):
        for column in range(row):
            gram[row, column] = gram[column, row]
        for column in range(row, len(gram)):
            gram[row, column] = gram[row, column] / n - mean[row] * mean[column]


@kernel(fastmath={"contract"})
def bin_scores(scores: FloatArray, weights: FloatArray, step: float) -> tuple[int, FloatArray]:
    """The first node's index, and each node's weight. Empty ``weights`` means equal weights."""
    low, high, density = scores[0], scores[0], 1 / step
    for score in scores:
        low, high = min(low, score), max(high, score)
    first = math.floor(low * density) - 1
    node_weights = np.zeros(math.floor(high * density) - first + 3)
    unit = 1 / (6 * len(scores))
    for i in range(len(scores)):
        position = scores[i] * density
        node = math.floor(position)
        t, offset = position - node, np.uint64(node - first - 1)
        u, weight = 1 - t, weights[i] * unit if len(weights) else unit
        node_weights[offset] += weight * u * u * u
        node_weights[offset + np.uint64(1)] += weight * (4 + t * t * (3 * t - 6))
        node_weights[offset + np.uint64(2)] += weight * (4 + u * u * (3 * u - 6))
        node_weights[offset + np.uint64(3)] += weight * t * t * t
    return first, node_weights


@kernel(fastmath={"contract"})
def convolve(table: FloatArray, node_weights: FloatArray) -> FloatArray:
    """NumPy's "valid" convolution, skipping the empty nodes that far outliers leave."""
    convolution = np.zeros(len(table) - len(node_weights) + 1)
    for node in range(len(node_weights)):
        node_weight = node_weights[node]
        if node_weight != 0:
            window = table[len(node_weights) - 1 - node :]
            for k in range(len(convolution)):
                convolution[k] += node_weight * window[k]
    return convolution


@kernel(fastmath={"contract"})
def evaluate_spline_derivative(
    scores: FloatArray, first: int, step: float, convolution: FloatArray, order: int
) -> FloatArray:
    """The derivative of ``order`` 1 or 2 at each score, given the spline's coefficients."""
    derivatives, density = np.empty(len(scores)), 1 / step
    for i in range(len(scores)):
        position = scores[i] * density
        node = math.floor(position)
        t, offset = position - node, node - first
        left = convolution[offset] - convolution[offset - 1]
        middle = convolution[offset + 1] - convolution[offset]
        before, after = middle - left, convolution[offset + 2] - convolution[offset + 1] - middle
        if order == 1:
            derivatives[i] = (middle + (after * t * t - before * (1 - t) ** 2) / 2) * density
        else:
            derivatives[i] = (before * (1 - t) + after * t) * density * density
    return derivatives
