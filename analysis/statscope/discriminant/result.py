"""The result of `generalized_auc` and `generalized_t`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, Table
from statscope.compute.normal import Z_95
from statscope.discriminant.evaluation.curve import RocCurve, build_roc_curve
from statscope.discriminant.generators import UFunction
from statscope.discriminant.optimization import OptimizeResult, normalize_vector
from statscope.discriminant.plane import ProjectionPlane, project_fit
from statscope.discriminant.resampling import CovarianceBootstrap
from statscope.discriminant.sample import MarkerSample
from statscope.discriminant.variance import compute_angular_variance, compute_sandwich_covariance
from statscope.errors import InputError
from statscope.preprocessing.design import (
    as_new_rows,
    describe_levels,
)
from statscope.preprocessing.whitening import Whitening
from statscope.results import PrintableResult, format_truncated_list

STATISTIC_NAMES = {"auc": "Generalized AUC", "t": "Generalized t-statistic"}
MAX_ANGULAR_SE = 1 / 3  # radians: H is then within about three standard errors of zero
MIN_ROWS_FOR_OUTLIERS = 30


@dataclass(frozen=True, repr=False, eq=False)
class DiscriminantResult(PrintableResult):
    """A score β'(x − x̄₀), fitted so that high values indicate `case`.

    Standard errors and notes are computed lazily, from the table that was fitted.

    Attributes
    ----------
    coef : ndarray of shape (p,)
        β in the data's units, with β'Sβ = 1. A dropped column has 0.
    generator : UFunction
        The U that was maximised, which can be called and plotted.
    sample : MarkerSample
        The validated data, with their moments.
    whitening : Whitening
        The map from unit vectors to β.
    summit : OptimizeResult
        The whitened direction at the maximum, and the objective there.
    refit : callable or None
        For a data-dependent U, the function that refits a resample.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> fit = statscope.generalized_auc(X, y, generator="probit")
    >>> fit.table.columns.tolist()
    ['coef', 'se', 'low', 'high', 'sd']
    """

    coef: FloatArray
    generator: UFunction
    sample: MarkerSample
    whitening: Whitening
    summit: OptimizeResult
    refit: Callable[[MarkerSample], FloatArray] | None

    @property
    def case(self) -> Hashable:
        return self.sample.groups.case

    @property
    def intercept(self) -> float:
        """The constant of the score, which is ``intercept + X @ coef``."""
        return float(-self.sample.origin @ self.coef)

    @property
    def objective(self) -> float:
        """The maximum: the mean of U."""
        return self.summit.pairs.value

    @cached_property
    def training_roc(self) -> RocCurve:
        """The curve on the training rows. It is optimistic, and so has no interval."""
        pairs = self.summit.pairs
        return build_roc_curve(pairs.controls, pairs.cases, "Training")

    @property
    def training_auc(self) -> float:
        return self.training_roc.area

    def score(self, X: Table) -> pd.Series:
        """Compute each row's score.

        Parameters
        ----------
        X : table of shape (m, p)
            New rows. A data frame's columns are matched by name, if the fit had names.

        Returns
        -------
        Series of length m
        """
        return score_new_rows(self.sample, self.coef, X)

    @cached_property
    def covariance(self) -> FloatArray:
        """Of `coef`: the sandwich for a fixed U, or else a bootstrap that learns U anew."""
        return self.bootstrap.compute_covariance() if self.bootstrap else self.sandwich_covariance

    @cached_property
    def bootstrap(self) -> CovarianceBootstrap | None:
        """The resampling behind `covariance`, which a caller can advance incrementally."""
        return CovarianceBootstrap(self._unchanged_sample, self.refit) if self.refit else None

    @property
    def sandwich_covariance(self) -> FloatArray:
        """With U held fixed. For a learnt U it can be several times too small."""
        return compute_sandwich_covariance(
            self._unchanged_sample, self.whitening.matrix, *self.summit
        )

    @property
    def standard_errors(self) -> FloatArray:
        return np.sqrt(self.covariance.diagonal())

    @cached_property
    def plane(self) -> ProjectionPlane | None:
        """A two-dimensional view of the fit; None with a single marker."""
        whitener, direction = self.whitening.matrix, self.summit.direction
        return project_fit(self._unchanged_sample, whitener, direction, self.generator)

    @property
    def table(self) -> pd.DataFrame:
        """A row per marker, with 95% intervals. ``sd`` puts coefficients on a common scale."""
        coef, se = self.coef, self.standard_errors
        columns = {"coef": coef, "se": se, "low": coef - Z_95 * se, "high": coef + Z_95 * se}
        sd = np.sqrt(self.sample.metric.diagonal())
        return pd.DataFrame(columns | {"sd": sd}, self.sample.table.columns).rename_axis("marker")

    @cached_property
    def fit_notes(self) -> tuple[str, ...]:
        """The `notes` that need no standard errors."""
        notes = [
            *describe_levels(self.sample.table),
            *self.whitening.notes,
            *_format_outlier_notes(self._unchanged_sample),
        ]
        if self.training_auc == 1:
            notes.append(
                "The score separates these rows perfectly. Other directions do too, and new rows "
                "may not be separated."
            )
        if self.training_auc < 0.5:
            notes.append(
                "The training AUC is under 0.5: most cases score below most controls. The score "
                "has not been flipped."
            )
        if len(self.summit.direction) > 1 and self._is_flat():
            notes.append(
                "The curvature H is near zero or negative, so this U hardly determines the "
                "direction, and standard errors can mislead. Try another generator."
            )
        return tuple(notes)

    @property
    def notes(self) -> tuple[str, ...]:
        if not np.isnan(self.covariance).any():
            return self.fit_notes
        reason = "too many resamples are singular" if self.refit else "the objective is flat here"
        return (*self.fit_notes, f"There are no standard errors, because {reason}.")

    def _is_flat(self) -> bool:
        evaluations = [self.summit.pairs]
        if self.refit is None:
            # On a plateau the fit drifts to the edge, where H is positive, so test the start too.
            whitener = self.whitening.matrix
            start = whitener @ normalize_vector(self.sample.difference @ whitener)
            evaluations.append(self.sample.evaluate_pairs(start, self.generator))
        return max(map(compute_angular_variance, evaluations)) > MAX_ANGULAR_SE**2

    @cached_property
    def _unchanged_sample(self) -> MarkerSample:
        """The sample, after checking that the caller's array, which it shares, is unmodified."""
        pairs = self.summit.pairs
        current_scores = np.concatenate(self.sample.compute_group_scores(self.coef))
        if not np.allclose(
            current_scores, np.concatenate([pairs.controls, pairs.cases]), 1e-7, 1e-7
        ):
            raise InputError("X has been changed in place since this fit. Fit again.")
        return self.sample

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"{STATISTIC_NAMES[self.sample.statistic]} with the {self.generator.name} generator, "
            f"on {self.sample.groups}",
            f"Training AUC {self.training_auc:.3f}, which is optimistic: see cross_validated_auc.",
            *self.notes,
        ], self.table


def score_new_rows(sample: MarkerSample, coef: FloatArray, X: Table) -> pd.Series:
    table = as_new_rows(X, sample.table.columns, sample.table.levels)
    return pd.Series((table.values - sample.origin) @ coef, table.rows, name="score")


def _format_outlier_notes(sample: MarkerSample) -> list[str]:
    """Name a cell that makes up over half of its column's variance within the groups."""
    table = sample.table
    if len(table.rows) < MIN_ROWS_FOR_OUTLIERS:
        return []
    squares = (sample.values - sample.means[sample.groups.is_case.astype(int)]) ** 2
    dominated = (2 * squares.max(axis=0) > squares.sum(axis=0)).nonzero()[0]
    if not len(dominated):
        return []
    column, row = dominated[0], squares[:, dominated[0]].argmax()
    others = (
        f" (likewise {format_truncated_list(table.columns[dominated[1:]])})"
        if len(dominated) > 1
        else ""
    )
    return [
        f"Row '{table.rows[row]}' holds {table.values[row, column]:g} in column "
        f"{table.column(column)}, over half of that column's variance{others}. Far outliers "
        "distort the fit with any U: check the value, or take logs."
    ]
