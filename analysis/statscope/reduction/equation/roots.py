"""Solving Σ g(y) ⊗ {a − m(t)} = 0 for each of the three sources of m(t) = E(a | t).

The first d columns of X have the identity as their coefficients, the others are ``a``, and
t = Xβ. A vector over the free coefficients lists those of the first direction first.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from statscope.checks import FloatArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.interrupts import run_interruptibly
from statscope.reduction.equation.smoothing_kernels import (
    compute_equation_jacobian,
    compute_kernel_smooth,
    evaluate_equation,
)

SHORT_JACOBIAN_WORK = 10**7  # cells × unknowns
MAX_STEPS = 30
MAX_HALVINGS = 10
MAX_LEAST_SQUARES_STEPS = 10
MAX_SEARCH_ROWS = 50_000  # a subsample refines and ranks the starts; the root uses every row
MAX_STEP_LENGTH = 0.25
TOLERANCE = 1e-8


class Root(NamedTuple):
    """To first order, the error in ``free`` is the mean of ψ @ ``sensitivity.T``.

    Row i of ψ is ``g_part[i] ⊗ a_part[i]``.
    """

    free: FloatArray
    g_part: FloatArray
    a_part: FloatArray
    sensitivity: FloatArray

    def compute_influence(self, g_part: FloatArray) -> FloatArray:
        """Each row's effect on the free coefficients through this part of g."""
        terms = g_part[:, :, None] * self.a_part[:, None, :]
        return terms.reshape(len(terms), -1) @ self.sensitivity.T

    def compute_covariance(self) -> FloatArray:
        """The sandwich estimate."""
        influence = self.compute_influence(self.g_part)
        return influence.T @ influence / len(influence) ** 2

    def adjust_for_leverage(self) -> "Root":
        """With leave-one-out residuals, for the HC3 sandwich."""
        a = self.a_part
        leverage = np.vecdot(a @ np.linalg.inv(a.T @ a), a) + 1 / len(a)
        return self._replace(g_part=self.g_part / (1 - np.minimum(leverage, 0.99))[:, None])


def solve_known(centred: FloatArray, g: FloatArray, covariance: FloatArray) -> Root:
    """m is linear, from the true mean and covariance. Centring g would be a plug-in already."""
    return build_linear_root(centred, g, covariance, _compute_slopes(centred, g, covariance))


def solve_plug_in(X: FloatArray, g: FloatArray) -> Root:
    """m is fitted by least squares, and the root is the regression of g on X."""
    centred, g = X - X.mean(axis=0), g - g.mean(axis=0)
    covariance = centred.T @ centred / len(g)
    slopes = _compute_slopes(centred, g, covariance)
    return build_linear_root(centred, g - centred @ slopes, covariance, slopes)


def _compute_slopes(centred: FloatArray, g: FloatArray, covariance: FloatArray) -> np.ndarray:
    return np.linalg.solve(covariance, centred.T @ g / len(g))


def build_linear_root(
    centred: FloatArray, g_part: FloatArray, covariance: FloatArray, slopes: FloatArray
) -> Root:
    """The root that spans ``slopes``, with the exact Jacobian of a linear m."""
    d = slopes.shape[1]
    anchor_inverse = np.linalg.inv(slopes[:d])
    beta = slopes @ anchor_inverse
    covariance_with_t = covariance @ beta
    m_slopes = np.linalg.solve(beta.T @ covariance_with_t, covariance_with_t[d:].T)
    residuals = centred[:, d:] - centred @ beta @ m_slopes
    precision = np.linalg.inv(covariance[d:, d:] - covariance_with_t[d:] @ m_slopes)
    return Root(
        beta[d:], g_part, residuals, _compute_kronecker_product(anchor_inverse.T, precision)
    )


def compute_kernel_width(bandwidth: float, n: float, d: int) -> float:
    """The bandwidth in standard deviations of t."""
    return bandwidth * n ** (-1 / 3 if d == 1 else -1 / 5)


def solve_kernel(
    X: FloatArray, g: FloatArray, starts: list[FloatArray], bandwidth: float, *, double: bool
) -> Root | None:
    """m is a Nadaraya-Watson smooth, redone at each β. None if Newton's method fails.

    A single start is used as given. Several are each refined by least squares, and then both
    versions of each are tried in order of squared error.
    """
    n, d = g.shape
    centred = X - X.mean(axis=0)
    # With a whitened and g scaled, the longest step and the tolerance suit any data.
    lower = np.linalg.cholesky(centred[:, d:].T @ centred[:, d:] / n)
    whitener, g_scale = np.linalg.inv(lower), g.std(axis=0)
    equation = _KernelEquation(
        np.ascontiguousarray(centred[:, :d].T),
        np.ascontiguousarray((g / g_scale).T),
        whitener @ centred[:, d:].T,
        compute_kernel_width(bandwidth, n, d),
    )
    starts = [start.T @ lower for start in starts]
    if len(starts) > 1:
        subsampled = equation.subsample(-(-n // MAX_SEARCH_ROWS))
        starts = sorted(
            [*map(subsampled.minimize_squared_error, starts), *starts],
            key=subsampled.compute_squared_error,
        )
    try:
        solutions = (equation.solve(start, double) for start in starts)
        if (
            free := next((solution for solution in solutions if solution is not None), None)
        ) is None:
            return None
        # Single centring has the same limit as double, so both use the double form's sandwich.
        t = equation.compute_index(free)
        inverse = np.linalg.inv(equation.compute_jacobian(t, True, equation.evaluate(t, True)))
    except np.linalg.LinAlgError:
        return None
    both = np.vstack([equation.g, equation.a])
    residuals = (both - compute_kernel_smooth(t, both, equation.width)).T
    sensitivity = (
        -_compute_kronecker_product(np.eye(d), whitener.T) @ inverse / g_scale.repeat(len(whitener))
    )
    return Root((free @ whitener).T, residuals[:, :d] * g_scale, residuals[:, d:], sensitivity)


@dataclass(frozen=True)
class _KernelEquation:
    """Each array has shape (variables, n)."""

    anchors: FloatArray
    g: FloatArray
    a: FloatArray
    width: float

    def subsample(self, step: int) -> "_KernelEquation":
        """The equation on one row in ``step``, sampled at random to avoid aliasing."""
        if step == 1:
            return self
        d, n = self.g.shape
        rows = np.flatnonzero(np.random.default_rng(0).random(n) * step < 1)
        anchors, g, a = (part.take(rows, axis=1) for part in (self.anchors, self.g, self.a))
        return _KernelEquation(anchors, g, a, self.width * compute_kernel_width(1, 1 / step, d))

    def compute_index(self, free: FloatArray) -> FloatArray:
        return self.anchors + free @ self.a

    def evaluate(self, t: FloatArray, double: bool) -> FloatArray:
        return evaluate_equation(t, self.g, self.a, self.width, double)

    def compute_jacobian(self, t: FloatArray, double: bool, value: FloatArray) -> FloatArray:
        return run_interruptibly(
            partial(compute_equation_jacobian, t, self.g, self.a, self.width, double, value),
            is_long=self.a.size * len(value) > SHORT_JACOBIAN_WORK,
        )

    def compute_residuals(self, free: FloatArray) -> FloatArray:
        raise_if_cancelled()
        return (
            self.g - compute_kernel_smooth(self.compute_index(free), self.g, self.width)
        ).ravel()

    def compute_squared_error(self, free: FloatArray) -> float:
        return float(np.sum(self.compute_residuals(free) ** 2))

    def minimize_squared_error(self, free: FloatArray) -> FloatArray:
        """A local minimum of the squared error, which tells the true β from spurious roots."""
        from scipy.optimize import leastsq

        # MINPACK's steps and differences are relative, so its unknowns start at 1.
        def to_coefficients(unknowns: FloatArray) -> FloatArray:
            return free + unknowns.reshape(free.shape) - 1

        solution = leastsq(
            lambda unknowns: self.compute_residuals(to_coefficients(unknowns)),
            np.ones(free.size),
            ftol=1e-3,
            epsfcn=1e-10,
            factor=0.1,
            maxfev=MAX_LEAST_SQUARES_STEPS * (free.size + 1),
            full_output=True,
        )
        return to_coefficients(solution[0])

    def solve(self, free: FloatArray, double: bool) -> FloatArray | None:
        """Newton's method, with short steps so that it stays with the root near its start."""
        t = self.compute_index(free)
        value = self.evaluate(t, double)
        for _ in range(MAX_STEPS):
            step = np.linalg.solve(self.compute_jacobian(t, double, value), value)
            step *= MAX_STEP_LENGTH / max(float(step @ step) ** 0.5, MAX_STEP_LENGTH)
            previous_norm = float(value @ value)
            for _ in range(MAX_HALVINGS + 1):
                raise_if_cancelled()
                trial = free - step.reshape(free.shape)
                t = self.compute_index(trial)
                value = self.evaluate(t, double)
                if value @ value < max(previous_norm, TOLERANCE**2):
                    break
                step /= 2
            else:
                return None
            free = trial
            if value @ value < TOLERANCE**2:
                return free
        return None


def _compute_kronecker_product(outer: np.ndarray, inner: np.ndarray) -> FloatArray:
    """np.kron of two square matrices, which costs ten times as much at these sizes."""
    return (outer[:, None, :, None] * inner[:, None, :]).reshape(len(outer) * len(inner), -1)
