"""All eigenvalues of H a = λ B a, with eigenvectors computed on demand.

The eigenvalues determine how many vectors are needed, and computing all vectors would dominate
the fit's cost. This module therefore splits ``eigh`` after the tridiagonal reduction.
"""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from statscope.checks import FloatArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.matching.lapack import BLOCK_SIZE, reduce_to_standard_form, tridiagonalize

MAX_INVERSE_ITERATION_VECTORS = 100  # for inverse iteration, whose cost is quadratic in the count
MIN_SQUARED_CORRELATION = 1e-13  # a smaller squared correlation may be rounding error


class Spectrum:
    """Descending eigenvalues. H is symmetric and B positive definite; both are overwritten."""

    def __init__(self, H: FloatArray, B: FloatArray) -> None:
        self._lower = linalg.cholesky(B.T, lower=True, overwrite_a=True, check_finite=False)
        self._standard = _SymmetricSpectrum(reduce_to_standard_form(H.T, self._lower))
        self.values = self._standard.values

    def compute_vectors(self, count: int) -> FloatArray:
        """Compute the first ``count`` eigenvectors, as columns."""
        return _solve_lower(self._lower, self._standard.compute_vectors(count), "T")


class PairSpectrum:
    """The positive half of the spectrum, for a 2-block diagonal B and an off-diagonal H.

    Those values are the singular values of the whitened ``cross`` block of H, so the matrix to
    decompose is only as large as the smaller block.
    """

    def __init__(self, cross: FloatArray, blocks: list[FloatArray]) -> None:
        self._lowers = [linalg.cholesky(B, lower=True, check_finite=False) for B in blocks]
        whitened = _solve_lower(self._lowers[1], _solve_lower(self._lowers[0], cross).T).T
        self._is_transposed = len(blocks[0]) > len(blocks[1])
        self._wide = whitened.T if self._is_transposed else whitened
        self._squares = _SymmetricSpectrum((self._wide @ self._wide.T).T)
        self.values = np.sqrt(self._squares.values[self._squares.values > MIN_SQUARED_CORRELATION])

    def compute_vectors(self, count: int) -> FloatArray:
        """Compute the first ``count`` eigenvectors, as columns."""
        left_vectors = self._squares.compute_vectors(count)
        right_vectors = self._wide.T @ left_vectors / self.values[:count]
        halves = (
            (right_vectors, left_vectors) if self._is_transposed else (left_vectors, right_vectors)
        )
        parts = [_solve_lower(*pair, "T") for pair in zip(self._lowers, halves, strict=True)]
        return np.vstack(parts) / np.sqrt(2)


class _SymmetricSpectrum:
    """The ordinary eigenproblem of a lower triangle, which is overwritten."""

    def __init__(self, matrix: FloatArray) -> None:
        self._reflectors, *self._bands, self._tau = tridiagonalize(matrix)
        self.values = linalg.eigvalsh_tridiagonal(*self._bands, lapack_driver="sterf")[::-1]

    def compute_vectors(self, count: int) -> FloatArray:
        size = len(self.values)
        vectors = linalg.eigh_tridiagonal(
            *self._bands,
            select="i",
            select_range=(size - count, size - 1),
            lapack_driver="stebz" if count <= MAX_INVERSE_ITERATION_VECTORS else "stemr",
        )[1][:, ::-1].copy()
        reflectors = self._reflectors[1:, :-1]
        vectors[1:] = lapack.dormqr(
            "L", "N", reflectors, self._tau, vectors[1:], BLOCK_SIZE * size
        )[0]
        return np.asarray(vectors)


def _solve_lower(lower: FloatArray, values: FloatArray, trans: str = "N") -> FloatArray:
    raise_if_cancelled()
    return np.asarray(
        linalg.solve_triangular(lower, values, trans=trans, lower=True, check_finite=False)
    )
