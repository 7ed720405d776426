"""A t-test that two groups have the same coefficient, with the causal order held fixed."""

import numpy as np
from scipy.special import stdtr

from statscope.checks import FloatArray
from statscope.compute.blas import limit_blas_threads
from statscope.networks.causal.result import LingamResult


@limit_blas_threads()
def compute_equal_slopes_p(model: LingamResult) -> FloatArray:
    """Return a two-sided p-value for each of the model's pairs, with Welch's degrees of freedom."""
    sample, pairs = model.sample, np.triu_indices(len(model.positions), 1)
    fits = [
        _estimate_slopes(sample.centre_group(g)[model.positions].T, sample.block_length)
        for g in (0, 1)
    ]
    slopes, variances = np.array([[part[pairs] for part in fit] for fit in fits]).swapaxes(0, 1)
    total, blocks = variances.sum(axis=0), sample.sizes[:, None] / sample.block_length
    degrees_of_freedom = total**2 / (variances**2 / (blocks - 1)).sum(axis=0)
    return 2 * stdtr(degrees_of_freedom, -np.abs(slopes[0] - slopes[1]) / np.sqrt(total))


def _estimate_slopes(X: FloatArray, block_length: int) -> tuple[FloatArray, FloatArray]:
    """Each column's slopes on those before it, and their HC3 variances: earlier by later.

    The rows' influences are summed over moving blocks, as the block bootstrap sums them.
    """
    from scipy.ndimage import uniform_filter1d

    (n, p), (Q, R) = X.shape, np.linalg.qr(X)
    inverse, leverage = np.linalg.inv(R), 1 / n + (Q**2).cumsum(axis=1)
    slopes, variances = np.zeros((2, p, p))
    for j in range(1, p):
        weights = inverse[:j, :j] @ Q[:, :j].T
        leave_one_out_residuals = Q[:, j] * R[j, j] / np.maximum(1 - leverage[:, j - 1], 1e-8)
        means = uniform_filter1d(weights * leave_one_out_residuals, block_length, mode="wrap")
        slopes[:j, j], variances[:j, j] = weights @ X[:, j], block_length * (means**2).sum(axis=1)
    return slopes, variances
