"""Curved scaling laws for wide scales, averaged by AIC as scaleboot averages them.

Counts are Binomial(B, Φ(−ψ(s)/√s)) with s = σ². The models are polynomials in s, and ``sing.3``,
ψ = β0 + β1 s / (1 + β2(√s − 1)), for a region with a corner. All hypotheses are fitted at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import chdtrc, log_ndtr, ndtr, xlogy

from statscope.bootstrap.extrapolation import evaluate_taylor_series
from statscope.bootstrap.narrow_model import ModelEstimates
from statscope.checks import BoolArray, FloatArray
from statscope.compute.cancellation import raise_if_cancelled

RIDGE = np.array([0.1, 1.0, 1.0])
MIN_WEIGHT = 1e-4
MAX_STEPS = 200
MAX_HALVINGS = 30


@dataclass(frozen=True)
class Model:
    name: str
    n_parameters: int
    singular: bool = False

    @property
    def bounds(self) -> tuple[FloatArray, FloatArray]:
        upper = np.array([10.0, 10.0, 1.0 if self.singular else 10.0])
        upper[self.n_parameters :] = 0
        return np.where([False, False, self.singular], 0, -upper), upper

    def compute_psi(self, beta: FloatArray, scales: FloatArray) -> tuple[FloatArray, FloatArray]:
        """ψ (hypotheses by scales) and its gradient in β (on a last axis)."""
        b0, b1, b2 = beta.T[:, :, None]
        if self.singular:
            damping = 1 + b2 * (np.sqrt(scales) - 1)
            psi = b0 + b1 * scales / damping
            slopes = scales / damping, -b1 * scales * (np.sqrt(scales) - 1) / damping**2
        else:
            psi, slopes = b0 + b1 * scales + b2 * scales**2, (scales, scales**2)
        return psi, np.stack(np.broadcast_arrays(np.ones_like(psi), *slopes), axis=-1)

    def compute_derivatives(self, beta: FloatArray) -> FloatArray:
        """ψ, ψ′ and ψ″ at s = 1."""
        b0, b1, b2 = beta.T
        if self.singular:
            return np.array([b0 + b1, b1 * (1 - b2 / 2), b1 * b2 * (b2 / 2 - 0.75)])
        return np.array([b0 + b1 + b2, b1 + 2 * b2, 2 * b2])


MODELS = (Model("poly.1", 1), Model("poly.2", 2), Model("poly.3", 3), Model("sing.3", 3, True))


def fit_wide(
    hits: FloatArray,
    trials: FloatArray,
    scales: FloatArray,
    observed: BoolArray,
    models: tuple[Model, ...] = MODELS,
) -> ModelEstimates:
    """Fit each model and average their three-term p-values."""
    betas: list[FloatArray] = []
    losses, covariances = [], []
    for model in models:
        start = betas[min(model.n_parameters - 2, 1)] if betas else np.zeros((len(hits), 3))
        beta, loss, covariance = _minimise_loss(model, start, hits, trials, scales)
        betas.append(beta)
        losses.append(loss)
        covariances.append(covariance)

    proportions = hits / trials
    saturated = -(xlogy(hits, proportions) + xlogy(trials - hits, 1 - proportions)).sum(axis=1)
    deviances = 2 * (np.array(losses) - saturated)
    degrees_of_freedom = len(scales) - np.array([model.n_parameters for model in models])
    aic = deviances - 2 * degrees_of_freedom[:, None]
    weights = np.exp((aic.min(axis=0) - aic) / 2)
    weights *= weights / weights.sum(axis=0) >= MIN_WEIGHT
    weights /= weights.sum(axis=0)

    def average_models(per_model: list[FloatArray]) -> FloatArray:
        return np.einsum("mh,mkh->kh", weights, np.array(per_model))

    fits = list(zip(models, betas, strict=True))
    derivatives = average_models([model.compute_derivatives(beta) for model, beta in fits])
    estimates = [
        _apply_delta_method(partial(_compute_p_values, model, observed), beta, covariance)
        for (model, beta), covariance in zip(fits, covariances, strict=True)
    ]
    best = aic.argmin(axis=0)
    return ModelEstimates(
        p_values=average_models([p_values for p_values, _ in estimates]),
        errors=average_models([errors for _, errors in estimates]),
        derivatives=derivatives,
        psi=average_models([model.compute_psi(beta, scales)[0].T for model, beta in fits]),
        pchi=chdtrc(np.maximum(degrees_of_freedom[best], 1), deviances[best, np.arange(len(hits))]),
        model=np.array([model.name for model in models])[best],
    )


def _compute_p_values(model: Model, observed: BoolArray, beta: FloatArray) -> FloatArray:
    derivatives = model.compute_derivatives(beta)
    at_minus_one = evaluate_taylor_series(derivatives, -1, 3)
    at_zero = evaluate_taylor_series(derivatives, 0, 3)
    sign = np.where(observed, 1, -1)
    log_ratio = log_ndtr(sign * at_minus_one) - log_ndtr(sign * (at_minus_one - at_zero))
    ratio = np.exp(np.minimum(log_ratio, 0))
    return np.array(
        [ndtr(-at_minus_one), ndtr(-derivatives[0]), np.where(observed, 1 - ratio, ratio)]
    )


def _apply_delta_method(
    function: Callable[[FloatArray], FloatArray], beta: FloatArray, covariance: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """A function of β, and its standard error by the delta method."""
    steps = 1e-5 * np.eye(3)
    gradient = np.array([function(beta + step) - function(beta - step) for step in steps]) / 2e-5
    return function(beta), np.sqrt(np.einsum("iph,hij,jph->ph", gradient, covariance, gradient))


def _minimise_loss(
    model: Model, start: FloatArray, hits: FloatArray, trials: FloatArray, scales: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Projected Gauss-Newton on the penalised likelihood: β, its loss and its covariance."""
    lower, upper = model.bounds

    def compute_loss(beta: FloatArray, counts: FloatArray) -> FloatArray:
        z = model.compute_psi(beta, scales)[0] / np.sqrt(scales)
        return beta**2 @ RIDGE - (counts * log_ndtr(-z) + (trials - counts) * log_ndtr(z)).sum(1)

    def compute_newton_terms(beta: FloatArray, counts: FloatArray) -> tuple[FloatArray, FloatArray]:
        psi, jacobian = model.compute_psi(beta, scales)
        z, jacobian = psi / np.sqrt(scales), jacobian / np.sqrt(scales)[:, None]
        log_density = -(z**2 + np.log(2 * np.pi)) / 2
        hit_ratio = np.exp(log_density - log_ndtr(-z))
        miss_ratio = np.exp(log_density - log_ndtr(z))
        slope = counts * hit_ratio - (trials - counts) * miss_ratio
        second_derivative = counts * hit_ratio * (hit_ratio - z) + (
            trials - counts
        ) * miss_ratio * (miss_ratio + z)
        gradient = np.einsum("hs,hsi->hi", slope, jacobian) + 2 * RIDGE * beta
        hessian = (jacobian.mT * second_derivative[:, None]) @ jacobian + np.diag(2 * RIDGE)
        free = ~((beta <= lower) & (gradient >= 0) | (beta >= upper) & (gradient <= 0))
        both_free = free[:, :, None] & free[:, None, :]
        return gradient, both_free * np.linalg.inv(np.where(both_free, hessian, np.eye(3)))

    beta = start.copy()
    loss = compute_loss(beta, hits)
    active = np.arange(len(hits))
    for _ in range(MAX_STEPS):
        gradient, covariance = compute_newton_terms(beta[active], hits[active])
        step = np.einsum("hij,hj->hi", covariance, gradient)
        is_unconverged = (step * gradient).sum(axis=1) > 1e-9
        active = backtracking = active[is_unconverged]
        step = step[is_unconverged]
        for _ in range(MAX_HALVINGS):
            raise_if_cancelled()
            trial = np.clip(beta[backtracking] - step, lower, upper)
            trial_loss = compute_loss(trial, hits[backtracking])
            improved = trial_loss < loss[backtracking]
            beta[backtracking[improved]], loss[backtracking[improved]] = (
                trial[improved],
                trial_loss[improved],
            )
            backtracking, step = backtracking[~improved], step[~improved] / 2
            if not len(backtracking):
                break
        active = np.setdiff1d(active, backtracking)
        if not len(active):
            break
    return beta, loss, compute_newton_terms(beta, hits)[1]
