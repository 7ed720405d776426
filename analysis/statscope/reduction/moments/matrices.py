"""Each method's matrix, whose leading eigenvectors are the directions in whitened coordinates."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from statscope.checks import FloatArray
from statscope.errors import InputError
from statscope.preprocessing.whitening import TableWhitening
from statscope.reduction.moments.slicing import Slices
from statscope.reduction.response import Response


class Spectrum(NamedTuple):
    """``statistics[d]`` is χ² on ``df[d]`` if there are d directions. Both may be empty.

    The eigenvectors may have any length, and those of zero eigenvalues may be left out.
    """

    eigenvalues: FloatArray
    eigenvectors: FloatArray
    statistics: FloatArray = np.empty(0)
    df: np.ndarray = np.empty(0, int)

    @property
    def p_values(self) -> FloatArray:
        return chdtrc(self.df, self.statistics)

    def estimate_dimension(self, alpha: float) -> int | None:
        """The first d that is not rejected."""
        return int(np.append(self.p_values >= alpha, True).argmax()) if len(self.df) else None


def compute_sir_spectrum(X: FloatArray, whitening: TableWhitening, slices: Slices) -> Spectrum:
    """SIR (Li 1991): the covariance of the slices' means. Only those means are whitened."""
    means = whitening.apply(slices.compute_means(X)) * np.sqrt(slices.shares)[:, None]
    count, p = means.shape
    if count < p:  # the smaller of the two Gram matrices has the same eigenvalues
        gram_eigenvalues, vectors = _compute_sorted_eigenpairs(means @ means.T)
        vectors = means.T @ vectors
    else:
        gram_eigenvalues, vectors = _compute_sorted_eigenpairs(means.T @ means)
    rank, values = min(p, count - 1), np.zeros(p)
    values[:rank] = np.abs(gram_eigenvalues[:rank])
    df = np.array([(p - d) * (count - d - 1) for d in range(rank)])
    return Spectrum(values, vectors, len(X) * _compute_tail_sums(values[:rank]), df)


def compute_save_spectrum(X: FloatArray, whitening: TableWhitening, slices: Slices) -> Spectrum:
    """SAVE (Cook and Weisberg 1991): how far the slices' covariances are from the overall one."""
    groups = [rows - rows.mean(axis=0) for rows in slices.split(whitening.apply(X))]
    values, vectors = _compute_sorted_eigenpairs(
        _compute_mean_squared_deviation(groups, whitening.variances)
    )
    identity, squares = np.eye(len(values)), np.zeros_like(vectors)
    for rows in groups:
        rotated = rows @ vectors
        squares += len(rows) * (identity - rotated.T @ rotated / len(rows)) ** 2
    corners = _compute_tail_sums(_compute_tail_sums(squares).T).diagonal()
    return Spectrum(
        values, vectors, corners / 2, (len(slices) - 1) * _compute_symmetric_df(len(values))
    )


def compute_directional_spectrum(
    X: FloatArray, whitening: TableWhitening, slices: Slices
) -> Spectrum:
    """Li and Wang (2007): the first two moments together."""
    Z = whitening.apply(X)
    means = slices.compute_means(Z)
    between = (means.T * slices.shares) @ means
    second = _compute_mean_squared_deviation(slices.split(Z), whitening.variances)
    return Spectrum(
        *_compute_sorted_eigenpairs(2 * (second + between @ between + between.trace() * between))
    )


def compute_phd_spectrum(
    X: FloatArray, whitening: TableWhitening, response: Response, *, residuals: bool
) -> Spectrum:
    """pHd (Li 1992), from the least-squares residuals or from the centred response."""
    if response.classes is not None and len(response.classes) > 2:
        raise InputError(
            f"pHd needs a numeric response, but '{response.name}' has {len(response.classes)} "
            "classes. Use SIR, SAVE or directional regression."
        )
    Z, centred, n = whitening.apply(X), response.values - response.values.mean(), len(X)
    unit = np.abs(centred).max()
    centred /= unit
    weights = centred - Z @ (centred @ Z / n) if residuals else centred
    if np.abs(weights).max() < 1e-10:
        raise InputError(
            f"The response '{response.name}' is exactly linear in the variables, which leaves "
            "pHd no curvature to find. Use SIR."
        )
    values, vectors = _compute_sorted_eigenpairs((Z.T * weights) @ Z / n)
    if not residuals:
        return Spectrum(unit * values, vectors)
    statistics = n * _compute_tail_sums(values**2) / (2 * weights.var(ddof=1))
    return Spectrum(unit * values, vectors, statistics, _compute_symmetric_df(len(values)))


def _compute_mean_squared_deviation(groups: list[FloatArray], variances: FloatArray) -> FloatArray:
    """The mean over rows of (overall covariance − the second moment of the row's group)²."""
    total = np.zeros((len(variances), len(variances)))
    for rows in groups:
        moment = rows.T @ rows / len(rows)
        # multi_dot avoids a p³ product when a slice has few rows.
        square = np.linalg.multi_dot([moment, rows.T, rows])
        total += square - len(rows) * moment * (variances + variances[:, None])
    return total / sum(map(len, groups)) + np.diag(variances**2)


def _compute_sorted_eigenpairs(matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    values, vectors = np.linalg.eigh(matrix)
    order = np.abs(values).argsort()[::-1]
    return values[order], vectors.take(order, axis=1)


def _compute_tail_sums(values: FloatArray) -> FloatArray:
    return values[::-1].cumsum(axis=0)[::-1]


def _compute_symmetric_df(p: int) -> np.ndarray:
    remaining = np.arange(p, 0, -1)
    return remaining * (remaining + 1) // 2
