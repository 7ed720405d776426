"""The three Ma-Zhu estimators on the same simulated samples."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import statscope
from statscope import ParadoxResult
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.sir import paradox_figures, summaries
from statscope_dashboard.labs.sir.settings import ReductionLabSettings

BEND = 0.3


class ParadoxAnalysis(Analysis[ReductionLabSettings, ParadoxResult]):
    def compute(
        self,
        settings: ReductionLabSettings,
        previous: View[ReductionLabSettings, ParadoxResult] | None,
    ) -> Iterator[ParadoxResult]:
        return statscope.stream_paradox(**_get_options(settings), n_resamples=settings.n_resamples)

    def build_figures(
        self, result: ParadoxResult, settings: ReductionLabSettings
    ) -> dict[str, Figure]:
        return {
            "distributions": paradox_figures.build_distributions_figure(
                result, settings.coefficient
            ),
            "variances": paradox_figures.build_variances_figure(result),
            "geometry": paradox_figures.build_geometry_figure(result.influence),
            "linearity": paradox_figures.build_linearity_figure(result.design),
            "coverage": paradox_figures.build_coverage_figure(result),
        }

    def format_summary(self, result: ParadoxResult, settings: ReductionLabSettings) -> str:
        return summaries.format_paradox_summary(result)

    def format_notes(self, result: ParadoxResult, settings: ReductionLabSettings) -> list[str]:
        return summaries.format_paradox_notes(result)

    def build_table(self, result: ParadoxResult, settings: ReductionLabSettings) -> pd.DataFrame:
        return result.table

    def generate_code(self, result: ParadoxResult, settings: ReductionLabSettings) -> list[str]:
        options = _get_options(settings) | {"n_resamples": result.n_resamples}
        return [format_call("result = statscope.paradox", **options), "table = result.table"]

    def get_downloads(self, result: ParadoxResult, settings: ReductionLabSettings) -> Files:
        return {"geometry.csv": lambda: result.influence.table}

    def get_completed_counts(self, result: ParadoxResult) -> dict[str, int]:
        return {"n_resamples": result.n_resamples}


def _get_options(settings: ReductionLabSettings) -> dict[str, Any]:
    return {
        "link": settings.link,
        "n": settings.n,
        "noise": settings.noise,
        "rng": settings.seed,
        "bend": BEND if settings.bent else 0.0,
        "bandwidth": settings.bandwidth,
        "centring": settings.centring,
    }
