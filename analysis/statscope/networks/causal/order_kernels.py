"""DirectLiNGAM's search for an order, shared by any number of groups.

``z`` is variables by rows, and group g has the rows from ``bounds[g]`` to ``bounds[g + 1]``.
"""

import math

import numpy as np

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import kernel
from statscope.networks.causal.simd import exp_negative, vectorised

# Hyvärinen's (1998) approximation of entropy.
EVEN_WEIGHT, ODD_WEIGHT, GAUSSIAN_LOG_COSH = 79.047, 7.4129, 0.37457
FACTORS_PER_LOG = 512  # each is at most 2, so their product cannot overflow


@vectorised
def compute_negentropy(x: FloatArray, a: float, y: FloatArray, b: float) -> float:
    """How far the standardised variable ax + by is from Gaussian."""
    n, even, odd = len(x), 0.0, 0.0
    for start in range(0, n, FACTORS_PER_LOG):
        product = 1.0
        for row in range(np.uint64(start), np.uint64(min(n, start + FACTORS_PER_LOG))):
            u = a * x[row] + b * y[row]
            even += abs(u)
            product *= 1 + exp_negative(2 * abs(u))
            odd += u * exp_negative(u * u / 2)
        even += math.log(product)
    even, odd = even / n - math.log(2.0) - GAUSSIAN_LOG_COSH, odd / n
    return EVEN_WEIGHT * even * even + ODD_WEIGHT * odd * odd


@vectorised
def compute_mean_product(x: FloatArray, y: FloatArray) -> float:
    total = 0.0
    for row in range(len(x)):
        total += x[row] * y[row]
    return total / len(x)


@vectorised
def standardise(x: FloatArray) -> float:
    """Standardise ``x`` in place. Return its standard deviation, exactly 0 for a constant."""
    first, total = x[0], 0.0
    for row in range(len(x)):
        x[row] -= first
        total += x[row]
    mean = total / len(x)
    for row in range(len(x)):
        x[row] -= mean
    deviation = math.sqrt(compute_mean_product(x, x))
    factor = 1 / deviation
    for row in range(len(x)):
        x[row] *= factor
    return deviation


@kernel
def find_order(z: FloatArray, bounds: IntArray, order: IntArray, stop_flag: StopFlag) -> None:
    """Fill ``order``, causes first. ``z`` is standardised within groups, and is overwritten."""
    p = len(z)
    penalties, marginal = np.empty(p), np.empty(p)
    for k in range(p):
        order[k] = k
    for position in range(p - 1):
        for k in range(p):
            penalties[k] = 0.0
        for group in range(len(bounds) - 1):
            start, end = bounds[group], bounds[group + 1]
            for k in range(position, p):
                if is_stopped(stop_flag):
                    return
                x = z[order[k], start:end]
                marginal[k] = compute_negentropy(x, 1.0, x, 0.0)
                for m in range(position, k):
                    y = z[order[m], start:end]
                    rho = compute_mean_product(x, y)
                    a = 1 / math.sqrt(1 - rho * rho)
                    x_first = marginal[k] + compute_negentropy(y, a, x, -rho * a)
                    y_first = marginal[m] + compute_negentropy(x, a, y, -rho * a)
                    difference = x_first - y_first
                    penalties[k if difference < 0 else m] += (end - start) * difference * difference
        best = position
        for k in range(position + 1, p):
            if penalties[k] < penalties[best]:
                best = k
        order[position], order[best] = order[best], order[position]
        for group in range(len(bounds) - 1):
            start, end = bounds[group], bounds[group + 1]
            cause = z[order[position], start:end]
            for k in range(position + 1, p):
                x = z[order[k], start:end]
                rho = compute_mean_product(x, cause)
                for row in range(len(x)):
                    x[row] -= rho * cause[row]
                standardise(x)
