"""Regions whose bootstrap probabilities are computed without random numbers."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import ndtr, ndtri

from statscope.bootstrap.extrapolation import evaluate_taylor_series
from statscope.checks import BoolArray, FloatArray

DIFFERENCE_STEP = 0.02
DIFFERENCE_SCALES = np.array([1 - DIFFERENCE_STEP, 1, 1 + DIFFERENCE_STEP])
BOOTSTRAP_METHODS = ("bp", "au2", "au3", "dbp", "dau")


class ExactRegion(ABC):
    """A region with a known boundary. Points are the rows of an array.

    A *position* is a coordinate along the boundary, in the plane of the first two axes.
    """

    @abstractmethod
    def check_dimension(self, dimension: int) -> None:
        """Raise `InputError` if the region is not defined in this dimension.

        Parameters
        ----------
        dimension : int
        """

    @abstractmethod
    def is_saturated(self, points: FloatArray) -> bool:
        """Test whether the points are so far from the boundary that every p-value is 0 or 1.

        Parameters
        ----------
        points : array, shape (count, dimension)

        Returns
        -------
        bool
        """

    @abstractmethod
    def contains(self, points: FloatArray) -> BoolArray:
        """Test whether each point satisfies the hypothesis.

        Parameters
        ----------
        points : array, shape (count, dimension)

        Returns
        -------
        array of bool, shape (count,)
        """

    @abstractmethod
    def project(self, points: FloatArray) -> FloatArray:
        """Return the nearest boundary points.

        Parameters
        ----------
        points : array, shape (count, dimension)

        Returns
        -------
        array, shape (count, dimension)
        """

    @abstractmethod
    def locate(
        self, positions: FloatArray, dimension: int, offsets: FloatArray | float
    ) -> FloatArray:
        """Return the points at boundary positions, displaced out of the region.

        Parameters
        ----------
        positions : array, shape (count,)
        dimension : int
        offsets : float or array, shape (count,)
            The outward displacements.

        Returns
        -------
        array, shape (count, dimension)
        """

    @abstractmethod
    def compute_curvature(self, boundary_points: FloatArray) -> FloatArray:
        """Return half the sum of the principal curvatures; positive where the region is convex.

        Parameters
        ----------
        boundary_points : array, shape (count, dimension)

        Returns
        -------
        array, shape (count,)
        """

    @abstractmethod
    def compute_curvature_second_derivative(self, boundary_points: FloatArray) -> FloatArray:
        """Return the second derivative of the curvature along the boundary, by arc length.

        Parameters
        ----------
        boundary_points : array, shape (count, dimension)

        Returns
        -------
        array, shape (count,)
        """

    @abstractmethod
    def compute_z(self, points: FloatArray, scales: FloatArray) -> FloatArray:
        """Return −Φ⁻¹(BP).

        Parameters
        ----------
        points : array, shape (count, dimension)
        scales : array, shape (scales,)
            Values of σ².

        Returns
        -------
        array, shape (count, scales)
        """

    @abstractmethod
    def compute_double_z(self, points: FloatArray, scales: FloatArray, shift: float) -> FloatArray:
        """Return −Φ⁻¹(DBP).

        Parameters
        ----------
        points : array, shape (count, dimension)
        scales : array, shape (scales,)
            Values of σ² for the inner resamples.
        shift : float
            As in `centre`.

        Returns
        -------
        array, shape (count, scales)
        """

    @abstractmethod
    def get_critical_positions(self) -> FloatArray:
        """Return the positions at which a rejection boundary's offsets determine all of it.

        Returns
        -------
        array, shape (knots,)
        """

    @abstractmethod
    def interpolate(self, offsets: FloatArray, positions: FloatArray) -> FloatArray:
        """Interpolate offsets from `get_critical_positions` to other positions.

        Parameters
        ----------
        offsets : array, shape (knots,)
        positions : array

        Returns
        -------
        array
            Of the shape of ``positions``.
        """

    @abstractmethod
    def compute_rejection_rates(
        self, offsets: FloatArray, positions: FloatArray, dimension: int
    ) -> FloatArray:
        """Return the probability that Y falls beyond a rejection boundary.

        Parameters
        ----------
        offsets : array, shape (knots,)
            The rejection boundary, at `get_critical_positions`.
        positions : array, shape (count,)
            The positions of the mean on the region's boundary.
        dimension : int

        Returns
        -------
        array, shape (count,)
        """

    @abstractmethod
    def reference_z(self, points: FloatArray) -> dict[str, FloatArray]:
        """Return −Φ⁻¹(p) for the region's classical tests.

        Parameters
        ----------
        points : array, shape (count, dimension)

        Returns
        -------
        dict of arrays, each of shape (count,)
            "exact" for a sphere. For a hyperbola, "mc": the multiple-comparison test, which is
            exact at the vertex of the enclosing cone.
        """

    def centre(self, points: FloatArray, shift: float) -> FloatArray:
        """Return the centres of the double bootstrap's outer resamples.

        Parameters
        ----------
        points : array, shape (count, dimension)
        shift : float
            An error added to a hyperbola's projection, in u. A sphere ignores it.

        Returns
        -------
        array, shape (count, dimension)
        """
        return self.project(points)

    def signed_distance(self, points: FloatArray) -> FloatArray:
        """Return the distance to the boundary, positive outside the region.

        Parameters
        ----------
        points : array, shape (count, dimension)

        Returns
        -------
        array, shape (count,)
        """
        distance = np.linalg.norm(points - self.project(points), axis=1)
        return np.where(self.contains(points), -distance, distance)

    def psi(self, points: FloatArray, scales: FloatArray) -> FloatArray:
        """Return the normalised z-value ψ = −σ Φ⁻¹(BP).

        Parameters
        ----------
        points : array, shape (count, dimension)
        scales : array, shape (scales,)
            Values of σ².

        Returns
        -------
        array, shape (count, scales)
        """
        return np.sqrt(scales) * self.compute_z(points, scales)

    def psi_derivatives(self, points: FloatArray) -> FloatArray:
        """Return ψ, ψ′ and ψ″ at σ² = 1, by central differences.

        Parameters
        ----------
        points : array, shape (count, dimension)

        Returns
        -------
        array, shape (3, count)
        """
        below, at, above = self.psi(points, DIFFERENCE_SCALES).T
        return np.array(
            [
                at,
                (above - below) / (2 * DIFFERENCE_STEP),
                (above - 2 * at + below) / DIFFERENCE_STEP**2,
            ]
        )

    def method_z(self, method: str, points: FloatArray, shift: float = 0.0) -> FloatArray:
        """Return −Φ⁻¹(p) for one method's p-value.

        Parameters
        ----------
        method : str
            "bp", "au2", "au3", "dbp", "dau", or a key of `reference_z`.
        points : array, shape (count, dimension)
        shift : float, default 0.0
            As in `centre`.

        Returns
        -------
        array, shape (count,)
        """
        if method == "dbp":
            return self.compute_double_z(points, np.ones(1), shift)[:, 0]
        if method == "dau":
            below, at, above = self.compute_double_z(points, DIFFERENCE_SCALES, shift).T
            return at - (above - below) / DIFFERENCE_STEP
        if method in BOOTSTRAP_METHODS:
            return evaluate_taylor_series(
                self.psi_derivatives(points), -1, BOOTSTRAP_METHODS.index(method) + 1
            )
        return self.reference_z(points)[method]


def compute_z_from_tails(p: FloatArray, complement: FloatArray) -> FloatArray:
    """Return −Φ⁻¹(p) from the smaller of p and 1 − p, which has full relative precision."""
    return np.where(p < 0.5, -1, 1) * ndtri(np.clip(np.minimum(p, complement), ndtr(-37), 1))
