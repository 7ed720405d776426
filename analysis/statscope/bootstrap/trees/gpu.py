"""The tree tests on a GPU: the same array code, with CUDA implementations of its kernels."""

from pathlib import Path
from typing import Any

import numpy as np

from statscope.bootstrap.trees.counting import LOWEST, Array, RellCounter
from statscope.bootstrap.trees.rell import Rell
from statscope.compute.gpu import Gpu, build_cuda_source, limit_batch_size

BATCH_DRAWS = 2e9
BATCH_SIZES = (512, 2**18)
ARRAYS_PER_TREE = 8  # of float64, allocated simultaneously in `count_hits`


def build_source() -> str:
    return build_cuda_source(Path(__file__).with_name("gpu_kernels.cu"), LOWEST=LOWEST)


class GpuRellCounter(RellCounter):
    def __init__(self, rell: Rell, seed: int) -> None:
        sites, (n_patterns, n_trees) = rell.sites, rell.sites.gains.shape
        batch_size = limit_batch_size(
            int(
                np.clip(BATCH_DRAWS / (len(sites.pattern_of_site) + n_trees**2 / 10), *BATCH_SIZES)
            ),
            bytes_per_item=4 * n_patterns + 8 * ARRAYS_PER_TREE * (n_trees + 1),
            fixed_bytes=sites.gains.nbytes + sites.pattern_of_site.nbytes + 16 * n_trees**2,
        )
        self._gpu = Gpu(build_source())
        super().__init__(rell, seed, self._gpu.xp)
        self.batch_size = batch_size

    def compute_resampled_totals(self, size: int, first: int, stop: int) -> Array:
        batch, n_patterns = (self.seed, size, first, stop), len(self.gains)
        counts = self._gpu.draw_counts(batch, self.pattern_of_site, n_patterns, np.float32)
        return self._gpu.multiply_matrices(counts, self.gains)

    def compute_max_differences(self, totals: Array, precisions: Array) -> Array:
        maxima = self.xp.empty(totals.shape, np.float64)
        self._gpu.launch(
            "compute_max_differences", len(totals), maxima, totals, precisions, len(precisions)
        )
        return maxima

    def to_host(self, array: Array) -> Any:
        return self.xp.asnumpy(array)
