"""Means of U and its derivatives over the differences that a statistic compares."""

from functools import cached_property

import numpy as np

from statscope.checks import FloatArray
from statscope.discriminant.generators import UFunction
from statscope.discriminant.kernels import bin_scores, convolve, evaluate_spline_derivative

NODES_PER_SCALE = 8
EQUAL_WEIGHTS = np.empty(0)


class AucObjective:
    """The generalized AUC: every case minus every control, in time and memory linear in n."""

    def __init__(self, controls: FloatArray, cases: FloatArray, generator: UFunction) -> None:
        self.controls, self.cases = controls, cases
        self._step = step = generator.scale / NODES_PER_SCALE
        self._first_control, self._control_weights = bin_scores(controls, EQUAL_WEIGHTS, step)
        self._first_case, self._case_weights = bin_scores(cases, EQUAL_WEIGHTS, step)
        lags = np.arange(-len(self._control_weights), len(self._case_weights) + 1)
        u = generator((lags + (self._first_case - self._first_control)) * step)
        # The two splines smooth U with a variance of 2/3 step². This corrects it up to O(step⁴).
        self._table = (5 * u[1:-1] - u[:-2] - u[2:]) / 3
        self._case_coefficients = convolve(self._table, self._control_weights)
        self.value = float(self._case_coefficients @ self._case_weights)

    def compute_case_derivatives(
        self, order: int = 1, weights: FloatArray = EQUAL_WEIGHTS
    ) -> FloatArray:
        """For each case, the mean over controls of their weight times a derivative of U."""
        coefficients = self._case_coefficients
        if len(weights):
            coefficients = convolve(self._table, bin_scores(self.controls, weights, self._step)[1])
        return evaluate_spline_derivative(
            self.cases, self._first_case, self._step, coefficients, order
        )

    def compute_control_derivatives(
        self, order: int = 1, weights: FloatArray = EQUAL_WEIGHTS
    ) -> FloatArray:
        """For each control, the same over cases."""
        node_weights = (
            bin_scores(self.cases, weights, self._step)[1] if len(weights) else self._case_weights
        )
        coefficients = convolve((-1) ** order * self._table[::-1], node_weights)
        return evaluate_spline_derivative(
            self.controls, self._first_control, self._step, coefficients, order
        )


class TObjective:
    """The generalized t-statistic: every case minus the controls' mean, which must be zero."""

    def __init__(self, controls: FloatArray, cases: FloatArray, generator: UFunction) -> None:
        self.controls, self.cases, self._generator = controls, cases, generator
        self.value = float(generator(cases).sum()) / len(cases)

    @cached_property
    def _slopes(self) -> FloatArray:
        return self._generator.derivative(self.cases)

    def compute_case_derivatives(self, order: int = 1) -> FloatArray:
        return self._slopes if order == 1 else self._generator.derivative(self.cases, order)

    def compute_control_derivatives(self) -> FloatArray:
        return np.full(len(self.controls), self._slopes.sum() / len(self.cases))


Objective = AucObjective | TObjective
STATISTICS: dict[str, type[Objective]] = {"auc": AucObjective, "t": TObjective}


def compute_residuals_and_curvature(pairs: Objective) -> tuple[FloatArray, FloatArray, float]:
    """r₀ of each control, r₁ of each case, and H: the variance is a mean of r² over H²."""
    controls, cases = pairs.controls, pairs.cases
    control_slopes = pairs.compute_control_derivatives()
    case_slopes = pairs.compute_case_derivatives()
    kappa = case_slopes @ cases / len(cases) - control_slopes @ controls / len(controls)
    if isinstance(pairs, AucObjective):  # only here do the cases enter the constraint
        case_slopes = case_slopes - kappa * (cases - cases.sum() / len(cases))
    curvature = kappa - pairs.compute_case_derivatives(2).sum() / len(cases)
    return control_slopes + kappa * controls, case_slopes, float(curvature)
