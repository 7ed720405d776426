"""pvclust's distances and custom distance functions, evaluated on resamples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from statscope.bootstrap.clusters import distance_kernels as kernels
from statscope.bootstrap.clusters.gram_kernels import pad_width
from statscope.bootstrap.clusters.linkage_kernels import (
    ObservedClusters,
    allocate_linkage_workspace,
    count_clusters,
)
from statscope.bootstrap.clusters.replicate_kernels import get_batch_kernel
from statscope.checks import FloatArray, IntArray, check_choice, check_number
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.interrupts import run_interruptibly
from statscope.compute.rng import draw_row_counts
from statscope.errors import InputError

DISTANCES = {
    "correlation": kernels.CORRELATION,
    "abscor": kernels.ABSCOR,
    "uncentered": kernels.UNCENTERED,
    "euclidean": kernels.EUCLIDEAN,
    "maximum": kernels.MAXIMUM,
    "manhattan": kernels.MANHATTAN,
    "canberra": kernels.CANBERRA,
    "binary": kernels.BINARY,
    "minkowski": kernels.MINKOWSKI,
}
MAX_POWER = 10.0
LONG_REPLICATE_OPERATIONS = 1e7  # rows times columns squared; the slowest distance takes 0.1 s

DistanceFunction = Callable[[FloatArray], ArrayLike]


class BuiltInDistance:
    """A named distance. It works in multiples of ``unit``, which keeps float32 in range."""

    def __init__(self, values: FloatArray, name: str, power: float) -> None:
        kind = DISTANCES[check_choice(name, "distance", DISTANCES)]
        power = check_number(power, "power", 1 / 2, MAX_POWER)
        if kind == kernels.MINKOWSKI:
            kind = {1.0: kernels.MANHATTAN, 2.0: kernels.EUCLIDEAN}.get(power, kind)
        self.by_moments = kind <= kernels.EUCLIDEAN
        unitless = kind in (kernels.CANBERRA, kernels.BINARY) or kind < kernels.EUCLIDEAN
        # Division by a power of two is exact.
        largest = np.fmax.reduce(np.abs(values), axis=0 if kind < kernels.EUCLIDEAN else None)
        divisor = np.ldexp(1.0, np.frexp(largest)[1] - 20)
        self.unit = 1.0 if unitless else float(divisor)
        scaled = values / divisor
        missing_rows, missing_columns = np.nonzero(np.isnan(scaled))
        self.table = kernels.KernelTable(
            values=scaled,
            centred=_centre_values(scaled, kind) if self.by_moments else np.empty((0, 0)),
            missing_starts=np.searchsorted(missing_rows, np.arange(len(values) + 1)),
            missing_columns=np.ascontiguousarray(missing_columns),
            kind=kind,
            power=power,
        )
        sums_per_pair = (3 if len(missing_rows) else 0) if self.by_moments else 2
        self.scratch_width = -(-sums_per_pair * values.shape[1] // 32) * 32  # whole vectors
        self._is_long = values.size * values.shape[1] > LONG_REPLICATE_OPERATIONS

    def compute_matrix(self, counts: FloatArray) -> FloatArray:
        """The distances in a resample, in the upper triangle."""
        distances, scratch = self._allocate_workspace()
        fill_distances = (
            kernels.compute_moment_distances
            if self.by_moments
            else kernels.compute_direct_distances
        )
        run_interruptibly(
            partial(fill_distances, self.table, counts, distances, scratch), is_long=self._is_long
        )
        return np.triu(distances[: len(scratch), : len(scratch)], 1)

    def count_hits(
        self, targets: ObservedClusters, seed: int, size: int, first: int, stop: int
    ) -> tuple[IntArray, int]:
        """Return the hits of each observed cluster in a batch, and the valid replicate count."""
        hits = np.zeros(len(targets.sorted_keys), np.int64)
        batch = (seed, size, first, stop)
        count_batch = partial(
            get_batch_kernel(self.by_moments),
            self.table,
            targets,
            batch,
            *self._allocate_workspace(),
            hits,
        )
        return hits, run_interruptibly(count_batch, is_long=self._is_long)

    def _allocate_workspace(self) -> tuple[FloatArray, FloatArray]:
        p = self.table.values.shape[1]
        return _allocate_aligned(pad_width(p + 1), pad_width(p + 1)), _allocate_aligned(
            p, self.scratch_width
        )


@dataclass
class CustomDistance:
    """The user's function from resampled rows to a condensed or square distance matrix."""

    values: FloatArray
    function: DistanceFunction
    unit: float = 1.0
    by_moments = False

    def __post_init__(self) -> None:
        observed = self.compute_matrix(np.ones(len(self.values)))
        self.unit = float(np.ldexp(1.0, np.frexp(np.nanmax(observed))[1]))

    def compute_matrix(self, counts: FloatArray) -> FloatArray:
        p = self.values.shape[1]
        distances = np.asarray(self.function(np.repeat(self.values, counts.astype(int), 0)), float)
        if distances.shape not in ((p, p), (p * (p - 1) // 2,)):
            raise InputError(
                f"The distance function returned shape {distances.shape}. It must compare the {p} "
                f"columns, giving shape ({p}, {p}) or ({p * (p - 1) // 2},)."
            )
        upper = np.triu(distances if distances.ndim == 2 else squareform(distances), 1) / self.unit
        if (upper < -kernels.ZERO_CORRELATION_DISTANCE).any():
            raise InputError("The distance function returned a negative distance.")
        return np.ascontiguousarray(np.maximum(upper, 0))

    def count_hits(
        self, targets: ObservedClusters, seed: int, size: int, first: int, stop: int
    ) -> tuple[IntArray, int]:
        hits = np.zeros(len(targets.sorted_keys), np.int64)
        counts = np.empty(len(self.values))
        workspace = allocate_linkage_workspace(len(hits) + 1)
        valid_count = 0
        for index in range(first, stop):
            raise_if_cancelled()
            draw_row_counts(seed, size, index, counts)
            valid_count += count_clusters(
                targets, self.compute_matrix(counts), (seed, size, index), workspace, hits
            )
        return hits, valid_count


def _allocate_aligned(rows: int, columns: int) -> FloatArray:
    """Allocate a matrix aligned to a cache line, so that no vector load straddles two."""
    buffer = np.empty(rows * columns + 8)
    return buffer[-buffer.ctypes.data // 8 % 8 :][: rows * columns].reshape(rows, columns)


def _centre_values(values: FloatArray, kind: int) -> FloatArray:
    """Subtract offsets that do not affect the distance but cause cancellation in the moments."""
    n, p = values.shape
    centred = _allocate_aligned(n, pad_width(p + 1))
    body, is_missing = centred[:, :p], np.isnan(values)
    body[:], centred[:, p], centred[:, p + 1 :] = values, 1, 0
    if kind != kernels.UNCENTERED:
        axis = 1 if kind == kernels.EUCLIDEAN else 0
        # A median, since one outlier would turn the mean into an offset. NaN sorts last.
        median_index = np.maximum((~is_missing).sum(axis, keepdims=True) - 1, 0) // 2
        body -= np.take_along_axis(np.sort(values, axis), median_index, axis)
    body[is_missing] = 0
    return centred
