"""Whole batches of replicates, from the draws to the counts, without returning to Python."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from statscope.bootstrap.clusters.distance_kernels import (
    KernelTable,
    compute_direct_distances,
    compute_moment_distances,
)
from statscope.bootstrap.clusters.linkage_kernels import (
    ObservedClusters,
    allocate_linkage_workspace,
    count_clusters,
)
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import kernel
from statscope.compute.rng import draw_row_counts


@cache
def get_batch_kernel(by_moments: bool) -> Callable[..., int]:
    """Return the batch kernel for one family of distances, so that only that family compiles."""

    def count_batch(
        table: KernelTable,
        targets: ObservedClusters,
        batch: tuple[int, int, int, int],
        distances: NDArray[np.float64],
        scratch: NDArray[np.float64],
        hits: NDArray[np.int64],
        stop_flag: StopFlag,
    ) -> int:
        seed, size, first, stop = batch
        counts = np.empty(len(table.values))
        workspace = allocate_linkage_workspace(table.values.shape[1])
        valid_count = 0
        for index in range(first, stop):
            draw_row_counts(seed, size, index, counts)
            if by_moments:
                compute_moment_distances(table, counts, distances, scratch, stop_flag)
            else:
                compute_direct_distances(table, counts, distances, scratch, stop_flag)
            if is_stopped(stop_flag):  # the distances are incomplete
                break
            valid_count += count_clusters(targets, distances, (seed, size, index), workspace, hits)
        return valid_count

    return kernel(count_batch)
