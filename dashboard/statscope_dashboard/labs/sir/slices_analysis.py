"""The directions of one table, by slicing and optionally by the Ma-Zhu equation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

import statscope
from statscope import MaZhuResult, SirResult
from statscope.checks import FloatArray
from statscope.reduction import SLICED_METHODS
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.model_export import (
    build_model_table,
)
from statscope_dashboard.labs.sir import figures, summaries
from statscope_dashboard.labs.sir.settings import MAX_SLICES, ReductionLabSettings


@dataclass(frozen=True, eq=False)
class SlicesResult:
    """``truth`` and ``errors`` are None unless the data are simulated."""

    fit: SirResult
    refined: MaZhuResult | None
    truth: FloatArray | None
    errors: pd.DataFrame | None


class SlicesAnalysis(Analysis[ReductionLabSettings, SlicesResult]):
    def compute(
        self,
        settings: ReductionLabSettings,
        previous: View[ReductionLabSettings, SlicesResult] | None,
    ) -> Iterator[SlicesResult]:
        if settings.is_simulated:
            options = _get_simulation_options(settings)
            X, y, truth = statscope.simulate_index(**options)
            if previous and _get_simulation_options(previous.settings) == options:
                errors = previous.result.errors
            else:
                errors = statscope.slice_count_errors(X, y, truth, range(2, MAX_SLICES + 1))
        else:
            X, y, truth, errors = settings.X, settings.y, None, None
        fit, refined = statscope.sir(X, y, **_get_sir_options(settings)), None
        if settings.refine:
            refined = statscope.ma_zhu(X, y, **_get_ma_zhu_options(fit, settings))
        yield SlicesResult(fit, refined, truth, errors)

    def build_figures(
        self, result: SlicesResult, settings: ReductionLabSettings
    ) -> dict[str, Figure]:
        fit, refined = result.fit, result.refined
        by_name = {
            "response": figures.build_response_figure(fit),
            "eigenvalues": figures.build_eigenvalues_figure(fit),
            "loadings": figures.build_intervals_figure(refined)
            if refined
            else figures.build_loadings_figure(fit, result.truth),
        }
        if result.errors is not None:
            by_name["errors"] = figures.build_errors_figure(result.errors, settings.n_slices)
        if fit.leading_scores.shape[1] > 1:
            by_name |= {
                "plane": figures.build_plane_figure(fit),
                "second": figures.build_response_figure(fit, 2),
            }
        return by_name

    def format_summary(self, result: SlicesResult, settings: ReductionLabSettings) -> str:
        return summaries.format_directions_summary(result.fit, result.refined, result.truth)

    def format_notes(self, result: SlicesResult, settings: ReductionLabSettings) -> list[str]:
        return summaries.format_direction_notes(result.fit, result.refined)

    def build_table(self, result: SlicesResult, settings: ReductionLabSettings) -> pd.DataFrame:
        return (result.refined or result.fit).table

    def generate_code(self, result: SlicesResult, settings: ReductionLabSettings) -> list[str]:
        data, lines = (Code("X"), Code("y")), []
        if settings.is_simulated:
            lines.append(
                format_call(
                    "X, y, truth = statscope.simulate_index", **_get_simulation_options(settings)
                )
            )
        lines.append(format_call("result = statscope.sir", *data, **_get_sir_options(settings)))
        if result.refined is None:
            return [*lines, "table = result.table"]
        refine = format_call(
            "refined = statscope.ma_zhu", *data, **_get_ma_zhu_options(result.fit, settings)
        )
        return [*lines, refine, "table = refined.table"]

    def get_downloads(self, result: SlicesResult, settings: ReductionLabSettings) -> Files:
        return {
            "scores.csv": lambda: result.fit.scores,
            "model.csv": lambda: _build_model(result.fit, settings),
            "test.csv": lambda: result.fit.test,
        }

    def get_library_result(self, result: SlicesResult) -> object:
        return result.refined or result.fit


def _build_model(fit: SirResult, settings: ReductionLabSettings) -> pd.DataFrame:
    """The equation of each column of ``fit.scores``."""
    return pd.concat(
        build_model_table(pd.Series(weights, fit.variables), -fit.mean @ weights, settings, name)
        for name, weights in zip(fit.table.columns, fit.score_weights.T, strict=False)
    )


def _get_simulation_options(settings: ReductionLabSettings) -> dict[str, Any]:
    return {
        "link": settings.dataset,
        "n": settings.n,
        "noise": settings.noise,
        "rng": settings.seed,
    }


def _get_sir_options(settings: ReductionLabSettings) -> dict[str, Any]:
    optional = {
        "n_directions": settings.n_directions,
        "ridge": settings.ridge,
        "n_components": settings.n_components,
    }
    return {
        "method": settings.method,
        "alpha": settings.alpha,
        **({"n_slices": settings.n_slices} if settings.method in SLICED_METHODS else {}),
        **{name: value for name, value in optional.items() if value},
    }


def _get_ma_zhu_options(fit: SirResult, settings: ReductionLabSettings) -> dict[str, Any]:
    return {
        "n_directions": settings.n_directions or min(fit.n_directions, 2),
        "bandwidth": settings.bandwidth,
        "centring": settings.centring,
    }
