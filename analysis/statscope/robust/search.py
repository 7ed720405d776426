"""Multi-start search for the local minimum that fits the majority of the rows.

The scores have no useful global minimum, since a degenerate normal on a few points has the
lowest score. Fits are therefore ranked by covariance determinant, never by score.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from statscope.checks import FloatArray, IntArray
from statscope.robust.inputs import MIN_VARIABLE_SCALE
from statscope.robust.problem import LocalFit, Problem, invert_triangular
from statscope.robust.theory import gamma_for_efficiency

GAMMA_BACKOFF = 0.7  # the factor on γ after a collapse
MAX_SEARCH_ATTEMPTS = 6
SEARCH_TOLERANCE, SEARCH_STEPS = 1e-3, 100
KEPT_RANDOM_STARTS = (10, 3)  # after each refit
HEAVY_CONTAMINATION_Z = (
    0.85  # if the joint fit's z is below this, candidates with a lower z are rejected
)
MAX_DISCRETE_VALUES = 5  # a predictor with at most this many values is not modelled as normal

CollapseCallback = Callable[[FloatArray], None]


def select_search_gamma(problem: Problem) -> float:
    """Select a γ that is large enough to separate clusters, but stable at this sample size."""
    n, d = problem.n, problem.dimension
    if problem.response_start > 1:
        return gamma_for_efficiency(max(0.8, 1 - n / (100 * problem.response_start)))
    if n < 20 * d:
        return gamma_for_efficiency(1 - n / (100 * d), d)
    return max(gamma_for_efficiency(0.8, d), 0.4 * min(1.0, 10 / d) ** 0.5)


def search_normal(
    sample: Problem, gamma: float, on_collapse: CollapseCallback | None, n_random: int = 30
) -> LocalFit | None:
    """Return the minimum-volume admissible fit from projection-based and random starts."""
    starts = _concentrate_starts(sample, _select_half_samples(sample), n_random)[0]
    starts[:, 1:, 1:] *= np.sqrt(1 + 1 / sample.dimension)
    fits = _minimise_from_starts(sample, starts, gamma, on_collapse)
    return _select_min_volume(sample, [fit for fit in fits if fit])


def search_regression(
    sample: Problem, gamma: float, on_collapse: CollapseCallback
) -> LocalFit | None:
    """Return the minimum-scale admissible fit that is not driven by a leverage cluster."""
    starts, distances = _concentrate_starts(sample, np.empty((0, sample.half_size), np.int64), 50)
    joint = _fit_joint_normal(sample)
    if joint:
        joint_problem, joint_fit = joint
        frame, distance = sample.refit_subsets(
            np.flatnonzero(joint_fit.distances <= joint_problem.inlier_cutoff)[None]
        )
        starts, distances = np.r_[frame, starts], np.r_[distance, distances]
    smallest = np.partition(distances, sample.half_size - 1, axis=1)[:, : sample.half_size]
    starts[:, -1, -1] *= np.sqrt(np.maximum(4 * smallest.mean(axis=1), 1e-12))
    fits = _minimise_from_starts(sample, starts, gamma, on_collapse)
    admissible = [fit for fit in fits if fit]
    if joint and fits[0]:
        admissible = _reject_leverage_fits(fits[0], admissible, *joint)
    return _select_min_volume(sample, admissible)


def _reject_leverage_fits(
    reference: LocalFit, fits: list[LocalFit], joint_problem: Problem, joint_fit: LocalFit
) -> list[LocalFit]:
    """Keep the fits whose median residual on low-leverage rows is at most that of ``reference``.

    A line through a compact leverage cluster can have the smaller scale, but fails this test.
    """
    predictors = Problem(joint_problem.data[:-1], 1, joint_problem.min_scale)
    is_low_leverage = (
        predictors.compute_distances(joint_fit.frame[:-1, :-1].copy())
        <= joint_problem.inlier_cutoff
    )
    middle = np.count_nonzero(is_low_leverage) // 2

    def compute_median_residual(fit: LocalFit) -> float:
        return (
            np.partition(fit.distances[is_low_leverage], middle)[middle] ** 0.5 * fit.frame[-1, -1]
        )

    max_residual, min_z = (
        compute_median_residual(reference),
        reference.z if reference.z < HEAVY_CONTAMINATION_Z else 0.0,
    )
    return [fit for fit in fits if fit.z >= min_z and compute_median_residual(fit) <= max_residual]


def count_distinct_values(sample: Problem) -> IntArray:
    """Count the distinct values of each predictor."""
    ordered = np.sort(sample.data[1 : sample.response_start], axis=1)
    return 1 + np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=1)


def _fit_joint_normal(sample: Problem) -> tuple[Problem, LocalFit] | None:
    """Fit one multivariate normal to the response and the continuous predictors."""
    kept = np.concatenate([[True], count_distinct_values(sample) > MAX_DISCRETE_VALUES, [True]])
    joint_problem = Problem(sample.data[kept], 1, max(MIN_VARIABLE_SCALE, sample.min_scale))
    fit = search_normal(joint_problem, select_search_gamma(joint_problem), None, n_random=10)
    return (joint_problem, fit) if fit else None


def _select_half_samples(sample: Problem) -> IntArray:
    """Return the lower and the upper half of the rows along each projection."""
    order = np.argsort(_compute_projections(sample), axis=1)
    return np.concatenate([order[:, : sample.half_size], order[:, -sample.half_size :]])


def _compute_projections(sample: Problem) -> FloatArray:
    """Project the rows on the directions of minimum kurtosis, maximum kurtosis and skewness.

    These reveal large, small and medium-sized clusters, respectively.
    """
    d, n, likelihood_frame = sample.dimension, sample.n, sample.fit_likelihood()
    if d == 1 or not likelihood_frame.diagonal().min() > 0:
        return sample.data[1:]
    y = invert_triangular(likelihood_frame)[1:] @ sample.data
    weighted = y * np.einsum("ij,ij->j", y, y)
    axes = np.linalg.eigh(weighted @ y.T)[1].T
    # In high dimension, the minimum-kurtosis direction may be any of the lower eigenvectors.
    v = np.vstack([weighted.sum(axis=1), axes[-1], axes[: d // 2]])
    for _ in range(4 if d <= 3 else 10):
        v /= np.sqrt(np.einsum("ij,ij->i", v, v))[:, None] + 1e-300
        projections = v @ y
        power = projections * projections
        power[1:] *= projections[1:]
        updated = power @ y.T / n
        # Power iteration maximises skewness and kurtosis; projected gradient minimises kurtosis.
        kurtosis = np.einsum("ij,ij->i", updated[2:], v[2:])
        updated[2:] = v[2:] - 0.6 * (updated[2:] - kurtosis[:, None] * v[2:])
        v = updated
    return v[[0, 1, 2 + kurtosis.argmin()]] @ y


@lru_cache(maxsize=16)
def _draw_random_subsets(n: int, size: int, count: int) -> IntArray:
    return np.random.default_rng(1).random((count, n)).argsort(axis=1)[:, :size].copy()


def _concentrate_starts(
    sample: Problem, halves: IntArray, n_random: int
) -> tuple[FloatArray, FloatArray]:
    """Apply two concentration steps to starts from all rows, ``halves`` and random subsets."""
    subsets = (
        np.arange(sample.n)[None],
        halves,
        _draw_random_subsets(sample.n, sample.size, n_random),
    )
    frames, distances = map(np.concatenate, zip(*map(sample.refit_subsets, subsets), strict=True))
    deterministic_count = len(frames) - n_random
    for count in KEPT_RANDOM_STARTS:
        nearest = np.argpartition(distances, sample.half_size - 1, axis=1)[:, : sample.half_size]
        frames, distances = sample.refit_subsets(nearest, frames)
        best = np.argsort(sample.compute_log_volume(frames[deterministic_count:]))[:count]
        kept = np.concatenate([np.arange(deterministic_count), deterministic_count + best])
        frames, distances = frames[kept], distances[kept]
    return frames, distances


def _minimise_from_starts(
    sample: Problem, starts: FloatArray, gamma: float, on_collapse: CollapseCallback | None
) -> list[LocalFit | None]:
    """Return each start's fit, or None if it collapsed, at the first γ where any succeeds."""
    for attempt in range(MAX_SEARCH_ATTEMPTS):
        fits = [
            sample.minimise_score(
                start, gamma * GAMMA_BACKOFF**attempt, 0.0, SEARCH_TOLERANCE, SEARCH_STEPS
            )
            for start in starts
        ]
        for fit in fits:
            if fit.collapsed and on_collapse:
                on_collapse(fit.frame)
        if not all(fit.collapsed for fit in fits):
            break
    return [None if fit.collapsed else fit for fit in fits]


def _select_min_volume(sample: Problem, fits: list[LocalFit]) -> LocalFit | None:
    return (
        fits[sample.compute_log_volume(np.array([f.frame for f in fits])).argmin()]
        if fits
        else None
    )
