"""The bias of each method: its rejection rate when the mean lies on the region's boundary."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from statscope.bootstrap.regions.exact import BOOTSTRAP_METHODS, ExactRegion
from statscope.bootstrap.regions.hyperbola import Hyperbola
from statscope.bootstrap.regions.region_test import MAX_SHIFT
from statscope.checks import FloatArray, check_integer, check_number
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.results import PrintableResult

ALPHA_BOUNDS = (0.001, 0.5)
H0_VALUES = (4, 8, 16, 32, 64)
MAX_SECANT_STEPS = 40
MAX_DIMENSION = 1000


@dataclass(frozen=True, repr=False, eq=False)
class RejectionStudy(PrintableResult):
    """The rejection boundaries of one region's tests, from `rejection_study`.

    An unbiased test rejects with probability ``alpha`` at every point of the region's boundary.

    Attributes
    ----------
    region : Hyperbola, Cone or Sphere
        The null hypothesis.
    dimension : int
        The dimension of the observation.
    alpha : float
        The significance level.
    offsets : dict of arrays
        By method, the offsets from the region's boundary at which the p-value equals ``alpha``.

    Examples
    --------
    >>> from statscope import Sphere
    >>> rejection_study(Sphere(3.0)).compute_rejection_rates([0])["exact"].round(3).tolist()
    [0.05]
    """

    region: ExactRegion
    dimension: int
    alpha: float
    offsets: dict[str, FloatArray]

    def compute_boundaries(self, positions: ArrayLike) -> dict[str, FloatArray]:
        """Return the points at which each method's p-value equals ``alpha``.

        Parameters
        ----------
        positions : array, shape (count,)
            Coordinates along the region's boundary.

        Returns
        -------
        dict of arrays, each of shape (count, dimension)
        """
        coordinates = np.asarray(positions, float)
        return {
            method: self.region.locate(
                coordinates, self.dimension, self.region.interpolate(offsets, coordinates)
            )
            for method, offsets in self.offsets.items()
        }

    def compute_rejection_rates(self, positions: ArrayLike) -> pd.DataFrame:
        """Return each method's rejection probability, for means on the region's boundary.

        Parameters
        ----------
        positions : array, shape (count,)
            The means' coordinates along the boundary.

        Returns
        -------
        DataFrame
            Positions by methods.
        """
        coordinates = np.asarray(positions, float)
        rates = {
            method: self.region.compute_rejection_rates(offsets, coordinates, self.dimension)
            for method, offsets in self.offsets.items()
        }
        return pd.DataFrame(rates, pd.Index(coordinates, name="position"))

    @property
    def table(self) -> pd.DataFrame:
        """The rejection rates at positions from 0 to 4."""
        return self.compute_rejection_rates(np.linspace(0, 4, 9))

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [f"Rejection rates on the boundary of {self.region} at {self.alpha}"], self.table


@dataclass(frozen=True, repr=False, eq=False)
class AccuracyOrders(PrintableResult):
    """Each method's bias as a function of the sample size, from `accuracy_orders`.

    Attributes
    ----------
    table : DataFrame
        The rejection rate minus the level, by sample size n = h0² (rows) and method (columns).

    Examples
    --------
    >>> accuracy_orders().table.index.tolist()
    [16, 64, 256, 1024, 4096]
    """

    table: pd.DataFrame

    @property
    def orders(self) -> pd.Series:
        """k in "the error falls like n^(−k/2)", from the two largest n."""
        logs = np.log(self.table.abs().iloc[-2:])
        return -2 * logs.diff().iloc[-1].rename("order") / np.diff(np.log(logs.index))[0]

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        orders = ", ".join(f"{name} {order:.2f}" for name, order in self.orders.items())
        return [f"Orders of accuracy: {orders}"], self.table


def rejection_study(
    region: ExactRegion, *, alpha: float = 0.05, shift: float = 0.0, dimension: int = 2
) -> RejectionStudy:
    """Compute each method's rejection boundary, which determines its bias.

    Parameters
    ----------
    region : Hyperbola, Cone or Sphere
        The null hypothesis.
    alpha : float, default 0.05
        The significance level, from 0.001 to 0.5.
    shift : float, default 0.0
        An error added to the double bootstrap's projection, away from the axis on both sides.
    dimension : int, default 2
        The dimension of the observation. Only a `Sphere` accepts more than 2.

    Returns
    -------
    RejectionStudy

    Raises
    ------
    InputError
        If an argument is out of range, or a method's p-value never reaches ``alpha``.

    Examples
    --------
    >>> from statscope import Sphere
    >>> bool(rejection_study(Sphere(3.0)).table["bp"].iloc[0] > 0.05)
    True
    """
    if not isinstance(region, ExactRegion):
        raise InputError(f"region must be a Hyperbola, Cone or Sphere, not {region!r}.")
    dimension = check_integer(dimension, "dimension", 1, MAX_DIMENSION)
    region.check_dimension(dimension)
    alpha = check_number(alpha, "alpha", *ALPHA_BOUNDS)
    shift = check_number(shift, "shift", -MAX_SHIFT, MAX_SHIFT)
    positions = tuple(region.get_critical_positions())
    methods = [*BOOTSTRAP_METHODS, *region.reference_z(region.locate(np.zeros(1), dimension, 0.0))]
    offsets = {
        name: _find_critical_offsets(region, name, positions, dimension, alpha, shift)
        for name in methods
    }
    return RejectionStudy(region, dimension, alpha, offsets)


def accuracy_orders(*, alpha: float = 0.05, shift: float = 0.0) -> AccuracyOrders:
    """Measure how fast each method's bias vanishes as the sample grows.

    A larger sample is equivalent to a flatter boundary, so this uses hyperbolas of increasing h0,
    with the mean on the boundary at u = h0/2.

    Parameters
    ----------
    alpha : float, default 0.05
        The significance level, from 0.001 to 0.5.
    shift : float, default 0.0
        An error added to the double bootstrap's projection, from −5 to 5.

    Returns
    -------
    AccuracyOrders

    Raises
    ------
    InputError
        If ``alpha`` or ``shift`` is out of range.

    Examples
    --------
    >>> round(accuracy_orders().orders["bp"])
    1
    """
    alpha = check_number(alpha, "alpha", *ALPHA_BOUNDS)
    shift = check_number(shift, "shift", -MAX_SHIFT, MAX_SHIFT)
    nodes, weights = np.polynomial.hermite_e.hermegauss(10)

    def compute_size_error(h0: float, method: str) -> float:
        region, mean = Hyperbola(h0), np.array([h0 / 2])
        u = mean + nodes
        critical = _find_critical_offsets(
            region, method, tuple(u), 2, alpha, shift
        ) - region.height(u)
        return float(np.average(ndtr(-region.height(mean) - critical), weights=weights)) - alpha

    errors = {
        method: [compute_size_error(h0, method) for h0 in H0_VALUES] for method in BOOTSTRAP_METHODS
    }
    return AccuracyOrders(pd.DataFrame(errors, pd.Index(np.square(H0_VALUES), name="n")))


@lru_cache(maxsize=4096)
def _find_critical_offsets(
    region: ExactRegion,
    method: str,
    positions: tuple[float, ...],
    dimension: int,
    alpha: float,
    shift: float,
) -> FloatArray:
    """The offsets at which p = alpha, by the secant method: z is nearly linear in them."""
    is_double = method in ("dbp", "dau")
    if shift and not is_double:
        return _find_critical_offsets(region, method, positions, dimension, alpha, 0.0)
    coordinates, target = np.array(positions), -ndtri(alpha)

    def compute_residuals(indices: np.ndarray) -> FloatArray:
        points = region.locate(coordinates[indices], dimension, offsets[indices])
        return region.method_z(method, points, shift) - target

    # The double bootstrap is costly, so it starts from the AU boundary, which is close.
    start = (
        _find_critical_offsets(region, "au3", positions, dimension, alpha, 0.0)
        if is_double
        else target
    )
    offsets = start + np.zeros(len(coordinates))
    slopes = np.full(len(coordinates), 0.9)
    active = np.arange(len(coordinates))
    residuals = compute_residuals(active)
    for step in range(MAX_SECANT_STEPS):
        raise_if_cancelled()
        steps = np.clip(residuals / slopes[active], -1, 1)
        offsets[active] -= steps
        is_unconverged = np.abs(steps) > (1e-7 if step else 0)  # the initial slope is a guess
        active = active[is_unconverged]
        steps = steps[is_unconverged]
        residuals = residuals[is_unconverged]
        if not len(active):
            return offsets
        new_residuals = compute_residuals(active)
        slopes[active] = np.maximum((residuals - new_residuals) / steps, 0.05)
        residuals = new_residuals
    raise InputError(f"{method} never reaches {alpha} near {region}. Try a larger level or region.")
