"""The ROC curve of two groups of scores, and the area under it."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, check_number
from statscope.compute.jit import kernel
from statscope.results import PrintableResult

MIN_THRESHOLD_DIGITS = 3


class OperatingPoint(NamedTuple):
    """A point on a ROC curve.

    Attributes
    ----------
    threshold : float
        Scores at or above it are classified as cases.
    sensitivity, specificity : float
        The fractions of cases and of controls that are classified correctly.

    Examples
    --------
    >>> import statscope
    >>> curve = statscope.roc([1, 2, 2, 3], [0, 0, 1, 1]).curve
    >>> curve.get_point(3)
    OperatingPoint(threshold=3, sensitivity=0.5, specificity=1.0)
    """

    threshold: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve(PrintableResult):
    """An empirical ROC curve: a point per distinct score, and a last one at infinity.

    Attributes
    ----------
    kind : str
        The source of the scores, such as "Training".
    thresholds : ndarray
        Increasing.
    controls_below, cases_below : ndarray
        The number of each group's scores below each threshold.

    Examples
    --------
    >>> import statscope
    >>> curve = statscope.roc([1, 2, 2, 3], [0, 0, 1, 1]).curve
    >>> curve.sensitivity.tolist()
    [1.0, 1.0, 0.5, 0.0]
    """

    kind: str
    thresholds: FloatArray
    controls_below: FloatArray
    cases_below: FloatArray

    @cached_property
    def sensitivity(self) -> FloatArray:
        return 1 - self.cases_below / self.cases_below[-1]

    @cached_property
    def specificity(self) -> FloatArray:
        return self.controls_below / self.controls_below[-1]

    @cached_property
    def area(self) -> float:
        """The share of pairs in which the case scores higher, with ties counting half."""
        return compute_area_and_variance(self.controls_below, self.cases_below)[0]

    def get_point(self, threshold: float) -> OperatingPoint:
        """Get the sensitivity and specificity at a threshold.

        Parameters
        ----------
        threshold : float
            Scores at or above it are classified as cases.

        Returns
        -------
        OperatingPoint
        """
        k = np.searchsorted(self.thresholds, check_number(threshold, "threshold"))
        return OperatingPoint(threshold, float(self.sensitivity[k]), float(self.specificity[k]))

    def at_share(self, share: float) -> OperatingPoint:
        """Get the point whose threshold is a quantile of the pooled scores.

        Parameters
        ----------
        share : float
            The fraction of all subjects to classify as controls, from 0 to 1.

        Returns
        -------
        OperatingPoint
        """
        below = self.controls_below + self.cases_below
        k = np.searchsorted(below[:-2], check_number(share, "share", 0, 1) * below[-1] - 0.5)
        return self.get_point(float(self.thresholds[k]))

    def round_threshold(self, share: float) -> OperatingPoint:
        """Get `at_share`'s point, with the shortest threshold that classifies the same way.

        Parameters
        ----------
        share : float
            The fraction of all subjects to classify as controls, from 0 to 1.

        Returns
        -------
        OperatingPoint
        """
        exact = self.at_share(share)
        for digits in range(MIN_THRESHOLD_DIGITS, 17):
            shortened = Context(digits, ROUND_FLOOR).create_decimal(exact.threshold)
            if (point := self.get_point(float(shortened)))[1:] == exact[1:]:
                return point
        return exact

    def share_below(self, threshold: float) -> float:
        """Get the fraction of all subjects classified as controls: the inverse of `at_share`.

        Parameters
        ----------
        threshold : float
            Scores at or above it are classified as cases.

        Returns
        -------
        float
        """
        below = self.controls_below + self.cases_below
        return float(below[np.searchsorted(self.thresholds, threshold)] / below[-1])

    @property
    def youden(self) -> OperatingPoint:
        """The largest sensitivity plus specificity, with a threshold midway between scores."""
        k = int(np.argmax((self.sensitivity + self.specificity)[:-1]))
        return self.get_point(float(self.thresholds[max(k - 1, 0)] / 2 + self.thresholds[k] / 2))

    @property
    def table(self) -> pd.DataFrame:
        columns = {"sensitivity": self.sensitivity, "specificity": self.specificity}
        return pd.DataFrame(columns, pd.Index(self.thresholds, name="threshold"))

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [f"{self.kind} AUC {self.area:.3f}"], self.table


def build_roc_curve(controls: FloatArray, cases: FloatArray, kind: str) -> RocCurve:
    return RocCurve(kind, *_merge_sorted_scores(np.sort(controls), np.sort(cases)))


def compute_auc(controls: FloatArray, cases: FloatArray) -> float:
    return build_roc_curve(controls, cases, "").area


@kernel
def _merge_sorted_scores(
    controls: FloatArray, cases: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    n0, n1 = len(controls), len(cases)
    curve = np.empty((3, n0 + n1 + 1))
    i = j = k = 0
    last = -np.inf
    for _ in range(n0 + n1 + 1):
        control, case = controls[i] if i < n0 else np.inf, cases[j] if j < n1 else np.inf
        score = min(control, case)
        curve[0, k], curve[1, k], curve[2, k] = score, i, j
        k += score > last  # a tie is overwritten
        i, j, last = i + (control <= case), j + (control > case), score
    return curve[0, :k], curve[1, :k], curve[2, :k]


@kernel
def compute_area_and_variance(
    controls_below: FloatArray, cases_below: FloatArray
) -> tuple[float, float]:
    n0, n1, concordant_count = controls_below[-1], cases_below[-1], 0.0
    for k in range(1, len(cases_below)):
        concordant_count += (cases_below[k] - cases_below[k - 1]) * (
            controls_below[k] + controls_below[k - 1]
        )
    area, control_squares, case_squares = concordant_count / (2 * n0 * n1), 0.0, 0.0
    for k in range(1, len(cases_below)):
        case_placement = (controls_below[k] + controls_below[k - 1]) / (2 * n0)
        control_placement = 1 - (cases_below[k] + cases_below[k - 1]) / (2 * n1)
        case_squares += (cases_below[k] - cases_below[k - 1]) * (case_placement - area) ** 2
        control_squares += (controls_below[k] - controls_below[k - 1]) * (
            control_placement - area
        ) ** 2
    return area, control_squares / (n0 * (n0 - 1)) + case_squares / (n1 * (n1 - 1))
