"""Minimisation of a smooth convex loss, with detection of divergent parameters."""

from collections.abc import Callable

import numpy as np

from statscope.checks import FloatArray
from statscope.compute.blas import limit_blas_threads
from statscope.errors import ConvergenceError

Loss = Callable[[FloatArray], tuple[float, FloatArray]]
"""The value and the gradient."""

TOLERANCE, MAX_GRADIENT = 1e-7, 1e-5
RIDGE_WEIGHT = 0.1  # a ridge with the weight of this many rows
DIVERGENCE_THRESHOLD = 0.5


class SparseDataError(ConvergenceError):
    """The data are valid, but too sparse for this estimator."""


def minimise_loss(loss: Loss, start: FloatArray, tolerance: float = TOLERANCE) -> FloatArray:
    """Run L-BFGS until the gradient's maximum norm reaches ``tolerance`` or rounding error."""
    from scipy.optimize import minimize

    options = {"gtol": tolerance, "ftol": 0, "maxiter": 5000, "maxcor": 20}
    with limit_blas_threads():
        result = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    if not np.abs(result.jac).max() <= MAX_GRADIENT:
        raise SparseDataError("The fit did not converge. Add rows, or use fewer variables.")
    return result.x


def find_finite_minimum(loss: Loss, size: int, n_rows: int) -> FloatArray:
    """Minimise a mean over rows, and raise if the infimum is at infinity (separation).

    The gradient vanishes in both cases, but a small ridge penalty shifts a divergent solution far.
    """

    def compute_penalised_loss(theta: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = loss(theta)
        return value + RIDGE_WEIGHT / n_rows * float(
            theta @ theta
        ) / 2, gradient + RIDGE_WEIGHT / n_rows * theta

    tolerance = min(TOLERANCE, RIDGE_WEIGHT / n_rows / 50)
    theta = minimise_loss(loss, np.zeros(size), tolerance)
    if (
        np.abs(minimise_loss(compute_penalised_loss, theta, tolerance) - theta).max()
        > DIVERGENCE_THRESHOLD
    ):
        raise SparseDataError(
            "There is no finite estimate: in these rows, some variables predict another exactly "
            "or almost exactly. Add rows, or use fewer variables."
        )
    return theta
