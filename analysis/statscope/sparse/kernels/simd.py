"""Dot products and updates in whole SIMD vectors of 16 elements.

The compiler's loops end in a scalar tail, which dominates the time for a column of 40 rows. These
have no tail, so they access up to 15 elements past ``length``: arrays are padded by `pad_length`,
with zeros wherever a dot product reads. Arrays here are the raw addresses of `pointers.as_pointer`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from statscope.compute.jit import kernel

LANES = 16
_CACHE_LINE_BYTES = 64
_FLAGS = ("contract",)
_INDEX = ir.IntType(32)

# The kernels allocate nothing, so they count no references, and only an entry needs the wrapper
# that unpacks its arguments from Python.
entry_kernel = kernel(_nrt=False, no_cfunc_wrapper=True, fastmath={"contract", "reassoc", "nsz"})
inner_kernel = kernel(**entry_kernel.keywords, no_cpython_wrapper=True)
# Each level of calls optimises all those below it again, so a long kernel with one caller is
# compiled as part of that caller.
inlined_kernel = kernel(**inner_kernel.keywords, inline="always")


def pad_length(length: int) -> int:
    return -(-length // LANES) * LANES


def allocate_aligned(
    shape: tuple[int, int], dtype: type = np.float64, allocate: Any = np.zeros
) -> np.ndarray:
    """A matrix that starts on a cache line, so that no vector of a padded row straddles two."""
    buffer = allocate(shape[0] * shape[1] + LANES, dtype)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % _CACHE_LINE_BYTES)


@contextmanager
def _emit_vector_loop(builder: Any, length: Any, lanes: int) -> Iterator[Callable[[Any], Any]]:
    """Emit a loop, and yield a function from an array to the address of its current vector."""

    def get_address(array: Any) -> Any:
        vector = ir.VectorType(array.type.pointee, lanes)
        return builder.bitcast(builder.gep(array, [index]), vector.as_pointer())

    with cgutils.for_range_slice(builder, length.type(0), length, length.type(lanes)) as (index, _):
        yield get_address
        body = builder.block
    # Most of these loops are a few vectors long, which unrolling would slow.
    hint = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    loop = builder.module.add_metadata([length.type(len(builder.module.metadata))])  # a new node
    loop.operands = (loop, hint)  # LLVM requires a loop ID to refer to itself
    body.terminator.set_metadata("llvm.loop", loop)


def _emit_shuffle(builder: Any, first: Any, second: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(indices))(indices))


def _emit_multiply_add(builder: Any, x: Any, y: Any, total: Any) -> Any:
    return builder.fadd(total, builder.fmul(x, y, flags=_FLAGS), flags=_FLAGS)


def _emit_horizontal_sums(builder: Any, vectors: list[Any]) -> list[Any]:
    """Each vector's sum. Vectors are halved in pairs, which shares the shuffles."""
    count, width = len(vectors), vectors[0].type.count
    while width := width // 2:
        merged = len(vectors) > 1
        indices = range(vectors[0].type.count * (1 + merged))
        halves = [[i for i in indices if i // width % 2 == half] for half in (0, 1)]
        vectors = [
            builder.fadd(*(_emit_shuffle(builder, *pair, half) for half in halves))
            for pair in zip(vectors[::2], vectors[merged::2], strict=True)
        ]
    return [builder.extract_element(vectors[0], _INDEX(i)) for i in range(count)]


def _unpack_values(builder: Any, value: Any) -> list[Any]:
    is_tuple = isinstance(value.type, ir.ArrayType)
    return cgutils.unpack_tuple(builder, value) if is_tuple else [value]


@intrinsic
def dot(typing: Any, a: Any, b: Any, length: Any) -> Any:
    """``a[:length] @ b[:length]``. Four arrays as ``a`` give four products, in less time."""
    result = types.UniTuple(b.dtype, len(a)) if isinstance(a, types.UniTuple) else b.dtype

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = _unpack_values(builder, values[0])
        lanes = LANES if len(rows) == 1 else 8 * _CACHE_LINE_BYTES // b.dtype.bitwidth
        zeros = ir.VectorType(values[1].type.pointee, lanes)(None)
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in rows]
        with _emit_vector_loop(builder, values[2], lanes) as get_address:
            y = builder.load(get_address(values[1]), align=4)
            for row, total in zip(rows, sums, strict=True):
                x = builder.load(get_address(row), align=4)
                builder.store(_emit_multiply_add(builder, x, y, builder.load(total)), total)
        totals = _emit_horizontal_sums(builder, [builder.load(total) for total in sums])
        return cgutils.pack_array(builder, totals) if len(rows) > 1 else totals[0]

    return (result(a, b, types.intp), generate_ir) if b in (a, a.dtype) else None


@intrinsic
def add_multiple(typing: Any, target: Any, factor: Any, source: Any, length: Any) -> Any:
    """``target[:length] += factor * source[:length]``, or the sum over tuples of both."""
    is_tuple = isinstance(source, types.UniTuple)
    factor = types.UniTuple(target.dtype, len(source)) if is_tuple else target.dtype

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = ir.VectorType(values[0].type.pointee, LANES)(None)
        factors = [
            _emit_shuffle(
                builder, builder.insert_element(zeros, factor, _INDEX(0)), zeros, [0] * LANES
            )
            for factor in _unpack_values(builder, values[1])
        ]
        with _emit_vector_loop(builder, values[3], LANES) as get_address:
            total = builder.load(get_address(values[0]), align=4)
            for factor, row in zip(factors, _unpack_values(builder, values[2]), strict=True):
                total = _emit_multiply_add(
                    builder, factor, builder.load(get_address(row), align=4), total
                )
            builder.store(total, get_address(values[0]), align=4)
        return context.get_dummy_value()

    signature = types.void(target, factor, source, types.intp)
    return (signature, generate_ir) if target in (source, source.dtype) else None


@intrinsic
def copy(typing: Any, target: Any, source: Any, length: Any) -> Any:
    """``target[:length] = source[:length]``, and no further."""

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.raw_memmove(builder, *values, target.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return (types.void(target, source, types.intp), generate_ir) if target == source else None


@intrinsic
def clear(typing: Any, target: Any, start: Any, stop: Any) -> Any:
    """``target[start:stop] = 0``, and no further."""

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, start, stop = values
        size = builder.mul(builder.sub(stop, start), stop.type(target.dtype.bitwidth // 8))
        cgutils.memset(builder, builder.gep(first, [start]), size, 0)
        return context.get_dummy_value()

    return types.void(target, types.intp, types.intp), generate_ir


@inner_kernel
def bound_dot_error(length: int) -> float:
    """A bound on the error of a float32 `dot` of unit vectors."""
    return 1.2e-7 * (length / LANES + 16)
