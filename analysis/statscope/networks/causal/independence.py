"""The Hilbert–Schmidt independence criterion (HSIC), at a cost linear in the rows.

A Gaussian kernel on one variable is close to one of low rank, so Nyström features replace
the n × n matrices. The null distribution is that of these same features.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr

from statscope.checks import FloatArray

MAX_ROWS = 5000
LANDMARKS = ndtr(np.linspace(-3.3, 3.3, 24))  # quantiles, which reach into the tails
WIDTH_QUANTILES = (np.arange(60) + 0.5) / 60
RANK_TOLERANCE = 1e-7


class Features(NamedTuple):
    """Centred features by rows, and the traces of their covariance's first three powers."""

    values: FloatArray
    traces: FloatArray


def thin_rows(values: FloatArray, step: int = 1) -> FloatArray:
    """At most `MAX_ROWS` of the last axis, evenly spaced and at least ``step`` apart."""
    n = values.shape[-1]
    return values[..., np.linspace(0, n - 1, min(n // step, MAX_ROWS)).astype(int)]


def estimate_bandwidth(x: FloatArray) -> float:
    """The median distance between different values, over √2."""
    grid = np.sort(x)[(WIDTH_QUANTILES * len(x)).astype(int)]
    differences = np.subtract.outer(grid, grid)
    return float(
        np.median(differences[differences > 0]) if differences.any() else np.ptp(x) or 1
    ) / np.sqrt(2)


def compute_features(x: FloatArray, *, nonlinear: bool = False) -> Features:
    """Compute Nyström features. ``nonlinear`` projects out their linear dependence on ``x``.

    Use it for two variables that regression has decorrelated. The ordinary null distribution
    assumes some chance correlation between them, so that test has the wrong size and low power.
    """
    u = x / (np.sqrt(2) * estimate_bandwidth(x))
    landmarks = np.sort(u)[(LANDMARKS * len(u)).astype(int)]
    eigenvalues, eigenvectors = np.linalg.eigh(
        np.exp(-(np.subtract.outer(landmarks, landmarks) ** 2))
    )
    kept = eigenvalues > RANK_TOLERANCE
    basis = eigenvectors[:, kept] / np.sqrt(eigenvalues[kept])
    values = basis.T @ np.exp(-(np.subtract.outer(landmarks, u) ** 2))
    values -= values.mean(axis=1, keepdims=True)
    if nonlinear and np.ptp(u):
        trend = u - u.mean()
        values -= np.outer(values @ trend / (trend @ trend), trend)
    spectrum = np.linalg.eigvalsh(values @ values.T / len(x))
    return Features(values, np.array([np.sum(spectrum**power) for power in (1, 2, 3)]))


def compute_hsic(a: Features, b: Features) -> float:
    """The statistic, n × HSIC."""
    return float(np.sum((a.values @ b.values.T) ** 2) / a.values.shape[1])


def compute_independence_p(a: Features, b: Features) -> float:
    """From the shifted χ² with the null's first three moments; two would understate its tail."""
    mean, second, third = a.traces * b.traces
    if min(a.traces[0], b.traces[0]) < RANK_TOLERANCE:  # too few distinct values for a test
        return 1.0
    degrees = second**3 / third**2
    return float(chdtrc(degrees, max(0, degrees + (compute_hsic(a, b) - mean) * second / third)))


def combine_p_values(p_values: FloatArray) -> FloatArray:
    """Fisher's combination along the first axis."""
    logs = np.log(np.maximum(p_values, np.finfo(float).tiny))
    return chdtrc(2 * len(p_values), -2 * logs.sum(axis=0))
