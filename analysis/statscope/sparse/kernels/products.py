"""A matrix times a vector, from either side, four rows at a time."""

import numpy as np

from statscope.sparse.kernels.simd import add_multiple, clear, dot, inner_kernel


@inner_kernel
def multiply_matrix_vector(
    target: np.ndarray, matrix: np.ndarray, vector: np.ndarray, rows: int, length: int
) -> None:
    """``target[:rows] = matrix[:rows, :length] @ vector[:length]``."""
    last = rows - 1
    for a in range(0, rows, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        four_values = matrix[a], matrix[b], matrix[c], matrix[d]
        target[a], target[b], target[c], target[d] = dot(four_values, vector, length)


@inner_kernel
def multiply_vector_matrix(
    target: np.ndarray, weights: np.ndarray, matrix: np.ndarray, rows: int, length: int
) -> None:
    """``target[:length] = weights[:rows] @ matrix[:rows, :length]``."""
    clear(target, 0, length)
    for a in range(0, rows - 3, 4):
        four_values = weights[a], weights[a + 1], weights[a + 2], weights[a + 3]
        add_multiple(
            target, four_values, (matrix[a], matrix[a + 1], matrix[a + 2], matrix[a + 3]), length
        )
    for a in range(rows - rows % 4, rows):
        add_multiple(target, weights[a], matrix[a], length)
