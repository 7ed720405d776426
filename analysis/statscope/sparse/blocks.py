"""A population of correlated blocks of variables, with known coefficients."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr, ndtri

from statscope.checks import FloatArray, check_choice, check_integer_field, check_number_field
from statscope.sparse.problem import FAMILIES, MAX_CELLS

BLOCK_SIZE = 10
TRUE_COEFFICIENTS = np.array([10.0, -9, 8, -7, 6, -5, 4, -3, 2, -1])


@dataclass(frozen=True)
class BlockModel:
    n: int
    n_blocks: int
    correlation: float
    noise: float
    family: str

    def __post_init__(self) -> None:
        check_integer_field(self, "n", 10, 1_000_000)
        check_integer_field(self, "n_blocks", 1, MAX_CELLS // (4 * BLOCK_SIZE * self.n))
        check_number_field(self, "correlation", 0, 0.999)
        check_number_field(self, "noise", 0.001, 1000)
        check_choice(self.family, "family", FAMILIES)

    @cached_property
    def coef(self) -> FloatArray:
        coef = np.zeros((self.n_blocks, BLOCK_SIZE))
        coef[: len(TRUE_COEFFICIENTS), 0] = TRUE_COEFFICIENTS[: self.n_blocks]
        return coef.ravel() / (self.noise if self.family == "binomial" else 1)

    def draw_sample(self, generator: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        shared = generator.standard_normal((self.n, self.n_blocks)).repeat(BLOCK_SIZE, axis=1)
        individual = generator.standard_normal(shared.shape)
        X = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * individual
        if self.family == "gaussian":
            return X, X @ self.coef + self.noise * generator.standard_normal(self.n)
        while np.ptp(y := 1.0 * (X @ self.coef + generator.logistic(size=self.n) > 0)) == 0:
            X[0] *= -1  # a sample needs both classes
        return X, y

    def compute_covariance(self, a: FloatArray, b: FloatArray) -> float:
        """The covariance of x @ a and x @ b for a new row x."""
        totals = a.reshape(-1, BLOCK_SIZE).sum(axis=1) @ b.reshape(-1, BLOCK_SIZE).sum(axis=1)
        return float(self.correlation * totals + (1 - self.correlation) * a @ b)

    def compute_prediction_error(self, intercept: float, coef: FloatArray) -> float:
        """The expected squared error on a new row, or its misclassification probability."""
        if self.family == "gaussian":
            coef_error = coef - self.coef
            return self.noise**2 + intercept**2 + self.compute_covariance(coef_error, coef_error)
        # Average over the true linear predictor; given it, the fitted one is normal.
        z = ndtri(np.arange(0.5, 4000) / 4000)
        true_sd = self.compute_covariance(self.coef, self.coef) ** 0.5
        parallel_sd = self.compute_covariance(coef, self.coef) / true_sd
        orthogonal_sd = np.sqrt(max(self.compute_covariance(coef, coef) - parallel_sd**2, 1e-30))
        predicted_case_probability = ndtr((intercept + parallel_sd * z) / orthogonal_sd)
        case_probability = expit(true_sd * z)
        return float(
            np.mean(
                predicted_case_probability * (1 - case_probability)
                + (1 - predicted_case_probability) * case_probability
            )
        )
