"""Nadaraya-Watson smoothing in linear time, and the estimating equation built on it.

Rows are linearly binned on a grid, the grid is convolved with a Gaussian, and the result is
interpolated at the rows. Arrays have shape (variables, n), so that loops are contiguous in memory.
"""

import numpy as np

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import FASTMATH_FLAGS, kernel
from statscope.errors import InputError

TRUNCATION_BANDWIDTHS = 5  # the Gaussian is zero beyond this
MAX_NODES = 20_000_000
DIFFERENCE_STEP = 1e-5

# Each row's nodes and weights; the stride of each axis, then the size; the Gaussian's taps.
Grid = tuple[IntArray, FloatArray, IntArray, FloatArray]


@kernel(fastmath=FASTMATH_FLAGS)
def _build_grid(t: FloatArray, width: float) -> Grid:
    """The bandwidth on each axis is ``width`` standard deviations."""
    d, n = t.shape
    per_bandwidth = 8 // d
    taps = np.empty(TRUNCATION_BANDWIDTHS * per_bandwidth + 1)
    for k in range(len(taps)):
        taps[k] = np.exp(-0.5 * (k / per_bandwidth) ** 2)
    nodes, weights = np.empty((2**d, n), np.int64), np.empty((2**d, n))
    strides = np.empty(d + 1, np.int64)
    strides[0] = 1
    for i in range(n):
        nodes[0, i], weights[0, i] = 0, 1.0
    for axis in range(d):
        mean, squares, low, high = 0.0, 0.0, np.inf, -np.inf
        for value in t[axis]:
            mean, low, high = mean + value / n, min(low, value), max(high, value)
        for value in t[axis]:
            squares += (value - mean) ** 2
        density = per_bandwidth / (width * np.sqrt(squares / n))
        # Nodes are whole steps from the mean, so the result is continuous in t.
        first = np.floor((low - mean) * density) - 1
        # Empty nodes after each grid line keep the convolution from wrapping into the next.
        extent = (high - mean) * density - first + 2 + len(taps) * (axis < d - 1)
        if not extent * strides[axis] < MAX_NODES:
            raise InputError(
                "A few rows lie too far from the rest for the kernel's grid. "
                "Take logs of skewed variables, or widen the bandwidth."
            )
        stride, corner_count = strides[axis], 2**axis
        strides[axis + 1] = stride * (int(extent) + 1)
        for corner in range(corner_count):
            for i in range(n):
                position = (t[axis, i] - mean) * density - first
                cell = int(position)
                nodes[corner, i] += cell * stride
                nodes[corner + corner_count, i] = nodes[corner, i] + stride
                weights[corner + corner_count, i] = weights[corner, i] * (position - cell)
                weights[corner, i] -= weights[corner + corner_count, i]
    return nodes, weights, strides, taps


@kernel(fastmath=FASTMATH_FLAGS)
def _compute_kernel_sums(grid: Grid, values: FloatArray) -> FloatArray:
    """Σ_j k_ij values_j for each row i."""
    nodes, weights, strides, taps = grid
    size, margin = strides[-1], len(taps) * strides[-2]
    padded, convolved = np.zeros(size + 2 * margin), np.zeros(size)
    inside = padded[margin : margin + size]
    for corner in range(len(nodes)):
        for i in range(len(values)):
            convolved[np.uint64(nodes[corner, i])] += weights[corner, i] * values[i]
    for stride in strides[:-1]:
        for node in range(size):
            inside[node] = convolved[node]
        for k in range(1, len(taps)):
            before = padded[margin - k * stride :]
            after = padded[margin + k * stride :]
            tap = taps[k]
            for node in range(size):
                convolved[node] += tap * (before[node] + after[node])
    sums = np.zeros(len(values))
    for corner in range(len(nodes)):
        for i in range(len(values)):
            sums[i] += weights[corner, i] * convolved[np.uint64(nodes[corner, i])]
    return sums


@kernel
def compute_kernel_smooth(t: FloatArray, values: FloatArray, width: float) -> FloatArray:
    """The Nadaraya-Watson estimate of E(values | t) at each observation, itself included."""
    grid = _build_grid(t, width)
    totals, fitted = _compute_kernel_sums(grid, np.ones(t.shape[1])), np.empty(values.shape)
    for k in range(len(values)):
        sums = _compute_kernel_sums(grid, values[k])
        for i in range(len(sums)):
            fitted[k, i] = sums[i] / totals[i]
    return fitted


@kernel(fastmath=FASTMATH_FLAGS)
def evaluate_equation(
    t: FloatArray, g: FloatArray, a: FloatArray, width: float, double: bool
) -> FloatArray:
    """The mean of r ⊗ (a − Sa), where S smooths on t and r is g, or g − Sg if ``double``.

    That is the mean of (r − S'r) ⊗ a, so no column of ``a`` is ever smoothed.
    """
    n = t.shape[1]
    grid = _build_grid(t, width)
    totals, means = _compute_kernel_sums(grid, np.ones(n)), np.empty(len(g) * len(a))
    r, scaled = np.empty(n), np.empty(n)
    for k in range(len(g)):
        sums = _compute_kernel_sums(grid, g[k]) if double else np.zeros(n)
        for i in range(n):
            r[i] = g[k, i] - sums[i] / totals[i]
            scaled[i] = r[i] / totals[i]
        sums = _compute_kernel_sums(grid, scaled)
        for j in range(len(a)):
            total = 0.0
            for i in range(n):
                total += (r[i] - sums[i]) * a[j, i]
            means[k * len(a) + j] = total / n
    return means


@kernel
def compute_equation_jacobian(
    t: FloatArray,
    g: FloatArray,
    a: FloatArray,
    width: float,
    double: bool,
    value: FloatArray,
    stop_flag: StopFlag,
) -> FloatArray:
    """Forward differences of `evaluate_equation` from ``value``, perturbing each t by each a."""
    jacobian, perturbed = np.empty((len(value), len(value))), np.empty(t.shape)
    for column in range(len(value)):
        if is_stopped(stop_flag):
            break
        for k in range(len(t)):
            step = DIFFERENCE_STEP * (k == column // len(a))
            direction = a[column % len(a)]
            for i in range(t.shape[1]):
                perturbed[k, i] = t[k, i] + step * direction[i]
        perturbed_value = evaluate_equation(perturbed, g, a, width, double)
        for row in range(len(value)):
            jacobian[row, column] = (perturbed_value[row] - value[row]) / DIFFERENCE_STEP
    return jacobian
