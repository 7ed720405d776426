"""The two-parameter scaling law ψ(σ²) = v + cσ², fitted as pvclust's ``msfit`` fits it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, log_ndtr, ndtr, ndtri

from statscope.checks import BoolArray, FloatArray
from statscope.compute.normal import compute_normal_density

EXTREME_PROPORTION = 0.001
MIN_SCALES = 3


@dataclass(frozen=True, eq=False)
class ModelEstimates:
    """The estimates of a scaling model. The last axis indexes hypotheses."""

    p_values: FloatArray  # au, bp, si
    errors: FloatArray  # of au, bp, si
    derivatives: FloatArray  # ψ, ψ′, ψ″ at σ² = 1
    psi: FloatArray  # scales by hypotheses
    pchi: FloatArray
    model: np.ndarray


def find_usable_scales(proportions: FloatArray) -> BoolArray:
    """Return a mask of the proportions far enough from 0 and 1 for their z-values to be fitted."""
    return (proportions > EXTREME_PROPORTION) & (proportions < 1 - EXTREME_PROPORTION)


def fit_narrow(
    hits: FloatArray, trials: FloatArray, scales: FloatArray, observed: BoolArray
) -> ModelEstimates:
    """Weighted least squares on the z scale. ``hits`` is hypotheses by scales (σ² = n/m)."""
    usable = find_usable_scales(hits / trials)
    proportions = np.where(usable, hits / trials, 0.5)
    z = -ndtri(proportions)
    weights = usable * trials * compute_normal_density(z) ** 2 / (proportions * (1 - proportions))
    design = np.column_stack([scales**-0.5, scales**0.5])
    covariance = np.linalg.inv(np.einsum("hs,si,sj->hij", weights, design, design))
    v, c = np.einsum("hij,hj->ih", covariance, (weights * z) @ design)

    sign = np.where(observed, 1, -1)

    # Ratios to Φ(∓c) are computed from logarithms: both terms underflow when c is large.
    def divide_by_selection_probability(log_value: FloatArray) -> FloatArray:
        return np.exp(np.minimum(log_value - log_ndtr(-sign * c), 50))

    log_root = np.log(2 * np.pi) / 2
    ratio = np.minimum(divide_by_selection_probability(log_ndtr(sign * (v - c))), 1)
    slope = divide_by_selection_probability(-((v - c) ** 2) / 2 - log_root)
    hazard = divide_by_selection_probability(-(c**2) / 2 - log_root)
    gradients = np.array(
        [
            [compute_normal_density(v - c), -compute_normal_density(v - c)],
            [compute_normal_density(v + c), compute_normal_density(v + c)],
            np.where(ratio < 1, [-slope, slope - ratio * hazard], 0),
        ]
    )
    psi = v + c * scales[:, None]
    chi_squared = (weights * (z - psi.T / np.sqrt(scales)) ** 2).sum(axis=1)
    return ModelEstimates(
        p_values=np.array([ndtr(c - v), ndtr(-v - c), np.where(observed, 1 - ratio, ratio)]),
        errors=np.sqrt(np.einsum("pih,hij,pjh->ph", gradients, covariance, gradients)),
        derivatives=np.array([v + c, c, np.zeros_like(c)]),
        psi=psi,
        pchi=chdtrc(usable.sum(axis=1) - 2, chi_squared),
        model=np.full(len(hits), "poly.2"),
    )
