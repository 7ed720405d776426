"""The ball, for which the non-central chi-squared distribution gives exact probabilities."""

from dataclasses import dataclass

import numpy as np

from statscope.bootstrap.regions.exact import ExactRegion, compute_z_from_tails
from statscope.checks import BoolArray, FloatArray, check_number_field
from statscope.errors import InputError

SATURATION_Z = 20.0  # a z-value; the chi-squared tails lose precision beyond it


@dataclass(frozen=True)
class Sphere(ExactRegion):
    """The region |μ| ≤ radius in any dimension from 2, or its complement.

    A position is an arc length from the top of the circle.

    Parameters
    ----------
    radius : float
        From 1e-6 to 1e4.
    outside : bool, default False
        Use the region |μ| ≥ radius instead.

    Raises
    ------
    InputError
        If ``radius`` is out of range.

    Examples
    --------
    >>> Sphere(2.0).signed_distance(np.array([[3.0, 4.0]])).tolist()
    [3.0]
    """

    radius: float
    outside: bool = False

    def __post_init__(self) -> None:
        check_number_field(self, "radius", 1e-6, 1e4)

    @property
    def _sign(self) -> int:
        return -1 if self.outside else 1

    def check_dimension(self, dimension: int) -> None:
        if dimension < 2:
            raise InputError(f"A sphere needs y to have at least 2 numbers, not {dimension}.")

    def is_saturated(self, points: FloatArray) -> bool:
        if np.all(np.abs(self.compute_z(points, np.ones(1))) < SATURATION_Z):
            return False
        # In many dimensions BP can underflow where the exact test is inconclusive.
        if np.any(self.reference_z(points)["exact"] * np.sign(self.signed_distance(points)) < 8):
            raise InputError(
                f"In {points.shape[1]} dimensions a radius of {self.radius} makes BP underflow, so "
                "it cannot be extrapolated. Use a larger radius or fewer dimensions."
            )
        return True

    def contains(self, points: FloatArray) -> BoolArray:
        return self._sign * (np.linalg.norm(points, axis=1) - self.radius) <= 0

    def project(self, points: FloatArray) -> FloatArray:
        at_origin = ~points.any(axis=1, keepdims=True)  # where all directions are equidistant
        directions = np.where(at_origin, np.arange(points.shape[1]) == 1, points)
        return self.radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)

    def locate(
        self, positions: FloatArray, dimension: int, offsets: FloatArray | float
    ) -> FloatArray:
        points, angles = np.zeros((len(positions), dimension)), positions / self.radius
        points[:, :2] = (
            self._offset_radius(offsets) * np.array([np.sin(angles), np.cos(angles)])
        ).T
        return points

    def compute_curvature(self, boundary_points: FloatArray) -> FloatArray:
        count, dimension = boundary_points.shape
        return np.full(count, self._sign * (dimension - 1) / (2 * self.radius))

    def compute_curvature_second_derivative(self, boundary_points: FloatArray) -> FloatArray:
        return np.zeros(len(boundary_points))

    def compute_z(self, points: FloatArray, scales: FloatArray) -> FloatArray:
        squares = (points**2).sum(axis=1, keepdims=True)
        inside, beyond = _compute_chi2_tails(
            self.radius**2 / scales, points.shape[1], squares / scales
        )
        return self._sign * compute_z_from_tails(inside, beyond)

    def compute_double_z(self, points: FloatArray, scales: FloatArray, shift: float) -> FloatArray:
        # At every scale BP depends on |y| alone, so the double bootstrap is the exact test.
        return np.tile(self.reference_z(points)["exact"][:, None], len(scales))

    def get_critical_positions(self) -> FloatArray:
        return np.zeros(1)

    def interpolate(self, offsets: FloatArray, positions: FloatArray) -> FloatArray:
        return np.full(positions.shape, offsets[0])

    def compute_rejection_rates(
        self, offsets: FloatArray, positions: FloatArray, dimension: int
    ) -> FloatArray:
        radii = self._offset_radius(self.interpolate(offsets, positions))
        inside, beyond = _compute_chi2_tails(radii**2, dimension, self.radius**2)
        return inside if self.outside else beyond

    def reference_z(self, points: FloatArray) -> dict[str, FloatArray]:
        inside, beyond = _compute_chi2_tails(
            (points**2).sum(axis=1), points.shape[1], self.radius**2
        )
        return {"exact": self._sign * compute_z_from_tails(beyond, inside)}

    def _offset_radius(self, offsets: FloatArray | float) -> FloatArray:
        return np.maximum(self.radius + self._sign * np.asarray(offsets), 0)


def _compute_chi2_tails(
    x: FloatArray, dimension: int, centre: FloatArray | float
) -> tuple[FloatArray, FloatArray]:
    from scipy.stats import ncx2  # imported here, since it takes 0.3 s

    return ncx2.cdf(x, dimension, centre), ncx2.sf(x, dimension, centre)
