"""LAPACK's slowest routines without the GIL, which SciPy's wrappers hold, blocking the server."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address

from statscope.checks import FloatArray
from statscope.compute.interrupts import run_interruptibly

BLOCK_SIZE = 64  # columns of workspace, which let LAPACK use its blocked algorithms
LONG_RUNNING_ORDER = 1000  # a matrix of this order takes about 0.1 s


def reduce_to_standard_form(H: FloatArray, lower: FloatArray) -> FloatArray:
    """Compute the lower triangle of L⁻¹ H L⁻ᵀ. A Fortran-ordered ``H`` is overwritten."""
    H, size = np.asfortranarray(H), len(H)
    _call_routine("dsygst", size, 1, b"L", size, H, size, np.asfortranarray(lower), size)
    return H


def tridiagonalize(matrix: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Reduce a lower triangle; return the reflectors, diagonal, subdiagonal and tau."""
    matrix, size = np.asfortranarray(matrix), len(matrix)
    diagonal, (subdiagonal, tau) = np.empty(size), np.empty((2, size - 1))
    work = np.empty(BLOCK_SIZE * size)
    _call_routine(
        "dsytrd", size, b"L", size, matrix, size, diagonal, subdiagonal, tau, work, len(work)
    )
    return matrix, diagonal, subdiagonal, tau


def _call_routine(name: str, size: int, *arguments: int | bytes | FloatArray) -> None:
    """Every argument goes by pointer. The last, ``info``, reports only illegal arguments here."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    arrays = [np.asarray(a, np.intc if isinstance(a, int) else None) for a in (*arguments, 0)]
    routine = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(arrays))(address)
    # LAPACK cannot stop early, so after a cancellation this one call ends in the background.
    run_interruptibly(
        lambda _: routine(*(array.ctypes.data for array in arrays)),
        is_long=size >= LONG_RUNNING_ORDER,
    )
