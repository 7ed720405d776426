"""The cluster bootstrap on a GPU.

A batch's sums for all pairs are one matrix product: row counts (replicates by rows) times each
row's terms (rows by pairs). Kernels turn the sums into distances, and those into trees.
"""

from pathlib import Path

import numpy as np

from statscope.bootstrap.clusters import distance_kernels, linkage_kernels
from statscope.bootstrap.clusters.distance_kernels import EUCLIDEAN, KernelTable
from statscope.bootstrap.clusters.distances import BuiltInDistance, CustomDistance
from statscope.bootstrap.clusters.linkage_kernels import ObservedClusters
from statscope.checks import IntArray
from statscope.compute.gpu import (
    WARP,
    DeviceArray,
    Gpu,
    build_cuda_source,
    get_usable_bytes,
    limit_batch_size,
)

SLOT_BYTES = 24
MAX_COLUMNS = 2000  # limited by the shared memory of a block
MAX_SHARED_BYTES = 24 * 1024  # larger trees stay in global memory, to keep occupancy high
BATCH_OPERATIONS = 2e11
BATCH_SIZES = (2048, 32768)  # the minimum fills every warp slot of a large GPU
MAX_TERM_BYTES = 2**28
BLOCK_SUMS = 2**15  # per replicate
TERM_COPIES = 5  # at the peak of `_compute_pair_terms`


def build_source() -> str:
    distances = (
        "ABSCOR",
        "UNCENTERED",
        "EUCLIDEAN",
        "CANCELLATION_TOLERANCE",
        "ZERO_CORRELATION_DISTANCE",
    )
    linkages = ("SINGLE", "COMPLETE", "AVERAGE", "WARD", "CENTROID", "SLOT_BITS")
    return build_cuda_source(
        Path(__file__).with_name("gpu_kernels.cu"),
        **{name: getattr(distance_kernels, name) for name in distances},
        **{name: getattr(linkage_kernels, name) for name in linkages},
    )


def get_unsupported_reason(metric: BuiltInDistance | CustomDistance, n_columns: int) -> str:
    """Return why the GPU kernels do not support this problem, or an empty string if they do."""
    if not metric.by_moments:
        return "A GPU covers the distances correlation, abscor, uncentered and euclidean."
    if n_columns > MAX_COLUMNS:
        return f"A GPU clusters up to {MAX_COLUMNS:,} columns, and the table has {n_columns:,}."
    return ""


class GpuClusterCounter:
    """`BuiltInDistance.count_hits` on a GPU. Pairs are processed in blocks to bound memory."""

    def __init__(self, table: KernelTable, targets: ObservedClusters, seed: int) -> None:
        self._gpu = Gpu(build_source())
        self._targets = targets
        self._seed = seed
        self._kind = table.kind
        xp, (n, p) = self._gpu.xp, table.values.shape
        n_pairs = p * (p - 1) // 2
        self._n_terms = (2 if table.kind == EUCLIDEAN else 6) if len(table.missing_columns) else 1
        term_bytes = min(MAX_TERM_BYTES, get_usable_bytes() // (4 * TERM_COPIES))
        width = max(1, min(n_pairs, min(BLOCK_SUMS, term_bytes // (8 * n)) // self._n_terms))
        self._blocks = [slice(k, min(k + width, n_pairs)) for k in range(0, n_pairs, width)]
        self.batch_size = limit_batch_size(
            int(np.clip(BATCH_OPERATIONS / ((n + 200) * (p + 20) ** 2), *BATCH_SIZES)),
            bytes_per_item=8 * (n + 2 * p + self._n_terms * width) + 4 * n_pairs,
            fixed_bytes=8 * (n * (6 * p + TERM_COPIES * self._n_terms * width) + n_pairs),
        )

        # Differences need no centring, and are exact without it.
        cells = np.nan_to_num(table.values) if table.kind == EUCLIDEAN else table.centred[:, :p]
        self._values, self._cells = (xp.asarray(a, order="C") for a in (table.values, cells))
        self._present = ~xp.isnan(self._values)
        self._column_terms = xp.concatenate([self._cells, self._cells * self._cells], axis=1)
        self._left, self._right = (xp.asarray(k, np.int32, "C") for k in np.triu_indices(p, 1))
        self._rows = xp.arange(n, dtype=np.int32)
        self._keys = [xp.asarray(keys) for keys in targets[:3]]
        self._all_terms = (
            self._compute_pair_terms(self._blocks[0]) if len(self._blocks) == 1 else None
        )

    def count_hits(self, size: int, first: int, stop: int) -> tuple[IntArray, int]:
        xp, (n, p) = self._gpu.xp, self._values.shape
        counts = self._gpu.draw_counts((self._seed, size, first, stop), self._rows, n, np.float64)
        distances, hits = self._compute_distances(counts, size), xp.zeros(p - 1, np.uint64)
        shared_bytes = SLOT_BYTES * p + 4 * distances.shape[1]
        in_shared = shared_bytes <= MAX_SHARED_BYTES
        self._gpu.launch(
            "count_clusters", len(counts), hits, distances, *self._keys, p, self._targets.method,
            in_shared, self._seed, size, first,
            threads=WARP, shared=shared_bytes if in_shared else SLOT_BYTES * p,
        )  # fmt: skip
        host_hits = xp.asnumpy(hits).astype(np.int64)
        return host_hits, int(host_hits[-1])  # every valid replicate has the root

    def _compute_distances(self, counts: DeviceArray, size: int) -> DeviceArray:
        distances = self._gpu.xp.empty((len(counts), len(self._left)), np.float32)
        column_sums = counts @ self._column_terms
        for block in self._blocks:
            terms = self._compute_pair_terms(block) if self._all_terms is None else self._all_terms
            self._gpu.launch(
                "compute_pair_distances", len(counts), distances,
                counts @ terms,
                column_sums, self._values, counts, self._left, self._right, *self._values.shape,
                block.start, block.stop - block.start, self._n_terms, self._kind,
                self._targets.squared, size,
            )  # fmt: skip
            del terms  # freed, like the sums, before the next block's are allocated
        return distances

    def _compute_pair_terms(self, block: slice) -> DeviceArray:
        """Return each row's contribution to each pair (x, y), with the term types side by side.

        First (x − y)² or xy. With missing values, then 1 and, for a correlation, x, y, x² and y².
        All are zero in a row where x or y is missing.
        """
        xp, left, right = self._gpu.xp, self._left[block], self._right[block]
        x, y, terms = self._cells.take(left, axis=1), self._cells.take(right, axis=1), []
        if self._n_terms > 1:
            both_present = self._present.take(left, axis=1) & self._present.take(right, axis=1)
            x, y, terms = x * both_present, y * both_present, [both_present.astype(np.float64)]
        if self._kind == EUCLIDEAN:
            return xp.concatenate([(x - y) * (x - y), *terms], axis=1)
        return xp.concatenate([x * y, *terms, x, y, x * x, y * y] if terms else [x * y], axis=1)
