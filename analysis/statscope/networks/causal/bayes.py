"""Experimental: the causal direction between two variables, allowing for latent confounders.

After Shimizu and Bollen (2014), each row has individual intercepts (f₁, f₂), which absorb the
confounders: cause = f₁ + e₁ and effect = f₂ + b·cause + e₂. Unlike in their method, b and the error
variances are moment estimates, and the likelihood is averaged over a grid.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import chdtri, logsumexp, ndtri, softmax

from statscope.checks import FloatArray, Table
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.networks.causal.inputs import as_sample
from statscope.networks.causal.lingam import fit_sample
from statscope.networks.causal.simd import exp_negative, vectorised
from statscope.networks.causal.simulate import compute_unit_variance_scale
from statscope.results import PrintableResult

CONFOUNDER_SCALES = (0.0, 0.2, 0.4, 0.6, 0.8)  # of f₁ and f₂, for standardised variables
CORRELATIONS = (-0.9, -0.5, 0.0, 0.5, 0.9)
POWERS = (1, 2, 4)  # Laplace alone selects the wrong direction for light-tailed errors
MIN_ERROR_FRACTION = 0.05
T_DEGREES_OF_FREEDOM = 6
MAX_ROWS = 50_000
EXPERIMENTAL_NOTE = (
    "Experimental: this probability is not calibrated, and can be confidently wrong when the "
    "errors are skewed or the confounders strong."
)


@dataclass(frozen=True, repr=False, eq=False)
class DirectionResult(PrintableResult):
    """The evidence for each causal direction, from `bayesian_direction`.

    Attributes
    ----------
    table : DataFrame
        A row per direction: ``cause``, ``effect``, ``log_evidence`` and posterior ``probability``.
    profile : array, shape (2, 5)
        Each direction's log evidence when the larger standard deviation of the confounders' two
        contributions is 0, 0.2, ..., 0.8 of the variable's.

    Examples
    --------
    >>> from statscope import simulate_causal
    >>> bayesian_direction(simulate_causal("pair", rng=1).X).profile.shape
    (2, 5)
    """

    table: pd.DataFrame
    profile: FloatArray

    @property
    def order(self) -> list:
        """Cause and effect, in the more probable direction."""
        return self.table.loc[self.table["probability"].idxmax(), ["cause", "effect"]].tolist()

    @property
    def notes(self) -> list[str]:
        """Caveats about the result."""
        return [EXPERIMENTAL_NOTE]

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return ["Direction under latent confounders.", *self.notes], self.table


def bayesian_direction(X: Table) -> DirectionResult:
    """Compare the two causal directions between two variables, allowing for latent confounders.

    This is experimental: the probabilities are not calibrated.

    Parameters
    ----------
    X : array or DataFrame, shape (rows, 2)
        From 10 to 50,000 rows.

    Returns
    -------
    DirectionResult

    Raises
    ------
    InputError
        If ``X`` has another shape, missing values, or constant or collinear columns.

    Examples
    --------
    >>> from statscope import simulate_causal
    >>> bayesian_direction(simulate_causal("pair", rng=1).X).order
    ['x', 'y']
    """
    sample = as_sample(X)
    if len(sample.columns) != 2:
        raise InputError(f"The Bayesian test takes two columns, not {len(sample.columns)}.")
    if sample.n_rows > MAX_ROWS:
        raise InputError(f"The Bayesian test takes {MAX_ROWS:,} rows, not {sample.n_rows:,}.")
    fit_sample(sample)  # raises for constant or collinear columns
    z = sample.centre_group(0)
    x, y = z / z.std(axis=1, keepdims=True)
    y *= np.copysign(1, x @ y)
    grid = np.array(list(product(CONFOUNDER_SCALES, CONFOUNDER_SCALES, CORRELATIONS, POWERS)))
    log_likelihoods = np.array(
        [_compute_log_likelihoods(x, y, grid), _compute_log_likelihoods(y, x, grid)]
    )
    evidence = logsumexp(log_likelihoods, axis=1) - np.log(np.isfinite(log_likelihoods).sum(axis=1))
    shells = [log_likelihoods[:, grid[:, :2].max(axis=1) == spread] for spread in CONFOUNDER_SCALES]
    profile = [
        logsumexp(shell, axis=1) - np.log(np.isfinite(shell).sum(axis=1)) for shell in shells
    ]
    table = pd.DataFrame(
        {
            "cause": sample.columns,
            "effect": sample.columns[::-1],
            "log_evidence": evidence,
            "probability": softmax(evidence),
        },
        pd.RangeIndex(1, 3, name="direction"),
    )
    return DirectionResult(table, np.transpose(profile))


@cache
def make_intercept_points() -> FloatArray:
    """Fixed points of a bivariate t with unit covariance. Mirrored, so that signs do not matter."""
    from scipy.stats import qmc

    uniforms = qmc.Sobol(3, scramble=False).random(64).T + 1 / 128
    points = ndtri(uniforms[:2]) / np.sqrt(chdtri(T_DEGREES_OF_FREEDOM, uniforms[2]))
    points = np.hstack([points, -points])
    return np.linalg.solve(np.linalg.cholesky(np.cov(points, bias=True)), points)


def _compute_log_likelihoods(
    cause: FloatArray, effect: FloatArray, grid: FloatArray
) -> list[float]:
    """For each row of the grid; −∞ where the intercepts would leave almost no error."""
    correlation, (first, second) = np.mean(cause * effect), make_intercept_points()

    @cache
    def compute_log_likelihood(spread1: float, spread2: float, rho: float, power: float) -> float:
        raise_if_cancelled()
        slope = correlation - rho * spread1 * spread2
        residual = effect - slope * cause
        variances = np.array([1 - spread1**2, residual.var() - spread2**2])
        if variances[1] < MIN_ERROR_FRACTION * residual.var():
            return -np.inf
        a, b = np.sqrt(variances) * compute_unit_variance_scale(power)
        f1, f2 = spread1 * first, spread2 * (rho * first + np.sqrt(1 - rho**2) * second)
        norm = a * b * (2 * math.gamma(1 + 1 / power)) ** 2
        total = compute_mixture_log_likelihood(cause / a, residual / b, f1 / a, f2 / b, power)
        return float(total - len(cause) * np.log(norm))

    return [
        compute_log_likelihood(s1, s2, rho if s1 and s2 else 0.0, power)
        for s1, s2, rho, power in grid
    ]


@vectorised
def compute_mixture_log_likelihood(
    x: FloatArray, y: FloatArray, f: FloatArray, g: FloatArray, power: float
) -> float:
    """Σ over rows of log mean over points of exp(−|x − f|ᵖ − |y − g|ᵖ), with p = 1, 2 or 4."""
    costs, total = np.empty(len(f)), 0.0
    bits = costs.view(np.int64)  # which sort like the positive costs, and whose minimum vectorises
    for row in range(len(x)):
        for k in range(len(f)):
            u, v = abs(x[row] - f[k]), abs(y[row] - g[k])
            u, v = (u * u, v * v) if power > 1 else (u, v)
            costs[k] = u * u + v * v if power > 2 else u + v
        min_bits = bits[0]
        for k in range(len(f)):
            min_bits = min(min_bits, bits[k])
        min_cost, mass = np.int64(min_bits).view(np.float64), 0.0
        for k in range(len(f)):
            mass += exp_negative(costs[k] - min_cost)
        total += math.log(mass / len(f)) - min_cost
    return total
