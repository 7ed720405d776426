"""The bootstrap covariance of a fit whose U depends on the data."""

from collections.abc import Callable
from time import monotonic

import numpy as np

from statscope.checks import FloatArray, as_matrix
from statscope.compute.cancellation import raise_if_cancelled
from statscope.discriminant.sample import MarkerSample, build_sample
from statscope.errors import ConvergenceError, InputError
from statscope.preprocessing.classes import CaseControlGroups

RESAMPLE_COUNT = 200
MAX_FAILURES = 20
LARGE_GROUP = 2000  # from this size, or ten rows per marker, the variance is proportional to 1/n
MAX_IMBALANCE = 20  # beyond this ratio, the larger group's contribution is negligible


class CovarianceBootstrap:
    """Resamples within each group. Each depends only on its index, so a run can be resumed."""

    def __init__(self, sample: MarkerSample, refit: Callable[[MarkerSample], FloatArray]) -> None:
        self._sample, self._refit = sample, refit
        self._members = sample.groups.controls, sample.groups.cases
        smaller_size = min(map(len, self._members))
        sufficient_size = max(LARGE_GROUP, 10 * len(sample.metric))
        self._share = min(1.0, sufficient_size / smaller_size)
        max_size = max(sufficient_size, MAX_IMBALANCE * self._share * smaller_size)
        self._sizes = [round(min(self._share * len(rows), max_size)) for rows in self._members]
        self._groups = CaseControlGroups.from_mask(0, 1, np.repeat([False, True], self._sizes))
        self._coefs: dict[int, FloatArray] = {}
        self._failures: set[int] = set()

    def advance(self, seconds: float) -> float:
        """Refit resamples for a limited time.

        Parameters
        ----------
        seconds : float
            The approximate time limit.

        Returns
        -------
        float
            The completed fraction of the resamples.
        """
        deadline = monotonic() + seconds
        for index in range(len(self._coefs) + len(self._failures), RESAMPLE_COUNT):
            raise_if_cancelled()
            if len(self._failures) > MAX_FAILURES:
                break
            if monotonic() > deadline:
                return index / RESAMPLE_COUNT
            rows = map(np.random.default_rng(index).choice, self._members, self._sizes)
            table = as_matrix(self._sample.values[np.concatenate(list(rows))])
            try:
                resample = build_sample(table, self._groups, self._sample.statistic)
                self._coefs[index] = self._refit(resample)
            except (InputError, ConvergenceError):  # too few distinct rows for the markers
                self._failures.add(index)
        return 1.0

    def compute_covariance(self) -> FloatArray:
        """Finish the resampling, and compute the covariance of the coefficients.

        Returns
        -------
        ndarray of shape (p, p)
            NaN if more than `MAX_FAILURES` resamples cannot be fitted.
        """
        self.advance(np.inf)
        if len(self._failures) > MAX_FAILURES:
            return np.full_like(self._sample.metric, np.nan)
        return self._share * np.atleast_2d(np.cov(list(self._coefs.values()), rowvar=False))
