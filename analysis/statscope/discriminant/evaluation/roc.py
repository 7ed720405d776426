"""DeLong's interval for the area under a ROC curve, and his test of two."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri

from statscope.checks import FloatArray, Table, check_number
from statscope.discriminant.evaluation.curve import (
    RocCurve,
    build_roc_curve,
    compute_area_and_variance,
)
from statscope.discriminant.inputs import read_labelled_markers
from statscope.errors import InputError
from statscope.preprocessing.classes import CaseControlGroups
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class RocResult(PrintableResult):
    """The ROC curve of a score that was fixed in advance, from `roc`.

    Attributes
    ----------
    curve : RocCurve
        The sensitivity and specificity at each threshold.
    groups : CaseControlGroups
        The labels and rows of the controls and cases.
    area, variance : float
        The AUC, and DeLong's estimate of its variance.
    confidence : float
        The level of `interval`.

    Examples
    --------
    >>> roc([1, 2, 2, 3], [0, 0, 1, 1]).variance
    0.03125
    """

    curve: RocCurve
    groups: CaseControlGroups
    area: float
    variance: float
    confidence: float

    @property
    def interval(self) -> tuple[float, float]:
        """On the logit scale, which keeps its coverage for small groups and areas near 1."""
        if self.area in (0, 1):
            # The variance is zero, but k disjoint pairs are all concordant with probability AUCᵏ.
            pairs = min(len(self.groups.controls), len(self.groups.cases))
            bound = ((1 - self.confidence) / 2) ** (1 / pairs)
            return (bound, 1.0) if self.area else (0.0, 1 - bound)
        centre, half_width = logit(self.area), self._margin / (self.area * (1 - self.area))
        return float(expit(centre - half_width)), float(expit(centre + half_width))

    @property
    def wald_interval(self) -> tuple[float, float]:
        """The area ± z standard errors, as in pROC. It undercovers for areas near 1."""
        return max(self.area - self._margin, 0.0), min(self.area + self._margin, 1.0)

    @property
    def _margin(self) -> float:
        return float(ndtri((1 + self.confidence) / 2) * np.sqrt(self.variance))

    @property
    def table(self) -> pd.DataFrame:
        return self.curve.table

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.area < 0.5:
            notes.append(
                f"The AUC is under 0.5: low scores point to '{self.groups.case}'. If that is "
                "expected, negate the score; if not, check which label is the case."
            )
        if self.area in (0, 1):
            notes.append("The groups are perfectly separated, so the interval is only a bound.")
        elif len(self.curve.thresholds) == 2:
            notes.append("Every score is the same.")
        return tuple(notes)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        low, high = self.interval
        return [
            f"AUC {self.area:.3f}, {100 * self.confidence:g}% DeLong logit interval {low:.3f} to "
            f"{high:.3f}, on {self.groups}",
            *self.notes,
        ], self.table


@dataclass(frozen=True, repr=False, eq=False)
class RocComparison(PrintableResult):
    """DeLong's paired test of two AUCs, from `compare_roc`.

    Attributes
    ----------
    first, second : RocResult
        The two curves.
    difference, standard_error : float
        The first AUC minus the second, and its standard error.
    z, p_value : float
        The test statistic, and its two-sided p-value.

    Examples
    --------
    >>> compare_roc([1, 2, 3, 4], [1, 3, 2, 4], [0, 0, 1, 1]).difference
    0.25
    """

    first: RocResult
    second: RocResult
    difference: float
    standard_error: float
    z: float
    p_value: float

    @property
    def table(self) -> pd.DataFrame:
        rows = [(result.area, *result.interval) for result in (self.first, self.second)]
        return pd.DataFrame(rows, ["first", "second"], ["area", "low", "high"])

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"DeLong's paired test on {self.first.groups}",
            f"Difference in AUC {self.difference:.3f}, z = {self.z:.2f}, p = {self.p_value:.3g}",
            *dict.fromkeys(self.first.notes + self.second.notes),
        ], self.table


def roc(
    scores: Table, y: Table, *, case: Hashable | None = None, confidence: float = 0.95
) -> RocResult:
    """Compute the ROC curve of a score whose high values indicate the case. It is never flipped.

    The interval is valid only for a score that was chosen without these rows: a single marker, or a
    fit to other data. For a fit to these rows use `cross_validated_auc`.

    Parameters
    ----------
    scores : column of length n
        Numbers.
    y : column of length n
        Two labels.
    case : label, optional
        By default the larger number, or the label that names an event ("case", "yes"). Other text
        labels require it.
    confidence : float, default 0.95
        The level of the intervals.

    Returns
    -------
    RocResult

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> roc([1, 2, 2, 3], [0, 0, 1, 1]).area
    0.875
    """
    return _build_result(*_split_scores(scores, y, case), confidence)


def compare_roc(
    first: Table, second: Table, y: Table, *, case: Hashable | None = None, confidence: float = 0.95
) -> RocComparison:
    """Test whether two scores of the same subjects, both fixed in advance, differ in AUC.

    Parameters
    ----------
    first, second : column of length n
        The two scores.
    y : column of length n
        Two labels.
    case : label, optional
        By default the larger number, or the label that names an event ("case", "yes"). Other text
        labels require it.
    confidence : float, default 0.95
        The level of the intervals.

    Returns
    -------
    RocComparison

    Raises
    ------
    InputError
        If the input is invalid, or the AUCs differ and their difference has no variance.

    Examples
    --------
    >>> compare_roc([1, 2, 3, 4], [1, 3, 2, 4], [0, 0, 1, 1]).difference
    0.25
    """
    results, placements = [], []
    for scores in (first, second):
        controls, cases, groups = _split_scores(scores, y, case)
        results.append(result := _build_result(controls, cases, groups, confidence))
        curve = result.curve
        placements.append(
            (
                _compute_placements(curve.thresholds, curve.sensitivity, controls),
                _compute_placements(curve.thresholds, curve.specificity, cases),
            )
        )
    error = np.sqrt(sum((a - b).var(ddof=1) / len(a) for a, b in zip(*placements, strict=True)))
    difference = results[0].area - results[1].area
    if difference and error < 1e-15:
        raise InputError(
            f"The AUCs are {results[0].area:g} and {results[1].area:g} with no variance in their "
            "difference, as under perfect separation. DeLong's test does not apply."
        )
    z = float(difference / error) if difference else 0.0
    return RocComparison(
        results[0], results[1], difference, float(error), z, float(2 * ndtr(-abs(z)))
    )


def _split_scores(
    scores: Table, y: Table, case: Hashable | None
) -> tuple[FloatArray, FloatArray, CaseControlGroups]:
    table, groups = read_labelled_markers(scores, y, case)
    for name in table.levels:
        raise InputError(f"Column '{name}' is categorical. A ROC curve needs numeric scores.")
    if len(table.columns) != 1:
        raise InputError(
            f"A ROC curve needs one score per row, not {len(table.columns)}. Choose a column, or "
            "combine them with generalized_auc."
        )
    return table.values.take(groups.controls), table.values.take(groups.cases), groups


def _build_result(
    controls: FloatArray, cases: FloatArray, groups: CaseControlGroups, confidence: float
) -> RocResult:
    confidence = check_number(confidence, "confidence", 0.5, 0.999999)
    curve = build_roc_curve(controls, cases, "Empirical")
    area, variance = compute_area_and_variance(curve.controls_below, curve.cases_below)
    return RocResult(curve, groups, area, variance, confidence)


def _compute_placements(
    thresholds: FloatArray, shares: FloatArray, scores: FloatArray
) -> FloatArray:
    """DeLong's placement values: the fraction of each subject's pairs that are concordant."""
    order, indices = scores.argsort(), np.empty(len(scores), np.int64)
    indices[order] = np.searchsorted(thresholds, scores[order])  # far faster on sorted keys
    return (shares[indices] + shares[indices + 1]) / 2
