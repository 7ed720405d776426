"""Standardising the user's matrix in two passes, with no float64 copy of it."""

import numpy as np

from statscope.sparse.kernels.simd import entry_kernel

TILE_ROWS, TILE_COLUMNS = 64, 528  # a width that is not a power of two avoids cache-set conflicts


@entry_kernel
def add_moments(
    values: np.ndarray,
    weights: np.ndarray,
    hash_weights: np.ndarray,
    origin: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Accumulate each column's weighted differences from ``origin``, their squares, and a hash."""
    first, second, hashes = sums[0], sums[1], sums[2]
    for i in range(len(values)):
        row, weight, hash_weight = values[i], weights[i], hash_weights[i]
        for j in range(len(row)):
            distance = row[j] - origin[j]
            first[j] += weight * distance
            second[j] += weight * distance * distance
            hashes[j] += hash_weight * distance


@entry_kernel
def write_unit_columns(
    values: np.ndarray,
    mean: np.ndarray,
    inverse_scale: np.ndarray,
    root_weights: np.ndarray,
    tile: np.ndarray,
    columns32: np.ndarray,
) -> None:
    """Standardise and transpose by tiles, so that both matrices are accessed along cache lines."""
    n, p = values.shape
    for left in range(0, p, TILE_COLUMNS):
        centres, scales, width = mean[left:], inverse_scale[left:], min(TILE_COLUMNS, p - left)
        for top in range(0, n, TILE_ROWS):
            rows = min(TILE_ROWS, n - top)
            for i in range(rows):
                source, root, line = values[top + i, left:], root_weights[top + i], tile[i]
                for j in range(width):
                    line[j] = (source[j] - centres[j]) * scales[j] * root
            for j in range(width):
                column = columns32[left + j, top:]
                for i in range(rows):
                    column[i] = tile[i, j]
