"""The fit on all rows: retries after a collapse, the selection of γ, and the refit."""

from functools import partial

import numpy as np
from scipy.special import chdtr, chdtri

from statscope.checks import FloatArray
from statscope.errors import ConvergenceError
from statscope.robust import degenerate
from statscope.robust.groups import recover_groups
from statscope.robust.inputs import StandardisedData
from statscope.robust.problem import INLIER_QUANTILE, LocalFit, Problem, invert_triangular
from statscope.robust.search import (
    GAMMA_BACKOFF,
    search_normal,
    search_regression,
    select_search_gamma,
)
from statscope.robust.theory import compute_variance_inflation, gamma_for_efficiency

MAX_RETRIES = 7
EFFICIENCIES = (0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def fit_score(
    inputs: StandardisedData, gamma: float | None, holder_t: float | None, tolerance: float
) -> LocalFit:
    """Fit at ``gamma``, reducing it after a collapse. ``gamma=None`` selects it from the data."""
    problem = inputs.problem
    degenerate.require_full_rank(inputs)
    if gamma == 0:
        frame = problem.fit_likelihood()
        return LocalFit(frame, 0.0, 1.0, problem.compute_distances(frame), np.ones(problem.n))
    degenerate.require_few_ties(inputs)
    search = search_regression if problem.response_start > 1 else search_normal
    initial_fit = search(
        inputs.sample,
        select_search_gamma(problem),
        partial(degenerate.require_no_exact_fit, inputs),
    )
    if initial_fit is None:
        raise _make_collapse_error(problem)
    start = (
        recover_groups(inputs, initial_fit.frame)
        if problem.response_start > 1
        else initial_fit.frame
    )
    for attempt in range(MAX_RETRIES + 1):
        fit = problem.minimise_score(
            start, (gamma or initial_fit.gamma) * GAMMA_BACKOFF**attempt, holder_t, tolerance
        )
        if fit.converged and not fit.collapsed:
            return fit if gamma else _select_efficient_fit(problem, fit, holder_t, tolerance)
        degenerate.require_no_exact_fit(inputs, fit.frame)
    raise _make_collapse_error(problem)


def refit_inliers(problem: Problem, fit: LocalFit) -> LocalFit:
    """Fit maximum likelihood on the inliers, with a consistency correction for truncation."""
    inlier_weights = (fit.distances <= problem.inlier_cutoff).astype(float)
    frame = fit.frame @ np.linalg.cholesky(
        problem.compute_moments(fit.frame, inlier_weights) / inlier_weights.sum()
    )
    consistency = INLIER_QUANTILE / chdtr(problem.dimension + 2, problem.inlier_cutoff)
    frame[problem.response_start :, problem.response_start :] *= np.sqrt(consistency)
    return LocalFit(
        frame, 0.0, inlier_weights.mean(), problem.compute_distances(frame), inlier_weights
    )


def _select_efficient_fit(
    problem: Problem, pilot: LocalFit, holder_t: float | None, tolerance: float
) -> LocalFit:
    """Reduce γ while the change from ``pilot`` is within the sampling error of clean data."""
    d, p = problem.dimension, problem.response_start
    n_parameters = d * p + d * (d + 1) // 2
    threshold_factor = chdtri(n_parameters, 0.05) / n_parameters / (problem.n * min(pilot.z, 1.0))

    def compute_variance(gamma: float) -> float:
        return d * p * compute_variance_inflation(gamma, d + 2) + d * (
            d + 1
        ) / 2 * compute_variance_inflation(gamma, d + 4)

    best = pilot
    for gamma in (gamma_for_efficiency(efficiency, d) for efficiency in EFFICIENCIES):
        if gamma > 0.999 * pilot.gamma:
            continue
        fit = problem.minimise_score(best.frame, gamma, holder_t, tolerance)
        limit = threshold_factor * (compute_variance(pilot.gamma) - compute_variance(gamma))
        if (
            fit.collapsed
            or not fit.converged
            or _compute_fit_distance(pilot.frame, fit.frame, p) > limit
        ):
            break
        best = fit
    return best


def _compute_fit_distance(pilot: FloatArray, frame: FloatArray, response_start: int) -> float:
    """Compute the squared change of the coefficients and covariance, in the pilot's metric."""
    whitened = (invert_triangular(pilot) @ frame)[response_start:]
    shift = (
        whitened[:, :response_start]
        @ invert_triangular(frame[:response_start, :response_start])
        @ pilot[:response_start, :response_start]
    )
    covariance_change = whitened[:, response_start:] @ whitened[:, response_start:].T - np.eye(
        len(whitened)
    )
    return float(np.sum(shift**2) + np.sum(covariance_change**2) / 2)


def _make_collapse_error(problem: Problem) -> ConvergenceError:
    return ConvergenceError(
        f"Every robust fit collapsed onto a minority of the {problem.n:,} rows. The usual causes "
        "are many tied values, or too few rows for so many columns. Leave out columns that take "
        "few values, add rows, or lower gamma: 0 is maximum likelihood."
    )
