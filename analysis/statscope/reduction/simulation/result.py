"""The result of `paradox`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import BoolArray, FloatArray
from statscope.compute.normal import Z_95
from statscope.reduction.equation.influence import ESTIMATOR_INFLUENCES, Influence
from statscope.reduction.simulation.designs import BETA, IndexDesign
from statscope.reduction.simulation.theory import Asymptotics
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class ParadoxResult(PrintableResult):
    """The three Ma-Zhu estimators on the same simulated samples, from `paradox`.

    Attributes
    ----------
    design : IndexDesign
        The population.
    n : int
        The number of rows in each sample.
    estimates, standard_errors : ndarray of shape (replicates, 3, 5)
        Of x2 to x6, from the known, plug-in and kernel estimators. NaN where `failed`.
    theory : Asymptotics
        Each estimator's limit, and n times its asymptotic variance.
    influence : Influence
        u, v and w on a separate large sample, with the true conditional means.
    seed : int
        The seed that reproduces the run.
    progress : float
        The completed fraction of the run.

    Examples
    --------
    >>> import statscope
    >>> statscope.paradox(n_resamples=5, rng=1).estimates.shape
    (5, 3, 5)
    """

    design: IndexDesign
    n: int
    estimates: FloatArray
    standard_errors: FloatArray
    theory: Asymptotics
    influence: Influence
    seed: int
    progress: float

    @property
    def truth(self) -> FloatArray:
        return BETA[1:]

    @property
    def n_resamples(self) -> int:
        return len(self.estimates)

    @property
    def failed(self) -> BoolArray:
        """Replicates by estimators: where Newton's method found no root."""
        return np.isnan(self.estimates[:, :, 0])

    @property
    def consistent(self) -> BoolArray:
        """Whether each estimator tends to the true β."""
        return np.abs(self.theory.limits - self.truth).max(axis=1) < 1e-8

    @property
    def means(self) -> FloatArray:
        """Estimators by coefficients, over the fits that converged."""
        return np.ma.masked_invalid(self.estimates).mean(axis=0).filled(np.nan)

    @cached_property
    def spread(self) -> FloatArray:
        """The standard deviations that go with `means`."""
        return np.ma.masked_invalid(self.estimates).std(axis=0, ddof=1).filled(np.nan)

    @property
    def clearly_ordered(self) -> bool:
        """Whether kernel < plug-in < known in variance, by more than Monte Carlo error."""
        variance, error = self.table[["variance", "se_variance"]].to_numpy().T
        return bool((-np.diff(variance) > Z_95 * np.hypot(error[1:], error[:-1])).all())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per estimator, with failed fits counted and left out of the rest.

        ``theory``, ``variance`` and ``squared_bias`` are summed over the coefficients and
        multiplied by n; ``se_variance`` is the Monte Carlo error. ``coverage`` is that of 95%
        intervals, and ``distance`` the mean sine of the angle to β.
        """
        table = pd.DataFrame(
            [self._summarize_estimator(k) for k in range(len(ESTIMATOR_INFLUENCES))],
            list(ESTIMATOR_INFLUENCES),
        )
        table.insert(0, "theory", self.theory.variances.sum(axis=1))
        return table.assign(failed=self.failed.sum(axis=0)).rename_axis("conditional_mean")

    def _summarize_estimator(self, estimator: int) -> dict[str, float]:
        kept = ~self.failed[:, estimator]
        estimates, count = self.estimates[kept, estimator], kept.sum()
        if count < 2:
            return {}
        errors = estimates - self.truth
        bias = errors.mean(axis=0)
        squared_errors = self.n * ((errors - bias) ** 2).sum(axis=1) * count / (count - 1)
        cosines = (
            (1 + estimates @ self.truth) ** 2 / (1 + (estimates**2).sum(axis=1)) / (BETA @ BETA)
        )
        return {
            "variance": squared_errors.mean(),
            "se_variance": squared_errors.std(ddof=1) / np.sqrt(count),
            "squared_bias": self.n * bias @ bias,
            "coverage": np.mean(np.abs(errors) <= Z_95 * self.standard_errors[kept, estimator]),
            "distance": np.sqrt(np.maximum(1 - cosines, 0)).mean(),
        }

    @property
    def notes(self) -> tuple[str, ...]:
        failures = int(self.failed.sum())
        counted = f"{failures:,} of {self.n_resamples:,} kernel fits failed to converge"
        return (f"{counted}; the summaries leave those out." if failures else f"{counted}.",)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"{self.n_resamples:,} samples of {self.n:,} rows, {self.design.link} link, "
            f"seed {self.seed}",
            "Variances and squared biases are summed over five coefficients and multiplied by n.",
            *self.notes,
        ], self.table
