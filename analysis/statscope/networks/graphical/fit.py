"""The penalised fit, the refit without a penalty, and the likelihood of either."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cholesky

from statscope.checks import BoolArray, FloatArray, number_field, whole_field
from statscope.compute.interrupts import run_interruptibly
from statscope.errors import ConvergenceError
from statscope.networks.graphical import kernels
from statscope.networks.graphical.sample import Sample

MIN_STRENGTH = 1e-6
# With more variables, or more correlations above their penalty, a solve can last for seconds.
LONG_SOLVE_VARIABLES, LONG_SOLVE_CORRELATIONS = 150, 1000
RUNAWAY = 1e-3  # with too few rows, a penalty discounted below this is on its way to zero
REFIT_TOLERANCE = 1e-5  # the likelihood's error is of the order of its square


class NoFit(ConvergenceError):
    """The estimate does not exist, or could not be reached. The argument says why."""

    def __str__(self) -> str:
        return f"{self.args[0]} Use a larger strength, or fewer columns."


@dataclass(frozen=True)
class Method:
    """The penalty's shape, and how closely it is minimised."""

    hub_preference: float
    hub_scale: float
    n_passes: int
    tolerance: float

    def __post_init__(self) -> None:
        number_field(self, "hub_preference", 0, 1)
        number_field(self, "hub_scale", 0.01, 1000)
        number_field(self, "tolerance", 1e-12, 1e-3)
        whole_field(self, "n_passes", 1, 100)

    def weights(self, precision: FloatArray) -> FloatArray:
        """The slope of the penalty at each variable's soft degree."""
        return (1 + soft_degrees(precision) / self.hub_scale) ** -self.hub_preference


def soft_degrees(precision: FloatArray) -> FloatArray:
    """The sum of the sizes of each variable's edges."""
    return np.abs(precision).sum(axis=1) - precision.diagonal()


def penalised(sample: Sample, strength: float, method: Method) -> FloatArray:
    """The graphical lasso, then passes in which the edges at well-linked variables cost less."""
    precision = _solve(sample, np.full_like(sample.correlation, strength), method.tolerance)
    for _ in range(method.n_passes - 1 if method.hub_preference else 0):
        halves = strength / 2 * method.weights(precision)
        if sample.n_rows <= len(halves) and 2 * halves.min() < min(RUNAWAY, strength / 2):
            raise NoFit(
                f"With {sample.n_rows:,} rows for {len(halves):,} variables, hub preference "
                f"{method.hub_preference:g} all but removes the penalty at strength "
                f"{strength:.3g}, and the estimate runs away."
            )
        precision = _solve(sample, np.add.outer(halves, halves), method.tolerance)
    return precision


def refitted(sample: Sample, linked: BoolArray) -> FloatArray:
    """The maximum-likelihood precision among those that are zero where ``linked`` is not."""
    return _solve(sample, np.where(linked, 0.0, np.inf), REFIT_TOLERANCE)


def misfit(sample: Sample, precision: FloatArray) -> float:
    """Minus twice the log-likelihood, up to a constant."""
    log_determinant = 2 * np.log(cholesky(precision.T, check_finite=False).diagonal()).sum()
    return float(sample.n_rows * (np.vdot(sample.correlation, precision) - log_determinant))


def _solve(sample: Sample, penalty: FloatArray, tolerance: float) -> FloatArray:
    precision = np.zeros_like(penalty)
    status, where = run_interruptibly(
        partial(kernels.solve, sample.correlation, penalty, float(tolerance), precision),
        is_long=len(penalty) > LONG_SOLVE_VARIABLES
        or int(np.count_nonzero(np.abs(sample.correlation) > penalty)) > LONG_SOLVE_CORRELATIONS,
    )
    if status == kernels.SINGULAR:
        raise NoFit(
            f"Column '{sample.names[where]}' is collinear with its neighbours in these "
            f"{sample.n_rows:,} rows."
        )
    if status == kernels.UNFINISHED:
        raise NoFit(
            f"The fit did not converge in {kernels.MAX_SWEEPS:,} sweeps: the columns around "
            f"'{sample.names[where]}' are nearly collinear."
        )
    return precision
