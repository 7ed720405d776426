"""Only the span of the directions is identified: how to report one, and how to compare two."""

import numpy as np

from statscope.checks import FloatArray, Table, as_matrix
from statscope.errors import InputError


def subspace_distance(first: Table, second: Table) -> float:
    """Compute the distance between the column spans of two matrices.

    It is the Frobenius norm of the difference between the projections, over the square root of the
    total number of directions. For two vectors that is the sine of their angle.

    Parameters
    ----------
    first, second : table of shape (p, d), or vector of length p
        Linearly independent directions. d may differ between them.

    Returns
    -------
    float
        From 0 for the same span to 1 for orthogonal spans.

    Raises
    ------
    InputError
        If the row counts differ, or either matrix is rank deficient.

    Examples
    --------
    >>> subspace_distance([1, 0], [0, 2])
    1.0
    """
    a, b = _orthonormalize(first), _orthonormalize(second)
    if len(a) != len(b):
        raise InputError(
            f"The directions have {len(a)} and {len(b)} rows. Give both a row per variable."
        )
    # Residuals keep the digits of a tiny angle, which 1 − cos² would lose.
    squared_distance = np.sum((a - b @ (b.T @ a)) ** 2) + np.sum((b - a @ (a.T @ b)) ** 2)
    return float(np.sqrt(min(squared_distance / (a.shape[1] + b.shape[1]), 1.0)))


def normalize_directions(directions: FloatArray) -> FloatArray:
    """Each column at length 1, with its largest absolute entry positive."""
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    scaled = directions / largest
    return scaled / np.hypot.reduce(scaled) + 0.0  # + 0.0 turns −0 into 0


def get_direction_names(count: int) -> list[str]:
    return [f"direction_{k + 1}" for k in range(count)]


def _orthonormalize(directions: Table) -> FloatArray:
    values = as_matrix(directions).values
    if not values.any(axis=0).all() or (
        np.linalg.matrix_rank(normalize_directions(values)) < values.shape[1]
    ):
        raise InputError(
            f"The {values.shape[1]} directions are zero or linearly dependent. "
            "Give a row per variable and a column per independent direction."
        )
    return np.linalg.qr(values).Q
