"""Columns entering and leaving the working set."""

import numpy as np

from statscope.sparse.kernels.newton import remove_from_inverse, reset_inverse
from statscope.sparse.kernels.penalty import SimilaritySpec, compute_similarity, has_pairs
from statscope.sparse.kernels.products import multiply_matrix_vector
from statscope.sparse.kernels.simd import copy, dot, inner_kernel
from statscope.sparse.kernels.state import KernelData, WorkingSet


@inner_kernel
def load_column(data: KernelData, ws: WorkingSet, j: int) -> None:
    """Put column j, in full precision, in the first free slot."""
    slot = ws.size[0]
    column, mean, inverse_scale = ws.columns[slot], data.mean[j], 1 / data.scale[j]
    for i in range(data.n_rows):
        column[i] = (data.values[i][j] - mean) * inverse_scale * data.root_weight[i]
    ws.column_index[slot], ws.factor[slot], ws.coef[slot] = j, data.factor[j], 0.0
    ws.gradient[slot] = dot(column, ws.residual, ws.length)


@inner_kernel
def compute_column_similarities(ws: WorkingSet, pairs: SimilaritySpec, signed: bool) -> None:
    """Compute the loaded column's correlations, similarities and similarity sum."""
    slot = ws.size[0]
    column, similarity_sums = ws.columns[slot], 0.0
    multiply_matrix_vector(ws.hessian[slot], ws.columns, column, slot + 1, ws.length)
    for other in range(slot + 1):
        correlation = ws.hessian[slot][other]
        value = ws.factor[slot] * ws.factor[other]
        if value > 0:
            value *= compute_similarity(
                pairs, ws.column_index[slot], ws.column_index[other], correlation
            )
        ws.similarity[slot][other] = value
        similarity_sums += value * (ws.coef[other] if signed else abs(ws.coef[other]))
    ws.similarity_sums[slot] = similarity_sums


@inner_kernel
def compute_weighted_hessian_row(ws: WorkingSet, slot: int, weighted: np.ndarray) -> None:
    """Compute the logistic Hessian between a slot and those up to it."""
    column = ws.columns[slot]
    for i in range(ws.length):
        weighted[i] = column[i] * ws.curvature[i]
    multiply_matrix_vector(ws.hessian[slot], ws.columns, weighted, slot + 1, ws.length)
    for other in range(slot):
        ws.hessian[other][slot] = ws.hessian[slot][other]


@inner_kernel
def activate_column(ws: WorkingSet, pairs: SimilaritySpec) -> None:
    """Add the loaded column to the working set."""
    slot = position = ws.size[0]
    for other in range(slot):
        ws.hessian[other][slot] = ws.hessian[slot][other]
    if has_pairs(pairs):
        for other in range(slot):
            ws.similarity[other][slot] = ws.similarity[slot][other]
    while (
        ws.column_index[ws.order[position - 1]] > ws.column_index[slot]
    ):  # the intercept is a sentinel
        ws.order[position] = ws.order[position - 1]
        position -= 1
    ws.order[position] = slot
    ws.is_active[ws.column_index[slot]] = 1
    ws.size[0] += 1


@inner_kernel
def _move_slot(matrix: np.ndarray, slot: int, last: int) -> None:
    copy(matrix[slot], matrix[last], last)
    matrix[slot][slot] = matrix[last][last]
    for other in range(last):
        matrix[other][slot] = matrix[slot][other]


@inner_kernel
def drop_zero_coefficients(ws: WorkingSet, buffer: np.ndarray, with_pairs: bool) -> None:
    """Fill each slot whose coefficient is zero with the last one."""
    inverse = ws.inverse
    for slot in range(ws.size[0] - 1, 0, -1):
        if ws.coef[slot] != 0 or ws.factor[slot] == 0:
            continue
        last = ws.size[0] - 1
        if inverse.regime[slot]:
            remove_from_inverse(inverse, slot, last + 1, buffer)
        if inverse.regime[last]:
            _move_slot(inverse.matrix, slot, last)
            for other in range(last + 1):
                inverse.matrix[last][other] = inverse.matrix[other][last] = 0.0
            inverse.regime[slot], inverse.regime[last] = inverse.regime[last], 0
        _move_slot(ws.hessian, slot, last)
        if with_pairs:
            _move_slot(ws.similarity, slot, last)
        ws.is_active[ws.column_index[slot]] = 0
        ws.column_index[slot] = ws.column_index[last]
        for vector in (ws.factor, ws.coef, ws.gradient, ws.similarity_sums):
            vector[slot] = vector[last]
        copy(ws.columns[slot], ws.columns[last], ws.length)
        kept = 0
        for position in range(last + 1):
            other = ws.order[position]
            ws.order[kept] = slot if other == last else other
            kept += other != slot
        ws.size[0] = last


@inner_kernel
def copy_working_set(ws: WorkingSet, start: WorkingSet) -> None:
    """Copy ``start`` to ``ws`` in column order, so that the order of entry has no effect."""
    reset_inverse(ws.inverse, ws.size[0])
    for slot in range(1, ws.size[0]):
        ws.is_active[ws.column_index[slot]] = 0
    size = ws.size[0] = start.size[0]
    ws.age[0], ws.loss[0] = start.age[0], start.loss[0]
    copy(ws.curvature, start.curvature, ws.length)
    copy(ws.residual, start.residual, ws.length)
    for slot in range(size):
        source = start.order[slot]
        copy(ws.columns[slot], start.columns[source], ws.length)
        ws.column_index[slot], ws.order[slot] = start.column_index[source], slot
        ws.factor[slot], ws.coef[slot] = start.factor[source], start.coef[source]
        ws.gradient[slot] = start.gradient[source]
        for other in range(size):
            ws.hessian[slot][other] = start.hessian[source][start.order[other]]
            ws.similarity[slot][other] = start.similarity[source][start.order[other]]
        if slot:
            ws.is_active[ws.column_index[slot]] = 1
