"""The asymptotics of the three estimators for a design, with g = y."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.linalg import block_diag, null_space

from statscope.checks import FloatArray
from statscope.reduction.equation.influence import Influence, split_influence
from statscope.reduction.equation.roots import Root, build_linear_root
from statscope.reduction.simulation.designs import BETA, IndexDesign

INFLUENCE_SAMPLE_SIZE = 50_000
IDENTITY = np.eye(len(BETA))


class Asymptotics(NamedTuple):
    """Estimators by free coefficients: each one's limit, and n times its variance."""

    limits: FloatArray
    variances: FloatArray


@lru_cache(maxsize=32)
def compute_asymptotics(design: IndexDesign) -> Asymptotics:
    """By quadrature, so that it holds where a linear m is wrong and the limit is not β."""
    X, y, weights = _build_population(design)
    slopes = (weights * y @ X)[:, None]
    known = build_linear_root(X, y[:, None], IDENTITY, slopes)
    plug_in = known._replace(g_part=y[:, None] - weights @ y - X @ slopes)
    estimators = known, plug_in, _build_true_root(design, X, y)
    return Asymptotics(
        np.array([root.free[:, 0] for root in estimators]),
        np.array([weights @ root.compute_influence(root.g_part) ** 2 for root in estimators]),
    )


def simulate_influence(design: IndexDesign, seed: int) -> Influence:
    """u, v and w on a large sample, at the true β and with the true conditional means."""
    X, y = design.draw_sample(INFLUENCE_SAMPLE_SIZE, seed, 0)
    intercept, slope = _fit_population_line(design)
    g, curve, line = y, design.compute_response_mean(X), intercept + slope * (X @ BETA)
    return split_influence(
        _build_true_root(design, X, y), g[:, None], curve[:, None], line[:, None]
    )


def _build_true_root(design: IndexDesign, X: FloatArray, y: FloatArray) -> Root:
    """Subtracting E(x6 | s) makes X normal, with a smaller variance for x6."""
    linearized = X.copy()
    linearized[:, -1] -= design.compute_x6_mean(design.compute_index(X))
    covariance = np.diag([1, 1, 1, 1, 1, 1 - design.bend**2])
    slopes = _fit_population_line(design)[1] * BETA[:, None]
    return build_linear_root(
        linearized, (y - design.compute_response_mean(X))[:, None], covariance, slopes
    )


def _fit_population_line(design: IndexDesign) -> tuple[float, float]:
    """The intercept and slope of y on t = Xβ."""
    X, y, weights = _build_population(design)
    return float(weights @ y), float(weights * y @ (X @ BETA) / (BETA @ BETA))


def _build_population(design: IndexDesign) -> tuple[FloatArray, FloatArray, FloatArray]:
    normals, weights = _build_normal_quadrature()
    return *design.transform_normals(normals), weights


@cache
def _build_normal_quadrature() -> tuple[FloatArray, FloatArray]:
    """Many nodes along β. Across it the integrands are quadratic, or quartic in x6."""
    rules = [hermegauss(count) for count in (40, 2, 2, 2, 2, 3, 2)]
    nodes, weights = (
        np.stack(np.meshgrid(*part), axis=-1).reshape(-1, len(rules))
        for part in zip(*rules, strict=True)
    )
    along = BETA[None, :-1] / np.linalg.norm(BETA)
    axes = block_diag(np.vstack([along, null_space(along).T]), np.eye(2))
    return nodes @ axes, weights.prod(axis=1) / weights.prod(axis=1).sum()
