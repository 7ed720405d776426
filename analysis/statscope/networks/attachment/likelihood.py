"""The likelihood Σ M_g log A_g − Σ m_t log Z_t, and Newton's method in a = log A."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from statscope.checks import FloatArray, IntArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import ConvergenceError
from statscope.networks.attachment.counts import Counts
from statscope.networks.attachment.kernels import compute_weighted_shares

BLOCK = 1024  # steps at a time, so that the work space stays in cache
MAX_ITERATIONS = 100
MAX_MOVE = 2.0  # a full step can overflow when one hub dominates
TOLERANCE = 1e-7
MAX_VARIANCE = 100.0**2  # beyond this, a has run off towards infinity


class NoMaximumError(ConvergenceError):
    """The likelihood has no finite, unique maximum."""


class Fit(NamedTuple):
    """``covariance`` is that of a. ``weight`` is the diagonal of its unpenalised information."""

    log_attachment: FloatArray
    covariance: FloatArray
    weight: FloatArray


class Likelihood:
    """Of the gains in steps ``start`` to ``stop``, among ``bins``: by default those that gain."""

    def __init__(
        self, counts: Counts, start: int = 0, stop: int | None = None, bins: IntArray | None = None
    ) -> None:
        self._present, self._n_bins = counts.present[start:stop], counts.n_bins
        used = (counts.step >= start) & (counts.step < start + len(self._present))
        totals = np.bincount(counts.bin[used], minlength=counts.n_bins)
        self.bins = np.flatnonzero(totals) if bins is None else bins
        self.totals = totals[self.bins]
        used &= np.isin(counts.bin, self.bins)
        self._gains = np.bincount(counts.step[used] - start, minlength=len(self._present)) * 1.0

    def evaluate(self, a: FloatArray) -> tuple[float, FloatArray, FloatArray]:
        """The log-likelihood, its gradient and the information."""
        a = a - a.max()
        value, gram = float(self.totals @ a), np.zeros((len(a), len(a)))
        space, attachment = np.empty((BLOCK, len(a))), np.exp(a)
        for start in range(0, len(self._gains), BLOCK):
            raise_if_cancelled()
            present, gains = (
                self._present[start : start + BLOCK],
                self._gains[start : start + BLOCK],
            )
            shares = space[: len(gains)]
            value -= compute_weighted_shares(present, gains, self.bins, attachment, shares)
            gram += shares.T @ shares
        expected = gram.sum(axis=0)  # as each step's shares add up to one
        return value, self.totals - expected, np.diag(expected) - gram

    def fit_power_law(self, centres: FloatArray) -> tuple[float, float]:
        """Fit A = max(k, 1)^α: the exponent, and its standard error."""
        design = np.log(np.maximum(centres[self.bins], 1))[:, None]
        fit = self._maximise(design, np.zeros((len(design),) * 2), np.ones(1))
        return fit.log_attachment[-1] / design[-1, 0], fit.covariance[-1, -1] ** 0.5 / design[-1, 0]

    def fit_per_bin(self, smoothing: float, start: FloatArray) -> Fit:
        """Fit an A for each bin, with a penalty on second differences of a."""
        identity = np.eye(len(self.bins))
        bends = np.diff(identity, 2, axis=0)
        penalty = 2 * smoothing * self.totals.sum() / self._n_bins * bends.T @ bends
        # A is 1 in the first well-measured bin: its error would widen every other interval.
        base = np.argmax(self.totals >= self.totals.max() / 10)
        design = np.delete(identity, base, axis=1)
        return self._maximise(design, penalty, (start - start[base]) @ design)

    def _maximise(self, design: FloatArray, penalty: FloatArray, parameters: FloatArray) -> Fit:
        best, move = -np.inf, np.zeros(len(parameters))
        for _ in range(MAX_ITERATIONS):
            a = design @ (parameters + move)
            value, gradient, information = self.evaluate(a)
            value -= float(a @ penalty @ a) / 2
            if not value >= best - 1e-11 * abs(best):
                move /= 2
                continue
            best, parameters = value, parameters + move
            try:
                factor = cho_factor(design.T @ (information + penalty) @ design, check_finite=False)
            except LinAlgError:
                break
            move = cho_solve(factor, design.T @ (gradient - penalty @ a), check_finite=False)
            size = np.abs(design @ move).max()
            if size < TOLERANCE:
                covariance = design @ cho_solve(factor, design.T, check_finite=False)
                if covariance.max() > MAX_VARIANCE:
                    break
                return Fit(a + design @ move, covariance, np.diag(information))
            move *= min(1, MAX_MOVE / size)
        raise NoMaximumError(
            "The attachment of some degrees has no finite estimate, as when one hub takes every "
            "edge. Use fewer bins, or more smoothing."
        )
