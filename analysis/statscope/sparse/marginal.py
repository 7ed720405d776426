"""Marginal slopes: each variable's slope in a univariate model."""

import numpy as np
from scipy.special import expit, logit

from statscope.checks import FloatArray, IntArray
from statscope.sparse.design import StandardizedDesign

MAX_STEPS = 200
MAX_STEP_LENGTH = 2.0  # plus half the slope: keeps Newton's method from overshooting


def compute_marginal_slopes(design: StandardizedDesign, indices: IntArray) -> FloatArray:
    """Slopes per standard deviation; infinite where a variable separates the classes."""
    y, row_weights = design.problem.y, design.row_weights
    z = design.get_unit_columns(indices) / np.sqrt(row_weights)[:, None]
    slopes = (row_weights * (y - design.y_mean)) @ z
    if not design.problem.logistic:
        return slopes
    cases, controls = z[y == 1], z[y == 0]
    overlap = (cases.min(axis=0) < controls.max(axis=0)) & (
        controls.min(axis=0) < cases.max(axis=0)
    )
    slopes = np.copysign(np.inf, slopes)
    slopes[overlap] = _fit_logistic_slopes(z[:, overlap], y, row_weights)
    return slopes


def _fit_logistic_slopes(z: FloatArray, y: FloatArray, row_weights: FloatArray) -> FloatArray:
    intercept, slope = np.full(z.shape[1], logit(row_weights @ y)), np.zeros(z.shape[1])
    for _ in range(MAX_STEPS):
        probability = expit(intercept + z * slope)
        residual = y[:, None] - probability
        curvature = np.maximum(probability * (1 - probability), 1e-300)
        total = row_weights @ curvature
        centre = row_weights @ (curvature * z) / total
        step = (
            row_weights
            @ (residual * (z - centre))
            / (row_weights @ (curvature * (z - centre) ** 2))
        )
        shift = row_weights @ residual / total - centre * step
        damping = np.maximum(1, np.hypot(step, shift) / (MAX_STEP_LENGTH + np.abs(slope) / 2))
        intercept += shift / damping
        slope += step / damping
        if np.all(np.abs(step) <= 1e-9 * (1 + np.abs(slope))):
            break
    return slope
