"""The penalty and the loss with two variables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import statscope
from statscope import TwoVariables
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.iilasso import method_figures
from statscope_dashboard.labs.iilasso.settings import IILassoLabSettings


class TwoVariablesAnalysis(Analysis[IILassoLabSettings, TwoVariables]):
    def compute(
        self, settings: IILassoLabSettings, previous: View[IILassoLabSettings, TwoVariables] | None
    ) -> Iterator[TwoVariables]:
        yield statscope.two_variables(**_get_options(settings))

    def build_figures(
        self, result: TwoVariables, settings: IILassoLabSettings
    ) -> dict[str, Figure]:
        return {
            "plane": method_figures.build_plane_figure(result),
            "cones": method_figures.build_cones_figure(result),
            "eigenvalue": method_figures.build_restricted_eigenvalues_figure(result),
        }

    def format_summary(self, result: TwoVariables, settings: IILassoLabSettings) -> str:
        table = result.table
        iilasso, lasso = (
            ("neither variable", "one variable", "both variables")[count]
            for count in np.count_nonzero(table[["b1", "b2"]], axis=1)
        )
        return (
            f"At correlation {result.correlation:.2f}, IILasso keeps {iilasso} and the Lasso keeps "
            f"{lasso}. Their restricted eigenvalues are "
            f"{' and '.join(f'{value:.2f}' for value in table['restricted_eigenvalue'])}."
        )

    def generate_code(self, result: TwoVariables, settings: IILassoLabSettings) -> list[str]:
        picture = format_call("picture = statscope.two_variables", **_get_options(settings))
        return [picture, "table = picture.table"]

    def build_table(self, result: TwoVariables, settings: IILassoLabSettings) -> pd.DataFrame:
        return result.table


def _get_options(settings: IILassoLabSettings) -> dict[str, Any]:
    return {
        "correlation": settings.pair_correlation,
        "correlation_penalty": settings.pair_penalty,
        "lam": settings.lam,
        "estimate": (settings.b1, settings.b2),
        "similarity": settings.similarity,
    }
