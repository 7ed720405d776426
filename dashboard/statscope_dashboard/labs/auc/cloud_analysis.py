"""The directions that each generator estimates from many simulated samples."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import statscope
from statscope import DirectionStudy
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.auc import cloud_figures, summaries
from statscope_dashboard.labs.auc.settings import AucLabSettings

# On the t design probit and logistic U have H near 0, and their clouds would fill the figure.
T_GENERATORS = ("linear", "kullback-leibler", "optimal")


class CloudAnalysis(Analysis[AucLabSettings, DirectionStudy]):
    def compute(
        self, settings: AucLabSettings, previous: View[AucLabSettings, DirectionStudy] | None
    ) -> Iterator[DirectionStudy]:
        options = _get_study_options(settings)
        return statscope.stream_direction_study(**options, n_resamples=settings.n_resamples)

    def build_figures(self, result: DirectionStudy, settings: AucLabSettings) -> dict[str, Figure]:
        return {
            "cloud": cloud_figures.build_cloud_figure(result),
            "variances": cloud_figures.build_variances_figure(result),
            "aucs": cloud_figures.build_true_aucs_figure(result),
        }

    def format_summary(self, result: DirectionStudy, settings: AucLabSettings) -> str:
        return summaries.format_study_summary(result)

    def format_notes(self, result: DirectionStudy, settings: AucLabSettings) -> list[str]:
        return list(result.notes)

    def build_table(self, result: DirectionStudy, settings: AucLabSettings) -> pd.DataFrame:
        return result.table

    def generate_code(self, result: DirectionStudy, settings: AucLabSettings) -> list[str]:
        options = _get_study_options(settings) | {"n_resamples": result.n_resamples}
        return [
            format_call("result = statscope.direction_study", **options),
            "table = result.table",
        ]

    def get_completed_counts(self, result: DirectionStudy) -> dict[str, int]:
        return {"n_resamples": result.n_resamples}


def _get_study_options(settings: AucLabSettings) -> dict[str, Any]:
    t_options = {"statistic": "t", "generators": T_GENERATORS}
    return settings.get_design_options() | (t_options if settings.statistic == "t" else {})
