"""Allocation of the kernels' working memory."""

import numpy as np

from statscope.checks import FloatArray
from statscope.sparse.kernels.fitting import MAX_CURVATURE
from statscope.sparse.kernels.simd import LANES, allocate_aligned, pad_length
from statscope.sparse.kernels.state import (
    INTERCEPT,
    InverseHessian,
    PairCache,
    Scratch,
    ScreeningState,
    WorkingSet,
)
from statscope.sparse.null_fit import MAX_ACTIVE, NullFit

MAX_HISTORY_LENGTH = 96


def allocate_working_set(null: NullFit, slots: int, p: int) -> WorkingSet:
    n, width = len(null.residual), _get_row_width(slots)
    size, length = len(null.coef), pad_length(n)
    factor, coef, gradient, similarity_sums = allocate_aligned((4, width))
    hessian, similarity, inverse = (allocate_aligned((slots, width)) for _ in range(3))
    curvature, residual = allocate_aligned((2, length))
    curvature[:] = MAX_CURVATURE
    ws = WorkingSet(
        capacity=slots,
        length=length,
        size=np.array([size]),
        age=np.array([slots + MAX_ACTIVE]),  # forces a Hessian update
        is_active=np.zeros(p, np.uint8),
        column_index=np.full(slots, INTERCEPT),
        order=np.arange(slots + 1),
        factor=factor,
        coef=coef,
        gradient=gradient,
        similarity_sums=similarity_sums,
        columns=allocate_aligned((slots, length)),
        hessian=hessian,
        similarity=similarity,
        curvature=curvature,
        residual=residual,
        loss=np.array([np.nan]),
        inverse=InverseHessian(
            inverse, np.zeros(slots, np.int64), np.zeros(1), np.zeros(1, np.int64)
        ),
    )
    ws.is_active[null.column_index] = True
    ws.column_index[1:size] = null.column_index
    ws.coef[:size] = null.coef
    ws.columns[:size, :n] = null.columns
    ws.hessian[:size, :size] = null.columns @ null.columns.T
    return ws


def pad_vector(vector: FloatArray) -> FloatArray:
    padded_vector = np.zeros(pad_length(len(vector)))
    padded_vector[: len(vector)] = vector
    return padded_vector


def _get_row_width(slots: int) -> int:
    """Allow a SIMD vector to start at the last slot. An odd multiple avoids cache-set conflicts."""
    return pad_length(slots + 1 + LANES) | LANES


def allocate_scratch(slots: int, n: int) -> Scratch:
    return Scratch._make(
        [*allocate_aligned((6, _get_row_width(slots))), allocate_aligned((4, pad_length(n)))]
    )


def allocate_screening_state(n: int, p: int) -> ScreeningState:
    history_length = min(MAX_HISTORY_LENGTH, 1 + p // 32)
    return ScreeningState(
        history_length=history_length,
        check_count=np.zeros(1, np.int64),
        gradient=np.zeros(p, np.float32),
        epoch=np.zeros(p, np.uint8),
        residuals=allocate_aligned((history_length, pad_length(n))),
        squares=np.empty(history_length),
        projection=np.zeros(history_length),
        distance=np.empty(history_length),
        residual32=allocate_aligned((1, pad_length(n)), np.float32)[0],
        candidates=np.empty(p + 1, np.uint32),
        candidate_gradient=np.empty(p + 1, np.float32),
        threshold=np.zeros(p),
        order=np.zeros((2, p + 1), np.uint32),
        watched=np.empty(p + 1, np.uint32),
    )


def allocate_pair_cache(slots: int, p: int, max_cells: int) -> PairCache:
    entries = min(5 * slots, p + slots)
    rows = pad_length(1 + min(p, max_cells // entries)) | LANES
    return PairCache(
        n_rows=rows,
        n_entries=entries,
        used=np.zeros(2, np.uint32),
        row_of=np.zeros(p, np.uint32),
        entry_of=np.zeros(p, np.uint32),
        table=allocate_aligned((entries, rows), np.float32, np.empty),
        entries=np.empty(slots + 3, np.uint32),
        scaled_coef=np.empty(slots + 3, np.float32),
        unknown=np.empty(slots, np.uint32),
        similarity_sums=allocate_aligned((1, rows), np.float32)[0],
    )
