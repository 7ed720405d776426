"""The data layout that the kernels take, and the result of one local minimisation."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack
from scipy.special import chdtri

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import run_interruptibly
from statscope.robust import kernels

INLIER_QUANTILE = 0.999  # an inlier's squared distance is below this chi-squared quantile
SHORT_STEP_WORK = 10**7  # in rows × columns², the cost of one iteration
MAX_STEPS = 5000


@dataclass(frozen=True, eq=False)
class LocalFit:
    """A local minimum of the score. ``distances`` are squared; z estimates the clean share."""

    frame: FloatArray
    gamma: float
    z: float
    distances: FloatArray
    weights: FloatArray
    converged: bool = True
    collapsed: bool = False


@dataclass(frozen=True, eq=False)
class Problem:
    """Standardised data in the layout of `kernels`. A scale below ``min_scale`` counts as zero."""

    data: FloatArray
    response_start: int
    min_scale: float

    @property
    def size(self) -> int:
        return self.data.shape[0]

    @property
    def n(self) -> int:
        return self.data.shape[1]

    @property
    def dimension(self) -> int:
        return self.size - self.response_start

    @property
    def half_size(self) -> int:
        """The size of the subset that gives the highest breakdown point."""
        return (self.n + self.size) // 2

    @cached_property
    def inlier_cutoff(self) -> float:
        return float(chdtri(self.dimension, 1 - INLIER_QUANTILE))

    @cached_property
    def _block(self) -> FloatArray:
        return np.empty((self.size, kernels.BLOCK_SIZE))

    def take(self, rows: IntArray) -> "Problem":
        return replace(self, data=self.data.take(rows, axis=1))

    def compute_log_volume(self, frames: FloatArray) -> FloatArray:
        """Half the log determinant of the responses' covariance, for one frame or a stack."""
        return np.log(frames.diagonal(0, -2, -1)[..., self.response_start :]).sum(axis=-1)

    def fit_likelihood(self) -> FloatArray:
        """Fit maximum likelihood by QR, which unlike moments stays accurate with huge outliers."""
        upper = np.triu(lapack.dgeqrf(self.data.T)[0][: self.size])
        return np.ascontiguousarray(upper.T * np.copysign(self.n**-0.5, upper.diagonal()))

    def compute_distances(self, frame: FloatArray) -> FloatArray:
        return self._compute_statistics(frame, kernels.DISTANCES_ONLY, np.empty(0))[0]

    def compute_moments(self, frame: FloatArray, weights: FloatArray) -> FloatArray:
        """The weighted sums of products of the whitened variables."""
        lower = self._compute_statistics(frame, kernels.USE_WEIGHTS, weights)[1]
        return lower + lower.T - np.diag(lower.diagonal())

    def refit_subsets(
        self, subsets: IntArray, frames: FloatArray | None = None
    ) -> tuple[FloatArray, ...]:
        """Fit maximum likelihood on each subset; return the frames and all rows' distances.

        ``frames`` are previous fits, whose slopes are kept where a subset does not identify them.
        """
        count, subset_size = subsets.shape
        frames = np.tile(np.eye(self.size), (count, 1, 1)) if frames is None else frames.copy()
        distances = np.empty((count, self.n))
        kernels.refit_subsets(
            self.data, frames, self.response_start, np.array(subsets, np.int64, order="C"),
            distances, np.ones(self.n), np.empty((self.size, self.size)), self._block,
            np.empty((self.size, subset_size)),
        )  # fmt: skip
        return frames, distances

    def minimise_score(
        self,
        start: FloatArray,
        gamma: float,
        holder_t: float | None,
        tolerance: float,
        max_steps: int = MAX_STEPS,
    ) -> LocalFit:
        """Minimise the score locally, from the frame ``start``."""
        frame, distances, weights = start.copy(), np.zeros(self.n), np.zeros(self.n)
        status, z = run_interruptibly(
            partial(
                kernels.minimise_score,
                self.data,
                frame,
                self.response_start,
                gamma,
                kernels.ENLARGED if holder_t is None else holder_t,
                self.min_scale,
                tolerance,
                max_steps,
                distances,
                weights,
                np.empty((4, self.size, self.size)),
                self._block,
            ),
            is_long=self.n * self.size**2 > SHORT_STEP_WORK,
        )
        inlier_count = np.count_nonzero(distances <= self.inlier_cutoff)
        min_inlier_count = self.half_size if self.response_start > 1 else self.n // 2 + 1
        collapsed = bool(status == kernels.COLLAPSED or inlier_count < min_inlier_count)
        return LocalFit(frame, gamma, z, distances, weights, status == kernels.CONVERGED, collapsed)

    def _compute_statistics(
        self, frame: FloatArray, mode: int, weights: FloatArray
    ) -> tuple[FloatArray, ...]:
        distances, moments = np.empty(self.n), np.empty((self.size, self.size))
        kernels.compute_statistics(
            self.data,
            frame,
            self.response_start,
            mode,
            0.0,
            distances,
            weights,
            moments,
            self._block,
        )
        return distances, moments


def invert_triangular(frame: FloatArray) -> FloatArray:
    """Invert a lower triangular matrix."""
    return lapack.dtrtri(frame, lower=True)[0]
