"""Closed forms at the normal model: efficiency and influence."""

import math

import numpy as np
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, check_choice, check_integer, check_number

SCORES = ("enlarged", "pseudo-spherical", "density-power", "holder")
MAX_GAMMA = 5.0


def get_holder_t(score: str, holder_t: float) -> float | None:
    """Return a score's t in the Hölder family; None for "enlarged" (0 if z ≤ 1, otherwise 1)."""
    t = check_number(holder_t, "holder_t", 0, 1)
    return dict(zip(SCORES, (None, 0.0, 1.0, t), strict=True))[check_choice(score, "score", SCORES)]


def compute_variance_inflation(gamma: float, j: int) -> float:
    """Compute the variance inflation: j is d + 2 for the mean, d + 4 for the covariance shape."""
    return float(((1 + gamma) / math.sqrt(1 + 2 * gamma)) ** j)


def gamma_for_efficiency(efficiency: float, dimension: int = 1) -> float:
    """Compute the γ at which the estimated mean has a given efficiency on clean data.

    Parameters
    ----------
    efficiency : float
        The asymptotic efficiency relative to maximum likelihood, from 0.01 to 1.
    dimension : int, default 1
        The number of variables. Use 1 for regression.

    Returns
    -------
    float
        The ``gamma`` for `robust_normal` or `robust_regression`.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> round(gamma_for_efficiency(0.95), 2)
    0.22
    """
    d = check_integer(dimension, "dimension", 1, 10_000)
    s = math.sqrt(1 - check_number(efficiency, "efficiency", 0.01, 1) ** (2 / (d + 2)))
    return s / (1 - s)


def compute_mean_efficiency(gamma: ArrayLike, dimension: int = 1) -> FloatArray:
    """Compute the efficiency of any score's mean relative to the sample mean, on clean data."""
    g = np.asarray(gamma, float)
    return (np.sqrt(1 + 2 * g) / (1 + g)) ** (dimension + 2)


def compute_scale_efficiency(gamma: ArrayLike, t: float = 0.0) -> FloatArray:
    """Compute a univariate scale's efficiency. ``t``: 0 is pseudo-spherical, 1 density-power."""
    g = np.asarray(gamma, float)
    factor, shift, constant = _compute_influence_constants(g, t)
    v = 1 / (1 + 2 * g)
    variance = np.sqrt(v) * (3 * v**2 - 2 * shift * v + shift**2) - constant**2
    return 2 / (factor**2 * variance)


def compute_mean_influence(x: ArrayLike, gamma: float) -> FloatArray:
    """Evaluate the mean's influence function at ``x`` standard deviations, for any score."""
    r = np.asarray(x, float)
    return (1 + gamma) ** 1.5 * np.exp(-gamma * r**2 / 2) * r


def compute_variance_influence(x: ArrayLike, gamma: float, t: float = 0.0) -> FloatArray:
    """Evaluate the variance's influence function, which redescends to zero only if t = 0."""
    r = np.asarray(x, float)
    factor, shift, constant = _compute_influence_constants(np.asarray(gamma, float), t)
    return factor * (np.exp(-gamma * r**2 / 2) * (r**2 - shift) + constant)


def _compute_influence_constants(
    g: FloatArray, t: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The constants of factor · (w · (r² − shift) + constant)."""
    return 2 * (1 + g) ** 2.5 / (2 + t * g**2), (1 + t * g) / (1 + g), t * g / (1 + g) ** 1.5
