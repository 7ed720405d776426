"""The solver's own arithmetic, against NumPy and SciPy."""

from typing import NamedTuple

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from statscope.sparse.kernels.logistic import compute_logistic_loss
from statscope.sparse.kernels.pointers import as_pointer
from statscope.sparse.kernels.products import multiply_matrix_vector, multiply_vector_matrix
from statscope.sparse.kernels.simd import allocate_aligned, pad_length


class Arrays(NamedTuple):
    matrix: np.ndarray
    vectors: np.ndarray


@numba.njit
def compute_both_products(arrays, rows, length):
    pointer = as_pointer(arrays)
    multiply_matrix_vector(pointer.vectors[2], pointer.matrix, pointer.vectors[0], rows, length)
    multiply_vector_matrix(pointer.vectors[3], pointer.vectors[1], pointer.matrix, rows, length)


@numba.njit
def compute_loss(arrays, length):
    vectors = as_pointer(arrays).vectors
    return compute_logistic_loss(vectors[0], vectors[1], vectors[2], length)


@pytest.mark.parametrize("length", [1, 15, 16, 17, 50])
def test_products_with_any_number_of_rows(length):
    rng = np.random.default_rng(length)
    for rows in range(10):
        matrix, vectors = allocate_aligned((10, pad_length(length))), allocate_aligned((4, 64))
        matrix[:, :length], vectors[:] = rng.normal(size=(10, length)), rng.normal(size=(4, 64))
        untouched = vectors[2, rows:].copy()
        compute_both_products(Arrays(matrix, vectors), rows, length)
        part = matrix[:rows, :length]
        assert_allclose(vectors[2], [*part @ vectors[0, :length], *untouched], atol=1e-13)
        assert_allclose(vectors[3, :length], vectors[1, :rows] @ part, atol=1e-13)
        assert matrix.ctypes.data % 64 == 0


def test_the_logistic_series_are_exact_to_rounding():
    sizes = np.r_[0, np.geomspace(1e-12, 1e4, 500)]
    links = np.tile(np.r_[sizes, -sizes], 2)
    for link, y in zip(links, np.repeat([0.0, 1.0], len(links) // 2), strict=True):
        vectors, sign = np.array([[link / 2], [y], [0.5]]), 2 * y - 1
        loss = compute_loss(Arrays(vectors, vectors), 1)
        expected = np.logaddexp(0, -sign * link) / 4, sign * expit(-sign * link) / 2
        assert_allclose((loss, vectors[0, 0]), expected, rtol=1e-13, atol=1e-300)


@pytest.mark.parametrize("link", [np.nan, -np.inf])
def test_a_step_that_overflows_has_no_finite_loss(link):
    vectors = np.array([[link], [1.0], [1.0]])
    assert not np.isfinite(compute_loss(Arrays(vectors, vectors), 1))
