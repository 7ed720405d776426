"""Inference from a fit: outlier flags and standard errors."""

import numpy as np
from scipy.special import chdtri, fdtri

from statscope.checks import BoolArray, FloatArray
from statscope.errors import InputError
from statscope.robust.problem import LocalFit, Problem, invert_triangular
from statscope.robust.theory import compute_variance_inflation

FLAG_RULES = ("fdr", "quantile", "count")
ERROR_KINDS = ("model", "sandwich")
FALSE_DISCOVERY_RATE = 0.05
QUANTILE = 0.975


def flag_outliers(
    distances: FloatArray, dimension: int, rule: str, contamination: float
) -> tuple[BoolArray, float]:
    """Return the outlier mask and its cutoff on the squared distance."""
    n = len(distances)
    if rule == "quantile":
        cutoff = chdtri(dimension, 1 - QUANTILE)
    elif rule == "count":
        cutoff = compute_count_cutoff(distances, round(n * contamination))
    else:
        # The centre and scale are estimated from the clean rows, so the tail is F, not χ².
        clean_count = max(n * (1 - contamination), 2)
        degrees_of_freedom, f_scale = (
            dimension * (clean_count - 1),
            dimension * (clean_count + 1) / (clean_count - 1),
        )
        # The Benjamini-Hochberg count is the largest fixed point, which needs no sorting.
        count, previous_count = n, n + 1
        while count != previous_count:
            tail = FALSE_DISCOVERY_RATE * max(count, 1) / n
            cutoff = f_scale * fdtri(dimension, degrees_of_freedom, 1 - tail)
            count, previous_count = int(np.count_nonzero(distances > cutoff)), count
    return distances > cutoff, float(cutoff)


def compute_count_cutoff(distances: FloatArray, count: int) -> float:
    """Return the midpoint between the ``count`` largest distances and the rest.

    Rows tied at the cutoff are not flagged.
    """
    ordered = np.sort(distances)[::-1]
    count = min(count, len(ordered) - 1)
    return float(ordered[count - 1 : count + 1].mean() if count else ordered[0] * (1 + 1e-9))


def compute_standard_errors(
    problem: Problem, fit: LocalFit, frame: FloatArray, kind: str
) -> tuple[FloatArray, float]:
    """Standard errors of the mean, or of the intercept and slopes, and their degrees of freedom.

    ``frame`` is the fit's frame in original units.
    """
    p, d, gamma, w = problem.response_start, problem.dimension, fit.gamma, fit.weights
    clean_count = problem.n * min(fit.z, 1.0)
    degrees_of_freedom = max(clean_count - p, 1.0)
    # Maps whitened coefficients to original units.
    unwhitening = frame[1:, 1:] if p == 1 else frame[-1, -1] * invert_triangular(frame[:p, :p]).T
    if kind == "model":
        # The frame whitens the weighted predictors, so their moments are the identity.
        covariance = (
            np.eye(len(unwhitening))
            * compute_variance_inflation(gamma, d + 2)
            / (problem.n * fit.z)
        )
    else:
        if p == 1:
            bread = w.sum() * np.eye(d) - gamma * problem.compute_moments(fit.frame, w)[1:, 1:]
            meat = problem.compute_moments(fit.frame, w * w)[1:, 1:]
        else:
            bread = problem.compute_moments(fit.frame, w * (1 - gamma * fit.distances))[:p, :p]
            meat = problem.compute_moments(fit.frame, w * w * fit.distances)[:p, :p]
        if np.linalg.eigvalsh(meat)[0] < 1e-12 * clean_count:
            raise InputError(
                "A coefficient depends only on exactly fitted rows, such as a level seen once, "
                'so its sandwich standard error would be zero. Use errors="model".'
            )
        covariance = np.linalg.solve(bread, np.linalg.solve(bread, meat).T)
    variances = np.einsum("ij,ij->i", unwhitening @ covariance, unwhitening)
    return np.sqrt(variances * clean_count / degrees_of_freedom), degrees_of_freedom
