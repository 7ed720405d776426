"""The hyperbola and its limit, the cone, by Gauss-Legendre quadrature."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, owens_t

from statscope.bootstrap.regions.exact import ExactRegion, compute_z_from_tails
from statscope.checks import BoolArray, FloatArray, check_number_field
from statscope.compute.normal import compute_normal_density
from statscope.errors import InputError

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
INTEGRATION_HALF_WIDTH = 7.0  # standard deviations on each side of an integral
MAX_NEWTON_STEPS = 30
SATURATION_DISTANCE = (
    10.0  # standard deviations, beyond which every p-value is within 1e-20 of 0 or 1
)


@dataclass(frozen=True)
class Hyperbola(ExactRegion):
    """The region v ≤ −h(u) of the plane, with h(u) = √(h0² + u²/3). A position is a value of u.

    Parameters
    ----------
    h0 : float, default 0.1
        The depth of the vertex. A larger value gives a flatter boundary: h0 grows like √n.

    Raises
    ------
    InputError
        If ``h0`` is not from 0 to 1e6.

    Examples
    --------
    >>> Hyperbola(1.0).contains(np.array([[0.0, -2.0], [0.0, 0.0]])).tolist()
    [True, False]
    """

    h0: float = 0.1

    def __post_init__(self) -> None:
        check_number_field(self, "h0", 0, 1e6)

    def height(self, u: FloatArray) -> FloatArray:
        """Return h(u).

        Parameters
        ----------
        u : array
            Positions along the boundary.

        Returns
        -------
        array
            Of the same shape.
        """
        return np.sqrt(self.h0**2 + u**2 / 3)

    def check_dimension(self, dimension: int) -> None:
        if dimension != 2:
            raise InputError(f"This region lies in the plane: y needs 2 numbers, not {dimension}.")

    def is_saturated(self, points: FloatArray) -> bool:
        return bool(np.all(np.abs(self.signed_distance(points)) > SATURATION_DISTANCE))

    def contains(self, points: FloatArray) -> BoolArray:
        return points[:, 1] <= -self.height(points[:, 0])

    def locate(
        self, positions: FloatArray, dimension: int, offsets: FloatArray | float
    ) -> FloatArray:
        return np.column_stack([positions, offsets - self.height(positions)])

    def project(self, points: FloatArray) -> FloatArray:
        # The foot t solves g(t) = 4t/3 + v h′(t) − |u| = 0. On t > 0, g is convex below the axis
        # and concave above, so Newton's steps from the side of the cone's foot never overshoot.
        # On the axis, deep inside, there are two nearest points; this takes the right one.
        u, v = np.abs(points[:, 0]), points[:, 1]
        foot = np.maximum(0.75 * (u - v / np.sqrt(3)), 0)
        for _ in range(100 if self.h0 > 1e-12 else 0):
            height = self.height(foot)
            slope = 4 / 3 + v * self.h0**2 / (3 * height**3)
            step = (4 * foot / 3 + v * foot / (3 * height) - u) / np.maximum(slope, 1e-12)
            foot = foot - step
            if np.all(np.abs(step) <= 1e-13 * (height + foot)):
                break
        return self.locate(np.where(points[:, 0] < 0, -foot, foot), 2, 0.0)

    def centre(self, points: FloatArray, shift: float) -> FloatArray:
        return self.locate(self.project(points)[:, 0] + shift, 2, 0.0)

    def compute_curvature(self, boundary_points: FloatArray) -> FloatArray:
        factor = self._compute_metric_factor(boundary_points)
        with np.errstate(invalid="ignore"):
            return np.where(factor > 0, self.h0**2 / (6 * factor**1.5), np.inf)

    def compute_curvature_second_derivative(self, boundary_points: FloatArray) -> FloatArray:
        u, factor = boundary_points[:, 0], self._compute_metric_factor(boundary_points)
        with np.errstate(invalid="ignore"):
            bracket = self.height(u) ** 2 * (8 / 3 * u**2 / factor - 1) - u**2 / 3
            return np.where(factor > 0, 2 / 9 * self.h0**2 * bracket / factor**3.5, -np.inf)

    def _compute_metric_factor(self, boundary_points: FloatArray) -> FloatArray:
        """h²(1 + h′²)."""
        return self.h0**2 + 4 / 9 * boundary_points[:, 0] ** 2

    def compute_z(self, points: FloatArray, scales: FloatArray) -> FloatArray:
        u, v, sigma = points[:, :1], points[:, 1:], np.sqrt(scales)
        return _compute_z_and_slope(v, sigma, *self._build_bp_quadrature(u, v, sigma))[0]

    def compute_double_z(self, points: FloatArray, scales: FloatArray, shift: float) -> FloatArray:
        # BP(x) ≤ BP(y) above the contour v = c(t) through y. Axes: points, scales, t.
        centre = self.centre(points, shift)[:, :, None, None]
        target, sigma = self.compute_z(points, scales)[..., None], np.sqrt(scales)[:, None]
        t, weights = _build_quadrature(
            centre[:, 0, 0], 1.0, INTEGRATION_HALF_WIDTH + 0.5 * np.abs(target[:, :1, 0])
        )
        contour = sigma * target - self.height(t)
        rule = self._build_bp_quadrature(t, contour, sigma)
        for _ in range(MAX_NEWTON_STEPS):
            z, slope = _compute_z_and_slope(contour, sigma, *rule)
            step = (z - target) / slope
            contour = contour - step
            if np.abs(step).max() < 1e-6:  # the next step would be about its square
                break
        above = centre[:, 1] - contour
        return compute_z_from_tails(
            (weights * ndtr(above)).sum(-1), (weights * ndtr(-above)).sum(-1)
        )

    def _build_bp_quadrature(
        self, u: FloatArray, v: FloatArray, sigma: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        # Far from the boundary, the mass lies towards the projection rather than at u.
        nodes, weights = _build_quadrature(
            u, sigma, INTEGRATION_HALF_WIDTH * sigma + 0.45 * np.abs(v + self.height(u))
        )
        return self.height(nodes), weights

    def get_critical_positions(self) -> FloatArray:
        return np.r_[0:3:0.125, 3:6:0.5, 6:15:2]

    def interpolate(self, offsets: FloatArray, positions: FloatArray) -> FloatArray:
        from scipy.interpolate import CubicSpline  # slow to import, and only bias plots need it

        # The curve itself is smooth at a corner of the region; its offset is not.
        knots, requested = self.get_critical_positions(), np.abs(positions)
        clipped = np.minimum(requested, knots[-1])
        return CubicSpline(knots, offsets - self.height(knots))(clipped) + self.height(clipped)

    def compute_rejection_rates(
        self, offsets: FloatArray, positions: FloatArray, dimension: int
    ) -> FloatArray:
        t, weights = _build_quadrature(positions, 1.0, INTEGRATION_HALF_WIDTH)
        critical = self.interpolate(offsets, t) - self.height(t)
        return (weights * ndtr(-self.height(positions)[:, None] - critical)).sum(-1)

    def reference_z(self, points: FloatArray) -> dict[str, FloatArray]:
        t = np.abs(points[:, 0]) / 2 + points[:, 1] * np.sqrt(3) / 2
        wedge = 2 * owens_t(t, 1 / np.sqrt(3))
        return {"mc": compute_z_from_tails(ndtr(-t) + wedge, ndtr(t) - wedge)}


@dataclass(frozen=True)
class Cone(Hyperbola):
    """The 120° cone, "the first of three means is the largest": the hyperbola with h0 = 0.

    Parameters
    ----------
    h0 : float, default 0.0
        As in `Hyperbola`.

    Examples
    --------
    >>> Cone().signed_distance(np.array([[0.0, 2.0]])).tolist()
    [2.0]
    """

    h0: float = 0.0


def _build_quadrature(
    mean: FloatArray, sigma: FloatArray | float, max_distance: FloatArray | float
) -> tuple[FloatArray, FloatArray]:
    """Nodes and weights, on a new last axis, of a normal integral split at the kink t = 0."""
    centre, scale, half_width = (
        a[..., None] for a in np.broadcast_arrays(mean, sigma, max_distance)
    )
    split = np.where(np.abs(centre) < 0.8 * half_width, 0.0, centre)
    halves = [(end - split) / 2 for end in (centre - half_width, centre + half_width)]
    nodes = np.concatenate([split + half * (1 + _NODES) for half in halves], axis=-1)
    weights = np.concatenate([np.abs(half) * _WEIGHTS for half in halves], axis=-1)
    return nodes, weights * compute_normal_density((nodes - centre) / scale) / scale


def _compute_z_and_slope(
    v: FloatArray, sigma: FloatArray, heights: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """−Φ⁻¹(BP) and its derivative in v."""
    distances = (v[..., None] + heights) / sigma[..., None]
    # Sum the smaller tail, which has full relative precision.
    sign = np.where((weights * distances).sum(-1) > 0, -1.0, 1.0)
    z = sign * ndtri(np.maximum((weights * ndtr(sign[..., None] * distances)).sum(-1), 1e-300))
    return z, (weights * compute_normal_density(distances)).sum(-1) / (
        sigma * compute_normal_density(z)
    )
