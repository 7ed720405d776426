"""One fit with its cross-validation, shown as a direction or as a ROC curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

import statscope
from statscope import CrossValidation, DiscriminantPath, DiscriminantResult
from statscope.discriminant import suggest_case_labels
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.model_export import (
    INTERCEPT,
    THRESHOLD,
    build_model_table,
    format_equation,
)
from statscope_dashboard.labs.auc import figures, summaries
from statscope_dashboard.labs.auc.settings import AucLabSettings

BOOTSTRAP_STEP_SECONDS = 0.06


@dataclass(frozen=True, eq=False)
class FitResult:
    fit: DiscriminantResult | DiscriminantPath
    validation: CrossValidation
    bootstrap_progress: float
    """The completed fraction of the resampling for the coefficients' intervals."""

    @property
    def progress(self) -> float:
        return (self.validation.progress + self.bootstrap_progress) / 2


class FitAnalysis(Analysis[AucLabSettings, FitResult]):
    def compute(
        self, settings: AucLabSettings, previous: View[AucLabSettings, FitResult] | None
    ) -> Iterator[FitResult]:
        if settings.is_simulated:
            X, y = statscope.simulate_markers(**settings.get_design_options(), n_markers=2)
        else:
            X, y = settings.X, settings.y
        case = 1 if settings.is_simulated else suggest_case_labels(y)[not settings.swap]
        name, options = _get_fit_call(settings, case)
        fit = getattr(statscope, name)(X, y, **options)
        cv_options = _get_cv_options(settings, case)
        for validation in statscope.stream_cross_validated_auc(X, y, **cv_options):
            yield FitResult(fit, validation, 0.0)
        # A learnt U's intervals take many refits, so they are computed after the first results.
        bootstrap = fit.bootstrap if isinstance(fit, DiscriminantResult) else None
        while bootstrap and (progress := bootstrap.advance(BOOTSTRAP_STEP_SECONDS)) < 1:
            yield FitResult(fit, validation, progress)
        yield FitResult(fit, validation, 1.0)

    def build_figures(self, result: FitResult, settings: AucLabSettings) -> dict[str, Figure]:
        fit, fit_figures = result.fit, {}
        if isinstance(fit, DiscriminantPath):
            fit_figures = {
                "path": figures.build_path_figure(fit),
                "selection": figures.build_selection_figure(fit),
            }
        elif fit.plane is not None:
            fit_figures = {
                "groups": figures.build_groups_figure(fit),
                "generator": figures.build_generator_figure(fit),
                "objective": figures.build_objective_figure(fit),
            }
        return fit_figures | {
            "scores": figures.build_scores_figure(result.validation),
            "coefficients": figures.build_coefficients_figure(fit, result.bootstrap_progress == 1),
        }

    def format_summary(self, result: FitResult, settings: AucLabSettings) -> str:
        return summaries.format_fit_summary(result.fit, result.validation)

    def format_notes(self, result: FitResult, settings: AucLabSettings) -> list[str]:
        fit = result.fit
        is_resampling = result.bootstrap_progress < 1
        return [
            *summaries.format_fold_notes(result.validation),
            *self._format_model_notes(result, settings),
            *(
                fit.fit_notes
                if isinstance(fit, DiscriminantResult) and is_resampling
                else fit.notes
            ),
        ]

    def build_table(self, result: FitResult, settings: AucLabSettings) -> pd.DataFrame:
        fit = result.fit
        if isinstance(fit, DiscriminantResult) and result.progress < 1:
            table = pd.DataFrame({"coef": fit.coef}, fit.sample.table.columns)
        else:
            table = fit.table
        table.loc[INTERCEPT, "coef"] = fit.intercept
        return table

    def generate_code(self, result: FitResult, settings: AucLabSettings) -> list[str]:
        intercept = f'table.loc["{INTERCEPT}", "coef"] = result.intercept'
        return [*_generate_fit_code(result, settings), "table = result.table", intercept]

    def get_downloads(self, result: FitResult, settings: AucLabSettings) -> Files:
        return {
            "model.csv": lambda: _build_model(result, settings),
            "held-out-scores.csv": lambda: result.validation.scores,
            "roc.csv": lambda: result.validation.curves["generalized"].table,
        }

    def get_library_result(self, result: FitResult) -> object:
        return result.fit

    def _format_model_notes(self, result: FitResult, settings: AucLabSettings) -> list[str]:
        return [format_equation(_build_model(result, settings))]


class RocAnalysis(FitAnalysis):
    """The same fit, with a classification threshold."""

    def build_figures(self, result: FitResult, settings: AucLabSettings) -> dict[str, Figure]:
        has_intervals = result.bootstrap_progress == 1
        return {
            "roc": figures.build_roc_figure(result.validation, settings.threshold),
            "threshold": figures.build_scores_figure(result.validation, settings.threshold),
            "coefficients": figures.build_coefficients_figure(result.fit, has_intervals),
        }

    def format_summary(self, result: FitResult, settings: AucLabSettings) -> str:
        return summaries.format_threshold_summary(result.validation, settings.threshold)

    def build_table(self, result: FitResult, settings: AucLabSettings) -> pd.DataFrame:
        return result.validation.table

    def generate_code(self, result: FitResult, settings: AucLabSettings) -> list[str]:
        point = format_call(
            'point = validation.curves["generalized"].round_threshold', settings.threshold
        )
        return [*_generate_fit_code(result, settings), point, "table = validation.table"]

    def get_downloads(self, result: FitResult, settings: AucLabSettings) -> Files:
        return super().get_downloads(result, settings) | {
            "model.csv": lambda: _build_classifier(result, settings)
        }

    def _format_model_notes(self, result: FitResult, settings: AucLabSettings) -> list[str]:
        rule = summaries.format_rule(result.fit, _get_threshold(result, settings))
        return [*super()._format_model_notes(result, settings), rule]


def _get_threshold(result: FitResult, settings: AucLabSettings) -> float:
    """The threshold of the ROC view. Held-out scores have the scale of the fitted one."""
    return result.validation.curves["generalized"].round_threshold(settings.threshold).threshold


def _build_model(result: FitResult, settings: AucLabSettings) -> pd.DataFrame:
    fit = result.fit
    coef = fit.best_coef if isinstance(fit, DiscriminantPath) else fit.coef
    predicts = f"score for '{fit.sample.groups.case}'"
    return build_model_table(
        pd.Series(coef, fit.sample.table.columns), fit.intercept, settings, predicts
    )


def _build_classifier(result: FitResult, settings: AucLabSettings) -> pd.DataFrame:
    """The model's table, with a row for the threshold."""
    model = _build_model(result, settings)
    rule = f"'{result.fit.sample.groups.case}' if score >= threshold"
    model.loc[THRESHOLD] = [_get_threshold(result, settings), "none", rule]
    return model


def _generate_fit_code(result: FitResult, settings: AucLabSettings) -> list[str]:
    data, case = (Code("X"), Code("y")), result.validation.groups.case
    name, options = _get_fit_call(settings, case)
    simulation = format_call(
        "X, y = statscope.simulate_markers", **settings.get_design_options(), n_markers=2
    )
    return [
        *([simulation] if settings.is_simulated else []),
        format_call(f"result = statscope.{name}", *data, **options),
        format_call(
            "validation = statscope.cross_validated_auc", *data, **_get_cv_options(settings, case)
        ),
    ]


def _get_generator_options(settings: AucLabSettings, case: object) -> dict[str, Any]:
    width = {"width": settings.width} if settings.generator == "sigmoid" else {}
    return {"case": case, "generator": settings.generator, **width}


def _get_cv_options(settings: AucLabSettings, case: object) -> dict[str, Any]:
    options = {"statistic": settings.statistic, "n_folds": settings.n_folds, "rng": settings.seed}
    selection = {"select": True} if settings.select and not settings.is_simulated else {}
    return _get_generator_options(settings, case) | options | selection


def _get_fit_call(settings: AucLabSettings, case: object) -> tuple[str, dict[str, Any]]:
    """The name of the library function that fits the whole sample, and its options."""
    options = _get_cv_options(settings, case)
    if options.pop("select", False):
        return "generalized_path", options
    return f"generalized_{settings.statistic}", _get_generator_options(settings, case)
