"""Maximising a statistic over the unit sphere of whitened directions."""

import math
from typing import NamedTuple

import numpy as np

from statscope.checks import FloatArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.discriminant.generators import UFunction
from statscope.discriminant.pairs import Objective
from statscope.discriminant.sample import MarkerSample
from statscope.errors import ConvergenceError

MAX_STEPS = 2000
MAX_HALVINGS = 50
MAX_STEP_ANGLE = 0.2  # radians; keeps the search near the direction at which U was learnt
ROUNDING_ERROR = 1e-13
START_PERTURBATION = 0.5


class OptimizeResult(NamedTuple):
    direction: FloatArray
    pairs: Objective


def normalize_vector(vector: FloatArray) -> FloatArray:
    """Scale to unit norm. A zero vector becomes the first axis."""
    length = math.sqrt(vector @ vector)
    return vector / length if length else np.eye(len(vector))[0]


def maximize_objective(
    sample: MarkerSample,
    whitener: FloatArray,
    generator: UFunction,
    start: FloatArray,
    tolerance: float,
) -> OptimizeResult:
    """BFGS on the sphere, until the next step would be under ``tolerance`` radians."""
    direction, pairs = start, sample.evaluate_pairs(whitener @ start, generator)
    gradient = sample.compute_gradient(pairs) @ whitener
    ascent = gradient - (kappa := gradient @ direction) * direction
    # Under assumptions (A) and (B) the Hessian is -H times the identity, so one step nearly
    # suffices.
    curvature = kappa - pairs.compute_case_derivatives(2).sum() / len(pairs.cases)
    inverse = np.eye(len(start)) / max(abs(curvature), math.sqrt(ascent @ ascent), 1e-100)
    for _ in range(MAX_STEPS):
        step = inverse @ ascent
        step -= (step @ direction) * direction
        length = math.sqrt(step @ step)
        if length < tolerance or step @ ascent <= ROUNDING_ERROR * abs(pairs.value):
            return OptimizeResult(direction, pairs)
        step *= min(1, MAX_STEP_ANGLE / length)
        for _ in range(MAX_HALVINGS):
            raise_if_cancelled()
            trial_direction = normalize_vector(direction + step)
            trial = sample.evaluate_pairs(whitener @ trial_direction, generator)
            if trial.value >= pairs.value - ROUNDING_ERROR * abs(pairs.value):
                break
            step /= 2
        else:
            break
        gradient = sample.compute_gradient(trial) @ whitener
        new_ascent = gradient - (gradient @ trial_direction) * trial_direction
        _update_inverse_hessian(inverse, trial_direction - direction, ascent - new_ascent)
        direction, pairs, ascent = trial_direction, trial, new_ascent
    raise ConvergenceError(
        f"The search did not converge with the {generator.name} generator. "
        "Use a smoother one, such as 'logistic', or fewer markers."
    )


def maximize_multistart(
    sample: MarkerSample,
    whitener: FloatArray,
    generator: UFunction,
    start: FloatArray,
    tolerance: float,
    n_starts: int,
) -> OptimizeResult:
    """The best local maximum from ``start`` and from deterministic perturbations of it."""
    best = maximize_objective(sample, whitener, generator, start, tolerance)
    for index in range(1, n_starts):
        perturbation = START_PERTURBATION * normalize_vector(
            np.random.default_rng(index).normal(size=len(start))
        )
        optimum = maximize_objective(
            sample, whitener, generator, normalize_vector(start + perturbation), tolerance
        )
        best = max(best, optimum, key=lambda result: result.pairs.value)
    return best


def _update_inverse_hessian(
    inverse: FloatArray, step: FloatArray, gradient_change: FloatArray
) -> None:
    """The BFGS update, in place. Where the objective is not concave, lengthen the step instead."""
    curvature = step @ gradient_change
    if curvature <= 1e-10 * math.sqrt((step @ step) * (gradient_change @ gradient_change)):
        inverse *= 1.5
        return
    scaled_change = inverse @ gradient_change / curvature
    half_update = ((1 + gradient_change @ scaled_change) / (2 * curvature) * step - scaled_change)[
        :, None
    ] * step
    inverse += half_update + half_update.T
