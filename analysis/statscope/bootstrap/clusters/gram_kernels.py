"""The weighted Gram matrix of a resample, which takes most of a replicate's time.

BLAS spends as long packing a matrix this narrow as multiplying it, so the product is written
here: tiles of 4 rows by 3 vectors, which stay in registers during the loop over the drawn rows.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import kernel

LANES = 8 if binding.get_host_cpu_features().get("avx512f") else 4
# Tables are padded on one host and may be read on another, so the padding suits every LANES.
MAX_LANES = 8
TILE_ROWS = 4
CHUNK_ROWS = 96  # gathered at a time, so that they stay in the L1 cache


def pad_width(width: int) -> int:
    """Round ``width`` up to the multiple that `compute_weighted_gram` requires of its arrays."""
    return -(-width // MAX_LANES) * MAX_LANES


@kernel
def compute_weighted_gram(
    rows: FloatArray, counts: FloatArray, drawn: IntArray, gram: FloatArray, stop_flag: StopFlag
) -> None:
    """Set the upper triangle of ``gram`` to Σ count · row rowᵀ over the drawn rows."""
    width = rows.shape[1]
    buffer = np.empty(min(CHUNK_ROWS, len(drawn)) * width + LANES)
    offset = -(np.int64(buffer.ctypes.data) // 8) % LANES  # so that no vector straddles cache lines
    chunk = buffer[offset : offset + len(buffer) - LANES].reshape(-1, width)
    for start in range(0, len(drawn), CHUNK_ROWS):
        if is_stopped(stop_flag):
            return
        height = min(CHUNK_ROWS, len(drawn) - start)
        for slot in range(height):
            row = drawn[start + slot]
            _scale_row(chunk, slot, rows, row, np.sqrt(counts[row]))
        for i in range(0, width, TILE_ROWS):
            j, is_first = i // LANES * LANES, start == 0
            while width - j >= 3 * LANES and width - j != 4 * LANES:
                _add_tile(chunk, height, gram, i, j, is_first, 3)
                j += 3 * LANES
            while width - j >= 2 * LANES:
                _add_tile(chunk, height, gram, i, j, is_first, 2)
                j += 2 * LANES
            if j < width:
                _add_tile(chunk, height, gram, i, j, is_first, 1)


_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Matrix:
    """Loads and stores on a C-ordered float64 array, in LLVM's terms."""

    def __init__(self, context: Any, builder: Any, array_type: Any, value: Any) -> None:
        array = context.make_array(array_type)(context, builder, value)
        self._builder, self._data = builder, array.data
        self.width = builder.extract_value(array.shape, 1)

    def get_pointer(self, row: Any, column: Any, offset: int = 0) -> Any:
        b = self._builder
        return b.gep(
            self._data, [b.add(b.mul(row, self.width), b.add(column, column.type(offset)))]
        )

    def load(self, *index: Any) -> Any:
        return self._builder.load(self._get_vector_pointer(*index), align=8)

    def store(self, vector: Any, *index: Any) -> None:
        self._builder.store(vector, self._get_vector_pointer(*index), align=8)

    def _get_vector_pointer(self, *index: Any) -> Any:
        return self._builder.bitcast(self.get_pointer(*index), _VECTOR.as_pointer())


def _broadcast_scalar(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def _scale_row(typing: Any, target: Any, slot: Any, source: Any, row: Any, factor: Any) -> Any:
    """``target[slot] = factor * source[row]``, with no scalar remainder."""

    def generate_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target_matrix, source_matrix = (
            _Matrix(context, builder, signature.args[k], values[k]) for k in (0, 2)
        )
        factors, index_type = _broadcast_scalar(builder, values[4]), target_matrix.width.type
        with cgutils.for_range_slice(
            builder, index_type(0), target_matrix.width, index_type(LANES)
        ) as (column, _):
            target_matrix.store(
                builder.fmul(factors, source_matrix.load(values[3], column)), values[1], column
            )
        return context.get_dummy_value()

    return types.void(target, types.intp, source, types.intp, factor), generate_code


@intrinsic(prefer_literal=True)
def _add_tile(
    typing: Any, chunk: Any, height: Any, gram: Any, i: Any, j: Any, is_first: Any, vectors: Any
) -> Any:
    """Add ``chunk[:height].T @ chunk[:height]`` to the tile at (i, j), or set it if first."""
    offsets = range(0, vectors.literal_value * LANES, LANES)

    def generate_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows, out = (_Matrix(context, builder, signature.args[k], values[k]) for k in (0, 2))
        top, left = values[3:5]
        indices = {
            (r, c): (builder.add(top, top.type(r)), left, c)
            for r in range(TILE_ROWS)
            for c in offsets
        }
        sums = {key: cgutils.alloca_once_value(builder, _VECTOR(None)) for key in indices}
        with cgutils.for_range(builder, values[1]) as loop:
            row_vectors = {c: rows.load(loop.index, left, c) for c in offsets}
            for (r, c), total in sums.items():
                column_value = _broadcast_scalar(
                    builder, builder.load(rows.get_pointer(loop.index, top, r))
                )
                product = builder.fmul(column_value, row_vectors[c], flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        for key, index in indices.items():
            previous = builder.select(values[5], _VECTOR(None), out.load(*index))
            out.store(builder.fadd(previous, builder.load(sums[key])), *index)
        return context.get_dummy_value()

    index_type = types.intp
    return types.void(
        chunk, index_type, gram, index_type, index_type, types.boolean, vectors
    ), generate_code
