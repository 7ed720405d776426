"""CUDA kernels and GPU memory, through CuPy."""

from pathlib import Path
from typing import Any

import numpy as np

from statscope.compute.rng import Purpose
from statscope.errors import InputError

DeviceArray = Any
WARP = 32
THREADS_PER_BLOCK = 128
SHARED_BYTES = 48 * 1024  # the default shared memory per block on every GPU
USABLE_MEMORY = 0.5  # fraction of free memory; the rest covers cuBLAS and pool fragmentation
RNG_SOURCE_PATH = Path(__file__).with_name("rng.cu")
# Fused multiply-adds would round differently from the CPU kernels, and break ties differently.
COMPILER_OPTIONS = ("--fmad=false",)


def build_cuda_source(file: Path | None = None, **constants: float) -> str:
    """Concatenate ``constants`` as macros, the random number generator and ``file``."""
    constants |= {"WARP": WARP} | {f"PURPOSE_{purpose.name}": purpose.value for purpose in Purpose}
    defines = [f"#define {name} {value!r}" for name, value in constants.items()]
    files = [path.read_text("utf-8") for path in (RNG_SOURCE_PATH, file) if path]
    return "\n".join([*defines, *files])


class Gpu:
    """The current GPU, with the kernels of one source. ``xp`` is CuPy, for array code."""

    def __init__(self, source: str) -> None:
        import cupy

        self.xp = cupy
        self._module = cupy.RawModule(code=source, options=COMPILER_OPTIONS)

    def launch(
        self,
        name: str,
        replicates: int,
        *arguments: Any,
        threads: int = THREADS_PER_BLOCK,
        shared: int = 0,
    ) -> None:
        """Run one block per replicate. Arrays are C-ordered, and every scalar is an int64."""
        typed = tuple(np.int64(a) if isinstance(a, int | np.integer) else a for a in arguments)
        self._module.get_function(name)((replicates,), (threads,), typed, shared_mem=shared)

    def multiply_matrices(self, left: DeviceArray, right: DeviceArray) -> DeviceArray:
        """``left @ right`` at full precision. The operator rounds float32 under CUPY_TF32=1."""
        from cupy import cublas

        product = self.xp.empty((len(left), right.shape[1]), left.dtype)
        return cublas.gemm("N", "N", left, right, out=product)

    def draw_counts(
        self, batch: tuple[int, int, int, int], slot_of_row: DeviceArray, n_slots: int, dtype: type
    ) -> DeviceArray:
        """Count the draws per slot for the replicates (seed, size, first, stop), as on the CPU."""
        seed, size, first, stop = batch
        shared = 4 * n_slots if 4 * n_slots <= SHARED_BYTES else 0
        counts = (self.xp.empty if shared else self.xp.zeros)((stop - first, n_slots), dtype)
        self.launch(
            f"draw_{counts.dtype.name}", len(counts), counts, slot_of_row, len(slot_of_row),
            n_slots, shared, seed, size, first, shared=shared,
        )  # fmt: skip
        return counts


def get_usable_bytes() -> int:
    """Return the GPU memory that a run may allocate."""
    import cupy

    pool = cupy.get_default_memory_pool()
    free = cupy.cuda.runtime.memGetInfo()[0] + pool.free_bytes()
    if limit := pool.get_limit():  # from CUPY_GPU_MEMORY_LIMIT or set_limit; 0 means no limit
        free = min(free, max(0, limit - pool.used_bytes()))
    return int(USABLE_MEMORY * free)


def limit_batch_size(max_size: int, bytes_per_item: int, fixed_bytes: int = 0) -> int:
    """Return the largest batch size up to ``max_size`` that fits in GPU memory."""
    usable = get_usable_bytes()
    if usable < fixed_bytes + bytes_per_item:
        raise InputError(
            f"This run needs {(fixed_bytes + bytes_per_item) / USABLE_MEMORY / 1e6:,.1f} MB free "
            f"on the GPU, which has {usable / USABLE_MEMORY / 1e6:,.1f} MB. Use the device 'cpu'."
        )
    return min(max_size, (usable - fixed_bytes) // bytes_per_item)
