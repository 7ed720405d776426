"""Generators that are learnt from the current scores."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from statscope.checks import FloatArray
from statscope.compute.normal import compute_normal_density
from statscope.discriminant.generators import LINEAR, ArrayFunction, UFunction
from statscope.discriminant.pairs import STATISTICS, compute_residuals_and_curvature

RIDGE = 0.3
AUC_WIDTH, T_WIDTH = 0.5, 0.75
MAX_CENTRES = 40
MIN_BANDWIDTH = 0.15
BLOCK_SIZE = 4096


def learn_optimal_generator(controls: FloatArray, cases: FloatArray, statistic: str) -> UFunction:
    """The U of least variance among those whose ψ is a constant plus Gaussian basis functions.

    For ψ = Σ θ_k B_k the variance is θ'Aθ / (h'θ)², which is least at θ ∝ A⁻¹h.
    """
    n0, n1 = len(controls), len(cases)
    if statistic == "auc":
        width, centres = AUC_WIDTH, cases.mean() + AUC_WIDTH * np.arange(-6, 7)
        # ψ(D) = D would repeat the constant here, and make A singular.
        trends, ridge = [LINEAR], RIDGE / (n0 + n1)
    else:
        width, centres = T_WIDTH, _select_centres(cases, T_WIDTH)
        trends, ridge = [LINEAR, UFunction(_compute_half_square, np.positive)], RIDGE / n1
    radial_basis = [
        _make_radial_generator(np.zeros(2), np.array([centre]), np.ones(1), width)
        for centre in centres
    ]
    basis = [*trends, *radial_basis]
    r0, r1, h = np.empty((len(basis), n0)), np.empty((len(basis), n1)), np.empty(len(basis))
    for k, basis_function in enumerate(basis):
        r0[k], r1[k], h[k] = compute_residuals_and_curvature(
            STATISTICS[statistic](controls, cases, basis_function)
        )
    A = (r0 @ r0.T / n0**2 + r1 @ r1.T / n1**2) / (1 / n1 + (statistic == "auc") / n0)
    A += np.diag([0.0] * len(trends) + [ridge] * len(radial_basis))
    size = np.sqrt(A.diagonal()) + 1e-100
    theta = np.linalg.lstsq(A / size / size[:, None], h / size, rcond=1e-12)[0] / size
    if h @ theta > 0:
        theta /= h @ theta
    trend = np.array([theta[0], theta[1] if statistic == "t" else 0.0])
    return _make_radial_generator(trend, centres, theta[len(trends) :], width)


def learn_divergence_generator(
    controls: FloatArray, cases: FloatArray, statistic: str
) -> UFunction:
    """log f/φ, where f is a kernel estimate of the density of the differences."""
    count = 64 if statistic == "auc" else 1024
    levels = (np.arange(count) + 0.5) / count
    differences = np.quantile(cases, levels, method="inverted_cdf")
    if statistic == "auc":
        differences = np.subtract.outer(differences, np.quantile(controls, levels))
    low, high = np.quantile(differences, [0.25, 0.75])
    robust_sd = min(differences.std(), (high - low) / 1.34)
    bandwidth = max(0.9 * robust_sd * len(cases) ** -0.2, MIN_BANDWIDTH)
    nodes, counts = np.unique(np.round(differences * 3 / bandwidth), return_counts=True)
    coefficients = np.log(counts / counts.sum() / bandwidth)
    value, slope = (
        partial(
            _evaluate_in_blocks,
            partial(_compute_log_ratio, nodes * bandwidth / 3, coefficients, bandwidth, order),
        )
        for order in (0, 1)
    )
    return UFunction(value, slope, min(bandwidth, 0.5), "kullback-leibler")


LEARNERS = {"optimal": learn_optimal_generator, "kullback-leibler": learn_divergence_generator}


def _select_centres(scores: FloatArray, spacing: float) -> FloatArray:
    """The lattice points adjacent to the most scores, so that a far outlier adds only two."""
    below = np.floor(scores / spacing)
    nodes, counts = np.unique(np.concatenate([below, below + 1]), return_counts=True)
    return np.sort(nodes[np.argsort(-counts, kind="stable")[:MAX_CENTRES]]) * spacing


def _make_radial_generator(
    trend: FloatArray, centres: FloatArray, coefficients: FloatArray, width: float
) -> UFunction:
    """The generator with ψ(w) = trend₀ + trend₁ w + Σ coefficient φ((w - centre) / width)."""
    value, slope = (
        partial(_evaluate_in_blocks, partial(curve, trend, centres, coefficients, width))
        for curve in (_compute_radial_value, _compute_radial_slope)
    )
    return UFunction(value, slope, name="optimal")


def _compute_radial_value(
    trend: FloatArray, centres: FloatArray, coefficients: FloatArray, width: float, w: FloatArray
) -> FloatArray:
    steps = ndtr((w[..., None] - centres) / width) @ coefficients
    return w * (trend[0] + trend[1] / 2 * w) + width * steps


def _compute_radial_slope(
    trend: FloatArray, centres: FloatArray, coefficients: FloatArray, width: float, w: FloatArray
) -> FloatArray:
    return (
        trend[0]
        + trend[1] * w
        + compute_normal_density((w[..., None] - centres) / width) @ coefficients
    )


def _compute_half_square(w: FloatArray) -> FloatArray:
    return w * w / 2


def _compute_log_ratio(
    nodes: FloatArray, coefficients: FloatArray, bandwidth: float, order: int, w: FloatArray
) -> FloatArray:
    """log f/φ, or with ``order`` 1 its slope."""
    logs = coefficients - _compute_half_square((w[..., None] - nodes) / bandwidth)
    largest = logs.max(axis=-1)
    weights = np.exp(logs - largest[..., None])
    if order:
        return w + (weights @ nodes / weights.sum(axis=-1) - w) / bandwidth**2
    return largest + np.log(weights.sum(axis=-1)) + _compute_half_square(w)


def _evaluate_in_blocks(curve: ArrayFunction, w: FloatArray) -> FloatArray:
    """Evaluate by blocks, to bound the size of the scores-by-centres matrix."""
    if w.ndim != 1 or len(w) <= BLOCK_SIZE:
        return curve(w)
    return np.concatenate(
        [curve(w[start : start + BLOCK_SIZE]) for start in range(0, len(w), BLOCK_SIZE)]
    )
