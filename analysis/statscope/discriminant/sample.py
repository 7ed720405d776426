"""Two groups of markers with their moments, and a statistic's value and gradient on them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from statscope.checks import FloatArray, LabelledMatrix, check_choice, make_overflow_error
from statscope.compute.interrupts import run_interruptibly
from statscope.discriminant.generators import UFunction
from statscope.discriminant.kernels import add_moments, convert_gram_to_covariance
from statscope.discriminant.pairs import STATISTICS, Objective
from statscope.errors import InputError
from statscope.preprocessing.classes import CaseControlGroups

MAX_MARKERS = 4000
SHORT_GRAM_WORK = 10**9  # rows × columns²
LARGE_OFFSET = 1e3  # from a mean of this many standard deviations, scores lose precision


@dataclass(frozen=True, eq=False)
class MarkerSample:
    """``means`` and ``covariances`` are of ``values``, controls first. ``metric`` is S.

    ``values`` is the table minus ``offset``, which is nonzero if a mean exceeds `LARGE_OFFSET`.
    """

    table: LabelledMatrix
    groups: CaseControlGroups
    statistic: str
    values: FloatArray
    offset: FloatArray
    means: FloatArray
    covariances: FloatArray
    metric: FloatArray

    @property
    def difference(self) -> FloatArray:
        return self.means[1] - self.means[0]

    @property
    def origin(self) -> FloatArray:
        """The controls' mean, in the table's own units."""
        return self.means[0] + self.offset

    def compute_scores(self, coef: FloatArray) -> FloatArray:
        scores = self.values @ coef
        scores -= self.means[0] @ coef
        return scores

    def compute_group_scores(self, coef: FloatArray) -> tuple[FloatArray, FloatArray]:
        scores = self.compute_scores(coef)
        return scores.take(self.groups.controls), scores.take(self.groups.cases)

    def evaluate_pairs(self, coef: FloatArray, generator: UFunction) -> Objective:
        return STATISTICS[self.statistic](*self.compute_group_scores(coef), generator)

    def compute_gradient(self, pairs: Objective) -> FloatArray:
        """The gradient of ``pairs.value`` with respect to the coefficients."""
        weights = np.empty(len(self.values))
        weights[self.groups.cases] = pairs.compute_case_derivatives() * (1 / len(pairs.cases))
        weights[self.groups.controls] = pairs.compute_control_derivatives() * (
            -1 / len(pairs.controls)
        )
        return weights @ self.values - weights.sum() * self.means[0]


def build_sample(table: LabelledMatrix, groups: CaseControlGroups, statistic: str) -> MarkerSample:
    X, p = table.values, table.values.shape[1]
    check_choice(statistic, "statistic", STATISTICS)
    if p > MAX_MARKERS:
        raise InputError(f"There are {p:,} markers. Keep at most {MAX_MARKERS:,}.")
    # Measured from one of its own rows, a group's constant column is exactly zero.
    origins = X[[groups.controls[0], groups.cases[0]]]
    sums, grams = np.zeros((2, p)), np.zeros((2, p, p))
    run_interruptibly(
        partial(add_moments, X, groups.is_case, origins, sums, grams),
        is_long=X.size * p > SHORT_GRAM_WORK,
    )
    squares = grams.diagonal(axis1=1, axis2=2)
    for column in ((squares > 1e290) | ((squares < 1e-290) & (sums != 0))).nonzero()[1][:1]:
        raise make_overflow_error(table, column)
    sizes = np.array([len(groups.controls), len(groups.cases)])
    shifts, covariances = sums / sizes[:, None], grams
    for group in range(2):
        convert_gram_to_covariance(covariances[group], shifts[group], sizes[group])
    metric = covariances[0] + covariances[1] if statistic == "auc" else covariances[0]
    offset = np.zeros(p)
    if (np.abs(origins[0]) > LARGE_OFFSET * np.sqrt(metric.diagonal())).any():
        X, offset = X - origins[0], origins[0]
    means = origins - offset + shifts
    return MarkerSample(table, groups, statistic, X, offset, means, covariances, metric)
