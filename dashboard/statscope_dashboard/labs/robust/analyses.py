"""The Robust lab's four views."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from statscope import (
    BoltzmannStudy,
    RobustFit,
    RobustNormal,
    RobustRegression,
    robust_normal,
    robust_regression,
)
from statscope.results import format_truncated_list
from statscope.robust import (
    DEFAULT_ALPHA,
    MAX_SINGLETON_SHARE,
    SCORES,
    TRUE_SLOPE,
    stream_boltzmann_study,
)
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.model_export import build_model_table
from statscope_dashboard.labs.robust import discrete_figures, figures
from statscope_dashboard.labs.robust.dataset import (
    RobustDataset,
    build_dataset,
    generate_dataset_code,
    has_moved_row,
)
from statscope_dashboard.labs.robust.dragging import AXIS_LIMIT, get_axis_limits
from statscope_dashboard.labs.robust.settings import RobustLabSettings

FitT = TypeVar("FitT", bound=RobustFit)


@dataclass(frozen=True, eq=False)
class RobustLabResult(Generic[FitT]):
    """``others`` holds each score's fit for one variable, and the "unsheared" fit for several."""

    sample: RobustDataset
    fit: FitT
    likelihood_fit: FitT
    others: dict[str, FitT] = field(default_factory=dict)


class _FitAnalysis(Analysis[RobustLabSettings, RobustLabResult[FitT]]):
    @abstractmethod
    def fit_dataset(
        self, sample: RobustDataset, settings: RobustLabSettings
    ) -> RobustLabResult[FitT]: ...

    @abstractmethod
    def format_comparison(self, result: RobustLabResult[FitT], settings: RobustLabSettings) -> str:
        """A clause that compares the robust fit with maximum likelihood."""

    def format_fit_call(self, settings: RobustLabSettings) -> str:
        return format_call(
            "result = statscope.robust_normal", Code("points"), **_get_fit_options(settings)
        )

    def compute(
        self,
        settings: RobustLabSettings,
        previous: View[RobustLabSettings, RobustLabResult[FitT]] | None,
    ) -> Iterator[RobustLabResult[FitT]]:
        yield self.fit_dataset(build_dataset(settings), settings)

    def format_summary(self, result: RobustLabResult[FitT], settings: RobustLabSettings) -> str:
        fit = result.fit
        share = f"Contamination is estimated at {fit.contamination:.1%}"
        if not fit.gamma:
            share = "This is maximum likelihood, which assumes no contamination"
        share += f" ({result.sample.true_share:.1%} was planted)" if settings.is_simulated else ""
        return f"At γ = {fit.gamma:.2g} {self.format_comparison(result, settings)}. {share}."

    def format_notes(self, result: RobustLabResult[FitT], settings: RobustLabSettings) -> list[str]:
        fit, notes = result.fit, list(result.fit.notes)
        if not settings.is_simulated and fit.outliers.any():
            notes.insert(0, f"Flagged rows: {format_truncated_list(fit.rows[fit.outliers], 20)}.")
        if settings.model == "one" and not settings.is_simulated and settings.X.shape[1] > 1:
            notes.append(f"This view shows '{fit.columns[0]}'. Response chooses the column.")
        if has_moved_row(settings, result.sample.points):
            notes.append(f"Row {fit.rows[settings.moved_row - 1]} has been moved by hand.")
        if len(fit.rows) > figures.MAX_POINTS:
            notes.append("The figures show the farthest rows and a selection of the rest.")
        return notes

    def build_table(
        self, result: RobustLabResult[FitT], settings: RobustLabSettings
    ) -> pd.DataFrame:
        return result.fit.table

    def generate_code(
        self, result: RobustLabResult[FitT], settings: RobustLabSettings
    ) -> list[str]:
        lines = generate_dataset_code(result.sample, settings)
        return [*lines, self.format_fit_call(settings), "table = result.table"]

    def get_downloads(self, result: RobustLabResult[FitT], settings: RobustLabSettings) -> Files:
        return {"rows.csv": lambda: result.fit.row_table}

    def get_library_result(self, result: RobustLabResult[FitT]) -> FitT:
        return result.fit

    def get_fitted_settings(self, result: RobustLabResult[FitT]) -> dict[str, Any]:
        return {"gamma": result.fit.gamma}


NormalResult = RobustLabResult[RobustNormal]
RegressionResult = RobustLabResult[RobustRegression]


class UnivariateAnalysis(_FitAnalysis[RobustNormal]):
    def fit_dataset(self, sample: RobustDataset, settings: RobustLabSettings) -> NormalResult:
        options = _get_fit_options(settings)
        fit = robust_normal(sample.points, **options)
        options |= {"gamma": fit.gamma, "holder_t": settings.holder_t, "refit": False}
        del options["score"]
        others = {score: robust_normal(sample.points, score=score, **options) for score in SCORES}
        return RobustLabResult(sample, fit, robust_normal(sample.points, gamma=0), others)

    def build_figures(self, result: NormalResult, settings: RobustLabSettings) -> dict[str, Figure]:
        is_right = abs(settings.angle) <= 90
        xlim = (-AXIS_LIMIT / 2, AXIS_LIMIT) if is_right else (-AXIS_LIMIT, AXIS_LIMIT / 2)
        return {
            "curves": figures.build_curves_figure(
                result.sample.points,
                result.likelihood_fit,
                result.others,
                xlim if settings.is_simulated else None,
            ),
            "influence": figures.build_influence_figure(result.fit.gamma),
            "efficiency": figures.build_efficiency_figure(result.fit.gamma),
        }

    def format_comparison(self, result: NormalResult, settings: RobustLabSettings) -> str:
        fit, plain = result.fit, result.likelihood_fit
        mean, plain_mean = (_format_to_scale(each.mean[0], fit.sd[0]) for each in (fit, plain))
        return (
            f"the mean is {mean} and the sd {_format_digits(fit.sd[0])}, "
            f"where likelihood gives {plain_mean} and {_format_digits(plain.sd[0])}"
        ) + "; the truth is 0 and 1" * settings.is_simulated


class MultivariateAnalysis(_FitAnalysis[RobustNormal]):
    def fit_dataset(self, sample: RobustDataset, settings: RobustLabSettings) -> NormalResult:
        options = _get_fit_options(settings)
        fit = robust_normal(sample.points, **options)
        others = {"unsheared": robust_normal(sample.original, **options) if settings.shear else fit}
        return RobustLabResult(sample, fit, robust_normal(sample.points, gamma=0), others)

    def build_figures(self, result: NormalResult, settings: RobustLabSettings) -> dict[str, Figure]:
        fit, plain = result.fit, result.likelihood_fit
        limit = AXIS_LIMIT if settings.is_simulated else None
        return {
            "ellipses": figures.build_ellipses_figure(result.sample.points, fit, plain, limit),
            "distances": figures.build_distances_figure(fit, plain),
            "invariance": figures.build_invariance_figure(fit, result.others["unsheared"]),
        }

    def format_comparison(self, result: NormalResult, settings: RobustLabSettings) -> str:
        fit = result.fit
        text = (
            f"the fit flags {fit.outliers.sum():,} of {len(fit.rows):,} rows, where likelihood "
            f"flags {result.likelihood_fit.outliers.sum():,}"
        )
        if settings.shear:
            change = np.abs(fit.weights - result.others["unsheared"].weights).max()
            text += f". The shear changes no weight by more than {max(change, 1e-6):.6f}"
        return text


class RegressionAnalysis(_FitAnalysis[RobustRegression]):
    def fit_dataset(self, sample: RobustDataset, settings: RobustLabSettings) -> RegressionResult:
        X, y = sample.points.iloc[:, :-1], sample.points.iloc[:, -1]
        fit = robust_regression(X, y, **_get_fit_options(settings))
        return RobustLabResult(sample, fit, robust_regression(X, y, gamma=0))

    def build_figures(
        self, result: RegressionResult, settings: RobustLabSettings
    ) -> dict[str, Figure]:
        points, fit, plain = result.sample.points, result.fit, result.likelihood_fit
        if points.shape[1] == 2:
            slope = TRUE_SLOPE if settings.is_simulated else None
            main = {
                "lines": figures.build_lines_figure(
                    points, fit, plain, get_axis_limits(result.sample), slope
                )
            }
        else:
            main = {"fitted": figures.build_fitted_values_figure(points, fit, plain)}
        return main | {
            "contamination": figures.build_contamination_figure(fit, result.sample.true_share),
            "weights": figures.build_weights_figure(fit),
        }

    def format_comparison(self, result: RegressionResult, settings: RobustLabSettings) -> str:
        fit, plain = result.fit, result.likelihood_fit
        if len(fit.coef) > 1:
            scale, plain_scale = _format_digits(fit.scale), _format_digits(plain.scale)
            return f"the errors' scale is {scale}, where least squares gives {plain_scale}"
        slope, plain_slope = _format_digits(fit.coef[0]), _format_digits(plain.coef[0])
        truth = f"; the truth is {TRUE_SLOPE:g}" * settings.is_simulated
        return f"the slope is {slope}, where least squares gives {plain_slope}{truth}"

    def format_fit_call(self, settings: RobustLabSettings) -> str:
        data = Code("points.iloc[:, :-1]"), Code("points.iloc[:, -1]")
        return format_call(
            "result = statscope.robust_regression", *data, **_get_fit_options(settings)
        )

    def get_downloads(self, result: RegressionResult, settings: RobustLabSettings) -> Files:
        fit, predicts = result.fit, f"mean of {result.sample.points.columns[-1]}"
        coef = pd.Series(fit.coef, fit.columns)
        return super().get_downloads(result, settings) | {
            "model.csv": lambda: build_model_table(coef, fit.intercept, settings, predicts)
        }


class DiscreteAnalysis(Analysis[RobustLabSettings, BoltzmannStudy]):
    def compute(
        self, settings: RobustLabSettings, previous: View[RobustLabSettings, BoltzmannStudy] | None
    ) -> Iterator[BoltzmannStudy]:
        return stream_boltzmann_study(**_get_study_options(settings))

    def build_figures(
        self, result: BoltzmannStudy, settings: RobustLabSettings
    ) -> dict[str, Figure]:
        return {
            "errors": discrete_figures.build_discrete_errors_figure(result),
            "times": discrete_figures.build_discrete_times_figure(result),
            "seen-once": discrete_figures.build_seen_once_figure(result),
        }

    def format_summary(self, result: BoltzmannStudy, settings: RobustLabSettings) -> str:
        table = result.table
        last, trusted = table.iloc[-1], table.index[table["seen_once"] <= MAX_SINGLETON_SHARE]
        errors = {
            method: "no estimate" if np.isnan(last[method]) else f"an error of {last[method]:.3f}"
            for method in ("localization", "pseudo-likelihood")
        }
        start = (
            f"Up to {trusted[-1]} variables nearly every state repeats. " if len(trusted) else ""
        )
        return (
            f"{start}With {table.index[-1]} variables, {last['seen_once']:.0%} of rows are "
            f"seen once: localization has {errors['localization']}, and pseudo-likelihood "
            f"{errors['pseudo-likelihood']}."
        )

    def format_notes(self, result: BoltzmannStudy, settings: RobustLabSettings) -> list[str]:
        alpha = _get_study_options(settings)["alpha"]
        return [f"Here γ sets localization's α = {DEFAULT_ALPHA} + γ = {alpha:g}.", *result.notes]

    def build_table(self, result: BoltzmannStudy, settings: RobustLabSettings) -> pd.DataFrame:
        return result.table

    def generate_code(self, result: BoltzmannStudy, settings: RobustLabSettings) -> list[str]:
        study = format_call("result = statscope.boltzmann_study", **_get_study_options(settings))
        return [study, "table = result.table"]

    def get_downloads(self, result: BoltzmannStudy, settings: RobustLabSettings) -> Files:
        return {"seconds.csv": lambda: result.seconds}


UNIVARIATE, MULTIVARIATE = UnivariateAnalysis(), MultivariateAnalysis()
REGRESSION, DISCRETE = RegressionAnalysis(), DiscreteAnalysis()


def _get_fit_options(settings: RobustLabSettings) -> dict[str, Any]:
    return {
        "gamma": "auto" if settings.automatic else settings.gamma,
        "score": settings.score,
        **({"holder_t": settings.holder_t} if settings.score == "holder" else {}),
        **({"refit": True} if settings.refit else {}),
        "flag": settings.flag,
    }


def _get_study_options(settings: RobustLabSettings) -> dict[str, Any]:
    alpha = round(DEFAULT_ALPHA + settings.gamma, 6)
    return {"n": settings.discrete_n, "alpha": alpha, "rng": settings.seed}


def _format_to_scale(value: float, sd: float) -> str:
    """Format ``value`` to a precision of about ``sd`` / 100."""
    return f"{value:z.{max(0, 2 - round(np.log10(sd)))}f}"


def _format_digits(value: float) -> str:
    """Format three significant digits, including trailing zeros."""
    return f"{value:#.3g}".rstrip(".")
