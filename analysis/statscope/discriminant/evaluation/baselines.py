"""Fisher's discriminant and logistic regression, as whitened directions."""

import numpy as np
from scipy.special import expit, log_expit

from statscope.checks import FloatArray
from statscope.discriminant.optimization import normalize_vector
from statscope.discriminant.sample import MarkerSample
from statscope.errors import ConvergenceError, InputError

RIDGE = 0.01  # on whitened slopes: too small to matter, unless the groups are separated
MAX_STEPS = 200


def fit_fisher_direction(sample: MarkerSample, whitener: FloatArray) -> FloatArray:
    """Fisher's discriminant, from the pooled covariance matrix."""
    groups, (controls, cases) = sample.groups, sample.covariances
    pooled = len(groups.controls) * controls + len(groups.cases) * cases
    try:
        return normalize_vector(
            np.linalg.solve(whitener.T @ pooled @ whitener, sample.difference @ whitener)
        )
    except np.linalg.LinAlgError:
        raise InputError(
            "A far outlier among the cases makes the pooled covariance matrix singular. Correct "
            "it, or take logs."
        ) from None


def fit_logistic_direction(sample: MarkerSample, whitener: FloatArray) -> FloatArray:
    """Logistic regression, by Newton's method with step halving."""
    Z = np.ones((len(sample.values), whitener.shape[1] + 1))
    Z[:, 1:] = (sample.values - sample.means.mean(axis=0)) @ whitener
    Z *= np.where(sample.groups.is_case, 1.0, -1.0)[:, None]
    coef, ridge = np.zeros(Z.shape[1]), np.full(Z.shape[1], RIDGE)
    ridge[0] = 1e-9

    def compute_loss(coef: FloatArray) -> float:
        return float(ridge @ coef**2 / 2 - log_expit(Z @ coef).sum())

    current = compute_loss(coef)
    for _ in range(MAX_STEPS):
        error_probability = expit(-Z @ coef)
        gradient = error_probability @ Z - ridge * coef
        information = Z.T * (error_probability * (1 - error_probability)) @ Z + np.diag(ridge)
        step = np.linalg.lstsq(information, gradient)[0]
        if step @ gradient < 1e-9 * (1 + current):
            return normalize_vector((coef + step)[1:])
        while (trial := compute_loss(coef + step)) > current:
            step /= 2
        coef, current = coef + step, trial
    raise ConvergenceError("Logistic regression did not converge. Look for far outliers.")


BASELINES = {"fisher": fit_fisher_direction, "logistic-regression": fit_logistic_direction}
